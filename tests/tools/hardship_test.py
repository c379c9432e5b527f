"""The program on a machine that gives it little: space, descriptors, memory, rights or time."""

import ctypes
import json
import os
import platform
import random
import resource
import shlex
import shutil
import signal
import struct
import subprocess
import threading
import time
import unittest

from program import SANITIZED, SORTER, ProgramTest

MIB = 1 << 20
DATA = random.Random(1).randbytes(24 * MIB)
RECORDS = ("--record-size=128", "--backend=cpu")
SPILLING = (*RECORDS, "-S16M", "--run-memory=0")
SORTED = b"".join(sorted(DATA[at : at + 128] for at in range(0, len(DATA), 128)))


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


def deny_io_uring():
    """Installs a seccomp filter under which io_uring_setup fails with EPERM, as in Docker."""
    load_number, if_equal, answer = 0x20, 0x15, 0x06
    steps = ((load_number, 0, 0, 0), (if_equal, 0, 1, 425), (answer, 0, 0, 0x50001))
    code = b"".join(struct.pack("HBBI", *step) for step in (*steps, (answer, 0, 0, 0x7FFF0000)))
    buffer = ctypes.create_string_buffer(code)
    program = struct.pack("HP", 4, ctypes.addressof(buffer))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    no_new_privileges, set_seccomp = 38, 22
    assert prctl(no_new_privileges, word(1), word(0), word(0), word(0)) == 0
    assert prctl(set_seccomp, word(2), program) == 0


class HardshipTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in", DATA)
        self.write("out", b"old")

    def sorts(self, *flags, **options):
        self.sort(*flags, "in", "-oout", "-T.", **options)
        self.assertTrue(self.read("out") == SORTED)

    def assert_untouched(self, *others):
        self.assertTrue(self.read("in") == DATA)
        self.assertEqual(self.read("out"), b"old")
        self.assertEqual(self.names(), sorted(("in", "out", *others)))


class SmallDisk(HardshipTest):
    def on_tmpfs(self, mebibytes, script):
        """Runs a shell script, in which `small` is a tmpfs and `sorter` the program."""
        (self.folder / "small").mkdir(exist_ok=True)
        shell = ("unshare", "--user", "--map-root-user", "--mount", "bash", "-c")
        mount = f"mount -t tmpfs -o size={mebibytes}m none small"
        if not shutil.which("unshare") or self.run_sorter(mount, program=shell).returncode != 0:
            self.skipTest("this user cannot mount a tmpfs")
        sorter = f'sorter() {{ {shlex.join((str(SORTER), *SPILLING))} "$@"; }}'
        return self.run_sorter(f"{mount}; {sorter}; {script}", program=shell)

    def test_a_file_that_cannot_fit_is_refused_before_it_is_read(self):
        for flags, remedy in (("-Tsmall -oout", b"-T"), ("-T. -osmall/out", b"-o")):
            result = self.on_tmpfs(8, f"sorter in {flags} --progress")
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, rb"\A[^\n]*small has 8 MiB free and this sort needs 24")
            self.assertTrue(result.stderr.endswith(remedy + b"\n"))
        self.assert_untouched("small")

    def test_a_pipe_fills_the_disk_and_leaves_nothing(self):
        for flags in ("-Tsmall -oout", "-T. -osmall/out"):
            result = self.on_tmpfs(8, f"cat in | sorter {flags}; echo $?; ls -A small")
            self.assertEqual(result.stdout, b"2\n")
            self.assertIn(b"No space left on device; ", result.stderr)
        self.assert_untouched("small")

    def test_what_may_fit_gets_a_note(self):
        self.write("in", bytes(len(DATA)))
        for flags, size in (("-Tsmall", len(DATA)), ("-u -Tsmall --spill-compression=none", 128)):
            result = self.on_tmpfs(8, f"sorter in -oout {flags}")
            self.assertEqual((result.returncode, len(self.read("out"))), (0, size))
            self.assertRegex(result.stderr, rb"note: small has 8 MiB free and this sort may need")

    def test_spill_and_output_fit_in_a_quarter_more_than_the_input(self):
        for flags in ("-Tsmall", "--resume=small/state"):
            result = self.on_tmpfs(30, f"sorter in {flags} -osmall/out && cat small/out")
            self.assertTrue(result.stdout == SORTED, result.stderr)

    def test_a_sort_that_filled_the_disk_is_resumed(self):
        result = self.on_tmpfs(
            30,
            "head -c 12M in >small/other; cat in | gzip -1 >in.gz;"
            "sorter in.gz --resume=small -oout; echo $?; rm small/other;"
            "sorter in.gz --resume=small -oout --stats=stats",
        )
        self.assertEqual((result.stdout, result.returncode), (b"2\n", 0))
        self.assertTrue(self.read("out") == SORTED)
        self.assertLess(json.loads(self.read("stats"))["spill_bytes_written"], len(DATA) / 2)


class Limits(HardshipTest):
    def test_sixteen_descriptors(self):
        for flags in ((), ("--resume=state",), ("-T/dev/shm", "--parallel=4")):
            self.sorts(*SPILLING, *flags, preexec_fn=limit(resource.RLIMIT_NOFILE, 16))

    def test_a_file_size_limit(self):
        small = limit(resource.RLIMIT_FSIZE, 4 * MIB)
        for source in ("in", "-"):
            flags = (*SPILLING, source, "-oout", "-T.")
            self.refused(*flags, data=DATA, preexec_fn=small, naming="raise the file size limit")
        self.assert_untouched()

    @unittest.skipIf(SANITIZED, "sanitizers take addresses of their own")
    def test_few_addresses(self):
        for mebibytes in (100, 300, 1000):
            few = limit(resource.RLIMIT_AS, mebibytes * MIB)
            self.sorts("--record-size=128", "--parallel=16", preexec_fn=few)

    @unittest.skipIf(SANITIZED, "the leak checker cannot look into a process of another user")
    def test_an_ordinary_user_with_little_locked_memory(self):
        options = {"preexec_fn": limit(resource.RLIMIT_MEMLOCK, 64 << 10)}
        if os.geteuid() == 0:
            for path in (self.folder, self.folder / "out"):
                os.chown(path, 65534, 65534)
            options |= {"user": 65534, "group": 65534}
        self.sorts(*SPILLING, program=(shutil.copy(SORTER, self.folder),), **options)

    @unittest.skipUnless(platform.machine() in {"x86_64", "aarch64"}, "the call's number differs")
    def test_io_uring_denied(self):
        flags = (*SPILLING, "in", "-oout", "--io=uring")
        self.refused(*flags, preexec_fn=deny_io_uring, naming="use --io threads")
        self.assert_untouched()
        self.sorts(*SPILLING, "--stats=stats", preexec_fn=deny_io_uring)
        self.assertEqual(json.loads(self.read("stats"))["io"], "threads")


class Outputs(HardshipTest):
    def test_onto_the_input_and_through_links(self):
        os.link(self.folder / "out", self.folder / "hard")
        (self.folder / "soft").symlink_to("out")
        for resume in ((), ("--resume=state",)):
            for output, found in (("hard", "out"), ("soft", "hard"), ("in", "in")):
                self.write("out", b"old")
                self.write("in", DATA)
                self.sort(*SPILLING, *resume, "-T.", "in", "-o", output)
                self.assertTrue(self.read(found) == SORTED, output)
        self.assertTrue((self.folder / "soft").is_symlink())
        self.assertEqual(self.names(), ["hard", "in", "out", "soft", "state"])

    def test_a_fifo_and_appending(self):
        os.mkfifo(self.folder / "fifo")
        found = []
        reader = threading.Thread(target=lambda: found.append(self.read("fifo")))
        reader.start()
        self.sort(*SPILLING, "-T.", "in", "-ofifo")
        reader.join()
        self.assertTrue(found == [SORTED])
        with (self.folder / "out").open("ab") as log:
            self.sort(*SPILLING, "-T.", "in", stdout=log)
        self.assertTrue(self.read("out") == b"old" + SORTED)


class Signals(HardshipTest):
    def signal_midway(self, number, disposition):
        with subprocess.Popen(
            [SORTER, *SPILLING, "-T.", "-oout"],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(number, disposition),
        ) as sort:
            sort.stdin.write(DATA)
            sort.stdin.flush()
            sort.send_signal(number)
            if disposition == signal.SIG_DFL:
                return sort.wait(timeout=60)  # With its input still open.
            time.sleep(0.05)
        return sort.returncode

    def test_each_ends_it_as_usual_and_leaves_nothing(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.assertEqual(self.signal_midway(number, signal.SIG_DFL), -number)
            self.assert_untouched()

    def test_a_copy_over_the_input_is_finished_first(self):
        os.link(self.folder / "in", self.folder / "link")
        with subprocess.Popen([SORTER, *RECORDS, "in", "-oin"], cwd=self.folder) as sort:
            with (self.folder / "in").open("rb") as file:
                while os.pread(file.fileno(), 128, 0) == DATA[:128] and sort.poll() is None:
                    pass
            sort.terminate()
        self.assertTrue(self.read("in") == SORTED)

    def test_one_that_is_ignored_stays_so(self):
        self.assertEqual(self.signal_midway(signal.SIGHUP, signal.SIG_IGN), 0)
        self.assertTrue(self.read("out") == SORTED)


if __name__ == "__main__":
    unittest.main()
