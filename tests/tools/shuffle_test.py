"""--shuffle: uniform, and a function of the seed and the inputs alone."""

import collections
import gzip
import itertools
import unittest

from forms import FORMS, Row, cut
from program import ProgramTest, backends
from steps import run_all
from trials import TrialTest, seeds


def chi_squared(counts, cells):
    """Pearson's statistic for counts that should be even over so many cells."""
    expected = sum(counts.values()) / cells
    return sum(count**2 for count in counts.values()) / expected - expected * cells


def rows_in(form, content, rows):
    """Reads back a file whose records all have one size."""
    by_record = {form.record(row): row for row in rows}
    size = len(form.record(rows[0]))
    starts = range(len(form.header(len(rows))), len(content), size)
    return [by_record[content[start : start + size]] for start in starts]


class Repeatable(TrialTest):
    def test_at_any_budget_and_over_any_tasks(self):
        def check(trial, case):
            form = FORMS[case[0]]
            rows = [Row(3, 5, 1000 + i % 700) for i in range(900)]
            inputs = [form.file(part) for part in cut(trial.random, rows)]
            flags = (*form.flags, "--shuffle", f"--seed={trial.random.getrandbits(64)}")
            names = [f"plain{i}" for i in range(len(inputs))]
            for name, content in zip(names, inputs, strict=True):
                trial.write(name, content)
            expected = trial.sort(*flags, "--backend=cpu", *names)
            shuffled = rows_in(form, expected, rows)
            trial.same(expected, form.file(shuffled))
            trial.assertEqual(sorted(shuffled), sorted(rows))
            trial.assertNotIn(shuffled, (rows, sorted(rows)))

            trial.same(trial.sort_somehow(inputs, *flags), expected)
            trial.same(trial.sort_somehow(list(map(gzip.compress, inputs)), *flags), expected)
            trial.same(trial.sort_somehow(inputs, *flags, "--limit=20"), form.file(shuffled[:20]))
            counts = (trial.random.randint(1, 5), trial.random.randint(1, 5))
            extra = trial.random.choice(([], ["--verify"], ["--run-size=4K"]))
            run_all(trial, *counts, *flags, *extra, "--no-sync", "-osteps", *names)
            trial.same(trial.read("steps"), expected)

        self.for_each(list(itertools.product(FORMS, seeds(3))), check)


class Uniform(ProgramTest):
    def shuffled(self, backend, *flags):
        return list(map(int, self.sort(f"--backend={backend}", "--shuffle", *flags).split()))

    def test_positions_and_neighbours(self):
        count, bins = 100_000, 20
        self.write("in", b"".join(b"%d\n" % i for i in range(count)))
        for backend, seed in itertools.product(backends(), range(3)):
            order = self.shuffled(backend, f"--seed={seed}", "--run-size=100K", "in")
            self.assertEqual(sorted(order), list(range(count)))
            places = [(i * bins // count, at * bins // count) for at, i in enumerate(order)]
            neighbours = [(a % bins, b % bins) for a, b in itertools.pairwise(order)]
            for pairs in (places, neighbours):
                # With 361 degrees of freedom, each bound fails once in 10,000 tries.
                self.assertTrue(269 < chi_squared(collections.Counter(pairs), bins**2) < 470)

    def test_every_order_of_few_records_over_neighbouring_seeds(self):
        self.write("in0", b"0\n1\n")
        self.write("in1", b"2\n")
        orders = [self.shuffled("cpu", f"--seed={seed}", "in0", "in1") for seed in range(180)]
        # With 5 degrees of freedom, the bound fails once in 1,000 tries.
        self.assertLess(chi_squared(collections.Counter(map(tuple, orders)), 6), 20.5)

    def test_formats_that_come_with_a_key(self):
        data = bytes(range(200)) * 10
        for flag, size in (("--type=f32", 4), ("--format=fixed", 100)):
            expected = self.sort(f"--record-size={size}", "--shuffle", "--seed=1", data=data)
            self.assertEqual(self.sort(flag, "--shuffle", "--seed=1", data=data), expected)

    def test_csv_that_is_shuffled_as_lines_gets_a_note(self):
        self.write("in.csv", b"k\n1\n")
        self.assertIn(b"give --csv", self.run_sorter("--shuffle", "in.csv").stderr)
        for flag in ("--csv", "--header=1", "--format=lines"):
            self.sort("--shuffle", flag, "in.csv")

    def test_without_a_seed_each_shuffle_differs(self):
        self.write("in", b"".join(b"%d\n" % i for i in range(100)))
        self.assertNotEqual(self.shuffled("cpu", "in"), self.shuffled("cpu", "in"))

    def test_a_seed_keeps_its_order_in_every_release(self):
        self.write("in", b"".join(b"%d\n" % i for i in range(10)))
        for backend in backends():
            self.assertEqual(
                self.shuffled(backend, "--seed=1", "in"), [3, 1, 5, 8, 0, 6, 2, 9, 7, 4]
            )


if __name__ == "__main__":
    unittest.main()
