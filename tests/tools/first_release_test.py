"""Folders in which release 0.1.0 has ordered runs by keys that are read otherwise today.

It took "9%" and "None" as text. The folders in keys_v1 are never made again.
"""

import os
import shutil
import unittest
from pathlib import Path

from program import ProgramTest
from steps import step

FOLDERS = Path(__file__).with_name("keys_v1")
COLUMNS = ("share", "score")


class OutdatedRuns(ProgramTest):
    def open(self, kind, column):
        self.setUp()
        shutil.copytree(FOLDERS / f"{kind}_{column}", self.folder, dirs_exist_ok=True)
        os.utime(self.folder / "in", ns=(0, 0))
        return (f"--by={column}:desc", "in", "-oout")

    def start_over(self, *arguments):
        result = self.run_sorter(*arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(b"starting over", result.stderr)

    def assert_sorted_by_value(self, column):
        def key(row):
            cell = row.split(b",")[COLUMNS.index(column)].strip(b"%\n")
            return 1 if cell == b"None" else -int(cell)

        header, *rows = self.read("in").splitlines(keepends=True)
        self.assertEqual(self.read("out"), header + b"".join(sorted(rows, key=key)))

    def test_a_resumed_sort_starts_over(self):
        for column in COLUMNS:
            with self.subTest(column):
                self.start_over(*self.open("resume", column), "--resume=state")
                self.assert_sorted_by_value(column)

    def test_the_remaining_steps_redo_the_earlier_ones(self):
        job = self.open("work", "share")
        self.start_over(*job, *step("merge", 1, 2))
        self.sort(*job, *step("finish"))
        self.assert_sorted_by_value("share")

    def test_the_last_step_alone_redoes_all(self):
        self.start_over(*self.open("work", "score"), *step("finish"))
        self.assert_sorted_by_value("score")


if __name__ == "__main__":
    unittest.main()
