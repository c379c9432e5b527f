"""Judges a row's runs against what the row must reach."""

from collections.abc import Mapping

from harness.model import MIB, Caps, Expectation, Result, Run, Seconds, TimesFloor, TimesRow

RSS_ALLOWANCE = 16 * MIB


def stat_is(name: str, wanted: str | int) -> Expectation:
    """Expects a value in the sorter's --stats."""

    def shortfall(run: Run, _: Caps | None) -> str | None:
        found = run.stats.get(name)
        return None if found == wanted else f"{name} is {found}, not {wanted}"

    return shortfall


def host_cap_held(run: Run, caps: Caps | None) -> str | None:
    assert caps
    return _excess("peak RSS", run.peak_rss, caps.host + RSS_ALLOWANCE + run.idle_rss)


def gpu_cap_held(run: Run, caps: Caps | None) -> str | None:
    assert caps
    return _excess("peak_gpu_bytes", run.stats["peak_gpu_bytes"], caps.gpu)


def _excess(name: str, used: int, allowed: int) -> str | None:
    if used <= allowed:
        return None
    return f"{name} is {used / MIB:.1f} MiB, over {allowed / MIB:.1f} MiB"


def judge(result: Result, earlier: Mapping[str, Result]) -> None:
    """Fills in the target and the misses. Every run must meet the row's expectations."""
    row = result.row
    result.target_seconds = _target_seconds(result, earlier)
    if row.target and result.target_seconds is None:
        result.misses.append("there is no time to compare with")
    if result.seconds and result.target_seconds and result.seconds > result.target_seconds:
        result.misses.append(f"{result.seconds / result.target_seconds:.2f} times the target")
    for expectation in row.expects:
        shortfalls = (expectation(run, row.caps) for run in result.runs)
        if first := next(filter(None, shortfalls), None):
            result.misses.append(first)


def _target_seconds(result: Result, earlier: Mapping[str, Result]) -> float | None:
    match result.row.target:
        case Seconds(seconds):
            return seconds
        case TimesFloor(factor) if result.floor_seconds:
            return factor * result.floor_seconds
        case TimesRow(factor, row) if other := earlier[row].seconds:
            return factor * other
    return None
