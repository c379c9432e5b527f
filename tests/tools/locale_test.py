"""Under the name sort, a command whose result depends on the locale goes to the next sort."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from program import SORTER, ProgramTest

GNU_SORT = shutil.which("sort", path="/usr/bin:/bin")
LOCALES = ("de_DE", "en_US")
SPY = '#!/bin/sh\necho next; printf "%s\\n" "$@"; cat; exit 7\n'


@unittest.skipUnless(shutil.which("localedef"), "localedef is missing")
class NamedSort(ProgramTest):
    @classmethod
    def setUpClass(cls):
        cls.locales = cls.enterClassContext(tempfile.TemporaryDirectory())
        for name in LOCALES:
            subprocess.run(
                ["localedef", "-i", name, "-f", "ISO-8859-1", Path(cls.locales, name)], check=True
            )

    def setUp(self):
        super().setUp()
        for name in ("ours", "spy", "wrapper"):
            (self.folder / name).mkdir()
        (self.folder / "ours/sort").symlink_to(SORTER)
        self.write("spy/sort", SPY.replace("cat", shutil.which("cat")).encode())
        self.write("wrapper/sort", f'#!/bin/sh\nexec {self.folder}/ours/sort "$@"\n'.encode())
        for name in ("spy", "wrapper"):
            (self.folder / name / "sort").chmod(0o755)

    def run_sort(self, *flags, path, data=b"", **variables):
        others = {k: v for k, v in os.environ.items() if not k.startswith(("LC_", "LANG"))}
        others["ASAN_OPTIONS"] = "detect_leaks=0"  # glibc's newlocale leaks its copy of LOCPATH.
        folders = ":".join(str(self.folder / name) for name in path)
        environment = {**others, "LOCPATH": self.locales, "PATH": folders, **variables}
        return self.run_sorter(
            *flags, data=data, program=(self.folder / "ours/sort",), env=environment
        )

    def test_the_result_is_that_of_gnu_sort(self):
        path = ("ours", Path(GNU_SORT).parent)
        for flags, data, locale, expected in (
            ("-nu", b"1,5\n1,25\n1,7\n", "de_DE", b"1,25\n1,5\n1,7\n"),
            ("-sn", b"1,000\n999\n", "en_US", b"999\n1,000\n"),
            ("-sM", b"Dez\nOkt\n", "de_DE", b"Okt\nDez\n"),
            ("-u", b"B\na\n", "en_US", b"a\nB\n"),
        ):
            result = self.run_sort(flags, path=path, data=data, LANG=locale)
            self.assertEqual((result.returncode, result.stdout), (0, expected), flags)

    def test_the_command_and_its_input_go_on_unchanged(self):
        flags = ("--files0-from=-", "--rev", "-k", "1")
        for path in (("ours", "spy"), ("wrapper", "ours", "spy")):
            result = self.run_sort(*flags, path=path, data=b"a\0", LC_COLLATE="en_US")
            self.assertEqual(
                (result.returncode, result.stdout), (7, b"next\n--files0-from=-\n--rev\n-k\n1\na\0")
            )

    def test_each_part_of_a_locale_counts_only_where_it_is_used(self):
        for flags, variables, goes_on in (
            ("-r", {"LC_ALL": "C", "LANG": "de_DE"}, False),
            ("-r", {"LC_ALL": "C.UTF-8"}, False),
            ("-r", {"LC_ALL": "not_INSTALLED"}, False),
            ("-r", {"LANG": "de_DE", "LC_COLLATE": "C"}, False),
            ("-n", {"LANG": "de_DE", "LC_COLLATE": "C"}, True),
            ("-f", {"LC_CTYPE": "de_DE"}, True),
            ("-sV", {"LANG": "en_US"}, False),
            ("-V", {"LANG": "en_US"}, True),
            ("-sg", {"LANG": "en_US"}, False),
            ("-sg", {"LANG": "de_DE"}, True),
            ("-sM", {"LANG": "en_US"}, False),
            ("--version", {"LANG": "de_DE"}, False),
        ):
            result = self.run_sort(flags, path=("ours", "spy"), **variables)
            self.assertEqual(result.returncode, 7 if goes_on else 0, (flags, variables))

    def test_with_no_other_sort_the_error_names_the_remedy(self):
        for flags, path in (((), ("wrapper", "ours")), (("--count",), ("ours", "spy"))):
            result = self.run_sort(*flags, path=path, data=b"a\n", LANG="en_US")
            self.assertEqual((result.returncode, result.stdout), (2, b""))
            self.assertIn(b"LC_ALL=C", result.stderr)


if __name__ == "__main__":
    unittest.main()
