"""Arrow streams through the C API, against pyarrow. arrow_test.py runs this."""

import os
import random
import re
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from c_library import Library, SortError
from random_sorts import draw_sort, rows_of

LIBRARY = Library(Path(os.environ["GPUSORT_BUILD_DIR"]) / "src/libgpusort.so")
BACKEND = f"backend_{os.environ['GPUSORT_TEST_BACKEND']}"
SCALE = float(os.environ.get("GPUSORT_TEST_SCALE", "1"))
MIB = 1 << 20


def reader_of(*batches):
    return pa.RecordBatchReader.from_batches(batches[0].schema, batches)


def sort(source, keys=(), layout=None, **options):
    reader = source.to_reader() if isinstance(source, pa.Table) else source
    table = LIBRARY.sort(reader, keys, layout, backend=BACKEND, **options)[0].read_all()
    table.validate(full=True)
    return table


class RandomTables(unittest.TestCase):
    def check(self, draw):
        batches, spelled, layout, order = draw_sort(draw)
        rows = [row for batch in batches for row in rows_of(batch)]
        options = {"run_size": draw.choice((1, 2000, 1 << 30)), "memory": 16 * MIB}
        result = sort(reader_of(*batches), spelled, layout, verify=draw.random() < 0.3, **options)
        self.assertTrue(result.schema.equals(batches[0].schema, check_metadata=True))
        self.assertEqual(rows_of(result), [rows[i] for i in order])
        numbers = sort(reader_of(*batches), spelled, layout | {"argsort": True}, **options)
        self.assertEqual(numbers["index"].to_pylist(), order)

    def test_against_its_stable_sort(self):
        for seed in range(round(150 * SCALE)):
            with self.subTest(seed=seed):
                self.check(random.Random(seed))


class Tables(unittest.TestCase):
    def test_beyond_memory_with_a_long_list(self):
        count = 400_000
        ids = pa.array([i * 7919 % count for i in range(count)])
        texts = pc.binary_repeat(ids.cast(pa.string()), 12)
        lists = pa.array([list(range(100_000)), *[None] * (count - 1)], pa.list_(pa.int32()))
        table = pa.table({"id": ids, "text": texts, "list": lists})
        caps = {"backend": BACKEND, "memory": 16 * MIB, "gpu_memory": 16 * MIB}
        reader, spilled = LIBRARY.sort(table.to_reader(), ["id"], **caps)
        self.assertGreater(spilled, 0)
        self.assertTrue(reader.read_all().equals(table.sort_by("id")))

    @unittest.skipIf(os.environ.get("GPUSORT_SANITIZE"), "sanitizers take memory of their own")
    def test_the_cap_holds_while_many_threads_make_arrays_of_many_columns(self):
        def mib(field):
            return (
                int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) >> 10
            )

        batch = pa.record_batch({f"c{i}": range(200) for i in range(3000)})
        Path("/proc/self/clear_refs").write_text("5")  # It resets the peak.
        before = mib("VmRSS")
        options = {"backend": "backend_cpu", "memory": 64 * MIB, "threads": 16}
        reader, _ = LIBRARY.sort(reader_of(*[batch] * 30), ["c0"], **options)
        self.assertEqual(sum(len(array) for array in reader), 6000)
        self.assertLess(mib("VmHWM") - before, 64 + 16)

    def test_a_shuffle_does_not_depend_on_batches_or_budgets(self):
        table = pa.table({"n": range(5000), "text": list(map(str, range(5000)))})
        layout = {"shuffle": True, "random_seed": 1}
        shuffled = sort(table, layout=layout)
        self.assertFalse(shuffled.equals(table))
        self.assertTrue(shuffled.sort_by("n").equals(table))
        self.assertTrue(sort(table.to_reader(77), layout=layout, run_size=3000).equals(shuffled))

    def test_arrays_stay_small_and_share_an_ordered_dictionary(self):
        sizes = pa.DictionaryArray.from_arrays([0] * 2000, ["S"], ordered=True)
        table = pa.table({"size": sizes, "wide": pa.nulls(2000, pa.binary(16384))})
        result = sort(table, ["size"], memory=16 * MIB)
        self.assertLess(max(chunk.nbytes for chunk in result["wide"].chunks), 2 * MIB)
        texts = {chunk.dictionary.buffers()[2].address for chunk in result["size"].chunks}
        self.assertEqual(len(texts), 1)

    def test_without_keys_all_fields_count(self):
        table = pa.table({"a": [2, 1, 1, 1], "s": [{"x": "b"}, None, {"x": None}, {"x": None}]})
        self.assertTrue(sort(table, layout={"unique": True}).equals(table.take([2, 1, 0])))

    def test_names_types_and_metadata(self):
        field = pa.field("a.b", pa.string(), nullable=False, metadata={"PARQUET:field_id": "7"})
        schema = pa.schema([field, ("a", pa.struct([("b", pa.int8())]))], metadata={"k": "v\0"})
        table = pa.table([["f10", "F11", "f9"], [{"b": i} for i in range(3)]], schema=schema)
        for key, order in (
            ("a.b", [1, 0, 2]),
            ("a.b:nocase", [0, 1, 2]),
            ("a.b:natural", [1, 2, 0]),
        ):
            self.assertTrue(sort(table, [key]).equals(table.take(order), check_metadata=True))

    def test_dictionaries_that_together_outgrow_their_indices(self):
        def batch(first):
            names = pa.array([f"{i:03}" for i in range(first, 600, 6)])
            return pa.record_batch(
                {"d": pa.DictionaryArray.from_arrays(pa.array(range(100), pa.int8()), names)}
            )

        result = sort(reader_of(*map(batch, range(6))), ["d"])
        self.assertEqual(result["d"].to_pylist(), [f"{i:03}" for i in range(600)])

    def test_an_ordered_dictionary_goes_by_position(self):
        def batch(indices, sizes):
            return pa.record_batch(
                {"d": pa.DictionaryArray.from_arrays(indices, sizes, ordered=True)}
            )

        first = batch([1, None, 0], ["S", "M"])
        result = sort(reader_of(first, batch([2, 0], ["S", "M", "L", "XL"])), ["d"])["d"]
        self.assertEqual(result.to_pylist(), ["S", "S", "M", "L", None])
        self.assertEqual(result.chunk(0).dictionary.to_pylist(), ["S", "M", "L", "XL"])
        with_null = sort(reader_of(batch([0, 1], [None, "S"])), ["d"])
        self.assertEqual(with_null["d"].to_pylist(), ["S", None])
        with self.assertRaisesRegex(SortError, "different ordered dictionaries"):
            sort(reader_of(first, batch([0], ["M", "S"])), ["d"])


class Failures(unittest.TestCase):
    def test_each_names_its_cause(self):
        table = pa.table({"n": [1], "l": [[1]], "big": ["x" * 3 * MIB]})
        for keys, layout, message in (
            (["m"], {}, "no field 'm'; the fields are 'n', 'l'"),
            (["l"], {}, "'l' cannot be a key"),
            (["n:date"], {}, "ordered by its Arrow type"),
            (["n"], {"count": True}, "GPUSORT_COUNT cannot be used with Arrow"),
            (["n"], {"split_rows": 1}, "no files"),
            (["n"], {}, "record 1 .*GPUSORT_MEMORY"),
        ):
            with self.subTest(message), self.assertRaisesRegex(SortError, message):
                sort(table, keys, layout, memory=16 * MIB)

    def test_the_error_of_a_producer_is_passed_on(self):
        def batches():
            yield pa.record_batch({"n": [1]})
            raise ValueError("the well is dry")

        with self.assertRaisesRegex(SortError, "the well is dry"):
            sort(pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches()))

    def test_a_result_may_be_dropped_and_its_arrays_outlive_it(self):
        table = pa.table({"n": range(200_000, 0, -1)})
        reader, _ = LIBRARY.sort(table.to_reader(), backend="backend_cpu", run_size=50_000)
        first = reader.read_next_batch()
        reader.close()
        self.assertEqual(first["n"].to_pylist(), list(range(1, len(first) + 1)))


if __name__ == "__main__":
    unittest.main()
