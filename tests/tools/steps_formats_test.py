"""In every format, the steps of a cluster give the bytes that one machine gives."""

import bz2
import gzip
import io
import itertools
import lzma
import subprocess
import unittest

import numpy as np
from steps import run_all
from trials import SCALE, TrialTest


def zstd(data, *flags):
    return subprocess.run(["zstd", *flags], input=data, capture_output=True, check=True).stdout


def lz4(data, *flags):
    return subprocess.check_output(["lz4", "-c", *flags], input=data)


def words(draw, count):
    return b"".join(b"%x %d\n" % (draw.getrandbits(7), draw.getrandbits(9)) for _ in range(count))


def table(draw, count):
    """Only the first rows say that the day comes first, and that the comma is a decimal mark."""
    rows = [b'"x";31/01/2024;1,5\r\n'][:count]
    for _ in range(count - 1):
        day, month, number = draw.randint(1, 12), draw.randint(1, 12), draw.getrandbits(6)
        rows.append(b'"a\r\n;b";%02d/%02d/2024;%d,%03d\r\n' % (day, month, number, day))
    return b"\xef\xbb\xbfname;day;price\r\n" + b"".join(rows)


def later_table(draw, count):
    return table(draw, count).replace(b'"x";31/01/2024;1,5\r\n', b"\r\n")


def objects(draw, count):
    """Only the first line says that the day comes first."""
    days = ["31/01", *(f"{draw.randint(1, 12)}/{draw.randint(1, 12)}" for _ in range(count))]
    return "".join(
        f'{{"n":{i},"day":"{day}/2024"}}\n\n' for i, day in enumerate(days[:count])
    ).encode()


def array(draw, count):
    stream = io.BytesIO()
    values = [(draw.getrandbits(5), draw.random()) for _ in range(count)]
    np.save(stream, np.array(values, dtype=[("id", "<i2"), ("x", ">f8")]))
    return stream.getvalue()


def records(draw, count):
    return b"HEAD!" + b"".join(draw.randbytes(1) + b"\0" + draw.randbytes(5) for _ in range(count))


def commented(draw, count):
    return b"#one\n#two\n" + words(draw, count)[:-1]


def utf16(draw, count):
    return ("é\n" + words(draw, count).decode()).encode("utf-16")


def packed(make, compress):
    return lambda draw, count: compress(make(draw, count))


# Each has the makers of its inputs, and its flags.
FORMATS = {
    "lines": ([words], []),
    "keys": ([words, words], ["-k2n", "-s", "--header=1"]),
    "count": ([commented, commented], ["--count", "-k1,1", "--header-prefix=#"]),
    "nul": ([packed(words, lambda text: text.replace(b"\n", b"\0"))], ["-zr"]),
    "floats": ([words], ["-k2g"]),
    "shuffle": ([words], ["-R", "--random-source=seed"]),
    "records": ([records, records], ["--record-size=7", "--by=0:u16", "--header-bytes=5"]),
    "array": ([lambda draw, count: draw.randbytes(4 * count)], ["--type=f32", "-r"]),
    "csv": ([table, later_table, later_table], ["--by=day", "--by=price:desc"]),
    "jsonl": ([objects], ["--format=jsonl", "--by=day:date"]),
    "npy": ([array], ["--by=id"]),
    "npys": ([array, packed(array, zstd), array], ["--by=id:desc"]),
    "utf16": ([utf16, utf16], ["--header=1"]),
    "compressed": ([packed(words, gzip.compress), words, packed(words, zstd)], ["-k1,1", "-s"]),
    "codecs": ([packed(words, how) for how in (lzma.compress, bz2.compress, lz4)], ["-k1,1", "-s"]),
}
# Records in each input, parts and slices.
SIZES = ((3000, 1, 1), (3000, 4, 3), (3000, 2, 7), (2, 8, 5), (0, 2, 2))
DECODERS = {
    "none": bytes,
    "zstd": lambda data: zstd(data, "-d"),
    "gzip": gzip.decompress,
    "xz": lzma.decompress,
    "bzip2": bz2.decompress,
    "lz4": lambda data: lz4(data, "-d"),
}


class Formats(TrialTest):
    def check(self, trial, case):
        (name, (makers, flags)), (count, parts, slices), unique = case
        flags = [*flags, *unique, *(f"in{i}" for i in range(len(makers)))]
        trial.allows_notes = True  # The inputs' headers differ.
        trial.write("seed", bytes(range(16)))
        for i, make in enumerate(makers):
            trial.write(f"in{i}", make(trial.random, count))
        expected = trial.sort(*flags)

        compression = trial.random.choice(("none", "none", *DECODERS))
        decode = DECODERS[compression]
        extra = [f"--output-compression={compression}", "--no-sync"]
        extra += trial.random.choice(([], ["--verify"])) + trial.random.choice(
            ([], ["--run-size=8K"])
        )
        run_all(trial, parts, slices, *flags, *extra, "-oout")
        trial.same(decode(trial.read("out")), expected)
        if compression != "none":  # We notice a missing end, which the decoders do not.
            self.assertNotEqual(trial.run_sorter("-c", "--format=lines", "out").returncode, 2)

        run_all(trial, parts, slices, *flags, *extra, "-oparts/")
        paths = sorted((trial.folder / "parts").iterdir())
        self.assertEqual([path.name for path in paths], [f"part-{i:05}" for i in range(slices)])
        self.check_parts(trial, name, [decode(path.read_bytes()) for path in paths], expected)

    def check_parts(self, trial, name, parts, expected):
        if name.startswith("npy"):
            rows = [np.load(io.BytesIO(part)).tobytes() for part in parts]
            return trial.same(b"".join(rows), np.load(io.BytesIO(expected)).tobytes())
        header = {
            "keys": expected[: expected.find(b"\n") + 1],
            "count": b"#one\n#two\n",
            "records": b"HEAD!",
            "csv": table(None, 0),
            "utf16": "é\n".encode("utf-16"),
        }.get(name, b"")
        self.assertTrue(all(part.startswith(header) for part in parts))
        return trial.same(header + b"".join(part[len(header) :] for part in parts), expected)

    def test_each_format_for_several_numbers_of_tasks(self):
        cases = list(itertools.product(FORMATS.items(), SIZES, ([], ["-u"])))
        # This stride has no factor in common with the number of cases for a format.
        self.for_each(cases if SCALE >= 1 else cases[:: 7 if SCALE > 0.1 else 11], self.check)

    def test_the_suffix_of_the_output_chooses_its_codec(self):
        def check(trial, case):
            output, compression = case
            trial.write("in", words(trial.random, 3000))
            run_all(trial, 2, 3, "in", "-o", output)
            expected = trial.sort("in")
            trial.same(DECODERS[compression](trial.read(output)), expected)
            trial.same(trial.sort("-m", output), expected)

        outputs = {"o.bgz": "gzip", "o.xz": "xz", "o.bz2": "bzip2", "o.lz4": "lz4"}
        self.for_each(outputs.items(), check)

    def test_a_shuffle_is_drawn_once_for_all_tasks(self):
        def check(trial, flags):
            trial.write("in", words(trial.random, 3000))
            run_all(trial, 4, 3, *flags, "-k1,1R", "in", "-oout")
            lines = trial.read("out").splitlines()
            keys = [key for key, _ in itertools.groupby(line.split()[0] for line in lines)]
            self.assertEqual(sorted(lines), sorted(trial.read("in").splitlines()))
            self.assertEqual(len(keys), len(set(keys)))
            self.assertNotEqual(keys, sorted(keys))

        self.for_each([[], ["--random-source=/dev/urandom"]], check)


if __name__ == "__main__":
    unittest.main()
