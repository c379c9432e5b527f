"""Judges a row's runs against what the row must reach."""

from collections.abc import Mapping

from harness.model import (
    GB,
    MIB,
    Expectation,
    FasterThan,
    Result,
    Row,
    Run,
    Seconds,
    Target,
    TimesFloor,
    TimesPeer,
    TimesRow,
)

RSS_ALLOWANCE = 16 * MIB

Earlier = Mapping[str, Result]


def stat_is(name: str, wanted: str | int) -> Expectation:
    """Expects a value in the sorter's --stats."""

    def shortfall(run: Run, _row: Row, _earlier: Earlier) -> str | None:
        found = run.stats.get(name)
        return None if found == wanted else f"{name} is {found}, not {wanted}"

    return shortfall


def spills_at_most(share: float) -> Expectation:
    def shortfall(run: Run, row: Row, _earlier: Earlier) -> str | None:
        return _excess("the spill", run.stats["spill_bytes_written"], share * row.input.size)

    return shortfall


def memory_as_in(name: str) -> Expectation:
    """Expects a peak RSS within a twentieth of that of a row above."""

    def shortfall(run: Run, _row: Row, earlier: Earlier) -> str | None:
        peak = max((other.peak_rss for other in earlier[name].runs), default=0)
        return _excess("peak RSS", run.peak_rss, 1.05 * peak)

    return shortfall


def caps_held(run: Run, row: Row, _earlier: Earlier) -> str | None:
    assert row.caps
    host = _excess("peak RSS", run.peak_rss, row.caps.host + RSS_ALLOWANCE + run.idle_rss)
    if host or not row.caps.gpu:
        return host
    return _excess("peak_gpu_bytes", run.stats["peak_gpu_bytes"], row.caps.gpu)


def _excess(name: str, used: float, allowed: float) -> str | None:
    if used <= allowed:
        return None
    return f"{name} is {used / MIB:.1f} MiB, over {allowed / MIB:.1f} MiB"


def judge(result: Result, earlier: Earlier) -> None:
    """Fills in the targets and the misses. Every run must meet the row's expectations."""
    row = result.row
    if row.baseline:
        result.baseline_seconds = _baseline_seconds(row.baseline, result, earlier)
    for target in row.targets:
        description, seconds = _settle(target, result, earlier)
        if seconds is None:
            continue
        result.target_seconds[description] = seconds
        if result.seconds and result.seconds > seconds:
            result.misses.append(
                f"{result.seconds / seconds:.2f} times the target of {description}"
            )
    size, most = result.times_host_size, row.times_host_size
    if size and most and size > most:
        result.misses.append(f"the output is {size:.2f} times the size of the host's, over {most}")
    for expectation in row.expects:
        shortfalls = (expectation(run, row, earlier) for run in result.runs)
        if first := next(filter(None, shortfalls), None):
            result.misses.append(first)


def _baseline_seconds(target: TimesRow, result: Result, earlier: Earlier) -> float | None:
    """The other row's time for this row's bytes, plus that of the target's peer."""
    rate = earlier[target.row].gb_per_second
    added = result.peer_seconds.get(target.plus) if target.plus else 0
    return result.input_bytes / GB / rate + added if rate and added is not None else None


def _settle(target: Target, result: Result, earlier: Earlier) -> tuple[str, float | None]:
    """Returns a target's description and its time, if what it refers to was measured."""
    match target:
        case Seconds(seconds):
            return f"{seconds:.3g} s", seconds
        case TimesFloor(factor):
            floor = result.floor_seconds
            return f"{factor} times the floor", floor and factor * floor
        case TimesRow(factor, row, plus):
            other = _baseline_seconds(target, result, earlier)
            name = f"{row} plus {plus}" if plus else row
            return f"{factor} times {name}", other and factor * other
        case TimesPeer(factor, peer):
            other = result.peer_seconds.get(peer)
            return f"{factor} times the time of {peer}", other and factor * other
        case FasterThan(factor, peer, spare):
            other = result.peer_seconds.get(peer)
            description = (
                f"{peer} plus {spare} s" if spare else f"{factor} times the speed of {peer}"
            )
            return description, other and other / factor + spare
