"""The command lines with which the sorter and its peers do a row's work."""

import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.machine import available_memory
from harness.model import MIB, Codec, Mode, Peer, Row, Table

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
    Peer.SHUF: "shuf",
}


@dataclass(frozen=True)
class Files:
    sources: Sequence[Path]
    output: Path
    temporary: Path

    @property
    def written(self) -> list[Path]:
        """The output's files that exist, in order. `{}` in its name stands for a part's number."""
        return sorted(self.output.parent.glob(self.output.name.replace("{}", "*")))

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
    if peer.does_the_job and row.output_codec is Codec.GZIP:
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
    layout = row.input.layout
    flags = list(layout.keyless if row.mode is Mode.SHUFFLE else layout.sort)
    flags += ["--count"] if layout.counted else []
    flags += row.mode.value.split() if row.mode in (Mode.LATEST, Mode.SHUFFLE) else []
    if row.caps:
        flags += ["-S", f"{row.caps.host // MIB}M"]
        flags += ["--gpu-memory", f"{row.caps.gpu // MIB}M"] if row.caps.gpu else []
    return flags + (["--backend", "cpu"] if row.cores or row.on_cpu else [])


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


def peer_commands(peer: Peer, row: Row, files: Files) -> dict[str, Command]:
    """Returns a command for each of the peer's methods, by name. A sole method has no name."""
    if peer is Peer.DUCKDB:
        queries = _duckdb_queries(row)
        return {name: _duckdb_command(query, row, files) for name, query in queries.items()}
    return {"": _tool_command(peer, row, files)}


def _resources(row: Row) -> tuple[int, int]:
    """A peer's threads and mebibytes: all the row's cores, and the memory that the sorter has."""
    threads = row.cores or len(os.sched_getaffinity(0))
    return threads, (row.caps.host if row.caps else available_memory() // 2) // MIB


def _gzip_writer(threads: int) -> Command:
    return [GZIP_WRITER, "-1", "-c", "-p", str(threads)]


def _tool_command(peer: Peer, row: Row, files: Files) -> Command:
    threads, mebibytes = _resources(row)
    sources = list(map(str, files.sources))
    sort = ["sort", f"--parallel={threads}", f"-S{mebibytes}M", f"-T{files.temporary}"]
    sort += row.input.layout.sort
    zcat = ["igzip", "-d", "-c", *sources]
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
            return _pipeline(zcat, sort, _gzip_writer(threads), into=files.output)
        case Peer.GNU:
            if row.input.layout.counted:
                return _pipeline([*sort, *sources], ["uniq", "-c"], into=files.output)
            return [*sort, *_operands(row, files)]
        case Peer.SHUF:
            return ["shuf", *_operands(row, files)]
    raise AssertionError(peer)


def _duckdb_queries(row: Row) -> dict[str, str]:
    """Each reads the table `input`. The latest rows need not come out in order."""
    table = _table(row)
    if row.mode is not Mode.LATEST:
        return {"": f"FROM input ORDER BY {table.order}"}
    key, *others = (name for name, _ in table.columns)
    time = table.time
    window = f"PARTITION BY {key} ORDER BY {time} DESC"
    cells = ", ".join(
        f"arg_max_null({name}, {time}) AS {name}" if name != time else f"max({time}) AS {time}"
        for name in others
    )
    return {
        "QUALIFY": f"FROM input QUALIFY row_number() OVER ({window}) = 1",
        "DISTINCT ON": f"SELECT DISTINCT ON ({key}) * FROM input ORDER BY {table.order}",
        "arg_max": f"SELECT {key}, {cells} FROM input GROUP BY {key}",
    }


def _duckdb_command(query: str, row: Row, files: Files) -> Command:
    threads, mebibytes = _resources(row)
    table = _table(row)
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in table.columns)
    dialect = CSV_DIALECT if table.csv else TAB_DIALECT
    paths = ", ".join(map(_sql, files.sources))
    source = f"read_csv([{paths}], {dialect}, auto_detect = false, columns = {{{columns}}})"
    # DuckDB's own gzip writer has one thread.
    piped = row.output_codec is Codec.GZIP
    script = (
        f"SET threads = {threads}; SET memory_limit = '{mebibytes}MiB';"
        f"SET temp_directory = {_sql(files.temporary / 'duckdb')};"
        f"SET preserve_insertion_order = {row.mode is not Mode.LATEST};"
        f"CREATE VIEW input AS FROM {source};"
        f"COPY ({query}) TO {_sql(Path('/dev/stdout') if piped else files.output)}"
        f" (FORMAT csv, {dialect.replace(' =', '')})"
    )
    duckdb = ["duckdb", "-bail", "-c", script]
    return _pipeline(duckdb, _gzip_writer(threads), into=files.output) if piped else duckdb


def _table(row: Row) -> Table:
    assert row.input.layout.table
    return row.input.layout.table


def _sql(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def _pipeline(*commands: Sequence[str], into: Path) -> Command:
    return _shell(" | ".join(map(shlex.join, commands)) + " > " + shlex.quote(str(into)))


def _shell(script: str) -> Command:
    return ["bash", "-o", "pipefail", "-c", script]
