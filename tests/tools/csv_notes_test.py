"""CSV that may not sort as its owner expects gets a note or an error, wherever the cause lies."""

import shlex
import unittest

from trials import TrialTest

# More than the first 1 MiB, from which spellings are settled.
MANY = "".join(f"{i * 7919 % 100_000},some text\n" for i in range(100_000))
DOLLARS = MANY.replace(",", "$,")


def run(trial, flags, *inputs):
    for i, text in enumerate(inputs):
        trial.write(f"in{i}", text.encode())
    result = trial.run_sorter(*shlex.split(flags), *(f"in{i}" for i in range(len(inputs))))
    return result.returncode, result.stderr.decode()


class Messages(TrialTest):
    def expect(self, status, *cases):
        """Each case is the flags, one input or more, and a pattern for the only message."""

        def check(trial, case):
            *arguments, pattern = case
            outcome = run(trial, *arguments)
            trial.assertEqual(
                (outcome[0], outcome[1].count("\n")), (status, pattern != "^$"), outcome
            )
            trial.assertRegex(outcome[1], pattern)

        self.for_each(cases, check)

    def test_notes_on_the_first_rows(self):
        self.expect(
            0,
            ("--by k", "k\n$5\n€40\n$300\n", "'\\$5' in more than one unit"),
            ("--by k", "k\n5 kg\n40 kg\n300 kg\n", "looks like amounts or dates.*'5 kg'"),
            ("--by k", "k\n$1.2M\n$300K\n", "looks like amounts or dates"),
            ("--by k", "k\n3 févr. 2024\n12 janv. 2024\n", "--date-format"),
            ("--by k", "k\n10.0.0.2\n9.1.1.1\n", "the type ip"),
            (
                "--by k",
                "k\nJan 9\nJan 9 2020\nFeb 1 2020\n",
                "dates without a year such as 'Jan 9'",
            ),
            ("--by k", "k\nApr-77\nMay-58\n", "'May-58' is taken to be in 2058"),
            ("--by k", "k\n59:30\n1:02:03\n", "'59:30' is taken as hours"),
            ("--by k", "k,n\n" + ",1\n" * 40 + "5,1\n", "'k' is empty in 40 of the first 41 rows"),
            ("--by 2", "a,5\nb,3\nc,4\n", "looks like data.*--no-header"),
            ("--by 1 --header-prefix '#'", "#x,y\nb,c\na,d\n", "looks like data"),
            ("--by k:listed --list in0", "k\n", "k\nb\n", "none of which is in the list"),
            ("--by k", "k\n$950\n$1850\nFree\nFree\nFree\n", "has both text and numbers"),
            ("--by k", "k\n$950\n€18\nFree\nFree\nFree\n", "more than one unit"),
            ("--by k", "a;k\nx;$12.500\ny;$950\n", "12.500.*--decimal"),
            ("--by k", "k\nJan 23\nFeb 23\nJan 24\n", "taken as a day and not a year"),
            ("--by k", "k\n24-01-31\n24-02-01\n25-01-15\n", "last number is taken as the year"),
            ("--by k", "k\n23:10\n1:02:03\n", "'23:10' is taken as hours"),
            ("--by k --date-format %Y_%j", "k\n3 Feb 2024\n", "no key has dates in the format"),
            ("--by k", "n,k\n3,$950\n2,$1,850,000\n1,$20\n", "more cells than the header"),
            (
                "--by 1 --header-prefix '#'",
                "# by\ncountry,2019\nb,5\na,1\n",
                "taken as data.*--header 1",
            ),
            ("--by 1:ip", "10.0.0.9,y\n10.0.0.2,c\n", "looks like data"),
            ("--by k", 'k,t,n\n3,"a,1\n2,b,1\n1,5",1\n0,a,1\n', "row 2: .* look like rows"),
            ("--by k", 'k,t,n\n9,"a,1\n5,m,2\n\n6\n7,5",3\n0,q,4\n', "row 2: .* look like rows"),
            ("--by k", 'k,t\n3,"\n5,x\n2,"\n0,q\n', "row 2: .* look like rows"),
            ("--by k", 'k,t\n3,"a\n2,5"\n0,q\n', "row 2: .* look like rows"),
            *(
                ("--by k", f"k\n{cells}\n", "looks like amounts or dates")
                for cells in (
                    "Ksh 900\nKsh 1000",
                    "R9.50\nR10.00",
                    "'9'\n'10'",
                    "Q1 2023\nQ4 2022",
                    "9 de septiembre de 2023",
                    "January\nFeb",
                    "Mon 23:00\nTue 10:00",
                    "2024-01-01 10:00 Europe/Paris\n2024-01-01 10:00 Asia/Tokyo",
                )
            ),
        )

    def test_plain_files_get_no_note(self):
        self.expect(
            0,
            ("--by k", "k\nchr10\nchr2\nRM5\n", "^$"),
            ("--by k", "k\n2024-Q2\n2023-Q4\n", "^$"),
            ("--by k", "k\n9f86d081\n2c26b46b\n", "^$"),
            ("--by k", 'k,t\n2,"The Mill\nLeeds, UK"\n1,x\n', "^$"),
            ("--by k", "k,n\n9 kr.,1\n10 kr.,2\n", "^$"),
            ("--by k:text", "k\n5 kg\n7\n", "^$"),
            ("--by k", "k\nNone\nSome\n-\nAll\n", "^$"),
            ("--header 1", "a\n2\n", "\ufeffa\r\n1\n", "^$"),
        )

    def test_notes_on_later_rows(self):
        self.expect(
            0,
            ("--by k", f"k,t\n{MANY}Total,\n", "in0: row 100002: column 'k'.*'Total'"),
            ("--by k --run-size 100K", f"k,t\n{MANY}a,\n{MANY}b,\n", "row 100002.*'a'"),
            ("--by k", f"k,t\n{MANY}$5,\n", "has a unit in '\\$5'"),
            ("--by k", f"k,t\n{DOLLARS}5€,\n", "another unit in '5€'"),
            *(
                ("--by t", f"k,t\n{MANY}1,{date}\n", "row 100002: .*both text and dates")
                for date in ("9 Jan 2020", "10/31/2019", '"February 3, 2024"', "Jan 9 14:05 UTC")
            ),
            ("--by v", "k;v\na;1,5\n", "k;v\nc;1.750\nd;3.25\n", "row 3: .*point in '3.25'"),
            ("--by v", "k;v\nc;1.750\nd;3.25\n", "k;v\na;1,5\n", "row 2: .*comma in '1,5'"),
            ("--by k:number", f'k,t\n{MANY}"1,5",\n', "comma in '1,5'.*--decimal"),
            ("--by t", f'k,t\n{MANY}"5\\" a, b",c\n', "row 100002: a cell goes on after.*--escape"),
        )

    def test_strings_in_json_lines(self):
        def lines(*values):
            return "".join(f'{{"k": {value}}}\n' for value in values)

        self.expect(
            0,
            ("--by k", lines('"$950"', '"$1,850,000"'), "path 'k' .*'\\$950'.*the type number"),
            ("--by k", lines('"Feb 1 2020"', '"Jan 1 2020"'), "the type date"),
            ("--by k", lines('"2020-01-01T10:00Z"', '"2020-01-01T11:00+05:00"'), "the type date"),
            ("--by k", lines('"10"', '"9"'), "the type number"),
            ("--by k", lines(100, '"10"'), "the type number"),
            ("--by k", lines('"10.0.0.2"', '"9.1.1.1"'), "the type ip"),
            ("--by k:number", lines('"1,500"'), lines('"3,25"'), "comma in '3,25'"),
            ("--by k", lines('"2020-01-02T10:00:00Z"', '"2020-01-01T10:00:00Z"'), "^$"),
            ("--by k", lines('"007"', '"123"', "null"), "^$"),
            ("--by k", lines('"b"', '"a"', 3), "^$"),
            ("--by k:text", lines('"10"', '"9"'), "^$"),
        )

    def test_headers_that_differ(self):
        self.expect(
            0,
            ("--header 1", "a\n2\n", "b\n1\n", "c\n0\n", "in1: its header differs"),
            ("--header-prefix '#' -n", "#a\n2\n", "#b\n1\n", "in1: its header differs"),
            ("--by k", "May\nk,n\n2,2\n", "June\nk,n\n1,1\n", "in1: its header differs"),
        )
        names = "--header-prefix '#' --by POS"
        self.expect(
            2, (names, "#POS\tA\tB\n2\t0\t1\n", "#POS\tB\tA\n1\t0\t1\n", "in1: its header is not")
        )

    def test_errors(self):
        stray = f'k,t\n{MANY}5,"open\n{MANY * 2}6,"closed"\n'
        self.expect(
            2,
            *(
                (
                    f"--by k {flags}",
                    stray,
                    "in0: row 100002: a quote is opened.*--quote none, --escape",
                )
                for flags in ("", "--verify", "-m", "-S16M", "-m -S16M", "--run-size 100K")
            ),
            ("-c --by t", stray, "in0: row 100002: a quote is opened"),
            ("--by k", f"k,t\n{MANY}1,a\r2,b\r3,c\n", "row 100002: some rows end in CR alone"),
            (
                "--by k",
                f"k,t\n{MANY}".replace("\n", "\r") + "1,a\n2,b\r",
                "row 100002: some rows end",
            ),
            ("--by k:number", "k\n$5\n$6\n€7\n", "'€7' has another unit"),
            ("--by k:ip", "k\n1.2.3.256\n", "is not an IP address"),
            (
                "--by k:date --date-format %d/%m",
                "k\n3/4\n31/2\n",
                "'31/2' is not a date in the format",
            ),
            ("--by k --date-format %Q", "k\n1\n", "unknown letter Q"),
            ("--by k:listed", "k\n1\n", "needs --list"),
            ("--by k --list in0", "k\n1\n", "needs a key such as"),
            ("--by k:numbr:desc", "k\n1\n", "'numbr' is no type.*number"),
        )


class Layouts(TrialTest):
    def test_a_dry_run_shows_what_was_detected(self):
        def check(trial, _):
            trial.write("in", 'Title\nn;when;price\n"a\\"b";25/12/2020;1,5 €\n'.encode())
            plan = trial.sort("--dry-run", "--by=price", "--by=when", "in").decode()
            for line in (
                "delimiter: +';'",
                "quoting: +'\"', with the escape",
                "header: +row 2",
                "key 1: +column 3 'price': numbers in €, with a decimal comma",
                "key 2: +column 2 'when': dates, day before month",
            ):
                trial.assertRegex(plan, line)

        self.for_each([None], check)

    def test_the_last_prefixed_line_names_the_columns(self):
        def check(trial, key):
            top = b"##about\n#CHROM\tPOS\n"
            inputs = [top, top + b"b\t10\n", top + b"c\t11\na\t9\n"][trial.random.randrange(2) :]
            result = trial.sort_somehow(inputs, "--header-prefix=#", f"--by={key}")
            trial.same(result, top + b"a\t9\nb\t10\nc\t11\n")

        self.for_each(["POS", "CHROM", "#CHROM", "2", "pos:number"] * 2, check)

    def test_small_files(self):
        def check(trial, case):
            flags, header, *rows = case
            trial.allows_notes = True
            data, expected = (
                "".join(f"{row}\n" for row in (header, *each)).encode()
                for each in (rows[::-1], rows)
            )
            trial.same(trial.sort_somehow([data], *shlex.split(flags)), expected)

        # Each has the flags, the header, and the rows in order.
        cases = [
            ("--by k", "k,s", r'2,"a \"b\""', "3,C:\\dir\\", "4,y"),
            ("--by n", "p,n", r'"a \"b\", c",2', '"x",3', "C:\\dir\\,10"),
            ("--by s -u", "s,n", r'"C:\a",2', '"C:a",3', r'"say \"x\"",1'),
            ("--by s", "s\tt", "a\tx", "c\tline\\\nnext", "z\tab"),
            ("--by n", '"s"\t"n"', '"12" pizza"\t"9"', '"b"\t"10"', '"a"\t"100"'),
            ("--by k", "k\ts", "0\ta", '1\tpipe 5"', "2\tb", '3\t"Hello'),
            ("--by k", "k", "APR1", "DEC1", "MARCH1", "SEPT2"),
            ("--by k", "k;n", "\u201310 €;0", "9,- €;1", "10,- €;2", "10,50 €;3"),
            ("--by k", "k", "$950", '"$1,850,000"', "Free", "Gift", "Other"),
            ("--by k --date-format '%a %H:%M'", "k", "Mon 23:00", "Tue 10:00", "Sun 08:00"),
            (
                "--by 1 --by 2 --header-prefix '#'",
                "#CHROM\tPOS\tID",
                "1\t9\t.",
                "2\t5\t.",
                "X\t7\t.",
            ),
        ]
        self.for_each(cases, check)

    def test_a_final_lf_stays_at_the_end(self):
        def check(trial, _):
            result = trial.sort_somehow([b"w,n\ra,1\rb,2\rc,0\n"], "--by=n")
            trial.same(result, b"w,n\rc,0\ra,1\rb,2\n")

        self.for_each(range(8), check)

    def test_a_long_pipe_with_a_final_lf(self):
        def check(trial, _):
            data = f"k,t\n{MANY}".replace("\n", "\r").encode()
            trial.same(
                trial.sort("--by=k", data=data[:-1] + b"\n"), trial.sort("--by=k", data=data)
            )

        self.for_each([None], check)

    def test_names_that_end_like_a_new_suffix(self):
        def check(trial, key):
            data = b"a,a:ip,a:asc\n1,2,2\n2,1,1\n"
            rows = [b"2,1,1\n", b"1,2,2\n"][:: -1 if key.endswith("desc") else 1]
            trial.same(trial.sort(f"--by={key}", data=data), data[:13] + b"".join(rows))

        self.for_each(["a:ip", "a:ip:desc", "a:asc"], check)


if __name__ == "__main__":
    unittest.main()
