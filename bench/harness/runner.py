"""Measures rows: generate the input, find its floor, time the sorter and its peers, check them."""

import json
import os
import shutil
import statistics
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from harness.checks import faults, rows_per_part
from harness.commands import (
    HOST_LEVELS,
    Command,
    Files,
    is_installed,
    missing_program,
    peer_commands,
    sorter_command,
)
from harness.inputs import Inputs, summarise
from harness.model import Input, Json, Mode, Peer, Result, Row, Run, Storage
from harness.process import BenchError, Finished, execute, on_cores
from harness.targets import judge
from harness.workspace import Workspace, drop_from_cache, remove

PROGRAMS = ("gpusort-ext", "gpusort-gen", "gpusort-floor", "gpusort-check")

# A peer that takes longer is timed only once.
SLOW_PEER_SECONDS = 10


@dataclass(frozen=True)
class Settings:
    build_dir: Path
    backend: str | None
    repeat: int
    extra: Sequence[str]
    peers: Collection[Peer]


class Runner:
    """Keeps inputs and floors for as long as later rows can use them."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self._settings = settings
        self._workspace = workspace
        self._inputs = Inputs(settings.build_dir, workspace)
        self._floors: dict[tuple[int, Storage, Storage], Json] = {}

    def measure(self, rows: Sequence[Row]) -> Iterator[Result]:
        """Yields each row's result as soon as it is known. A failed row does not stop the rest."""
        results: dict[str, Result] = {}
        for position, row in enumerate(rows):
            result = results[row.name] = Result(row)
            try:
                self._fill(result)
                judge(result, results)
            except (BenchError, OSError, json.JSONDecodeError) as error:
                result.error = str(error)
            yield result
            self._inputs.keep_only(later.input for later in rows[position + 1 :])

    def _fill(self, result: Result) -> None:
        row = result.row
        if program := missing_program(row):
            result.skipped = f"the {program} program is not installed"
            return
        source = self._inputs.get(row.input)
        result.input_bytes = source.size
        if row.has_floor:
            result.floor = self._floor(row, source.paths[0])
        stem = "output-{}" if row.mode is Mode.SPLIT else "output"
        output = self._workspace.folder(row.output) / f"{stem}{row.output_codec or ''}"
        files = Files(source.paths, output, self._workspace.folder(row.spill or row.output))
        try:
            self._time_sorter(result, files)
            for peer in row.peers:
                if peer in self._settings.peers and is_installed(peer, row):
                    self._time_peer(peer, result, files)
        finally:
            _clear(files)

    def _time_sorter(self, result: Result, files: Files) -> None:
        """The first run is checked. A piped row's needs a file for that, and so is not counted."""
        row = result.row
        runs = [self._sort(row, files)]
        self._examine(result, files)
        if row.piped:
            remove(files.output)
            files, runs = replace(files, output=Path(os.devnull)), []
        while len(runs) < (row.repeat or self._settings.repeat):
            runs.append(self._sort(row, files))
        idle_rss = self._idle_rss(row, files, runs[0].stats["backend"]) if row.caps else 0
        result.runs = [replace(run, idle_rss=idle_rss) for run in runs]

    def _idle_rss(self, row: Row, files: Files, backend: str) -> int:
        """What the backend takes just to start, which only CUDA may add to the cap."""
        if backend == "cpu":
            return 0
        idle = replace(row, input=Input(row.input.layout, 1000), piped=False)
        small = replace(files, sources=self._inputs.get(idle.input).paths)
        return self._sort(idle, small, "--backend", backend).peak_rss

    def _sort(self, row: Row, files: Files, *flags: str) -> Run:
        if row.mode is Mode.CHECK:
            finished = _time(self._sorter(row, files, *flags), row, files)
            return Run(finished.seconds, finished.peak_rss, stats={})
        stats = self._workspace.folder(Storage.TMPFS) / "stats.json"
        stats.unlink(missing_ok=True)
        finished = _time(self._sorter(row, files, "--stats", str(stats), *flags), row, files)
        return Run(finished.seconds, finished.peak_rss, json.loads(stats.read_bytes()))

    def _sorter(self, row: Row, files: Files, *flags: str) -> Command:
        program = [self._program("gpusort-ext"), *self._settings.extra]
        program += ["--backend", self._settings.backend] if self._settings.backend else []
        if row.mode is Mode.SPLIT:
            program += [row.mode.value, str(rows_per_part(self._inputs.get(row.input).summary))]
        return sorter_command([*program, *flags], row, files)

    def _time_peer(self, peer: Peer, result: Result, files: Files) -> None:
        """Each of the peer's methods runs once and is checked. Only the fastest runs again."""
        row = result.row
        commands = peer_commands(peer, row, files)
        first: dict[str, float] = {}
        for method, command in commands.items():
            first[method] = _time(command, row, files).seconds
            if peer.does_the_job and row.mode is not Mode.CHECK:
                self._check(row, files, peer)
                if row.output_codec:
                    result.peer_output_bytes[peer] = files.output.stat().st_size
        fastest = min(first, key=first.__getitem__)
        times = [first[fastest]]
        while len(times) < (row.repeat or self._settings.repeat) and times[0] <= SLOW_PEER_SECONDS:
            times.append(_time(commands[fastest], row, files).seconds)
        result.peer_seconds[peer] = statistics.median(times)
        result.peer_runs[peer] = len(times)
        if fastest:
            result.peer_methods[peer] = fastest

    def _examine(self, result: Result, files: Files) -> None:
        """Checks the run that has just ended, and notes the sizes of a compressed output."""
        row = result.row
        if row.mode is Mode.CHECK:
            self._check_finds_disorder(row, files)
            return
        # One thread decompresses for the check, which leaves the other cores to the host's codec.
        with ThreadPoolExecutor(1) as pool:
            checked = pool.submit(self._check, row, files)
            if row.times_host_size:
                result.host_output_bytes = self._host_output_bytes(row, files)
            checked.result()
        if row.output_codec:
            result.output_bytes = files.output.stat().st_size

    def _host_output_bytes(self, row: Row, files: Files) -> int:
        assert row.output_codec
        files = replace(files, output=files.output.with_stem("host-output"))
        level = f"--compression-level={HOST_LEVELS[row.output_codec]}"
        try:
            execute(self._sorter(row, files, level))
            return files.output.stat().st_size
        finally:
            remove(files.output)

    def _check_finds_disorder(self, row: Row, files: Files) -> None:
        """-c writes no output. So it must also fail once the first line is repeated at the end."""
        with files.sources[0].open("r+b", buffering=0) as file:
            first_line = file.readline()
            size = file.seek(0, os.SEEK_END)
            try:
                file.write(first_line)
                execute(self._sorter(row, files), accept=(1,))
            except BenchError as error:
                raise BenchError(f"-c did not report a last line out of order: {error}") from error
            finally:
                file.truncate(size)

    def _check(self, row: Row, files: Files, peer: Peer | None = None) -> None:
        """Raises BenchError if the output of the sorter, or else of `peer`, is wrong."""
        layout, paths = row.input.layout, files.written
        wrong = f"{peer}'s wrong output" if peer else "wrong output"
        if not paths:
            raise BenchError(f"{wrong}: there is no file")
        flags = ["--lines", "counted"] if layout.counted else []
        flags += ["--ties", "any"] if peer is Peer.DUCKDB else []
        found = summarise(self._settings.build_dir, layout, paths, *flags, codec=row.output_codec)
        source = self._inputs.get(row.input).summary
        any_order = peer is Peer.DUCKDB and row.mode is Mode.LATEST
        if fault := next(faults(row.mode, source, found, len(paths), any_order), None):
            raise BenchError(f"{wrong}: {fault}")

    def _floor(self, row: Row, source: Path) -> Json:
        """The floor depends on the input's size and the two storages, and not on its content."""
        key = (row.input.size, row.input.storage, row.output)
        if key not in self._floors:
            floor = execute(
                [self._program("gpusort-floor"), source, self._workspace.folder(row.output)]
            )
            self._floors[key] = json.loads(floor.stdout)
        return self._floors[key]

    def _program(self, name: str) -> str:
        return str(self._settings.build_dir / name)


def _time(command: Command, row: Row, files: Files) -> Finished:
    """Runs it on the row's cores, with nothing to gain from the last run or to clear away."""
    _clear(files)
    if row.input.storage is Storage.DISK:
        for source in files.sources:
            drop_from_cache(source)
    with on_cores(row.cores):
        return execute(command)


def _clear(files: Files) -> None:
    shutil.rmtree(files.resume, ignore_errors=True)
    for path in (*files.written, files.decompressed):
        if path.is_file():
            remove(path)
