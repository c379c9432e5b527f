"""Seeded trials that run side by side, since a process takes long to start on a GPU."""

import itertools
import os
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import ProgramTest, backends

SCALE = float(os.environ.get("GPUSORT_TEST_SCALE", "1"))
RUN_SIZES = ([], ["--run-size=1b"], ["--run-size=100b"], ["--run-size=4K"])
SHOWN_BYTES = 60


def seeds(count):
    return range(max(1, round(count * SCALE)))


class Trial(ProgramTest):
    """One case on one backend, with a folder and a random generator of its own."""

    def __init__(self, folder, backend, seed):
        super().__init__()
        self.folder = Path(folder)
        self.backend = backend
        self.random = random.Random(seed)
        self.last_arguments = ()

    def run_sorter(self, *arguments, **options):
        self.last_arguments = (f"--backend={self.backend}", *arguments)
        return super().run_sorter(*self.last_arguments, **options)

    def chance(self, probability):
        return self.random.random() < probability

    def place(self, inputs):
        """Writes the inputs, of which one may be a pipe. Returns their names and its bytes."""
        names = [f"in{i}" for i in range(len(inputs))]
        for name, data in zip(names, inputs, strict=True):
            self.write(name, data)
        if self.chance(0.6):
            return names, b""
        piped = self.random.randrange(len(inputs))
        names[piped] = "-"
        return names, inputs[piped]

    def sort_somehow(self, inputs, *flags, run_sizes=RUN_SIZES):
        """Returns the output of a sort, set up at random in ways that must not change it."""
        names, data = self.place(inputs)
        flags = [*flags, *self.random.choice(run_sizes), *names]
        if self.chance(0.3):
            flags.append("--verify")
        if self.chance(0.3):
            flags += ["--run-memory=0", "-T."]
        if self.chance(0.5):
            return self.sort(*flags, data=data)
        self.assertEqual(self.sort(*flags, "--no-sync", "-o", "out", data=data), b"")
        return self.read("out")

    def check_order(self, content, *flags, is_sorted):
        names, data = self.place([content])
        result = self.run_sorter("-c", *flags, *self.random.choice(RUN_SIZES), *names, data=data)
        self.assertEqual((result.returncode, result.stdout), (int(not is_sorted), b""), result)
        self.assertEqual(b"disorder" in result.stderr, not is_sorted, result.stderr)

    def check_nearly_sorted(self, table, rows, file_of):
        """Has -c judge some rows of a table in their order, perhaps with two of them swapped."""
        rows = table.in_order(rows)
        if rows and self.chance(0.5):
            at = self.random.randrange(len(rows))
            rows[at : at + 2] = reversed(rows[at : at + 2])
        unique = self.chance(0.3)
        is_sorted = rows == table.in_order(rows, unique)
        self.check_order(file_of(rows), *table.flags, *["-u"] * unique, is_sorted=is_sorted)

    def same(self, actual, expected):
        """As assertEqual, but shows only where long outputs first differ."""
        if actual == expected:
            return
        at = len(os.path.commonprefix([actual, expected]))
        around = slice(max(0, at - SHOWN_BYTES), at + SHOWN_BYTES)
        self.fail(
            f"{len(actual)} bytes differ from the {len(expected)} expected at byte {at}:\n"
            f"  actual:   {actual[around]!r}\n  expected: {expected[around]!r}"
        )


class TrialTest(ProgramTest):
    def for_each(self, cases, check, *, on=None):
        """Calls `check(trial, case)` for each case, on each backend or on those in `on`."""

        def failure_of(item):
            (index, case), backend = item
            with tempfile.TemporaryDirectory() as folder:
                trial = Trial(folder, backend, seed=f"{self._testMethodName} {index}")
                try:
                    check(trial, case)
                except Exception as failure:
                    failure.add_note(f"last arguments: {trial.last_arguments}")
                    return failure
            return None

        work = list(itertools.product(enumerate(cases), on or backends()))
        with ThreadPoolExecutor() as pool:
            failures = list(pool.map(failure_of, work))
        for ((_, case), backend), failure in zip(work, failures, strict=True):
            if failure is not None:
                with self.subTest(repr(case)[:120], backend=backend):
                    raise failure
