"""Each flag, letter, choice and abbreviation in flags.txt keeps its meaning."""

import os
import re
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

SORTER = Path(os.environ["GPUSORT_BUILD_DIR"]).resolve() / "gpusort-ext"
TABLE = Path(__file__).with_name("flags.txt")
HEAD = re.compile(r"--([^\s=]+)(?:=(\S+))?(?: -(\w))?(?: ([^-]\S*))?")
PRELUDE = """
s() { "$SORTER" "$@"; }
t() { s "$FLAG" ${VALUE:+"$VALUE"} "$@"; }
p() { printf '%s\\n' "$@"; }
p b c a > in
JOB='in -o out --work w'
PLAN='--dry-run --input-size 10G'
SPILL='--run-size 50K --run-memory 0 -T . -o out --stats -'
"""
# A later release may add such notes.
NOTE_ON_A_COLUMN = ": note: standard input: column "


def abbreviations(word):
    """Of "re[verse]", all from "re" to "reverse"."""
    shortest, _, rest = word.removesuffix("]").partition("[")
    return [shortest + rest[:length] for length in range(len(rest) + 1)]


class Row(NamedTuple):
    names: list
    choices: list
    letter: str | None
    value: str | None
    script: str
    expected: str

    def spellings(self):
        """The flag and its separate value, in each way that is run through the script."""
        if self.choices:
            forms = [f"--{self.names[-1]}={choice}" for choice in self.choices]
            return [(form, "") for form in {*forms, f"--{self.names[0]}={self.choices[0]}"}]
        forms = {f"--{self.names[0]}", f"--{self.names[-1]}"}
        forms |= {f"-{self.letter}"} if self.letter else set()
        return [(form, self.value or "") for form in forms]


def read_rows():
    for line in TABLE.read_text().splitlines():
        if line and not line.startswith("#"):
            head, script, expected = line.split(" :: ")
            name, choice, letter, value = HEAD.fullmatch(head).groups()
            choices = abbreviations(choice) if choice else []
            yield Row(abbreviations(name), choices, letter, value, script, expected)


def output_of(command, **variables):
    """Both streams, with single spaces between words."""
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"SORTER": str(SORTER), "CUDA_VISIBLE_DEVICES": ""} | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    lines = result.stdout.decode(errors="replace").splitlines()
    return " ".join(" ".join(line for line in lines if NOTE_ON_A_COLUMN not in line).split())


class ReleasedFlags(unittest.TestCase):
    def setUp(self):
        self.rows = list(read_rows())
        self.assertGreaterEqual(len({row.names[-1] for row in self.rows}), 66)
        self.pool = self.enterContext(ThreadPoolExecutor())

    def test_each_flag_letter_and_choice_does_what_it_did(self):
        def run(case):
            row, (flag, value) = case
            return output_of(["bash", "-c", PRELUDE + row.script], FLAG=flag, VALUE=value)

        cases = [(row, spelling) for row in self.rows for spelling in row.spellings()]
        for (row, spelling), output in zip(cases, self.pool.map(run, cases), strict=True):
            with self.subTest(spelling):
                self.assertRegex(output, rf"\A(?:{row.expected})\Z", row.script)

    def test_each_abbreviation_names_the_flag_that_it_did(self):
        """A flag that lacks its value, or has a wrong one or one too many, is refused by name."""
        cases = {
            (f"--{name}" if row.value else f"--{name}=?", row.names[-1])
            for row in self.rows
            for name in row.names
        }
        outputs = self.pool.map(lambda case: output_of([SORTER, case[0]]), cases)
        for (argument, name), output in zip(cases, outputs, strict=True):
            with self.subTest(argument):
                self.assertRegex(output, rf"\Agpusort-ext: (option ')?--{name}[':]")
                self.assertNotRegex(output, "ambiguous")


if __name__ == "__main__":
    unittest.main()
