"""CSV as people save it, each error that it can cause, and UTF-16 for plain lines."""

import shlex
import unittest

from trials import TrialTest, seeds

MANY_ROWS = 150_000  # Enough to pass the first 1 MiB, from which spellings are settled.


def rows_of(pattern, count=MANY_ROWS):
    return "".join(pattern.format(i * 7919 % count) for i in range(count)).encode()


class Examples(TrialTest):
    def expect(self, *cases):
        """Each case is the flags, one input or more, and the output. Text stands for UTF-8."""

        def check(trial, case):
            flags, *files = case
            trial.allows_notes = True  # See csv_notes_test.py.
            *inputs, expected = (f.encode() if isinstance(f, str) else f for f in files)
            trial.same(trial.sort_somehow(inputs, *shlex.split(flags)), expected)

        self.for_each(cases, check)

    def test_naming_a_column(self):
        self.expect(
            ("--by 1", "x,1\na,2\nb,1\n", "x,1\nb,1\na,2\n"),
            ("--by a", "A,a\n1,2\n2,1\n", "A,a\n2,1\n1,2\n"),
            ("--by price", "x, Price \n1,2\n2,1\n", "x, Price \n2,1\n1,2\n"),
            ("--by a:text", "a,a:text\n1,2\n2,1\n", "a,a:text\n2,1\n1,2\n"),
            ("--by h:m:number:desc", "h:m,b\n9,x\n10,y\n", "h:m,b\n10,y\n9,x\n"),
            ("--by date:date", "date\n2024-02-01\n3 Jan 2024\n", "date\n3 Jan 2024\n2024-02-01\n"),
            ("--by 'a,b'", '"a,b",c\n2,x\n1,y\n', '"a,b",c\n1,y\n2,x\n'),
            ("--by é", b"x,\xe9\na,2\nb,1\n", b"x,\xe9\nb,1\na,2\n"),
            ("--by a", '\ufeff"a",b\n2,x\n1,y\n', '\ufeff"a",b\n1,y\n2,x\n'),
        )

    def test_files_with_few_rows(self):
        self.expect(
            ("--by a", "", ""),
            ("--csv", "", ""),
            ("--by a", "a,b\r\n", "a,b\r\n"),
            ("--by a", "a,b", "a,b\n"),
            ("--by a", "a,b\n\n\n", "a,b\n"),
            ("--by a", "", "a,b\n2,x\n", "", "a,b\n", "a,b\n1,y", "a,b\n1,y\n2,x\n"),
            ("--by a", "a,b\n", "a,b\n10,x\n9,y\n", "a,b\n9,y\n10,x\n"),
            ("--by a", "a,b", "a,b\n2,x\n1,y\n", "a,b\n1,y\n2,x\n"),
            ("--by a --limit 0", "a,b\n2,x\n", "a,b\n"),
        )

    def test_an_input_without_rows_settles_nothing(self):
        self.expect(
            ("--by a", "a;b\n", "a;b\n10,5;x\n9,25;y\n", "a;b\n9,25;y\n10,5;x\n"),
            ("--by d", "d\n", "d\n01/02/2024\n13/01/2024\n", "d\n13/01/2024\n01/02/2024\n"),
        )

    def test_what_stays_on_top(self):
        cases = (
            ("--by b", "sep=;\na;b\n"),
            ("--by 2", "\ufeffsep=;\na;b\n"),
            ("--by b", "Report, final\n\na;b\n"),
            ("--by 2", "Report\n\na;b\n"),
            ("--by 2", "Report;\na;b\n"),
            ("--by b", "# made by hand\n# in spring\na;b\n"),
            ("--by b", "\na;b\n"),
            ("--by 2 --header 2", "a;b\nm;kg\n"),
        )
        self.expect(*((flags, top + "x;10\ny;9\n", top + "y;9\nx;10\n") for flags, top in cases))

    def test_a_value_is_not_taken_for_the_name_of_a_numbered_column(self):
        self.expect(
            ("--by 2", "x;y\n2,5;5\n1,5;4\n0,5;3\n", "x;y\n0,5;3\n1,5;4\n2,5;5\n"),
            ("--by 1", "x\ty\n1,5\t4\n0,5\t3\n", "x\ty\n0,5\t3\n1,5\t4\n"),
        )

    def test_title_rows_over_a_header_with_no_rows(self):
        top = "Report\nMay\n\na,b,c\n"
        self.expect(
            ("--by a", top, top),
            ("--by a", top + "2,x,y\n1,x,y\n", top, top + "1,x,y\n2,x,y\n"),
        )

    def test_a_header_in_doubt_is_not_guessed_wrongly_in_silence(self):
        for top, rows in (
            (b"Report\nid,2023,2024\n", [b"b,1,2\n", b"a,3,4\n"]),
            (b"id,,\n", [b"c,x,y\n", b"b,x,y\n", b"a,x,y\n"]),
            (b"name\n", [b"Smith, Zoe\n", b"Jones, Al\n", b"Brown, Bo\n"]),
        ):
            with self.subTest(top):
                result = self.run_sorter("--by=1", data=top + b"".join(rows))
                if b"--header" not in result.stderr:
                    self.assertEqual(result.stdout, top + b"".join(sorted(rows)))

    def test_delimiters(self):
        self.expect(
            ("--by 2 -t :", "a:b\nx,1:2\ny,2:1\n", "a:b\ny,2:1\nx,1:2\n"),
            ("--by 2 -t ' '", 'a b\n"x 1" 2\ny 1\n', 'a b\ny 1\n"x 1" 2\n'),
            ("--by 2 -t ';'", "a,b;c\n1,1;2\n2,2;1\n", "a,b;c\n2,2;1\n1,1;2\n"),
            ("--by 2", "a\tb\nx,1\t2\ny,2\t1\n", "a\tb\ny,2\t1\nx,1\t2\n"),
            ("--by b", 'a, b\n"x", "p, 2"\n"y", "p, 1"\n', 'a, b\n"y", "p, 1"\n"x", "p, 2"\n'),
            ("--by a", "a\n10,5\n9,25\n", "a\n9,25\n10,5\n"),
        )

    def test_line_ends_stay_with_their_rows(self):
        self.expect(
            ("--by b", "a,b\r\nx,2\ny,1\r\nz,0", "a,b\r\nz,0\r\ny,1\r\nx,2\n"),
            ("--by a", "a,b\n2,x\n", "a,b\r\n3,y\r\n1,z\r\n", "a,b\n1,z\r\n2,x\n3,y\r\n"),
            ("--by a", "a,b\n2,x\n", "a,b\r\n3,y\r\n1,z", "a,b\n1,z\r\n2,x\n3,y\r\n"),
            ("--by a", "a,b\r\n2,x\r\n1,y\r", "a,b\r\n1,y\r\n2,x\r\n"),
        )

    def test_headers_that_differ_only_in_spelling(self):
        self.expect(
            ("--by a", "a,b\n2,x\n", '"a","b"\n1,y\n', "a,b\n1,y\n2,x\n"),
            ("--by a", "a,b\n2,x\n", "\ufeffa,b\n1,y\n", "a,b\n1,y\n2,x\n"),
            ("--by a", "May\na,b\n2,x\n", "June\na,b\n1,y\n", "May\na,b\n1,y\n2,x\n"),
        )

    def test_orders(self):
        def case(key, *cells):
            rows = [f"{cell}|{i}\n" for i, cell in enumerate(cells)]
            return f"--by {key}", "v|n\n" + "".join(reversed(rows)), "v|n\n" + "".join(rows)

        self.expect(
            case("v", "-inf", "-1e400", "-2", ".5", "1", "1e400", "inf", "A", "a", ""),
            case("v:desc", "b", "a", "10", "9", "NA"),
            case("v:text", "10", "9", "NA", "a", "null", "z", ""),
            case("v:text", "a", "a\0", "a\0\0", "a\1", "a\2", 'a"', '"a""b"', "b"),
            case("v:nocase", "a", "B", "c", "D"),
            case("v:natural", "f", "f9", "f10", "f10a", "f" + "1" * 300, "g1"),
            case("v:number", "(7)", "6-", "\u22125", "999.5", "1,000", "12,34,567"),
            case("v:number --decimal comma", "1,200", "2", "1.100"),
            case("v:number --decimal point", "1.100", "2", "1,200"),
            case("v:date", "2024-01-01T00:30+01:00", "2023-12-31T23:45Z", "2024-01-01"),
            case("v:date", "02.01.2024", "01.02.2024", "3 Feb 2024", "Feb 4, 2024"),
            case("v:date-dmy", "02/01/2024", "01/02/2024"),
            case("v:date-mdy", "01/02/2024", "02/01/2024"),
            case("v", "Dec 3, 2023", "Feb 3, 2024", "Apr 3, 2024", "unknown", "N/A"),
        )

    def test_a_doubt_that_leaves_the_order_alone_is_no_error(self):
        self.expect(
            ("--by d:date", "d\n01/02/2024\n02/01/2023\n", "d\n02/01/2023\n01/02/2024\n"),
            ("--by a:number", "a;b\n2,500;x\n1,500;y\n", "a;b\n1,500;y\n2,500;x\n"),
        )

    def test_long_cells(self):
        rows = [f'{i},"' + 'a ""line""\n' * 150_000 + '"\n' for i in (1, 2)]
        self.expect(("--by a", "a,b\n3,x\n" + rows[1] + rows[0], f"a,b\n{''.join(rows)}3,x\n"))

    def test_all_columns_count_for_uniqueness(self):
        wide = ",".join(["c"] * 500)
        self.expect(
            ("--csv -u", "a,b\n1,x,q\n1,x,p\n1,x,p\n", "a,b\n1,x,p\n1,x,q\n"),
            ("--csv -u --no-header", f"{wide},10\n{wide},9\n", f"{wide},9\n{wide},10\n"),
        )


class Errors(TrialTest):
    def fails(self, flags, *inputs, naming):
        """Expects one line of error with all of `naming`, and the old output untouched."""
        names = [f"{letter}.csv" for letter in "abc"[: len(inputs)]]
        for name, data in zip(names, inputs, strict=True):
            self.write(name, data)
        self.write("out", b"old")
        before = self.names()
        result = self.run_sorter(*shlex.split(flags), *names, "-o", "out")
        self.assertEqual(result.returncode, 2, (flags, result.stderr, self.read("out")[:200]))
        self.assertRegex(result.stderr, rb"\Agpusort-ext: [^\n]+\n\Z")
        for words in naming:
            self.assertIn(words.encode(), result.stderr, flags)
        self.assertEqual((self.read("out"), self.names()), (b"old", before))

    def test_an_unknown_column_lists_the_columns(self):
        data = b"item,unit price,when\nx,1,2\n"
        for key in ("cost", "4", "0", "item:nmber"):
            self.fails(f"--by {key}", data, naming=["a.csv", "item", "unit price", "when"])
        self.fails("--by cost", b"Report\n\n" + data, naming=["cost", "item", "when"])
        self.fails("--by item --no-header", data, naming=["item", "number"])

    def test_a_list_of_columns_is_not_the_name_of_a_single_one(self):
        self.fails("--by name,age", b"name,age\nb,10\nb,9\n", naming=["'name'", "'age'"])

    def test_two_columns_of_one_name(self):
        self.fails("--by a", b"a,b,a\n1,2,3\n", naming=["1 and 3"])

    def test_bad_values(self):
        for type_name, good, values in (
            ("number", "1.5", ["abc", "1.2.3", "1e", "--1", "+", "0x10", "5 kg", "12,34"]),
            ("date", "2024-01-01", ["soon", "2023-02-29", "2024-13-01", "2024-01-01T48:00"]),
        ):
            for value in values:
                data = f"n;v\nx;{good}\ny;{good}\nz;{value}\n".encode()
                self.fails(f"--by v:{type_name}", data, naming=["a.csv", "row 4", "'v'", value])

    def test_a_bad_value_in_a_second_input(self):
        inputs = (b'v,n\n1,"a\nb"\n2,x\n3,x\n', b'v,n\n4,"a\nb"\noops,y\n')
        for mode in ("", "-m", "--run-size=1b", "--limit=9", "-u"):
            self.fails(f"--by v:number {mode}", *inputs, naming=["b.csv", "row 3", "'v'", "oops"])

    def test_a_bad_value_when_checking(self):
        self.refused("-c", "--by=v:number", data=b"v,n\n1,x\noops,y\n", naming="row 3")

    def test_a_bad_value_is_shown_on_one_line(self):
        self.fails("--by v:number", b'v,n\n1,x\n"p\nq",y\n', naming=["row 3"])

    def test_the_first_bad_value_deep_in_a_spilling_sort(self):
        rows = rows_of('{},"two\nlines"\n')

        def check(trial, flags):
            trial.write("a.csv", b"v,n\n" + rows)
            trial.write("b.csv", b"v,n\n" + rows + b"oops,x\n" + rows + b"later,x\n")
            naming = f"b.csv: row {MANY_ROWS + 2}, column 'v': 'oops'"
            trial.refused("--by=v:number", *flags, "a.csv", "b.csv", "-o", "out", naming=naming)
            trial.assertEqual(trial.names(), ["a.csv", "b.csv"])

        spill = ["-S16M", "--run-memory=0", "-T."]
        self.for_each([[], spill, [*spill, "--run-size=64K"], ["-S16M", "--limit=1"]], check)

    def test_an_unclosed_quote(self):
        good, bad = b"a,b\n1,x\n", b'a,b\n1,"x\ny"\n2,"open\n3,z\n'
        for mode in ("", "-m", "--run-size=1b"):
            flags = f"--by a {mode}"
            self.fails(flags, bad, naming=["a.csv", "row 3", "quote"])
            self.fails(flags, good, bad, naming=["b.csv", "row 3", "quote"])
            self.fails(flags, bad, good, naming=["a.csv", "row 3", "quote"])
            self.fails(flags, bad, bad, naming=["a.csv", "row 3", "quote"])
            self.fails(flags, b'a,b\n1,"', good, naming=["a.csv", "row 2", "quote"])
        self.refused("-c", "--by=a", data=bad, naming="row 3")

    def test_an_unclosed_quote_in_the_first_row(self):
        self.fails("--by a", b'a,"b\n1,2\n', naming=["a.csv", "row 1", "quote"])
        self.fails("--by 1 --no-header", b'a,"b\n1,2\n', naming=["a.csv", "row 1", "quote"])

    def test_an_unclosed_quote_with_more_after_it_than_a_record_may_take(self):
        data = b'a,b\n1,x\n2,"open\n' + b"3,plain row\n" * 500_000
        self.fails("--by a -S16M", data, naming=["a.csv", "row 3", "quote"])

    def test_doubts_name_the_flag_that_settles_them(self):
        self.fails("--by 2", b"a,b;c\n1,1;2\n2,2;1\n", naming=["a.csv", "-t"])
        for type_name in ("", ":number"):
            self.fails(f"--by a{type_name}", b"a;b\n1,200;x\n5;y\n", naming=["--decimal"])
        for type_name in ("", ":date"):
            dates = b"d,n\n01/02/2024,x\n02/01/2024,y\n"
            self.fails(f"--by d{type_name}", dates, naming=["date-dmy", "date-mdy"])

    def test_doubts_that_arise_after_the_first_part(self):
        numbers = b"a;b\n" + rows_of("{};some text\n") + b"1,200;x\n"
        self.fails("--by a", numbers, naming=["--decimal", "1,200"])
        dates = b"d,n\n" + rows_of("2024-01-15,{}\n") + b"01/02/2024,x\n"
        self.fails("--by d", dates, naming=["date-dmy", "01/02/2024"])

    def test_numbers_with_both_decimal_marks(self):
        data = b"n;p\na;1,5\nb;10.25\nc;2,5\nd;0.5\n"
        self.fails("--by p:number", data, naming=["--decimal"])
        # With no type, each value is read in the one way that it can be.
        self.assertEqual(self.sort("--by=p", data=data), b"n;p\nd;0.5\na;1,5\nc;2,5\nb;10.25\n")
        self.fails("--by p", data + b"e;1,200\n", naming=["--decimal", "1,200"])

    def test_dates_in_both_orders(self):
        self.fails("--by d:date", b"d\n13/01/2024\n01/13/2024\n", naming=["row", "/2024"])

    def test_headers_that_differ(self):
        for other in (b"a,c\n1,x\n", b"b,a\n1,x\n", b"a,b,c\n1,x,y\n", b"a;b\n1;x\n", b"1,x\n"):
            for mode in ("", "-m"):
                self.fails(f"--by a {mode}", b"a,b\n2,y\n", other, naming=["b.csv", "header"])

    def test_half_a_character_of_utf16(self):
        self.fails("--by a", "a,b\n1,x\n".encode("utf-16")[:-1], naming=["a.csv", "UTF-16"])


class AsLines(TrialTest):
    def test_a_note_for_a_quoted_newline(self):
        for name in ("in.csv", "IN.CSV"):
            self.write(name, b'b,"x\ny"\na,z\n')
            result = self.run_sorter(name)
            self.assertEqual((result.returncode, result.stdout), (0, b'a,z\nb,"x\ny"\n'))
            self.assertRegex(result.stderr, rb"\Agpusort-ext: note: [^\n]*--by[^\n]*\n\Z")

    def test_no_note_otherwise(self):
        (self.folder / "in.txt").write_bytes(b'b,"x\ny"\n')
        self.sort("in.txt")
        self.write("in.csv", b'b,"x, y"\n5" pipe,z\nc,d\n')
        self.sort("in.csv")

    def test_utf16(self):
        def check(trial, _):
            random = trial.random
            encoding = random.choice(["utf-16-le", "utf-16-be"])
            end = random.choice(["\n", "\r\n"])

            def random_line():
                letters = random.choices("ab é\u010a\u0a00\ufb01😀", k=random.randint(1, 6))
                return "".join(letters) + end

            def encoded(lines):
                return ("\ufeff" + "".join(lines)).encode(encoding)

            inputs = [
                [random_line() for _ in range(random.choice([0, 1, 30, 200]))]
                for _ in range(random.randint(1, 3))
            ]
            flags = random.choice([[], ["-r"], ["-u"], ["-m"]])
            if "-m" in flags:
                inputs = [sorted(lines) for lines in inputs]
            lines = [line for lines in inputs for line in lines]
            expected = sorted(set(lines) if "-u" in flags else lines, reverse="-r" in flags)
            output = trial.sort_somehow([encoded(lines) for lines in inputs], *flags)
            trial.same(output, encoded(expected))
            trial.check_order(output, *set(flags) - {"-m"}, is_sorted=True)

        self.for_each(seeds(25), check)

    def test_utf16_with_keys_counts_and_no_last_line_end(self):
        for flags, text, expected in (
            (["-t,", "-k2n"], "a,10\nb,9", "b,9\na,10\n"),
            (["--count"], "é\né\n", "      2 é\n"),
            (["--header=1"], "z\nb\na\n", "z\na\nb\n"),
            ([], "b\ud800\na\udc00\n", "a\udc00\nb\ud800\n"),
        ):
            output = self.sort(*flags, data=text.encode("utf-16", "surrogatepass"))
            self.assertEqual(output, expected.encode("utf-16", "surrogatepass"))

    def test_verbatim_takes_utf16_as_bytes(self):
        data = "b\na\n".encode("utf-16")
        expected = b"".join(line + b"\n" for line in sorted(data.split(b"\n")))
        self.assertEqual(self.sort("--verbatim", data=data), expected)


if __name__ == "__main__":
    unittest.main()
