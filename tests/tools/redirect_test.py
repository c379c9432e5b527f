"""An output that the shell has opened is written at full speed, and as `write` would leave it."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from program import SORTER
from trials import TrialTest

# Enough for the sort to write at offsets.
LINES = [b"%0999d\n" % i for i in range(20_000)]
SORTED = b"".join(LINES)
FOLDERS = [None, *["/dev/shm"] * os.access("/dev/shm", os.W_OK)]
LONGER = b"old" * 10_000_000

# Each script, what `out` holds before it, and what must be there afterwards.
SCRIPTS = (
    ('"$@" >"$out"', b"old", SORTED),
    ('"$@" >>"$out"', b"old", b"old" + SORTED),
    ('{ echo head; "$@"; echo tail; } >"$out"', b"", b"head\n" + SORTED + b"tail\n"),
    ('{ "$@"; "$@" --run-size=3M --verify; } >"$out"', b"", SORTED * 2),
    ('{ printf x; "$@"; printf y; } 1<>"$out"', LONGER, b"x" + SORTED + b"y" + LONGER[20_000_002:]),
    ('{ printf x; "$@" | "$1" -m; printf y; } >"$out"', b"", b"x" + SORTED + b"y"),
    ('"$@" --output-compression=zstd >"$out.zst"; zstd -qdf --rm "$out.zst"', b"", SORTED),
)


class Redirects(TrialTest):
    def test_the_file_and_its_offset_are_as_after_plain_writes(self):
        def check(trial, case):
            (script, before, after), parent = SCRIPTS[case[0]], case[1]
            trial.write("in", b"".join(reversed(LINES)))
            with tempfile.TemporaryDirectory(dir=parent) as folder:
                out = Path(folder) / "out"
                out.write_bytes(before)
                trial.sort("in", program=("sh", "-ec", f"out={out}; {script}", "sh", SORTER))
                trial.same(out.read_bytes(), after)

        self.for_each([(i, folder) for i in range(len(SCRIPTS)) for folder in FOLDERS], check)

    def test_a_failure_leaves_no_padding(self):
        def check(trial, parent):
            trial.write("in", SORTED + b"0\n" + SORTED)
            with tempfile.TemporaryFile(dir=parent, buffering=0) as out:
                out.write(b"head\n")
                result = trial.run_sorter("-m", "--verify", "in", stdout=out)
                trial.assertEqual(result.returncode, 2)
                out.seek(0)
                left = out.read()
                trial.assertTrue(left.startswith(b"head\n") and SORTED.startswith(left[5:]))

        self.for_each(FOLDERS, check)

    def test_messages_that_share_the_file_are_not_overwritten(self):
        def check(trial, _):
            trial.write("in", SORTED)
            with open(trial.folder / "out", "wb") as out:
                trial.run_sorter("--progress", "in", stdout=out, stderr=subprocess.STDOUT)
            messages = re.compile(rb"gpusort-ext: .*\n")
            trial.assertRegex(trial.read("out")[:100], messages)
            trial.same(messages.sub(b"", trial.read("out")), SORTED)

        self.for_each([None], check)


if __name__ == "__main__":
    unittest.main()
