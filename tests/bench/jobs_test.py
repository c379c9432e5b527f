"""Tests that the checks of the jobs accept right outputs, and reject wrong ones."""

import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

from harness.checks import faults
from harness.inputs import summarise
from harness.model import Json, Mode
from harness.process import BenchError
from harness.rows import EVENTS, EVENTS_10

BUILD = Path(os.environ["GPUSORT_BUILD_DIR"])
COUNT = 20_000  # Over two of the check's chunks.


def id_of(row: bytes) -> int:
    return int(row.split(b",")[0])


def date_of(row: bytes) -> bytes:
    return row.split(b",")[3]


def cut(rows: list[bytes], size: int) -> list[list[bytes]]:
    return [rows[at : at + size] for at in range(0, len(rows), size)]


class JobsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        flags = [*EVENTS.generate, "--distribution", EVENTS_10.distribution, f"--count={COUNT}"]
        data = subprocess.check_output([BUILD / "gpusort-gen", *flags])
        self.header, *self.rows = re.split(rb"(?<=\n)(?=\d)", data)
        self.sorted = sorted(sorted(self.rows, key=date_of, reverse=True), key=id_of)
        self.latest = list({id_of(row): row for row in reversed(self.sorted)}.values())[::-1]
        self.source = self.summary([self.rows], *EVENTS.check_input)

    def summary(self, parts: Sequence[list[bytes]], *flags: str) -> Json:
        paths = [self.folder / str(number) for number in range(len(parts))]
        for path, rows in zip(paths, parts, strict=True):
            path.write_bytes(self.header + b"".join(rows))
        return summarise(BUILD, EVENTS, paths, *flags)

    def fault(self, mode: Mode, *parts: list[bytes], any_order: bool = False) -> str:
        return next(faults(mode, self.source, self.summary(parts), len(parts), any_order), "")

    def test_the_input_has_many_small_groups_and_no_two_equal_dates(self) -> None:
        self.assertAlmostEqual(COUNT / len(self.latest), 4, delta=0.2)
        self.assertEqual(len(set(map(date_of, self.rows))), COUNT)

    def test_only_the_latest_row_of_each_key_will_do(self) -> None:
        older = next(iter(sorted(set(self.rows) - set(self.latest))))
        stale = [older if id_of(row) == id_of(older) else row for row in self.latest]
        self.assertEqual(self.fault(Mode.LATEST, self.latest), "")
        self.assertEqual(self.fault(Mode.LATEST, self.latest[::-1], any_order=True), "")
        self.assertIn("out of order", self.fault(Mode.LATEST, self.latest[::-1]))
        self.assertIn("not the latest", self.fault(Mode.LATEST, stale, any_order=True))
        self.assertIn("records, not", self.fault(Mode.LATEST, self.latest[1:]))
        self.assertIn("records, not", self.fault(Mode.LATEST, self.sorted))

    def test_a_tie_for_the_latest_row_is_an_error(self) -> None:
        with self.assertRaisesRegex(BenchError, "two rows tie"):
            self.summary([[*self.rows, self.latest[7]]], *EVENTS.check_input)

    def test_a_shuffle_has_the_same_records_in_a_new_order(self) -> None:
        shuffled = random.Random(1).sample(self.rows, COUNT)
        self.assertEqual(self.fault(Mode.SHUFFLE, shuffled), "")
        self.assertIn("input's order", self.fault(Mode.SHUFFLE, self.rows))
        self.assertIn("input's order", self.fault(Mode.SHUFFLE, *cut(self.rows, 7000)))
        self.assertIn("sorted order", self.fault(Mode.SHUFFLE, self.sorted))
        self.assertIn("not those of", self.fault(Mode.SHUFFLE, [shuffled[1], *shuffled[1:]]))

    def test_a_hundred_parts_join_into_the_sorted_input(self) -> None:
        first, second, *rest = cut(self.sorted, COUNT // 100)
        self.assertEqual(self.fault(Mode.SPLIT, first, second, *rest), "")
        self.assertEqual(self.fault(Mode.SPLIT, first + second, *rest), "99 parts, not 100")
        self.assertIn("record 200 is out of order", self.fault(Mode.SPLIT, second, first, *rest))
        self.assertIn("records, not", self.fault(Mode.SPLIT, first, second[1:], *rest))

    def test_every_part_needs_the_header(self) -> None:
        whole, bare = self.folder / "whole", self.folder / "bare"
        whole.write_bytes(self.header + self.sorted[0])
        bare.write_bytes(b"".join(self.sorted[1:]))
        with self.assertRaisesRegex(BenchError, "bare: its header is not"):
            summarise(BUILD, EVENTS, [whole, bare])


if __name__ == "__main__":
    unittest.main()
