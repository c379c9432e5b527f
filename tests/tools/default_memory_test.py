"""The memory that the program takes when it is given no -S."""

import os
import resource
import subprocess
import unittest

from program import SORTER, ProgramTest

JOB = {**os.environ, "SLURM_MEM_PER_NODE": "240"}
LINES = [b"%07d\n" % (number * 7919 % 100_000) for number in range(100_000)]


class DefaultMemory(ProgramTest):
    def start_sort(self, name):
        """Returns a sort that has its budget and waits for input."""
        os.mkfifo(self.folder / name)
        sort = self.enterContext(
            subprocess.Popen([SORTER, "--backend=cpu", self.folder / name], env=JOB)
        )
        self.addCleanup(sort.kill)
        self.enterContext((self.folder / name).open("wb"))  # Blocks until the sort opens it too.
        return sort

    def assert_next_sort_gets(self, mebibytes):
        plan = self.sort("--dry-run", "--backend=cpu", "--input-size=10G", data=b"a\n", env=JOB)
        self.assertRegex(plan.decode(), rf"host memory: +at most {mebibytes}(\.0)? MiB")

    def test_sorts_share_the_memory_until_they_die(self):
        self.assert_next_sort_gets(120)
        first = self.start_sort("first")
        self.assert_next_sort_gets(40)
        self.start_sort("second")
        self.assert_next_sort_gets(20)
        first.kill()
        first.wait()
        self.assert_next_sort_gets(120)

    def test_sixteen_descriptors_leave_room_for_the_slot(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

        self.write("in", b"".join(LINES))
        spilling = ("--backend=cpu", "--run-size=100K", "--run-memory=0", "in", "-oout")
        for flags in ((), ("--resume=state",), ("-T/dev/shm", "--parallel=4")):
            self.sort(*spilling, *flags, preexec_fn=limit, env=JOB)
            self.assertTrue(self.read("out") == b"".join(sorted(LINES)), flags)


if __name__ == "__main__":
    unittest.main()
