"""Reads and writes the JSON file that holds every published figure.

Its keys:

    machines  By name: a description, and the `cpus` and `gpu` that results from it must show.
    inputs    By the name of a row of bench/run: its input in words. Rows in a group need none.
    rows      By the name of a row: its latest measurement.
    peers     By "ROW beside PEER": the latest measurement of the row in which that peer ran too.
    tables    By name: a list of measurements that bench/run does not make. Their keys are the
              table's headings, and they are entered by hand.

Every measurement has `machine`, and `runs`: how many runs it is the median of, a string that says
what else it is, or null if that was not recorded. A figure is a number, or [least, most].
"""

import json
from decimal import Decimal
from pathlib import Path

from harness.model import Json

PATH = Path("docs/figures/figures.json")


class FiguresError(Exception):
    """A result cannot be published, or a page cannot be written."""


def load(root: Path) -> Json:
    """Fractions become Decimals, so that a figure keeps the digits that were measured."""
    figures: Json = json.loads((root / PATH).read_text(), parse_float=Decimal)
    return figures


def save(root: Path, figures: Json) -> None:
    """Writes one measurement to a line."""
    (root / PATH).write_text(_spell(figures, indent="") + "\n")


def _spell(value: object, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict):
        brackets = "{}"
        items = [f"{json.dumps(key)}: {_spell(item, inner)}" for key, item in value.items()]
        children = list(value.values())
    elif isinstance(value, list):
        brackets = "[]"
        items = [_spell(item, inner) for item in value]
        children = value
    else:
        return f"{value:f}" if isinstance(value, Decimal) else json.dumps(value)
    if len(indent) <= 2 or any(isinstance(child, dict) for child in children):
        return brackets[0] + ",".join(f"\n{inner}{i}" for i in items) + f"\n{indent}{brackets[1]}"
    return brackets[0] + ", ".join(items) + brackets[1]
