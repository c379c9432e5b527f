"""Random amounts, dates, addresses and quoting in CSV, sorted by gpusort-ext and by Python."""

import csv
import io
import ipaddress
import unittest
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

from trials import TrialTest, seeds

NO_VALUE = ("", "NA", "\\N", ".", "-", "None", "#N/A", "#DIV/0!", "#VALUE!", "#REF!")
UNITS = ("$", "US$", "R$", "€", "£", "¥", "₹", "EUR", "CHF", "kr", "zł", "%")
ZONES = {"EST": -5, "EDT": -4, "PST": -8, "CET": 1, "CEST": 2, "IST": 5.5, "AEDT": 11, "UTC": 0}
# Each is a format, and the finest part of a moment that it shows.
SPELLINGS = (
    ("%d/%b/%Y:%H:%M:%S %z", "second"),
    ("[%d/%b/%Y:%H:%M:%S %z]", "second"),
    ("%a %b %d %H:%M:%S %Y", "second"),
    ("%a %b %e %H:%M:%S %Z %Y", "second"),
    ("%a %b %d %H:%M:%S %z %Y", "second"),
    ("%a %b %-d %H:%M:%S %Y %z", "second"),
    ("%a %b %d %Y %H:%M:%S GMT%z (Local Time)", "second"),
    ("%H:%M:%S %Y-%m-%d", "second"),
    ("%-I:%M %p %b %-d, %Y", "minute"),
    ("%H:%M %Z %d %B %Y", "minute"),
    ("%B %-d, %Y at %-I:%M %p %Z", "minute"),
    ("%d%b%Y:%H:%M:%S", "second"),
    ("%Y-%b-%d", "day"),
    ("%b %-d", "day"),
    ("%-d-%b", "day"),
    ("%B %-d", "day"),
    ("%b %e %H:%M:%S", "second"),
    ("%b-%y", "month"),
    ("%m/%Y", "month"),
)
FORMATS = (
    "%d|%m|%Y",
    "%d%m%Y",
    "%Y年%m月%d日 %H時",
    "%j of %Y",
    "%G-W%V-%u",
    "%Y %U %a",
    "%Y %W %w",
    "%I.%M%p on %A %d %B %y",
    "%d %m %Y %H:%M:%S.%f %z",
    "100%% %M %H %d %m %Y",
)


def spell_amount(random, value, unit, is_in_front, mark):
    digits = format(abs(value), random.choice(["f", ",f"]))
    digits = digits.translate({ord("."): mark, ord(","): "," if mark == "." else "."})
    gap = random.choice(["", " ", "\xa0"])
    signs = ["-{}", "({})", "{}-", "\u2212{}"] if value < 0 else ["{}", "{}", "+{}"]
    sign = random.choice(signs)
    if random.random() < 0.5:
        digits, sign = sign.format(digits), "{}"
    return sign.format(unit + gap + digits if is_in_front else digits + gap + unit)


def random_moment(random, spelling, finest):
    has_year = "%Y" in spelling or "%y" in spelling or "%G" in spelling
    year = random.choice([1977, 1999, 2020, random.randrange(1970, 2039)]) if has_year else 2020
    name = random.choice(list(ZONES))
    has_zone = "%z" in spelling or "%Z" in spelling
    zone = timezone(timedelta(hours=ZONES[name]), name) if has_zone else UTC
    moment = datetime(year, 1, 1, tzinfo=zone) + timedelta(seconds=random.randrange(365 * 86400))
    parts = {"second": {}, "minute": {"second": 0}, "day": {"second": 0, "minute": 0, "hour": 0}}
    return moment.replace(**parts.get(finest, {**parts["day"], "day": 1}))


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n", **dialect).writerows(rows)
    return text.getvalue().encode()


def compare(trial, values, types, *flags, missing=NO_VALUE):
    """`values` has pairs of a cell and what it stands for."""
    random = trial.random
    is_descending, are_nulls_first = trial.chance(0.5), trial.chance(0.3)
    cells = values + [(random.choice(missing), None) for _ in range(random.randrange(8))]
    random.shuffle(cells)
    rows = [(cell, i, value) for i, (cell, value) in enumerate(cells)]
    present = sorted(
        (r for r in rows if r[2] is not None), key=lambda r: r[2], reverse=is_descending
    )
    absent = [row for row in rows if row[2] is None]
    expected = absent + present if are_nulls_first else present + absent

    direction = "desc" if is_descending else random.choice(["", "asc"])
    parts = ["k", random.choice(types), direction, "nulls-first" * are_nulls_first]
    delimiter = random.choice(",;\t")

    def file_of(chosen):
        return as_csv([("k", "n"), *(row[:2] for row in chosen)], delimiter=delimiter)

    key = "--by=" + ":".join(filter(None, parts))
    trial.same(trial.sort_somehow([file_of(rows)], key, *flags), file_of(expected))


class Values(TrialTest):
    def test_amounts(self):
        def check(trial, _):
            random = trial.random
            style = (random.choice(UNITS), trial.chance(0.5), random.choice(".,"))
            numbers = [
                Decimal(random.randrange(-(10**digits), 10**digits)).scaleb(-random.choice([0, 2]))
                for digits in random.choices(range(1, 10), k=40)
            ]
            values = [(spell_amount(random, n, *style), n) for n in [*numbers, Decimal("0.5")]]
            compare(trial, [*values, ("7", 7)], ["", "number"])

        self.for_each(seeds(80), check)

    def test_dates(self):
        def check(trial, case):
            moments = [random_moment(trial.random, *case) for _ in range(40)]
            compare(trial, [(m.strftime(case[0]), m) for m in moments], ["", "date"])

        self.for_each([case for case in SPELLINGS for _ in seeds(4)], check)

    def test_times_past_a_day(self):
        def check(trial, _):
            counts = [trial.random.randrange(10 ** trial.random.randint(2, 7)) for _ in range(40)]
            values = [(f"{n // 3600}:{n // 60 % 60:02}:{n % 60:02}", n) for n in counts]
            compare(trial, values, ["", "date"])

        self.for_each(seeds(10), check)

    def test_stated_formats(self):
        def check(trial, spelling):
            cells = [
                random_moment(trial.random, spelling, "second").strftime(spelling)
                for _ in range(40)
            ]
            values = [(cell, datetime.strptime(cell, spelling)) for cell in cells]
            compare(trial, values, ["", "date"], f"--date-format={spelling}")

        self.for_each([spelling for spelling in FORMATS for _ in seeds(4)], check)

    def test_addresses(self):
        def check(trial, _):
            random = trial.random
            values = []
            for _ in range(30):
                short = ipaddress.IPv4Address(random.getrandbits(random.choice([8, 28, 32])))
                groups = [random.choice([0, 0, 1, random.getrandbits(16)]) for _ in range(8)]
                long = ipaddress.IPv6Address(":".join(f"{group:x}" for group in groups))
                values += [
                    (str(short), (4, int(short))),
                    (f"::ffff:{short}", (6, 0xFFFF << 32 | int(short))),
                ]
                values += [(random.choice([str(long), long.exploded.upper()]), (6, int(long)))]
            compare(trial, values, ["ip"])

        self.for_each(seeds(20), check)

    def test_listed_values_and_stated_nulls(self):
        def check(trial, _):
            random = trial.random
            words = list(
                {"".join(random.choices('ab c"é', k=5)).strip(' "') + "x" for _ in range(200)}
            )
            words.sort()
            listed = random.sample(words, 60)
            end = random.choice(["\n", "\r\n", "\t12\t0\n"])
            trial.write("list", "".join(word + end for word in listed).encode())
            values = [
                (w, (listed.index(w), "") if w in listed else (len(listed), w)) for w in words
            ]
            flags = ("--list=list", "--null=?", '--null=no "such')
            compare(trial, values, ["listed"], *flags, missing=("", "?", 'no "such'))

        self.for_each(seeds(20), check)


class Quoting(TrialTest):
    def compare(self, trial, letters, telling, dialect, *flags):
        random = trial.random
        texts = ["a" + "".join(random.choices(letters, k=random.randrange(90))) for _ in range(60)]
        texts = [random.choice([text, text[1:] + "z"]) for text in texts]
        rows = [(random.choice(texts), text, i) for i, text in enumerate([*texts, telling])]
        data, expected = (
            as_csv([("x", "k", "n"), *each], **dialect)
            for each in (rows, sorted(rows, key=lambda row: row[1]))
        )
        trial.same(trial.sort_somehow([data], "--by=k:text", *flags), expected)

    def test_backslashes_are_detected(self):
        def check(trial, _):
            trial.allows_notes = True  # A cell's lines may look like rows.
            quoting = trial.random.choice([csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
            dialect = {"doublequote": False, "escapechar": "\\", "quoting": quoting}
            self.compare(trial, 'ab ,"\\\n', 'a"b', dialect)

        self.for_each(seeds(30), check)

    def test_tabs_without_quoting_are_detected(self):
        def check(trial, _):
            dialect = {"delimiter": "\t", "quoting": csv.QUOTE_NONE, "quotechar": None}
            self.compare(trial, 'ab ,"\\', '"a"b', dialect)

        self.for_each(seeds(30), check)

    def test_stated_quotes_and_escapes(self):
        def check(trial, case):
            self.compare(trial, "ab ,'\"\\^\n", "a", *case)

        bare = {"quoting": csv.QUOTE_NONE, "quotechar": None, "escapechar": "\\"}
        cases = [
            ({"quotechar": "'"}, "--quote='"),
            ({"doublequote": False, "escapechar": "^"}, "--escape=^"),
            (bare, "--quote=none", "--escape=\\"),
        ]
        self.for_each([case for case in cases for _ in seeds(10)], check)


if __name__ == "__main__":
    unittest.main()
