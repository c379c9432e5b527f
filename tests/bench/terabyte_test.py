"""gpusort-terabyte and bench/shapes, at a tiny size."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["GPUSORT_BUILD_DIR"]).resolve()
ROOT = Path(__file__).resolve().parents[2]


class ScaleTest(unittest.TestCase):
    def test_the_records_are_spilled_compressed_and_checked(self):
        flags = ["--size", "40000100", "--memory", "16M", "--backend", "cpu"]
        with tempfile.TemporaryDirectory() as folder:
            command = [BUILD / "gpusort-terabyte", *flags, "--temp-dir", folder]
            text = subprocess.check_output(command, text=True)
        stats = json.loads(text[text.index("{") : text.rindex("}") + 1])
        self.assertEqual((stats["records_out"], stats["run_codec"]), (400_001, "zstd"))
        self.assertGreater(stats["runs"], 2)
        self.assertTrue(text.endswith("The order, the hash and the caps hold.\n"))

    def test_every_shape_is_measured_under_both_budgets(self):
        flags = ["--build-dir", BUILD, "--megabytes", "1", "--repeat", "1"]
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, ROOT / "bench/shapes", *flags, "--folder", folder]
            table = subprocess.check_output(command, text=True)
        self.assertEqual((table.count("`-S 4G`"), table.count("`-S 16M`")), (8, 8))


if __name__ == "__main__":
    unittest.main()
