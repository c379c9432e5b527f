"""Makes the text of every file that shows published figures."""

import re
import textwrap
from pathlib import Path

from harness import chart
from harness.commands import sorter_flags
from harness.figures.store import FiguresError
from harness.figures.tables import all_tables, speedup, spell
from harness.model import GB, Json, Peer
from harness.rows import BY_NAME

PAGES = (Path("README.md"), Path("docs/performance.md"))
CHART = Path("docs/figures/h100.svg")
CHARTED_ROWS = ("lines", "bed-4")

BLOCK = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def render(root: Path, figures: Json) -> dict[Path, str]:
    """Returns what each file should hold, by its path below `root`. Writes nothing."""
    blocks = {"headline": _headline(figures), **all_tables(figures)}
    pages = {path: (root / path).read_text() for path in PAGES}
    marked = {found[2] for text in pages.values() for found in BLOCK.finditer(text)}
    if unpaired := marked ^ blocks.keys():
        raise FiguresError(f"only a marker, or only figures, for: {', '.join(sorted(unpaired))}")

    def fill(found: re.Match[str]) -> str:
        return f"{found[1]}\n{blocks[found[2]]}\n\n{found[3]}"

    return {path: BLOCK.sub(fill, text) for path, text in pages.items()} | {CHART: _chart(figures)}


def _headline(figures: Json) -> str:
    rows, peers = figures["rows"], figures["peers"]
    times = [rows[name]["seconds"] for name in ("records", "lines", "bed", "csv")]
    return textwrap.fill(
        f"On an H100, {_size('records')} of records, lines, BED or CSV sort in"
        f" {spell([min(times), max(times)])} s from memory to memory, and {_size('disk-in-gpu')}"
        f" on a disk in {rows['disk-in-gpu']['times_floor']} times the time to read and write it."
        f" On two cores with no GPU, {_size('cpu-lines')} of lines sorts"
        f" {speedup(peers[f'cpu-lines beside {Peer.GNU}'])} times as fast as with GNU sort.",
        width=100,
    )


def _size(name: str) -> str:
    return f"{BY_NAME[name].input.size / GB:g} GB"


def _chart(figures: Json) -> str:
    rows = []
    for name in CHARTED_ROWS:
        measurement = figures["peers"][f"{name} beside {Peer.DUCKDB}"]
        rows.append(
            {
                "name": name,
                "input_bytes": BY_NAME[name].input.size,
                "flags": sorter_flags(BY_NAME[name]),
                "seconds": float(measurement["seconds"]),
                "floor_seconds": float(measurement["floor_seconds"]),
                "peer_seconds": {Peer.DUCKDB: float(measurement["peer_seconds"])},
            }
        )
    return chart.draw(rows) + "\n"
