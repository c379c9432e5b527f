"""Spells the published figures as Markdown tables. The aims are the targets in `harness.rows`."""

from collections.abc import Iterable
from decimal import Decimal

from harness.model import (
    GB,
    MIB,
    PARTS,
    SHARDS,
    FasterThan,
    Json,
    Mode,
    Peer,
    Row,
    TimesFloor,
    TimesPeer,
)
from harness.rows import BED, BY_NAME, CPU_JOBS, CPU_WAYS, EVENTS, GROUPED, JOBS, LINES, WAYS

PEER_NAMES = {
    Peer.GNU: "GNU sort",
    Peer.DUCKDB: "DuckDB",
    Peer.CAT: "`cat f \\| cat`, twice",
    Peer.ZSTD: "`zstd -d`, then `zstd -T0`",
    Peer.IGZIP: "`igzip -d`",
    Peer.PIPELINE: "`igzip -d \\| sort \\| pigz -1`",
    Peer.SHUF: "GNU shuf",
}
LAYOUT_NAMES = {BED: "BED", EVENTS: "CSV", LINES: "lines"}


def all_tables(figures: Json) -> dict[str, str]:
    """Returns each table by the name that its marker has in the docs."""
    machines = [
        {"Machine": name, "Hardware": machine["description"]}
        for name, machine in figures["machines"].items()
    ]
    others = [row for row in BY_NAME.values() if row.name not in GROUPED]
    on_cpu = [row for row in others if _on_cpu(row)]
    on_gpu = [row for row in others if not _on_cpu(row)]
    lines = {
        "machines": machines,
        "gpu-in-memory": _rows(figures, (row for row in on_gpu if not row.spill)),
        "gpu-capped": _rows(figures, (row for row in on_gpu if row.spill)),
        "gpu-peers": _peers(figures, on_gpu),
        "gpu-ways": _ways(figures, WAYS),
        "gpu-ways-peers": _peers(figures, WAYS),
        "cpu-peers": _peers(figures, on_cpu),
        "cpu-capped": _rows(figures, (row for row in on_cpu if row.spill)),
        "cpu-ways": _ways(figures, CPU_WAYS),
        "cpu-ways-peers": _peers(figures, (row for row in CPU_WAYS if not row.baseline)),
        "gpu-jobs": _ways(figures, JOBS),
        "cpu-jobs": _peers(figures, CPU_JOBS),
        **{name: [_as_entered(one) for one in table] for name, table in figures["tables"].items()},
    }
    return {
        name: _markdown(table) if table else "Not measured yet." for name, table in lines.items()
    }


def speedup(measurement: Json) -> Decimal:
    """How many times as fast as the peer the sorter was: to one decimal, or to two below 2."""
    ratio = Decimal(measurement["peer_seconds"]) / measurement["seconds"]
    return Decimal(round(ratio, 2 if ratio < 2 else 1))


def spell(figure: object) -> str:
    if isinstance(figure, list):
        return " to ".join(map(spell, figure))
    return "" if figure is None else f"{figure:f}" if isinstance(figure, Decimal) else str(figure)


def _on_cpu(row: Row) -> bool:
    """The sorter itself chooses the CPU for the row `small`."""
    return bool(row.cores) or row.name == "small"


def _rows(figures: Json, rows: Iterable[Row]) -> list[Json]:
    """Leaves out the rows that have only a peer to be held against. `_peers` gives those."""
    lines = []
    for row in rows:
        measurement = figures["rows"].get(row.name)
        if not measurement or (row.peers and not row.has_floor):
            continue
        lines.append(
            {
                "Row": f"`{row.name}`",
                "Input": figures["inputs"][row.name],
                "Seconds": measurement["seconds"],
                "Floor": measurement.get("floor_seconds"),
                "Ratio": measurement.get("times_floor"),
                "Aim": _floor_aim(row, measurement),
                "Spilled, GB": measurement.get("spilled_gb"),
                "RSS, MiB": measurement.get("rss_mib") if row.caps else None,
                "GPU, MiB": measurement.get("gpu_mib") if row.caps else None,
                **_origin(measurement),
            }
        )
    return lines


def _ways(figures: Json, rows: Iterable[Row]) -> list[Json]:
    lines = []
    for row in rows:
        measurement = figures["rows"].get(row.name)
        if not measurement:
            continue
        ratio, size = measurement.get("times_baseline"), measurement.get("times_host_size")
        lines.append(
            {
                "Row": f"`{row.name}`",
                "Input": _describe_way(row),
                "Seconds": measurement["seconds"],
                "Baseline": measurement.get("baseline_seconds"),
                "Ratio": ratio,
                "Aim": _at_most(row.baseline.factor if row.baseline else None, ratio),
                "Size over the host's": size,
                "Aim for the size": _at_most(row.times_host_size, size),
                "Backend": measurement["backend"] and measurement["backend"].upper(),
                "RSS, MiB": measurement["rss_mib"],
                "GPU, MiB": measurement.get("gpu_mib"),
                **_origin(measurement),
            }
        )
    return lines


def _describe_way(row: Row) -> str:
    source = row.input
    words = f"{source.size / GB:g} GB of {LAYOUT_NAMES[source.layout]}"
    kind = f"`{source.codec}` " if source.codec else "sorted " if source.presorted else ""
    if source.sharded or kind:
        words += f" in {SHARDS} {kind}files" if source.sharded else f" in one {kind}file"
    words += f", both caps {row.caps.host // (1024 * MIB)}G" if row.caps else ""
    words += f", `{row.mode.value}`" if row.mode.value else ""
    words += f" into {PARTS} files" if row.mode is Mode.SPLIT else ""
    return words + (f", `-o x{row.output_codec}`" if row.output_codec else "")


def _peers(figures: Json, rows: Iterable[Row]) -> list[Json]:
    lines = []
    for row in rows:
        for peer in Peer:
            measurement = figures["peers"].get(f"{row.name} beside {peer}")
            if not measurement:
                continue
            lines.append(
                {
                    "Row": f"`{row.name}`",
                    "Input": _describe_way(row)
                    if row.name in GROUPED
                    else figures["inputs"][row.name],
                    "Seconds": measurement["seconds"],
                    "Peer": PEER_NAMES[peer],
                    "Its fastest method": measurement.get("peer_method"),
                    "Its seconds": measurement["peer_seconds"],
                    "Times as fast": speedup(measurement),
                    "Aim": _peer_aim(row, peer, measurement),
                    "Our output, GB": measurement.get("output_gb"),
                    "Its output, GB": measurement.get("peer_output_gb"),
                    "Our GPU memory, MiB": measurement.get("gpu_mib"),
                    **_origin(measurement),
                    "Its runs": _runs(measurement["peer_runs"]),
                }
            )
    return lines


def _floor_aim(row: Row, measurement: Json) -> str | None:
    for target in row.targets:
        if isinstance(target, TimesFloor):
            met = float(measurement["times_floor"]) <= target.factor
            return _judged(f"{target.factor:.2f}", met)
    return None


def _peer_aim(row: Row, peer: Peer, measurement: Json) -> str | None:
    ours, theirs = float(measurement["seconds"]), float(measurement["peer_seconds"])
    for target in row.targets:
        if isinstance(target, TimesPeer) and target.peer is peer:
            return _judged(f"{1 / target.factor:.2f}", ours <= target.factor * theirs)
        if isinstance(target, FasterThan) and target.peer is peer:
            aim = f"{target.spare:g} s more at most" if target.spare else f"{target.factor:g}"
            return _judged(aim, ours <= theirs / target.factor + target.spare)
    return None


def _at_most(aim: float | None, figure: Decimal | None) -> str | None:
    return _judged(f"{aim:g}", float(figure) <= aim) if aim and figure is not None else None


def _judged(aim: str, met: bool) -> str:
    return aim if met else f"{aim}, **missed**"


def _as_entered(measurement: Json) -> Json:
    cells = {key: cell for key, cell in measurement.items() if key not in ("machine", "runs")}
    return cells | _origin(measurement)


def _origin(measurement: Json) -> Json:
    return {"Machine": measurement["machine"], "Runs": _runs(measurement["runs"])}


def _runs(runs: int | str | None) -> str:
    return "?" if runs is None else str(runs)


def _markdown(lines: list[Json]) -> str:
    """The first line has every heading. A column without a figure is left out."""
    headings = [key for key in lines[0] if any(line.get(key) is not None for line in lines)]
    body = [_markdown_line(spell(line.get(key)) for key in headings) for line in lines]
    return "\n".join([_markdown_line(headings), "|---" * len(headings) + "|", *body])


def _markdown_line(cells: Iterable[str]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)
