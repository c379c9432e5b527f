"""Replaces published measurements by those in a result of bench/run."""

import math
from collections.abc import Iterator
from decimal import Decimal

from harness.figures.store import FiguresError
from harness.model import GB, MIB, Json, Mode
from harness.rows import BY_NAME, GROUPED


def take_in(figures: Json, result: Json, machine: str) -> list[str]:
    """Changes `figures`, and returns a line for each row of `result` that says what became of it.

    A measurement is replaced whole, so that its figures are always from one run of bench/run.
    """
    _check_setting(figures, result, machine)
    return [f"{row['name']}: {_take_row(figures, row, machine)}" for row in result["rows"]]


def _check_setting(figures: Json, result: Json, machine: str) -> None:
    if machine not in figures["machines"]:
        raise FiguresError(f"--machine must be one of: {', '.join(figures['machines'])}")
    wanted, found = figures["machines"][machine], result["machine"]
    gpu = found["gpus"][0].split(",")[0] if found["gpus"] else None
    if (found["cpus"], gpu) != (wanted["cpus"], wanted["gpu"]):
        raise FiguresError(
            f"a result from {found['cpus']} cores and {gpu or 'no GPU'} is not from {machine!r}"
        )
    if result["extra"]:
        raise FiguresError("a result that was measured with --extra is not that of its rows")


def _take_row(figures: Json, row: Json, machine: str) -> str:
    if reason := next(_objections(figures, row, machine), None):
        return f"left as it was, since {reason}"
    measurement = _condense(row, machine)
    figures["rows"][row["name"]] = measurement
    for peer, seconds in row["peer_seconds"].items():
        theirs = {"peer_seconds": _rounded(seconds), "peer_runs": row["peer_runs"][peer]}
        if size := row.get("peer_output_bytes", {}).get(peer):
            theirs["peer_output_gb"] = _rounded(size / GB)
        if method := row.get("peer_methods", {}).get(peer):
            theirs["peer_method"] = method
        figures["peers"][f"{row['name']} beside {peer}"] = measurement | theirs
    return "replaced"


def _objections(figures: Json, row: Json, machine: str) -> Iterator[str]:
    name = row["name"]
    if row["error"] or row["skipped"]:
        yield f"it has no time: {row['error'] or row['skipped']}"
    if not _belongs(figures, name, machine):
        yield f"the docs do not give it for {machine!r}"
    if not math.isclose(row["input_bytes"], BY_NAME[name].input.size, rel_tol=0.001, abs_tol=200):
        yield "it was scaled; measure it with --scale 1"
    # -c and -m sort nothing, so the sorter may well prefer the CPU for them.
    sorts = BY_NAME[name].mode not in (Mode.CHECK, Mode.MERGE) and not BY_NAME[name].on_cpu
    if sorts and figures["machines"][machine]["gpu"] and _backend(row) != "gpu":
        yield "it did not run on the GPU"
    if name in GROUPED and BY_NAME[name].baseline and not row["times_baseline"]:
        yield "its baseline was not measured"


def _belongs(figures: Json, name: str, machine: str) -> bool:
    """A row stays with its machine. A new row starts on any machine of its kind."""
    if name in figures["rows"]:
        return bool(figures["rows"][name]["machine"] == machine)
    return bool(BY_NAME[name].cores) != bool(figures["machines"][machine]["gpu"])


def _condense(row: Json, machine: str) -> Json:
    runs = row["runs"]
    measurement = {"machine": machine, "runs": len(runs), "seconds": _rounded(row["seconds"])}
    if row["floor_seconds"]:
        measurement["floor_seconds"] = _rounded(row["floor_seconds"])
        measurement["times_floor"] = round(Decimal(row["ratio"]), 2)
    if row["name"] in GROUPED:
        measurement |= _figures_of_way(row)
    if BY_NAME[row["name"]].spill:
        spilled = _median_run(row)["stats"]["spill_bytes_written"]
        measurement["spilled_gb"] = _rounded(spilled / GB) if spilled else 0
    measurement["rss_mib"] = round(max(run["peak_rss"] for run in runs) / MIB)
    if gpu_bytes := max(run["stats"].get("peak_gpu_bytes", 0) for run in runs):
        measurement["gpu_mib"] = round(gpu_bytes / MIB)
    return measurement


def _figures_of_way(row: Json) -> Json:
    figures: Json = {"backend": _backend(row)}
    if row["times_baseline"]:
        figures["baseline_seconds"] = _rounded(row["baseline_seconds"])
        figures["times_baseline"] = round(Decimal(row["times_baseline"]), 2)
    if row["output_bytes"]:
        figures["output_gb"] = _rounded(row["output_bytes"] / GB)
    if row["times_host_size"]:
        figures["times_host_size"] = round(Decimal(row["times_host_size"]), 2)
    return figures


def _backend(row: Json) -> str | None:
    """-c does not report its backend."""
    backend: str | None = _median_run(row)["stats"].get("backend")
    return backend


def _median_run(row: Json) -> Json:
    runs: list[Json] = sorted(row["runs"], key=lambda run: float(run["seconds"]))
    return runs[len(runs) // 2]


def _rounded(value: float) -> Decimal:
    """To three significant digits."""
    return Decimal(f"{value:.2e}")
