"""The installed Python package. tests/install/run runs this with NumPy, pyarrow, DuckDB and Polars.

The tests of PyTorch and CuPy are skipped where those or a GPU are missing.
"""

import importlib.util
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import gpusort

ROOT = Path(__file__).resolve().parents[2]
RANDOM = np.random.default_rng(1)
TABLE = pa.table({"day": [2, 1, None, 1], "id": [1, 2, 3, 4]})
SORTED_TABLE = TABLE.take([3, 1, 0, 2])


class InFolder(unittest.TestCase):
    def setUp(self):
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))


class Files(InFolder):
    def test_keywords_are_the_long_options(self):
        Path("in.csv").write_text("city,price\nb,9\na,10\nb,10\n")
        seen = []
        options = {"by": ["city", "price:desc"], "group_keys": 1, "unique": True, "reverse": False}
        stats = gpusort.sort_files(Path("in.csv"), "out", progress=seen.append, **options)
        self.assertEqual(Path("out").read_text(), "city,price\na,10\nb,10\n")
        self.assertEqual((stats["records_in"], stats["records_out"]), (3, 2))
        self.assertEqual({one.phase for one in seen}, {"reading", "writing"})

    def test_a_plan_takes_numbers_for_bytes_and_writes_nothing(self):
        Path("in").write_text("b\na\n" * 1000)
        plan = gpusort.plan(["in"], "out", memory=32 << 20, input_size="1G", backend="cpu")
        self.assertLessEqual(plan["host_bytes"], 32 << 20)
        self.assertGreater(plan["runs"], 32)
        self.assertFalse(Path("out").exists())

    def test_failures_and_notes_name_keywords(self):
        Path("in").write_bytes(RANDOM.bytes(1000))
        with self.assertWarnsRegex(gpusort.Note, "record_size or type says") as caught:
            gpusort.sort_files("in", "out")
        self.assertEqual(caught.filename, __file__)
        with self.assertRaisesRegex(gpusort.Error, "check record_size") as failure:
            gpusort.sort_files("in", "out", record_size=7)
        self.assertEqual(pickle.loads(pickle.dumps(failure.exception)).code, "bad_input")
        with self.assertRaisesRegex(gpusort.Error, "^memory: "):
            gpusort.sort_files("in", "out", memory="much")
        for options in (
            {"revers": False},
            {"check": True},
            {"header": False},
            {"unique": "no"},
            {"reverse": [True, False]},
        ):
            with self.subTest(options), self.assertRaises(TypeError):
                gpusort.sort_files("in", "out", **options)
        with self.assertRaises(ZeroDivisionError):
            gpusort.sort_files("in", "new", record_size=1, progress=lambda _: 1 / 0)
        self.assertFalse(Path("new").exists())
        with self.assertRaisesRegex(gpusort.Error, "NUL"):
            gpusort.sort_files("in", "out\0.x", record_size=1)
        self.assertTrue(Path("out").exists())

    def test_parquet_by_the_library_and_by_the_program(self):
        pq.write_table(TABLE, "in.parquet")
        gpusort.sort_files("in.parquet", "a.parquet", by=["day", "id:desc"])
        program = [sys.executable, "-c", "from gpusort._program import main; main()"]
        subprocess.run([*program, "--by=day", "--by=id:desc", "in.parquet", "-ob"], check=True)
        for name in ("a.parquet", "b"):
            self.assertEqual(pq.read_table(name), SORTED_TABLE)

    def test_the_examples_in_the_docs_run(self):
        Path("in.csv").write_text("city,price\nb,9\na,10\n")
        for page in ("README.md", "docs/python.md"):
            examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
            Path("out.csv").unlink(missing_ok=True)
            subprocess.run([sys.executable, "-c", "\n".join(examples)], check=True)
            self.assertEqual(Path("out.csv").read_text(), "city,price\na,10\nb,9\n")


class Streams(unittest.TestCase):
    def test_each_library_reads_the_result(self):
        import duckdb
        import polars

        stream = gpusort.sort(TABLE, by=["day", "id:desc"])
        self.assertEqual(duckdb.sql("from stream").to_arrow_table(), SORTED_TABLE)
        stream = gpusort.sort(polars.from_arrow(TABLE), by=["day", "id:desc"])
        self.assertEqual(polars.DataFrame(stream).to_arrow(), SORTED_TABLE)
        positions = pa.table(gpusort.argsort(gpusort.sort(TABLE, by="id:desc"), by="id"))
        self.assertEqual(positions["index"].to_pylist(), [3, 2, 1, 0])

    def test_a_second_reader_gets_an_error_and_not_an_empty_table(self):
        stream = gpusort.sort(TABLE, progress=lambda _: None)
        self.assertEqual((len(pa.table(stream)), stream.stats["records_in"]), (4, 4))
        with self.assertRaisesRegex(pa.ArrowInvalid, "only once"):
            pa.table(stream)


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class Arrays(unittest.TestCase):
    def test_numpy_of_each_type_in_memory_and_beyond(self):
        for dtype in ("?", "i1", "u2", ">i4", "i8", "u8", "f2", "f4", ">f8"):
            for size in (0, 1, 3_000_000 if dtype == "i8" else 1000):
                with self.subTest(dtype, size=size):
                    array = RANDOM.integers(-99, 99, 2 * size).astype(dtype)[::2]
                    if array.dtype.kind == "f":
                        array[::7] = np.nan
                    result = gpusort.sort(array, memory="16M")
                    np.testing.assert_array_equal(result, np.sort(array), strict=True)
                    positions = gpusort.argsort(array, memory="16M")
                    np.testing.assert_array_equal(positions, np.argsort(array, kind="stable"))

    def test_options_and_out(self):
        array = np.array([3, 1, 3, 2])
        self.assertEqual(
            gpusort.sort(array, unique=True, reverse=np.True_, limit=np.int8(2)).tolist(), [3, 2]
        )
        gpusort.sort(OnlyDLPack(array), out=OnlyDLPack(array), verify=True)
        self.assertEqual(array.tolist(), [1, 2, 3, 3])
        for data, options in ((array.reshape(2, 2), {}), (array, {"out": array[:2]})):
            with self.assertRaises(ValueError):
                gpusort.sort(data, **options)
        for data in (
            [1],
            array.astype("M8[s]"),
            np.ma.array(array),
            pa.array([1]),
            OnlyDLPack(array),
        ):
            with self.assertRaises(TypeError):
                gpusort.sort(data)

    def check_cuda(self, make, own_sort, own_stable_argsort):
        for dtype, caps in (("i8", {}), ("f4", {}), ("i4", {"gpu_memory": "64M"})):
            array = make(RANDOM.integers(-(2**20), 2**20, 40_000_000).astype(dtype))
            for ours, own in ((gpusort.sort, own_sort), (gpusort.argsort, own_stable_argsort)):
                result = ours(array, **caps)
                self.assertEqual((result.device, result.shape), (array.device, array.shape))
                self.assertTrue((result == own(array)).all())

    @unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is missing")
    def test_pytorch(self):
        import torch

        self.assertEqual(gpusort.sort(torch.tensor([2, 1], dtype=torch.bfloat16)).tolist(), [1, 2])
        if not torch.cuda.is_available():
            self.skipTest("there is no GPU")
        self.check_cuda(
            lambda values: torch.from_numpy(values).cuda(),
            lambda array: array.sort().values,
            lambda array: array.argsort(stable=True),
        )

    @unittest.skipUnless(importlib.util.find_spec("cupy"), "CuPy is missing")
    def test_cupy(self):
        import cupy

        self.check_cuda(cupy.asarray, cupy.sort, cupy.argsort)


class Pairs(unittest.TestCase):
    def test_beyond_memory_in_stable_order(self):
        pairs = [(b"%d" % (i * 7919 % 1000), b"%0300d" % i) for i in range(100_000)]
        with gpusort.Sorter(memory="16M", backend="cpu") as sorter:
            for key, value in pairs:
                sorter.push(key, value)
            self.assertEqual(list(sorter), sorted(pairs))
            self.assertGreater(sorter.stats["spill_bytes_written"], 0)
            with self.assertRaises(gpusort.Error):
                sorter.push(b"late")
        with self.assertRaisesRegex(gpusort.Error, "closed"):
            next(sorter)


class Manners(InFolder):
    def test_python_may_exit_during_a_sort(self):
        script = """import gpusort, numpy, threading, time
def work():
    while True: gpusort.sort(numpy.arange(9999), progress=id)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.2)"""
        subprocess.run([sys.executable, "-c", script], check=True, timeout=60)

    def test_a_broken_iteration_does_not_go_on_without_some_pairs(self):
        def stop(progress):
            if progress.phase == "writing":
                raise StopIteration

        with gpusort.Sorter(progress=stop) as sorter:
            sorter.push(b"a")
            self.assertRaises(RuntimeError, list, sorter)
            self.assertRaises(gpusort.Error, list, sorter)

    def test_it_imports_no_other_library(self):
        script = "import sys, gpusort; assert not {'numpy', 'pyarrow', 'torch'} & set(sys.modules)"
        subprocess.run([sys.executable, "-c", script], check=True)

    def test_other_threads_run_and_ctrl_c_ends_the_sort(self):
        # A job in the background starts with the signal ignored.
        self.addCleanup(signal.signal, signal.SIGINT, signal.getsignal(signal.SIGINT))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.mkfifo("in")

        def feed():
            with Path("in").open("wb", buffering=0) as pipe, self.assertRaises(BrokenPipeError):
                pipe.write(b"line\n" * 100_000)
                os.kill(os.getpid(), signal.SIGINT)
                for _ in range(1000):
                    pipe.write(b"line\n" * 100_000)

        feeder = threading.Thread(target=feed)
        feeder.start()
        with self.assertRaises(KeyboardInterrupt):
            gpusort.sort_files("in", "out", backend="cpu")
        feeder.join()
        self.assertFalse(Path("out").exists())

    def status_of_child(self, work):
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
        if child == 0:
            signal.alarm(20)
            try:
                work()
                os._exit(0)
            except gpusort.Error as failure:
                os._exit(3 if "fork" in str(failure) else 4)
            finally:
                os._exit(5)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def test_a_forked_child_gets_the_cpu_or_an_error(self):
        array = np.arange(9)
        stream = gpusort.sort(TABLE)
        pa.table(stream)
        self.assertEqual(self.status_of_child(lambda: gpusort.sort(array)), 0)
        self.assertEqual(self.status_of_child(lambda: gpusort.sort(array, backend="gpu")), 3)
        with gpusort.Sorter() as sorter:
            sorter.push(b"a")
            self.assertEqual(self.status_of_child(lambda: next(sorter)), 3)
            self.assertEqual(self.status_of_child(lambda: gpusort.sort(array)), 3)
            self.assertEqual(list(sorter), [(b"a", b"")])


if __name__ == "__main__":
    unittest.main()
