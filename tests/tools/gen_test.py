"""Tests gpusort-gen, found in the folder GPUSORT_BUILD_DIR, by reading what it writes."""

import csv
import io
import itertools
import os
import resource
import struct
import subprocess
import tempfile
import unittest
import zlib
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

GEN = Path(os.environ["GPUSORT_BUILD_DIR"]) / "gpusort-gen"
COUNT = 2000

KeyReader = Callable[[bytes], list[Any]]


def generate(flags: str, *more: str | Path) -> bytes:
    return subprocess.run([GEN, *flags.split(), *more], stdout=subprocess.PIPE, check=True).stdout


def split(data: bytes, size: int) -> list[bytes]:
    return [data[at : at + size] for at in range(0, len(data), size)]


def fields(data: bytes) -> list[list[bytes]]:
    return [line.split(b"\t") for line in data.splitlines()]


def csv_rows(data: bytes) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(data.decode()), strict=True))


def values(code: str) -> KeyReader:
    return lambda data: [value for (value,) in struct.iter_unpack(code, data)]


KEYS: dict[str, KeyReader] = {
    "--format records": lambda data: [record[:10] for record in split(data, 100)],
    "--format lines": bytes.splitlines,
    "--format words": bytes.splitlines,
    "--format urls": bytes.splitlines,
    "--format bed": lambda data: [(f[0], int(f[1])) for f in fields(data)],
    "--format pairs": lambda data: [(f[1], f[3], int(f[2]), int(f[4])) for f in fields(data)],
    "--format csv": lambda data: [int(row["id"]) for row in csv_rows(data)],
    "--type u64": values("<Q"),
    "--type i32be": values(">i"),
    "--type f32": values("<f"),
    "--type f64be": values(">d"),
}


def descents(keys: list[Any]) -> int:
    return sum(left > right for left, right in itertools.pairwise(keys))


class DistributionTest(unittest.TestCase):
    def expect(self, distribution: str, holds: Callable[[list[Any]], bool]) -> None:
        for layout, read_keys in KEYS.items():
            with self.subTest(layout):
                keys = read_keys(
                    generate(f"{layout} --count {COUNT} --distribution {distribution}")
                )
                self.assertEqual(len(keys), COUNT)
                self.assertTrue(holds(keys))

    def test_uniform(self) -> None:
        self.expect("uniform", lambda keys: min(len(set(keys)) / 2, descents(keys)) > 0.45 * COUNT)

    def test_zipf(self) -> None:
        def falls_as_one_over_rank(keys: list[Any]) -> bool:
            ranked = enumerate(Counter(keys).most_common(4), start=1)
            return all(0.04 < rank * count / COUNT < 0.1 for rank, (_, count) in ranked)

        self.expect("zipf", falls_as_one_over_rank)

    def test_few(self) -> None:
        self.expect("few", lambda keys: len(set(keys)) == 16)

    def test_equal(self) -> None:
        self.expect("equal", lambda keys: len(set(keys)) == 1)

    def test_sorted(self) -> None:
        self.expect("sorted", lambda keys: descents(keys) == 0 and len(set(keys)) > 0.9 * COUNT)

    def test_reversed(self) -> None:
        self.expect("reversed", lambda keys: descents(keys[::-1]) == 0 and keys[0] > keys[-1])

    def test_nearly_sorted(self) -> None:
        self.expect("nearly-sorted", lambda keys: 0 < descents(keys) < 0.03 * COUNT)

    def test_staircase(self) -> None:
        self.expect(
            "staircase", lambda keys: descents(keys) > COUNT / 3 and descents(keys[::40]) == 0
        )

    def test_prefix(self) -> None:
        self.expect("prefix", lambda keys: descents(keys) > COUNT / 3)
        for layout, length in {"records": 7, "lines": 80, "urls": 80, "words": 40}.items():
            with self.subTest(layout):
                data = generate(f"--format {layout} --count 100 --distribution prefix")
                keys = KEYS[f"--format {layout}"](data)
                self.assertEqual(len({key[:length] for key in keys}), 1)


class FormatTest(unittest.TestCase):
    def test_records_hold_their_number(self) -> None:
        records = split(generate("--count 300 --record-size 37"), 37)
        self.assertEqual([int.from_bytes(record[10:15]) for record in records], list(range(300)))

    def test_short_records_are_the_start_of_long_ones(self) -> None:
        long = split(generate("--count 50"), 100)
        for size in (1, 10, 14, 15):
            short = split(generate(f"--count 50 --record-size {size}"), size)
            self.assertEqual(short, [record[:size] for record in long])

    def test_records_compress_only_when_asked(self) -> None:
        self.assertGreater(len(zlib.compress(generate("--size 100KB"))), 97_000)
        self.assertLess(len(zlib.compress(generate("--size 100KB --compressible"))), 30_000)

    def test_lines_are_printable(self) -> None:
        self.assertRegex(generate("--format lines --count 500"), rb"\A([ -~]{99}\n){500}\Z")

    def test_small_types_cover_their_range(self) -> None:
        self.assertEqual(
            values("b")(generate("--type i8 --count 4096 --distribution sorted"))[8::16],
            list(range(-128, 128)),
        )

    def test_bed_has_intervals_on_every_chromosome(self) -> None:
        rows = fields(generate(f"--format bed --count {COUNT}"))
        names = {f"chr{name}".encode() for name in [*range(1, 23), "X", "Y"]}
        self.assertEqual({row[0] for row in rows}, names)
        self.assertTrue(all(len(row) == 6 and int(row[1]) < int(row[2]) for row in rows))

    def test_csv_has_fields_that_need_quotes(self) -> None:
        notes = "".join(row["note"] for row in csv_rows(generate("--format csv --count 200")))
        self.assertLessEqual(set(',"\n'), set(notes))


class OutputTest(unittest.TestCase):
    def test_size_takes_as_many_whole_records_as_fit(self) -> None:
        for layout, size in itertools.product(("records", "bed"), (0, 20, 1234, 3_000_000)):
            with self.subTest(layout=layout, size=size):
                data = generate(f"--format {layout} --size {size}")
                count = len(data) // 100 if layout == "records" else data.count(b"\n")
                self.assertEqual(data, generate(f"--format {layout} --count {count}"))
                self.assertLessEqual(len(data), size)
                self.assertGreater(len(generate(f"--format {layout} --count {count + 1}")), size)

    def test_size_counts_the_header(self) -> None:
        self.assertEqual(generate("--format csv --size 24"), b"")
        self.assertEqual(generate("--format csv --size 25"), b"id,name,amount,date,note\n")

    def test_sorted_keys_last_to_the_end_of_a_size(self) -> None:
        urls = generate("--format urls --size 5M --distribution sorted").splitlines()
        self.assertEqual(urls, sorted(set(urls)))

    def test_bytes_depend_on_neither_threads_nor_destination(self) -> None:
        for flags in ("--size 9M --distribution zipf", "--format csv --size 5M", "--count 0"):
            expected = generate(flags, "--parallel", "1")
            self.assertEqual(generate(flags, "--parallel", "5"), expected)
            for folder in filter(os.path.isdir, ("/dev/shm", tempfile.gettempdir())):
                with (
                    self.subTest(flags, folder=folder),
                    tempfile.TemporaryDirectory(dir=folder) as d,
                ):
                    path = Path(d, "data")
                    path.write_bytes(b"an older file")
                    generate(flags, "--parallel", "5", "-o", path)
                    self.assertEqual(path.read_bytes(), expected)

    def test_seeds_share_no_records(self) -> None:
        first, second = (generate(f"--format lines --count 99 --seed {seed}") for seed in (1, 2))
        self.assertFalse(set(first.splitlines()) & set(second.splitlines()))


class ErrorTest(unittest.TestCase):
    def expect_error(
        self, flags: list[str], text: str, prepare: Callable[[], None] | None = None
    ) -> None:
        done = subprocess.run([GEN, *flags], capture_output=True, text=True, preexec_fn=prepare)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, r"\Agpusort-gen: [ -~]+\n\Z")
        self.assertIn(text, done.stderr)

    def test_bad_flags(self) -> None:
        for flags, text in {
            "--seed 1": "--size or --count",
            "--size 1K --count 1": "--size or --count",
            "--size lots": "not a size",
            "--count=-1": "not a whole number",
            "--count 1 --parallel 0": "--parallel",
            "--count 1 --record-size 0": "--record-size",
            "--count 1 --format \x1b[2J": r"\x1b[2J",
            "--count 1 --\x07": r"\x07",
            "--count 1 --type f16": "f32",
            "--count 1 --type u8 --format bed": "not both",
            "--count 1 --format bed --compressible": "--format records",
            "--count 1 out.dat": "-o",
            "--count 1 -o /no/such/folder": "/no/such/folder",
        }.items():
            with self.subTest(flags):
                self.expect_error(flags.split(), text)

    def test_full_device(self) -> None:
        self.expect_error(["--size", "20M", "-o", "/dev/full"], "No space left")

    def test_a_file_that_cannot_be_finished_is_left_empty(self) -> None:
        def limit_file_size() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

        for folder in filter(os.path.isdir, ("/dev/shm", tempfile.gettempdir())):
            with self.subTest(folder), tempfile.NamedTemporaryFile(dir=folder) as file:
                self.expect_error(["--size", "20M", "-o", file.name], "too large", limit_file_size)
                self.assertEqual(file.read(), b"")

    def test_help_starts_with_examples(self) -> None:
        self.assertRegex(generate("--help"), rb"(?s)Examples:.*--distribution NAME")


if __name__ == "__main__":
    unittest.main()
