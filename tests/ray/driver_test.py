"""The parts of gpusort-ray that need no Ray."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2] / "tools/gpusort-ray"
sys.path.insert(0, str(PACKAGE))

from gpusort_ray.arguments import SHARED, WITHOUT_VALUE, parse  # noqa: E402
from gpusort_ray.errors import SortError  # noqa: E402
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

    def test_tasks_come_in_whole_rounds(self):
        counts = [count_tasks(size, 64) for size in (0, GIB, 20 * GIB, 10**12, 10**14)]
        self.assertEqual(counts, [1, 8, 128, 256, 384])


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
