"""NumPy's .npy files, against NumPy's own stable sort."""

import gzip
import io
import math
import subprocess
import unittest

import numpy as np
from trials import TrialTest, seeds

SCALARS = (
    *("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"),
    *("S1", "S5", "S40", "U1", "U3", "U12", "M8[ns]", "M8[D]", "m8[s]"),
)
FLOATS = (0.0, -0.0, math.inf, -math.inf, math.nan, -math.nan, 1.0, -1.0, 6e-8, -6e-8, 5e-324)
ROW_COUNTS = (0, 1, 2, 9, 10, 11, 100, 300)  # Under -u, some lose a digit in the header.


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def data_of(content):
    """Returns what follows the header."""
    start = 10 if content[6] == 1 else 12
    return content[start + int.from_bytes(content[8:start], "little") :]


def random_scalar_type(random):
    return np.dtype(random.choice(SCALARS)).newbyteorder(random.choice("<>"))


def random_structure(random, depth=0):
    formats, offsets, size = [], [], 0
    names = random.sample(["id", "x", "unit price", "é", "it's", "7"], random.randint(1, 4))
    for _ in names:
        is_nested = depth < 2 and random.random() < 0.2
        dtype = random_structure(random, depth + 1) if is_nested else random_scalar_type(random)
        formats.append(np.dtype((dtype, random.choice([(), (), (), (), (2,), (2, 2)]))))
        offsets.append(size + random.choice([0, 0, 3]))
        size = offsets[-1] + formats[-1].itemsize
    size += random.choice([0, 0, 5])
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def random_scalar(random, dtype):
    def real():
        return random.choice(FLOATS) if random.random() < 0.5 else random.uniform(-100, 100)

    if dtype.kind == "b":
        return random.random() < 0.5
    if dtype.kind == "f":
        return real()
    if dtype.kind == "c":
        return complex(real(), real())
    if dtype.kind == "S":
        return bytes(random.choices(b"\0\1a\n\x80\xff", k=random.randint(0, dtype.itemsize)))
    if dtype.kind == "U":
        return "".join(random.choices("\0aÿĀ\ufb01😀", k=random.randint(0, dtype.itemsize // 4)))
    limits = np.iinfo(np.int64 if dtype.kind in "mM" else dtype)  # The least time is NaT.
    return random.choice([limits.min, limits.max, 0, 1, random.randint(limits.min, limits.max)])


def fill(random, array):
    if array.dtype.names:
        for name in array.dtype.names:
            fill(random, array[name])
        return
    if array.dtype.kind in "mM":
        array = array.view(array.dtype.byteorder + "i8")
    pool = [random_scalar(random, array.dtype) for _ in range(random.choice([2, 6, 100]))]
    array[...] = np.array(random.choices(pool, k=array.size), array.dtype).reshape(array.shape)


def ranks_of(array):
    """Returns each row's rank in NumPy's order, for each scalar that a row holds."""
    if array.ndim > 1:
        return [rank for i in range(array.shape[1]) for rank in ranks_of(array[:, i])]
    if array.dtype.names:
        return [rank for name in array.dtype.names for rank in ranks_of(array[name])]
    native = array.astype(array.dtype.newbyteorder("="))
    return [np.searchsorted(np.sort(native, kind="stable"), native)]


class Table:
    """A random array with keys. Its padding is random too, and has to stay with its row."""

    def __init__(self, trial, dtype, row_shape=()):
        self.trial = trial
        random = trial.random
        count = random.choice(ROW_COUNTS)
        self.row_bytes = dtype.itemsize * math.prod(row_shape)
        self.memory = bytearray(random.randbytes(count * self.row_bytes))
        self.array = np.ndarray((count, *row_shape), dtype, self.memory)
        fill(random, self.array)

        choices = range(math.prod(row_shape)) if row_shape else dtype.names or ()
        keys = random.sample(choices, random.randint(0, min(3, len(choices))))
        self.flags, self.ranks = [], [] if keys else ranks_of(self.array)
        for key in keys:
            descending = trial.chance(0.4)
            self.flags.append(f"--by={key}" + ":desc" * descending)
            index = (..., *np.unravel_index(key, row_shape)) if row_shape else key
            ranks = ranks_of(self.array[index])
            self.ranks += [-rank if descending else rank for rank in ranks]
        if trial.chance(0.3):
            self.flags.append("-r")
            self.ranks = [-rank for rank in self.ranks]

    def in_order(self, rows, unique=False):
        keys = {row: tuple(rank[row] for rank in self.ranks) for row in rows}
        rows = sorted(rows, key=keys.get)
        return [
            r for i, r in enumerate(rows) if not (unique and i and keys[r] == keys[rows[i - 1]])
        ]

    def bytes_of(self, rows):
        size = self.row_bytes
        return b"".join(self.memory[row * size : (row + 1) * size] for row in rows)

    def file_of(self, rows):
        content = saved(self.array[: len(rows)], (self.trial.random.randint(1, 3), 0))
        return content.removesuffix(data_of(content)) + self.bytes_of(rows)

    def expect(self, content, rows):
        loaded = np.load(io.BytesIO(content), max_header_size=1 << 20)
        shape = (len(rows), *self.array.shape[1:])
        self.trial.assertEqual((loaded.dtype, loaded.shape), (self.array.dtype, shape))
        self.trial.assertEqual((len(content) - len(data_of(content))) % 64, 0)
        self.trial.same(data_of(content), self.bytes_of(rows))


def random_table(trial):
    random = trial.random
    if trial.chance(0.4):
        return Table(trial, random_structure(random))
    row_shape = random.choice([(), (), (1,), (3,), (7,), (2, 3), (2, 1, 2)])
    return Table(trial, random_scalar_type(random), row_shape)


def compare(trial, table, *flags):
    random = trial.random
    rows = range(len(table.array))
    cuts = sorted(random.randint(0, len(rows)) for _ in range(random.choice([0, 0, 1, 2])))
    inputs = [rows[begin:end] for begin, end in zip([0, *cuts], [*cuts, len(rows)], strict=True)]
    if "-m" in flags:
        inputs = [table.in_order(part) for part in inputs]
    unique = trial.chance(0.4)
    limit = random.choice([None, None, None, 0, 1, 10, 1000])
    compression = random.choice(["none", "none", "gzip", "zstd"])
    flags = [*flags, *table.flags, *["-u"] * unique, *[f"--limit={limit}"] * (limit is not None)]
    files = [table.file_of(part) for part in inputs]
    output = trial.sort_somehow(files, *flags, f"--output-compression={compression}")
    if compression != "none":
        output = subprocess.check_output([compression, "-d"], input=output)
    table.expect(output, table.in_order(rows, unique)[:limit])


class RandomArrays(TrialTest):
    def test_each_dtype_sorts_as_in_numpy(self):
        def check(trial, dtype):
            array = np.zeros(200, dtype)
            fill(trial.random, array)
            expected = array[np.argsort(array, kind="stable")]
            trial.same(trial.sort_somehow([saved(array)]), saved(expected))

        self.for_each([order + name for name in SCALARS for order in "<>"], check)

    def test_sorting(self):
        self.for_each(seeds(180), lambda trial, _: compare(trial, random_table(trial)))

    def test_merging(self):
        self.for_each(seeds(50), lambda trial, _: compare(trial, random_table(trial), "-m"))

    def test_checking(self):
        def check(trial, _):
            table = random_table(trial)
            trial.check_nearly_sorted(table, range(len(table.array)), table.file_of)

        self.for_each(seeds(40), check)


class Examples(TrialTest):
    def test_the_row_count_is_known_last(self):
        array = np.random.default_rng(1).integers(0, 2_000_000, 2_500_000)
        content, distinct = saved(array), np.unique(array)

        def check(trial, case):
            flags, name, expected = case
            flags = ["-S16M", "-T.", *flags, *(["-o", name] if name else [])]
            output = trial.sort(*flags, data=content) or trial.read(name)
            if name == "out.npy.zst":
                output = subprocess.check_output(["zstd", "-d"], input=output)
            trial.same(output, saved(expected))
            trial.assertEqual(trial.names(), [name] if name else [])

        cases = [(["-u"], name, distinct) for name in ("out.npy", "out.npy.zst", None)]
        self.for_each([*cases, (["-u", "--limit=999"], None, distinct[:999])], check)

    def test_a_standard_output_that_appends_or_starts_late(self):
        for mode in ("ab", "wb"):
            self.write("out", b"")
            with (self.folder / "out").open(mode, buffering=0) as out:
                out.write(b"before")
                self.sort("-u", data=saved(np.array([2, 1, 2])), stdout=out)
                out.write(b"after")
            self.assertEqual(self.read("out"), b"before" + saved(np.array([1, 2])) + b"after")

    def test_a_header_without_room_for_more_rows(self):
        text = b"{'descr':'|u1','fortran_order':False,'shape':(9,)}\n"
        content = b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text + bytes(range(9))
        self.write("a", content)
        output = np.load(io.BytesIO(self.sort(*["a"] * 12)))
        np.testing.assert_array_equal(output, np.repeat(np.arange(9), 12))

    def test_fields(self):
        dtype = [(("A title", "名前"), "U2"), ("at", [("x", ">i2"), ("y", "<f4")])]
        array = np.array([("b", (1, 2)), ("a", (2, 1))], dtype)
        for key in ("名前", "at.y", "at:desc"):
            output = self.sort("--by", key, data=saved(array, (3, 0)))
            self.assertEqual(output, saved(array[::-1], (3, 0)), key)

    def test_columns_are_numbered_as_in_numpy(self):
        array = np.array([[1, 5, 9], [2, 5, 8]])
        self.assertEqual(self.sort("--by=-1", data=saved(array)), saved(array[::-1]))

    def test_an_output_that_is_the_compressed_input(self):
        self.write("a.npy.gz", gzip.compress(saved(np.array([3, 1, 3]))))
        self.sort("-u", "a.npy.gz", "-o", "a.npy.gz")
        self.assertEqual(gzip.decompress(self.read("a.npy.gz")), saved(np.array([1, 3])))


class Refusals(TrialTest):
    GOOD = saved(np.arange(10, dtype="<i4"))

    def expect(self, *cases):
        """Each case is what the error names, the flags and the inputs. The last is to blame."""

        def check(trial, case):
            naming, flags, *inputs = case
            names = [f"{i}.npy" for i in range(len(inputs))]
            for name, content in zip(names, inputs, strict=True):
                trial.write(name, content)
            trial.write("out", b"old")
            trial.refused(*flags, *names, "-o", "out", naming=naming)
            trial.refused(*flags, *names, "-o", "out", naming=names[-1])
            trial.refused(*flags, *names[:-1], "-", "-o", "out", data=inputs[-1], naming=naming)
            trial.assertEqual((trial.read("out"), trial.names()), (b"old", [*names, "out"]))

        self.for_each(cases, check, on=["auto"])

    def test_arrays_that_have_no_rows_to_sort(self):
        self.expect(
            ("objects", [], saved(np.array([1, "a"], object))),
            ("objects", ["--by=a"], saved(np.zeros(2, [("a", "i4"), ("b", object)]))),
            ("Fortran", [], saved(np.zeros((2, 3), order="F"))),
            ("0 dimensions", [], saved(np.array(1))),
        )

    def test_damaged_headers(self):
        self.expect(
            ("version 4", [], self.GOOD.replace(b"NUMPY\1", b"NUMPY\4")),
            ("header", [], self.GOOD.replace(b"shape", b"shope")),
            ("header", [], self.GOOD.replace(b"(10,)", b"(-1,)")),
            ("NumPy", ["--format=npy"], b"some lines\nof text\n"),
            *(("", [], self.GOOD[:size]) for size in (6, 8, 10, 12, 60, 127)),
        )

    def test_data_of_the_wrong_size(self):
        contents = (self.GOOD[:-1], self.GOOD[:-4], self.GOOD[:-40], self.GOOD + b"x")
        self.expect(
            *(
                ("", flags, *before, content)
                for content in (*contents, self.GOOD + b"four", self.GOOD * 2)
                for flags, before in (([], []), (["-u"], [self.GOOD]), (["-m"], [self.GOOD]))
            ),
            ("", [], gzip.compress(self.GOOD[:-4])),
        )
        self.refused("-c", data=self.GOOD[:-4], naming="standard input")

    def test_a_short_input_is_not_made_up_for_by_a_long_one(self):
        self.write("short", self.GOOD[:-4])
        self.refused("short", "-", data=self.GOOD + b"four", naming="short")

    def test_inputs_that_differ(self):
        others = [np.zeros(2, dtype) for dtype in ("<u4", ">i4", "<f4", "<i8", [("a", "<i4")])]
        self.expect(
            *(("dtype", [], self.GOOD, saved(other)) for other in others),
            ("dtype", ["-m"], saved(np.zeros(2, "M8[s]")), saved(np.zeros(2, "M8[D]"))),
            ("", [], saved(np.zeros((2, 3))), saved(np.zeros((3, 2)))),
            ("", [], saved(np.zeros((1, 2, 3))), saved(np.zeros((1, 3, 2)))),
            ("NumPy", [], self.GOOD, b"some lines\nof text\n"),
        )

    def test_unknown_columns(self):
        self.expect(
            ("0 to 2", ["--by=3"], saved(np.zeros((2, 3)))),
            ("'id', 'score'", ["--by=x"], saved(np.zeros(2, [("id", "i4"), ("score", "f4")]))),
        )


if __name__ == "__main__":
    unittest.main()
