"""Runs against_pyarrow.py on each backend, with the Python that scripts/test gave pyarrow."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

from program import SANITIZED, SKIPPED, backends  # noqa: E402


def main():
    python = HERE.parents[1] / "build/pyarrow/bin/python"
    if importlib.util.find_spec("pyarrow"):
        python = Path(sys.executable)
    if not python.exists():
        print("pyarrow is missing; scripts/test installs it", file=sys.stderr)
        sys.exit(SKIPPED)
    if SANITIZED:  # Python is not built with ASan, whose runtime must come first.
        # It looks for the C++ runtime as it starts, and pyarrow may bring a newer one than ours.
        asan = subprocess.check_output(["g++", "-print-file-name=libasan.so"], text=True).strip()
        os.environ |= {"LD_PRELOAD": f"{asan} libstdc++.so.6", "ASAN_OPTIONS": "detect_leaks=0"}
    for backend in backends():
        environment = os.environ | {"GPUSORT_TEST_BACKEND": backend}
        subprocess.run([python, HERE / "against_pyarrow.py"], env=environment, check=True)


if __name__ == "__main__":
    main()
