"""The benchmark table. A new benchmark is a new entry here."""

from collections.abc import Collection
from dataclasses import replace

from harness.model import (
    GB,
    GIB,
    MIB,
    Caps,
    Codec,
    FasterThan,
    Input,
    Layout,
    Mode,
    Peer,
    Row,
    Seconds,
    Storage,
    Table,
    Target,
    TimesFloor,
    TimesPeer,
    TimesRow,
)
from harness.targets import caps_held, memory_as_in, spills_at_most, stat_is

# The sorter gets no flags, so it must recognise these records. Each one's number follows its
# 10-byte key, so checking 15 bytes also proves that equal keys kept their order.
RECORDS = Layout(generate=(), check=("--record-size", "100", "--key-size", "15"))
U64 = Layout(("--type", "u64"), sort=("--type", "u64"), check=("--type", "u64"))
LINES = Layout(("--format", "lines"), table=Table((("line", "VARCHAR"),), "line"))
URLS = Layout(("--format", "urls"))
WORDS = Layout(("--format", "words"), counted=True)
BED = Layout(
    ("--format", "bed"),
    sort=("-k1,1", "-k2,2n"),
    check=("--keys", "1,2n"),
    table=Table(
        (
            ("chromosome", "VARCHAR"),
            ("first", "INTEGER"),
            ("last", "INTEGER"),
            ("name", "VARCHAR"),
            ("score", "SMALLINT"),
            ("strand", "VARCHAR"),
        ),
        "chromosome, first",
    ),
)
PAIRS = Layout(
    ("--format", "pairs"),
    sort=("-k2,2", "-k4,4", "-k3,3n", "-k5,5n"),
    check=("--keys", "2,4,3n,5n"),
)
CSV = Layout(
    ("--format", "csv"),
    sort=("--by", "name:text", "--by", "amount:number"),
    check=("--csv", "2,3n", "--ties", "1n"),
    # As text, the cells keep their spelling, and DuckDB is a little faster than with types.
    table=Table(
        tuple((name, "VARCHAR") for name in ("id", "name", "amount", "date", "note")),
        "name, amount::DECIMAL(6, 2)",
        csv=True,
    ),
)
EVENTS = Layout(
    ("--format", "events"),
    sort=("--by", "id:number", "--by", "date:date:desc"),
    keyless=("--csv",),
    check=("--csv", "1n,4r"),
    check_input=("--latest", "4"),
    table=Table(
        (
            ("id", "BIGINT"),
            ("name", "VARCHAR"),
            ("amount", "VARCHAR"),
            ("date", "TIMESTAMP"),
            ("note", "VARCHAR"),
        ),
        "id, date DESC",
        csv=True,
        time="date",
    ),
)

GNU, DUCKDB, ZSTD = Peer.GNU, Peer.DUCKDB, Peer.ZSTD
SMALL_CAPS = Caps(host=1500 * MIB, gpu=1500 * MIB)


def _csv(size: int, codec: Codec | None = None) -> Input:
    """Only the ids are sorted. The keys are random, and the ids show if ties kept their order."""
    return Input(CSV, size, distribution="sorted", codec=codec)


def _on_disk(name: str, layout: Layout, caps: Caps, factor: float, spills: bool = True) -> Row:
    spilling = stat_is("merge_passes", 1) if spills else stat_is("spill_bytes_written", 0)
    return Row(
        name,
        Input(layout, 8 * GB, Storage.DISK),
        (TimesFloor(factor),),
        output=Storage.DISK,
        spill=Storage.DISK,
        caps=caps,
        expects=(stat_is("io", "uring"), spilling, caps_held),
    )


def _large(name: str, layout: Layout, factor: float, caps: Caps | None = None) -> Row:
    """A tmpfs stands in for an array of NVMe disks."""
    return Row(
        name,
        Input(layout, 30 * GB),
        (TimesFloor(factor),),
        spill=Storage.TMPFS,
        caps=caps,
        expects=(caps_held,) if caps else (),
    )


def _on_two_cores(name: str, source: Input, *targets: Target) -> Row:
    return Row(name, source, targets, cores=2, has_floor=False)


def _within_100m(name: str, size: int, *targets: Target) -> Row:
    row = _on_two_cores(name, Input(LINES, size), *targets)
    return replace(row, spill=Storage.TMPFS, caps=Caps(100 * MIB), expects=(caps_held,))


def _way(name: str, source: Input, factor: float, mode: Mode = Mode.SORT) -> Row:
    """It may take `factor` times as long as the sort from a plain file to a plain file."""
    return Row(name, source, (TimesRow(factor, "plain"),), mode, has_floor=False)


def _compressing(name: str, codec: Codec) -> Row:
    return replace(_way(name, BED_4, 2), output_codec=codec, times_host_size=1.1)


BED_4 = Input(BED, 4 * GB)
GZIP_SHARDS = replace(BED_4, sharded=True, codec=Codec.GZIP)
SPILL = Row(
    "spill",
    Input(BED, 10 * GB),
    spill=Storage.TMPFS,
    caps=Caps(host=2048 * MIB, gpu=2048 * MIB),
    has_floor=False,
    expects=(caps_held,),
)

# The ways in and out of one sort.
WAYS = (
    Row("plain", BED_4, has_floor=False),
    _way("redirect", BED_4, 1.15, Mode.REDIRECT),
    _way("resume", BED_4, 1.3, Mode.RESUME),
    _way("verify", BED_4, 2, Mode.VERIFY),
    _way("check", replace(BED_4, presorted=True), 1, Mode.CHECK),
    _way("merge", replace(BED_4, sharded=True, presorted=True), 2, Mode.MERGE),
    _compressing("to-gz", Codec.GZIP),
    _compressing("to-zst", Codec.ZSTD),
    _way("zst-shards", replace(BED_4, sharded=True, codec=Codec.ZSTD), 2.5),
    _way("gz-shards", GZIP_SHARDS, 3),
    _way("gz-stream", replace(BED_4, codec=Codec.GZIP), 10),
    Row(
        "gz-job",
        GZIP_SHARDS,
        output_codec=Codec.GZIP,
        has_floor=False,
        beside=(DUCKDB, Peer.PIPELINE),
    ),
    SPILL,
    replace(SPILL, name="resume-spill", targets=(TimesRow(1.3, "spill"),), mode=Mode.RESUME),
)

BED_1 = Input(BED, GB)
CPU_WAYS = (
    _on_two_cores("cpu-plain", BED_1),
    replace(
        _on_two_cores("cpu-check", replace(BED_1, presorted=True), FasterThan(1.5, GNU)),
        mode=Mode.CHECK,
    ),
    replace(
        _on_two_cores(
            "cpu-merge", replace(BED_1, sharded=True, presorted=True), FasterThan(3, GNU)
        ),
        mode=Mode.MERGE,
    ),
    _on_two_cores(
        "cpu-gz", replace(BED_1, codec=Codec.GZIP), TimesRow(1.1, "cpu-plain", plus=Peer.IGZIP)
    ),
)

# Jobs other than a whole sort into one file.
EVENTS_10 = Input(EVENTS, 10 * GB, distribution="grouped")
JOBS = (
    Row("events", EVENTS_10, has_floor=False),
    Row("latest", EVENTS_10, (TimesRow(1.25, "events"),), Mode.LATEST, has_floor=False),
    Row("shuffle", EVENTS_10, (TimesRow(1.25, "events"),), Mode.SHUFFLE, has_floor=False),
    Row("parts", EVENTS_10, (TimesRow(1.15, "events"),), Mode.SPLIT, has_floor=False),
)

CPU_JOBS = (
    replace(
        _on_two_cores("cpu-latest", replace(EVENTS_10, size=GB), FasterThan(2, DUCKDB)),
        mode=Mode.LATEST,
    ),
    replace(
        _on_two_cores("cpu-shuffle", Input(LINES, GB), FasterThan(1, Peer.SHUF)), mode=Mode.SHUFFLE
    ),
)

ROWS = (
    Row("records", Input(RECORDS, 10 * GB), (Seconds(3.5), TimesFloor(1.15))),
    *(
        Row(name, Input(RECORDS, 10 * GB, distribution=name), (TimesRow(1.5, "records"),))
        for name in ("equal", "zipf", "sorted", "reversed", "staircase")
    ),
    Row("u64", Input(U64, 10 * GB), (TimesFloor(1.15),)),
    Row(
        "lines",
        Input(LINES, 10 * GB),
        (Seconds(3.5), TimesFloor(1.15), FasterThan(6, DUCKDB)),
        beside=(GNU,),
    ),
    Row("pipe", Input(LINES, 10 * GB), (FasterThan(0.8, Peer.CAT),), piped=True, has_floor=False),
    Row("bed", Input(BED, 10 * GB), (Seconds(4), TimesFloor(1.25))),
    Row("pairs", Input(PAIRS, 10 * GB), (TimesFloor(1.25),)),
    Row("urls", Input(URLS, 10 * GB), (TimesRow(1.5, "bed"),)),
    Row(
        "words",
        Input(WORDS, 10 * GB, distribution="zipf"),
        (TimesRow(1.5, "bed"),),
        has_floor=False,
    ),
    Row("bed-4", BED_4, (FasterThan(12, DUCKDB),), beside=(GNU,)),
    Row("csv", _csv(10 * GB), (TimesFloor(1.3),)),
    Row(
        "csv-zst",
        _csv(4 * GB, Codec.ZSTD),
        (TimesPeer(1.2, ZSTD),),
        output_codec=Codec.ZSTD,
        has_floor=False,
    ),
    Row(
        "small",
        Input(LINES, 1000),
        (FasterThan(1, GNU, spare=0.005),),
        has_floor=False,
        expects=(stat_is("backend", "cpu"),),
        repeat=51,
    ),
    _on_disk("disk-in-gpu", RECORDS, Caps(SMALL_CAPS.host), 1.10, spills=False),
    _on_disk("disk", RECORDS, SMALL_CAPS, 1.9),
    replace(_on_disk("disk-cpu", RECORDS, Caps(SMALL_CAPS.host), 2.2), on_cpu=True),
    _on_disk("disk-bed", BED, SMALL_CAPS, 1.2),
    _large("large", RECORDS, 1.5),
    _large("large-32g", RECORDS, 2.2, Caps(host=4 * GIB, gpu=32 * GIB)),
    _large("large-host", RECORDS, 2.4, Caps(host=40 * GIB, gpu=4 * GIB)),
    _large("tmpfs-spill", RECORDS, 3.0, Caps(host=4 * GIB, gpu=4 * GIB)),
    _large("large-256m", RECORDS, 6, Caps(host=4 * GIB, gpu=256 * MIB)),
    _large("large-bed", BED, 1.7),
    _large("bed-spill", BED, 2.4, Caps(host=4 * GIB, gpu=4 * GIB)),
    Row(
        "u64-large",
        Input(U64, 35 * GB),
        spill=Storage.DISK,
        caps=Caps(host=8192 * MIB, gpu=8192 * MIB),
        has_floor=False,
        expects=(caps_held,),
        repeat=1,
        by_default=False,
    ),
    _on_two_cores("cpu-lines", Input(LINES, GB), FasterThan(5, GNU), FasterThan(3, DUCKDB)),
    _within_100m("cpu-100m", GB, FasterThan(4, GNU)),
    _on_two_cores("cpu-bed", Input(BED, GB // 5), FasterThan(8, GNU), FasterThan(3, DUCKDB)),
    _on_two_cores("cpu-urls", Input(URLS, GB // 5), FasterThan(3, GNU)),
    _on_two_cores("cpu-words", Input(WORDS, GB // 5, distribution="zipf"), FasterThan(3, GNU)),
    _on_two_cores("cpu-csv", _csv(GB // 5), FasterThan(2, DUCKDB)),
    replace(
        _on_two_cores("cpu-csv-zst", _csv(GB // 5, Codec.ZSTD), TimesPeer(1.2, ZSTD)),
        output_codec=Codec.ZSTD,
    ),
    _within_100m("cpu-1x", GB // 2),
    replace(
        _within_100m("cpu-10x", 5 * GB, TimesRow(1.2, "cpu-1x")),
        expects=(caps_held, memory_as_in("cpu-1x")),
    ),
    replace(_within_100m("cpu-partial", 150 * MIB), expects=(caps_held, spills_at_most(2 / 3))),
    *WAYS,
    *CPU_WAYS,
    *JOBS,
    *CPU_JOBS,
)


BY_NAME = {row.name: row for row in ROWS}
GROUPS = {"ways": WAYS, "cpu-ways": CPU_WAYS, "jobs": JOBS, "cpu-jobs": CPU_JOBS}
GROUPED = frozenset(row.name for rows in GROUPS.values() for row in rows)


def select(names: Collection[str]) -> list[Row]:
    """Returns the named rows and groups, or else the default rows, with the baselines of each."""
    wanted = set(names) or {row.name for row in ROWS if row.by_default}
    wanted |= {row.name for name in names for row in GROUPS.get(name, ())}
    for row in reversed(ROWS):
        if row.name in wanted and row.baseline:
            wanted.add(row.baseline.row)
    return [row for row in ROWS if row.name in wanted]
