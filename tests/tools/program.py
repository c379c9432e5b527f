"""Running the built programs from a test."""

import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["GPUSORT_BUILD_DIR"]).resolve()
SORTER = BUILD / "gpusort-ext"
SANITIZED = bool(os.environ.get("GPUSORT_SANITIZE"))
# ctest runs a script once for each backend. Without this variable, one run covers both.
ONLY_BACKEND = os.environ.get("GPUSORT_TEST_BACKEND")
SKIPPED = 77  # The SKIP_RETURN_CODE in tests/CMakeLists.txt.

# Each script is a Slurm job of its own, so that other tests do not shrink its default budget.
os.environ |= {"SLURM_JOB_ID": f"test-{os.getpid()}", "SLURM_MEM_PER_NODE": "2048"}
# Under the name sort, the program follows the locale.
for variable in [name for name in os.environ if name == "LANG" or name.startswith("LC_")]:
    del os.environ[variable]
# The environment for a program under strace, where LeakSanitizer cannot work.
TRACEABLE = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}


@functools.cache
def has_gpu():
    probe = subprocess.run(
        [SORTER, "--backend=gpu"], input=b"a\n", capture_output=True, check=False
    )
    if probe.returncode != 0:
        assert "GPUSORT_REQUIRE_GPU" not in os.environ, probe.stderr
        print(f"The GPU half is skipped: {probe.stderr.decode().strip()}", file=sys.stderr)
    return probe.returncode == 0


def mixed_backends():
    """The backends to draw from, for a test that mixes them within one sort."""
    return ["cpu", "gpu"] if ONLY_BACKEND != "cpu" and has_gpu() else ["cpu"]


def backends():
    """The backends that a test repeats itself on."""
    return [ONLY_BACKEND] if ONLY_BACKEND else mixed_backends()


if ONLY_BACKEND == "gpu" and not has_gpu():
    sys.exit(SKIPPED)


class ProgramTest(unittest.TestCase):
    """Each test works in an empty folder of its own."""

    allows_notes = False

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, data):
        (self.folder / name).write_bytes(data)

    def read(self, name):
        return (self.folder / name).read_bytes()

    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def run_sorter(self, *arguments, data=b"", program=(SORTER,), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        if "stdin" not in options:
            options["input"] = data
        return subprocess.run(
            [*program, *arguments], cwd=self.folder, check=False, timeout=300, **options
        )

    def need_strace(self):
        if not shutil.which("strace") or self.run_sorter(program=("strace", "true")).returncode:
            self.skipTest("strace cannot be used")

    def sort(self, *arguments, **options):
        """Returns the output of a sort that must succeed in silence, or with notes if allowed."""
        result = self.run_sorter(*arguments, **options)
        said = (
            re.sub(rb"gpusort-ext: note: .*\n", b"", result.stderr)
            if self.allows_notes
            else result.stderr
        )
        self.assertEqual((result.returncode, said), (0, b""), arguments)
        return result.stdout

    def refused(self, *arguments, naming, **options):
        """Expects status 2, and one line of error that holds `naming`."""
        result = self.run_sorter(*arguments, **options)
        self.assertEqual(result.returncode, 2, (arguments, result.stderr))
        self.assertRegex(result.stderr, rb"\Agpusort-ext: [^\n]+\n\Z", arguments)
        self.assertIn(naming.encode(), result.stderr, arguments)
