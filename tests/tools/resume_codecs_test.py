"""Sorts that go on after a stop, with an output whose suffix asks for compression."""

import os
import random
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from program import SORTER, ProgramTest
from steps import run_all, status

# Release 0.1 left these folders. It wrote outputs with these suffixes uncompressed.
PLAIN_VERSION_1 = Path(__file__).with_name("suffixes_v1")
PROGRAMS = {"bgz": "gzip", "xz": "xz", "bz2": "bzip2", "lz4": "lz4"}


class Resumed(ProgramTest):
    def test_a_sort_that_was_killed_while_it_wrote_ends_compressed(self):
        self.need_strace()
        draw = random.Random(1)
        self.write("in", b"".join(b"%x\n" % draw.getrandbits(30) for _ in range(3000)))
        expected = self.sort("in")
        for suffix, program in PROGRAMS.items():
            with self.subTest(suffix):
                output = f"out.{suffix}"
                arguments = ("--resume=state", "--run-size=4K", "in", "-o", output)
                self.kill_within_output(arguments)
                self.sort(*arguments)
                decoded = subprocess.check_output([program, "-dc"], input=self.read(output))
                self.assertTrue(decoded == self.sort("-m", output) == expected)

    def kill_within_output(self, arguments):
        """Kills each attempt at a sync, until three have added to the output."""
        inject = "-einject=fdatasync,fsync:signal=KILL:when=5"
        tracer = ("strace", "-f", "-o/dev/null", inject, SORTER)
        sizes = {0}
        for _ in range(100):
            result = self.run_sorter(*arguments, program=tracer)
            self.assertEqual(result.returncode, -signal.SIGKILL, result.stderr)
            sizes.update(path.stat().st_size for path in self.folder.glob(".gpusort-partial-*"))
            if len(sizes) > 3:
                return
        self.fail("the sort makes no progress")


class BegunUncompressed(ProgramTest):
    def restore(self, name):
        """Returns the sorted input."""
        self.setUp()
        shutil.copytree(PLAIN_VERSION_1 / name, self.folder, dirs_exist_ok=True)
        shutil.copy(PLAIN_VERSION_1 / "in", self.folder)
        os.utime(self.folder / "in", ns=(0, 0))
        return b"".join(sorted(self.read("in").splitlines(keepends=True)))

    def sort(self, *arguments, **options):
        """Allows the note that the output stays uncompressed."""
        result = self.run_sorter(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.notes += result.stderr
        return result.stdout

    def setUp(self):
        super().setUp()
        self.notes = b""

    def test_a_half_written_output_ends_uncompressed(self):
        for suffix in PROGRAMS:
            with self.subTest(suffix):
                expected = self.restore(f"resume_{suffix}")
                [draft] = self.folder.glob(".gpusort-partial-*")
                self.assertEqual(draft.read_bytes()[:100], expected[:100])
                self.sort("--resume=state", "in", f"-oout.{suffix}")
                self.assertEqual(self.read(f"out.{suffix}"), expected)
                self.assertRegex(self.notes, rb"\A[^\n]*will not be compressed[^\n]*\n\Z")

    def test_steps_with_one_slice_merged_end_uncompressed(self):
        for suffix in PROGRAMS:
            with self.subTest(suffix):
                expected = self.restore(f"work_{suffix}")
                arguments = ("in", f"-oout.{suffix}")
                self.assertEqual(status(self, *arguments)["merge"]["missing"], [0, 2])
                run_all(self, 1, 3, *arguments)
                self.assertEqual(self.read(f"out.{suffix}"), expected)
                self.assertIn(b"will not be compressed", self.notes)

    def test_a_flag_that_asks_for_compression_is_refused(self):
        self.restore("resume_xz")
        arguments = ("--resume=state", "in", "-oout.xz", "--output-compression=xz")
        self.refused(*arguments, naming="another format, ordering, compression")


if __name__ == "__main__":
    unittest.main()
