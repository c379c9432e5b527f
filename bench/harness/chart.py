"""Draws the JSON of bench/run as an SVG chart: one group of bars for each row that has peers."""

import argparse
import json
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

from harness.model import GB, Json

WIDTH = 720
LABELS = 120
BAR = 18
LONGEST = 500

NAMES = {
    "gnu-sort": "GNU sort",
    "duckdb": "DuckDB",
    "zstd": "zstd -d, zstd",
    "igzip": "igzip -d",
    "zcat-sort-gzip": "zcat | sort | gzip",
    "shuf": "shuf",
}
OURS, FLOOR, PEER = "#2f9e44", "#adb5bd", "#868e96"


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="bench/chart", description=__doc__)
    parser.add_argument("json", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="default: all that have peers")
    options = parser.parse_args(argv)
    rows = [
        row
        for row in json.loads(options.json.read_text())["rows"]
        if row["name"] in options.rows or (not options.rows and NAMES.keys() & row["peer_seconds"])
    ]
    for name in set(options.rows) - {row["name"] for row in rows}:
        parser.error(f"{options.json} has no row {name!r}")
    print(draw([row for row in rows if row["seconds"]]))
    return 0


def draw(rows: Sequence[Json]) -> str:
    shapes = []
    y = 8
    for row in rows:
        title = f"{row['name']}, {row['input_bytes'] / GB:.3g} GB {' '.join(row['flags'])}".strip()
        shapes.append(f'<text x="12" y="{y + BAR}" font-weight="bold">{escape(title)}</text>')
        y += BAR + 8
        bars = list(_bars(row))
        slowest = max(seconds for _, seconds, _ in bars)
        for name, seconds, colour in bars:
            length = max(LONGEST * seconds / slowest, 1)
            shapes += [
                f'<text x="{LABELS - 8}" y="{y + 13}" text-anchor="end">{name}</text>',
                f'<path d="M{LABELS} {y}h{length:.1f}v{BAR - 2}H{LABELS}z" fill="{colour}"/>',
                f'<text x="{LABELS + length + 6:.1f}" y="{y + 13}">{seconds:.3g} s</text>',
            ]
            y += BAR
        y += 8
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y + 4}"'
            ' font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>",
        ]
    )


def _bars(row: Json) -> Iterator[tuple[str, float, str]]:
    if row["floor_seconds"]:
        yield "floor", row["floor_seconds"], FLOOR
    yield "gpusort-ext", row["seconds"], OURS
    for peer, seconds in row["peer_seconds"].items():
        yield NAMES.get(peer, peer), seconds, PEER
