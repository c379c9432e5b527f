"""The benchmark table. A new benchmark is a new entry here."""

from collections.abc import Collection

from harness.model import GB, MIB, Caps, Input, Layout, Row, Seconds, Storage, TimesFloor, TimesRow
from harness.targets import gpu_cap_held, host_cap_held, stat_is

# The sorter gets no flags, so it must recognise these records. Each one's number follows its
# 10-byte key, so checking 15 bytes also proves that equal keys kept their order.
RECORDS = Layout(generate=(), sort=(), check=("--record-size", "100", "--key-size", "15"))
U64 = Layout(generate=("--type", "u64"), sort=("--type", "u64"), check=("--type", "u64"))

ROWS = (
    Row("records", Input(RECORDS, 10 * GB), target=Seconds(3.5)),
    *(
        Row(name, Input(RECORDS, 10 * GB, distribution=name), target=TimesRow(1.5, "records"))
        for name in ("equal", "zipf", "sorted", "reversed", "staircase")
    ),
    Row(
        "disk",
        Input(RECORDS, 8 * GB, Storage.DISK),
        output=Storage.DISK,
        spill=Storage.DISK,
        caps=Caps(host=1500 * MIB, gpu=1500 * MIB),
        floor_passes=2,
        target=TimesFloor(1.25),
        expects=(stat_is("io", "uring"), stat_is("merge_passes", 1), host_cap_held, gpu_cap_held),
    ),
    Row(
        "u64-large",
        Input(U64, 35 * GB),
        spill=Storage.DISK,
        caps=Caps(host=8192 * MIB, gpu=8192 * MIB),
        floor_passes=0,
        repeat=1,
        by_default=False,
    ),
)


def select(names: Collection[str]) -> list[Row]:
    """Returns the named rows, or else the default ones, and those that their targets refer to."""
    wanted = set(names) or {row.name for row in ROWS if row.by_default}
    for row in reversed(ROWS):
        if row.name in wanted and isinstance(row.target, TimesRow):
            wanted.add(row.target.row)
    return [row for row in ROWS if row.name in wanted]
