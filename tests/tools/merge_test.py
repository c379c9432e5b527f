"""-m and -c over many batches, against Python's heap, which takes inputs in any order too."""

import gzip
import heapq
import itertools
import json
import resource
import select
import subprocess
import unittest

from program import SANITIZED, SORTER
from trials import TrialTest, seeds

# Beside other tests, the GPU's default budget may be too small for long keys.
CAPS = ("-S16M", "--gpu-memory=64M")

# Each format's flags, its header, and the record for a key and a tag.
FORMATS = (
    (["-s", "-k1,1n"], b"", lambda key, tag: b"%d %d\n" % (key, tag)),
    (["--by=k:number"], b"k,tag\n", lambda key, tag: b'%d,"%d\n"\n' % (key, tag)),
    (
        ["--record-size=8", "--by=0:u32"],
        b"",
        lambda key, tag: key.to_bytes(4, "little") + tag.to_bytes(4, "little"),
    ),
)


def draw_keys(random, count):
    """Keys that are in order, apart from a few or from all."""
    low, spread = random.choice([0, 0, 900]), random.choice([3, 1000])
    keys = sorted(low + random.randrange(spread) for _ in range(count))
    for _ in range(random.choice([0, 0, 0, 1, 3, count]) if keys else 0):
        keys[random.randrange(count)] = random.randrange(2000)
    return keys


def run_size_for(random, records):
    sizes = [[], ["--run-size=1b"]] if records < 200 else [[], ["--run-size=30K"]]
    return random.choice([*sizes, [f"--run-size={random.randint(records, 3 * records) + 1}b"]])


class Merges(TrialTest):
    def test_any_inputs_merge_as_in_a_heap(self):
        def check(trial, _):
            random = trial.random
            flags, header, record = random.choice(FORMATS)
            count, most = random.choice([(1, 2000), (3, 30), (5, 20_000), (70, 300)])
            tags = itertools.count()
            inputs = [
                [
                    (key, record(key, next(tags)))
                    for key in draw_keys(random, random.randrange(most))
                ]
                for _ in range(count)
            ]
            for i, records in enumerate(inputs):
                blank = b"\n" * (bool(header) and trial.chance(0.3))
                data = header + b"".join(row + blank * trial.chance(0.1) for _, row in records)
                trial.write(str(i), gzip.compress(data, 1) if trial.chance(0.2) else data)

            merged = list(heapq.merge(*inputs, key=lambda item: item[0]))
            groups = [list(group) for _, group in itertools.groupby(merged, lambda item: item[0])]
            mode = random.choice([[], [], ["-u"], ["--count"] if "-s" in flags else ["-u"]])
            expected = [row for _, row in merged]
            if mode:
                prefix = b"%7d " if mode == ["--count"] else None
                expected = [(prefix % len(g) if prefix else b"") + g[0][1] for g in groups]
            if trial.chance(0.2):
                expected = expected[: random.randrange(len(expected) + 1)]
                mode = [*mode, f"--limit={len(expected)}"]
            if merged == sorted(merged, key=lambda item: item[0]):
                mode = [*mode, "--verify"]
            names = map(str, range(count))
            trial.sort("-m", *flags, *mode, *run_size_for(random, len(merged)), *names, "-oout")
            trial.same(trial.read("out"), header + b"".join(expected))

        self.for_each(seeds(80), check)

    def test_inputs_out_of_order_over_several_passes(self):
        def few_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (16, 16))

        def check(trial, _):
            inputs = [[b"%04d\n" % key for key in draw_keys(trial.random, 500)] for _ in range(60)]
            for i, lines in enumerate(inputs):
                trial.write(str(i), b"".join(lines))
            output = trial.sort("-mu", "-T.", *map(str, range(60)), preexec_fn=few_descriptors)
            trial.same(
                output, b"".join(line for line, _ in itertools.groupby(heapq.merge(*inputs)))
            )

        self.for_each(seeds(4), check, on=["cpu"])

    def test_a_bad_value_is_named_by_its_input_and_row(self):
        def check(trial, run_size):
            rows = [b"%d,x\n" % i for i in range(50_000)]
            trial.write("good", b"k,v\n" + b"".join(rows))
            rows[41_000] = b"many,x\n"
            trial.write("bad", b"k,v\n" + b"".join(rows))
            trial.refused("-m", "--by=k:number", *run_size, "good", "bad", naming="bad: row 41002")
            trial.refused("-c", "--by=k:number", *run_size, "bad", naming="bad: row 41002")

        self.for_each([[], ["--run-size=10K"]], check)

    def test_as_many_long_lined_inputs_as_a_sort_takes(self):
        def check(trial, flags):
            inputs = [
                [b"%d" % (i * 7 % 30) + b"x" * size + b"\n" for size in (2_000_000, 2_000_001)]
                for i in range(24)
            ]
            for i, lines in enumerate(inputs):
                trial.write(str(i), b"".join(lines))
            timed = ("/usr/bin/time", "-f%M", "-orss", SORTER)
            names = map(str, range(len(inputs)))
            trial.sort("-m", *CAPS, "--stats=stats", *flags, *names, "-oout", program=timed)
            trial.same(trial.read("out"), b"".join(heapq.merge(*inputs)))
            trial.assertGreater(json.loads(trial.read("stats"))["merge_passes"], 1)
            if trial.backend == "cpu" and not SANITIZED:
                trial.assertLess(int(trial.read("rss")), 32 * 1024)

        self.for_each([[], ["-u"], ["-k1,1"]], check)

    def test_long_lines_after_most_inputs_have_ended(self):
        def check(trial, _):
            long_lines = [b"2" + letter * 2_000_000 + b"\n" for letter in (b"b", b"c")]
            trial.write("a", b"0\n")
            for name, line in zip("bc", long_lines, strict=True):
                trial.write(name, b"1\n" * 1_000_000 + line)
            merged = trial.sort("-m", *CAPS, *"aaaaaabc")
            trial.same(merged, b"0\n" * 6 + b"1\n" * 2_000_000 + b"".join(long_lines))

        self.for_each([None], check)

    def test_inputs_that_follow_each_other_take_few_rounds(self):
        def check(trial, budget):
            inputs = [
                b"".join(b"%03d%060d\n" % (i * 7 % 300, row) for row in range(1000))
                for i in range(300)
            ]
            for i, content in enumerate(inputs):
                trial.write(str(i), content)
            trial.sort("-m", budget, "--stats=stats", *map(str, range(len(inputs))), "-oout")
            trial.same(trial.read("out"), b"".join(sorted(inputs)))
            [rounds] = json.loads(trial.read("stats"))["worker_batches"]
            trial.assertLess(rounds, 4 * len(inputs))

        self.for_each(["-S16M", "-S1G"], check)

    def test_a_slow_input_holds_back_no_output(self):
        self.write("in", b"a\nc\ne\n")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = [SORTER, "-m", "--verbatim", "--format=lines", "in", "-"]
        with subprocess.Popen(command, cwd=self.folder, bufsize=0, **pipes) as merge:
            merge.stdin.write(b"b\n" * 40_000 + b"d\n")
            seen = b""
            while not seen.endswith(b"d\n") and select.select([merge.stdout], [], [], 60)[0]:
                seen += merge.stdout.read(1 << 20)
            merge.stdin.close()
            self.assertTrue(seen == b"a\n" + b"b\n" * 40_000 + b"c\nd\n")
            self.assertEqual(merge.stdout.read(), b"e\n")


class Checks(TrialTest):
    def test_the_first_disorder_is_the_one_that_gnu_sort_names(self):
        def check(trial, _):
            random = trial.random
            count = random.choice([5, 100, 3000, 200_000])
            lines = [b"%d %d\n" % (i // 3, i) for i in range(100_000, 100_000 + count)]
            for _ in range(random.randrange(3)):
                lines[random.randrange(count)] = random.choice(lines)
            trial.write("in", b"".join(lines))
            flags = ["-c", *random.choice([[], ["-u"], ["-k1,1n"], ["-sk1,1"], ["-uk2n"]]), "in"]
            theirs = subprocess.run(
                ["env", "LC_ALL=C", "sort", *flags],
                cwd=trial.folder,
                capture_output=True,
                check=False,
            )
            ours = trial.run_sorter(*flags, *run_size_for(random, count))
            trial.assertEqual(
                (ours.returncode, ours.stderr.partition(b":")[2]),
                (theirs.returncode, theirs.stderr.partition(b":")[2]),
            )

        self.for_each(seeds(60), check)


if __name__ == "__main__":
    unittest.main()
