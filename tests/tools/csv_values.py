"""Random values of CSV cells. Each is made as a value first, and then spelled in some way."""

import re
import string
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

MISSING = ("", "NA", "N/A", "NaN", "null")
UPPER_CASE = str.maketrans(string.ascii_lowercase, string.ascii_uppercase)
NUMBER, DATE, TEXT = range(3)  # The order of kinds in a column without a type.


def random_text(random, letters):
    """Returns text that is no number, date or missing value, and has no blanks at its ends."""
    inner = [*letters, *",;|\t \"'-.", '""', "\n", "\r\n", "\r", '5" ', "9", "10", "123"]
    if random.random() < 0.4:
        return random.choice(letters) + random.choice(["", "2", "9", "10", "10b"])
    middle = "".join(random.choices(inner, k=random.choice([0, 1, 3, 8, 60])))
    return random.choice([*letters, '"']) + middle + random.choice([*letters, '"'])


def text_key(text, type_name):
    """The order of code points is that of bytes, in UTF-8 and in Latin-1."""
    if type_name == "nocase":
        return text.translate(UPPER_CASE)
    if type_name == "natural":
        parts = re.findall(r"[0-9]+|.", text, re.DOTALL)
        return [("0", int(part)) if part[0] in string.digits else (part, 0) for part in parts]
    return text


def random_number(random):
    sign = random.choice(["", "", "-"])
    digits, exponent = random.choice(
        [
            (random.randrange(12), 0),
            (random.randrange(10**4), -random.randrange(5)),
            (random.randrange(10**10), -random.randrange(4)),
            (123456789012345678901234567890 + random.randrange(20), 0),
            (10**30 + random.randrange(20), -30),
            (random.randrange(1000), random.randrange(-400, 400)),
        ]
    )
    return Decimal(f"{sign}{digits}e{exponent}")


def spell_number(random, number, mark):
    style = random.choice(["f", "f", ",f", "e", "E"] if abs(number.adjusted()) < 40 else "eE")
    text = format(number, random.choice(["", "", "+"]) + style)
    if style == "f" and random.random() < 0.2:
        text += "00" if "." in text else ".0"
    if style == "f" and text[0].isdigit() and random.random() < 0.1:
        text = "00" + text
    other_mark = "," if mark == "." else "."
    thousands = random.choice([other_mark, other_mark, "'", " ", "\xa0"])
    text = text.translate({ord("."): mark, ord(","): thousands})
    return random.choice(["", "", "", " "]) + text + random.choice(["", "", "", "  "])


def random_moment(random):
    year = random.choice([2024, 2024, 2000, 1900, random.randrange(1000, 9000)])
    day = datetime(year, 1, 1, tzinfo=UTC) + timedelta(random.choice([59, random.randrange(366)]))
    seconds = random.choice([0, 0, 3600 * random.randrange(24), random.randrange(86400)])
    micros = random.choice([0, 0, 0, 500_000, random.randrange(10**6)]) if seconds else 0
    return day + timedelta(seconds=seconds, microseconds=micros)


def spell_moment(random, moment, day_first):
    if moment.microsecond or random.random() < 0.3:
        zone = timezone(timedelta(minutes=random.choice([0, 60, -480, 330, 765])))
        text = moment.astimezone(zone).isoformat(random.choice("T "))
        return text.replace("+00:00", random.choice(["Z", "", "+00:00", "+0000"]))
    days = ["%Y-%m-%d", "%-d %b %Y", "%b %-d, %Y", "%d %B %Y", "%B %-d, %Y"]
    days += ["%d/%m/%Y", "%-d/%-m/%Y", "%d.%m.%Y"] if day_first else ["%m/%d/%Y", "%-m/%-d/%Y"]
    times = [" %H:%M:%S", " %-I:%M:%S %p"]
    if moment.second == 0:
        times += [" %H:%M"] if moment.hour or moment.minute else [""] * 6
    return moment.strftime(random.choice(days) + random.choice(times))


class Column:
    """A column of one kind, which remembers the value behind each of its spellings."""

    def __init__(self, random, name, mark, day_first, letters):
        self.name = name
        self.kind = random.choice(["text", "number", "date", "mixed"])
        self.values = {}
        for _ in range(random.choice([2, 8, 100])):
            if self.kind == "date":
                moment = random_moment(random)
                for _ in range(2):
                    self.values[spell_moment(random, moment, day_first)] = (DATE, moment)
            elif self.kind == "text" or (self.kind == "mixed" and random.random() < 0.5):
                text = random_text(random, letters)
                self.values[text] = (TEXT, text)
            else:
                number = random_number(random)
                for _ in range(2):
                    self.values[spell_number(random, number, mark)] = (NUMBER, number)

        # A value that settles the order of day and month, or the decimal mark.
        if self.kind == "date":
            self.telling = "25/12/2023" if day_first else "12/25/2023"
            self.values[self.telling] = (DATE, datetime(2023, 12, 25, tzinfo=UTC))
        else:
            self.telling = f"0{mark}5"
            self.values[self.telling] = (NUMBER, Decimal("0.5"))
        self.spellings = list(self.values)
        self.types = {
            "text": ["", "text", "nocase", "natural"],
            "number": ["", "number"] * 3 + ["text"],
            "date": ["", "date", "date-dmy" if day_first else "date-mdy"],
            "mixed": ["", "", "", "natural", "nocase"],
        }[self.kind]

    def random_cell(self, random):
        return random.choice(MISSING if random.random() < 0.1 else self.spellings)

    def key(self, cell, type_name):
        """Returns None for a cell that comes last in both directions."""
        if type_name in ("text", "nocase", "natural"):
            return text_key(cell, type_name) if cell else None
        return None if cell in MISSING else self.values[cell]
