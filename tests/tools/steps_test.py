"""The steps of a cluster: repeated, run twice at once, killed, damaged and refused."""

import contextlib
import gzip
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from program import SORTER, TRACEABLE, ProgramTest, mixed_backends
from steps import run_all, run_step, status, step
from trials import seeds

VERSION_1 = Path(__file__).with_name("work_v1")
JOB = ("--count", "-k1,1", "in", "-oout")
# A step syncs one receipt and its folder before its result.
AT_RESULT = ["-einject=fsync:signal=STOP:when=3"]


class StepsTest(ProgramTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        self.lines = [b"%x %d\n" % (draw.getrandbits(15), i) for i in range(40_000)]
        self.write("in", b"".join(self.lines))
        self.expected = self.sort(*JOB[:-1])

    @property
    def own(self):
        """The folder of the first sort's files."""
        [path] = self.folder.glob("work/gpusort-00001/[0-9]*")
        return path

    def start(self, *arguments):
        return subprocess.Popen([SORTER, *arguments], cwd=self.folder, stderr=subprocess.PIPE)

    @contextlib.contextmanager
    def stalled(self, *arguments, at):
        """Stops a task `at` a system call. Yields what lets it end, and returns its errors."""
        self.need_strace()
        log = self.folder / "trace"
        log.write_text("")
        command = ["strace", "-f", "-otrace", *at, SORTER, *arguments]
        options = {"stderr": subprocess.PIPE, "start_new_session": True}
        with subprocess.Popen(command, cwd=self.folder, env=TRACEABLE, **options) as task:

            def release():
                os.killpg(task.pid, signal.SIGCONT)
                return task.communicate(timeout=60)[1]

            try:
                while "stopped by SIGSTOP" not in log.read_text():
                    self.assertIsNone(task.poll())
                    time.sleep(0.01)
                yield release
            finally:
                if task.poll() is None:
                    os.killpg(task.pid, signal.SIGKILL)

    def assert_done(self, name="out"):
        self.assertTrue(self.read(name) == self.expected)
        left = (path.name for path in (self.folder / "work").rglob("*") if path.is_file())
        self.assertEqual(sorted(left), ["finished", "sort"])

    def assert_parts(self, count):
        paths = sorted((self.folder / "out").iterdir())
        self.assertEqual([path.name for path in paths], [f"part-{i:05}" for i in range(count)])
        self.assertTrue(b"".join(path.read_bytes() for path in paths) == self.expected)


def all_tasks(parts, slices):
    tasks = [step("runs", i, parts) for i in range(parts)]
    return [*tasks, *(step("merge", i, slices) for i in range(slices)), step("finish")]


class Attempts(StepsTest):
    def test_attempts_that_differ_run_at_once_and_are_killed(self):
        for seed in seeds(12):
            draw = random.Random(seed)
            output = draw.choice(("out", "out/", "in"))
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            (self.folder / "out").unlink(missing_ok=True)
            self.write("in", b"".join(self.lines))
            for task in all_tasks(3, 3):
                attempts = [
                    self.start(*JOB[:-1], "-o", output, *task, f"--run-size={size}K", backend)
                    for size in draw.sample((20, 50, 90, 900), 3)
                    for backend in [f"--backend={draw.choice(mixed_backends())}"]
                ]
                time.sleep(draw.random() * 0.02)
                attempts[0].kill()
                results = [(attempt.communicate()[1], attempt.returncode) for attempt in attempts]
                self.assertEqual(results[1:], [(b"", 0)] * 2, (seed, task))
            # An attempt that was killed after the others had ended may have left a receipt.
            self.sort(*JOB[:-1], "-o", output, *step("finish"))
            if output == "out/":
                self.assert_parts(3)
            else:
                self.assert_done(output)

    def test_a_step_that_is_repeated_does_nothing_even_in_place(self):
        in_place = (*JOB[:-1], "-oin", "--stats=-")
        tasks = all_tasks(2, 2)
        for done, task in enumerate(tasks, 1):
            self.assertGreater(json.loads(self.sort(*in_place, *task))["seconds"], 0)
            for earlier in tasks[:done]:
                self.assertEqual(json.loads(self.sort(*in_place, *earlier))["seconds"], 0)
        self.assert_done("in")

    def test_status_says_what_is_left(self):
        nothing = {"parts": 0, "missing": []}
        size = len(self.read("in"))
        self.assertEqual(
            status(self, *JOB),
            {"finished": False, "input_bytes": size, "runs": nothing, "merge": nothing},
        )
        self.assertEqual(self.names(), ["in"])
        self.sort(*JOB, *step("runs", 1, 3))
        self.assertEqual(status(self, *JOB)["runs"], {"parts": 3, "missing": [0, 2]})
        run_step(self, "runs", 3, *JOB)
        self.sort(*JOB, *step("merge", 0, 2))
        self.assertEqual(status(self, *JOB)["merge"], {"parts": 2, "missing": [1]})
        run_all(self, 3, 2, *JOB)
        self.assertTrue(status(self, *JOB)["finished"])

    def test_a_finished_folder_takes_the_next_sort(self):
        run_all(self, 2, 2, *JOB)
        (self.folder / "out").unlink()
        self.refused(*JOB, *step("finish"), naming="begin with --step runs")
        run_all(self, 3, 1, *JOB)
        self.assert_done()

        # An edit that leaves the size and both ends as they were.
        self.write("in", b"".join(sorted(self.lines)))
        run_all(self, 2, 2, "in", "-oin")
        lines = self.read("in").splitlines(keepends=True)
        lines[9000], lines[9001] = lines[9001], lines[9000]
        self.write("in", b"".join(lines))
        run_all(self, 2, 2, "in", "-oin")
        self.assertTrue(self.read("in") == b"".join(sorted(self.lines)))

    def test_parts_replace_those_of_an_earlier_sort_only_at_the_end(self):
        job = (*JOB[:-1], "-oout/")
        run_all(self, 1, 5, *job)
        shutil.rmtree(self.folder / "work")
        run_step(self, "runs", 2, *job)
        run_step(self, "merge", 2, *job)
        [hidden] = (self.folder / "out").glob(".*")
        slices = sorted(path.stat().st_ino for path in hidden.iterdir())
        self.assertEqual(len(list((self.folder / "out").glob("part-*"))), 5)
        self.sort(*job, *step("finish"))
        self.assert_parts(2)
        parts = sorted(path.stat().st_ino for path in (self.folder / "out").iterdir())
        self.assertEqual(parts, slices)  # Nothing was copied.
        self.refused(*job, *step("merge", 0, 3), naming="--part I/2")
        (self.folder / "out/part-00001").chmod(0o600)
        run_all(self, 3, 3, *job)
        self.assert_parts(3)
        self.assertEqual((self.folder / "out/part-00001").stat().st_mode & 0o777, 0o600)
        self.refused("out/part-00001", "-oout/", *step("runs", 0, 1), naming="another folder")

    def test_a_file_is_split_evenly_and_whole_files_go_by_their_middles(self):
        def bytes_in(count, *arguments):
            tasks = (step("runs", i, count) for i in range(count))
            stats = [self.sort(*arguments, "-oout", "--stats=-", *task) for task in tasks]
            shutil.rmtree(self.folder / "work")
            return [json.loads(text)["bytes_in"] for text in stats]

        size = len(self.read("in"))
        shares = bytes_in(7, "in")
        self.assertEqual(sum(shares), size)
        self.assertLess(max(shares) - min(shares), 30)
        self.assertEqual(bytes_in(3, "--by=1:text", "--no-header", "in", "in", "in"), [size] * 3)

    def test_a_note_says_that_one_large_file_keeps_the_others_idle(self):
        self.write("in.gz", gzip.compress(self.read("in")))
        os.truncate(self.folder / "in.gz", 4 << 30)
        errors = self.run_sorter("in.gz", "-oout", *step("runs", 4, 9)).stderr
        self.assertIn(b"note: one part has 4", errors)

    def test_slices_that_were_removed_are_all_merged_again(self):
        job = (*JOB[:-1], "-oout/")
        run_step(self, "runs", 2, *job)
        run_step(self, "merge", 3, *job)
        shutil.rmtree(self.folder / "out")
        self.assertEqual(status(self, *job)["merge"]["missing"], [0, 1, 2])
        run_all(self, 2, 3, *job)
        self.assert_parts(3)

    def test_ties_of_long_keys_do_not_read_them_again(self):
        def bytes_read():
            return int(Path("/proc/self/io").read_text().split()[1])

        if not Path("/proc/self/io").exists():
            self.skipTest("the kernel does not count reads")
        self.write("in", (b"x" * 4000 + b"\n") * 4000)
        job = ("in", "-oout", "--run-size=1M", "--spill-compression=none")
        run_step(self, "runs", 2, *job)
        stored = sum(path.stat().st_size for path in self.own.iterdir())
        before = bytes_read()
        run_step(self, "merge", 2, *job)
        self.assertLess(bytes_read() - before, 1.3 * stored)

    def test_more_parts_than_descriptors(self):
        run_step(self, "runs", 60, *JOB, "--no-sync")
        limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48))}
        self.sort(*JOB, *step("merge", 0, 1), **limit)
        self.sort(*JOB, *step("finish"), **limit)
        self.assert_done()


class InPlace(StepsTest):
    JOB = (*JOB[:-1], "-oin")

    def kill_finish_at(self, call, *only, by="signal=KILL"):
        self.need_strace()
        run_step(self, "runs", 2, *self.JOB)
        run_step(self, "merge", 2, *self.JOB)
        tracer = ("strace", "-f", "-o/dev/null", *only, f"-einject={call}:{by}")
        self.run_sorter(*self.JOB, *step("finish"), program=(*tracer, SORTER))
        self.assertTrue((self.own / "joined").exists() and not (self.own / "finished").exists())

    def test_an_input_that_has_grown_is_not_overwritten_by_an_old_result(self):
        self.kill_finish_at("rename")
        self.write("in", self.read("in") + b"new\n")
        for task in all_tasks(2, 2):
            self.refused(*self.JOB, *task, naming="in has changed")
        self.assertTrue(self.read("in").endswith(b"new\n"))

    def test_a_copy_that_was_cut_off_is_made_again(self):
        os.link(self.folder / "in", self.folder / "link")
        self.kill_finish_at("pwrite64", "-Pin")
        run_all(self, 2, 2, *self.JOB)
        self.assert_done("link")

    def test_what_is_added_after_a_copy_was_cut_off_is_kept(self):
        os.link(self.folder / "in", self.folder / "link")
        self.kill_finish_at("pwrite64", "-Pin")
        self.refused(*self.JOB, "-r", *step("finish"), naming="half replaced")
        size = len(self.expected)
        self.write("in", self.read("in") + b"new\n")
        self.refused(*self.JOB, *step("finish"), naming=f"truncate -s {size},")
        self.assertTrue(self.read("in").endswith(b"new\n"))
        os.truncate(self.folder / "in", size)
        self.sort(*self.JOB, *step("finish"))
        self.assert_done("link")

    def test_records_that_take_the_place_of_dropped_ones_are_kept(self):
        self.JOB = ("-u", "in", "-oin")
        self.write("in", b"b\na\nb\n")
        os.link(self.folder / "in", self.folder / "link")
        self.kill_finish_at("fsync", "-Pin")
        self.write("in", self.read("in") + b"c\n")
        self.refused(*self.JOB, *step("finish"), naming="save what is new")

    def test_a_full_disk_leaves_the_input_as_it_was(self):
        os.link(self.folder / "in", self.folder / "link")
        self.kill_finish_at("fallocate", "-Pin", by="error=ENOSPC")
        self.assertFalse(status(self, *self.JOB)["finished"])
        self.write("in", b"".join([*self.lines[:500], *self.lines[999:499:-1], *self.lines[1000:]]))
        self.refused(*self.JOB, *step("finish"), naming="in has changed")

    def test_a_second_copy_leaves_the_sort_finished(self):
        os.link(self.folder / "in", self.folder / "link")
        run_step(self, "runs", 2, *self.JOB)
        run_step(self, "merge", 2, *self.JOB)
        at = ["-Pin", "-einject=ftruncate:signal=STOP"]
        with self.stalled(*self.JOB, *step("finish"), at=at) as release:
            self.sort(*self.JOB, *step("finish"))
            release()
        run_all(self, 2, 2, *self.JOB)
        self.assert_done("link")

    def test_no_runs_are_made_of_a_half_replaced_input(self):
        os.link(self.folder / "in", self.folder / "link")
        self.kill_finish_at("pwrite64", "-Pin")
        (self.own / "runs-00001").unlink()
        self.refused(*self.JOB, *step("runs", 1, 2), naming="half replaced")

    def test_a_result_that_has_its_name_needs_no_slices(self):
        self.kill_finish_at("fsync", f"-P{self.folder}")
        next(self.own.glob("slice-00001.*")).unlink()
        run_all(self, 2, 2, *self.JOB)
        self.assert_done("in")

    def test_what_is_added_while_finish_runs_is_kept(self):
        run_step(self, "runs", 2, *self.JOB)
        run_step(self, "merge", 2, *self.JOB)
        with self.stalled(*self.JOB, *step("finish"), at=AT_RESULT) as release:
            self.write("in", self.read("in") + b"new\n")
            self.assertIn(b"in has changed", release())
        self.assertTrue(self.read("in") == b"".join(self.lines) + b"new\n")

    def test_an_output_that_becomes_an_input_begins_the_next_sort(self):
        run_all(self, 2, 2, *JOB)
        self.expected = self.sort(*JOB[:2], "out")
        run_all(self, 2, 2, *JOB[:2], "out", "-oout")
        self.assert_done()


class Stragglers(StepsTest):
    """A task wakes up in the midst of another sort."""

    def test_a_sort_that_was_given_up_does_not_harm_the_next(self):
        runs, merge, finish = all_tasks(1, 1)
        at_runs = ["-einject=fsync:signal=STOP:when=2"]
        for output, done, late, at in (
            ("out", [step("runs", 1, 2)], step("runs", 0, 2), at_runs),
            ("out", [runs], merge, AT_RESULT),
            ("out/", [runs], merge, AT_RESULT),
            ("out", [runs, merge], finish, AT_RESULT),
            ("out/", [runs, merge], finish, ["-Pin", "-einject=close:signal=STOP:when=2"]),
        ):
            with self.subTest(output=output, task=late):
                self.setUp()
                job = (*JOB[:-1], "-o", output)
                for task in done:
                    self.sort(*job, "-r", *task)
                with self.stalled(*job, "-r", *late, at=at) as release:
                    shutil.rmtree(self.folder / "work")
                    self.sort(*job, *step("runs", 1, 2))
                    self.assertIn(b"was removed while it ran", release())
                self.assertEqual(status(self, *job)["runs"]["missing"], [0])
                result = "out/part-00000" if output == "out/" else "out"
                self.assertFalse((self.folder / result).exists())
                run_all(self, 2, 1, *job)
                self.assert_done(result)

    def test_a_second_finish_does_not_replace_a_later_result(self):
        run_step(self, "runs", 2, *JOB, "-r")
        run_step(self, "merge", 2, *JOB, "-r")
        with self.stalled(*JOB, "-r", *step("finish"), at=AT_RESULT) as release:
            self.sort(*JOB, "-r", *step("finish"))
            run_all(self, 2, 2, *JOB)
            release()
        self.assert_done()


class Damage(StepsTest):
    def setUp(self):
        super().setUp()
        self.write("out", b"old")
        run_step(self, "runs", 2, *JOB)
        run_step(self, "merge", 3, *JOB)

    def flip(self, pattern):
        [path] = self.own.glob(pattern)
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 1
        path.write_bytes(data)

    def assert_mends(self, *task, naming):
        self.refused(*JOB, *task, naming=naming)
        self.assertEqual(self.read("out"), b"old")
        run_all(self, 2, 3, *JOB)
        self.assert_done()

    def test_a_flipped_bit_in_a_slice(self):
        self.flip("slice-00001.*")
        self.assert_mends(*step("finish"), naming="--step merge --part 1/3 again")

    def test_a_flipped_bit_in_a_part(self):
        job = (*JOB[:-1], "-oparts/")
        shutil.rmtree(self.folder / "work")
        run_step(self, "runs", 2, *job)
        run_step(self, "merge", 3, *job)
        self.flip("../../../parts/.gpusort-partial-*/slice-00001.*")
        self.refused(*job, *step("finish"), naming="fails its checksum")
        run_all(self, 2, 3, *job)
        parts = sorted(self.folder.glob("parts/*"))
        self.assertTrue(b"".join(map(Path.read_bytes, parts)) == self.expected)

    def test_a_slice_that_is_cut_short(self):
        os.truncate(next(self.own.glob("slice-00002.*")), 100)
        self.assert_mends(*step("finish"), naming="--step merge --part 2/3")

    def test_slices_that_do_not_meet(self):
        for path in list(self.own.glob("slice-00002*")):
            shutil.copy(path, path.with_name(path.name.replace("slice-00002", "slice-00001")))
        self.assert_mends(*step("finish"), naming="does not meet its neighbour")

    def test_slices_of_runs_that_were_made_again(self):
        (self.own / "runs-00000").unlink()
        self.sort(*JOB, *step("runs", 0, 2), "--run-size=30K")
        self.sort(*JOB, *step("merge", 0, 3))
        self.assert_mends(*step("finish"), naming="--step merge --part 1/3")

    def test_damaged_runs_are_made_again_once_they_are_removed(self):
        for pattern in ("runs-00001.*.data", "runs-00001.*.index", "runs-00001"):
            self.flip(pattern)
            for receipt in self.own.glob("slice-0000?"):
                receipt.unlink()
            errors = [self.run_sorter(*JOB, *step("merge", i, 3)).stderr for i in range(3)]
            self.assertRegex(b"".join(errors), rb"(checksum|damaged);.* remove \S*/runs-00001\b")
            for path in self.own.glob("runs-00001*"):
                path.unlink()
            self.sort(*JOB, *step("runs", 1, 2))
        run_all(self, 2, 3, *JOB)
        self.assert_done()


class Refusals(StepsTest):
    def test_command_lines_that_make_no_sense(self):
        first = step("runs", 0, 2)
        (self.folder / "folder/part-00001").mkdir(parents=True)
        for arguments, naming in (
            ((*JOB, *first, "--limit=3"), "--limit"),
            ((*JOB, *first, "-m"), "-m"),
            ((*JOB, *first, "--resume=state"), "--resume"),
            (("-c", "in", *first), "steps"),
            (("in", *first), "-o FILE"),
            (("in", "-o/dev/null", *first), "-o FILE"),
            (("in", "-ofolder", *first), "slash"),
            (("in", "-ofolder/", *first), "part-00001"),
            (("in", "-ono/such", *first), "no/such"),
            (("-oout", *first), "pipe"),
            ((*JOB, "--work=work"), "--step"),
            ((*JOB, "--step=runs", "--part=0/1"), "--work"),
            ((*JOB, *step("runs")), "--part"),
            ((*JOB, *step("finish", 0, 1)), "no --part"),
            ((*JOB, *step("runs", 2, 2)), "from 0"),
            ((*JOB, *step("runs", 0, 0)), "from 0"),
            ((*JOB, *step("runs"), "--part=3"), "0/8"),
            ((*JOB, *step("merge", 0, 1)), "begin with --step runs"),
            ((*JOB, "--devices=0,,1"), "--devices"),
        ):
            self.refused(*arguments, naming=naming)
        self.assertEqual(self.names(), ["folder", "in"])

    def test_tasks_that_disagree_or_come_too_early(self):
        self.sort(*JOB, *step("runs", 0, 2))
        self.refused(*JOB, *step("runs", 1, 3), naming="--part I/2")
        self.refused(*JOB, "-r", *step("runs", 1, 2), naming="ordering")
        self.refused(*JOB[:-1], "-oother", *step("runs", 1, 2), naming="output out")
        self.refused(*JOB, *step("merge", 0, 9), naming="--step runs --part 1/2")
        self.sort(*JOB, *step("runs", 1, 2))
        self.refused(*JOB, *step("finish"), naming="--step merge")
        self.sort(*JOB, *step("merge", 0, 2))
        self.refused(*JOB, *step("merge", 1, 3), naming="--part I/2")
        self.refused(*JOB, *step("finish"), naming="--step merge --part 1/2")
        self.sort(*JOB, *step("merge", 1, 2))
        os.utime(self.folder / "in", ns=(0, 0))
        self.refused(*JOB, *step("finish"), naming="in has changed")
        self.assertEqual(self.names(), ["in", "work"])

    def test_a_bad_row_is_named_by_its_own_file(self):
        self.write("a.csv", b"n\n1\n2\n")
        self.write("b.csv", b"n\n3\nx\n")
        job = ("--by=n:number", "a.csv", "b.csv", "-oout")
        self.sort(*job, *step("runs", 0, 2))
        self.refused(*job, *step("runs", 1, 2), naming="b.csv: row 3")


class Version1(ProgramTest):
    """Every later release must finish these sorts. Their folders are never made again."""

    def test_each_stored_sort_goes_on(self):
        cases = json.loads((VERSION_1 / "cases.json").read_text())
        self.assertGreaterEqual(len(cases), 4)
        for case in cases:
            with self.subTest(case["name"]):
                self.setUp()
                shutil.copytree(VERSION_1 / case["name"], self.folder, dirs_exist_ok=True)
                for path in self.folder.glob("in*"):
                    os.utime(path, ns=(0, 0))
                self.assertEqual(status(self, *case["flags"]), case["status"])
                run_all(self, 2, 3, *case["flags"])
                outputs = sorted(self.folder.glob("out/*")) or [self.folder / "out"]
                self.assertTrue(b"".join(map(Path.read_bytes, outputs)) == self.read("expected"))


if __name__ == "__main__":
    unittest.main()
