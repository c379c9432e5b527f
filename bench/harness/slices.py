"""The command line of bench/slices."""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.process import BenchError, execute

DESCRIPTION = """
Cuts the runs of each format and distribution into slices that span 20 blocks of each run. Prints
the largest slice over the mean, and what all merge tasks read over the bytes of the runs: of the
runs themselves, and in all, with their indexes and receipts.
"""
BLOCKS_PER_SLICE = 20
PARTS = 4
KEYS = {"records": (), "lines": (), "bed": ("-k1,1", "-k2,2n", "-s")}
DISTRIBUTIONS = ("uniform", "zipf", "equal")


@dataclass(frozen=True)
class Job:
    command: tuple[str | Path, ...]

    def step(self, name: str, count: int) -> list[Any]:
        """Runs its tasks one by one, and returns the statistics of each."""
        tasks = ((f"--step={name}", f"--part={i}/{count}", "--stats=-") for i in range(count))
        return [json.loads(execute([*self.command, *task]).stdout) for task in tasks]

    def block_bytes(self) -> float:
        plan = execute([*self.command, "--dry-run", f"--part=0/{PARTS}"]).stdout
        found = re.search(r"blocks of ([\d.]+) KiB", plan)
        if not found:
            raise BenchError("the blocks are under 1 KiB; raise --size or --run-size")
        return float(found[1]) * 1024


def main(argv: Sequence[str]) -> int:
    options = _parser().parse_args(argv)
    print("| Format | Keys | Runs | Block | Slices | Largest | Reads of runs | All reads |")
    print("|---" * 8 + "|")
    try:
        for form in KEYS:
            for distribution in DISTRIBUTIONS:
                with tempfile.TemporaryDirectory(dir=options.folder) as folder:
                    cells = _measure(options, Path(folder), form, distribution)
                print(f"| {form} | {distribution} | {' | '.join(cells)} |", flush=True)
    except (BenchError, OSError) as error:
        print(f"bench/slices: {error}", file=sys.stderr)
        return 2
    return 0


def _measure(options: argparse.Namespace, folder: Path, form: str, distribution: str) -> list[str]:
    data = folder / "in"
    shape = (f"--format={form}", f"--distribution={distribution}", f"--size={options.size}")
    execute([options.build_dir / "gpusort-gen", *shape, "-o", data])
    # The kernel does not count what is read through io_uring.
    flags = ("--io=threads", "--spill-compression=none", f"--run-size={options.run_size}")
    places = ("-o", f"{folder}/out/", "--work", folder / "work")
    job = Job((options.build_dir / "gpusort-ext", data, *KEYS[form], *flags, *places))

    block = job.block_bytes()
    runs = sum(task["runs"] for task in job.step("runs", PARTS))
    stored = sum(path.stat().st_size for path in folder.glob("work/*/*/runs-*.data"))
    slices = max(int(stored / runs / block / BLOCKS_PER_SLICE), 1)
    before = _bytes_read()
    merges = job.step("merge", slices)
    all_reads = _bytes_read() - before

    sizes = [task["bytes_out"] for task in merges]
    run_reads = sum(task["spill_bytes_read"] for task in merges)
    ratios = (max(sizes) * slices / sum(sizes), run_reads / stored, all_reads / stored)
    return [str(runs), f"{block / 1024:g} KiB", str(slices), *(f"{r:.3f}" for r in ratios)]


def _bytes_read() -> int:
    """By this process, and by those of its children that have ended."""
    return int(Path("/proc/self/io").read_text().split()[1])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/slices", description=DESCRIPTION)
    add = parser.add_argument
    build = Path(__file__).parents[2] / "build"
    add("--build-dir", type=Path, default=build, metavar="DIR", help="where the programs are")
    add("--folder", type=Path, default=Path("/var/tmp"), metavar="DIR", help="for its files")
    add("--size", default="480MB", help="of each input (%(default)s)")
    add("--run-size", default="64M", metavar="SIZE", help="passed to the sorter (%(default)s)")
    return parser
