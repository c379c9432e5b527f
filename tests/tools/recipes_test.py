"""Each command of docs/recipes.md prints what the page shows."""

import os
import re
import unittest
from pathlib import Path

from program import BUILD, ProgramTest

PAGE = Path(__file__).parents[2] / "docs/recipes.md"


class Recipes(ProgramTest):
    def test_every_command(self):
        shown = re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", PAGE.read_text(), re.MULTILINE)
        self.assertGreater(len(shown), 10)
        environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
        for command, output in shown:
            printed = self.sort(command, program=("sh", "-c"), env=environment)
            self.assertEqual(printed.decode(), output, command)


if __name__ == "__main__":
    unittest.main()
