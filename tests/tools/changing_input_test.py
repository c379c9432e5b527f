"""An input that changes while it is read is an error, and one that is only renamed is not."""

import gzip
import os
import random
import shutil
import signal
import subprocess
import time
import unittest

from program import SORTER, TRACEABLE, ProgramTest
from steps import step

LINES = sorted(b"%016x\n" % random.Random(i).getrandbits(64) for i in range(60_000))
TEXT = b"".join(LINES)


def rewrite(path):
    """Changes a digit near the end, and then hides that as far as a program can."""
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(-100, os.SEEK_END)
        file.write(b"0")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path):
    shutil.copy2(path, path.with_name("copy"))
    path.with_name("copy").replace(path)


class ChangingInput(ProgramTest):
    def setUp(self):
        super().setUp()
        self.need_strace()
        self.write("in", TEXT)

    def disturbed(self, change, *arguments, call="pread64", when=6, at="in", **options):
        """Stops a sort at a call on the file `at`, has `change` act on "in", and lets it go on."""
        log = self.folder / "log"
        log.write_bytes(b"")
        tracer = ["strace", "-f", "-olog", f"-P{self.folder / at}", f"-etrace={call}"]
        tracer += [f"-einject={call}:signal=STOP:when={when}"]
        command = [*tracer, SORTER, "--backend=cpu", "--io=threads", "--parallel=1", *arguments]
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen(
            command, cwd=self.folder, start_new_session=True, env=TRACEABLE, **pipes, **options
        ) as process:
            while b"stopped by SIGSTOP" not in log.read_bytes():
                self.assertIsNone(process.poll(), "it ended before the call")
                time.sleep(0.01)
            change(self.folder / "in")
            while process.poll() is None:  # Each thread counts its own calls, and may stop too.
                os.killpg(process.pid, signal.SIGCONT)
                time.sleep(0.01)
            return process.returncode, process.stderr.read()

    def expect_error(self, outcome, naming=b"the file changed while it was read"):
        self.assertEqual(outcome[0], 2, outcome)
        self.assertIn(naming, outcome[1])
        self.assertNotIn("out", self.names())

    def test_rewritten_at_the_same_size(self):
        forms = (TEXT, gzip.compress(TEXT), TEXT.decode().encode("utf-16"))
        for data in forms:
            for flags in (["-o", "out"], ["-m", "-o", "out"], ["-c"]):
                with self.subTest(flags=flags, size=len(data)):
                    self.write("in", data)
                    self.expect_error(self.disturbed(rewrite, *flags, "in", when=2))

    def test_inherited_descriptor(self):
        with (self.folder / "in").open("rb") as file:
            self.expect_error(self.disturbed(rewrite, "-o", "out", when=2, stdin=file))

    def test_replaced_before_it_is_opened_again(self):
        self.write("first", TEXT)
        for data in (TEXT, b""):
            self.write("in", data)
            outcome = self.disturbed(replace, "first", "in", "-o", "out", at="first", when=1)
            self.expect_error(outcome, b"in: the file was replaced")

    def test_resume_keeps_no_runs_of_it(self):
        job = ("in", "-o", "out", "--resume=kept", "--run-size=16K")
        self.expect_error(self.disturbed(rewrite, *job, when=40))
        self.assertEqual(list((self.folder / "kept").iterdir()), [])

    def test_task_publishes_no_receipt(self):
        job = ("in", "-o", "out")
        outcome = self.disturbed(rewrite, *job, "--run-size=16K", *step("runs", 0, 2), when=20)
        self.expect_error(outcome)
        self.assertEqual(list(self.folder.glob("work/*/*/runs-*")), [])

    def test_other_changes_of_the_ctime_are_harmless(self):
        changes = {
            "chmod": lambda path: path.chmod(0o400),
            "link": lambda path: path.with_name("link").hardlink_to(path),
            "rename": lambda path: path.rename(path.with_name("renamed")),
            "unlink": lambda path: path.unlink(),
        }
        for name, change in changes.items():
            with self.subTest(name):
                (self.folder / "in").unlink(missing_ok=True)
                self.write("in", TEXT)
                outcome = self.disturbed(change, "in", "-o", "out", "--run-size=16K", when=20)
                self.assertEqual((outcome, self.read("out")), ((0, b""), TEXT))

    def test_a_time_in_the_future_is_not_awaited(self):
        os.utime(self.folder / "in", (2**32, 2**32))
        self.assertEqual(self.sort("in"), TEXT)


if __name__ == "__main__":
    unittest.main()
