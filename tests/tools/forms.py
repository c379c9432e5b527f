"""The same rows in every format, for tests of what is done on top of a sort."""

import io
import itertools
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Row(NamedTuple):
    """The first two fields are the keys."""

    group: int
    rank: int
    serial: int


@dataclass(frozen=True)
class Form:
    flags: tuple[str, ...]  # The format.
    keys: tuple[str, ...]
    record: Callable[[Row], bytes]
    label: Callable[[int], str] = str  # A group's value, as a file's name has it.
    header: Callable[[int], bytes] = lambda rows: b""
    count: bytes | None = None  # The form of a count, if there can be one.
    count_name: bytes = b""

    def file(self, rows):
        return self.header(len(rows)) + b"".join(map(self.record, rows))

    def counted_file(self, counted):
        lines = (self.count % count + self.record(row) for count, row in counted)
        return self.count_name + self.header(0) + b"".join(lines)


def npy_header(rows):
    stream = io.BytesIO()
    dtype = [("group", "<i4"), ("rank", "<f8"), ("serial", "<u4")]
    np.lib.format.write_array_header_1_0(
        stream, {"descr": dtype, "fortran_order": False, "shape": (rows,)}
    )
    return stream.getvalue()


def name_of(group):
    """Names sort as the groups do. Each is the start of the next two."""
    return f"g{group // 3:04}" + "x" * (group % 3)


FORMS = {
    "lines": Form(
        ("--format=lines",),
        ("-s", "-k1,1", "-k2,2n"),
        lambda row: b"%s %d %d\n" % (name_of(row.group).encode(), row.rank, row.serial),
        label=name_of,
        count=b"%7d ",
    ),
    "floats": Form(
        ("--header=1", "-z"),
        ("-s", "-k1,1g", "-k2,2g"),
        lambda row: b"%d %de0 %d\0" % row,
        header=lambda rows: b"title\0",
    ),
    "csv": Form(
        ("--csv", "--header=1"),
        ("--by=group", "--by=rank"),
        lambda row: b'%d,%d,"a\r\n,%d"\r\n' % row,
        header=lambda rows: b"group,rank,serial\r\n",
        count=b"%d,",
        count_name=b"count,",
    ),
    "jsonl": Form(
        ("--format=jsonl",),
        ("--by=at.group", "--by=ranks[1]"),
        lambda row: b'{"at": {"group": %d}, "ranks": [0, %d], "serial": "%d"}\n' % row,
        count=b"%7d ",
    ),
    "records": Form(
        ("--record-size=11", "--header-bytes=3"),
        ("--by=0:u16be", "--by=2:i32"),
        lambda row: struct.pack(">H", row.group) + struct.pack("<iIx", row.rank, row.serial),
        header=lambda rows: b"TOP",
    ),
    "npy": Form(
        (),
        ("--by=group", "--by=rank"),
        lambda row: struct.pack("<idI", *row),
        header=npy_header,
    ),
}


def draw_rows(draw, count):
    """The groups are few and huge, or many and tiny, or both at once."""
    groups = draw.choice((1, 3, 40, 2000))
    common = draw.choice((0, 0, 0.7))
    ranks = draw.choice((1, 4, 10**6))
    return [
        Row(
            groups // 2 if draw.random() < common else draw.randrange(groups),
            draw.randrange(ranks) - 2,
            serial,
        )
        for serial in range(count)
    ]


def cut(draw, rows):
    """Cuts rows into the contents of up to three inputs. The first has some, if there are any."""
    cuts = sorted(draw.randint(min(1, len(rows)), len(rows)) for _ in range(draw.randrange(3)))
    return [rows[begin:end] for begin, end in itertools.pairwise([0, *cuts, len(rows)])]


def groups_of(rows, keys, reverse=False):
    """Sorts stably by both keys, and returns the rows of each group of the first `keys`."""
    ordered = sorted(rows, key=lambda row: row[:2], reverse=reverse)
    return [list(group) for _, group in itertools.groupby(ordered, lambda row: row[:keys])]
