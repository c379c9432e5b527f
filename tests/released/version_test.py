"""A caller's find_package(gpusort 0.1) accepts every later release."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

VERSION_FILE = Path(os.environ["GPUSORT_BUILD_DIR"]) / "gpusortConfigVersion.cmake"


class Versions(unittest.TestCase):
    def finds(self, wanted, installed):
        """Asks the build's own version file, with `installed` in the place of its version."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        text = VERSION_FILE.read_text()
        current = re.search(r'set\(PACKAGE_VERSION "([\d.]+)"\)', text)[1]
        (folder / VERSION_FILE.name).write_text(text.replace(current, installed))
        (folder / "gpusortConfig.cmake").touch()
        (folder / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.25)\nproject(caller NONE)\n"
            f"find_package(gpusort {wanted} REQUIRED PATHS {folder} NO_DEFAULT_PATH)\n"
        )
        command = ["cmake", "-GNinja", "-S", folder, "-B", folder / "build"]
        return subprocess.run(command, capture_output=True, check=False).returncode == 0

    def test_later_releases_are_accepted(self):
        for installed in ("0.1.0", "0.2.0", "1.0.0"):
            self.assertTrue(self.finds("0.1", installed), installed)

    def test_earlier_releases_are_refused(self):
        self.assertFalse(self.finds("0.2", "0.1.0"))


if __name__ == "__main__":
    unittest.main()
