"""The small cases in *_cases.json: as they are and with one record to a run, on each backend.

Each character of an input, an output or a file is one byte.
"""

import itertools
import json
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from program import SORTER, backends


def as_bytes(text):
    return text.encode("latin-1")


def outcome(case, flags):
    """Returns the exit status, the output and the files that the case looks at."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in case.get("files", {}).items():
            Path(folder, name).write_bytes(as_bytes(text))
        command = [SORTER, *flags, *case["args"]]
        result = subprocess.run(
            command, input=as_bytes(case["input"]), cwd=folder, capture_output=True, check=False
        )
        files = {
            name: Path(folder, name).read_text("latin-1") for name in case.get("expected_files", {})
        }
    return (result.returncode, result.stdout.decode("latin-1"), files), result.stderr


class Cases(unittest.TestCase):
    def test_every_case(self):
        paths = sorted(Path(__file__).parent.glob("*_cases.json"))
        cases = [case for path in paths for case in json.loads(path.read_text())]
        self.assertGreater(len(cases), 70)
        settings = [
            (f"--backend={backend}", *size)
            for backend in backends()
            for size in ((), ("--run-size=1b",))
        ]
        work = list(itertools.product(cases, settings))
        with ThreadPoolExecutor() as pool:
            outcomes = list(pool.map(lambda item: outcome(*item), work))
        for (case, flags), (actual, errors) in zip(work, outcomes, strict=True):
            with self.subTest(case["name"], flags=flags):
                expected = (case["exit"], case["expected"], case.get("expected_files", {}))
                self.assertEqual(actual, expected, errors)
                self.assertIn(as_bytes(case.get("stderr_has", "")), errors)


if __name__ == "__main__":
    unittest.main()
