"""Tests gpusort-floor, found in the folder GPUSORT_BUILD_DIR."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

FLOOR = Path(os.environ["GPUSORT_BUILD_DIR"]) / "gpusort-floor"


class FloorTest(unittest.TestCase):
    def test_the_floor_is_a_read_plus_a_write_and_leaves_no_trace(self) -> None:
        data = os.urandom(3_000_001)
        for root in filter(os.path.isdir, ("/dev/shm", tempfile.gettempdir())):
            with self.subTest(root), tempfile.TemporaryDirectory(dir=root) as folder:
                source = Path(folder, "input")
                source.write_bytes(data)
                floor = json.loads(
                    subprocess.check_output([FLOOR, "--slice", "1M", source, folder])
                )
                steps = floor["read"], floor["write"]
                self.assertEqual(floor["bytes"], len(data))
                self.assertAlmostEqual(
                    floor["seconds"], sum(step["best"]["seconds"] for step in steps), places=3
                )
                for step in steps:
                    finalists = [trial["method"] for trial in step["trials"][:2]]
                    self.assertIn(step["best"]["method"], finalists)
                self.assertEqual(list(Path(folder).iterdir()), [source])
                self.assertEqual(source.read_bytes(), data)

    def test_a_missing_folder_is_an_error(self) -> None:
        done = subprocess.run([FLOOR, __file__, "/no/folder"], capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertRegex(done.stderr, r"\Agpusort-floor: /no/folder: .+\n\Z")


if __name__ == "__main__":
    unittest.main()
