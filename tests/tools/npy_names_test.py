"""Which fields of a structured array a name with dots stands for."""

import io
import os
import shutil
import unittest
from pathlib import Path

import numpy as np
from program import ProgramTest

NESTED = ("a", [("b", "u1"), ("c", "u1")])


class DottedNames(ProgramTest):
    def expect_key(self, dtype, name, columns):
        """Each field has one byte, and `name` must sort by those at `columns` and no others."""
        width = np.dtype(dtype).itemsize
        rows = np.random.default_rng(1).integers(0, 3, (200, width), dtype="u1")
        np.save(self.folder / "in.npy", rows.view(dtype).ravel())
        result = np.load(io.BytesIO(self.sort(f"--by={name}", "in.npy")))
        expected = sorted(rows, key=lambda row: tuple(row[columns]))
        self.assertEqual(result.tobytes(), np.array(expected).tobytes())

    def test_a_dot_in_a_name_does_not_nest(self):
        self.expect_key([("a.b", "u1"), ("a", "u1")], "a", [1])
        self.expect_key([("s", [("a.b", "u1"), ("a", "u1")])], "s.a", [1])
        self.expect_key([("a.x", "u1"), NESTED], "a", [1, 2])

    def test_nested_fields(self):
        self.expect_key([NESTED], "a", [0, 1])
        self.expect_key([NESTED], "a.c", [1])

    def test_an_exact_name_wins(self):
        self.expect_key([NESTED, ("a.b", "u1")], "a.b", [2])

    def test_the_start_of_a_name_is_no_field(self):
        np.save(self.folder / "in.npy", np.zeros(3, [("a.b", "u1")]))
        self.refused("--by=a", "in.npy", naming="there is no column 'a'")


class ReleasedWorkFolders(ProgramTest):
    """Release 0.1.0 has made the runs of an array with the fields a.b, a and c."""

    def setUp(self):
        super().setUp()
        shutil.copytree(Path(__file__).with_name("npy_work_v1"), self.folder, dirs_exist_ok=True)
        os.utime(self.folder / "in.npy", (10**9, 10**9))

    def job(self, key):
        return (f"--by={key}", "in.npy", "-o", "out.npy", f"--work=by_{key}")

    def test_runs_of_another_key_are_not_merged(self):
        result = self.run_sorter(*self.job("a"), "--step=merge", "--part=0/1")
        self.assertEqual(result.returncode, 0)
        self.assertIn(b"starting over", result.stderr)
        self.sort(*self.job("a"), "--step=finish")
        expected = np.sort(np.load(self.folder / "in.npy")["a"])
        self.assertEqual(np.load(self.folder / "out.npy")["a"].tolist(), expected.tolist())

    def test_runs_of_the_same_key_go_on(self):
        self.sort(*self.job("c"), "--step=merge", "--part=0/1")
        self.sort(*self.job("c"), "--step=finish")
        self.assertEqual(np.load(self.folder / "out.npy")["c"].tolist(), [0, 1, 2])


if __name__ == "__main__":
    unittest.main()
