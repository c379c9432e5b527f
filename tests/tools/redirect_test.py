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

    def test_dropped_blank_rows_leave_no_gap(self):
        def check(trial, parent):
            rows = SORTED.replace(b"\n", b",v\n")
            trial.write("in", b"k,v\n" + rows + b"\n" * 5000)
            with tempfile.TemporaryFile(dir=parent, buffering=0) as out:
                trial.run_sorter("--by=k:text", "in", stdout=out)
                out.write(b"tail")
                out.seek(0)
                trial.same(out.read(), b"k,v\n" + rows + b"tail")

        self.for_each(FOLDERS, check)

    def test_sorts_that_share_the_descriptor_lose_nothing(self):
        def check(trial, case):
            flags, parent = case
            size = 20_000_003
            for letter in "abc":
                trial.write(letter, (letter * 999 + "\n").encode() * 20_000 + b"zz\n")
            with tempfile.TemporaryFile(dir=parent) as out:
                script = 'for name in a b c; do "$@" $name & done; wait'
                trial.run_sorter(*flags, program=("sh", "-c", script, "sh", SORTER), stdout=out)
                out.seek(0)
                left = out.read()
            counts = [left.count(byte) for byte in b"abcz\n"]
            trial.assertEqual((len(left), counts), (3 * size, [19_980_000] * 3 + [6, 60_003]))

        flags = ((), ("-m",), ("-m", "-S16M"))
        self.for_each([(each, folder) for each in flags for folder in FOLDERS], check)

    def test_a_write_between_two_rounds_of_a_merge_is_kept(self):
        def check(trial, parent):
            with tempfile.TemporaryFile(dir=parent, buffering=0) as out:
                command = [SORTER, "--backend=cpu", "-m"]
                with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out) as merge:
                    for digit in b"123":
                        merge.stdin.write((bytes([digit]) * 998 + b"\n") * 20_000)
                        out.write(b"other")
                trial.assertEqual(merge.returncode, 0)
                out.seek(0)
                left = out.read()
            trial.assertEqual(left.count(b"other"), 3)
            ours = b"".join((bytes([digit]) * 998 + b"\n") * 20_000 for digit in b"123")
            trial.same(left.replace(b"other", b""), ours)

        self.for_each(FOLDERS, check)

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
            with (trial.folder / "out").open("wb") as out:
                trial.run_sorter("--progress", "in", stdout=out, stderr=subprocess.STDOUT)
            messages = re.compile(rb"gpusort-ext: .*\n")
            trial.assertRegex(trial.read("out")[:100], messages)
            trial.same(messages.sub(b"", trial.read("out")), SORTED)

        self.for_each([None], check)


if __name__ == "__main__":
    unittest.main()
