"""The command line of bench/run."""

import argparse
import json
import math
import shlex
import shutil
import signal
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from harness import report
from harness.machine import available_memory, describe_machine, file_system
from harness.model import Json, Peer, Result, Row, Storage
from harness.rows import GROUPS, ROWS, select
from harness.runner import PROGRAMS, Runner, Settings
from harness.workspace import Workspace

DESCRIPTION = """
Times gpusort-ext beside the floor of its storage and its peers, and checks each output.
The exit status is 1 if a program fails or an output is wrong. A missed target leaves it 0.
"""


def main(argv: Sequence[str]) -> int:
    options = _parse(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        results = _measure(options)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        print(f"bench/run: {error}", file=sys.stderr)
        return 2
    print("\n" + report.table(results))
    return 1 if any(result.error for result in results) else 0


def _measure(options: argparse.Namespace) -> list[Result]:
    """Reports after every row, so that a run which is cut short keeps what it has measured."""
    roots = {Storage.TMPFS: options.tmpfs, Storage.DISK: options.disk}
    settings = Settings(
        options.build_dir.resolve(), options.backend, options.repeat, options.extra, options.peers
    )
    rows = [row.scaled(options.scale or _scale_to_fit(row, roots)) for row in select(options.rows)]
    document: Json = {
        "machine": describe_machine(),
        "file_systems": {storage: file_system(root) for storage, root in roots.items()},
        "extra": options.extra,
        "rows": [],
    }
    results = []
    _save(document, options.json)
    with closing(Workspace(roots)) as workspace:
        for result in Runner(settings, workspace).measure(rows):
            print(report.line(result), flush=True)
            results.append(result)
            document["rows"].append(report.as_json(result))
            _save(document, options.json)
    return results


def _scale_to_fit(row: Row, roots: Mapping[Storage, Path]) -> float:
    """Halves a row until its files fit, and leave the sorter a share of the memory."""
    room = {storage: 0.9 * shutil.disk_usage(root).free for storage, root in roots.items()}
    room[Storage.TMPFS] = min(room[Storage.TMPFS], 0.7 * available_memory())
    scale = 1.0
    while scale > 1e-6 and any(scale * row.space(storage) > room[storage] for storage in Storage):
        scale /= 2
    return scale


def _save(document: Json, path: Path | None) -> None:
    if path:
        path.write_text(json.dumps(document, indent=2) + "\n")


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _parser()
    # Joined to its value, or argparse would take a value such as --no-sync for an option.
    words = iter(argv)
    options = parser.parse_intermixed_args(
        [f"--extra={next(words, '')}" if word == "--extra" else word for word in words]
    )
    for name in set(options.rows) - {row.name for row in ROWS} - GROUPS.keys():
        parser.error(f"there is no row {name!r}; see --help")
    if (options.scale is not None and not 0 < options.scale < math.inf) or options.repeat < 1:
        parser.error("--scale and --repeat must be above 0")
    for program in PROGRAMS:
        if not (options.build_dir / program).is_file():
            parser.error(
                f"{options.build_dir} has no {program}; "
                "build with -DGPUSORT_BENCH=ON, or name the folder with --build-dir"
            )
    return options


def _peers(text: str) -> list[Peer]:
    return [] if text == "none" else [Peer(name) for name in text.split(",")]


def _parser() -> argparse.ArgumentParser:
    usual = ", ".join(row.name for row in ROWS if row.by_default)
    others = ", ".join(row.name for row in ROWS if not row.by_default)
    parser = argparse.ArgumentParser(prog="bench/run", description=DESCRIPTION)
    add = parser.add_argument
    groups = ", ".join(
        f"{name} ({rows[0].name} to {rows[-1].name})" for name, rows in GROUPS.items()
    )
    meaning = f"default: {usual}; only when named: {others}; groups of rows: {groups}"
    add("rows", nargs="*", metavar="ROW", help=meaning)

    def add_folder(flag: str, default: Path, meaning: str) -> None:
        add(flag, type=Path, default=default, metavar="DIR", help=f"{meaning} (%(default)s)")

    add_folder("--build-dir", Path(__file__).parents[2] / "build", "where the programs are")
    add_folder("--tmpfs", Path("/dev/shm"), "a folder in memory")
    add_folder("--disk", Path("/var/tmp"), "a folder on a disk")
    add("--backend", choices=("auto", "gpu", "cpu"), help="passed to the sorter")
    add("--extra", type=shlex.split, default=[], metavar="ARGS", help="more flags for the sorter")
    add("--scale", type=float, metavar="F", help="multiply sizes and caps by F (default: to fit)")
    add(
        "--peers",
        type=_peers,
        default=list(Peer),
        metavar="LIST",
        help=f"some of {','.join(Peer)}, or none (default: all that are installed)",
    )
    add("--repeat", type=int, default=3, metavar="N", help="take the median of N runs (3)")
    add("--json", type=Path, metavar="FILE", help="write every figure to FILE")
    return parser
