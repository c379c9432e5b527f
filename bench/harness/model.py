"""What a row of the benchmark table is, and what measuring one gives."""

import enum
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

Json = dict[str, Any]

MIB = 2**20
GIB = 2**30
GB = 10**9

SHARDS = 16  # The number of files in an input that has several.
PARTS = 100  # The number of files in an output that has several.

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
    IGZIP = "igzip"  # Decompresses the input, and writes nothing.
    PIPELINE = "zcat-sort-gzip"  # GNU sort between a decompressor and a compressor.
    SHUF = "shuf"

    @property
    def does_the_job(self) -> bool:
        """Whether it writes the records that the sorter does, so that its output is checked."""
        return self in (Peer.GNU, Peer.DUCKDB, Peer.PIPELINE, Peer.SHUF)


class Codec(enum.StrEnum):
    """A compressed format. Its value is the suffix of its files."""

    GZIP = ".gz"
    ZSTD = ".zst"


class Mode(enum.Enum):
    """What the sorter is asked to do. The value is how the docs spell it."""

    SORT = ""
    REDIRECT = "> FILE"
    RESUME = "--resume"
    VERIFY = "--verify"
    CHECK = "-c"
    MERGE = "-m"
    LATEST = "--group-keys 1 -u"
    SHUFFLE = "--shuffle --seed 1"
    SPLIT = "--split-rows"  # Into PARTS files.


@dataclass(frozen=True)
class Table:
    """How DuckDB reads a layout, and orders it."""

    columns: tuple[tuple[str, str], ...]
    order: str
    csv: bool = False  # Whether it has commas, quotes and a header, and not just tabs.
    time: str | None = None  # The column by which a row is the latest with its first cell.


@dataclass(frozen=True)
class Layout:
    """The flags that describe one kind of record and its order to each program."""

    generate: tuple[str, ...]
    sort: tuple[str, ...] = ()
    check: tuple[str, ...] = ()
    counted: bool = False  # Whether the sort adds --count.
    table: Table | None = None
    keyless: tuple[str, ...] = ()  # What a shuffle gets in place of `sort`.
    check_input: tuple[str, ...] = ()  # What the check of the input gets besides `check`.


@dataclass(frozen=True)
class Input:
    """Generated records, in one file or several. Rows whose inputs are equal share the files."""

    layout: Layout
    size: int
    storage: Storage = Storage.TMPFS
    distribution: str = "uniform"
    sharded: bool = False  # Whether it is cut, between lines, into SHARDS files.
    presorted: bool = False  # Whether each file is in order.
    codec: Codec | None = None  # `size` is that before compression.

    @property
    def made_from(self) -> Self | None:
        """The input that is one step nearer to the generated file, or None for that file."""
        if self.codec is Codec.GZIP and not self.sharded:
            return replace(self, sharded=True)
        if self.codec:
            return replace(self, codec=None)
        if self.presorted:
            return replace(self, presorted=False)
        return replace(self, sharded=False) if self.sharded else None

    @property
    def copies(self) -> int:
        """How many inputs exist while this one is made, with itself."""
        return 1 + (self.made_from.copies if self.made_from else 0)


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
    plus: Peer | None = None  # A peer of this row, whose time is added to the other row's.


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
    stats: Json  # Empty for -c, which does not take --stats.
    idle_rss: int = 0  # The peak RSS of sorting 1 KB on the same backend, if the row has caps.


# Says how a run of a row falls short, or returns None. It also gets the results above, by name.
Expectation = Callable[[Run, "Row", Mapping[str, "Result"]], str | None]


@dataclass(frozen=True)
class Row:
    """One piece of work, and what it must reach."""

    name: str
    input: Input
    targets: tuple[Target, ...] = ()
    mode: Mode = Mode.SORT
    output: Storage = Storage.TMPFS
    output_codec: Codec | None = None
    times_host_size: float | None = None  # A target for the output's size over the host codec's.
    spill: Storage | None = None
    caps: Caps | None = None
    cores: int | None = None  # If set, the CPU backend and the peers run on so many.
    on_cpu: bool = False  # Whether it takes the CPU backend on all cores.
    piped: bool = False  # Whether it runs between two cats.
    has_floor: bool = True  # Whether its floor is measured.
    beside: tuple[Peer, ...] = ()  # Peers to time, apart from those that targets name.
    expects: tuple[Expectation, ...] = ()
    repeat: int | None = None  # Overrides --repeat.
    by_default: bool = True  # Whether it runs when no row is named.

    @property
    def peers(self) -> list[Peer]:
        named = {
            target.peer for target in self.targets if isinstance(target, FasterThan | TimesPeer)
        }
        added = {self.baseline.plus} if self.baseline and self.baseline.plus else set()
        return sorted(named | added | set(self.beside))

    @property
    def baseline(self) -> TimesRow | None:
        """The target that holds this row against another, if it has one."""
        return next((target for target in self.targets if isinstance(target, TimesRow)), None)

    def space(self, storage: Storage) -> float:
        """The most bytes that it has on a storage at once. Runs shrink as the output grows."""
        written = (self.output is storage) + (self.spill is storage)
        read = (self.input.storage is storage) * self.input.copies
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
    baseline_seconds: float | None = None  # The time that `row.baseline` multiplies.
    output_bytes: int | None = None  # As stored, if the output is compressed.
    host_output_bytes: int | None = None  # The same when the host's codec compresses it.
    peer_output_bytes: dict[Peer, int] = field(default_factory=dict)
    peer_seconds: dict[Peer, float] = field(default_factory=dict)
    peer_runs: dict[Peer, int] = field(default_factory=dict)  # How many each is the median of.
    peer_methods: dict[Peer, str] = field(default_factory=dict)  # The fastest, if it has several.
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
        return float(self.floor["seconds"]) if self.floor else None

    @property
    def ratio(self) -> float | None:
        return _quotient(self.seconds, self.floor_seconds)

    @property
    def times_baseline(self) -> float | None:
        return _quotient(self.seconds, self.baseline_seconds)

    @property
    def times_host_size(self) -> float | None:
        return _quotient(self.output_bytes, self.host_output_bytes)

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


def _quotient(dividend: float | None, divisor: float | None) -> float | None:
    return dividend / divisor if dividend and divisor else None
