"""Files whose header or spelling is easy to misjudge."""

import unittest

from program import ProgramTest


class Headers(ProgramTest):
    def test_rows_above_a_later_inputs_header_are_not_dropped(self):
        self.write("a", b"id,v\n2,x\n")
        self.write("b", b"7,q\n8,r\nid,v\n9,k\n")
        self.refused("--by=id", "a", "b", naming="its header is not")

    def test_titles_that_are_nearly_as_wide_as_the_header(self):
        for title in (b"Report,Q1\n", b"Account:,12345\n", b"# made by x, y\n"):
            top = title + b"id,v,w\n"
            self.assertEqual(
                self.sort("--by=1", data=top + b"3,c,d\n1,a,e\n"), top + b"1,a,e\n3,c,d\n"
            )

    def test_a_sparse_header_over_words_is_in_doubt(self):
        self.refused("--by=1", data=b"name,\nz,b\nc,1\na,x\n", naming="--header N")

    def test_a_short_header_over_data(self):
        self.assertEqual(self.sort("--by=1", data=b"a,b\n2,x,y\n1,x,y\n"), b"a,b\n1,x,y\n2,x,y\n")

    def test_hundreds_of_comments(self):
        top = b"##contig=<ID=c,length=1>\n" * 300 + b"#CHROM\tPOS\n"
        self.assertEqual(self.sort("--by=POS", data=top + b"c\t10\nc\t9\n"), top + b"c\t9\nc\t10\n")

    def test_rows_with_names_as_r_writes_them(self):
        top, rows = b'"a"\t"b"\n', [b'"2"\t9\t1\n', b'"1"\t1\t5\n']
        self.assertEqual(self.sort("--by=b", data=top + rows[1] + rows[0]), top + b"".join(rows))


class Spellings(ProgramTest):
    def in_order(self, *values):
        rows = [b"x;%s\n" % value.encode() for value in values]
        for key in ("d", "d:date"):
            output = self.sort("--by", key, data=b"n;d\n" + b"".join(reversed(rows)))
            self.assertEqual(output, b"n;d\n" + b"".join(rows))

    def test_dates(self):
        self.in_order("01.03.23", "15.01.24", "03.02.24", "4. 2. 2024")
        self.in_order(
            "Jan 2024", "Sat, 03 Feb 2024 10:00:00 GMT", "Feb 4th, 2024", "Mon 5 Feb 2024"
        )
        self.in_order("01.02.2024 10:30", "01.02.2024 10.45", "01.02.2024 2:05\u202fPM")
        self.in_order("8:00", "10:00", "10:00:00.5", "1:00 PM")

    def test_all_of_the_first_mebibyte_settles_them(self):
        rows = b"01/02/2024\n" * 40_000
        output = self.sort("--by=d", data=b"d\n" + rows + b"13/01/2024\n")
        self.assertTrue(output == b"d\n13/01/2024\n" + rows)

    def test_a_late_number_with_the_other_mark_is_still_a_number(self):
        rows = b"1;6.5\n" * 200_000
        result = self.run_sorter("--by=p", data=b"n;p\n" + rows + b"9;1,5\n")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, rb"\Agpusort-ext: note: .*row 200002.*comma in '1,5'.*\n\Z")
        self.assertTrue(result.stdout == b"n;p\n9;1,5\n" + rows)

    def test_other_compressors_are_named(self):
        for flags in ((), ("-n",), ("--csv",)):
            self.refused(*flags, data=b"LZIP\1" + bytes(99), naming="lzip -dc")
            self.write("first", b"1\n")
            self.refused(*flags, "first", "-", data=b"LZIP\1" + bytes(99), naming="lzip -dc")


if __name__ == "__main__":
    unittest.main()
