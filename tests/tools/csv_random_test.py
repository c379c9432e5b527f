"""Random CSV files, sorted by gpusort-ext and by Python's csv, decimal and datetime."""

import csv
import io
import itertools
import unittest
from typing import NamedTuple

from csv_values import Column
from trials import RUN_SIZES, TrialTest, seeds

NAMES = ("id", "Name", "unit price", "Größe", "when", "x_1", 'the "note"', "two\nlines")


class Row(NamedTuple):
    text: str  # Without its line end.
    cells: list[str]


class Key(NamedTuple):
    place: int
    type_name: str
    descending: bool


class Table:
    """A random dialect, columns and keys, with the rows of one input or more."""

    def __init__(self, trial, row_counts=(0, 1, 2, 5, 20, 60, 150)):
        self.random = random = trial.random
        self.chance = trial.chance
        trial.allows_notes = True  # Its columns mix kinds of values.
        self.delimiter = random.choice(",,;\t|")
        self.line_end = random.choice(["\n", "\r\n", "\r"])
        self.encoding = random.choice(["utf-8"] * 3 + ["latin-1", "utf-16-le", "utf-16-be"])
        self.quoting_rate = random.choice([0, 0, 0.3, 1])
        self.has_header = self.chance(0.85)
        self.by_all_columns = self.chance(0.12)
        self.by_names = self.has_header and not self.by_all_columns and self.chance(0.7)
        self.is_ragged = self.chance(0.3)

        mark, day_first = random.choice(".,"), self.chance(0.5)
        # U+010A, U+0A22 and U+220D hold the bytes of line ends and quotes in UTF-16.
        letters = "abBZzé" + ("ÿ" if self.encoding == "latin-1" else "\u010a\u0a22\u220d\ufb01😀")
        names = random.sample(NAMES, random.randint(1, 5))
        self.columns = [Column(random, name, mark, day_first, letters) for name in names]
        self.flags = ["--decimal", mark] if self.chance(0.2) else []
        self.top = self.make_top()
        self.keys = self.choose_keys()
        self.inputs = [
            [self.random_row() for _ in range(random.choice(row_counts))]
            for _ in range(random.choice([1, 1, 2, 3]))
        ]
        telling = self.make_row([column.telling for column in self.columns])
        self.inputs[0].insert(random.randint(0, min(100, len(self.inputs[0]))), telling)

    def make_top(self):
        lines = []
        if self.chance(0.15):
            lines.append(f"sep={self.delimiter}")
        elif not self.has_header or len(self.columns) == 1 or self.chance(0.15):
            self.flags += ["-t", self.delimiter]
        if self.by_names and len(self.columns) > 1 and self.chance(0.25):
            padding = self.delimiter * (len(self.columns) - 1) * self.chance(0.5)
            lines += ["Stock report" + padding, *self.random.choice([[], [""], ["Spring", ""]])]
        if self.has_header:
            lines.append(self.make_row([column.name for column in self.columns]).text)
        else:
            self.flags.append("--no-header")
        has_mark = "16" in self.encoding or (self.encoding == "utf-8" and self.chance(0.3))
        return "\ufeff" * has_mark + "".join(line + self.line_end for line in lines)

    def choose_keys(self):
        places = range(len(self.columns))
        if self.by_all_columns:
            self.flags.append("--csv")
            keys = [Key(place, "", False) for place in places]
        else:
            chosen = self.random.sample(places, self.random.randint(1, min(3, len(places))))
            keys = [
                Key(place, self.random.choice(self.columns[place].types), self.chance(0.3))
                for place in chosen
            ]
            for key in keys:
                name = self.columns[key.place].name if self.by_names else str(key.place + 1)
                parts = [name, key.type_name, "desc" * key.descending]
                self.flags += ["--by", ":".join(filter(None, parts))]
        if self.chance(0.25):
            self.flags.append("-r")
            return [key._replace(descending=not key.descending) for key in keys]
        return keys

    def quoted(self, cell):
        must = cell.startswith('"') or any(mark in cell for mark in self.delimiter + "\r\n")
        if must or self.chance(self.quoting_rate):
            return '"' + cell.replace('"', '""') + '"'
        return cell

    def make_row(self, cells):
        text = self.delimiter.join(map(self.quoted, cells)) or '""'
        read = list(csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter))
        assert read == [cells], "the csv module reads the row as it was meant"
        return Row(text, cells)

    def random_row(self):
        cells = [column.random_cell(self.random) for column in self.columns]
        if self.is_ragged and self.chance(0.1):
            cells = cells[: self.random.randint(1, len(cells))]
        elif self.is_ragged and not self.by_all_columns and self.chance(0.1):
            cells += ["more", "and\nmore"][: self.random.randint(1, 2)]
        return self.make_row(cells)

    def value(self, row, key):
        cell = row.cells[key.place] if key.place < len(row.cells) else ""
        return self.columns[key.place].key(cell, key.type_name)

    def in_order(self, rows, unique=False):
        for key in reversed(self.keys):
            present = [row for row in rows if self.value(row, key) is not None]
            present.sort(key=lambda row, key=key: self.value(row, key), reverse=key.descending)
            rows = present + [row for row in rows if self.value(row, key) is None]
        if not unique:
            return rows
        groups = itertools.groupby(rows, lambda row: [self.value(row, key) for key in self.keys])
        return [next(group) for _, group in groups]

    def as_output(self, rows):
        return (self.top + "".join(row.text + self.line_end for row in rows)).encode(self.encoding)

    def as_input(self, rows):
        """The same, but maybe with blank lines, or without the last line end."""
        blank_rate = self.random.choice([0, 0, 0.1])
        body = "".join(row.text + self.line_end * (1 + self.chance(blank_rate)) for row in rows)
        if len(rows) + self.has_header > 1 and self.chance(0.3):
            body = body.removesuffix(self.line_end)
        return (self.top + body).encode(self.encoding)


def compare(trial, table, *flags, run_sizes=RUN_SIZES):
    unique = trial.chance(0.3)
    limit = trial.random.choice([None, None, None, None, 0, 1, 7, 1000])
    flags = [*flags, *table.flags, *["-u"] * unique, *[f"--limit={limit}"] * (limit is not None)]
    expected = table.in_order(list(itertools.chain(*table.inputs)), unique)[:limit]
    inputs = [table.as_input(rows) for rows in table.inputs]
    trial.same(trial.sort_somehow(inputs, *flags, run_sizes=run_sizes), table.as_output(expected))


class RandomTables(TrialTest):
    def test_sorting(self):
        self.for_each(seeds(250), lambda trial, _: compare(trial, Table(trial)))

    def test_sorting_many_rows(self):
        def check(trial, _):
            table = Table(trial, row_counts=[2000])
            table.inputs = [rows * 8 for rows in table.inputs]
            compare(trial, table, "-S16M", run_sizes=([], ["--run-size=100K"]))

        self.for_each(seeds(3), check)

    def test_merging(self):
        def check(trial, _):
            table = Table(trial)
            table.inputs = [table.in_order(rows) for rows in table.inputs]
            compare(trial, table, "-m")

        self.for_each(seeds(60), check)

    def test_checking(self):
        def check(trial, _):
            table = Table(trial)
            trial.check_nearly_sorted(table, table.inputs[0], table.as_input)

        self.for_each(seeds(60), check)


if __name__ == "__main__":
    unittest.main()
