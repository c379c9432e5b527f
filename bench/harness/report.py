"""Spells results as lines, as a table and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from harness.commands import sorter_flags
from harness.model import GB, MIB, Json, Peer, Result


def line(result: Result) -> str:
    """Returns one row's figures, and under them the methods of its floor and what went wrong."""
    cells = _cells(result)
    name, verdict = cells.pop("row"), cells.pop("result")
    figures = "".join(f", {heading} {cell}" for heading, cell in cells.items() if cell != "-")
    notes = [*_floor_notes(result), *result.misses, *filter(None, [result.error, result.skipped])]
    return "\n    ".join([f"{name}: {verdict}{figures}", *notes])


def table(results: Sequence[Result]) -> str:
    """Returns a Markdown table that also lines up on a terminal. It has no empty columns."""
    body = [_cells(result) for result in results]
    keys = [key for key in body[0] if any(cells[key] != "-" for cells in body)]
    widths = {key: max(len(key), *(len(cells[key]) for cells in body)) for key in keys}
    headings = {key: key for key in widths}
    rule = {key: "-" * width for key, width in widths.items()}
    return "\n".join(
        "| " + " | ".join(cells[key].ljust(widths[key]) for key in keys) + " |"
        for cells in [headings, rule, *body]
    )


def as_json(result: Result) -> Json:
    return {
        "name": result.row.name,
        "result": result.verdict,
        "error": result.error,
        "skipped": result.skipped,
        "misses": result.misses,
        "input_bytes": result.input_bytes,
        "seconds": result.seconds,
        "gb_per_second": result.gb_per_second,
        "floor_seconds": result.floor_seconds,
        "ratio": result.ratio,
        "baseline_seconds": result.baseline_seconds,
        "times_baseline": result.times_baseline,
        "output_bytes": result.output_bytes,
        "host_output_bytes": result.host_output_bytes,
        "times_host_size": result.times_host_size,
        "target_seconds": result.target_seconds,
        "peer_seconds": result.peer_seconds,
        "peer_runs": result.peer_runs,
        "peer_methods": result.peer_methods,
        "peer_output_bytes": result.peer_output_bytes,
        "flags": sorter_flags(result.row),
        "floor": result.floor,
        "runs": [asdict(run) for run in result.runs],
    }


def _cells(result: Result) -> dict[str, str]:
    """Memory is the peak over all runs. The other statistics are those of the median run."""
    runs = sorted(result.runs, key=lambda run: run.seconds)
    stats = runs[len(runs) // 2].stats if runs else {}
    rss = max((run.peak_rss / MIB for run in runs), default=None)
    gpu = max((run.stats.get("peak_gpu_bytes", 0) / MIB for run in runs if run.stats), default=None)
    return {
        "row": result.row.name,
        "GB": f"{result.input_bytes / GB:.3g}",
        "seconds": _seconds(result.seconds),
        "GB/s": _decimal(result.gb_per_second),
        "floor": _decimal(result.floor_seconds),
        "ratio": _decimal(result.ratio),
        "over baseline": _decimal(result.times_baseline),
        "size over host's": _decimal(result.times_host_size),
        **{str(peer): _seconds(result.peer_seconds.get(peer)) for peer in Peer},
        "target": _seconds(min(result.target_seconds.values(), default=None)),
        "result": result.verdict,
        **{key: str(stats.get(key, "-")) for key in ("backend", "io", "runs", "merge_passes")},
        "spill GB": _decimal(stats["spill_bytes_written"] / GB if stats else None),
        "RSS MiB": _decimal(rss, places=0),
        "GPU MiB": _decimal(gpu, places=0),
        "bottleneck": str(stats.get("bottleneck", "-")),
    }


def _floor_notes(result: Result) -> list[str]:
    if not result.floor:
        return []
    best = {step: result.floor[step]["best"] for step in ("read", "write")}
    return [
        f"floor's {step}: {timing['gb_per_second']:.2f} GB/s ({timing['method']})"
        for step, timing in best.items()
    ]


def _seconds(value: float | None) -> str:
    return _decimal(value, places=4 if value and value < 0.1 else 2)


def _decimal(value: float | None, places: int = 2) -> str:
    return "-" if value is None else f"{value:.{places}f}"
