"""An error about an input gives the remedy that fits its cause."""

import gzip
import unittest

from program import ProgramTest

TEXT = b"".join(b"%06d\n" % i for i in range(50_000))
BGZF_END_BYTES = 28


class Compressed(ProgramTest):
    def test_missing_end_marker(self):
        cut = self.sort("--output-compression=gzip", data=TEXT)[:-BGZF_END_BYTES]
        self.refused(data=cut, naming="if you know that it is whole, pipe it through gzip -dc\n")
        self.assertEqual(gzip.decompress(cut), TEXT)

    def test_data_that_decodes_is_not_taken_for_raw(self):
        whole = gzip.compress(TEXT)
        self.refused(data=whole[:-100], naming="get the whole file, or wait until it is written\n")
        self.refused(data=whole[:-8] + bytes(8), naming="get a sound copy of the file\n")


class LongRows(ProgramTest):
    MODES = ([], ["--verify"], ["-m"], ["-m", "--verify"], ["-c"])
    ROWS = (b"3," + b"x" * 997 + b"\n") * 14_000

    def expect(self, data, naming):
        self.write("in", data)
        for mode in self.MODES:
            with self.subTest(mode=mode):
                self.refused(*mode, "--backend=cpu", "-S16M", "--by=a", "in", naming=naming)

    def test_unclosed_quote(self):
        self.expect(b'a,b\n1,x\n2,"y\n' + self.ROWS, "in: row 3: a quote is opened and never")

    def test_unclosed_quote_in_the_header(self):
        self.expect(b'a,"b\n' + self.ROWS, "in: row 1: a quote is opened and never")

    def test_a_row_that_ends_needs_a_larger_budget(self):
        self.expect(b'a,b\n1,x\n2,"y\n' + self.ROWS + b'"\n', " -S")


if __name__ == "__main__":
    unittest.main()
