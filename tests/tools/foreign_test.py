"""Files of formats that we do not sort are refused, and nothing else is."""

import gzip
import io
import random
import sqlite3
import struct
import tarfile
import unittest
import zipfile
from contextlib import closing

from program import SORTER, ProgramTest

TEXT = b"a line of text\n" * 8000
BAM = b"BAM\1" + struct.pack("<I", 24000) + b"@SQ\tSN:chr1\tLN:12345678\n" * 1000 + b"\0" * 4


def tar(form):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", format=form) as out:
        member = tarfile.TarInfo("a.txt")
        member.size = len(TEXT)
        out.addfile(member, io.BytesIO(TEXT))
    return archive.getvalue()


def v7_tar():
    archive = bytearray(tar(tarfile.USTAR_FORMAT))
    archive[257:512] = bytes(255)
    archive[148:156] = b" " * 8
    archive[148:156] = b"%6o\0 " % sum(archive[:512])
    return bytes(archive)


def zip_of_text():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as out:
        out.writestr("a.txt", TEXT)
    return archive.getvalue()


# Each starts as a real file does, and is otherwise text.
SAMPLES = [
    *(
        ("tar", tar(form))
        for form in (tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT)
    ),
    ("tar", v7_tar()),
    ("zip", zip_of_text()),
    ("BAM", BAM),
    ("ELF", SORTER.read_bytes()[:10000]),
    ("Parquet", b"PAR1\x15\x06\x15\xa0\x0f" + TEXT),
    ("Arrow", b"ARROW1\0\0\xff\xff\xff\xff\x78\0\0\0\x10\0\0\0" + TEXT),
    ("Arrow", b"\xff\xff\xff\xff\x78\0\0\0\x10\0\0\0" + TEXT),
    ("Avro", b"Obj\1\4\x16avro.schema" + TEXT),
    ("BCF", b"BCF\2\2\x10\x27\0\0##fileformat=VCFv4.2\n" + TEXT),
    ("CRAM", b"CRAM\3\0" + TEXT),
    ("ORC", b"ORC\x11\0\0\x0a\x06" + TEXT),
    ("HDF5", bytes(512) + b"\x89HDF\r\n\x1a\n\0\0\0" + TEXT),
    ("DuckDB", b"checksumDUCK\x40" + bytes(7) + TEXT),
    ("PDF", b"%PDF-1.4\n1 0 obj\n" + TEXT),
]


class Foreign(ProgramTest):
    def test_each_format_is_named_and_left_as_it_was(self):
        with closing(sqlite3.connect(self.folder / "db")) as database:
            database.execute("create table t (a)")
        for name, data in [*SAMPLES, ("SQLite", self.read("db"))]:
            for flags in ([], ["-k1,1"], ["--by=a"], ["-z"], ["--header-bytes=4"]):
                with self.subTest(name, flags=flags):
                    self.write("in", data)
                    self.refused(*flags, "in", "-o", "in", naming=name)
                    self.assertEqual(self.read("in"), data)

    def test_every_way_in(self):
        self.write("text", b"a\nb\n")
        for data in (BAM, gzip.compress(BAM)):
            self.write("in", data)
            for flags in ([], ["-z"]):
                for arguments in (["text", "in"], ["text", "-"], ["-m", "text", "in"], ["-c"]):
                    with self.subTest(arguments=[*flags, *arguments], size=len(data)):
                        self.refused(*flags, *arguments, data=data, naming="BAM")

    def test_a_later_task_refuses_its_share(self):
        self.write("text", TEXT)
        self.write("in", gzip.compress(BAM))
        for flags in ([], ["-z"]):
            job = (*flags, "text", "in", "-o", "out", f"--work=work{len(flags)}")
            self.refused(*job, "--step=runs", "--part=1/2", naming="BAM")

    def test_a_stated_format_overrides(self):
        self.refused(data=BAM, naming="--format")
        for flags in ("--format=lines", "-z --format=lines", "--verbatim", "-z --verbatim"):
            self.assertGreaterEqual(len(self.sort(*flags.split(), data=BAM)), len(BAM))
        for flag in ("--record-size=1", "--type=u8"):
            self.assertEqual(self.sort(flag, data=BAM), bytes(sorted(BAM)))
        (self.folder / "sort").symlink_to(SORTER)
        self.assertEqual(len(self.sort(data=BAM, program=("./sort",))), len(BAM) + 1)

    def test_text_may_start_like_a_signature(self):
        starts = b"PAR1 ORCHID CRAMP ARROW1 %PDF-1.4 GIF89a RIFF 12345678DUCK BAM\1 Obj\1".split()
        for start in starts:
            for flags, end in (([], b"\n"), (["-z"], b"\0")):
                if flags and b"\1" in start:
                    continue  # With NULs, a control byte is binary data.
                lines = [start + b" is text, as is caf\xe9 %d" % i + end for i in range(100, 0, -1)]
                self.assertEqual(self.sort(*flags, data=b"".join(lines)), b"".join(sorted(lines)))

    def test_records_may_start_like_a_short_signature(self):
        for start in (b"MZ", b"BM", b"PK", b"\xff\xd8", b"\xff" * 4, b"\xff" * 10, bytes(1000)):
            data = (start + random.Random(1).randbytes(5000))[:5000]
            result = self.run_sorter(data=data)
            self.assertEqual((result.returncode, len(result.stdout)), (0, 5000), result.stderr)


if __name__ == "__main__":
    unittest.main()
