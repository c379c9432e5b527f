"""The command line of bench/figures."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from harness.figures import pages, store
from harness.figures.intake import take_in

DESCRIPTION = f"""
Writes the tables of docs/performance.md, the README's headline figures and the chart from
{store.PATH}. Given results of bench/run, it first replaces their rows in that file.
"""


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.results and (options.check or not options.machine):
        parser.error("results need --machine, and do not go with --check")
    try:
        return _check(options.root) if options.check else _write(options)
    except (store.FiguresError, OSError, json.JSONDecodeError) as error:
        print(f"bench/figures: {error}", file=sys.stderr)
    except KeyError as error:
        print(f"bench/figures: a JSON file lacks the key {error}", file=sys.stderr)
    return 2


def _check(root: Path) -> int:
    texts = pages.render(root, store.load(root))
    stale = [path for path, text in texts.items() if (root / path).read_text() != text]
    for path in stale:
        print(f"{path} disagrees with {store.PATH}; run bench/figures")
    return 1 if stale else 0


def _write(options: argparse.Namespace) -> int:
    """Writes nothing until every result is taken in and every page is made."""
    figures = store.load(options.root)
    notes = []
    for path in options.results:
        notes += take_in(figures, json.loads(path.read_text()), options.machine)
    texts = pages.render(options.root, figures)
    store.save(options.root, figures)
    for path, text in texts.items():
        (options.root / path).write_text(text)
    for note in notes:
        print(note)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench/figures", description=DESCRIPTION)
    add = parser.add_argument
    add("results", nargs="*", type=Path, metavar="RESULT", help="a file from bench/run --json")
    add("--machine", metavar="NAME", help="which of the file's machines measured the results")
    add("--check", action="store_true", help="write nothing, and exit with 1 if the docs disagree")
    root = Path(__file__).parents[3]
    add("--root", type=Path, default=root, metavar="DIR", help="the repository (%(default)s)")
    return parser
