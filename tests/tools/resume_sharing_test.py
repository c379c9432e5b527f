"""--resume where others reach its files: a second client, and damage between attempts."""

import gzip
import os
import random
import signal
import subprocess
import time
import unittest

import numpy as np
from mounts import MountTest
from program import SORTER

DRAW = random.Random(1)
LINES = [b"%x %d\n" % (DRAW.getrandbits(40), i) for i in range(150_000)]
SORTED = b"".join(sorted(LINES))
JOB = ("in", "-oout", "--resume=state", "--run-size=200K", "--backend=cpu")


class SharingTest(MountTest):
    def setUp(self):
        super().setUp()
        self.files = self.folder / "files"
        self.files.mkdir()
        (self.files / "in").write_bytes(b"".join(LINES))

    def start(self, client, *arguments, before=()):
        command = [*before, SORTER, *arguments]
        sort = self.enterContext(subprocess.Popen(command, cwd=client, stderr=subprocess.PIPE))
        self.addCleanup(sort.kill)
        return sort

    def partial(self):
        return next(self.files.glob(".gpusort-partial-*"), None)

    def pause_in_output(self, sort, size=300_000):
        while self.partial() is None or self.partial().stat().st_size < size:
            self.assertIsNone(sort.poll())
            time.sleep(0.0005)
        sort.send_signal(signal.SIGSTOP)


class TwoClients(SharingTest):
    ANOTHER_MACHINE = ("unshare", "--net")  # It sees none of this one's MachineLocks.
    SHARED_LOCKS = ("--multithreaded", "--enable-lock-forwarding")

    def test_the_second_is_refused(self):
        for options, before in (((), ()), (self.SHARED_LOCKS, self.ANOTHER_MACHINE)):
            with self.subTest(options=options):
                self.setUp()
                clients = [self.mount_bindfs(name, "files", *options) for name in "ab"]
                first = self.start(clients[0], *JOB)
                self.pause_in_output(first)
                second = self.start(clients[1], *JOB, before=before)
                self.assertIn(b"in use by another sort", second.communicate()[1])
                first.send_signal(signal.SIGCONT)
                self.assertEqual(first.communicate()[1], b"")
                self.assertTrue(self.read("files/out") == SORTED)
                self.assertEqual(list((self.files / "state").iterdir()), [])

    def test_where_no_lock_reaches_the_first_gives_way(self):
        clients = [self.mount_bindfs(name, "files") for name in "ab"]
        first = self.start(clients[0], *JOB)
        self.pause_in_output(first)
        [first_lock] = self.files.glob("state/gpusort.lock-*")
        second = self.start(clients[1], *JOB, before=self.ANOTHER_MACHINE)
        while first_lock.exists():
            self.assertIsNone(second.poll())
        time.sleep(0.01)
        second.kill()
        first.send_signal(signal.SIGCONT)
        self.assertEqual(first.wait(), 2)
        self.assertFalse((self.files / "out").exists())
        self.assertEqual(self.start(clients[0], *JOB).wait(), 0)
        self.assertTrue(self.read("files/out") == SORTED)


class DamagedOutput(SharingTest):
    def damage_and_resume(self, *flags):
        with self.partial().open("r+b") as partial:
            os.pwrite(partial.fileno(), bytes(4096), 8192)
        sort = self.start(self.files, *flags)
        self.assertIn(b"starting over", sort.communicate()[1])
        self.assertEqual((sort.returncode, self.partial()), (0, None))
        return self.read("files/out")

    def kill_at_rename(self, *flags):
        self.need_strace()
        tracer = ("strace", "-f", "-o/dev/null", "-einject=rename:signal=KILL")
        self.start(self.files, *flags, before=tracer).wait()

    def test_a_partial_output_is_made_again(self):
        for flags, decode in (
            ((), bytes),
            (("--verify",), bytes),
            (("--output-compression=gzip",), gzip.decompress),
        ):
            with self.subTest(flags=flags):
                sort = self.start(self.files, *JOB, *flags)
                self.pause_in_output(sort)
                sort.kill()
                sort.wait()
                self.assertTrue(decode(self.damage_and_resume(*JOB, *flags)) == SORTED)

    def test_so_is_a_whole_one_that_has_no_name_yet(self):
        self.kill_at_rename(*JOB)
        self.assertTrue(self.damage_and_resume(*JOB) == SORTED)

    def test_a_header_that_is_written_last_is_no_damage(self):
        values = np.random.default_rng(1).integers(0, 90_000, 200_000)
        with (self.files / "in").open("wb") as file:
            np.save(file, values)
        self.kill_at_rename(*JOB, "-u")
        self.assertEqual(self.start(self.files, *JOB, "-u").communicate()[1], b"")
        self.assertTrue(np.array_equal(np.load(self.files / "out"), np.unique(values)))


if __name__ == "__main__":
    unittest.main()
