"""The parts of gpusort-ray that need no Ray."""

import os
import select
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2] / "tools/gpusort-ray"
sys.path.insert(0, str(PACKAGE))

from gpusort_ray.arguments import SHARED, WITHOUT_VALUE, parse  # noqa: E402
from gpusort_ray.errors import SortError  # noqa: E402
from gpusort_ray.memory import MemoryCap, parse_memory  # noqa: E402
from gpusort_ray.plan import TaskShape, count_tasks, shape_tasks  # noqa: E402

SORTER = Path(os.environ["GPUSORT_BUILD_DIR"]).resolve() / "gpusort-ext"
GIB = 1 << 30


class Arguments(unittest.TestCase):
    def test_own_flags_are_taken_and_the_rest_keeps_its_order(self):
        request = parse(["-k2", "a", "--address", "h:1", "--wo", "w", "--parts=3", "--stat=s", "b"])
        self.assertEqual(request.sort_arguments, ["-k2", "a", "--work=w", "b"])
        self.assertEqual(
            request.values, {"address": "h:1", "work": "w", "parts": "3", "stats": "s"}
        )

    def test_values_and_files_that_look_like_flags_stay(self):
        for arguments in (["-ro", "--address"], ["-t", ""], ["--", "--parts"], ["--stable"]):
            self.assertEqual(parse(arguments).sort_arguments, arguments)

    def test_the_last_memory_cap_is_taken_in_any_spelling(self):
        for arguments, rest in (
            (["-S1G", "-S", "2G"], []),
            (["-ruS2G", "-tS"], ["-ru", "-tS"]),
            (["-rS", "2G", "-o", "-S3G"], ["-r", "-o", "-S3G"]),
            (["--bu", "2G", "--", "-S3G"], ["--", "-S3G"]),
        ):
            request = parse(arguments)
            self.assertEqual(request.values, {"buffer-size": "2G"})
            self.assertEqual(request.sort_arguments, rest)

    def test_sizes_are_those_of_the_program(self):
        def plan(size):
            command = [SORTER, "--dry-run", "--backend=cpu", "--input-size=1T", f"-S{size}"]
            result = subprocess.run(command, input=b"", capture_output=True, check=False)
            return result.stdout

        for size in ("50000", "40000000b", "1.5g", ".5G", "64MiB", "64MB", " +99M", "G", "70000k"):
            self.assertIn(b"host memory", plan(size), size)
            self.assertEqual(plan(f"{parse_memory(size).amount}b"), plan(size), size)
        for size in ("1X", "-1", "1Gb", "1.5%", "1 G"):
            self.assertEqual(plan(size), b"", size)
            self.assertRaises(SortError, parse_memory, size)

    def test_abbreviations_are_those_of_the_program(self):
        def answer(flag, name):
            """A flag that lacks its value, or has one too many, is refused by its full name."""
            command = [SORTER, f"--{flag}=?" if name in WITHOUT_VALUE else f"--{flag}"]
            return subprocess.run(command, input=b"", capture_output=True, check=False).stderr

        for name, least in SHARED.items():
            self.assertEqual(answer(least, name), answer(name, name), name)
            if len(least) > 1:
                self.assertNotEqual(answer(least[:-1], name), answer(name, name), name)


class Plans(unittest.TestCase):
    MACHINES = (
        {"memory": 8 * GIB},
        {"CPU": 16, "memory": 64 * GIB},
        {"CPU": 64, "GPU": 8, "memory": 512 * GIB},
        {"CPU": 32, "GPU": 2, "memory": 64 * GIB},
    )

    def test_a_task_for_each_gpu(self):
        self.assertEqual(shape_tasks(self.MACHINES, "auto", 1), TaskShape(8, 1, 16 * GIB, 10))
        self.assertEqual(shape_tasks(self.MACHINES, "gpu", 4), TaskShape(32, 4, 128 * GIB, 2))

    def test_without_gpus_the_smallest_machine_is_one_task(self):
        self.assertEqual(shape_tasks(self.MACHINES, "cpu", 1), TaskShape(16, 0, 16 * GIB, 7))
        self.assertIn("--backend=cpu", shape_tasks(self.MACHINES[:2], "auto", 1).flags())
        with self.assertRaisesRegex(SortError, "no machine"):
            shape_tasks(self.MACHINES[:2], "gpu", 1)

    def test_a_cluster_without_workers_is_asked_for_memory(self):
        head = self.MACHINES[:1]
        self.assertEqual(shape_tasks(head, "gpu", 1), TaskShape(1, 1, GIB, 1))
        shape = shape_tasks(head, "auto", 1, MemoryCap(40 * GIB))
        self.assertEqual(shape, TaskShape(1, 0, 40 * GIB, 1))
        self.assertIn(f"--buffer-size={40 * GIB}b", shape.flags())
        with self.assertRaisesRegex(SortError, "give -S a size"):
            shape_tasks(head, "auto", 1, parse_memory("50%"))

    def test_a_memory_cap_decides_how_many_tasks_fit(self):
        for size, memory_bytes, slots in (
            ("100G", 100 * GIB, 5),
            ("75%", 48 * GIB, 9),
            ("1T", 512 * GIB, 1),
            ("1b", 16 << 20, 10),
        ):
            shape = shape_tasks(self.MACHINES, "auto", 1, parse_memory(size))
            self.assertEqual(shape, TaskShape(8, 1, memory_bytes, slots), size)

    def test_tasks_come_in_whole_rounds(self):
        counts = [count_tasks(size, 64) for size in (0, GIB, 20 * GIB, 10**12, 10**14)]
        self.assertEqual(counts, [1, 8, 128, 256, 384])


class Tether(unittest.TestCase):
    def test_the_program_ends_with_its_worker_and_needs_no_other_tool(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.mkfifo(folder / "fifo")  # The program holds it open for as long as it lives.
        sleeper = "import os, time; os.write(os.open('fifo', 1), b'started\\n'); time.sleep(60)"
        worker_code = (
            "import sys; from gpusort_ray.program import Program;"
            f"Program(sys.executable, '.', ['-c', {sleeper!r}]).run()"
        )
        environment = {"PYTHONPATH": str(PACKAGE), "PATH": str(folder)}
        command = [sys.executable, "-c", worker_code]
        with subprocess.Popen(command, cwd=folder, env=environment) as worker:
            held = self.enterContext((folder / "fifo").open())
            self.assertEqual(held.readline(), "started\n")
            worker.kill()
        self.assertTrue(select.select([held], [], [], 20)[0], "the program outlived its worker")
        self.assertEqual(held.read(), "")


class Refusals(unittest.TestCase):
    def test_mistakes_get_one_line_before_ray_starts(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "in").write_text("b\na\n")
        whole = ["in", "-oout", "--work=w"]
        for arguments, naming in (
            (["in", "-oout"], "--work"),
            (["in", "--work=w"], "-o FILE"),
            (["gone\n", "-oout", "--work=w"], "gone\\n"),
            ([*whole, "--limit=1"], "--limit"),
            ([*whole, "--parts=0"], "--parts"),
            ([*whole, "-Smuch"], "-S"),
            ([*whole, "--address="], "HOST:PORT"),
            ([*whole, "--step=runs"], "--step"),
            ([*whole, "--stats=in"], "overwrite"),
            ([*whole, "--no-such-flag"], "unknown option"),
            ([*whole, "--program=./none"], "--program"),
        ):
            result = subprocess.run(
                [sys.executable, "-m", "gpusort_ray", *arguments],
                cwd=folder,
                env=os.environ | {"PYTHONPATH": str(PACKAGE), "GPUSORT_EXT": str(SORTER)},
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(result.returncode, 2, result)
            self.assertRegex(result.stderr, r"\Agpusort-ray: [^\n]+\n\Z")
            self.assertIn(naming, result.stderr)
        self.assertEqual([path.name for path in folder.iterdir()], ["in"])


if __name__ == "__main__":
    unittest.main()
