"""gpusort-ext on fixed-size records, as a user runs it."""

import functools
import itertools
import json
import os
import random
import resource
import signal
import struct
import subprocess
import unittest

import numpy as np
from program import SANITIZED, SORTER, ProgramTest, backends

RECORDS = random.Random(1).randbytes(100 * 30_000)
BENCHMARK = ("--record-size", "100", "--by", "0:bytes10")


def in_order(data):
    return b"".join(
        sorted((data[i : i + 100] for i in range(0, len(data), 100)), key=lambda r: r[:10])
    )


class Sorting(ProgramTest):
    def test_binary_files_are_sort_benchmark_records_with_a_note(self):
        self.write("in", RECORDS)
        for backend in backends():
            result = self.run_sorter("in", "-o", "out", "--backend", backend)
            self.assertEqual(result.returncode, 0)
            self.assertRegex(result.stderr, rb"\A[^\n]*100-byte records[^\n]*\n\Z")
            self.assertTrue(self.read("out") == in_order(RECORDS))

    def test_a_guess_is_refused_where_it_could_do_harm(self):
        self.write("odd", RECORDS[:-1])
        self.write("in", RECORDS)
        for remedy in ("--record-size", "--type", "--format lines"):
            self.refused("odd", naming=remedy)
            self.refused("in", "-o", "./in", naming=remedy)
        self.assertTrue(self.read("in") == RECORDS)

    def test_pipes_at_both_ends(self):
        for backend in backends():
            for extra in ([], ["-S", "16M", "--run-size", "200K"], ["--input-size", "1K"]):
                output = self.sort(*BENCHMARK, "--backend", backend, *extra, data=RECORDS)
                self.assertTrue(output == in_order(RECORDS), extra)

    def test_keys_of_several_types(self):
        rows = [(a, b) for a in (-2, 7, 0) for b in (1.5, -3.0)]

        def pack(items):
            return b"".join(struct.pack("<h", a) + struct.pack(">f", b) for a, b in items)

        output = self.sort("--record-size=6", "--by=2:f32be:desc", "--by", "0:i16", data=pack(rows))
        self.assertEqual(output, pack(sorted(rows, key=lambda row: (-row[1], row[0]))))

    def test_integers_of_128_bits(self):
        draw = random.Random(2)
        halves = (0, 1, 2**63 - 1, 2**63, 2**64 - 1, draw.getrandbits(64))
        values = [(high << 64 | low).to_bytes(16, "big") for high in halves for low in halves]
        draw.shuffle(values)
        for backend, kind, end in itertools.product(backends(), "ui", ("big", "little")):
            number = functools.partial(int.from_bytes, byteorder=end, signed=kind == "i")
            flags = (f"--backend={backend}", f"--type={kind}128{end[0]}e")
            output = self.sort(*flags, data=b"".join(values))
            self.assertEqual(output, b"".join(sorted(values, key=number)))

    def test_every_float_of_16_bits(self):
        values = np.random.default_rng(3).permutation(1 << 16).astype("<u2")
        numbers = {"f16": values.view("<f2"), "bf16": (values.astype("<u4") << 16).view("<f4")}
        for backend, name in itertools.product(backends(), numbers):
            output = self.sort(f"--backend={backend}", f"--type={name}", data=values.tobytes())
            self.assertTrue(output == values[np.argsort(numbers[name], kind="stable")].tobytes())

    def test_bundles_abbreviations_and_options_after_files(self):
        self.write("-r", b"\1\3\3\2")
        self.assertEqual(self.sort("./-r", "-ru", "--ty", "u8"), b"\3\2\1")
        self.sort("--type=u8", "-o", "-r", "--", "-r")
        self.assertEqual(self.read("-r"), b"\1\2\3\3")

    def test_standard_streams_keep_their_place(self):
        self.write("in", b"skip\3\1\2")
        self.write("out", b"old")
        with (self.folder / "in").open("rb") as source, (self.folder / "out").open("ab") as target:
            os.lseek(source.fileno(), 4, os.SEEK_SET)
            self.sort("--type=u8", "-o", "/dev/stdout", stdin=source, stdout=target)
        self.assertEqual(self.read("out"), b"old\1\2\3")

    def test_more_inputs_than_descriptors(self):
        for i in range(50):
            self.write(str(i), bytes([50 - i]))

        def few_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

        output = self.sort(
            "--type=u8",
            "--run-size=4b",
            "--run-memory=0",
            "-T/dev/shm",
            *map(str, range(50)),
            preexec_fn=few_descriptors,
        )
        self.assertEqual(output, bytes(range(1, 51)))

    def test_check(self):
        self.assertEqual(self.sort("--type=u8", "-c", data=b"\1\2\2"), b"")
        result = self.run_sorter("--type=u8", "-cu", data=b"\1\2\2")
        self.assertEqual(result.returncode, 1)
        self.assertEqual(result.stderr, b"gpusort-ext: -:3: disorder in the record at byte 2\n")
        result = self.run_sorter("--type=u8", "-C", data=b"\2\1")
        self.assertEqual((result.returncode, result.stderr), (1, b""))

    def test_a_closed_pipe_ends_it_in_silence(self):
        reader, writer = os.pipe()
        os.close(reader)
        result = self.run_sorter(*BENCHMARK, data=RECORDS, stdout=writer)
        os.close(writer)
        self.assertEqual((result.returncode, result.stderr), (-signal.SIGPIPE, b""))


class Failures(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in", RECORDS)
        self.write("out", b"old")

    def tearDown(self):
        self.assertEqual(self.read("out"), b"old")
        self.assertTrue(self.read("in") == RECORDS)
        self.assertEqual(self.names(), ["in", "out"])

    def test_bad_input(self):
        self.refused("in", "no\nsuch", "-o", "out", naming="no\\nsuch: cannot read: No such file")
        self.refused(".", "-o", "out", naming="out: it is the output, and lies in a folder")
        self.refused("--verbatim", ".", "-o", "out", naming="Is a directory")
        self.refused("--record-size=7", "in", "-o", "out", naming="7-byte records (3 left over)")
        self.refused("--record-size=7", "-S16M", "-o", "out", data=RECORDS, naming="3 left over")
        self.refused("--type=u8", "--header-bytes=3", "-o", "out", data=b"ab", naming="header")

    def test_bad_flags(self):
        for flags, naming in [
            (["--nonsense"], "--nonsense"),
            (["-!"], "-!"),
            (["--r"], "ambiguous"),
            (["--unique=1"], "--unique"),
            (["--parallel=-1"], "--parallel"),
            (["--parallel=0"], "--parallel"),
            (["-S", "much"], "'much' is not a size"),
            (["--backend=tpu"], "auto, gpu, cpu"),
            (["--type=u7"], "'u7'"),
            (["--record-size=0"], "record size"),
            (["--record-size=17M"], "16 MiB"),
            (["--record-size=8", "--by=1:u64"], "does not fit"),
            (["--record-size=8", "--by=18446744073709551615:u16"], "does not fit"),
            (["--record-size=8", "--by=u64"], "OFFSET:TYPE"),
            (["--type=u8", "--record-size=2"], "--type"),
            (["-c"], "-o"),
            (["-o", "other"], "one output"),
            (["--stats", "in"], "--stats"),
            (["--stats", "missing/stats"], "missing/stats"),
            (["--by"], "needs a value"),
        ]:
            self.refused("in", "-o", "out", *flags, naming=naming)

    def test_a_full_disk(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

        for backend in backends():
            for extra in (
                [],
                ["--run-size=1M", "--run-memory=0", "-T."],
                ["--run-size=100K", "--run-memory=0", "--io=threads"],
                ["-u"],
            ):
                flags = (*BENCHMARK, "--backend", backend, *extra)
                self.refused(*flags, "in", "-o", "out", preexec_fn=limit_files, naming="too large")
        self.refused(*BENCHMARK, "in", "-o", "/dev/full", naming="No space left")

    def test_a_missing_temporary_folder(self):
        self.refused(
            *BENCHMARK,
            "in",
            "-o",
            "out",
            "--run-size=1M",
            "--run-memory=0",
            "-Tmissing",
            naming="-T",
        )

    def test_the_gpu_is_not_replaced_when_asked_for(self):
        hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        self.refused(*BENCHMARK, "in", "-o", "out", "--backend=gpu", env=hidden, naming="GPU")

    def test_a_kill_leaves_nothing(self):
        command = [
            SORTER,
            *BENCHMARK,
            "-S16M",
            "--run-size=100K",
            "--run-memory=0",
            "-T.",
            "-o",
            "out",
        ]
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE) as sorter:
            sorter.stdin.write(RECORDS * 2)
            sorter.stdin.flush()
            sorter.kill()


class Reports(ProgramTest):
    def test_stats(self):
        self.sort(
            *BENCHMARK, "--run-size=1M", "--run-memory=0", "--verify", "--stats=stats", data=RECORDS
        )
        stats = json.loads(self.read("stats"))
        expected = {
            "records_in": 30_000,
            "records_out": 30_000,
            "bytes_out": len(RECORDS),
            "runs": 3,
            "merge_passes": 1,
            "backend": "cpu",
        }
        self.assertEqual({name: stats[name] for name in expected}, expected)
        self.assertGreaterEqual(stats["spill_bytes_read"], len(RECORDS))
        slowest = stats["stages"][stats["bottleneck"]]
        self.assertEqual(slowest["busy"], max(stage["busy"] for stage in stats["stages"].values()))
        self.assertAlmostEqual(slowest["busy"] + slowest["waiting"], stats["seconds"], places=4)

    def test_dry_run_plans_for_a_stated_size_and_writes_nothing(self):
        plan = self.sort(
            *BENCHMARK, "--dry-run", "--input-size=1T", "-S1G", "--backend=cpu", "-o", "out"
        )
        self.assertRegex(plan, rb"merge passes: +1\n")
        self.assertRegex(plan, rb"temporary space: +1 TiB in ")
        self.assertEqual(self.names(), [])

    def test_progress_is_plain_lines_off_a_terminal(self):
        self.write("in", RECORDS)
        result = self.run_sorter(*BENCHMARK, "--progress", "in", "-o", "out")
        self.assertRegex(
            result.stderr, rb"(?s)reading .* of 2.9 MiB, .*/s, .* left\n.*writing 2.9 MiB of"
        )
        self.assertNotIn(b"\r", result.stderr)

    @unittest.skipIf(SANITIZED, "sanitizers take memory of their own")
    def test_peak_memory_stays_under_the_cap(self):
        self.write("in", RECORDS * 40)
        for layout in (BENCHMARK, ("--type=u32",), ("--record-size=2000000",)):
            flags = (*layout, "--backend=cpu", "-S16M", "--parallel=64", "in", "-o", "out")
            self.sort(*flags, program=("/usr/bin/time", "-f%M", "-orss", SORTER))
            self.assertLess(int(self.read("rss")), 32 * 1024, layout)


if __name__ == "__main__":
    unittest.main()
