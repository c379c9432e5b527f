"""Replacing an old output: on full and unusual disks, under signals, and while it changes."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from mounts import MIB, MountTest
from program import SANITIZED, SORTER, TRACEABLE
from steps import run_all, run_step, step

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}
RESUME = ("--resume=state",)


def lines(count, width):
    draw = random.Random(count)
    return [b"%s\n" % draw.randbytes(width // 2).hex().encode() for _ in range(count)]


def counted(rows):
    return b"".join(b"      1 " + row for row in sorted(rows))


class PublishTest(MountTest):
    ROWS = lines(30_000, 100)
    DATA = b"".join(ROWS)
    RESULT = counted(ROWS)
    JOB = ("--count", "--backend=cpu", "data", "-odata")

    def write_linked(self, name="data", data=DATA):
        self.write(name, data)
        (self.folder / f"{name}.link").unlink(missing_ok=True)
        os.link(self.folder / name, self.folder / f"{name}.link")

    def prepare(self, flags, job=JOB):
        if flags == step("finish"):
            run_step(self, "runs", 2, *job)
            run_step(self, "merge", 2, *job)
        return (*job, *flags)

    def traced(self, *options):
        self.need_strace()
        return {
            "program": ("strace", "-f", "--quiet=all", "-o/dev/null", *options, SORTER),
            "env": TRACEABLE,
        }

    @contextlib.contextmanager
    def stalled(self, arguments, *at):
        """Stops a sort `at` a system call. Yields the tracer, and the process that it stopped."""
        self.need_strace()
        log = self.folder / "trace"
        log.write_text("")
        command = ["strace", "-f", "-otrace", *at, SORTER, *arguments]
        options = {"stderr": subprocess.PIPE, "start_new_session": True, "env": TRACEABLE}
        with subprocess.Popen(command, cwd=self.folder, **options) as tracer:
            try:
                while "stopped by SIGSTOP" not in log.read_text():
                    self.assertIsNone(tracer.poll())
                    time.sleep(0.01)
                children = Path(f"/proc/{tracer.pid}/task/{tracer.pid}/children")
                yield tracer, int(children.read_text())
            finally:
                if tracer.poll() is None:
                    os.killpg(tracer.pid, signal.SIGKILL)

    def assert_published(self, name="data"):
        self.assertTrue(self.read(name) == self.RESULT)
        self.assertEqual(list(self.folder.rglob("*gpusort-[rp0-9]*[0-9t]")), self.work_folders())

    def work_folders(self):
        return list(self.folder.glob("work/gpusort-*"))


class CutOffCopies(PublishTest):
    SECOND_WRITE = ("-Pdata", "-einject=pwrite64:signal=KILL:when=2")

    def test_the_result_outlives_a_kill_under_a_visible_name(self):
        for flags in ((), RESUME, step("finish")):
            with self.subTest(flags=flags):
                self.setUp()
                self.write_linked()
                arguments = self.prepare(flags)
                self.run_sorter(*arguments, **self.traced(*self.SECOND_WRITE))
                self.assertNotIn(self.read("data"), (self.DATA, self.RESULT))
                self.assertTrue(self.read("data.gpusort-result") == self.RESULT)
                self.refused("data", naming="the whole result is in data.gpusort-result")
                if flags:
                    self.sort(*arguments)
                    self.assert_published("data.link")
                else:
                    self.refused("-odata", data=self.read("data"), naming="half replaced")
                    self.refused(*arguments, naming="half replaced")
                    self.refused("data.gpusort-result", "-odata", naming="half replaced")
                    self.assertTrue(self.read("data.gpusort-result") == self.RESULT)

    def test_a_half_replaced_file_is_refused_under_any_name(self):
        self.write_linked()
        self.run_sorter(*self.JOB, **self.traced(*self.SECOND_WRITE))
        (self.folder / "soft").symlink_to("data")
        self.refused("soft", naming="data.gpusort-result")
        with (self.folder / "data").open("rb") as data:
            self.refused(stdin=data, naming="data.gpusort-result")
        try:
            os.setxattr(self.folder / "data.gpusort-result", "user.probe", b"")
        except OSError:
            self.skipTest("this file system has no extended attributes")
        self.refused("data.link", naming="data.gpusort-result")
        self.write("data", self.read("data.gpusort-result"))
        (self.folder / "data.gpusort-result").unlink()
        self.sort("data.link", "-odata.link")
        self.assertEqual(os.listxattr(self.folder / "data"), [])

    def test_an_error_says_where_the_result_is(self):
        for failure in ("pwrite64:error=ENOSPC:when=2", "fsync:error=EIO", "close:error=EDQUOT"):
            with self.subTest(failure):
                self.write("in", self.DATA)
                self.write_linked(data=b"old\n")
                job = ("--count", "in", "-odata")
                naming = "the whole result is in data.gpusort-result"
                self.refused(*job, naming=naming, **self.traced("-Pdata", f"-einject={failure}"))
                self.assertTrue(self.read("data.gpusort-result") == self.RESULT)
                self.sort(*job)  # The old output is no input, so the same command can go on.
                self.assert_published("data.link")

    def test_every_signal_that_can_be_caught_waits(self):
        names = "HUP INT QUIT USR1 USR2 PIPE ALRM TERM XCPU VTALRM PROF IO PWR RTMIN RTMAX"
        names += "" if SANITIZED else " ABRT SEGV BUS"
        for number in (signal.Signals[f"SIG{name}"] for name in names.split()):
            with self.subTest(number.name):
                self.write_linked()
                flags = RESUME if number == signal.SIGQUIT else ()
                at = ("-Pdata", "-einject=pwrite64:signal=STOP:when=1")
                with self.stalled((*self.JOB, *flags), *at) as (tracer, sort):
                    os.kill(sort, number)
                    os.kill(sort, signal.SIGCONT)
                    self.assertIn(tracer.wait(60), (0, -number))
                self.assert_published()

    def test_a_damaged_result_is_not_copied(self):
        self.write_linked()
        self.run_sorter(*self.JOB, *RESUME, **self.traced(*self.SECOND_WRITE))
        with (self.folder / "data.gpusort-result").open("r+b") as result:
            os.pwrite(result.fileno(), bytes(4096), MIB)
        self.refused(*self.JOB, *RESUME, naming="data.gpusort-result is damaged")

    @unittest.skipIf(SANITIZED or os.geteuid() != 0, "it needs another user, and no leak checker")
    def test_the_result_of_a_read_only_folder_is_kept_in_the_temporary_one(self):
        (self.folder / "temp").mkdir()
        self.write("data", self.DATA)
        for name in ("temp", "data"):
            os.chown(self.folder / name, 65534, 65534)
        options = self.traced(*self.SECOND_WRITE)
        sorter = shutil.copy(SORTER, self.folder)
        self.run_sorter(*self.JOB, "-Ttemp", program=(*options["program"][:-1], sorter), **NOBODY)
        [result] = self.folder.glob("temp/*.gpusort-result")
        self.assertTrue(result.read_bytes() == self.RESULT)
        self.refused(*self.JOB, "-Ttemp", program=(sorter,), naming=result.name, **NOBODY)


class FullDisks(PublishTest):
    ROWS = lines(300_000, 22)  # Their counts add a third.
    DATA = b"".join(ROWS)
    RESULT = counted(ROWS)
    JOB = ("--count", "--backend=cpu", "disk/data", "-odisk/data")

    def fill(self, kind, room):
        self.setUp()
        disk = self.mount_disk("disk", kind, 40)
        self.write_linked("disk/data", self.DATA)
        self.leave_free(disk, room)

    def test_blocks_are_shared_where_a_copy_has_no_room(self):
        self.fill("btrfs", len(self.RESULT) * 3 // 2)
        self.sort(*self.JOB)
        self.assert_published("disk/data.link")

    def test_a_result_that_fits_only_once_changes_nothing(self):
        room = len(self.RESULT) + (len(self.RESULT) - len(self.DATA)) // 2
        for kind in ("ext3", "ext4", "fuse"):
            for flags in ((), RESUME):
                with self.subTest(kind, flags=flags):
                    self.fill(kind, room)
                    self.refused(*self.JOB, *flags, naming="disk/data: c")
                    self.assertTrue(self.read("disk/data") == self.DATA)
                    self.assertFalse((self.folder / "disk/data.gpusort-result").exists())
                    (self.folder / "disk/.ballast").unlink()
                    self.sort(*self.JOB, *flags)
                    self.assert_published("disk/data.link")

    def test_each_file_system_keeps_the_links_together(self):
        for kind in ("btrfs", "xfs", "ext3", "fuse"):
            with self.subTest(kind):
                self.fill(kind, 3 * len(self.RESULT))
                self.sort(*self.JOB)
                self.assert_published("disk/data.link")
                self.sort("-u", "-k2", "--limit=1000", "disk/data", "-odisk/data")
                self.assertTrue(self.read("disk/data.link") == counted(sorted(self.ROWS)[:1000]))

    def test_a_quota_that_stops_the_file_from_growing_changes_nothing(self):
        self.write_linked(data=self.DATA)
        before = (self.folder / "data").stat().st_mtime_ns
        quota = ("-einject=fallocate:error=EOPNOTSUPP", "-einject=pwrite64:error=EDQUOT:when=2")
        self.refused(*PublishTest.JOB, naming="quota", **self.traced("-Pdata", *quota))
        self.assertTrue(self.read("data") == self.DATA)
        self.assertEqual((self.folder / "data").stat().st_mtime_ns, before)
        self.assertEqual(self.names(), ["data", "data.link"])


class ChangedInputs(PublishTest):
    """An input that is the output too changes after it was read."""

    def append(self):
        with (self.folder / "data").open("ab") as data:
            data.write(b"new\n")

    def rewrite(self):
        before = (self.folder / "data").stat()
        with (self.folder / "data").open("r+b") as data:
            os.pwrite(data.fileno(), b"new", MIB)
        os.utime(self.folder / "data", ns=(before.st_atime_ns, before.st_mtime_ns))

    def replace(self):
        self.write("other", self.DATA[:-4] + b"new\n")
        (self.folder / "other").replace(self.folder / "data")

    def test_it_is_not_replaced(self):
        for change in (self.append, self.rewrite, self.replace):
            for write in (self.write, self.write_linked):
                for flags in ((), ("-m",), RESUME):
                    with self.subTest(change.__name__, write=write.__name__, flags=flags):
                        self.setUp()
                        write("data", self.DATA)
                        at = ("-einject=listxattr,fsync:signal=STOP:when=1",)
                        if flags == RESUME:  # It syncs its manifest once before it reads.
                            manifest = self.folder / "state/gpusort.manifest"
                            at = (f"-P{manifest}", "-einject=fsync:signal=STOP:when=2")
                        with self.stalled((*self.JOB, *flags), *at) as (tracer, sort):
                            change()
                            changed = self.read("data")
                            while tracer.poll() is None:
                                with contextlib.suppress(ProcessLookupError):
                                    os.kill(sort, signal.SIGCONT)
                                time.sleep(0.01)
                            self.assertEqual(tracer.returncode, 2)
                            self.assertIn(b"changed after it was read", tracer.stderr.read())
                        self.assertTrue(self.read("data") == changed)
                        self.assertEqual(list(self.folder.glob("*gpusort*")), [])


class AccessLists(PublishTest):
    def rights(self, name):
        return subprocess.check_output(["getfacl", "-cn", name], cwd=self.folder)

    def test_an_old_file_keeps_its_own_and_gains_none(self):
        if not shutil.which("setfacl"):
            self.skipTest("setfacl is missing")
        (self.folder / "shared").mkdir()
        names = ("shared/data", "shared/listed", "shared/part-00000")
        for name in names:
            self.write(name, self.DATA)
            (self.folder / name).chmod(0o640)
        for arguments in (("-mu:1:r", "shared/listed"), ("-dmu:65534:rw", "shared")):
            if self.run_sorter(*arguments, program=("setfacl",)).returncode != 0:
                self.skipTest("this file system has no access lists")
        before = [self.rights(name) for name in names]

        for name in names[:2]:
            self.sort(name, "-o", name)
            self.sort(*RESUME, name, "-o", name)
            run_all(self, 1, 1, "-r", name, "-o", name)
        run_all(self, 1, 1, "shared/data", "-oshared/")
        self.assertEqual([self.rights(name) for name in names], before)
        self.sort("shared/data", "-oshared/new")
        self.assertIn(b"user:65534:rw", self.rights("shared/new"))


if __name__ == "__main__":
    unittest.main()
