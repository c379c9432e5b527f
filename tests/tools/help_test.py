"""The help, the manual page and the completions, which one table makes."""

import re
import subprocess
import unittest

from program import BUILD, ProgramTest

SHARE = BUILD / "share"


def long_flags(text):
    return set(re.findall(r"--[a-z][a-z0-9-]+", text))


def output_of(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=True, **options)


class Help(ProgramTest):
    def setUp(self):
        super().setUp()
        self.help = self.sort("--help=all").decode()

    def test_the_short_help_fits_two_screens(self):
        lines = self.sort("--help").decode().splitlines()
        self.assertLessEqual(len(lines), 48)
        self.assertLessEqual(max(map(len, lines)), 80)
        self.assertLess(long_flags("\n".join(lines)), long_flags(self.help))

    def test_examples_come_first_and_lines_fit(self):
        self.assertLess(self.help.index("Examples:"), self.help.index("--reverse"))
        self.assertLessEqual(max(map(len, self.help.splitlines())), 80)

    def test_it_has_every_option_of_gnu_sort(self):
        self.assertEqual(
            long_flags(output_of("sort", "--help").stdout) - long_flags(self.help), set()
        )

    def test_the_manual_page_renders_without_a_warning(self):
        page = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbu", SHARE / "gpusort-ext.1")
        self.assertEqual(page.stderr, "")
        self.assertEqual(long_flags(page.stdout), long_flags(self.help))

    def complete_in_bash(self, *words):
        script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2)); _gpusort_ext
                    printf '%s\\n' "${COMPREPLY[@]}" """
        arguments = ("bash", SHARE / "gpusort-ext.bash", "gpusort-ext", *words)
        return output_of("bash", "-c", script, *arguments, cwd=self.folder).stdout.splitlines()

    def test_bash_completes_flags_and_values(self):
        self.write("my file", b"")
        (self.folder / "mine").mkdir()
        self.assertEqual(set(self.complete_in_bash("--")), long_flags(self.help))
        self.assertEqual(self.complete_in_bash("--backend", "g"), ["gpu"])
        self.assertEqual(self.complete_in_bash("--check", "=", "q"), ["quiet"])
        self.assertEqual(self.complete_in_bash("--io", "="), ["auto", "uring", "threads"])
        self.assertEqual(self.complete_in_bash("-T", "m"), ["mine"])
        self.assertEqual(self.complete_in_bash("--check", "my"), ["my file"])

    def test_zsh_reads_a_specification_of_each_flag(self):
        script = '_arguments() { print -rl -- "${@%%\\[*}" }; source $1'
        specifications = output_of("zsh", "-fc", script, "zsh", SHARE / "_gpusort-ext").stdout
        self.assertEqual(long_flags(specifications), long_flags(self.help))


if __name__ == "__main__":
    unittest.main()
