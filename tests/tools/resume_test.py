"""--resume: killed at random moments, refused, damaged, and from a folder of format version 1."""

import gzip
import json
import os
import random
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from program import SORTER, ProgramTest, backends, mixed_backends
from trials import SCALE

VERSION_1 = Path(__file__).with_name("resume_v1")
RESUME = ("--resume=state", "-oout")


def words(seed, count):
    draw = random.Random(seed)
    return b"".join(b"%x %d\n" % (draw.getrandbits(13), draw.getrandbits(20)) for _ in range(count))


def rows(seed, count):
    draw = random.Random(seed)
    cells = (b'"%x\n",%d.5\r\n' % (draw.getrandbits(13), draw.getrandbits(9)) for _ in range(count))
    return b"k,v\r\n" + b"".join(cells) + b'\r\n"last",1'


class ResumeTest(ProgramTest):
    def start(self, *arguments):
        return subprocess.Popen([SORTER, *arguments], cwd=self.folder, stderr=subprocess.PIPE)

    def manifest_bytes(self):
        try:
            return (self.folder / "state/gpusort.manifest").stat().st_size
        except FileNotFoundError:
            return 0

    def stop_after(self, manifest_bytes, *arguments, number=signal.SIGKILL):
        """Sends a signal once the manifest has grown so far."""
        with self.start(*arguments) as sort:
            while self.manifest_bytes() < manifest_bytes and sort.poll() is None:
                time.sleep(0.0005)
            sort.send_signal(number)
            self.assertEqual(sort.wait(), -number, sort.stderr.read())

    def assert_done(self, expected, *others):
        self.assertTrue(self.read("out") == expected)
        self.assertEqual(self.names(), sorted(("out", "state", *others)))
        self.assertEqual(list((self.folder / "state").iterdir()), [])


class Kills(ResumeTest):
    JOBS = (
        (lambda seed: [words(seed, 60_000)], ()),
        (lambda seed: [words(seed, 30_000), words(seed + 1, 30_000)[:-1]], ("--count", "-k1,1")),
        (lambda seed: [gzip.compress(words(seed, 60_000))], ("-k2n", "--limit=40000", "--verify")),
        (lambda seed: [rows(seed, 20_000), rows(seed + 1, 20_000)], ("--by=v", "-u", "--verify")),
        (lambda seed: [random.Random(seed).randbytes(800_000)], ("--type=f64", "-r")),
        (lambda seed: [words(seed, 60_000)], ("--output-compression=gzip", "--header=1")),
        (lambda seed: [words(seed, 30_000), words(seed + 1, 30_000)], ("--shuffle", "--seed=5")),
        (lambda seed: [rows(seed, 20_000), rows(seed + 1, 20_000)], ("--by=v", "--argsort")),
        (lambda seed: [rows(seed, 40_000)], ("--by=v", "--per-group=60", "--verify")),
        (lambda seed: [rows(seed, 40_000)], ("--by=v", "--per-group=60", "--keep=last")),
    )

    def kill_until_done(self, draw, arguments):
        """Each attempt has its own backend and sizes. Returns how many were killed."""
        for kills in range(1000):
            size = draw.choice(("12K", "50K", "50K", "200K"))
            resources = (f"--backend={draw.choice(mixed_backends())}", f"--run-size={size}")
            resources += (draw.choice(("-S16M", "-S1G")),)
            grown = self.manifest_bytes() + draw.choice((0, 100, 400, 1500))
            with self.start(*RESUME, *resources, *arguments) as sort:
                while self.manifest_bytes() < grown and sort.poll() is None:
                    time.sleep(0.0005)
                time.sleep(draw.random() * 0.01)
                sort.kill()
                errors = sort.stderr.read()
            self.assertEqual(errors, b"")
            if sort.returncode == 0:
                return kills
            self.assertEqual(sort.returncode, -signal.SIGKILL)
        raise AssertionError("the sort makes no progress")

    def test_at_random_moments(self):
        kills = 0
        for seed in range(10_000):
            make_inputs, flags = self.JOBS[seed % len(self.JOBS)]
            names = [f"in{i}" for i in range(2)]
            for name, data in zip(names, [*make_inputs(seed), b""], strict=False):
                self.write(name, data)
            expected = self.sort(*flags, *names)
            self.write("out", b"old")
            kills += self.kill_until_done(random.Random(seed), (*flags, *names))
            if "--output-compression=gzip" in flags:
                self.write("out", gzip.decompress(self.read("out")))
                expected = gzip.decompress(expected)
            self.assert_done(expected, *names)
            if kills >= 200 * SCALE:
                break
        print(f"{kills} kills in {seed + 1} sorts on {mixed_backends()}")


class Stopped(ResumeTest):
    FLAGS = (*RESUME, "--run-size=30K", "--spill-compression=none", "in")
    IN_INPUT = 1000  # The manifest's size when some runs are stored, and not all.

    def setUp(self):
        super().setUp()
        self.write("in", words(1, 100_000))
        self.expected = self.sort("in")

    def stats(self):
        self.sort(*self.FLAGS, "--run-size=1M", "--stats=stats")
        self.assert_done(self.expected, "in", "stats")
        return json.loads(self.read("stats"))

    def test_the_input_is_not_read_again(self):
        self.stop_after(self.IN_INPUT, *self.FLAGS, number=signal.SIGTERM)
        stats = self.stats()
        self.assertEqual(stats["records_in"], 100_000)
        self.assertLess(stats["spill_bytes_written"], 0.8 * len(self.expected))

    def test_a_changed_command_or_input_is_refused_and_loses_nothing(self):
        self.stop_after(self.IN_INPUT, *self.FLAGS)
        self.refused(*self.FLAGS, "-r", naming="another format, ordering")
        self.refused(*self.FLAGS, "in", naming="has 1 inputs")
        self.refused("--resume=state", "-oelse", "in", naming="has the output out")
        self.refused(*RESUME, naming="a pipe cannot be read again")
        self.refused(*self.FLAGS, "-m", naming="cannot be resumed")
        before = (self.folder / "in").stat()
        os.utime(self.folder / "in", ns=(0, 0))
        self.refused(*self.FLAGS, naming="in has changed")
        os.utime(self.folder / "in", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.stats()

    def test_a_folder_in_use_is_refused(self):
        with self.start(*self.FLAGS) as sort:
            while self.manifest_bytes() == 0:
                time.sleep(0.0005)
            sort.send_signal(signal.SIGSTOP)
            try:
                self.refused(*self.FLAGS, naming="in use by another sort")
            finally:
                sort.send_signal(signal.SIGCONT)
        self.assert_done(self.expected, "in")

    def test_damage_starts_over(self):
        def flip(path):
            data = bytearray(path.read_bytes())
            data[100] ^= 1
            path.write_bytes(data)

        for name in ("runs", "index", "manifest"):
            for harm in (flip, Path.unlink, lambda path: os.truncate(path, 200)):
                with self.subTest(name=name, harm=harm):
                    self.stop_after(self.IN_INPUT, *self.FLAGS)
                    harm(self.folder / f"state/gpusort.{name}")
                    result = self.run_sorter(*self.FLAGS)
                    self.assertEqual(result.returncode, 0, result.stderr)
                    self.assertTrue(self.read("out") == self.expected)
                    self.assertEqual(b"starting over" in result.stderr, name != "manifest")

    def test_other_files_stay(self):
        (self.folder / "state").mkdir()
        self.write("state/gpusort.notes", b"mine")
        self.assertTrue(self.sort("--resume=state", "--run-size=200K", "in") == self.expected)
        self.assertEqual(
            [path.name for path in (self.folder / "state").iterdir()], ["gpusort.notes"]
        )

    def test_a_shuffle_keeps_its_seed(self):
        self.stop_after(self.IN_INPUT, *self.FLAGS, "-k1,1R", "--verify")
        self.sort(*self.FLAGS, "-k1,1R", "--verify")
        self.assertTrue(self.sort("out") == self.expected)

    def test_a_split_output_leaves_no_drafts_behind(self):
        flags = ("--resume=state", "--run-size=30K", "--split-rows=100", "-oparts/{}", "in")
        with self.start(*flags) as sort:
            while not any(self.folder.glob("parts/.*/*")) and sort.poll() is None:
                time.sleep(0.0005)
            sort.kill()
        self.sort(*flags)
        parts = sorted((self.folder / "parts").iterdir())
        self.assertEqual([part.name for part in parts], [f"{i:05}" for i in range(1000)])
        self.assertTrue(b"".join(part.read_bytes() for part in parts) == self.expected)

    def test_a_bad_row_keeps_its_number(self):
        self.write("in", rows(1, 100_000) + b"\r\nx,y\r\n")
        self.stop_after(self.IN_INPUT, *self.FLAGS, "--by=v:number")
        self.refused(*self.FLAGS, "--by=v:number", naming="in: row 100004, column 'v'")
        self.assertEqual(self.names(), ["in", "state"])


class Publishing(ResumeTest):
    """The sort is in place, and is stopped once its result is whole."""

    def setUp(self):
        super().setUp()
        self.data = words(1, 50_000)
        self.write("out", self.data)
        self.expected = self.sort("--count", "out")

    def kill_at(self, call, source="out"):
        """At the first such system call on the file `out`, or at any rename."""
        only = () if call == "rename" else ("-Pout",)
        tracer = ("strace", "-f", "-o/dev/null", *only, f"-einject={call}:signal=KILL:when=1")
        self.need_strace()
        self.run_sorter(*RESUME, "--count", source, program=(*tracer, SORTER))

    def test_a_new_input_is_not_overwritten_by_an_old_result(self):
        self.kill_at("rename")
        self.write("out", b"new\n")
        self.refused(*RESUME, "--count", "out", naming="out has changed")
        self.assertEqual(self.read("out"), b"new\n")

    def test_a_copy_that_was_cut_off_is_made_again(self):
        os.link(self.folder / "out", self.folder / "link")
        self.kill_at("pwrite64")
        self.assertGreater(self.manifest_bytes(), 0)
        self.sort(*RESUME, "--count", "out")
        self.assert_done(self.expected, "link")

    def test_what_is_added_after_a_copy_was_cut_off_is_kept(self):
        os.link(self.folder / "out", self.folder / "link")
        self.kill_at("pwrite64")
        self.refused(*RESUME, "-r", "out", naming="half replaced")
        self.refused(RESUME[0], "--count", "out", "-ostate/other", naming="half replaced")
        size = len(self.expected)
        self.write("out", self.read("out") + b"new\n")
        self.refused(*RESUME, "--count", "out", naming=f"truncate -s {size},")
        self.assertTrue(self.read("out").endswith(b"new\n"))
        os.truncate(self.folder / "out", size)
        self.sort(*RESUME, "--count", "out")
        self.assert_done(self.expected, "link")

    def test_an_output_that_becomes_the_input_is_another_sort(self):
        (self.folder / "out").rename(self.folder / "in")
        self.kill_at("rename", "in")
        next(self.folder.glob(".gpusort-partial-*")).rename(self.folder / "out")
        self.refused(*RESUME, "--count", "out", naming="out has changed")

    def test_another_file_of_its_size_is_not_taken_for_the_result(self):
        self.kill_at("rename")
        next(self.folder.glob(".gpusort-partial-*")).unlink()
        self.write("out", self.expected[::-1])
        self.refused(*RESUME, "--count", "out", naming="out has changed")


class Version1(ResumeTest):
    """Every later release must resume these folders. They are never made again."""

    def test_each_stored_sort_goes_on(self):
        cases = json.loads((VERSION_1 / "cases.json").read_text())
        self.assertGreaterEqual(len(cases), 4)
        for case in cases:
            for backend in backends():
                with self.subTest(case["name"], backend=backend):
                    shutil.copytree(VERSION_1 / case["name"], self.folder, dirs_exist_ok=True)
                    os.utime(self.folder / "in", ns=(0, 0))
                    expected = self.sort(*case["flags"], "in")
                    self.sort(
                        *RESUME, *case["flags"], "in", f"--backend={backend}", "--stats=stats"
                    )
                    self.assert_done(expected, "in", "stats")
                    self.assertLess(
                        json.loads(self.read("stats"))["spill_bytes_written"],
                        0.8 * len(self.read("in")),
                    )


if __name__ == "__main__":
    unittest.main()
