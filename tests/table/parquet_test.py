"""Runs table_files.py on each backend, with the Python that scripts/test gave pyarrow."""

import sys

from launch import BUILD, SKIPPED, backends, launch

if __name__ == "__main__":
    if not (BUILD / "libgpusort-arrow.so").exists():
        print("the module for Parquet is not built; scripts/test builds it", file=sys.stderr)
        sys.exit(SKIPPED)
    launch("table_files.py", backends())
