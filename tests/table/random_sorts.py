"""Random tables and layouts, with the order that pyarrow's stable sort gives them."""

import itertools

import pyarrow as pa
import pyarrow.compute as pc
from random_arrays import ORDERED, draw_maker, draw_mask, draw_plain


def rows_of(table):
    """As text, in which NaN equals itself."""
    return [repr(row) for row in table.to_pylist()]


class Key:
    """A field that is a key, stored in one of the ways that a key can be."""

    def __init__(self, draw, name):
        self.draw, self.name = draw, name
        self.kind = draw.choice(list(ORDERED))
        self.descending, self.nulls_first = draw.random() < 0.4, draw.random() < 0.2
        self.form = draw.choice(("plain", "struct", "dictionary", "runs", "view"))
        self.values = []  # Plain arrays, for pyarrow to sort by.

    def spelled(self):
        path = self.name + ".in" * (self.form == "struct")
        return path + ":desc" * self.descending + ":nulls-first" * self.nulls_first

    def make(self, size):
        plain = stored = draw_plain(self.draw, self.kind, size)
        if self.form == "struct":
            stored = pa.StructArray.from_arrays([plain], ["in"], mask=draw_mask(self.draw, size))
            plain = stored.flatten()[0]
        elif self.form == "dictionary":
            indices = pa.array(self.draw.choices([*range(size), None], k=size), pa.int32())
            stored, plain = pa.DictionaryArray.from_arrays(indices, plain), plain.take(indices)
        elif self.form == "runs":
            stored = pa.RunEndEncodedArray.from_arrays(
                pa.array(range(1, size + 1), pa.int32()), plain
            )
        elif self.form == "view" and self.kind == pa.string():
            stored = plain.cast(pa.string_view())
        self.values.append(plain)
        return stored

    def ranks(self, reverse):
        """Equal values have equal ranks. pyarrow has NaN after the numbers, as we do."""
        values = pa.concat_arrays(self.values)
        if pa.types.is_decimal32(self.kind):
            values = values.cast(pa.decimal128(38, 2))
        ranks = pc.if_else(values.is_valid(), pc.rank(values, tiebreaker="dense"), None).cast(
            pa.int64()
        )
        ranks = pc.negate(ranks) if self.descending != reverse else ranks
        return ranks.fill_null(-(2**40) if self.nulls_first else 2**40)


def draw_sort(draw):
    """Returns batches, keys, the layout's other settings, and the numbers of the result's rows."""
    keys = [Key(draw, f"k{i}") for i in range(draw.randint(1, 3))]
    makers = {key.name: key.make for key in keys}
    makers |= {f"p{i}": draw_maker(draw, 3) for i in range(draw.randrange(4))}
    sizes = draw.choices((0, 1, 7, 150), k=draw.randint(1, 4))
    batches = [
        pa.record_batch({name: make(size) for name, make in makers.items()}) for size in sizes
    ]

    layout = {"reverse": draw.random() < 0.2}
    ranks = pa.table({key.name: key.ranks(layout["reverse"]) for key in keys})
    order = pc.sort_indices(ranks, [(key.name, "ascending") for key in keys]).to_pylist()
    if draw.random() < 0.4:
        grouping, kept = draw.randint(1, len(keys)), draw.randint(1, 3)
        layout |= {"group_keys": grouping, "per_group": kept, "keep_last": draw.random() < 0.5}
        group_of = ranks.select(range(grouping)).to_pylist().__getitem__
        end = slice(-kept, None) if layout["keep_last"] else slice(kept)
        order = [i for _, group in itertools.groupby(order, group_of) for i in list(group)[end]]
    if draw.random() < 0.2:
        layout["limit"] = draw.randrange(20)
        order = order[: layout["limit"]]

    return batches, [key.spelled() for key in keys], layout, order
