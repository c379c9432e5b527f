"""The fields that 0.1 wrote as JSON keep their names and types. Later releases may add others."""

import json
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tools"))

from program import ProgramTest

COUNTS = "records_in records_out bytes_in bytes_out runs merge_passes spill_bytes_written"
COUNTS += " spill_bytes_read peak_host_bytes peak_gpu_bytes"
STAGE = {"busy": float, "waiting": float, "overlapped": float}
STAGES = dict.fromkeys(
    ("read", "upload", "kernels", "download", "checksum", "codec", "write"), STAGE
)
PHASE = {"seconds": float, "read_and_write": float, "all_busy": float, "stages": STAGES}
STATS = dict.fromkeys(COUNTS.split(), int) | {
    "backend": str,
    "io": str,
    "worker_batches": list,
    "seconds": float,
    "bottleneck": str,
    "stages": STAGES,
    "phases": dict.fromkeys(("start", "input", "merge", "output"), PHASE),
}
STEP = {"parts": int, "missing": list}
STATUS = {"finished": bool, "input_bytes": int, "runs": STEP, "merge": STEP}


class Reports(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in", b"b\na\n" * 500)

    def assert_fields(self, actual, expected):
        for name, kind in expected.items():
            self.assertIn(name, actual)
            if isinstance(kind, dict):
                self.assert_fields(actual[name], kind)
            else:
                self.assertIs(type(actual[name]), kind, name)

    def test_stats(self):
        spill = ("--run-size=100b", "--run-memory=0", "-T.")
        self.assert_fields(json.loads(self.sort("in", "-oout", *spill, "--stats=-")), STATS)

    def test_status(self):
        self.assert_fields(
            json.loads(self.sort("in", "-oout", "--work=w", "--step=status")), STATUS
        )


if __name__ == "__main__":
    unittest.main()
