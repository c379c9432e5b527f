"""Tests that gpusort-check, found in the folder GPUSORT_BUILD_DIR, catches wrong outputs."""

import csv
import json
import math
import os
import random
import struct
import subprocess
import tempfile
import unittest
from bisect import bisect
from decimal import Decimal
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

CHECK = Path(os.environ["GPUSORT_BUILD_DIR"]) / "gpusort-check"
CHUNK_BYTES = 512 * 1024
RECORD_FLAGS = "--record-size 128 --key-size 10"


def check(flags: str, data: bytes) -> Any:
    """Returns the summary, which must be the same from a pipe and from a file."""
    command = [str(CHECK), "--parallel", "3", *flags.split()]
    piped = subprocess.run(command, input=data, stdout=subprocess.PIPE)
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data)
        named = subprocess.run([*command, file.name], stdout=subprocess.PIPE)
    summary = json.loads(named.stdout)
    assert piped.stdout == named.stdout
    assert piped.returncode == named.returncode == (0 if summary["in_order"] else 1)
    return summary


def unordered(summary: dict[str, Any]) -> dict[str, Any]:
    """Returns the part of a summary that does not depend on the order of the records."""
    return {key: summary.get(key) for key in ("records", "hash", "header")}


def swapped(records: list[bytes], at: int) -> list[bytes]:
    return [*records[: at - 1], records[at], records[at - 1], *records[at + 1 :]]


class FaultTest(unittest.TestCase):
    """Each case is a little over two chunks of sorted records."""

    def setUp(self) -> None:
        rng = random.Random(1)
        self.cases = {
            RECORD_FLAGS: sorted(rng.randbytes(128) for _ in range(9000)),
            "--type u64be": sorted(rng.randbytes(8) for _ in range(140_000)),
            "": sorted(rng.randbytes(50).hex().encode() + b"\n" for _ in range(11_000)),
        }

    def test_the_hash_ignores_order(self) -> None:
        for flags, records in self.cases.items():
            with self.subTest(flags):
                good = check(flags, b"".join(records))
                self.assertEqual((good["records"], good["in_order"]), (len(records), True))
                backwards = check(flags, b"".join(reversed(records)))
                self.assertEqual(
                    (unordered(backwards), backwards["first_disorder"]), (unordered(good), 1)
                )
                self.assertNotEqual(backwards["order_hash"], good["order_hash"])

    def test_disorder_is_found_at_the_edges_of_chunks(self) -> None:
        for flags, records in self.cases.items():
            edge = CHUNK_BYTES // len(records[0])
            for at in (1, edge - 1, edge, edge + 1, len(records) - 1):
                with self.subTest(flags, at=at):
                    summary = check(flags, b"".join(swapped(records, at)))
                    self.assertEqual(summary["first_disorder"], at)

    def test_lost_doubled_and_altered_records_change_the_hash(self) -> None:
        for flags, records in self.cases.items():
            good = check(flags, b"".join(records))
            first, second = records[7:9]
            altered = first[:-2] + bytes([first[-2] ^ 1]) + first[-1:]
            for fault, middle in {
                "lost": [first],
                "doubled": [first, first, second],
                "doubled in place of another": [first, first],
                "altered": [altered, second],
            }.items():
                with self.subTest(flags, fault=fault):
                    bad = check(flags, b"".join(records[:7] + middle + records[9:]))
                    self.assertEqual(bad["records"], len(records) - 2 + len(middle))
                    self.assertNotEqual(bad["hash"], good["hash"])


class OrderTest(unittest.TestCase):
    def test_only_the_key_is_compared(self) -> None:
        data = b"9a9" + b"5b9" + b"1b1"
        self.assertTrue(check("--record-size 3 --key-offset 1 --key-size 1", data)["in_order"])
        self.assertEqual(check("--record-size 3 --key-offset 1", data)["first_disorder"], 2)

    def test_numbers_order_by_value(self) -> None:
        floats = [-math.inf, -1.5, 0.0, -0.0, 2.0, math.inf, math.nan, -math.nan]
        self.assertTrue(check("--type f64", struct.pack("<8d", *floats))["in_order"])
        self.assertFalse(check("--type f32", struct.pack("<2f", math.nan, 1))["in_order"])
        self.assertTrue(check("--type i16", struct.pack("<3h", -300, -1, 256))["in_order"])
        self.assertFalse(check("--type u16", struct.pack("<3h", -300, -1, 256))["in_order"])

    def test_lines_order_by_unsigned_bytes_without_the_newline(self) -> None:
        data = b"\n\na\na\0\na\tb\n\xff"
        self.assertEqual(check("", data), check("", data + b"\n"))
        self.assertEqual(check("", data) | {"records": 6, "in_order": True}, check("", data))

    def test_lines_may_be_longer_than_a_chunk(self) -> None:
        low, high = (b"x" * 3 * CHUNK_BYTES + end for end in (b"a\n", b"b\n"))
        good, bad = check("", b"a\n" + low + high), check("", high + low + b"a\n")
        self.assertEqual((good["records"], good["in_order"]), (3, True))
        self.assertEqual((bad["hash"], bad["first_disorder"]), (good["hash"], 1))

    def test_no_records_are_in_order(self) -> None:
        self.assertEqual(check(RECORD_FLAGS, b"")["records"], 0)

    def test_errors(self) -> None:
        for flags in ("--type u64", "--type u7", "--record-size 3 --key-size 4", "--x", "/no/file"):
            with self.subTest(flags):
                done = subprocess.run([CHECK, *flags.split()], input=b"x" * 9, capture_output=True)
                self.assertEqual((done.returncode, done.stdout), (2, b""))
                self.assertRegex(done.stderr, rb"\Agpusort-check: .+\n\Z")


class CsvTest(unittest.TestCase):
    """The rows fill over two chunks, and most of their newlines are quoted."""

    FLAGS = "--csv 2,3n --ties 1n"
    HEADER = b'id,"the\nname",amount,note\n'

    def setUp(self) -> None:
        rng = random.Random(2)
        names = ["a", '"a"', '"a,b"', '"a""b"', '"a""""b"', "a!", "a#", '"a\nb"', "ab", "\u00e9"]
        rows = [
            f"{number},{rng.choice(names)},{rng.randint(-1200, 1200) / 10},"
            + '"'
            + '0,z,""0""\n' * rng.randrange(20)
            + '"\n'
            for number in range(11_000)
        ]

        def key(row: str) -> tuple[bytes, Decimal]:
            _, name, amount, _ = next(csv.reader([row]))
            return name.encode(), Decimal(amount)

        self.source = self.summary([row.encode() for row in rows])
        self.rows = [row.encode() for row in sorted(rows, key=key)]

    def summary(self, rows: list[bytes], flags: str = FLAGS) -> Any:
        return check(flags, self.HEADER + b"".join(rows))

    def test_a_right_output_is_accepted(self) -> None:
        self.assertEqual((self.source["records"], self.source["in_order"]), (11_000, False))
        self.assertEqual(self.source["header"], self.HEADER.decode())
        found = self.summary(self.rows)
        self.assertEqual((unordered(found), found["in_order"]), (unordered(self.source), True))

    def test_disorder_is_found_at_the_edges_of_chunks(self) -> None:
        edge = bisect(list(accumulate(map(len, self.rows))), CHUNK_BYTES - len(self.HEADER))
        for at in (1, edge - 1, edge, edge + 1, len(self.rows) - 1):
            with self.subTest(at=at):
                self.assertEqual(self.summary(swapped(self.rows, at))["first_disorder"], at)

    def test_a_lost_row_is_missed(self) -> None:
        lost = self.summary(self.rows[:7] + self.rows[8:])
        self.assertEqual(lost["records"], self.source["records"] - 1)
        self.assertNotEqual(lost["hash"], self.source["hash"])

    def test_rows_torn_at_a_quoted_newline_change_only_the_hashes(self) -> None:
        whole = self.summary([b'1,a,1,"ring\ntwice"\n', b'2,b,1,"knock\nonce"\n'])
        torn = self.summary([b'1,a,1,"ring\nonce"\n', b'2,b,1,"knock\ntwice"\n'])
        self.assertEqual([key for key in whole if whole[key] != torn[key]], ["hash", "order_hash"])

    def test_the_header_must_stay_on_top(self) -> None:
        sunk = check("--csv 2", self.rows[0] + self.HEADER + b"".join(self.rows[1:]))
        self.assertNotEqual(sunk["header"], self.source["header"])

    def test_ties_must_keep_their_order_unless_any_will_do(self) -> None:
        rows = [b"10,a,1.0,\n", b'9,"a",1,\n']
        self.assertFalse(self.summary(rows)["in_order"])
        self.assertTrue(self.summary(rows, self.FLAGS + " --ties any")["in_order"])

    def test_numbers_order_by_exact_value_and_empty_cells_last(self) -> None:
        huge = "9" * 30
        rising = ["-10", "-9.5", "-.05", "0", "0.09", '"0.1"', "+2", "010", huge, huge + ".1", ""]
        for low, high in pairwise(rising):
            with self.subTest(low=low, high=high):
                self.assertTrue(check("--csv 1n", f"x\n{low}\n{high}\n".encode())["in_order"])
                self.assertFalse(check("--csv 1n", f"x\n{high}\n{low}\n".encode())["in_order"])
        self.assertTrue(check("--csv 1n", b"x\r\n0\r\n-0.00\r\n0.\r\n00")["in_order"])

    def test_a_reversed_key_falls_and_keeps_empty_cells_last(self) -> None:
        self.assertTrue(check("--csv 1,2nr", b"x\na,10\na,9\na,\nb,11\n")["in_order"])
        self.assertFalse(check("--csv 1,2r", b"x\na,10\na,9\n")["in_order"])
        self.assertTrue(check("--keys 1,2nr", b"a\t10\na\t9\nb\t11\n")["in_order"])

    def test_a_quoted_cell_may_be_longer_than_a_chunk(self) -> None:
        low, high = (b'1,"' + b"x\n" * 2 * CHUNK_BYTES + end for end in (b'a",1\n', b'b",1\n'))
        good, bad = self.summary([low, high]), self.summary([high, low])
        self.assertEqual((good["records"], good["in_order"]), (2, True))
        self.assertEqual((unordered(bad), bad["first_disorder"]), (unordered(good), 1))

    def test_errors(self) -> None:
        for data, cause in ((b'x\n1\n"2\n', b"never closed"), (b"x\n1\ntwo\n", b"'two' is not")):
            done = subprocess.run([CHECK, "--csv", "1n"], input=data, capture_output=True)
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
