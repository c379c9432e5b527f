"""The examples in the README and the manual run, on small files of the names that they use.

recipes_test.py and tests/install have those of docs/recipes.md, of Python and of installing.
"""

import gzip
import os
import random
import re
import subprocess
import unittest
from pathlib import Path

from program import BUILD, SANITIZED, ProgramTest

ROOT = Path(__file__).parents[2]
ABOUT_THE_PROJECT = {"development.md", "install.md", "performance.md"}
PAGES = [ROOT / "README.md"]
PAGES += [page for page in sorted(ROOT.glob("docs/*.md")) if page.name not in ABOUT_THE_PROJECT]
PYTHON = BUILD / "pyarrow/bin/python"
HAS_PARQUET = PYTHON.exists() and (BUILD / "libgpusort-arrow.so").exists()

# These need other machines, several GPUs or nvCOMP, or stand for many commands.
NOT_FOR_HERE = r"ARGS|/shared|--devices|nvcomp"
FOR_HERE = {"/scratch": ".", "scripts/run --by": "gpusort-ext --by"}
FOR_HERE |= {"--size 10GB": "--size 1MB", "--size 1G": "--size 1M"}

ROWS = b"""id,city,price,time,day,score,size,shop,sales,updated
2,b,$8.50,2024-01-02,03|01|2024,?,S,x,5,2024-01-02
1,a,"$1,850",2023-05-06,02|01|2024,7,L,y,6,2024-01-03
"""
JSON = b'{"id":1,"user":{"id":2},"ts":"2024-01-02","updated":3}\n{"id":1,"user":{"id":1}}\n'
BED = b"chr2\t5\t9\nchr1\t70\t80\n"
VCF = b"""##fileformat=VCFv4.2
##contig=<ID=chr1>
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO
chr1\t9\t.\tA\tC\t.\t.\t.
chr1\t2\t.\tA\tC\t.\t.\t.
"""
SAM = b"@HD\tVN:1.6\n@SQ\tSN:chr1\tLN:99\nr\t0\tchr1\t9\t9\t1M\t*\t0\t0\tA\tI\n"
PAIRS = b"## pairs format v1.0\n#columns: readID chr1 pos1 chr2 pos2\nr\tchr1\t9\tchr1\t12\n"
SAMPLES = {
    "in.csv.gz users.csv t.csv data/a.csv sales.csv log.csv marks.csv stock.csv export.csv": ROWS,
    "access.tsv.gz": b"time\tpath\n2024-01-02\t/b\n2023-01-02\t/a\n",
    "sizes.txt": b"S\nM\nL\n",
    "big.txt words.txt scores.txt": b"a,b,c\nb,x,2\na,y,10\n",
    "events.jsonl events.jsonl.gz changes/a.jsonl": JSON,
    "in.bed in.bed.gz peaks.bed regions.bed": BED,
    "hg38.fa.fai": b"chr1\t99\t6\t60\t61\nchr2\t99\t113\t60\t61\n",
    "in.vcf.gz calls.vcf.gz": VCF,
    "in.bam": SAM,
    "lane1.pairs.gz lane2.pairs.gz": PAIRS,
    "genes.gff3": b"##gff-version 3\nchr1\tx\tgene\t1\t9\t.\t+\t.\tID=a\n",
    "big.dat in.dat in.bin values.bin": random.Random(1).randbytes(4800),
    "events.bin": random.Random(2).randbytes(16 + 240),
    "empty": b"",
}
WRITE_ARRAYS_AND_TABLES = """
import os, numpy, pyarrow, pyarrow.parquet
numpy.save("ids.npy", [2, 1, 2])
numpy.save("points.npy", [[2.5, 1], [1, 3]])
numpy.save("events.npy", numpy.ones(3, [("time", "i8"), ("pos", [("x", "f4"), ("y", "f4")])]))
table = pyarrow.table({"id": [2, 1], "day": [4, 3], "updated": [5, 6], "user": [{"id": 1}] * 2})
os.mkdir("events")
for name in ("events/a.parquet", "in.parquet", "big.parquet"):
    pyarrow.parquet.write_table(table, name)
"""

# What the examples in C++ take as given.
CPP_CONTEXT = """
#include <gpusort/arrow_abi.h>
#include <gpusort/gpusort.hpp>
#include <iostream>
ArrowArrayStream input;
std::array<std::byte, 160> bytes;
unsigned task;
auto layout = gpusort::Layout::fixed(16);
gpusort::Options options;
void use(std::span<const std::byte> sorted) { std::cout << sorted.size() << '\\n'; }
"""


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    for old, new in FOR_HERE.items():
        found = [block.replace(old, new) for block in found]
    return found


def commands(page):
    for block in blocks(page, "sh"):
        for line in block.splitlines():
            if re.search(r"(^|\| )gpusort-(ext|gen) ", line) and not re.search(NOT_FOR_HERE, line):
                yield line


@unittest.skipUnless(HAS_PARQUET and not SANITIZED, "scripts/test builds what this needs")
class Examples(ProgramTest):
    def setUp(self):
        super().setUp()
        for names, data in SAMPLES.items():
            for name in names.split():
                (self.folder / name).parent.mkdir(exist_ok=True)
                self.write(name, gzip.compress(data) if name.endswith(".gz") else data)
        self.sort("-c", WRITE_ARRAYS_AND_TABLES, program=(PYTHON,))

    def test_commands(self):
        environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
        found = [command for page in PAGES for command in commands(page)]
        self.assertGreater(len(found), 40)
        for command in found:
            script = f"set -o pipefail; curl() {{ cat in.csv.gz; }}; {command}"
            result = self.run_sorter(script, program=("bash", "-c"), env=environment)
            with self.subTest(command):
                self.assertEqual(result.returncode, 0, result.stderr)

    def test_cpp(self):
        """All examples compile, and the first of the README and of docs/library.md run."""
        source = CPP_CONTEXT
        for page in PAGES:
            for number, block in enumerate(blocks(page, "cpp")):
                if "<<<" in block:  # It launches a kernel of the reader's.
                    continue
                functions = re.findall(r"^\S.*\) \{\n(?:  .*\n)*\}\n\n", block, re.MULTILINE)
                body = re.sub(r"#include.*", "", block.removeprefix("".join(functions)))
                source += f"{''.join(functions)}void {page.stem}_{number}() {{\n{body}}}\n"
        self.write("examples.cpp", f"{source}int main() {{ README_0(); library_0(); }}".encode())
        library = BUILD / "src"
        flags = [f"-I{ROOT}/include", f"-L{library}", f"-Wl,-rpath,{library}", "-lgpusort"]
        subprocess.run(["c++", "-std=c++20", "examples.cpp", *flags], cwd=self.folder, check=True)

        self.assertEqual(self.sort(program=("./a.out",)), b"160\n")
        records = re.findall(b".{16}", self.read("in.dat"), re.DOTALL)
        records.sort(key=lambda record: int.from_bytes(record[:8], "little"))
        self.assertEqual(self.read("out.dat"), b"".join(records))


if __name__ == "__main__":
    unittest.main()
