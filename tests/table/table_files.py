"""Parquet and Arrow files through the program, against pyarrow. parquet_test.py runs this."""

import datetime
import importlib.util
import json
import os
import random
import signal
import subprocess
import time
import unittest
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from program import ONLY_BACKEND, SANITIZED, SORTER, ProgramTest
from random_sorts import draw_sort, rows_of

SCALE = float(os.environ.get("GPUSORT_TEST_SCALE", "1"))


def sample(rows, seed=1):
    """`n` is each row's number, and `key` has ties."""
    draw = random.Random(seed)
    keys = [draw.randrange(rows // 4 + 1) for _ in range(rows)]
    return pa.table({"key": keys, "n": range(rows), "text": [f"{key:x}" * 8 for key in keys]})


class TableTest(ProgramTest):
    def run_sorter(self, *arguments, **options):
        return super().run_sorter(f"--backend={ONLY_BACKEND}", *arguments, **options)

    def save(self, name, table, rows=None, **options):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".parquet":
            return pq.write_table(table, path, row_group_size=rows, **options)
        create = pa.ipc.new_stream if path.suffix == ".arrows" else pa.ipc.new_file
        with create(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as file:
            return file.write_table(table, rows)

    def load(self, name):
        data = self.read(name)
        if data.startswith(b"PAR1"):
            file = pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
            return pa.Table.from_batches(file.iter_batches(), file.schema_arrow)
        table = (pa.ipc.open_file if data[0] != 255 else pa.ipc.open_stream)(data).read_all()
        table.validate(full=True)
        return table

    def footer(self, name):
        return pq.read_metadata(self.folder / name)

    def same(self, name, table):
        self.assertTrue(self.load(name).equals(table), name)


class RandomFiles(TableTest):
    def check(self, draw, suffix):
        """Returns whether pyarrow could store the table that was drawn."""
        batches, keys, layout, order = draw_sort(draw)
        names = [f"{i}{suffix}" for i in range(len(batches))]
        try:
            for name, batch in zip(names, batches, strict=True):
                self.save(name, pa.table(batch), draw.choice((3, 1000)))
            stored = [self.load(name) for name in names]
        except (pa.ArrowException, OSError):
            return False
        flags = [f"--by={key}" for key in keys] + ["-r"] * layout.pop("reverse")
        flags += ["--keep=last"] * layout.pop("keep_last", False)
        flags += [f"--{name.replace('_', '-')}={value}" for name, value in layout.items()]
        flags += [f"--run-size={draw.choice(('100b', '2K', '1G'))}", "-S16M", "--verify"]
        self.sort(*flags, *names, "-oout", f"--parallel={draw.choice((1, 4))}")
        result, rows = self.load("out"), [row for table in stored for row in rows_of(table)]
        self.assertTrue(result.schema.equals(stored[0].schema, check_metadata=True))
        self.assertEqual(rows_of(result), [rows[i] for i in order])
        return True

    def test_against_its_stable_sort(self):
        for suffix in (".parquet", ".arrow", ".arrows"):
            seeds, stored = range(round(40 * SCALE) + 6), 0
            for seed in seeds:
                with self.subTest(suffix, seed=seed):
                    stored += self.check(random.Random(seed), suffix)
            self.assertGreater(stored, len(seeds) / 10)


class Outputs(TableTest):
    def test_the_suffix_chooses_the_kind(self):
        table = sample(3000)
        table = table.append_column("d", pc.dictionary_encode(table["text"]))
        starts = {"parquet": b"PAR1", "feather": b"ARROW1", "arrows": b"\xff\xff"}
        for source in starts:
            self.save(f"in.{source}", table, 700)
            for suffix, start in {**starts, "x": starts[source]}.items():
                with self.subTest(source, suffix=suffix):
                    self.sort("--by=key", f"in.{source}", f"-oout.{suffix}", "--verify")
                    self.assertTrue(self.read(f"out.{suffix}").startswith(start))
                    result = self.load(f"out.{suffix}")
                    self.assertEqual(result.schema, table.schema)
                    self.assertEqual(result.to_pylist(), table.sort_by("key").to_pylist())

    def test_parquet_states_its_order_and_keeps_what_it_had(self):
        user = pa.struct([("name", pa.string()), ("id", pa.int32())])
        field = pa.field("price", pa.decimal128(9, 2), False, {"PARQUET:field_id": "7"})
        schema = pa.schema([("tags", pa.list_(user)), ("user", user), field, ("j", pa.json_())])
        users = [{"name": "x", "id": i % 7} for i in range(250)]
        columns = [[[]] * 250, users, [Decimal(i) / 4 for i in range(250)], ["{}"] * 250]
        table = pa.table(columns, schema=schema.with_metadata({"k": "v"}))
        self.save("in.parquet", table, compression="brotli", store_decimal_as_integer=True)
        keys = ("--by=user.id:desc", "--by=price:nulls-first", "--by=user.name:nocase")
        self.sort(*keys, "in.parquet", "-oout.parquet", "--row-group-size=100")
        footer = self.footer("out.parquet")
        self.assertTrue(footer.schema.equals(self.footer("in.parquet").schema))
        self.assertTrue(
            self.load("out.parquet").schema.equals(self.load("in.parquet").schema, True)
        )
        groups = [footer.row_group(i) for i in range(footer.num_row_groups)]
        self.assertEqual([group.num_rows for group in groups], [100, 100, 50])
        for group in groups:
            stated = (pq.SortingColumn(3, descending=True), pq.SortingColumn(4, nulls_first=True))
            self.assertEqual(group.sorting_columns, stated)
            chunk = group.column(3)
            self.assertEqual(chunk.compression, "BROTLI")
            self.assertTrue(chunk.has_column_index and chunk.has_offset_index)
        self.assertEqual(groups[0].column(3).statistics.max, 6)

    def test_codecs_can_be_chosen(self):
        self.save("in.parquet", sample(100))
        for flag, codec in (("zstd", "ZSTD"), ("lz4", "LZ4"), ("none", "UNCOMPRESSED")):
            self.sort("in.parquet", "-oout", f"--output-compression={flag}")
            self.assertEqual(self.footer("out").row_group(0).column(0).compression, codec)
        self.sort("in.parquet", "-oout.arrow", "--output-compression=lz4")
        self.same("out.arrow", sample(100).sort_by("key"))

    def test_int96_keeps_its_values_or_is_refused(self):
        def save(name, values, unit):
            table = pa.table({"t": pa.array(values, pa.timestamp(unit))})
            self.save(name, table, use_deprecated_int96_timestamps=True)

        far = [datetime.datetime(9999, 12, 31), datetime.datetime(1, 1, 1, 0, 0, 1), None]
        for values, unit in ((far, "us"), ([5, -3, None], "ns")):
            save(f"{unit}.parquet", values, unit)
            self.sort(f"{unit}.parquet", "-oout", "--verify")
            self.assertEqual(self.footer("out").schema.column(0).physical_type, "INT96")
            result = pq.read_table(self.folder / "out", coerce_int96_timestamp_unit=unit)["t"]
            self.assertEqual(result[0], pa.scalar(values[1], result.type))
            self.assertEqual(result[1], pa.scalar(values[0], result.type))
        self.refused("us.parquet", "ns.parquet", naming="ns.parquet: cannot read it")
        self.refused("ns.parquet", "us.parquet", naming="INT96 timestamps of 't' leave the years")

    def test_an_ordered_dictionary_keeps_its_order(self):
        sizes = pa.DictionaryArray.from_arrays([2, 0, 1, 0], ["S", "M", "L", "XL"], ordered=True)
        self.save("in.parquet", pa.table({"size": sizes}), 2)
        for name in ("out.parquet", "out.arrow"):
            self.sort("in.parquet", "-o", name, "--verify", "--by=size:desc")
            result = self.load(name)["size"].chunk(0)
            self.assertEqual(result.to_pylist(), ["L", "M", "S", "S"])
            self.assertEqual(result.dictionary, sizes.dictionary)
        self.assertEqual(self.footer("out.parquet").row_group(0).sorting_columns, ())

    def test_dictionaries_that_together_outgrow_their_indices(self):
        for first in range(3):
            names = [f"{i:03}" for i in range(first, 300, 3)]
            column = pa.DictionaryArray.from_arrays(pa.array(range(100), pa.int8()), names)
            self.save(f"in/{first}.parquet", pa.table({"d": column}))
        for name in ("out.parquet", "out.arrow"):
            self.sort("in", "-o", name, "--verify")
            self.assertEqual(self.load(name)["d"].to_pylist(), [f"{i:03}" for i in range(300)])

    def test_many_columns_and_long_values_get_their_memory(self):
        wide = pa.table({f"c{i}": range(200, 0, -1) for i in range(1500)})
        blobs = pa.table({"c0": [2, 1], "blob": [random.Random(1).randbytes(20 << 20), b""]})
        for table in (wide, blobs):
            self.save("in.parquet", table)
            self.sort("--by=c0", "in.parquet", "-oout", "-S512M", "--gpu-memory=512M")
            self.same("out", table.sort_by("c0"))

    def test_no_rows_in_place_and_down_a_pipe(self):
        for rows in (0, 500):
            self.save("in.parquet", sample(rows))
            self.write("piped", self.sort("--by=key", "in.parquet"))
            self.sort("--by=key", "in.parquet", "-oin.parquet")
            for name in ("piped", "in.parquet"):
                self.same(name, sample(rows).sort_by("key"))

    def test_splits_positions_and_checks(self):
        table = sample(5000)
        ordered = table.sort_by("key")
        self.save("in.parquet", table, 900)
        self.sort("--by=key", "in.parquet", "--split-rows=2000", "-op/{}.parquet", "--verify")
        for i in range(3):
            self.same(f"p/0000{i}.parquet", ordered.slice(2000 * i, 2000))
        numbers = self.sort("--by=key", "in.parquet", "--argsort").split()
        self.assertEqual(list(map(int, numbers)), ordered["n"].to_pylist())
        self.sort("-c", "--by=key", "p/00001.parquet")
        told = self.run_sorter("-c", "--by=n:desc", "in.parquet")
        self.assertEqual(told.returncode, 1)
        self.assertIn(b"in.parquet:2: disorder: 1\n", told.stderr)

        days = [datetime.date(2024, 1, 2), None, datetime.date(2024, 1, 2)]
        self.save("in.parquet", pa.table({"day": days, "s": [{"x": "a/b"}, None, {"x": "c"}]}))
        self.sort("--by=day", "--by=s.x", "in.parquet", "--split-groups", "-og/{}.arrow")
        self.assertEqual(len(list(self.folder.glob("g/2024-01-02*a%2Fb.arrow"))), 1)
        self.assertEqual(len(list(self.folder.glob("g/null*null.arrow"))), 1)

    def test_duckdb_and_polars_read_ours_and_we_theirs(self):
        if not all(map(importlib.util.find_spec, ("duckdb", "polars"))):
            self.skipTest("DuckDB or Polars is missing")
        import duckdb
        import polars

        query = """SELECT i * 7919 % 1000 AS key, i::DECIMAL(15, 2) AS price, [i, NULL] AS list,
            {'day': DATE '2020-01-01' + i::INT} AS s, uuid() AS id, map([1], ['a']) AS m,
            'text ' || i % 5 AS text, TIME '01:02:03' AS t FROM range(3000) AS r(i)"""
        duck, out = (str(self.folder / name) for name in ("duck.parquet", "out"))
        duckdb.sql(query).write_parquet(duck)
        self.sort("--by=key", "--by=s.day:desc", duck, "-o", out, "--verify")
        ours = duckdb.read_parquet(out)
        theirs = duckdb.read_parquet(duck).order("key, s.day DESC")
        self.assertEqual((ours.types, ours.fetchall()), (theirs.types, theirs.fetchall()))

        duckdb.sql("SELECT 1 AS k, to_days(256) AS i, {'a': 1}::VARIANT AS v").write_parquet(duck)
        self.refused("--by=i", duck, naming="'i' cannot be a key")
        self.sort("--by=k", duck, "-o", out)
        self.assertEqual(duckdb.read_parquet(out).types, duckdb.read_parquet(duck).types)

        for name in ("ba", "bac"):
            frame = polars.DataFrame({"e": ["a", "b"]}, {"e": polars.Enum(list(name))})
            frame.write_ipc(self.folder / name)
        self.refused("ba", "bac", naming="other categories")
        self.sort("bac", "-oe.parquet")
        self.assertTrue(polars.read_parquet(self.folder / "e.parquet").equals(frame.sort("e")))

        frame = polars.from_arrow(sample(3000))
        frame = frame.with_columns(kind=polars.col("text").cast(polars.Categorical))
        for write, read in (
            (frame.write_parquet, polars.read_parquet),
            (frame.write_ipc, polars.read_ipc),
        ):
            write(self.folder / "in")
            self.sort("--by=kind", "in", "-o", out, "--verify")
            self.assertEqual(read(out).schema, frame.schema)
            self.assertEqual(read(out).rows(), frame.sort("text", maintain_order=True).rows())


class Inputs(TableTest):
    def test_paths_give_their_columns(self):
        for number, path in enumerate(("day=10/c=a%2Fb", "day=9/c=__HIVE_DEFAULT_PARTITION__")):
            self.save(f"run=1/{path}/part.parquet", pa.table({"n": [number]}))
        self.write("run=1/_SUCCESS", b"")
        expected = pa.table({"n": [1, 0], "day": [9, 10], "c": [None, "a/b"]})
        self.sort("--by=day", "run=1", "-oout.parquet", "--verify")
        self.same("out.parquet", expected)
        told = self.run_sorter("--by=day", *self.folder.glob("run=1/*/*/*"), "-olisted")
        self.assertIn(b"run=1 is in the paths of all inputs", told.stderr)
        self.same("listed", expected)
        self.sort("run=1/day=10/", "-oout.parquet")
        self.same("out.parquet", pa.table({"n": [0], "c": ["a/b"]}))
        self.save("run=1/stray.parquet", pa.table({"n": [2]}))
        self.refused("run=1", naming="stray.parquet: its path holds other columns")

    def test_schemas_must_agree_but_for_nulls_and_offsets(self):
        strict = pa.schema([pa.field("a", pa.string(), nullable=False)])
        self.save("a.parquet", pa.table({"a": ["y"]}, strict))
        self.save("b.arrow", pa.table({"a": pa.array([None, "x"], pa.string_view())}))
        self.sort("a.parquet", "b.arrow", "-oout")
        self.same("out", pa.table({"a": ["x", "y", None]}))
        for columns, difference in (
            ({"a": [1]}, "its column 'a' has another type"),
            ({"b": ["x"]}, "it has the column 'b' in the place of 'a'"),
            ({"a": ["x"], "b": [1]}, "it has the further column 'b'"),
        ):
            self.save("c.parquet", pa.table(columns))
            message = f"c.parquet: its schema is not that of a.parquet: {difference}"
            self.refused("a.parquet", "c.parquet", naming=message)

    def test_damage_is_named_and_the_old_output_stays(self):
        self.write("out", b"old")
        for name, options in (
            ("in.parquet", {"write_page_checksum": True, "compression": "none"}),
            ("in.arrow", {}),
            ("in.arrows", {}),
        ):
            self.save(name, sample(4000), 1000, **options)
            self.write("good", data := self.read(name))
            cases = [data[:size] for size in (0, 50, len(data) // 2, len(data) - 8)]
            if "parquet" in name:
                at = self.footer(name).row_group(3).column(1).data_page_offset - 100
                cases.append(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
            for damaged in cases:
                with self.subTest(name, size=len(damaged)):
                    self.write("bad", damaged)
                    self.refused("good", "bad", "-oout", naming="bad: ")
        self.assertEqual(self.read("out"), b"old")

    def test_what_cannot_be_had_is_refused_at_once(self):
        self.save("in.parquet", sample(10))
        self.save(
            "in.arrow",
            pa.table({"n": [1], "i": pa.array([(1, 2, 3)], pa.month_day_nano_interval())}),
        )
        self.write("text", b"a\n")
        for arguments, reason in (
            (["-m", "in.parquet"], "sort them instead"),
            (["in.parquet", "-oout.parquet.gz"], "--output-compression"),
            (["in.parquet", "--argsort", "-oout.parquet"], "lines or .npy"),
            (["in.parquet", "--by=nope"], "the fields are 'key', 'n', 'text'"),
            (["in.arrow", "--by=n", "-oout.parquet"], "out.parquet: cannot write it"),
            (["text", "in.parquet"], "it is a Parquet file"),
            (["text", "--row-group-size=1"], "--row-group-size cannot be used"),
            (["in.parquet", "-oin.parquet", "--work=w", "--step=runs", "--part=0/1"], "replace"),
        ):
            with self.subTest(arguments):
                self.refused(*arguments, naming=reason)
        self.refused(data=self.read("in.parquet"), naming="save it as one first")
        self.assertIn(b"whatever its name", self.run_sorter("in.parquet", "-oout.csv").stderr)


class Large(TableTest):
    TABLE = sample(150_000)

    def setUp(self):
        super().setUp()
        self.save("in/a.parquet", self.TABLE.slice(0, 100_000), 9000)
        self.save("in/b.parquet", self.TABLE.slice(0, 0))
        self.save("in/c.parquet", self.TABLE.slice(100_000), 20_000)

    def steps(self, *job):
        for step, parts in (("runs", 4), ("merge", 3)):
            for part in range(parts):
                flags = (f"--step={step}", f"--part={part}/{parts}", f"--stats={step}{part}")
                self.sort(*job, "--work=work", *flags)
        self.sort(*job, "--work=work", "--step=finish")

    def test_tasks_share_the_row_groups(self):
        self.steps("--by=key", "in", "-oout.parquet", "--verify")
        self.same("out.parquet", self.TABLE.sort_by("key"))
        for part in range(4):
            self.assertLess(
                abs(json.loads(self.read(f"runs{part}"))["records_in"] - 37_500), 15_000
            )
        self.steps("--by=key", "in", "-oparts/")
        parts = [self.load(f"parts/part-0000{i}") for i in range(3)]
        self.assertTrue(pa.concat_tables(parts).equals(self.TABLE.sort_by("key")))

    def test_a_shuffle_is_the_same_at_any_budget_and_in_steps(self):
        job = ("--shuffle", "--seed=1", "in")
        self.sort(*job, "-oone")
        self.sort(*job, "-osmall", "-S16M", "--run-size=300K")
        self.steps(*job, "-osteps")
        shuffled = self.load("one")
        self.assertFalse(shuffled.equals(self.TABLE))
        self.assertTrue(shuffled.sort_by("n").equals(self.TABLE))
        for name in ("small", "steps"):
            self.same(name, shuffled)

    def test_a_killed_sort_goes_on(self):
        job = ("--by=key", "in", "-oout", "--resume=state", "--run-size=100K", "--verify")
        runs = self.folder / "state/gpusort.runs"
        for size in (1 << 20, 3 << 20, 7 << 20):
            command = [SORTER, *job, "--spill-compression=none"]
            with subprocess.Popen(command, cwd=self.folder) as sort:
                while not runs.exists() or runs.stat().st_size < size:
                    self.assertIsNone(sort.poll())
                    time.sleep(0.0005)
                sort.send_signal(signal.SIGKILL)
        self.sort(*job, "--stats=stats")
        self.same("out", self.TABLE.sort_by("key"))
        stored = sum(path.stat().st_size for path in self.folder.glob("in/*"))
        self.assertLess(json.loads(self.read("stats"))["bytes_in"], stored / 2)

    def peak_mib(self, *arguments):
        timed = ("/usr/bin/time", "-f%M", "-opeak", SORTER, "--backend=cpu")
        subprocess.run([*timed, *arguments], cwd=self.folder, check=True)
        return int(self.read("peak")) / 1024

    @unittest.skipIf(SANITIZED or ONLY_BACKEND == "gpu", "it measures the CPU backend's memory")
    def test_the_cap_holds_for_strings_that_a_dictionary_hides(self):
        """At a scale of 10, the column has over 2 GB."""
        rows = round(25_000 * max(SCALE, 1))
        texts = pa.DictionaryArray.from_arrays(
            [i % 2 for i in range(rows)], ["x" * 9999, "y" * 9999]
        )
        table = pa.table({"n": range(rows, 0, -1), "text": texts})
        self.save("wide.parquet", table, store_schema=False)
        self.save("tiny.parquet", sample(1))
        idle = self.peak_mib("tiny.parquet", "-oout")
        self.assertLess(self.peak_mib("--by=n", "wide.parquet", "-oout", "-S64M", "-T."), idle + 64)
        result = pq.read_table(self.folder / "out", read_dictionary=["text"])
        self.assertEqual(result["n"].to_pylist(), list(range(1, rows + 1)))
        letters = [
            pc.utf8_slice_codeunits(c.dictionary, 9998).take(c.indices)
            for c in result["text"].chunks
        ]
        self.assertEqual("".join(pa.chunked_array(letters).to_pylist()), "yx" * (rows // 2))


if __name__ == "__main__":
    unittest.main()
