"""JSON Lines, against Python's json and decimal."""

import gzip
import json
import unittest
from decimal import Decimal

from trials import TrialTest, seeds

NAMES = ("a", "b", "a.b", "", 'q"', "é", "😀", "[0]", "a\\")
CHARACTERS = 'ab"\\/\n\t\0\1 ,:{}[]é\uffff😀\ud83d'
NUMBERS = (
    *("0", "-0", "0.0", "1", "1.0", "10e-1", "-1", "2E+3", "1e-400", "1e400", "-1e400", "0.1"),
    *("9007199254740992", "9007199254740993", "0.1000000000000000000000001"),
    *("Infinity", "-Infinity", "NaN"),
)


class Writer:
    """Writes random values, in any of the ways that JSON allows."""

    def __init__(self, random):
        self.random = random
        self.spaces = random.choice(([""], ["", " "], ["", "\t", " \r "]))

    def space(self):
        return self.random.choice(self.spaces)

    def string(self, text):
        escapes = "\ud83d" in text or self.random.random() < 0.5
        spelled = json.dumps(text, ensure_ascii=escapes)
        if "\\" in spelled or self.random.random() < 0.7:
            return spelled
        return spelled.replace("a", "\\u0061").replace("/", "\\/")

    def joined(self, brackets, members):
        inner = ",".join(self.space() + member + self.space() for member in members)
        return brackets[0] + (inner or self.space()) + brackets[1]

    def object(self, depth):
        names = self.random.choices(NAMES, k=self.random.randrange(9))
        colon = self.space() + ":" + self.space()
        return self.joined("{}", (self.string(name) + colon + self.value(depth) for name in names))

    def value(self, depth):
        random = self.random
        kind = random.randrange(6 if depth > 0 else 4)
        if kind == 0:
            return random.choice(("null", "true", "false"))
        if kind == 1:
            return random.choice(NUMBERS)
        if kind == 2:
            return f"{random.randint(-99, 99)}.{random.randrange(100)}e{random.randint(-2, 2)}"
        if kind == 3:
            return self.string("".join(random.choices(CHARACTERS, k=random.randrange(4))))
        if kind == 4:
            return self.object(depth - 1)
        return self.joined("[]", (self.value(depth - 1) for _ in range(random.randrange(4))))


class Spans(json.JSONDecoder):
    """Gives each array and object with its text, since that is their order."""

    def __init__(self):
        super().__init__(parse_float=Decimal, parse_int=Decimal, parse_constant=Decimal)

        def with_text(parse):
            def parse_and_keep(place, *others):
                value, end = parse(place, *others)
                return (value, place[0][place[1] - 1 : end]), end

            return parse_and_keep

        self.parse_object = with_text(json.decoder.JSONObject)
        self.parse_array = with_text(json.decoder.JSONArray)
        self.scan_once = json.scanner.py_make_scanner(self)


def key_at(value, path):
    """Returns None for a value that is missing."""
    for step in path:
        members = value[0] if isinstance(value, tuple) else None
        if isinstance(members, list):
            members = dict(enumerate(members))
        value = (members or {}).get(step)
    if value is None or (isinstance(value, Decimal) and value.is_nan()):
        return None
    if isinstance(value, tuple):
        return 3, value[1]
    return [bool, Decimal, str].index(type(value)), value


def spell(path):
    def step_of(step):
        is_plain = isinstance(step, str) and step and not set(step) & set(".[")
        return f".{step}" if is_plain else f"[{json.dumps(step)}]"

    return "".join(map(step_of, path)).removeprefix(".") or "."


class RandomLines(TrialTest):
    def test_against_python(self):
        def check(trial, _):
            random = trial.random
            writer, decoder = Writer(random), Spans()
            lines = [writer.space() + writer.object(2) for _ in range(random.choice((1, 30, 300)))]
            rows = [(decoder.decode(line), line) for line in lines]
            flags = []
            for _ in range(random.randint(1, 3)):
                path = random.choices((*NAMES, 0, 1), k=random.choice((0, 1, 1, 1, 2, 2, 3)))
                descending, nulls_first = trial.chance(0.4), trial.chance(0.2)
                suffix = ":desc" * descending + ":nulls-first" * nulls_first
                flags.insert(0, f"--by={spell(path)}{suffix}")
                missing = [row for row in rows if key_at(row[0], path) is None]
                rows = [row for row in rows if key_at(row[0], path) is not None]
                rows.sort(key=lambda row, path=path: key_at(row[0], path), reverse=descending)
                rows = missing + rows if nulls_first else rows + missing

            trial.allows_notes = True  # No line may have a path.
            text = "".join(line + random.choice(("\n", "\n", "\n \n")) for line in lines)
            output = trial.sort_somehow([text.encode()], *flags)
            trial.same(output, "".join(line + "\n" for _, line in rows).encode())
            trial.check_order(output, *flags, is_sorted=True)

        self.for_each(seeds(120), check)


def lines_of(*values, name="k"):
    return "".join(f'{{"{name}":{value}}}\n' for value in values).encode()


class Types(TrialTest):
    def test_each_list_is_in_order(self):
        def check(trial, case):
            flags, *values = case
            trial.write("list", b"S\nM\n\xc3\xa9\n")
            output = trial.sort(*flags.split(), data=lines_of(*reversed(values)))
            trial.same(output, lines_of(*values))

        self.for_each(
            (
                ("--by=k:number", '"-3"', "2", '"9"', "1e1", '"1,200"', '"N/A"'),
                ("--by=k:number", r'"\u20ac9"', '"€10"', r'"\u20ac1,000"'),
                ("--by=k:number", "1.25", '"1,5"', '"2,25"', '"1.234"'),
                ("--by=k:text", '""', "10", '"8"', "9", "true", "null"),
                ("--by=k:nocase", '"a"', r'"\u0042"', '"c"'),
                ("--by=k:natural", '"f9"', r'"f\u00310"', '"f11"'),
                ("--by=k:date", r'"2023\/12\/31"', "20240101", '"Jan 2, 2024"', '""'),
                ("--by=k:date", '"02/01/2024"', '"31/01/2024"', '"01/02/2024"'),
                ("--by=k:date --date-format=%s", "999999999", '"1000000000"'),
                ("--by=k:ip", '"9.0.0.1"', '"10.0.0.1"', '"::1"'),
                ("--by=k:listed --list=list", '"S"', '"M"', r'"\u00e9"', '"A"'),
                ("--by=k:desc --null=? ", "2", "1", '"?"'),
                ("--by=k", r'"C:\data"', r'"C:\u12"', r'"C:a"'),
            ),
            check,
        )


class SavedFiles(TrialTest):
    def test_as_people_save_them(self):
        def check(trial, case):
            trial.same(
                trial.sort_somehow(case[0], "--by=k", run_sizes=([], ["--run-size=1b"])), case[1]
            )

        one, two, mark = b'{"k":1}', b'{"k":2}', b"\xef\xbb\xbf"
        both = one + b"\n" + two + b"\n"
        crlf = both.replace(b"\n", b"\r\n")
        self.for_each(
            (
                ([two + b"\n" + one], both),
                ([two + b"\r\n\r\n" + one], crlf),
                ([b"\n\n" + two, b"", one], both),
                ([mark + two, mark + one], mark + both),
                ([gzip.compress(two), one], both),
                ([(two + b"\n" + one).decode().encode("utf-16")], both.decode().encode("utf-16")),
                (
                    [lines_of(2, '1,"t":"%s"' % ("x" * 99_999))],
                    lines_of('1,"t":"%s"' % ("x" * 99_999), 2),
                ),
            ),
            check,
        )

    def test_what_is_not_json_lines_stays_csv(self):
        for data in (b'{"a":1}\tn\n{}\t2\n{}\t1\n', b"{GUID},n\n{A},2\n{B},1\n"):
            header, second, first = data.splitlines(keepends=True)
            self.assertEqual(self.sort("--by=n", data=data), header + first + second)

    def test_a_header_does_not_hide_the_format(self):
        for flag in ("--header=1", "--header-prefix=#"):
            self.assertEqual(
                self.sort("--by=k", flag, data=b"#\n" + lines_of(2, 1)), b"#\n" + lines_of(1, 2)
            )
        self.assertEqual(self.sort("--by=1", "--no-header", data=lines_of(9, 10)), lines_of(10, 9))

    def test_groups_are_named_by_their_values(self):
        self.sort("--by=k", "--split-groups", "-ok={}", data=lines_of('""', "null", r'"\u0061"', 2))
        self.assertEqual(self.names(), ["k=", "k=2", "k=a", "k=null"])

    def test_other_values_than_objects(self):
        self.assertEqual(self.sort("--format=jsonl", data=b'"a"\n[]\n10\n9\n'), b'9\n10\n"a"\n[]\n')
        self.assertEqual(
            self.sort("--format=jsonl", "--by=[1]", data=b"[1,2]\n[2,1]\n"), b"[2,1]\n[1,2]\n"
        )


class Messages(TrialTest):
    def test_a_bad_line_is_named(self):
        def check(trial, case):
            line, reason = case
            trial.write("in", b'{"k":0}\n\n' + line + b'\n{"k":3}\n')
            for mode in ([], ["--run-size=1b"], ["-m"], ["-c"]):
                trial.refused("--by=k", *mode, "in", naming="in: line 3")
                trial.refused("--by=k", *mode, "in", naming=reason)

        self.for_each(
            (
                (b'{"k":1,"t":"a\\"}', "the string at byte 12"),
                (b'{"k":1', "a bracket is not closed"),
                (b'{"k":1,"t":[[]}', "not JSON from byte 15"),
                (b'{"k":1,"t":[{"a":"]"', "a bracket is not closed"),
                (b'{"k":1}{"k":2}', "more follows"),
                (b'{"k":1}\r{"k":2}', "ends in LF"),
                (b'{"k":1,}', "not JSON from byte 8"),
                (b"{'k':1}", "not JSON from byte 2"),
                (b'{"k":None}', "path 'k': 'None' is not JSON"),
                (b'{"t":' + b"[" * 1024 + b"]" * 1024 + b"}", "1024 deep"),
            ),
            check,
        )

    def test_the_deepest_nesting(self):
        line = b'{"t":' + b'[{"a":' * 511 + b"[]" + b"}]" * 511 + b',"k":1}\n'
        self.assertEqual(self.sort("--by=k", data=lines_of(2) + line), line + lines_of(2))

    def test_bad_values_and_paths(self):
        self.refused("--by=k:number", data=lines_of(1, "true"), naming="'true' is not a number")
        days = lines_of('"01/02/2024"', '"02/01/2024"')
        self.refused("--by=k:date", data=days, naming="date-dmy or date-mdy")
        self.refused("--by=k", data=b'{\n "k": 1\n}\n', naming="jq -c")
        self.refused("--by=k", data=b'[{"k":1}]\n', naming="jq -c '.[]'")
        self.refused("--format=jsonl", "-t,", data=lines_of(1), naming="JSON Lines")
        for path in ("a..b", "a[", "a[-1]", 'a["b]', "a[0]b", "a."):
            self.refused(f"--by={path}", data=lines_of(1), naming="is no path")

    def test_a_path_that_no_line_has_gets_a_note(self):
        def check(trial, mode):
            trial.write("in", lines_of(1) * 200_000 + b'{"k":1,"late":null}\n')
            result = trial.run_sorter("--by=late", "--by=k.x", "--by=k", *mode, "in")
            note = b"gpusort-ext: note: no line that was read has the path 'k.x'; check --by\n"
            trial.assertEqual((result.returncode, result.stderr), (0, note))

        self.for_each(([], ["--run-size=300K"], ["-m"], ["-c"]), check)


if __name__ == "__main__":
    unittest.main()
