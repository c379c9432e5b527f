"""Makes the text of every file that shows published figures."""

import re
import textwrap
from pathlib import Path

from harness import chart
from harness.commands import sorter_flags
from harness.figures.store import FiguresError
from harness.figures.tables import all_tables, speedup, spell
from harness.model import GB, SHARDS, Json, Peer
from harness.rows import BY_NAME

PAGES = (Path("README.md"), Path("docs/performance.md"))
CHART = Path("docs/figures/h100.svg")
CHARTED_ROWS = ("lines", "bed-4")
COMPRESSED_JOB = "gz-job"
JOB_PEERS = {Peer.DUCKDB: "DuckDB", Peer.PIPELINE: "`zcat | sort | gzip`"}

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
        f"{_job_sentence(figures)}"
        f" On two cores with no GPU, {_size('cpu-lines')} of lines sorts"
        f" {speedup(peers[f'cpu-lines beside {Peer.GNU}'])} times as fast as with GNU sort.",
        width=100,
    )


def _job_sentence(figures: Json) -> str:
    job = _job_beside_peers(figures)
    if not job:
        return ""
    leads = [f"{speedup(one)} times as fast as with {JOB_PEERS[peer]}" for peer, one in job.items()]
    return (
        f" {_size(COMPRESSED_JOB)} of BED goes from {SHARDS} `.gz` files to one sorted `.gz` in"
        f" {spell(next(iter(job.values()))['seconds'])} s, {' and '.join(leads)}."
    )


def _job_beside_peers(figures: Json) -> dict[Peer, Json]:
    """The compressed job's measurements that have one time of ours, and so can stand together."""
    keys = {peer: f"{COMPRESSED_JOB} beside {peer}" for peer in JOB_PEERS}
    found = {peer: figures["peers"][key] for peer, key in keys.items() if key in figures["peers"]}
    times = [one["seconds"] for one in found.values()]
    return {peer: one for peer, one in found.items() if one["seconds"] == times[0]}


def _size(name: str) -> str:
    return f"{BY_NAME[name].input.size / GB:g} GB"


def _chart(figures: Json) -> str:
    groups = [
        _bars(name, {Peer.DUCKDB: figures["peers"][f"{name} beside {Peer.DUCKDB}"]})
        for name in CHARTED_ROWS
    ]
    if job := _job_beside_peers(figures):
        groups.append(_bars(COMPRESSED_JOB, job, "*.gz", "-o", "x.gz"))
    return chart.draw(groups) + "\n"


def _bars(name: str, beside: dict[Peer, Json], *operands: str) -> Json:
    """Returns a row as `chart.draw` takes it."""
    ours = next(iter(beside.values()))
    return {
        "name": name,
        "input_bytes": BY_NAME[name].input.size,
        "flags": [*sorter_flags(BY_NAME[name]), *operands],
        "seconds": float(ours["seconds"]),
        "floor_seconds": float(ours.get("floor_seconds", 0)),
        "peer_seconds": {peer: float(one["peer_seconds"]) for peer, one in beside.items()},
    }
