"""Random pyarrow arrays of every type. A maker is a function from a size to an array."""

import datetime
import itertools
import math
from decimal import Decimal

import pyarrow as pa

TEXTS = ("", "a", "a\0", "a\1b", "B", "é", "twelve bytes", "thirteen byte", "x" * 300)
FLOATS = (-math.inf, -1.5, -0.0, 0.0, 0.25, math.inf, math.nan, -math.nan)
CENTS = [Decimal(text) for text in ("-9999.99", "-0.01", "0", "2.56", "9999.99")]
WIDE = [*CENTS, *(Decimal(sign + "1" + "0" * digits) for sign in "+-" for digits in (19, 30))]
# Each type that has an order, with the values to draw from.
ORDERED = {
    pa.bool_(): (False, True),
    pa.int8(): (-128, -1, 0, 127),
    pa.uint16(): (0, 255, 256, 65535),
    pa.int32(): range(-50, 50),
    pa.int64(): (-(2**63), -1, 0, 2**63 - 1),
    pa.uint64(): (0, 2**63, 2**64 - 1),
    pa.float32(): FLOATS,
    pa.float64(): FLOATS,
    pa.decimal32(6, 2): CENTS,
    pa.decimal128(38, 2): WIDE,
    pa.decimal256(70, 2): [*WIDE, Decimal("-1" + "0" * 60)],
    pa.string(): TEXTS,
    pa.large_binary(): [text.encode() for text in TEXTS],
    pa.binary(2): (b"\0\xff", b"\1\0", b"ab"),
    pa.date32(): (-1, 0, 20000),
    pa.date64(): (-86_400_000, 0),
    pa.time32("ms"): (0, 1000, 86_399_000),
    pa.time64("us"): (0, 1, 2**33),
    pa.timestamp("us"): (datetime.datetime(1, 1, 1), datetime.datetime(9999, 1, 1), 0),
    pa.duration("s"): (-5, 0, 7),
}
OTHERS = {
    pa.null(): (None,),
    pa.month_day_nano_interval(): ((1, 2, 3), (-1, 0, 2**40)),
    pa.string_view(): TEXTS,
    pa.binary_view(): [text.encode() for text in TEXTS],
    pa.uuid(): (b"0123456789abcdef",),
}


def draw_plain(random, kind, size):
    values = [*(ORDERED | OTHERS)[kind], *[None] * random.randrange(2)]
    return pa.array(random.choices(values, k=size), kind)


def draw_mask(random, size):
    return pa.array([random.random() < 0.2 for _ in range(size)], pa.bool_())


def sliced(random, make):
    """Its arrays have offsets."""

    def make_sliced(size):
        skipped = random.choice((0, 0, 3, 9))
        return make(size + skipped).slice(skipped)

    return make_sliced


def draw_maker(random, depth):
    """Each array that it makes has the same type, and dictionaries of its own."""
    if depth == 0 or random.random() < 0.25:
        kind = random.choice([*ORDERED, *OTHERS, *OTHERS])
        return sliced(random, lambda size: draw_plain(random, kind, size))
    first, second = draw_maker(random, depth - 1), draw_maker(random, depth - 1)

    def sums(size, least=0):
        return [0, *itertools.accumulate(random.randint(least, 3) for _ in range(size))]

    def lists(kind):
        def make(size):
            offsets = sums(size)
            return kind.from_arrays(offsets, first(offsets[-1]), mask=draw_mask(random, size))

        return make

    def list_views(kind):
        def make(size):
            starts, sizes = ([random.randrange(4) for _ in range(size)] for _ in range(2))
            return kind.from_arrays(starts, sizes, first(6), mask=draw_mask(random, size))

        return make

    def maps(size):
        offsets = sums(size)
        return pa.MapArray.from_arrays(
            offsets, pa.array(range(offsets[-1]), pa.int32()), first(offsets[-1])
        )

    def small_numbers(values, size, kind):
        return pa.array(random.choices(values, k=size), kind)

    def dense_unions(size):
        offsets = pa.array(range(size), pa.int32())
        types = small_numbers((7, 2), size, pa.int8())
        return pa.UnionArray.from_dense(
            types, offsets, [first(size), second(size)], ["x", "y"], [7, 2]
        )

    def runs(size):
        ends = sums(size + 1, least=1)[1:]
        return pa.RunEndEncodedArray.from_arrays(
            pa.array(ends, pa.int16()), first(len(ends))
        ).slice(0, size)

    makers = (
        *map(lists, (pa.ListArray, pa.LargeListArray)),
        *map(list_views, (pa.ListViewArray, pa.LargeListViewArray)),
        maps,
        dense_unions,
        lambda size: pa.FixedSizeListArray.from_arrays(
            first(2 * size), 2, mask=draw_mask(random, size)
        ),
        lambda size: pa.StructArray.from_arrays(
            [first(size), second(size)], ["x", "y"], mask=draw_mask(random, size)
        ),
        lambda size: pa.UnionArray.from_sparse(
            small_numbers((0, 1), size, pa.int8()), [first(size), second(size)]
        ),
        lambda size: pa.DictionaryArray.from_arrays(
            small_numbers((0, 1, 4, None), size, pa.int8()), first(5)
        ),
    )
    # pyarrow takes no runs of runs.
    can_run = not pa.types.is_run_end_encoded(first(0).type)
    return sliced(random, random.choice((*makers, *[runs] * can_run)))
