"""The public types have their members in the headers, so they may change only with the soname.

With --record, this first adds the types that are not yet recorded for the build's soname.
"""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from public_types import describe

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
LIBRARY = Path(os.environ["GPUSORT_BUILD_DIR"]) / "src/libgpusort.so"
RECORD = "run GPUSORT_BUILD_DIR=build python3 tests/released/abi_test.py --record"


def record_path():
    headers = subprocess.check_output(["objdump", "--private-headers", LIBRARY], text=True)
    soname = re.search(r"SONAME +(\S+)", headers)[1]
    return HERE / "abi" / f"{soname}.txt"


def read_record(path):
    lines = path.read_text().splitlines() if path.exists() else []
    return dict(line.split(" = ") for line in lines)


def record():
    path = record_path()
    facts = describe(INCLUDE) | read_record(path)
    path.write_text("".join(f"{name} = {value}\n" for name, value in sorted(facts.items())))


class Abi(unittest.TestCase):
    def test_the_public_types_change_only_with_the_soname(self):
        path = record_path()
        recorded, current = read_record(path), describe(INCLUDE)
        changes = "".join(
            f"\n{name}\n  was: {value}\n  now: {current.get(name, 'gone')}"
            for name, value in recorded.items()
            if current.get(name) != value
        )
        if changes:
            self.fail(
                f"These changes break programs that were linked with {path.stem}. Undo them, or "
                f"take a new soname: raise the minor version in CMakeLists.txt, build, and {RECORD}"
                f". If {path.stem} was never released, remove {path} and record it again.{changes}"
            )
        if unrecorded := sorted(current.keys() - recorded.keys()):
            self.fail(f"{path.name} lacks {', '.join(unrecorded[:3])}; {RECORD}")


if __name__ == "__main__":
    if "--record" in sys.argv:
        sys.argv.remove("--record")
        record()
    unittest.main()
