"""Runs against_pyarrow.py on each backend, with the Python that scripts/test gave pyarrow."""

import os
import subprocess

from launch import SANITIZED, backends, launch

if __name__ == "__main__":
    if SANITIZED:  # Python is not built with ASan, whose runtime must come first.
        # It looks for the C++ runtime as it starts, and pyarrow may bring a newer one than ours.
        asan = subprocess.check_output(["g++", "-print-file-name=libasan.so"], text=True).strip()
        os.environ |= {"LD_PRELOAD": f"{asan} libstdc++.so.6", "ASAN_OPTIONS": "detect_leaks=0"}
    launch("against_pyarrow.py", backends())
