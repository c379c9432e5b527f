"""Several outputs, and folders as inputs."""

import gzip
import io
import itertools
import resource
import shutil
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from forms import FORMS, cut, draw_rows, groups_of
from program import SORTER, TRACEABLE, ProgramTest, backends
from steps import run_all, run_step, status, step
from trials import SCALE, TrialTest, seeds


def split(groups, is_full):
    """Cuts groups into parts. `is_full(part, group)` says that `group` starts the next."""
    parts = [[]]
    for group in groups:
        if parts[-1] and is_full(parts[-1], group):
            parts.append([])
        parts[-1] += group
    return {f"{number:05}": part for number, part in enumerate(parts)}


def files_below(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def draw_split(trial, form, rows):
    """Returns the flags of some split, and the rows of each label."""
    singles = [[row] for group in groups_of(rows, 2) for row in group]
    groups = groups_of(rows, 1)
    most = trial.random.choice((1, 7, 100))
    size = len(form.header(0)) + trial.random.choice((1, 200, 2000))
    return trial.random.choice(
        (
            ([f"--split-rows={most}"], split(singles, lambda part, _: len(part) == most)),
            (
                [f"--split-size={size}b"],
                split(singles, lambda part, row: len(form.file(part + row)) > size),
            ),
            (
                [f"--split-rows={most}", "--group-keys=1"],
                split(groups, lambda part, _: len(part) >= most),
            ),
            (
                [f"--split-size={size}b", "--group-keys=1"],
                split(groups, lambda part, _: len(form.file(part)) >= size),
            ),
            (
                ["--split-groups", "--group-keys=1"],
                {form.label(group[0].group): group for group in groups},
            ),
            (
                ["--split-groups", "--group-keys=1", "--per-group=2"],
                {form.label(group[0].group): group[:2] for group in groups},
            ),
        )
    )


class Splits(TrialTest):
    def test_against_python(self):
        def check(trial, case):
            form = FORMS[case[0]]
            rows = draw_rows(trial.random, trial.random.choice((0, 1, 40, 150)))
            flags, parts = draw_split(trial, form, rows)
            suffix, decode = trial.random.choice((("", bytes), (".gz", gzip.decompress)))
            names, data = trial.place([form.file(part) for part in cut(trial.random, rows)])
            takes_steps = "-" not in names and trial.chance(0.4)
            flags += trial.random.choice(([], ["--run-size=1b"], ["--run-size=1K"]))
            flags += trial.random.choice(([], ["--verify"]))
            flags += [*form.flags, *form.keys, "--no-sync", f"-oout/new/p-{{}}{suffix}", *names]
            if takes_steps:
                run_all(trial, 3, 2, *flags)
            else:
                trial.sort(*flags, data=data)
            files = files_below(trial.folder / "out")
            expected = {f"new/p-{label}{suffix}": form.file(part) for label, part in parts.items()}
            trial.assertEqual(sorted(files), sorted(expected))
            for name, content in files.items():
                trial.same(decode(content), expected[name])
            trial.assertEqual(list(trial.folder.rglob(".*")), [])

        self.for_each(list(itertools.product(FORMS, seeds(14))), check)


class Names(ProgramTest):
    def split_groups(self, data, *flags, pattern="out/{}"):
        self.sort("--split-groups", *flags, "-o", pattern, data=data)
        return files_below(self.folder / "out")

    def test_values_stay_text(self):
        rows = ['"a,b",..', "é,%2F", "/etc,{}", "a b,x.y"]
        files = self.split_groups(
            "\n".join(["k,v", *rows]).encode(), "--by=k", "--by=v", pattern="out/k={}/all.csv"
        )
        labels = ["a%2Cb,%2E.", "%C3%A9,%252F", "%2Fetc,%7B%7D", "a%20b,x.y"]
        expected = {
            f"k={label}/all.csv": f"k,v\n{row}\n".encode()
            for label, row in zip(labels, rows, strict=True)
        }
        self.assertEqual(files, expected)

    def test_an_empty_value_hides_no_file_and_leaves_no_folder(self):
        for pattern in ("out/{}.csv", "out/{}/x", "out/.{}./x", "out/k={}"):
            files = self.split_groups(b"k,v\n,1\n", "--by=k", pattern=pattern)
        self.assertEqual(sorted(files), ["%.csv", "%/x", ".%./x", "k="])

    def test_a_name_that_a_folder_of_inputs_leaves_out_gets_a_note(self):
        result = self.run_sorter("--split-groups", "-oout/{}", data=b"_a\n_b\n")
        self.assertRegex(result.stderr, rb"\A[^\n]*note: out/_a would be left out[^\n]*\n\Z")
        self.split_groups(b"_a\n", pattern="out/k={}")

    def test_a_group_is_named_as_its_first_record_spells_it(self):
        files = self.split_groups(b"n\n1.0\n2\n1\n", "--by=n:number")
        self.assertEqual(files, {"1.0": b"n\n1.0\n1\n", "2": b"n\n2\n"})

    def test_a_preset_has_a_file_for_each_chromosome(self):
        files = self.split_groups(
            b"#x\nchr2\t5\t6\nchr1\t9\t10\nchr2\t1\t2\n", "--preset=bed", "--group-keys=1"
        )
        expected = {"chr1": b"#x\nchr1\t9\t10\n", "chr2": b"#x\nchr2\t1\t2\nchr2\t5\t6\n"}
        self.assertEqual(files, expected)

    def test_binary_values_are_decimal(self):
        data = np.array([-1.5, 0.25, np.inf], dtype="<f2").tobytes()
        self.assertEqual(sorted(self.split_groups(data, "--type=f16")), ["-1.5", "0.25", "inf"])

    def test_positions_are_split_into_arrays(self):
        self.sort("--argsort", "--split-rows=2", "-oout/{}.npy", data=b"c\nb\na\n")
        files = sorted(files_below(self.folder / "out").items())
        self.assertEqual([np.load(io.BytesIO(data)).tolist() for _, data in files], [[2, 1], [0]])

    def test_many_groups_take_few_descriptors(self):
        count = max(round(100_000 * min(SCALE, 1) ** 2), 100)
        self.write("in", b"".join(b"%d\n" % i for i in range(count)))
        for backend in backends():
            out = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm")))
            self.sort(
                *(f"--backend={backend}", "--split-groups", f"-o{out}/{{}}", "in"),
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
            )
            self.assertEqual({path.name for path in out.iterdir()}, set(map(str, range(count))))
            self.assertEqual((out / "7").read_bytes(), b"7\n")


class Failures(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in", b"a\nb\nc\nd\n")
        (self.folder / "out").mkdir()
        self.write("out/b", b"old")

    def assert_untouched(self):
        self.assertEqual(files_below(self.folder), {"in": self.read("in"), "out/b": b"old"})

    def test_a_late_name_that_cannot_be_had_leaves_no_part(self):
        (self.folder / "out/d").mkdir()
        self.refused("--split-groups", "-oout/{}", "in", naming="out/d")
        self.assert_untouched()
        self.write("in", b"a\nb\n" + b"z" * 300)
        self.refused("--split-groups", "-oout/{}", "in", naming="too long")
        self.assert_untouched()

    def test_a_failure_of_any_rename_puts_the_old_files_back(self):
        self.need_strace()
        for call in range(1, 6):
            tracer = ("strace", "-f", "-o/dev/null", f"-einject=rename:error=EIO:when={call}")
            flags = ("--split-groups", "-oout/{}", "in")
            self.refused(*flags, program=(*tracer, SORTER), env=TRACEABLE, naming="Input/output")
            self.assert_untouched()

    def test_an_input_is_not_replaced(self):
        self.write("out/b", b"old")
        self.refused("--split-groups", "-oout/{}", "in", "out/b", naming="a file of the output")
        self.assert_untouched()

    def test_a_replaced_file_keeps_its_mode(self):
        (self.folder / "out/b").chmod(0o600)
        self.sort("--split-groups", "-oout/{}", "in")
        self.assertEqual(self.read("out/b"), b"b\n")
        self.assertEqual((self.folder / "out/b").stat().st_mode & 0o777, 0o600)

    def test_the_drafts_of_a_killed_sort_get_a_note(self):
        self.need_strace()
        flags = ("--split-rows=1", "-oout/{}", "in")
        tracer = ("strace", "-f", "-o/dev/null", "-einject=rename:signal=KILL:when=1")
        self.run_sorter(*flags, program=(*tracer, SORTER))
        self.assertRegex(
            self.run_sorter(*flags).stderr, rb"out/\.gpusort-\d+\.split holds the files"
        )

    def test_parts_of_an_earlier_sort_get_a_note(self):
        self.sort("--split-rows=1", "-oout/{}", "in")
        result = self.run_sorter("--split-rows=2", "-oout/{}", "in")
        self.assertEqual(result.returncode, 0)
        self.assertIn(b"note: out/00002 is older", result.stderr)


class Steps(ProgramTest):
    FLAGS = ("--split-rows=500", "--no-sync", "-oout/[*]{}", "in")

    def setUp(self):
        super().setUp()
        self.write("in", b"".join(b"%d\n" % i for i in range(20_000)))
        self.sort(*self.FLAGS)
        self.expected = files_below(self.folder / "out")
        shutil.rmtree(self.folder / "out")

    def test_several_attempts_may_finish_at_once(self):
        run_step(self, "runs", 2, *self.FLAGS)
        run_step(self, "merge", 3, *self.FLAGS)
        self.assertEqual(status(self, *self.FLAGS)["merge"]["missing"], [])
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: self.sort(*self.FLAGS, *step("finish")), range(8)))
        self.assertEqual(files_below(self.folder / "out"), self.expected)

    def test_the_steps_sort_again_once_a_file_is_gone(self):
        run_all(self, 2, 1, *self.FLAGS)
        (self.folder / "out/[*]00007").unlink()
        run_all(self, 2, 1, *self.FLAGS)
        self.assertEqual(files_below(self.folder / "out"), self.expected)


class Folders(ProgramTest):
    def test_files_count_in_the_order_of_their_paths(self):
        for name in ("b/1", "a/x", "a.csv", "B", "_SUCCESS", ".crc", "_temporary/0"):
            (self.folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            self.write(f"in/{name}", b"k,name\n1,%s\n" % name.encode())
        self.write("last", gzip.compress(b"k,name\n1,last\n"))
        expected = b"k,name\n1,B\n1,a.csv\n1,a/x\n1,b/1\n1,last\n"
        for flags in ((), ("-m",), ("--resume=state",)):
            self.assertEqual(self.sort("--by=k", *flags, "in", "last"), expected)

    def test_the_work_folder_is_no_input(self):
        self.write("in", b"b\na\n")
        run_all(self, 2, 2, ".", "-o_out")
        self.assertEqual(self.read("_out"), b"a\nb\n")

    def test_a_folder_without_files_is_an_error(self):
        (self.folder / "in").mkdir()
        self.write("in/_SUCCESS", b"")
        self.refused("in", naming="no file to sort")

    def test_columns_in_another_order_name_both_files(self):
        (self.folder / "in").mkdir()
        self.write("in/1.csv", b"k,v\n1,2\n")
        self.write("in/2.csv", b"v,k\n1,2\n")
        message = "in/2.csv: its header is not that of in/1.csv: the columns are in another order"
        self.refused("--by=k", "in", naming=message)


if __name__ == "__main__":
    unittest.main()
