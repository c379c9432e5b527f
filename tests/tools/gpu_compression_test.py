"""Outputs that nvCOMP compresses are what zstd and gzip read. They need a GPU and that library."""

import ctypes
import json
import os
import random
import subprocess
import sys
import unittest

from program import SKIPPED, backends
from steps import run_all
from trials import TrialTest

GPU_CAP = "--gpu-memory=8G"  # Beside other tests, the default may be too small for nvCOMP.
PROGRAMS = {"zst": "zstd", "gz": "gzip"}
NUMBERS = [b"chr%d\t%d\n" % (i % 23, i * 7919 % 10_000_019) for i in range(400_000)]
NOISE = random.Random(1).randbytes(3_000_000)
RECORDS = [NOISE[at : at + 100] for at in range(0, len(NOISE), 100)]
# Each input's flags and records.
INPUTS = {
    "text": ([], NUMBERS),
    "noise": (["--record-size=100"], RECORDS),
    "one byte": ([], [b"\n"]),
    "nothing": ([], []),
}


def has_nvcomp():
    try:
        return bool(ctypes.CDLL("libnvcomp.so.5"))
    except OSError:
        assert "GPUSORT_REQUIRE_NVCOMP" not in os.environ
        return False


def sort_to(trial, suffix, name, *more):
    """Checks the output, and returns its size and who has compressed it."""
    flags, records = INPUTS[name]
    trial.write("in", b"".join(records))
    trial.sort(*flags, *more, GPU_CAP, "--stats=stats", "in", f"-oout.{suffix}")
    stored = trial.read(f"out.{suffix}")
    expected = b"".join(sorted(records))
    trial.same(subprocess.check_output([PROGRAMS[suffix], "-dc"], input=stored), expected)
    trial.same(trial.sort(*flags, "--backend=cpu", "-m", f"out.{suffix}"), expected)
    return len(stored), json.loads(trial.read("stats"))["output_compressor"]


class Compressors(TrialTest):
    def test_each_way_to_sort(self):
        def check(trial, case):
            suffix, name, flags = case
            size, compressor = sort_to(trial, suffix, name, *flags)
            trial.assertEqual(compressor, "nvcomp" if trial.backend == "gpu" else "host")
            trial.assertLess(size, len(trial.read("in")) * 1.002 + 100)

        ways = (["--verify"], ["--run-size=1M", "--resume=kept"], ["-S64M"])
        cases = [(suffix, name, []) for suffix in PROGRAMS for name in INPUTS]
        self.for_each(cases + [(suffix, "text", way) for suffix in PROGRAMS for way in ways], check)

    def test_a_level_keeps_the_host_and_the_plan_says_so(self):
        def check(trial, suffix):
            trial.assertEqual(sort_to(trial, suffix, "text", "--compression-level=3")[1], "host")
            usual = "nvcomp" if trial.backend == "gpu" else "host"
            for flags, compressor in (([], usual), (["--compression-level=3"], "host")):
                plan = trial.sort("--dry-run", GPU_CAP, *flags, "in", f"-oout.{suffix}")
                trial.assertRegex(plan.decode(), rf"compressor: +{compressor}")

        self.for_each(PROGRAMS, check)

    def test_a_pipe_and_a_merge(self):
        def check(trial, program):
            data = b"".join(sorted(NUMBERS))
            stored = trial.sort("-m", GPU_CAP, f"--output-compression={program}", data=data)
            trial.same(subprocess.check_output([program, "-dc"], input=stored), data)

        self.for_each(PROGRAMS.values(), check)

    def test_the_steps_of_a_cluster(self):
        def check(trial, suffix):
            trial.write("in", b"".join(NUMBERS))
            run_all(trial, 2, 2, GPU_CAP, "--verify", "in", f"-oout.{suffix}")
            stored = trial.read(f"out.{suffix}")
            plain = subprocess.check_output([PROGRAMS[suffix], "-dc"], input=stored)
            trial.same(plain, b"".join(sorted(NUMBERS)))

        self.for_each(PROGRAMS, check)


if __name__ == "__main__":
    if "gpu" in backends() and not has_nvcomp():
        print("nvCOMP is not installed", file=sys.stderr)
        sys.exit(SKIPPED)
    unittest.main()
