"""The command lines with which the sorter and its peers do a row's work."""

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.machine import available_memory
from harness.model import MIB, Peer, Row

Command = list[str]

TAB_DIALECT = "delim = '\t', header = false, quote = '', escape = ''"
CSV_DIALECT = "delim = ',', header = true, quote = '\"', escape = '\"'"


@dataclass(frozen=True)
class Files:
    source: Path
    output: Path
    temporary: Path

    @property
    def decompressed(self) -> Path:
        """Where a compressed row keeps the plain copy that its check or its peer makes."""
        return self.output.with_name("decompressed")


def is_installed(peer: Peer) -> bool:
    program = {Peer.GNU: "sort", Peer.DUCKDB: "duckdb", Peer.CAT: "cat", Peer.ZSTD: "zstd"}[peer]
    return shutil.which(program) is not None


def compress_command(source: Path, output: Path) -> Command:
    return ["zstd", "-q", "-3", "-T0", str(source), "-o", str(output)]


def decompress_command(source: Path, output: Path) -> Command:
    return ["zstd", "-q", "-d", str(source), "-o", str(output)]


def sorter_flags(row: Row) -> Command:
    flags = [*row.input.layout.sort, *(["--count"] if row.input.layout.counted else [])]
    if row.caps:
        flags += ["-S", f"{row.caps.host // MIB}M"]
        flags += ["--gpu-memory", f"{row.caps.gpu // MIB}M"] if row.caps.gpu else []
    return flags + (["--backend", "cpu"] if row.cores else [])


def sorter_command(program: Command, row: Row, files: Files) -> Command:
    """A piped row's output goes nowhere, unless `files.output` is a file to keep it in."""
    command = [*program, *sorter_flags(row), *(["-T", str(files.temporary)] if row.spill else [])]
    if row.piped:
        return _pipeline(["cat", str(files.source)], command, ["cat"], into=files.output)
    return [*command, str(files.source), "-o", str(files.output)]


def peer_command(peer: Peer, row: Row, files: Files) -> Command:
    """Peers get all the row's cores, and the memory that the sorter has."""
    threads = row.cores or len(os.sched_getaffinity(0))
    mebibytes = (row.caps.host if row.caps else available_memory() // 2) // MIB
    match peer:
        case Peer.CAT:
            once = _pipeline(["cat", str(files.source)], ["cat"], into=Path(os.devnull))
            return [*once[:-1], f"{once[-1]} && {once[-1]}"]
        case Peer.ZSTD:
            first = decompress_command(files.source, files.decompressed)
            second = compress_command(files.decompressed, files.output)
            return ["bash", "-c", f"{shlex.join(first)} && {shlex.join(second)}"]
        case Peer.GNU:
            command = ["sort", f"--parallel={threads}", f"-S{mebibytes}M", f"-T{files.temporary}"]
            command += [*row.input.layout.sort, str(files.source)]
            if row.input.layout.counted:
                return _pipeline(command, ["uniq", "-c"], into=files.output)
            return [*command, "-o", str(files.output)]
        case Peer.DUCKDB:
            settings = f"SET threads = {threads}; SET memory_limit = '{mebibytes}MiB';"
            return ["duckdb", "-bail", "-c", settings + _duckdb_sort(row, files)]


def _duckdb_sort(row: Row, files: Files) -> str:
    table = row.input.layout.table
    assert table
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in table.columns)
    dialect = CSV_DIALECT if table.csv else TAB_DIALECT
    source = (
        f"read_csv({_sql(files.source)}, {dialect}, auto_detect = false, columns = {{{columns}}})"
    )
    return (
        f"SET temp_directory = {_sql(files.temporary / 'duckdb')};"
        f"COPY (FROM {source} ORDER BY {table.order}) TO {_sql(files.output)}"
        f" (FORMAT csv, {dialect.replace(' =', '')})"
    )


def _sql(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _pipeline(*commands: Sequence[str], into: Path) -> Command:
    script = " | ".join(map(shlex.join, commands)) + " > " + shlex.quote(str(into))
    return ["bash", "-o", "pipefail", "-c", script]
