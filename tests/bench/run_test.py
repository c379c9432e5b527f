"""Runs the benchmarks at a tiny scale, on the programs in the folder GPUSORT_BUILD_DIR."""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path
from typing import Any
from unittest import mock
from xml.etree import ElementTree

RUN = Path(__file__).resolve().parents[2] / "bench" / "run"
sys.path.insert(0, str(RUN.parent))

from harness import shards  # noqa: E402


class RunTest(unittest.TestCase):
    def bench(self, *arguments: str) -> tuple[int, dict[str, Any]]:
        """Returns the exit status, and the JSON of each row by name."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.json")
            command = [sys.executable, str(RUN), "--build-dir", os.environ["GPUSORT_BUILD_DIR"]]
            command += ["--tmpfs", folder, "--disk", folder, "--json", str(report)]
            command += ["--backend", "cpu", "--scale", "0.0002", "--repeat", "2", *arguments]
            status = subprocess.run(command).returncode
            self.assertEqual(list(Path(folder).iterdir()), [report])
            return status, {row["name"]: row for row in json.loads(report.read_text())["rows"]}

    def test_rows_are_measured_and_checked(self) -> None:
        status, rows = self.bench("zipf", "disk", "u64-large")
        self.assertEqual(status, 0)
        self.assertEqual(list(rows), ["records", "zipf", "disk", "u64-large"])
        records, zipf, disk, large = rows.values()
        self.assertEqual([run["stats"]["records_out"] for run in records["runs"]], [20_000] * 2)
        self.assertAlmostEqual(
            zipf["target_seconds"]["1.5 times records"], 1.5 * records["seconds"]
        )
        self.assertAlmostEqual(
            disk["target_seconds"]["1.9 times the floor"], 1.9 * disk["floor"]["seconds"]
        )
        self.assertEqual((large["floor"], len(large["runs"])), (None, 1))
        # Sanitizers take memory of their own, and so pass the row's cap.
        if not os.environ.get("GPUSORT_SANITIZE"):
            self.assertEqual(large["result"], "correct")

    def test_text_rows_run_beside_gnu_sort_and_make_a_chart(self) -> None:
        status, rows = self.bench("pipe", "pairs", "cpu-bed", "cpu-words")
        self.assertEqual(status, 0)
        self.assertEqual(list(rows["pipe"]["peer_seconds"]), ["cat-twice"])
        self.assertEqual(rows["pipe"]["peer_runs"], {"cat-twice": 2})
        self.assertAlmostEqual(
            rows["cpu-words"]["target_seconds"]["3 times the speed of gnu-sort"],
            rows["cpu-words"]["peer_seconds"]["gnu-sort"] / 3,
        )
        chart = subprocess.check_output(
            [sys.executable, RUN.with_name("chart"), "/dev/stdin"],
            input=json.dumps({"rows": list(rows.values())}).encode(),
        )
        labels = [shape.text for shape in ElementTree.fromstring(chart)]
        self.assertEqual(labels.count("GNU sort"), 2)

    def test_csv_rows_are_measured_and_checked(self) -> None:
        status, rows = self.bench("csv", "cpu-csv")
        self.assertEqual(status, 0)
        self.assertEqual(list(rows["csv"]["target_seconds"]), ["1.3 times the floor"])

    @unittest.skipUnless(shutil.which("zstd"), "the zstd program is not installed")
    def test_compressed_rows_run_beside_zstd(self) -> None:
        status, rows = self.bench("csv-zst")
        self.assertEqual(status, 0)
        row = rows["csv-zst"]
        self.assertAlmostEqual(row["input_bytes"], 800_000, delta=128)
        self.assertAlmostEqual(
            row["target_seconds"]["1.2 times the time of zstd"], 1.2 * row["peer_seconds"]["zstd"]
        )

    def test_compressed_rows_are_skipped_without_zstd(self) -> None:
        with mock.patch.dict(os.environ, PATH=""):
            status, rows = self.bench("cpu-csv-zst")
        self.assertEqual((status, rows["cpu-csv-zst"]["result"]), (0, "skipped"))

    @unittest.skipUnless(shutil.which("zstd"), "the zstd program is not installed")
    def test_the_ways_are_held_against_the_plain_sort(self) -> None:
        status, rows = self.bench("ways", "--repeat", "1")
        self.assertEqual(status, 0)
        self.assertNotIn("skipped", [row["result"] for row in rows.values()])
        for name, baseline in (
            ("redirect", "plain"),
            ("check", "plain"),
            ("resume-spill", "spill"),
        ):
            ratio = rows[name]["seconds"] / rows[baseline]["seconds"]
            self.assertAlmostEqual(rows[name]["times_baseline"], ratio)
        for name in ("to-gz", "to-zst"):
            self.assertLess(rows[name]["output_bytes"], rows[name]["input_bytes"] / 2)
            self.assertAlmostEqual(rows[name]["times_host_size"], 1, delta=0.1)

    def test_the_ways_on_two_cores_run_beside_their_peers(self) -> None:
        status, rows = self.bench("cpu-ways")
        self.assertEqual(status, 0)
        for name in ("cpu-check", "cpu-merge"):
            self.assertEqual(rows[name]["peer_runs"], {"gnu-sort": 2})
        row = rows["cpu-gz"]
        if shutil.which("igzip"):
            both = rows["cpu-plain"]["seconds"] + row["peer_seconds"]["igzip"]
            self.assertAlmostEqual(row["baseline_seconds"], both)
        else:
            self.assertEqual(row["target_seconds"], {})

    def test_the_jobs_are_held_against_the_plain_sort(self) -> None:
        status, rows = self.bench("jobs")
        self.assertEqual(status, 0)
        for name, aim in (("latest", 1.25), ("shuffle", 1.25), ("parts", 1.15)):
            target = rows[name]["target_seconds"][f"{aim} times events"]
            self.assertAlmostEqual(target, aim * rows["events"]["seconds"])

    def test_the_jobs_on_two_cores_run_beside_their_peers(self) -> None:
        status, rows = self.bench("cpu-jobs")
        self.assertEqual(status, 0)
        self.assertEqual(rows["cpu-shuffle"]["peer_runs"], {"shuf": 2})
        if shutil.which("duckdb"):
            method = rows["cpu-latest"]["peer_methods"]["duckdb"]
            self.assertIn(method, ("QUALIFY", "DISTINCT ON", "arg_max"))

    def test_a_wrong_job_fails(self) -> None:
        for row, flags, fault in (
            ("cpu-latest", "--keep last", "not the latest of each key"),
            ("cpu-shuffle", "--limit 5", "5 records, not 2000"),
            ("parts", "--split-size 10K", "parts, not 100"),
        ):
            status, rows = self.bench(row, "--extra", flags)
            self.assertEqual(status, 1, row)
            self.assertIn(fault, rows[row]["error"])

    def test_a_wrong_way_fails(self) -> None:
        status, rows = self.bench("redirect", "merge", "gz-job", "--extra", "-r")
        self.assertEqual(status, 1)
        for row in rows.values():
            self.assertIn("out of order", row["error"])

    def test_a_wrong_output_fails(self) -> None:
        for row, flag in (("u64-large", "-r"), ("pairs", "-k3,3"), ("cpu-words", "-r")):
            status, rows = self.bench(row, "--extra", flag)
            self.assertEqual(status, 1, row)
            self.assertIn("out of order", rows[row]["error"])

    @unittest.skipUnless(Path("/proc/self/io").exists(), "the kernel does not count reads")
    def test_slices_are_measured(self) -> None:
        command = [sys.executable, RUN.with_name("slices"), "--size=1MB", "--run-size=256K"]
        command += ["--build-dir", os.environ["GPUSORT_BUILD_DIR"]]
        with tempfile.TemporaryDirectory() as folder:
            table = subprocess.check_output([*command, "--folder", folder], text=True)
            self.assertEqual(list(Path(folder).iterdir()), [])
        rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
        self.assertEqual(len(rows), 9)
        for *_, slices, largest, run_reads, all_reads in rows:
            self.assertGreater(int(slices), 1)
            self.assertTrue(1 <= float(largest) <= 1.1 and 1 <= float(run_reads) <= 1.1, table)
            self.assertGreater(float(all_reads), float(run_reads))


class ShardsTest(unittest.TestCase):
    def test_gzip_shards_hold_whole_lines_and_join_into_one_member(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        whole, plain, joined = folder / "whole", folder / "plain", folder / "joined.gz"
        for lines in (2, 200_000):
            content = b"".join(b"%d\n" % number for number in range(lines))
            whole.write_bytes(content)
            paths = [folder / f"{number}.gz" for number in range(4)]
            for part, path in zip(shards.line_ranges(whole, 4), paths, strict=True):
                shards.copy_range(whole, part, plain)
                shards.write_gzip(plain, path)
            texts = [gzip.decompress(path.read_bytes()) for path in paths]
            self.assertEqual([line for text in texts for line in text.split()], content.split())
            shards.join_gzip(paths, whole, joined)
            member = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)
            self.assertEqual(member.decompress(joined.read_bytes()), content)
            self.assertEqual((member.eof, member.unused_data), (True, b""))


if __name__ == "__main__":
    unittest.main()
