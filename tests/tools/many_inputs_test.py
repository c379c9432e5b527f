"""The list of inputs counts against the memory budget."""

import gzip
import os
import re
import unittest

from program import SANITIZED, SORTER, ProgramTest

COUNT = 100_000
MIB = 1 << 20


@unittest.skipIf(SANITIZED, "a sanitizer takes memory of its own")
@unittest.skipUnless(os.access("/usr/bin/time", os.X_OK), "GNU time is missing")
class ManyInputs(ProgramTest):
    """One file is named many times, which takes the memory of as many files."""

    def run_within(self, budget, *arguments):
        timed = ("/usr/bin/time", "-f%M", "-orss", SORTER, "--backend=cpu", f"-S{budget}M")
        result = self.run_sorter(*arguments, program=timed)
        if result.returncode == 0:
            self.assertLessEqual(int(self.read("rss")) * 1024, (budget + 16) * MIB, arguments)
        return result

    def list_of(self, name, data):
        self.write(name, data)
        self.write("list", (name.encode() + b"\0") * COUNT)
        return "--files0-from=list"

    def test_short_names_fit_the_least_budget(self):
        for flags, data, expected in (
            ([], b"a\n", b"a\n" * COUNT),
            ([], gzip.compress(b"a\n"), b"a\n" * COUNT),
            (["-m"], b"a\n", b"a\n" * COUNT),
            (["--by=x"], b"x\n1\n", b"x\n" + b"1\n" * COUNT),
        ):
            with self.subTest(flags=flags, data=data):
                result = self.run_within(16, *flags, self.list_of("part-000001", data))
                self.assertEqual((result.stderr, result.stdout), (b"", expected))

    def test_names_as_arguments(self):
        self.write("in", b"a\n")
        self.assertEqual(self.run_within(16, *["in"] * COUNT).stdout, b"a\n" * COUNT)

    def test_the_error_names_a_budget_that_does(self):
        job = (self.list_of("n" * 200, b"a\n"), "--resume=kept", "-o", "out")
        error = self.run_within(16, *job).stderr
        advice = re.search(rb"the list of 100000 inputs takes .*; use -S (\d+)M or more", error)
        self.assertTrue(advice, error)
        self.assertEqual(self.run_within(int(advice[1]), *job).stderr, b"")
        self.assertEqual(self.read("out"), b"a\n" * COUNT)


if __name__ == "__main__":
    unittest.main()
