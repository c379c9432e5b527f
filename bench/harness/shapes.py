"""The command line of bench/shapes."""

import argparse
import filecmp
import random
import statistics
import string
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from harness.process import BenchError, execute, on_cores

DESCRIPTION = """
Sorts lines that are very long or share long prefixes, on two cores, with ample memory and with
little. Prints the CPU seconds of the sorter and of GNU sort, whose outputs must be the same.
"""
BUDGETS = ("4G", "16M")

_random = random.Random(0)
_TO_LOWERCASE = (string.ascii_lowercase * 10)[:256].encode()


def _letters(count: int) -> bytes:
    return _random.randbytes(count).translate(_TO_LOWERCASE)


_STEM = _letters(10**6)


def _stem_with_capital(length: int) -> bytes:
    place = _random.randrange(length)
    capital = _random.choice(string.ascii_uppercase).encode()
    return _STEM[:place] + capital + _STEM[place + 1 : length]


# Each makes the line of a number.
SHAPES: dict[str, Callable[[int], bytes]] = {
    "All of 1.9 MB": lambda _: _letters(1_900_000),
    "One in 50,000 of 1.9 MB": lambda number: _letters(60 if number % 50_000 else 1_900_000),
    "A shared prefix of 1 KB": lambda _: _STEM[:1000] + _letters(8),
    "A shared prefix of 100 KB": lambda _: _STEM[:100_000] + _letters(8),
    "A shared prefix of 1 MB": lambda _: _STEM + _letters(8),
    "One letter, up to 4,000 times": lambda _: b"a" * _random.randrange(4000),
    "3,000 bytes, of which one differs": lambda _: _stem_with_capital(3000),
    "150 bytes, of which one differs": lambda _: _stem_with_capital(150),
}


def main(argv: Sequence[str]) -> int:
    options = _parser().parse_args(argv)
    print("| Lines | Memory | CPU seconds | GNU sort's | Ratio |")
    print("|---" * 5 + "|")
    try:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder, on_cores(2):
            for name, line in SHAPES.items():
                _write(Path(folder, "in"), line, options.megabytes * 10**6)
                for budget in BUDGETS:
                    ours, theirs = _measure(options, Path(folder), budget)
                    cells = f"{ours:.2f} | {theirs:.2f} | {ours / theirs:.2f}"
                    print(f"| {name} | `-S {budget}` | {cells} |", flush=True)
    except (BenchError, OSError) as error:
        print(f"bench/shapes: {error}", file=sys.stderr)
        return 2
    return 0


def _write(path: Path, line: Callable[[int], bytes], size: int) -> None:
    with path.open("wb") as file:
        for number in range(size):
            size -= file.write(line(number) + b"\n")
            if size <= 0:
                return


def _measure(options: argparse.Namespace, folder: Path, budget: str) -> tuple[float, float]:
    """The programs take turns, so that a slow spell of the machine meets both."""
    programs: dict[str, list[str | Path]] = {
        "ours": [options.build_dir / "gpusort-ext", "--backend=cpu"],
        "theirs": ["sort"],
    }
    times: dict[str, list[float]] = {name: [] for name in programs}
    for _ in range(options.repeat):
        for name, program in programs.items():
            (folder / name).unlink(missing_ok=True)
            files = ["-T", folder, folder / "in", "-o", folder / name]
            times[name].append(execute([*program, "-S", budget, *map(str, files)]).cpu_seconds)
    if not filecmp.cmp(folder / "ours", folder / "theirs", shallow=False):
        raise BenchError("the outputs differ")
    return statistics.median(times["ours"]), statistics.median(times["theirs"])


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/shapes", description=DESCRIPTION)
    add = parser.add_argument
    build = Path(__file__).parents[2] / "build"
    add("--build-dir", type=Path, default=build, metavar="DIR", help="where the programs are")
    add("--folder", type=Path, default=Path("/dev/shm"), metavar="DIR", help="for its files")
    add("--megabytes", type=int, default=150, metavar="N", help="of each input (%(default)s)")
    add("--repeat", type=int, default=5, metavar="N", help="take the median of N runs (5)")
    return parser
