"""gpusort-ext on text, as a user runs it. The orders themselves are compared with GNU sort's."""

import json
import os
import pty
import random
import resource
import subprocess
import unittest

from program import SANITIZED, SORTER, ProgramTest


def lines_of(items):
    return "".join(f"{item}\n" for item in items).encode()


class Headers(ProgramTest):
    def test_only_the_first_header_stays(self):
        self.write("empty", b"")
        self.write("a", b"name\nunit\nz\nb\n")
        self.write("b", b"name\nunit\nc")
        for mode, body in (([], b"b\nc\nz\n"), (["-m"], b"c\nz\nb\n")):
            output = self.sort("--header=2", *mode, "empty", "a", "b")
            self.assertEqual(output, b"name\nunit\n" + body)

    def test_prefixes_hold_only_at_the_top(self):
        data = b"#b\ntrack\n#a\nz\n#late\n"
        flags = ("--header-prefix=#", "--header-prefix", "track")
        self.assertEqual(self.sort(*flags, data=data), b"#b\ntrack\n#a\n#late\nz\n")
        self.assertEqual(self.sort(*flags, "--limit=0", data=data), b"#b\ntrack\n#a\n")

    def test_a_short_input_is_all_header(self):
        self.assertEqual(self.sort("--header=5", "--count", data=b"b\na"), b"b\na\n")
        self.assertEqual(self.sort("--header=1", "-z", data=b"h\nh\0b\0a"), b"h\nh\0a\0b\0")

    def test_a_check_counts_header_lines(self):
        result = self.run_sorter("-c", "--header=1", data=b"z\nb\na\n")
        self.assertEqual(result.stderr, b"gpusort-ext: -:3: disorder: a\n")
        self.sort("-c", "--header=1", "--limit=1", data=b"z\nb\na\n")

    def test_refusals(self):
        self.refused("--header-prefix=", naming="empty")
        self.refused("--header=1", "-S16M", data=b"x" * 2_000_000, naming="sixteenth")
        self.refused("--header=1", "--type=u8", naming="do not go with")


class Merging(ProgramTest):
    def merge_many(self, count, *flags, **options):
        """Returns the statistics of merging that many files, in which each key occurs twice."""
        for i in range(count):
            self.write(str(i), lines_of(f"{key} {i}" for key in range(i // 2, 5000, count // 2)))
        output = self.sort("-msn", "--stats=stats", *flags, *map(str, range(count)), **options)
        expected = (f"{key} {key % (count // 2) * 2 + i}" for key in range(5000) for i in (0, 1))
        self.assertTrue(output == lines_of(expected))
        return json.loads(self.read("stats"))

    def test_one_pass_spills_nothing(self):
        stats = self.merge_many(200, "-S16M", "--batch-size=2", "--verify", "-T/no/such/folder")
        self.assertEqual((stats["merge_passes"], stats["runs"]), (1, 0))

    def test_more_inputs_than_the_budget_holds(self):
        self.assertEqual(self.merge_many(600, "-S16M")["merge_passes"], 2)

    def test_more_inputs_than_descriptors(self):
        def few_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (14, 14))

        stats = self.merge_many(200, "-T.", preexec_fn=few_descriptors)
        self.assertGreater(stats["merge_passes"], 2)

    def test_one_writer_feeds_several_fifos(self):
        lines = b"".join(b"%09d\n" % i for i in range(400_000))
        self.write("in", lines)
        for name in ("a", "b"):
            os.mkfifo(self.folder / name)
        with subprocess.Popen("tee a b <in >/dev/null", shell=True, cwd=self.folder):
            self.assertTrue(self.sort("-mu", "a", "b") == lines)

    @unittest.skipIf(SANITIZED, "sanitizers take memory of their own")
    def test_long_lines_stay_within_the_budget(self):
        self.write(
            "in", b"".join(b"%d" % (i * 7 % 12) + b"x" * 8_000_000 + b"\n" for i in range(12))
        )
        timed = ("/usr/bin/time", "-f%M", "-orss", SORTER, "--backend=cpu", "-S64M")
        for flags in (("-g", "in", "-oout"), ("--verify", "in", "-oout"), ("-c", "out")):
            self.sort(*flags, program=timed)
            self.assertLess(int(self.read("rss")), 80 * 1024, flags)
        self.refused("-c", "-S16M", "out", naming="use -S 62M")

    def test_a_limit_ends_an_endless_merge(self):
        with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
            self.assertEqual(self.sort("-m", "--limit=2", stdin=endless.stdout), b"y\ny\n")
            endless.stdout.close()

    def test_counts_records_and_an_output_that_is_an_input(self):
        self.write("a", b"a\na\nb\n")
        self.sort("-m", "--count", "--verify", "a", "-", "-o", "a", data=b"b\nc")
        self.assertEqual(self.read("a"), b"      2 a\n      2 b\n      1 c\n")
        self.write("b", b"\3\1")
        self.assertEqual(self.sort("-mru", "--type=u8", "b", "-", data=b"\4\3\2"), b"\4\3\2\1")

    def test_verify_finds_inputs_out_of_order(self):
        self.refused("-m", "--verify", "-o", "out", data=b"b\na\n", naming="out of order")
        self.assertEqual(self.names(), [])

    @unittest.skipIf(SANITIZED, "sanitizers take memory of their own")
    def test_merging_and_checking_stream(self):
        self.write("in", b"".join(b"%99d\n" % i for i in range(600_000)))
        for flags in (("-m", "in", "in", "-o", "out"), ("-c", "in")):
            self.sort("-S16M", *flags, program=("/usr/bin/time", "-f%M", "-orss", SORTER))
            self.assertLess(int(self.read("rss")), 32 * 1024, flags)


class CommandLine(ProgramTest):
    def test_abbreviations_of_gnu_sort_keep_their_meaning(self):
        self.assertEqual(self.sort("--co=gzip", "--st", "--re", "--p=1", data=b"a\nb\n"), b"b\na\n")
        self.assertEqual(self.sort("--cou", "--sort=n", data=b"1\n01\n"), b"      2 1\n")
        self.assertIn(b"Usage", self.sort("--he"))
        self.assertEqual(self.run_sorter("--ch", data=b"b\na\n").returncode, 1)
        self.refused("--de", naming="--debug")

    def test_a_list_of_files(self):
        self.write("a\nb", b"2\n")
        self.write("-r", b"1")
        self.assertEqual(self.sort("--files0-from=-", data=b"a\nb\0-r"), b"1\n2\n")
        for names, naming in ((b"", "empty"), (b"-r\0\0", "name 2 is empty"), (b"-\0", "'-'")):
            self.refused("--files0-from=-", data=names, naming=naming)
        self.refused("--files0-from=-", "x", naming="no others")
        self.refused("--files0-from=missing", naming="missing: cannot read")

    def test_old_forms(self):
        self.write("+x", b"a 2\nb 1\n")
        self.assertEqual(self.sort("-y", "+x", "-y", "99", "+1n"), b"b 1\na 2\n")
        self.refused("--", "+1", naming="+1: cannot read")
        posix = {**os.environ, "POSIXLY_CORRECT": "1"}
        self.refused("+x", "-r", env=posix, naming="-r: cannot read")

    def test_a_random_source_makes_a_shuffle_repeatable(self):
        self.write("one", b"1" * 16)
        self.write("two", b"2" * 16)
        data = lines_of(range(100))
        one, again, two = (
            self.sort("-R", "--random-source", name, data=data) for name in ("one", "one", "two")
        )
        self.assertEqual(one, again)
        self.assertNotEqual(one, two)
        self.assertCountEqual(two.split(), data.split())
        self.refused("-R", "--random-source=/dev/null", naming="16 bytes")

    def test_under_the_name_sort_nothing_is_guessed(self):
        (self.folder / "sort").symlink_to(SORTER)
        data = random.Random(1).randbytes(999) + b"\n"
        expected = b"\n".join(sorted(data[:-1].split(b"\n"))) + b"\n"
        self.assertEqual(self.sort(data=data, program=["./sort"]), expected)
        self.assertEqual(self.sort("-k1", data=data), expected)
        self.assertTrue(self.run_sorter("-!", program=["./sort"]).stderr.startswith(b"sort: "))

    def test_a_small_file_never_starts_cuda(self):
        traced = {**os.environ, "LD_DEBUG": "libs"}
        self.assertNotIn(b"libcuda", self.run_sorter(data=b"x\n" * 500, env=traced).stderr)


class Advice(ProgramTest):
    def on_terminal(self, *flags, data, **variables):
        controller, terminal = pty.openpty()
        environment = {**os.environ, "LC_ALL": "C", **variables}
        self.run_sorter(*flags, data=data, stderr=terminal, env=environment)
        os.write(terminal, b".")
        shown = b""
        while not shown.endswith(b"."):
            shown += os.read(controller, 1000)
        os.close(controller)
        os.close(terminal)
        return shown[:-1]

    def test_exponents_under_numeric_sort(self):
        data = b"12e4ab 3\n1 2.5e-3\n"
        self.assertRegex(self.on_terminal("-k2n", data=data), rb"note: .*'2.5e-3'; use -g")
        for flags in ("-k2g", "-k1,1n"):
            self.assertEqual(self.on_terminal(flags, data=data), b"")
        self.sort("-k2n", data=data)

    def test_a_locale_that_collates_otherwise(self):
        subprocess.run(["localedef", "-i", "en_US", "-f", "ISO-8859-1", self.folder / "en_US"])
        english = {"LOCPATH": str(self.folder), "LC_ALL": "en_US"}
        self.assertRegex(self.on_terminal(data=b"a\n", **english), rb"note: .*byte order")
        self.assertEqual(self.on_terminal(data=b"a\n", LC_ALL="C.UTF-8"), b"")
        self.assertEqual(self.sort(data=b"a\nB\n", env={**os.environ, **english}), b"B\na\n")


if __name__ == "__main__":
    unittest.main()
