"""What a row of the benchmark table is, and what measuring one gives."""

import enum
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

Json = dict[str, Any]

MIB = 2**20
GB = 10**9

# Scaling stops here. Below these, binary input is not recognised and the sorter has no room.
LEAST_INPUT = 10_000
LEAST_HOST_CAP = 16 * MIB
LEAST_GPU_CAP = 64 * MIB


class Storage(enum.StrEnum):
    TMPFS = "tmpfs"
    DISK = "disk"


@dataclass(frozen=True)
class Layout:
    """The flags that describe one kind of record and its order to each program."""

    generate: tuple[str, ...]
    sort: tuple[str, ...]
    check: tuple[str, ...]


@dataclass(frozen=True)
class Input:
    """A generated file. Rows whose inputs are equal share one."""

    layout: Layout
    size: int
    storage: Storage = Storage.TMPFS
    distribution: str = "uniform"


@dataclass(frozen=True)
class Caps:
    """The sorter's memory caps in bytes."""

    host: int
    gpu: int


@dataclass(frozen=True)
class Seconds:
    """A target for a row's time."""

    seconds: float


@dataclass(frozen=True)
class TimesFloor:
    """A target for a row's time, as a multiple of its floor."""

    factor: float


@dataclass(frozen=True)
class TimesRow:
    """A target for a row's time, as a multiple of the time of a row above it."""

    factor: float
    row: str


Target = Seconds | TimesFloor | TimesRow


@dataclass(frozen=True)
class Run:
    """One run of the sorter."""

    seconds: float
    peak_rss: int
    stats: Json
    idle_rss: int = 0  # The peak RSS of sorting 1 KB on the same backend, if the row has caps.


# Says how a run under the given caps falls short, or returns None if it does not.
Expectation = Callable[[Run, Caps | None], str | None]


@dataclass(frozen=True)
class Row:
    """One piece of work, and what it must reach."""

    name: str
    input: Input
    output: Storage = Storage.TMPFS
    spill: Storage | None = None
    caps: Caps | None = None
    floor_passes: int = 1  # 2 for the two-pass floor, or 0 to measure no floor.
    target: Target | None = None
    expects: tuple[Expectation, ...] = ()
    repeat: int | None = None  # Overrides --repeat.
    by_default: bool = True  # Whether it runs when no row is named.

    def scaled(self, scale: float) -> Self:
        """Returns this row with its size, its caps and a target in seconds multiplied."""
        size = max(round(self.input.size * scale), LEAST_INPUT)
        caps = self.caps and Caps(
            host=max(round(self.caps.host * scale / MIB) * MIB, LEAST_HOST_CAP),
            gpu=max(round(self.caps.gpu * scale / MIB) * MIB, LEAST_GPU_CAP),
        )
        target = self.target
        if isinstance(target, Seconds):
            target = Seconds(target.seconds * scale)
        return replace(self, input=replace(self.input, size=size), caps=caps, target=target)


@dataclass
class Result:
    """What is known of a row. An error leaves the later fields unfilled."""

    row: Row
    input_bytes: int = 0
    floor: Json | None = None  # As gpusort-floor printed it.
    command: list[str] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    target_seconds: float | None = None
    misses: list[str] = field(default_factory=list)
    error: str | None = None  # A program failed, or the output is wrong.

    @property
    def seconds(self) -> float | None:
        """The median time. A row with an error has none."""
        if self.error or not self.runs:
            return None
        return statistics.median(run.seconds for run in self.runs)

    @property
    def floor_seconds(self) -> float | None:
        return float(self.floor["seconds"]) * self.row.floor_passes if self.floor else None

    @property
    def ratio(self) -> float | None:
        return self.seconds / self.floor_seconds if self.seconds and self.floor_seconds else None

    @property
    def gb_per_second(self) -> float | None:
        return self.input_bytes / GB / self.seconds if self.seconds else None

    @property
    def verdict(self) -> str:
        if self.error:
            return "FAILED"
        if self.misses:
            return "missed"
        return "correct" if self.target_seconds is None else "met"
