"""--group-keys, --per-group, --keep, --count and --argsort, against plain Python."""

import io
import itertools
import json
import unittest
from dataclasses import dataclass

import numpy as np
from forms import FORMS, Row, cut, draw_rows, groups_of
from program import ProgramTest, backends
from steps import run_all
from trials import TrialTest, seeds


@dataclass
class Rule:
    keys: int | None
    kept: int
    keeps_last: bool
    counts: bool
    reverse: bool
    limit: int | None

    @staticmethod
    def draw(trial, form, kept=(1, 1, 2, 5, 90), limits=(None, None, 1, 7, 100)):
        choice = trial.random.choice
        share = choice(kept)
        counts = share == 1 and form.count is not None and trial.chance(0.4)
        # Under -r, a key of lines with a letter of its own is not reversed.
        reverse = "-s" not in form.keys and trial.chance(0.3)
        return Rule(
            choice((None, 1, 1, 2)), share, trial.chance(0.5), counts, reverse, choice(limits)
        )

    def flags(self):
        one = "--count" if self.counts else "-u"
        yield one if self.kept == 1 else f"--per-group={self.kept}"
        yield from [f"--group-keys={self.keys}"] * (self.keys is not None)
        yield from ["--keep=last"] * self.keeps_last
        yield from ["-r"] * self.reverse
        yield from [f"--limit={self.limit}"] * (self.limit is not None)

    def apply(self, rows):
        """Returns the rows that stay, each with the size of its group."""
        end = slice(-self.kept, None) if self.keeps_last else slice(self.kept)
        groups = groups_of(rows, self.keys or 2, self.reverse)
        return [(len(group), row) for group in groups for row in group[end]][: self.limit]

    def file(self, form, rows):
        kept = self.apply(rows)
        return form.counted_file(kept) if self.counts else form.file([row for _, row in kept])


def cases(count):
    return list(itertools.product(FORMS, seeds(count)))


class Groups(TrialTest):
    def test_sorts(self):
        def check(trial, case):
            form = FORMS[case[0]]
            rule = Rule.draw(trial, form)
            rows = draw_rows(trial.random, trial.random.choice((0, 1, 30, 600)))
            inputs = [form.file(part) for part in cut(trial.random, rows)]
            output = trial.sort_somehow(inputs, *form.flags, *form.keys, *rule.flags())
            trial.same(output, rule.file(form, rows))

        self.for_each(cases(40), check)

    def test_merges_and_checks(self):
        def check(trial, case):
            form = FORMS[case[0]]
            rule = Rule.draw(trial, form, kept=(1,))
            rows = draw_rows(trial.random, 500)
            flags = (*form.flags, *form.keys, *rule.flags())
            inputs = [
                form.file([row for group in groups_of(part, 2, rule.reverse) for row in group])
                for part in cut(trial.random, rows)
            ]
            trial.same(trial.sort_somehow(inputs, "-m", *flags), rule.file(form, rows))
            if not rule.counts and rule.limit is None:
                kept = [row for _, row in rule.apply(rows)]
                trial.check_order(form.file(kept), *flags, is_sorted=True)
                second = kept[-1]._replace(rank=kept[-1].rank + (-1 if rule.reverse else 1))
                trial.check_order(form.file([*kept, second]), *flags, is_sorted=rule.keys != 1)

        self.for_each(cases(8), check)

    def test_steps(self):
        def check(trial, case):
            form = FORMS[case[0]]
            rule = Rule.draw(trial, form, limits=(None,))
            rows = draw_rows(trial.random, 3000)
            parts = cut(trial.random, rows)
            for i, part in enumerate(parts):
                trial.write(f"in{i}", form.file(part))
            flags = [*form.flags, *form.keys, *rule.flags(), "--no-sync", "-oout"]
            flags += trial.random.choice(([], ["--verify"]))
            flags += trial.random.choice(([], ["--run-size=8K"]))
            counts = (trial.random.randint(1, 3), trial.random.randint(1, 5))
            run_all(trial, *counts, *flags, *(f"in{i}" for i in range(len(parts))))
            trial.same(trial.read("out"), rule.file(form, rows))

        self.for_each(cases(5), check)

    def test_positions(self):
        def check(trial, case):
            form = FORMS[case[0]]
            rule = Rule.draw(trial, form)
            rows = draw_rows(trial.random, trial.random.choice((0, 30, 600)))
            rule.counts = False
            flags = list(rule.flags())
            if trial.chance(0.5):
                rule, flags = Rule(None, len(rows) + 1, False, False, False, None), []
            expected = [row.serial for _, row in rule.apply(rows)]
            names, data = trial.place([form.file(part) for part in cut(trial.random, rows)])
            flags += [*form.flags, *form.keys, "--argsort", *names]
            flags += trial.random.choice(([], ["--run-size=1b"], ["--run-size=2K"]))
            trial.same(trial.sort(*flags, data=data), b"".join(b"%d\n" % i for i in expected))
            trial.sort(*flags, "--no-sync", "-oout.npy", data=data)
            array = np.load(io.BytesIO(trial.read("out.npy")))
            trial.assertEqual((array.dtype.str, array.tolist()), ("<i8", expected))

        self.for_each(cases(10), check)


class LargeGroups(ProgramTest):
    def sort_with_stats(self, *flags):
        output = self.sort(*flags, "-S16M", "--run-memory=0", "--stats=stats", "in")
        return output, json.loads(self.read("stats"))

    def test_a_group_and_what_stays_of_it_may_be_larger_than_memory(self):
        lines = [b"k %07d %s\n" % (i * 7919 % 300_000, b"." * 90) for i in range(300_000)]
        self.write("in", b"".join([b"z 1\n", *lines, b"a 1\n"]))
        lines.sort()
        for backend in backends():
            flags = (f"--backend={backend}", "--gpu-memory=16M", "-k1,1", "-k2,2", "--group-keys=1")
            for end, kept in (("first", lines[:250_000]), ("last", lines[-250_000:])):
                output, stats = self.sort_with_stats(*flags, "--per-group=250000", f"--keep={end}")
                self.assertTrue(output == b"".join([b"a 1\n", *kept, b"z 1\n"]))
                self.assertGreater(stats["runs"], 2)

            output, stats = self.sort_with_stats(*flags, "--per-group=2")
            self.assertEqual(output, b"".join([b"a 1\n", *lines[:2], b"z 1\n"]))
            self.assertLess(stats["spill_bytes_written"], 100_000)

    def test_groups_that_differ_only_late_in_a_long_key(self):
        rows = [Row(group % 3, 9 - group, 0) for group in range(9)]
        self.write("in", b"".join(b"%s%d %d\n" % (b"k" * 9000, *row[:2]) for row in rows))
        expected = b"".join(b"%s%d %d\n" % (b"k" * 9000, i, 3 - i) for i in range(3))
        for backend, size in itertools.product(backends(), ("1b", "1G")):
            flags = (f"--backend={backend}", f"--run-size={size}", "-k1,1", "-k2,2n")
            self.assertTrue(self.sort(*flags, "--group-keys=1", "-u", "in") == expected)


class Refusals(ProgramTest):
    def test_what_cannot_be_had_is_refused_with_the_reason(self):
        self.write("in", b"a,b\n1,2\n")
        steps = ("--work=work", "--step=runs", "--part=0/1")
        for flags, reason in (
            (("-k1", "--group-keys=2", "-u"), "more keys than the 1 given"),
            (("-k1", "--group-keys=1"), "--group-keys needs -u"),
            (("--group-keys=1", "-u"), "none is given"),
            (("--keep=last",), "--keep last needs"),
            (("--keep=middle", "-u"), "middle"),
            (("--per-group=0",), "from 1 up"),
            (("--per-group=2", "--count"), "keeps one record"),
            (("--per-group=2", "-m"), "only compares neighbours"),
            (("--shuffle", "-k1"), "takes no keys"),
            (("--shuffle", "-u"), "takes no keys"),
            (("--shuffle", "-m"), "only compares neighbours"),
            (("--seed=1",), "--seed needs"),
            (("--argsort", "--count"), "only numbers"),
            (("--argsort", *steps), "how many records come before"),
            (("--argsort", "-oin"), "would replace it"),
            (("--split-rows=1",), "{}"),
            (("--split-rows=1", "--split-groups", "-o{}"), "after its group"),
        ):
            with self.subTest(flags):
                output = () if any(flag.startswith("-o") for flag in flags) else ("-oout",)
                self.refused(*flags, *output, "in", naming=reason)
                self.assertEqual(self.names(), ["in"])


if __name__ == "__main__":
    unittest.main()
