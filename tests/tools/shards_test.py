"""Several compressed inputs are decoded at once, and sort as if they were read one by one."""

import gzip
import json
import re
import subprocess
import unittest

from program import SANITIZED, SORTER
from trials import TrialTest, seeds

MANY_THREADS = "--parallel=8"


def zstd(data):
    return subprocess.check_output(["zstd", "-q", "-1"], input=data)


def write_shards(trial, shards, packers=(zstd, lambda data: gzip.compress(data, 1), bytes)):
    """Packs each shard in one of those ways, and returns their names."""
    for i, shard in enumerate(shards):
        trial.write(f"in{i}", packers[i % len(packers)](shard))
    return [f"in{i}" for i in range(len(shards))]


class Shards(TrialTest):
    def test_equal_keys_keep_their_input_order(self):
        def check(trial, _):
            random = trial.random
            sizes = [random.choice([0, 1, 300, 8000]) for _ in range(random.choice([2, 5, 20]))]
            shards = [
                [b'%d,"%d\t%d"\n' % (random.randrange(50), i, row) for row in range(size)]
                for i, size in enumerate(sizes)
            ]
            flags, header = random.choice([(["-st,", "-k1,1n"], b""), (["--by=k"], b"k,v\n")])
            expected = sorted((row for rows in shards for row in rows), key=key_of)
            if trial.chance(0.3):
                flags = [*flags, "-u"]
                expected = sorted({key_of(r): r for r in reversed(expected)}.values(), key=key_of)
            if trial.chance(0.2):
                flags, expected = [*flags, "--limit=30"], expected[:30]
            more = random.choice([[], ["--verify"], ["--resume=kept"]])
            more += random.choice([[], ["--run-size=4K"], ["--run-size=20000b"]])
            # The last line of an input may lack its end.
            names = write_shards(trial, [(header + b"".join(rows))[:-1] for rows in shards])
            trial.sort(*flags, *more, MANY_THREADS, *names, "--no-sync", "-oout")
            trial.same(trial.read("out"), header + b"".join(expected))

        def key_of(row):
            return int(row.partition(b",")[0])

        self.for_each(seeds(40), check)

    def test_inputs_far_larger_than_the_budget(self):
        def check(trial, flags):
            rows = [b"%d,%%d,%0200d\n" % (row % 7, row) for row in range(100_000)]
            body, by_key = b"".join(rows), [b"".join(rows[key::7]) for key in range(7)]
            names = write_shards(trial, [body.replace(b"%d", b"%d" % i) for i in range(4)], [zstd])
            timed = ("/usr/bin/time", "-f%M", "-orss", SORTER)
            trial.sort(*flags, "-S16M", MANY_THREADS, *names, "--no-sync", "-oout", program=timed)
            parts = (part.replace(b"%d", b"%d" % i) for part in by_key for i in range(4))
            trial.same(trial.read("out"), b"".join(parts))
            if trial.backend == "cpu" and not SANITIZED:
                trial.assertLess(int(trial.read("rss")), 32 * 1024)

        self.for_each([[], ["-st,", "-k1,1"]], check)

    def test_later_frames_with_large_windows_take_turns(self):
        def check(trial, flags):
            rows = [b"%d,%0500d\n" % (row % 7, row) for row in range(40_000)]
            body = b"".join(rows)
            wide = subprocess.check_output(["zstd", "-q", "-1", "--long=23"], input=body[1000:])
            names = write_shards(trial, [zstd(body[:1000]) + wide] * 8, [bytes])
            timed = ("/usr/bin/time", "-f%M", "-orss", SORTER)
            trial.sort(*flags, "-S72M", MANY_THREADS, *names, "--no-sync", "-oout", program=timed)
            by_key = [rows[key::7] for key in range(7)]
            parts = (b"".join(part * 8 if flags else (row * 8 for row in part)) for part in by_key)
            trial.same(trial.read("out"), b"".join(parts))
            if trial.backend == "cpu" and not SANITIZED:
                trial.assertLess(int(trial.read("rss")), 80 * 1024)

        self.for_each([[], ["-st,", "-k1,1"]], check)

    def test_errors_name_their_input_and_row(self):
        def check(trial, run_size):
            rows = [b"k,v\n", *(b"%d,x\n" % i for i in range(40_000))]
            good, bad = b"".join(rows), b"".join([*rows[:30_000], b"many,x\n", *rows[30_000:]])
            flags = ("--by=k:number", MANY_THREADS, *run_size)
            names = write_shards(trial, [good, good, good, bad, good])
            trial.refused(*flags, *names, naming="in3: row 30001")
            trial.write("in3", zstd(good)[:-9])
            trial.refused(*flags, *names, naming="in3")

        self.for_each([[], ["--run-size=8K"]], check)

    def test_progress_goes_by_the_compressed_bytes(self):
        def check(trial, count):
            data = trial.random.randbytes(1 << 20).hex("\n", 20).encode() + b"\n"
            names = write_shards(trial, [data] * count, [zstd])
            result = trial.run_sorter("--progress", "--stats=stats", MANY_THREADS, *names, "-oout")
            stored = sum(len(trial.read(name)) for name in names)
            total = re.search(rb"reading .* of ([\d.]+) MiB, .* left", result.stderr)
            trial.assertAlmostEqual(float(total[1]), stored / (1 << 20), delta=0.1)
            trial.assertEqual(json.loads(trial.read("stats"))["bytes_in"], stored)

        self.for_each([1, 4], check)


if __name__ == "__main__":
    unittest.main()
