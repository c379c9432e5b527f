"""Which backends scripts/run builds, on machines that a fake nvcc and nvidia-smi describe."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CUDA_12 = ("12.4", "50 60 70 75 80 86 89 90")
CUDA_13 = ("13.0", "75 80 86 87 88 89 90 100 110 103 120 121")

# A project that compiles nothing. Its gpusort-ext prints what cmake/Cuda.cmake has chosen.
PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(choice LANGUAGES NONE)
macro(enable_language)
endmacro()
macro(find_package)
endmacro()
set(GPUSORT_CUDA ON)
include(cmake/Cuda.cmake)
file(CONFIGURE OUTPUT choice
  CONTENT "#!/bin/sh\\necho '${GPUSORT_HAS_CUDA} ${CMAKE_CUDA_ARCHITECTURES}'")
add_custom_target(gpusort-gen)
add_custom_target(gpusort-ext COMMAND install choice gpusort-ext)
"""


class CudaChoice(unittest.TestCase):
    def set_up_machine(self, toolkit, cards):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("cmake", "scripts"):
            shutil.copytree(ROOT / name, self.folder / name)
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        release, codes = toolkit
        fakes = {
            "nvcc": f"[ $1 = --version ] && echo release {release} || printf 'sm_%s\\n' {codes}",
            "nvidia-smi": f"printf '%s\\n' {cards}",
            "dpkg-query": "echo installed",
        }
        (self.folder / "bin").mkdir()
        for name, script in fakes.items():
            (self.folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / "bin" / name).chmod(0o755)

    def build(self, **variables):
        """Returns whether there is a GPU backend and its architectures, and the messages."""
        result = subprocess.run(
            [self.folder / "scripts/run", "--version"],
            env={"PATH": f"{self.folder}/bin:{os.environ['PATH']}", **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.strip(), result.stderr

    def test_each_card_gets_an_architecture_that_nvcc_has_or_a_note(self):
        for toolkit, cards, expected, has_note in (
            (CUDA_13, "9.0", "ON 90", False),
            (CUDA_12, "7.0", "ON 70", False),
            (CUDA_13, "7.0 7.0", "OFF", True),
            (CUDA_13, "7.0 12.0 8.0 8.0", "ON 80;120", True),
            (CUDA_12, "12.0 9.0", "ON 90", False),
            (CUDA_13, "11.5", "ON 110", False),
            (CUDA_13, "'Failed to initialize NVML, version 580.95'", "ON 75", False),
            (("11.8", "70"), "7.0", "OFF", False),
        ):
            with self.subTest(toolkit=toolkit[0], cards=cards):
                self.set_up_machine(toolkit, cards)
                choice, messages = self.build()
                self.assertEqual(choice, expected)
                self.assertEqual("CUDA 12" in messages, has_note, messages)

    def test_architectures_that_are_asked_for_stand(self):
        self.set_up_machine(CUDA_13, "7.0")
        self.assertEqual(self.build(CUDAARCHS="90")[0], "ON")

    def test_a_card_that_is_too_old_is_configured_once(self):
        self.set_up_machine(CUDA_13, "7.0")
        self.build()
        self.assertEqual(self.build(), ("OFF", ""))

    def test_an_nvcc_that_is_named_later_is_configured_once(self):
        self.set_up_machine(CUDA_13, "7.0")
        self.build()
        cache = self.folder / "build/CMakeCache.txt"
        nvcc = str(self.folder / "bin/nvcc")
        cache.write_text(cache.read_text().replace(nvcc, "GPUSORT_NVCC-NOTFOUND"))
        self.assertIn("CUDA 12", self.build(CUDACXX=nvcc)[1])
        self.assertEqual(self.build(CUDACXX=nvcc), ("OFF", ""))


if __name__ == "__main__":
    unittest.main()
