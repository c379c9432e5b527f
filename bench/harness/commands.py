"""The command lines with which the sorter and its peers do a row's work."""

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.machine import available_memory
from harness.model import MIB, Codec, Mode, Peer, Row

Command = list[str]

TAB_DIALECT = "delim = '\t', header = false, quote = '', escape = ''"
CSV_DIALECT = "delim = ',', header = true, quote = '\"', escape = '\"'"

# The sorter's default levels. Naming one makes it compress on the host, and not on the GPU.
HOST_LEVELS = {Codec.GZIP: 6, Codec.ZSTD: 3}

# Peers write gzip through this program. Debian builds igzip without threads.
GZIP_WRITER = "pigz"

PEER_PROGRAMS = {
    Peer.GNU: "sort",
    Peer.DUCKDB: "duckdb",
    Peer.CAT: "cat",
    Peer.ZSTD: "zstd",
    Peer.IGZIP: "igzip",
    Peer.PIPELINE: "igzip",
}


@dataclass(frozen=True)
class Files:
    sources: Sequence[Path]
    output: Path
    temporary: Path

    @property
    def decompressed(self) -> Path:
        """Where the peer zstd keeps its plain copy of the input."""
        return self.output.with_name("decompressed")

    @property
    def resume(self) -> Path:
        """The folder for --resume."""
        return self.temporary / "resume"


def is_installed(peer: Peer, row: Row) -> bool:
    """Whether the peer has all the programs that it needs for the row."""
    programs = [PEER_PROGRAMS[peer]]
    if peer.sorts and row.output_codec is Codec.GZIP:
        programs.append(GZIP_WRITER)
    return all(map(shutil.which, programs))


def missing_program(row: Row) -> str | None:
    """Returns a program that is needed to make the row's input or to check its output."""
    programs = ["zstd"] if row.input.codec is Codec.ZSTD else []
    programs += [_decompressor(row.output_codec)] if row.output_codec else []
    return next((program for program in programs if not shutil.which(program)), None)


def compress_command(source: Path, output: Path) -> Command:
    return ["zstd", "-q", "-3", "-T0", str(source), "-o", str(output)]


def decompressed_into(reader: Command, codec: Codec, source: Path) -> Command:
    """Pipes a file's content into `reader`. A damaged file gives the exit status 2."""
    writer = shlex.join([_decompressor(codec), "-d", "-c", str(source)])
    return _shell(f"({writer} || exit 2) | {shlex.join(reader)}")


def _decompressor(codec: Codec) -> str:
    if codec is Codec.ZSTD:
        return "zstd"
    return "pigz" if shutil.which("pigz") else "gzip"


def sorter_flags(row: Row) -> Command:
    flags = [*row.input.layout.sort, *(["--count"] if row.input.layout.counted else [])]
    if row.caps:
        flags += ["-S", f"{row.caps.host // MIB}M"]
        flags += ["--gpu-memory", f"{row.caps.gpu // MIB}M"] if row.caps.gpu else []
    return flags + (["--backend", "cpu"] if row.cores else [])


def sorter_command(program: Command, row: Row, files: Files) -> Command:
    """A piped row's output goes nowhere, unless `files.output` is a file to keep it in."""
    command, sources = [*program, *sorter_flags(row)], list(map(str, files.sources))
    if row.mode is Mode.RESUME:
        command += ["--resume", str(files.resume)]
    elif row.spill:
        command += ["-T", str(files.temporary)]
    if row.piped:
        return _pipeline(["cat", *sources], command, ["cat"], into=files.output)
    if row.mode is Mode.REDIRECT:
        return _pipeline(["exec", *command, *sources], into=files.output)
    return [*command, *_operands(row, files)]


def _operands(row: Row, files: Files) -> Command:
    """The mode's flag, the inputs and the output, which GNU sort spells as the sorter does."""
    flag = [row.mode.value] if row.mode in (Mode.VERIFY, Mode.CHECK, Mode.MERGE) else []
    output = [] if row.mode is Mode.CHECK else ["-o", str(files.output)]
    return [*flag, *map(str, files.sources), *output]


def peer_command(peer: Peer, row: Row, files: Files) -> Command:
    """Peers get all the row's cores, and the memory that the sorter has."""
    threads = row.cores or len(os.sched_getaffinity(0))
    mebibytes = (row.caps.host if row.caps else available_memory() // 2) // MIB
    sources = list(map(str, files.sources))
    sort = ["sort", f"--parallel={threads}", f"-S{mebibytes}M", f"-T{files.temporary}"]
    sort += row.input.layout.sort
    zcat = ["igzip", "-d", "-c", *sources]
    gzip = [GZIP_WRITER, "-1", "-c", "-p", str(threads)]
    match peer:
        case Peer.CAT:
            once = _pipeline(["cat", *sources], ["cat"], into=Path(os.devnull))
            return _shell(f"{once[-1]} && {once[-1]}")
        case Peer.ZSTD:
            first = ["zstd", "-q", "-d", *sources, "-o", str(files.decompressed)]
            second = compress_command(files.decompressed, files.output)
            return _shell(f"{shlex.join(first)} && {shlex.join(second)}")
        case Peer.IGZIP:
            return _pipeline(zcat, into=Path(os.devnull))
        case Peer.PIPELINE:
            return _pipeline(zcat, sort, gzip, into=files.output)
        case Peer.GNU:
            if row.input.layout.counted:
                return _pipeline([*sort, *sources], ["uniq", "-c"], into=files.output)
            return [*sort, *_operands(row, files)]
        case Peer.DUCKDB:
            settings = f"SET threads = {threads}; SET memory_limit = '{mebibytes}MiB';"
            duckdb = ["duckdb", "-bail", "-c"]
            if row.output_codec is not Codec.GZIP:
                return [*duckdb, settings + _duckdb_sort(row, files)]
            # DuckDB's own gzip writer has one thread.
            query = _duckdb_sort(row, replace(files, output=Path("/dev/stdout")))
            return _pipeline([*duckdb, settings + query], gzip, into=files.output)


def _duckdb_sort(row: Row, files: Files) -> str:
    table = row.input.layout.table
    assert table
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in table.columns)
    dialect = CSV_DIALECT if table.csv else TAB_DIALECT
    paths = ", ".join(map(_sql, files.sources))
    source = f"read_csv([{paths}], {dialect}, auto_detect = false, columns = {{{columns}}})"
    return (
        f"SET temp_directory = {_sql(files.temporary / 'duckdb')};"
        f"COPY (FROM {source} ORDER BY {table.order}) TO {_sql(files.output)}"
        f" (FORMAT csv, {dialect.replace(' =', '')})"
    )


def _sql(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _pipeline(*commands: Sequence[str], into: Path) -> Command:
    return _shell(" | ".join(map(shlex.join, commands)) + " > " + shlex.quote(str(into)))


def _shell(script: str) -> Command:
    return ["bash", "-o", "pipefail", "-c", script]
