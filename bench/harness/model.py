"""What a row of the benchmark table is, and what measuring one gives."""

import enum
import statistics
from collections.abc import Callable, Mapping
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


class Peer(enum.StrEnum):
    GNU = "gnu-sort"
    DUCKDB = "duckdb"
    CAT = "cat-twice"
    ZSTD = "zstd"  # Decompresses the input into a file, then compresses that.

    @property
    def sorts(self) -> bool:
        return self in (Peer.GNU, Peer.DUCKDB)


@dataclass(frozen=True)
class Table:
    """How DuckDB reads a layout, and orders it."""

    columns: tuple[tuple[str, str], ...]
    order: str
    csv: bool = False  # Whether it has commas, quotes and a header, and not just tabs.


@dataclass(frozen=True)
class Layout:
    """The flags that describe one kind of record and its order to each program."""

    generate: tuple[str, ...]
    sort: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    counted: bool = False  # Whether the sort adds --count.
    table: Table | None = None


@dataclass(frozen=True)
class Input:
    """A generated file. Rows whose inputs are equal share one."""

    layout: Layout
    size: int
    storage: Storage = Storage.TMPFS
    distribution: str = "uniform"
    compressed: bool = False  # By zstd, as the output must be too. `size` is that before.


@dataclass(frozen=True)
class Caps:
    """The sorter's memory caps in bytes."""

    host: int
    gpu: int | None = None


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
    """A target for a row's time per byte, as a multiple of that of a row above it."""

    factor: float
    row: str


@dataclass(frozen=True)
class FasterThan:
    """A target for a row's speed as a multiple of a peer's, with some seconds to spare."""

    factor: float
    peer: Peer
    spare: float = 0


@dataclass(frozen=True)
class TimesPeer:
    """A target for a row's time, as a multiple of a peer's."""

    factor: float
    peer: Peer


Target = Seconds | TimesFloor | TimesRow | FasterThan | TimesPeer


@dataclass(frozen=True)
class Run:
    """One run of the sorter."""

    seconds: float
    peak_rss: int
    stats: Json
    idle_rss: int = 0  # The peak RSS of sorting 1 KB on the same backend, if the row has caps.


# Says how a run of a row falls short, or returns None. It also gets the results above, by name.
Expectation = Callable[[Run, "Row", Mapping[str, "Result"]], str | None]


@dataclass(frozen=True)
class Row:
    """One piece of work, and what it must reach."""

    name: str
    input: Input
    targets: tuple[Target, ...] = ()
    output: Storage = Storage.TMPFS
    spill: Storage | None = None
    caps: Caps | None = None
    cores: int | None = None  # If set, the CPU backend and the peers run on so many.
    piped: bool = False  # Whether it runs between two cats.
    floor_passes: int = 1  # 2 for two copies, which is twice the floor, or 0 to measure no floor.
    beside: tuple[Peer, ...] = ()  # Peers to time, apart from those that targets name.
    expects: tuple[Expectation, ...] = ()
    repeat: int | None = None  # Overrides --repeat.
    by_default: bool = True  # Whether it runs when no row is named.

    @property
    def peers(self) -> list[Peer]:
        named = {
            target.peer for target in self.targets if isinstance(target, FasterThan | TimesPeer)
        }
        return sorted(named | set(self.beside))

    def space(self, storage: Storage) -> float:
        """The most bytes that it has on a storage at once. Runs shrink as the output grows."""
        written = (self.output is storage) + (self.spill is storage)
        read = (self.input.storage is storage) * (1 + self.input.compressed)
        return self.input.size * (read + min(written, 1.25))

    def scaled(self, scale: float) -> Self:
        """Returns this row with its size, its caps and its targets in seconds multiplied."""
        size = max(round(self.input.size * scale), min(LEAST_INPUT, self.input.size))

        def scaled_cap(cap: int, least: int) -> int:
            return max(round(cap * scale / MIB) * MIB, least)

        caps = self.caps and Caps(
            host=scaled_cap(self.caps.host, LEAST_HOST_CAP),
            gpu=self.caps.gpu and scaled_cap(self.caps.gpu, LEAST_GPU_CAP),
        )
        targets = tuple(
            Seconds(target.seconds * scale) if isinstance(target, Seconds) else target
            for target in self.targets
        )
        return replace(self, input=replace(self.input, size=size), caps=caps, targets=targets)


@dataclass
class Result:
    """What is known of a row. An error leaves the later fields unfilled."""

    row: Row
    input_bytes: int = 0  # Before any compression.
    floor: Json | None = None  # As gpusort-floor printed it.
    runs: list[Run] = field(default_factory=list)
    peer_seconds: dict[Peer, float] = field(default_factory=dict)
    peer_runs: dict[Peer, int] = field(default_factory=dict)  # How many each is the median of.
    target_seconds: dict[str, float] = field(default_factory=dict)  # By each one's description.
    misses: list[str] = field(default_factory=list)
    error: str | None = None  # A program failed, or the output is wrong.
    skipped: str | None = None  # Why it was not measured.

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
        if self.skipped:
            return "skipped"
        if self.misses:
            return "missed"
        return "met" if self.target_seconds else "correct"
