"""Tests bench/figures, and that the docs show the figures of the committed JSON."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
JSON, PAGE, CHART = "docs/figures/figures.json", "docs/performance.md", "docs/figures/h100.svg"
FILES = (JSON, PAGE, CHART, "README.md")

Json = dict[str, Any]


def figures(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, ROOT / "bench" / "figures", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def lines_row(backend: str = "gpu", **changes: Any) -> Json:
    """The row `lines` as bench/run reports it, with times that no machine has measured."""
    stats = {"backend": backend, "peak_gpu_bytes": 3 << 20}
    return {
        "name": "lines",
        "error": None,
        "skipped": None,
        "input_bytes": 10**10,
        "seconds": 77.04,
        "floor_seconds": 7.0,
        "ratio": 77.04 / 7,
        "peer_seconds": {"duckdb": 1540.0},
        "peer_runs": {"duckdb": 1},
        "runs": [{"seconds": 77.04, "peak_rss": 2 << 20, "stats": stats}] * 5,
    } | changes


def way_row(name: str, **changes: Any) -> Json:
    """One of the ways in and out, likewise."""
    figures = {
        "name": name,
        "input_bytes": 4 * 10**9,
        "floor_seconds": None,
        "baseline_seconds": 30.0,
        "times_baseline": 77.04 / 30,
        "output_bytes": 10**9,
        "times_host_size": 1.05,
        "peer_seconds": {},
    }
    return lines_row() | figures | changes


class CommittedTest(unittest.TestCase):
    def test_the_docs_agree_with_the_json(self) -> None:
        done = figures("--check")
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_every_measurement_says_its_machine_and_its_runs(self) -> None:
        stored = json.loads((ROOT / JSON).read_text())
        entered = [one for table in stored["tables"].values() for one in table]
        for one in [*stored["rows"].values(), *stored["peers"].values(), *entered]:
            self.assertIn(one["machine"], [*stored["machines"], "Not recorded"], one)
            self.assertIn("runs", one)


class CopyTest(unittest.TestCase):
    """Works on a copy of the docs."""

    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.root / JSON).parent.mkdir(parents=True)
        for name in FILES:
            shutil.copyfile(ROOT / name, self.root / name)

    def read(self, name: str) -> str:
        return (self.root / name).read_text()

    def edit(self, name: str, old: str, new: str) -> None:
        self.assertIn(old, self.read(name))
        (self.root / name).write_text(self.read(name).replace(old, new, 1))

    def take_in(
        self, row: Json, gpu: str | None = "NVIDIA H100 80GB HBM3", extra: tuple[str, ...] = ()
    ) -> subprocess.CompletedProcess[str]:
        machine = (
            {"cpus": 16, "gpus": [f"{gpu}, 81559 MiB, 580"]} if gpu else {"cpus": 2, "gpus": []}
        )
        result = self.root / "result.json"
        result.write_text(json.dumps({"machine": machine, "extra": extra, "rows": [row]}))
        return figures("--root", self.root, "--machine", "H100" if gpu else "2 cores", result)

    def assert_unchanged(self) -> None:
        for name in FILES:
            self.assertEqual(self.read(name), (ROOT / name).read_text(), name)

    def test_an_edited_figure_is_found_and_put_right(self) -> None:
        edits = ((PAGE, "| `records` |"), ("README.md", "CSV sort in"), (CHART, ">floor"))
        for name, text in edits:
            self.edit(name, text, text + " 9")
            done = figures("--root", self.root, "--check")
            self.assertEqual((done.returncode, done.stdout.split()[0]), (1, name))
            self.assertEqual(figures("--root", self.root).returncode, 0)
            self.assert_unchanged()

    def test_a_table_without_its_marker_is_an_error(self) -> None:
        self.edit(PAGE, "<!-- figures: plans -->", "")
        done = figures("--root", self.root, "--check")
        self.assertEqual(done.returncode, 2)
        self.assertIn("plans", done.stderr)

    def test_a_result_replaces_its_row_everywhere_and_no_other(self) -> None:
        before = json.loads(self.read(JSON))["rows"]
        self.assertEqual(self.take_in(lines_row()).stdout, "lines: replaced\n")
        after = json.loads(self.read(JSON))["rows"]
        self.assertEqual([name for name in after if after[name] != before[name]], ["lines"])
        self.assertIn("| 77.0 | 7.00 | 11.01 | 1.15, **missed** | H100 | 5 |", self.read(PAGE))
        self.assertIn("| 77.0 | DuckDB | 1540 | 20.0 | 6 | 3 | H100 | 5 | 1 |", self.read(PAGE))
        self.assertIn("77.0", self.read("README.md"))
        self.assertIn(">77 s<", self.read(CHART))
        self.assertEqual(figures("--root", self.root, "--check").returncode, 0)

    @unittest.skipUnless(os.environ.get("GPUSORT_BUILD_DIR"), "GPUSORT_BUILD_DIR is not set")
    def test_what_bench_run_writes_is_taken_in(self) -> None:
        path = self.root / "result.json"
        command = [sys.executable, ROOT / "bench" / "run", "small", "--json", path]
        command += ["--build-dir", os.environ["GPUSORT_BUILD_DIR"], "--tmpfs", self.root]
        subprocess.run(command, check=True, capture_output=True)
        result = json.loads(path.read_text())
        path.write_text(json.dumps(result | {"machine": {"cpus": 2, "gpus": []}}))
        done = figures("--root", self.root, "--machine", "2 cores", path)
        self.assertEqual(done.stdout, "small: replaced\n")
        stored = json.loads(self.read(JSON))["peers"]["small beside gnu-sort"]
        self.assertEqual(stored["seconds"], float(f"{result['rows'][0]['seconds']:.3g}"))
        self.assertEqual((stored["runs"], stored["peer_runs"]), (51, 51))

    def test_a_peer_is_never_held_against_a_time_from_another_run(self) -> None:
        before = json.loads(self.read(JSON))["peers"]
        self.take_in(lines_row(peer_seconds={}))
        after = json.loads(self.read(JSON))
        self.assertEqual((after["rows"]["lines"]["seconds"], after["peers"]), (77, before))

    def test_a_way_is_given_with_its_baseline_and_its_aims(self) -> None:
        self.assertEqual(self.take_in(way_row("to-gz")).stdout, "to-gz: replaced\n")
        line = "BED, `-o x.gz` | 77.0 | 30.0 | 2.57 | 2, **missed** | 1.05 | 1.1 | GPU | 2 | 3 |"
        self.assertIn(line, self.read(PAGE))
        self.assertEqual(figures("--root", self.root, "--check").returncode, 0)

    def test_the_jobs_are_given_with_their_aims(self) -> None:
        self.take_in(way_row("parts", input_bytes=10**10, output_bytes=None, times_host_size=None))
        self.assertRegex(
            self.read(PAGE), r"into 100 files \| 77.0 \| 30.0 \| 2.57 \| 1.15, \*\*missed"
        )
        row = way_row("cpu-latest", input_bytes=10**9, times_baseline=None, output_bytes=None)
        row |= {"peer_seconds": {"duckdb": 231.0}, "peer_runs": {"duckdb": 1}}
        self.take_in(row | {"peer_methods": {"duckdb": "arg_max"}}, gpu=None)
        line = "CSV, `--group-keys 1 -u` | 77.0 | DuckDB | arg_max | 231 | 3.0 | 2 |"
        self.assertIn(line, self.read(PAGE))

    def test_the_row_for_c_needs_no_stats(self) -> None:
        runs = [{"seconds": 77.04, "peak_rss": 2 << 20, "stats": {}}]
        self.assertEqual(self.take_in(way_row("check", runs=runs)).stdout, "check: replaced\n")
        self.assertIn("BED in one sorted file, `-c` | 77.0 |", self.read(PAGE))

    def test_the_compressed_job_reaches_the_readme_and_the_chart(self) -> None:
        peers = {"duckdb": 1540.0, "zcat-sort-gzip": 2310.0}
        self.take_in(way_row("gz-job", peer_seconds=peers, peer_runs=dict.fromkeys(peers, 1)))
        sentence = "77.0 s, 20.0 times as fast as with DuckDB and 30.0 times as fast as with `zcat"
        self.assertIn(sentence, " ".join(self.read("README.md").split()))
        self.assertIn(">zcat | sort | gzip<", self.read(CHART))

    def test_the_docs_are_written_without_any_way(self) -> None:
        stored = json.loads(self.read(JSON))
        ways = [name for name in stored["rows"] if name not in stored["inputs"]]
        stored["rows"] = {name: one for name, one in stored["rows"].items() if name not in ways}
        stored["peers"] = {
            name: one for name, one in stored["peers"].items() if name.split()[0] not in ways
        }
        (self.root / JSON).write_text(json.dumps(stored))
        self.assertEqual(figures("--root", self.root).returncode, 0)
        self.assertIn("Not measured yet.", self.read(PAGE))
        self.assertNotIn("zcat", self.read(CHART))

    def test_unfit_rows_are_left_out(self) -> None:
        for row, reason in (
            (lines_row(error="wrong output"), "wrong output"),
            (lines_row(input_bytes=5 * 10**9), "scaled"),
            (lines_row(backend="cpu"), "did not run on the GPU"),
            (lines_row(name="cpu-lines"), "do not give it for 'H100'"),
            (way_row("cpu-gz"), "do not give it for 'H100'"),
            (way_row("verify", times_baseline=None), "baseline was not measured"),
        ):
            self.assertIn(reason, self.take_in(row).stdout)
            self.assert_unchanged()

    def test_another_machine_or_other_flags_are_refused(self) -> None:
        for done, reason in (
            (self.take_in(lines_row(), gpu="NVIDIA H200"), "H200"),
            (self.take_in(lines_row(), extra=("--no-sync",)), "--extra"),
        ):
            self.assertEqual(done.returncode, 2)
            self.assertIn(reason, done.stderr)
        self.assert_unchanged()


if __name__ == "__main__":
    unittest.main()
