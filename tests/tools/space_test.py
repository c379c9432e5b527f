"""Space and direct I/O on file systems that differ in what they can do."""

import os
import random
import shutil
import unittest

from mounts import MIB, MountTest, free_bytes
from program import SANITIZED, SORTER
from steps import run_all, run_step, step

DATA = random.Random(1).randbytes(32 * MIB)
SORTED = b"".join(sorted(DATA[at : at + 256] for at in range(0, len(DATA), 256)))
RECORDS = ("--record-size=256", "--backend=cpu", "in")
SPILLING = (*RECORDS, "-S16M", "--run-memory=0")


class SpaceTest(MountTest):
    def setUp(self):
        super().setUp()
        self.write("in", DATA)

    def assert_sorts(self, *flags, output="out"):
        result = self.run_sorter(*SPILLING, *flags, "-o", output)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue(self.read(output) == SORTED)


class SharedDisk(SpaceTest):
    """The runs and the output lie on one disk."""

    def test_a_quarter_more_than_the_input_is_enough_where_holes_free_space(self):
        for kind in ("btrfs", "xfs", "ext3"):
            for flags in ("-Tdisk", "--resume=disk/state"):
                with self.subTest(kind, flags=flags):
                    self.setUp()
                    self.mount_disk("disk", kind, 40)
                    self.assert_sorts(flags, "--by=0:bytes10", output="disk/out")

    def test_elsewhere_that_is_said_before_the_input_is_read(self):
        self.mount_disk("disk", "fuse", 40)
        flags = (*SPILLING, "-Tdisk", "-odisk/out", "--progress")
        self.refused(*flags, naming="needs 64 MiB there; its file system cannot free runs")
        self.assert_sorts("-Tdisk", "-T.", output="disk/out")

    def test_btrfs_compresses_the_output(self):
        disk = self.mount_disk("disk", "btrfs", 16, "compress=zstd")
        self.write("in", b"".join(b"%0127d\n" % (i * 7919 % 2**18) for i in range(2**18)))
        result = self.run_sorter("in", "-odisk/out")
        self.assertIn(b"may need up to 32 MiB", result.stderr)
        self.assertTrue(self.read("disk/out") == b"".join(b"%0127d\n" % i for i in range(2**18)))
        os.sync()
        self.assertGreater(free_bytes(disk), 8 * MIB)


class SeveralFolders(SpaceTest):
    def test_a_small_one_leaves_the_rest_to_a_large_one(self):
        for kind in ("tmpfs", "ext4", "fuse"):
            with self.subTest(kind):
                self.setUp()
                self.mount_disk("small", kind, 4)
                self.assert_sorts("-Tsmall", "-T.")
                self.assert_sorts("-T.", "-Tsmall")
                piped = self.sort(*SPILLING[:2], *SPILLING[3:], "-Tsmall", "-T.", data=DATA)
                self.assertTrue(piped == SORTED)

    def test_a_full_one_is_passed_over(self):
        self.leave_free(self.mount_disk("full", "tmpfs", 1), 0)
        self.assert_sorts("-Tfull", "-T.", "--run-size=64K")

    def test_their_space_adds_up(self):
        for name, mebibytes in (("a", 6), ("b", 30), ("c", 20)):
            self.mount_disk(name, "tmpfs", mebibytes)
        self.assert_sorts("-Ta", "-Tb")
        self.refused(*SPILLING, "-Ta", "-Tc", "-oout", naming="has 26 MiB free")


class Steps(SpaceTest):
    def test_the_first_task_checks_the_whole_sort(self):
        self.mount_disk("work", "tmpfs", 48)
        self.mount_disk("small", "tmpfs", 8)
        for _ in range(2):
            self.refused(*RECORDS, "-oout", *step("runs", 0, 8), naming="needs 64 MiB there")
        self.refused(*RECORDS, "-osmall/", *step("runs", 0, 8), naming="small/ has 8 MiB free")
        run_all(self, 2, 1, *RECORDS, "-oparts/")
        self.assertTrue(self.read("parts/part-00000") == SORTED)

    def test_each_later_task_checks_its_own(self):
        work = self.mount_disk("work", "tmpfs", 80)
        disk = self.mount_disk("disk", "tmpfs", 40)
        job = (*RECORDS, "-odisk/out")
        self.sort(*job, *step("runs", 0, 2))
        for place, name, count in ((work, "runs", 2), (work, "merge", 2), (disk, "finish", None)):
            self.leave_free(place, 4 * MIB)
            task = step(name, 1, count) if count else step(name)
            self.refused(*job, *task, naming="MiB free and this sort needs")
            (place / ".ballast").unlink()
            run_step(self, name, count, *job) if count else self.sort(*job, *task)
        self.assertTrue(self.read("disk/out") == SORTED)


class DirectIo(SpaceTest):
    @unittest.skipIf(SANITIZED or os.geteuid() != 0, "it needs another user, and no leak checker")
    def test_another_users_input_is_read_directly_unless_it_is_cached(self):
        self.need_strace()
        disk = self.mount_disk("disk", "ext4", 40)
        shutil.copy(self.folder / "in", disk)
        tracer = ("strace", "-f", "-efcntl", "-unobody", shutil.copy(SORTER, self.folder))

        def is_direct():
            flags = (*RECORDS[:2], "disk/in", "-o/dev/null")
            return b"O_DIRECT" in self.run_sorter(*flags, program=tracer).stderr

        self.assertFalse(is_direct())
        with (disk / "in").open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        self.assertTrue(is_direct())


if __name__ == "__main__":
    unittest.main()
