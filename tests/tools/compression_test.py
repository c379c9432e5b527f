"""Each codec at both ends, against the program of its name."""

import bz2
import gzip
import io
import itertools
import lzma
import random
import re
import struct
import subprocess
import unittest
import zlib

import numpy as np
from program import SANITIZED, SORTER
from trials import SCALE, TrialTest, seeds

SUFFIXES = {"zstd": ".zst", "gzip": ".gz", "xz": ".xz", "bzip2": ".bz2", "lz4": ".lz4"}
CODECS = tuple(SUFFIXES)
HIGHEST_LEVELS = {"zstd": 19, "gzip": 12, "xz": 9, "bzip2": 9, "lz4": 12}
# Flags of each program that change the structure of what it writes.
VARIANTS = {
    "zstd": ([], ["--no-check"]),
    "gzip": ([],),
    "xz": (
        [],
        ["-T2"],
        ["-T2", "--block-size=500"],
        ["-Cnone"],
        ["-Csha256"],
        ["--x86", "--lzma2"],
    ),
    "bzip2": ([],),
    "lz4": ([], ["-B4", "-BD"], ["-B100"], ["-BX"], ["--no-frame-crc"]),
}
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
XZ_MAGIC = b"\xfd7zXZ\0"
LZ4_MAGIC = b"\x04\x22\x4d\x18"
GZIP_MAGIC = b"\x1f\x8b\x08"
BGZF_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
REMEDY = "--input-compression none"
FAULT = rb"(cut short|is damaged|has a window).*; (get|use -S) "
LARGE_RUN_SIZES = ([], ["--run-size=100K"])


def compress(codec, data, *flags):
    return subprocess.check_output([codec, "-q", "-c", *flags], input=data)


def decompress(codec, data):
    return subprocess.check_output([codec, "-dc"], input=data)


def skippable_frame(payload, variant=0):
    return struct.pack("<II", 0x184D2A50 + variant, len(payload)) + payload


def bgzf_member(data):
    body = zlib.compress(data, wbits=-15)
    size, trailer = (
        struct.pack("<H", len(body) + 25),
        struct.pack("<II", zlib.crc32(data), len(data)),
    )
    return BGZF_END[:16] + size + body + trailer


def bgzf(data, size=0xFF00):
    return (
        b"".join(bgzf_member(data[at : at + size]) for at in range(0, len(data), size)) + BGZF_END
    )


def bgzf_members(content):
    members, at = [], 0
    while at < len(content):
        size = int.from_bytes(content[at + 16 : at + 18], "little") + 1
        members.append(content[at : at + size])
        at += size
    return members


def zstd_frame_ends(content):
    """Walks the headers of frames and blocks, as RFC 8878 describes them."""
    ends, at = [], 0
    while at < len(content):
        if content[at : at + 4] == ZSTD_MAGIC:
            flags = content[at + 4]
            is_single = flags >> 5 & 1
            at += 6 - is_single + (0, 1, 2, 4)[flags & 3] + (is_single, 2, 4, 8)[flags >> 6]
            block = 0
            while not block & 1:
                block = int.from_bytes(content[at : at + 3], "little")
                at += 3 + (1 if block >> 1 & 3 == 1 else block >> 3)
            at += flags & 4
        else:
            at += 8 + int.from_bytes(content[at + 4 : at + 8], "little")
        ends.append(at)
    return ends


def random_lines(count, seed=1):
    text = random.Random(seed).randbytes(20 * count).hex().encode()
    return [text[at : at + 40] + b"\n" for at in range(0, len(text), 40)]


def as_npy(numbers):
    file = io.BytesIO()
    np.save(file, np.array(numbers, "<u4"))
    return file.getvalue()


def as_csv(numbers):
    return "n,note\r\n" + "".join(f'{number},"two\nlines"\r\n' for number in numbers)


# Each format's flags, and how it holds numbers.
FORMATS = {
    "lines": (["-n"], lambda numbers: b"".join(b"%d\n" % number for number in numbers)),
    "fixed": (["--type=u32"], lambda numbers: struct.pack(f"<{len(numbers)}I", *numbers)),
    "csv": (["--by=n"], lambda numbers: as_csv(numbers).encode()),
    "utf-16": (["--by=n"], lambda numbers: as_csv(numbers).encode("utf-16")),
    "npy": ([], as_npy),
}


def pack_somehow(trial, data):
    """Returns the data as it is, or in frames or members that are cut anywhere."""
    random = trial.random
    kind = random.choice(["plain", "bgzf", *CODECS])
    if kind == "plain":
        return data
    if kind == "bgzf":
        return bgzf(data, random.choice([7, 1000, 0xFF00]))
    cuts = sorted(random.randint(0, len(data)) for _ in range(random.choice([0, 1, 4])))
    packed, can_skip = b"", kind in ("zstd", "lz4")
    for begin, end in itertools.pairwise([0, *cuts, len(data)]):
        flags = [random.choice(["-1", "-6"]), *random.choice(VARIANTS[kind])]
        if kind == "zstd" and trial.chance(0.3):
            flags.append(f"--stream-size={end - begin}")
        if can_skip and trial.chance(0.3):
            # LZ4 is not detected behind a long skippable frame.
            sizes = [0, 8, 70_000 if packed or kind == "zstd" else 4000]
            packed += skippable_frame(random.randbytes(random.choice(sizes)), random.randrange(16))
        packed += compress(kind, data[begin:end], *flags)
        if kind == "xz":
            packed += bytes(random.choice([0, 4, 512]))
    return packed + (skippable_frame(b"index") if can_skip and trial.chance(0.3) else b"")


class RoundTrips(TrialTest):
    def test_every_format_from_mixed_inputs(self):
        def check(trial, _):
            random = trial.random
            flags, encode = FORMATS[random.choice(list(FORMATS))]
            inputs = [
                [random.randrange(10**6) for _ in range(random.choice([0, 1, 30, 200]))]
                for _ in range(random.randint(1, 3))
            ]
            if trial.chance(0.3):
                flags, inputs = [*flags, "-m"], [sorted(numbers) for numbers in inputs]
            packed = [pack_somehow(trial, encode(numbers)) for numbers in inputs]
            codec = random.choice(CODECS)
            # A later xz stream may have a larger window than a shared default budget holds.
            output = trial.sort_somehow(packed, *flags, "-S256M", f"--output-compression={codec}")
            trial.same(decompress(codec, output), encode(sorted(itertools.chain(*inputs))))

        self.for_each(seeds(160), check)

    def test_checking(self):
        def check(trial, _):
            flags, encode = FORMATS[trial.random.choice(list(FORMATS))]
            is_sorted = trial.chance(0.5)
            content = encode([*range(500), 500 if is_sorted else 0])
            trial.check_order(pack_somehow(trial, content), *flags, is_sorted=is_sorted)

        self.for_each(seeds(25), check)

    def test_large_inputs_and_our_own_output(self):
        lines = random_lines(80_000)
        data, expected = b"".join(lines), b"".join(sorted(lines))
        pieces = [data[at : at + 300_001] for at in range(0, len(data), 300_001)]
        inputs = {
            "one frame": compress("zstd", data),
            "frames": b"".join(compress("zstd", p, f"--stream-size={len(p)}") for p in pieces),
            "tiny frames": compress("zstd", b"") * 20_000 + compress("zstd", data),
            "one member": compress("gzip", data, "-1"),
            "members": b"".join(gzip.compress(piece, 1) for piece in pieces),
            "BGZF, then gzip": bgzf(pieces[0]) + gzip.compress(b"".join(pieces[1:]), 1),
            "BGZF twice": bgzf(pieces[0]) + bgzf(b"".join(pieces[1:])),
            "xz blocks": compress("xz", data, "-0", "-T2"),
            "small xz blocks": compress("xz", data, "-0", "-T2", "--block-size=30000"),
            "xz checksums": b"".join(
                compress("xz", piece, "-0", "-T2", "--block-size=99999", f"--check={check}")
                for piece, check in zip(pieces, itertools.cycle(("crc32", "sha256", "none")))
            ),
            "xz streams": b"".join(compress("xz", piece, "-0", "-T2") for piece in pieces),
            "bzip2 blocks": compress("bzip2", data),
            "bzip2 streams": b"".join(bz2.compress(piece, 1) for piece in pieces),
            "large LZ4 blocks": compress("lz4", data),
            "linked LZ4 blocks": compress("lz4", data, "-B4", "-BD"),
            "LZ4 frames": b"".join(compress("lz4", piece, "-B4") for piece in pieces),
        }

        def check(trial, name):
            codec = trial.random.choice(CODECS)
            flags = [f"--output-compression={codec}", "--compression-level=1"]
            flags += trial.random.choice([[], ["-S16M"], ["--parallel=1"], ["--parallel=8"]])
            output = trial.sort_somehow([inputs[name]], *flags, run_sizes=LARGE_RUN_SIZES)
            trial.same(decompress(codec, output), expected)
            trial.same(trial.sort_somehow([output * 2], "-u", run_sizes=LARGE_RUN_SIZES), expected)

        self.for_each(inputs, check)

    def test_the_name_of_the_output_and_the_flag_that_overrides_it(self):
        for codec, suffix in (*SUFFIXES.items(), ("gzip", ".bgz")):
            name = "out" + suffix
            self.sort("-o", name, data=b"b\na\n")
            self.assertEqual(decompress(codec, self.read(name)), b"a\nb\n")
            self.sort("-r", name, "-o", name)
            self.assertEqual(decompress(codec, self.read(name)), b"b\na\n")
            self.sort(name, "-o", name, "--output-compression=none")
            self.assertEqual(self.sort(name), self.read(name))
            self.assertEqual(self.read(name), b"a\nb\n")

    def test_empty_input_and_output(self):
        for codec in CODECS:
            self.assertEqual(self.sort(data=compress(codec, b"")), b"")
            output = self.sort(f"--output-compression={codec}")
            self.assertEqual((decompress(codec, output), self.sort(data=output)), (b"", b""))
        self.assertEqual(self.sort(data=skippable_frame(b"nothing")), b"")

    def test_levels(self):
        for codec, highest in HIGHEST_LEVELS.items():
            flags = (f"--output-compression={codec}", "--compression-level")
            output = self.sort(*flags, str(highest), "-S16M", data=b"b\na\n")
            self.assertEqual(decompress(codec, output), b"a\nb\n")
            self.refused(*flags, str(highest + 1), naming=f"1 to {highest}")

    def test_a_higher_level_makes_a_smaller_file(self):
        words = random_lines(4000)
        data = b"".join(random.Random(i).choice(words)[:-1] + b" %d\n" % i for i in range(12_000))
        for codec, highest in HIGHEST_LEVELS.items():
            flags = ("-k2n", f"--output-compression={codec}", "--compression-level")
            low, high = (self.sort(*flags, str(level), data=data) for level in (1, highest))
            if codec == "bzip2":  # Its level is a block size, which these frames are too small for.
                self.assertEqual((low[:4], high[:4]), (b"BZh1", b"BZh9"))
            else:
                self.assertLess(len(high), len(low), codec)

    def test_python_reads_our_output(self):
        data = b"".join(sorted(random_lines(10_000)))
        for codec, module in (("gzip", gzip), ("xz", lzma), ("bzip2", bz2)):
            for content in (data, b""):
                self.sort("-S16M", f"--output-compression={codec}", "-oout", data=content)
                with module.open(self.folder / "out") as file:
                    self.assertTrue(file.read() == module.decompress(self.read("out")) == content)

    def test_zeros_at_the_end(self):
        for codec in ("gzip", "xz", "bzip2"):
            self.assertEqual(self.sort(data=compress(codec, b"b\na\n") + bytes(300_000)), b"a\nb\n")

    def test_optional_parts_of_gzip(self):
        data = b"b\na\n"
        header = GZIP_MAGIC + b"\x1e\0\0\0\0\0\3" + b"\6\0XY\2\0ab" + b"name\0comment\0"
        header += struct.pack("<H", zlib.crc32(header) & 0xFFFF)
        long_name = GZIP_MAGIC + b"\x08\0\0\0\0\0\3" + b"n" * 300_000 + b"\0"
        for start in (header, long_name):
            content = start + gzip.compress(data)[10:]
            self.assertEqual(decompress("gzip", content), data)
            self.assertEqual(self.sort(data=content), b"a\nb\n")

    def test_gzip_output_is_bgzf(self):
        def check(trial, data):
            flags = ("--type=bytes50", "--output-compression=gzip")
            members = bgzf_members(trial.sort_somehow([data], *flags, run_sizes=LARGE_RUN_SIZES))
            trial.assertEqual(members.index(BGZF_END), len(members) - 1)
            for member in members:
                trial.assertEqual(member[:4] + member[10:16], BGZF_END[:4] + BGZF_END[10:16])
            blocks = [zlib.decompress(member, wbits=31) for member in members[:-1]]
            trial.assertTrue(all(len(block) <= 1 << 16 for block in blocks))
            records = sorted(data[at : at + 50] for at in range(0, len(data), 50))
            trial.same(b"".join(blocks), b"".join(records))

        self.for_each([b"", bytes(3_000_000), random.Random(1).randbytes(3_000_000)], check)

    def test_a_long_window(self):
        lines = random_lines(1000)
        content = compress("zstd", b"".join(lines), "--long=27")
        self.assertEqual(self.sort("-S2G", data=content), b"".join(sorted(lines)))
        self.refused("-S16M", data=content, naming="window")
        advice = re.search(rb"-S (\w+)", self.run_sorter("-S16M", data=content).stderr)
        self.assertEqual(self.sort("-S", advice[1], data=content), b"".join(sorted(lines)))

    def test_a_large_xz_dictionary_counts_against_the_budget(self):
        large = compress("xz", b"b\n", "--lzma2=preset=0,dict=64MiB")
        for content in (large, compress("xz", b"", "-0") + large, compress("xz", b"b\n") + large):
            self.refused("-S16M", data=content, naming="window")
            advice = re.search(rb"-S (\w+)", self.run_sorter("-S16M", data=content).stderr)
            self.assertEqual(self.sort("-uS", advice[1], data=content), b"b\n")

    def test_the_smallest_budget_reads_what_each_program_and_we_write(self):
        data = as_csv(range(100_000)).encode()
        for codec in CODECS:
            ours = self.sort("--by=n", f"--output-compression={codec}", data=data)
            for content in (ours, compress(codec, data)):
                self.assertTrue(self.sort("--by=n", "-S16M", "-T.", data=content) == data, codec)

    def test_a_merge_of_many_compressed_inputs(self):
        lines = sorted(random_lines(4000))
        names = [str(i) for i in range(40)]
        for i, name in enumerate(names):
            self.write(name, compress(CODECS[i % 5], b"".join(lines[i :: len(names)]), "-1"))
        self.assertEqual(self.sort("-m", "-S16M", "-T.", *names), b"".join(lines))

    def test_a_merge_names_a_budget_that_holds_all_windows(self):
        content = compress("zstd", b"a\n") + compress("zstd", b"b\n" * 200_000, "--long=23")
        self.write("in", content)
        names = ["in"] * 12
        advice = re.search(rb"-S (\w+)", self.run_sorter("-m", "-S64M", *names).stderr)
        self.assertEqual(self.sort("-mu", "-S", advice[1], *names), b"a\nb\n")

    def test_a_merge_of_compressed_inputs_leaves_room_for_long_lines(self):
        lines = [b"%d" % i + b"x" * 1_200_000 + b"\n" for i in range(10)]
        for i, line in enumerate(lines):
            self.write(str(i), compress("zstd", line, "-1"))
        names = map(str, range(len(lines)))
        self.assertTrue(self.sort("-m", "-S16M", "-T.", *names) == b"".join(lines))


class Damage(TrialTest):
    FIRST, SECOND = b"pear\napple\npear\n", b"fig\nplum\n"
    SORTED = b"apple\nfig\npear\npear\nplum\n"

    def small_files(self):
        """Yields a codec, a file, and the places where a cut leaves a valid file."""
        for codec in CODECS:
            first = compress(codec, self.FIRST)
            yield codec, first + compress(codec, self.SECOND), {len(first)}
            yield codec, self.sort(f"--output-compression={codec}", data=self.SORTED), set()
        yield "xz", compress("xz", self.SORTED, "-0", "-T2", "--block-size=16"), set()

    def expect_errors(self, cases):
        """Each case is the flags and an input."""

        def check(trial, case):
            flags, content = case
            names, data = trial.place([content])
            output = [] if "-c" in flags else ["-o", "out"]
            trial.write("out", b"old")
            trial.refused(*flags, *names, *output, data=data, naming="; get ")
            trial.assertEqual((trial.read("out"), trial.names()), (b"old", ["in0", "out"]))

        self.for_each(cases, check, on=["auto"])

    def test_a_cut_at_every_byte(self):
        # Less than a whole magic number is plain data, unless the flag says otherwise.
        self.expect_errors(
            ([f"--input-compression={codec}"] if size < 4 else [], content[:size])
            for codec, content, valid_cuts in self.small_files()
            for size in range(1, len(content))
            if size not in valid_cuts
        )

    def test_a_cut_in_a_skippable_frame(self):
        frame = skippable_frame(b"index")
        self.expect_errors(
            ([], compress(codec, self.FIRST) + frame[:size])
            for codec in ("zstd", "lz4")
            for size in range(1, len(frame))
        )

    def test_our_own_output_cut_between_frames(self):
        data = b"".join(b"%09d\n" % i for i in range(400_000))
        frames = self.sort("--output-compression=zstd", data=data)
        members = self.sort("--output-compression=gzip", data=data)
        member_ends = list(itertools.accumulate(map(len, bgzf_members(members))))
        cuts = [frames[:end] for end in zstd_frame_ends(frames)[:-1]]
        cuts += [members[:end] for end in (*member_ends[:2], member_ends[-2])]
        for codec, magic in (("xz", XZ_MAGIC), ("bzip2", b"BZh11AY&SY"), ("lz4", LZ4_MAGIC)):
            content = self.sort(f"--output-compression={codec}", "--compression-level=1", data=data)
            cuts.append(content[: content.index(magic, 1)])
        self.assertGreater(len(cuts), 9)
        self.expect_errors(itertools.product([[], ["-m"], ["-c"]], cuts))

    def test_an_xz_block_that_is_missing_or_repeated(self):
        content = compress("xz", self.FIRST * 3, "-0", "-T2", f"--block-size={len(self.FIRST)}")
        header, rest = content[:12], content[12:]
        block = rest[: rest.index(rest[:12], 1)]
        self.assertTrue(rest.startswith(block * 3))
        self.expect_errors([([], header + rest[len(block) :]), ([], header + block + rest)])

    def test_garbage_at_the_end(self):
        self.expect_errors(([], content + b"more\n") for _, content, _ in self.small_files())

    def test_padding_that_a_format_does_not_allow(self):
        cases = [("xz", bytes(3)), ("lz4", bytes(4)), ("zstd", bytes(4))]
        cases += [(codec, bytes(4) + b"more\n") for codec in ("gzip", "xz", "bzip2")]
        self.expect_errors(([], compress(codec, self.FIRST) + end) for codec, end in cases)

    def test_flipped_bits(self):
        def check(trial, case):
            codec, bit, content = case
            damaged = bytearray(content)
            damaged[bit // 8] ^= 1 << bit % 8
            magic_bytes = {"xz": 6, "bzip2": 15}.get(codec, 4)
            flags = [f"--input-compression={codec}"] if bit < 8 * magic_bytes else []
            result = trial.run_sorter(*flags, data=damaged)
            if result.returncode == 0:  # Some bits, such as those of a time stamp, hold no data.
                trial.same(result.stdout, self.SORTED)
            else:
                trial.assertEqual((result.returncode, result.stdout), (2, b""), result.stderr)
                trial.assertRegex(result.stderr, FAULT)

        cases = [
            (codec, bit, content)
            for codec, content, _ in self.small_files()
            for bit in range(8 * len(content))
        ]
        count = min(len(cases), round(800 * SCALE))
        self.for_each(random.Random(1).sample(cases, count), check, on=["auto"])

    def test_damage_deep_in_a_large_file(self):
        data = b"".join(sorted(random_lines(80_000)))
        contents = [compress(codec, data, "-1") for codec in CODECS]
        ours = ("--compression-level=1", "--output-compression")
        contents += [self.sort(*ours, codec, data=data) for codec in CODECS]
        cases = []
        for content, flags in itertools.product(contents, (["-S16M", "-T."], ["-m"])):
            at = len(content) * 9 // 10
            flipped = content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :]
            cases += [(flags, content[:at]), (flags, flipped)]
        self.expect_errors(cases)


class Detection(TrialTest):
    def test_raw_records_that_start_with_a_magic_number(self):
        for magic in (ZSTD_MAGIC, GZIP_MAGIC, XZ_MAGIC, LZ4_MAGIC, skippable_frame(b"")[:4]):
            records = [magic.ljust(16, b"\xff"), b"\1" * 16, b"\xff" * 16]
            data, expected = b"".join(records), b"".join(sorted(records))
            self.refused("--record-size=16", data=data, naming=REMEDY)
            self.assertEqual(self.sort("--record-size=16", *REMEDY.split(), data=data), expected)

    def test_text_that_starts_like_bzip2(self):
        for line in (b"BZh", b"BZh9", b"BZh is a word", b"BZh91AY&SY", b"BZh91AY&SY is its magic"):
            self.assertEqual(self.sort(data=line + b"\n"), line + b"\n")
            self.assertEqual(self.sort(data=line + b"\nAs it is\n"), b"As it is\n" + line + b"\n")

    def test_the_legacy_format_of_lz4_is_named(self):
        legacy = compress("lz4", b"b\na\n", "-l")
        for flags in ([], ["--format=lines"], ["--record-size=1"], ["--input-compression=lz4"]):
            for content in (legacy, compress("lz4", b"c\n") + legacy):
                self.refused(*flags, data=content, naming="legacy format of lz4 -l")

    def test_binary_records_are_recognised_after_decompression(self):
        records = [random.Random(i).randbytes(100) for i in range(50)]
        for codec in CODECS:
            self.write("in", compress(codec, b"".join(records)))
            result = self.run_sorter("in")
            self.assertEqual((result.returncode, result.stdout), (0, b"".join(sorted(records))))
            self.assertIn(b"note", result.stderr)

    def test_nothing_is_detected_under_the_name_sort_or_verbatim(self):
        (self.folder / "sort").symlink_to(SORTER)
        contents = [compress(codec, b"b\na\n") for codec in CODECS]
        for content in (*contents, as_npy([2, 1]), "b\na\n".encode("utf-16")):
            lines = sorted(content.removesuffix(b"\n").split(b"\n"))
            for program in (["./sort"], [SORTER, "--verbatim"]):
                self.sort("-o", "out.gz", data=content, program=program)
                self.assertEqual(self.read("out.gz"), b"\n".join(lines) + b"\n", program)


@unittest.skipIf(SANITIZED, "sanitizers take memory of their own")
class Memory(TrialTest):
    def test_the_cap_holds_with_compression_at_both_ends(self):
        lines = random_lines(25_000)
        piece, expected = b"".join(lines), b"".join(line * 40 for line in sorted(lines))
        inputs = {
            "one frame": compress("zstd", piece * 40),
            "frames": compress("zstd", piece, f"--stream-size={len(piece)}") * 40,
            "members": gzip.compress(piece, 1) * 40,
            "BGZF": bgzf(piece) * 40,
            "xz": compress("xz", piece * 40, "--lzma2=preset=0,dict=8MiB"),
            "bzip2": bz2.compress(piece) * 40,
            "LZ4": compress("lz4", piece * 40),
        }

        def peak_kib(trial, *arguments, **options):
            trial.sort(*arguments, program=("/usr/bin/time", "-f%M", "-orss", SORTER), **options)
            return int(trial.read("rss"))

        def check(trial, case):
            name, codec, threads = case
            baseline = peak_kib(trial, data=b"a\n" * 500) if trial.backend == "gpu" else 0
            trial.write("in", inputs[name])
            output = "out" + SUFFIXES[codec]
            peak = peak_kib(trial, "-S16M", f"--parallel={threads}", "in", "-o", output)
            trial.assertLess(peak, baseline + 32 * 1024)
            trial.same(decompress(codec, trial.read(output)), expected)

        outputs = ("zstd", "gzip", "zstd", "gzip", "lz4", "xz", "bzip2")
        self.for_each(zip(inputs, outputs, (2, 16, 16, 2, 16, 16, 16), strict=True), check)


if __name__ == "__main__":
    unittest.main()
