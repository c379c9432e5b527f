"""A folder includes only from the rows above its own."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ROWS = [
    "gpusort",
    "base",
    "keys io codec plan",
    "format run",
    "layout",
    "backend table",
    "cpu gpu",
    "pipeline",
    "input",
    "output",
    "job",
    "files sorter cluster",
    "c_api",
]
OTHER_TESTS = {"bench", "faults", "fuzz", "install", "ray", "released", "support", "tools"}
ROW_OF = {folder: row for row, folders in enumerate(ROWS) for folder in folders.split()}


def includes(folder):
    for path in (ROOT / folder).rglob("*"):
        if path.suffix in {".hpp", ".cpp", ".cuh", ".cu", ".h"}:
            for name in re.findall(r'^#include ["<](.*)[">]', path.read_text(), re.MULTILINE):
                yield path, name


class Layers(unittest.TestCase):
    def test_sources_include_only_from_above(self):
        for path, name in includes("src"):
            own, used = path.relative_to(ROOT / "src").parts[0], name.split("/")[0]
            if used in ROW_OF and used != own:
                self.assertLess(ROW_OF[used], ROW_OF[own], f"{path} includes {name}")

    def test_every_folder_has_a_row_and_tests_mirror_them(self):
        def folders(parent):
            return {path.name for path in (ROOT / parent).glob("[a-z]*") if path.is_dir()}

        self.assertEqual(folders("src") | {"gpusort"}, set(ROW_OF))
        self.assertEqual(folders("tests") - folders("src"), OTHER_TESTS)

    def test_the_pipeline_knows_neither_resume_folders_nor_single_formats(self):
        for path, name in includes("src/pipeline"):
            self.assertNotRegex(name, r"resume|manifest|format/(csv|npy)/", path)

    def test_the_store_knows_neither_indexes_nor_resume_folders(self):
        for path, name in includes("src/run/store"):
            self.assertNotRegex(name, r"^run/(?!store/)", path)

    def test_cuda_stays_in_gpu_and_boost_in_tools(self):
        for path, name in includes("src"):
            self.assertFalse(name.startswith("boost"), path)
            if path.parent.name != "gpu":
                self.assertFalse(name.startswith(("cuda", "cub")), path)

    def test_public_headers_need_only_the_standard_library(self):
        for path, name in includes("include"):
            self.assertRegex(name, r"^(gpusort/.*|\w+|std\w+\.h)$", path)

    def test_tools_use_only_public_headers(self):
        for path, name in includes("tools"):
            self.assertEqual(ROW_OF.get(name.split("/")[0], 0), 0, f"{path} includes {name}")


if __name__ == "__main__":
    unittest.main()
