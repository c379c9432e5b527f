"""The presets for genome files, beside Python's sort and the programs that take their outputs."""

import shutil
import subprocess
import unittest

from steps import run_all
from trials import TrialTest, seeds

SEQUENCES = ("chr2", "chr10", "chrX", "chr1", "chrM")  # In the header's order.
GENOME = ("chrM", "chr1", "chr2", "chr10", "chrX")
VCF_HEADER = (
    "##fileformat=VCFv4.2\n"
    '##INFO=<ID=N,Number=1,Type=Integer,Description="A row\'s number">\n'
    + "".join(f"##contig=<ID={name},length=9000000>\n" for name in SEQUENCES)
    + "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
)
PAIRS_HEADER = "## pairs format v1.0\n{}#columns: readID chr1 pos1 chr2 pos2 strand1 strand2\n"


def sam_header(order, names=SEQUENCES):
    return f"@HD\tVN:1.6\t{order}\n" + "".join(f"@SQ\tSN:{name}\tLN:9000000\n" for name in names)


# Each preset's header, and its line for a sequence, a position and a row's number.
FILES = {
    "bed": ("#about\n", lambda c, p, i: f'{c}\t{p}\t{p + 1 + i % 7}\t"r{i}\n'),
    "gff": ("##gff-version 3\n", lambda c, p, i: f"{c}\t.\tgene\t{p}\t{p + 9}\t.\t+\t.\tID=g{i}\n"),
    "vcf": (VCF_HEADER, lambda c, p, i: f"{c}\t{p}\t.\tA\tC\t.\t.\tN={i}\n"),
    "sam": (
        sam_header("SO:queryname\tGO:query"),
        lambda c, p, i: (
            f'r{i}\t0\t{c}\t{p}\t9\t1M\t*\t0\t0\tA\t"\n'
            if c != "*"
            else f'r{i}\t4\t*\t0\t0\t*\t*\t0\t0\tA\t"\n'
        ),
    ),
}


def make_files(trial, preset, has_genome, count=300):
    """Returns the flags, the inputs and the output."""
    random = trial.random
    header, line_of = FILES[preset]
    names = SEQUENCES + ("*",) * (preset == "sam")
    places = [
        (random.choice(names), random.randint(1, 10 ** random.randint(1, 6))) for _ in range(count)
    ]
    rows = [(name, 0 if name == "*" else position, i) for i, (name, position) in enumerate(places)]
    cut = random.randrange(count)
    inputs = [header + "".join(line_of(*row) for row in part) for part in (rows[:cut], rows[cut:])]

    order = GENOME if has_genome else SEQUENCES if preset in ("vcf", "sam") else sorted(SEQUENCES)
    rows.sort(key=lambda row: ([*order, "*"].index(row[0]), row[1]))
    top = sam_header("SO:coordinate", order) if preset == "sam" else header
    trial.write("genome", "".join(f"{name}\t9000000\n" for name in order).encode())
    flags = [f"--preset={preset}", *["--genome=genome"] * has_genome]
    return (
        flags,
        [text.encode() for text in inputs],
        (top + "".join(line_of(*row) for row in rows)).encode(),
    )


CASES = [(preset, has_genome) for preset in FILES for has_genome in (False, True)]


class Orders(TrialTest):
    def test_each_preset(self):
        def check(trial, case):
            flags, inputs, expected = make_files(trial, *case)
            trial.same(trial.sort_somehow(inputs, *flags), expected)
            trial.check_order(expected, *flags, is_sorted=True)
            trial.same(trial.sort("-m", *flags, data=expected), expected)

        self.for_each([case for case in CASES for _ in seeds(4)], check)

    def test_the_steps_of_a_cluster(self):
        def check(trial, case):
            flags, inputs, expected = make_files(trial, *case)
            trial.write("a", inputs[0])
            trial.write("b", inputs[1])
            run_all(trial, 3, 2, *flags, "--verify", "a", "b", "-oout")
            trial.same(trial.read("out"), expected)

        self.for_each([("sam", True), ("bed", False)], check)

    def test_pairs(self):
        def check(trial, mark):
            random = trial.random
            rows = [
                (
                    i,
                    random.choice(GENOME),
                    random.randrange(20),
                    random.choice(GENOME),
                    random.randrange(20),
                )
                for i in range(500)
            ]

            def file_of(line, chosen):
                lines = ("\t".join(map(str, row)) + "\t+\t-\n" for row in chosen)
                return (PAIRS_HEADER.format(line) + "".join(lines)).encode()

            in_order = sorted(rows, key=lambda row: (row[1], row[3], row[2], row[4]))
            result = trial.sort_somehow([file_of(mark, rows)], "--preset=pairs")
            trial.same(result, file_of("#sorted: chr1-chr2-pos1-pos2\n", in_order))

        self.for_each(["", "#sorted: none\n"], check)

    def test_files_as_people_save_them(self):
        def check(trial, case):
            trial.same(trial.sort_somehow([case[0]], "--preset=bed"), case[1])

        cases = [
            (
                b"\xef\xbb\xbftrack name=a\r\nc\t10\r\n\r\nc\t9\r\n",
                b"\xef\xbb\xbftrack name=a\r\nc\t9\r\nc\t10\r\n",
            ),
            (b"c\t10\t11\nc\t9\t11", b"c\t9\t11\nc\t10\t11\n"),
            (b"", b""),
        ]
        self.for_each(cases, check)

    def test_a_list_with_other_names_gets_a_note(self):
        def check(trial, _):
            trial.write("genome", b"chr1\t900\n")
            result = trial.run_sorter("--preset=bed", "--genome=genome", data=b"1\t5\t6\n")
            trial.assertEqual(result.returncode, 0)
            trial.assertRegex(result.stderr, b"note: .*no sequence that is listed.*'1'")

        self.for_each([None], check)

    def test_errors(self):
        def check(trial, case):
            flags, *inputs, naming = case
            for i, text in enumerate(inputs):
                trial.write(f"in{i}", text.encode())
            trial.refused(*flags.split(), *(f"in{i}" for i in range(len(inputs))), naming=naming)

        cases = [
            ("--preset=bed", "#\nc\t1\nc 5 6\n", "in0: row 3: 'c 5 6' lacks field 2"),
            ("--preset=bed", "c\t1e+05\n", "'1e+05' is not a position"),
            ("--preset=bed", "c\t1\rc\t0\r", "end in CR alone"),
            ("--preset=gff", "c\t.\t.\t1\n##FASTA\n", "row 2: '##FASTA' is no record"),
            (
                "--preset=vcf",
                VCF_HEADER,
                VCF_HEADER.replace("chrM", "MT"),
                "in1: its header lists other",
            ),
            (
                "--preset=sam",
                sam_header("SO:unknown"),
                sam_header("SO:unknown", GENOME),
                "lists other",
            ),
            ("--preset=sam", "@RG\tID:1\tSM:a\n", "@RG\tID:1\tSM:b\n", "in1: its samples"),
            ("--preset=vcf", VCF_HEADER, VCF_HEADER.replace("9000000", "5"), "in1: its samples"),
            ("--preset=bed -r", "c\t1\n", "--preset sets"),
            ("--preset=bed -k1,1", "c\t1\n", "cannot be used with genome files"),
        ]
        self.for_each(cases, check)


@unittest.skipUnless(
    all(map(shutil.which, ("tabix", "samtools", "bcftools", "bedtools"))), "no htslib"
)
class OtherPrograms(TrialTest):
    def test_they_take_the_outputs(self):
        commands = {
            "bed": [
                "tabix -p bed out.gz",
                "bedtools intersect -sorted -g genome -u -a out.gz -b out.gz",
            ],
            "gff": [
                "tabix -p gff out.gz",
                "bedtools intersect -sorted -g genome -u -a out.gz -b out.gz",
            ],
            "vcf": [
                "tabix -p vcf out.gz",
                "bcftools index out.gz",
                "bcftools view -H -r chr1,chr2,chr10,chrX,chrM out.gz",
            ],
            "sam": [
                "samtools index out.gz",
                "samtools view -o out.bam out.gz",
                "samtools index out.bam",
                "samtools view out.bam",
            ],
        }

        def check(trial, case):
            flags, inputs, _ = make_files(trial, *case, count=5000)
            trial.write("a", inputs[0])
            trial.write("b", inputs[1])
            trial.sort(*flags, "a", "b", "-oout.gz")
            for command in commands[case[0]]:
                result = subprocess.run(
                    command.split(), cwd=trial.folder, capture_output=True, check=False
                )
                trial.assertEqual((result.returncode, result.stderr), (0, b""), command)
            trial.assertEqual(result.stdout.count(b"\n"), 5000)

        self.for_each(CASES, check)


if __name__ == "__main__":
    unittest.main()
