"""Runs a script with a Python that has pyarrow."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOOLS = HERE.parent / "tools"
sys.path.insert(0, str(TOOLS))

from program import BUILD, SANITIZED, SKIPPED, backends  # noqa: E402

__all__ = ["BUILD", "SANITIZED", "SKIPPED", "backends", "launch"]


def launch(script, each_backend):
    python = HERE.parents[1] / "build/pyarrow/bin/python"
    if importlib.util.find_spec("pyarrow"):
        python = Path(sys.executable)
    if not python.exists():
        print("pyarrow is missing; scripts/test installs it", file=sys.stderr)
        sys.exit(SKIPPED)
    for backend in each_backend:
        environment = os.environ | {"GPUSORT_TEST_BACKEND": backend, "PYTHONPATH": str(TOOLS)}
        subprocess.run([python, HERE / script, *sys.argv[1:]], env=environment, check=True)
