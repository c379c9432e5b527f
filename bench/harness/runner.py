"""Measures rows: generate the input, find its floor, time the sorter and its peers, check them."""

import itertools
import json
import os
import statistics
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.commands import (
    Command,
    Files,
    compress_command,
    decompress_command,
    is_installed,
    peer_command,
    sorter_command,
)
from harness.model import Input, Json, Peer, Result, Row, Run, Storage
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


@dataclass(frozen=True)
class InputFile:
    path: Path
    size: int  # Before any compression.
    summary: Json  # As gpusort-check printed it.


class Runner:
    """Keeps inputs and floors for as long as later rows can use them."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self._settings = settings
        self._workspace = workspace
        self._inputs: dict[Input, InputFile] = {}
        self._floors: dict[tuple[int, Storage, Storage], Json] = {}
        self._file_numbers = itertools.count()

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
            self._keep_inputs_of(rows[position + 1 :])

    def _keep_inputs_of(self, rows: Sequence[Row]) -> None:
        """Removes the others. A compressed input needs the plain one that it is made from."""
        wanted = {row.input for row in rows}
        wanted |= {replace(spec, compressed=False) for spec in wanted}
        for unused in self._inputs.keys() - wanted:
            remove(self._inputs.pop(unused).path)

    def _fill(self, result: Result) -> None:
        row = result.row
        if row.input.compressed and not is_installed(Peer.ZSTD):
            result.skipped = "the zstd program is not installed"
            return
        source = self._input(row.input)
        result.input_bytes = source.size
        if row.floor_passes:
            result.floor = self._floor(row, source.path)
        output = self._workspace.folder(row.output) / f"output{source.path.suffix}"
        files = Files(source.path, output, self._workspace.folder(row.spill or row.output))
        try:
            result.runs = self._time_sorter(row, files)
            for peer in row.peers:
                if peer in self._settings.peers and is_installed(peer):
                    times = self._time_peer(peer, row, files)
                    result.peer_seconds[peer] = statistics.median(times)
                    result.peer_runs[peer] = len(times)
        finally:
            _clear(files)

    def _time_sorter(self, row: Row, files: Files) -> list[Run]:
        """The first run is checked. A piped row's needs a file for that, and so is not counted."""
        runs = [self._sort(row, files)]
        self._check(row, files)
        if row.piped:
            remove(files.output)
            files, runs = replace(files, output=Path(os.devnull)), []
        while len(runs) < (row.repeat or self._settings.repeat):
            runs.append(self._sort(row, files))
        if not row.caps:
            return runs
        # What the backend takes just to start, which only CUDA may add to the cap.
        idle = replace(row, input=Input(row.input.layout, 1000), piped=False)
        backend = runs[0].stats["backend"]
        if backend == "cpu":
            return runs
        small = replace(files, source=self._input(idle.input).path)
        idle_rss = self._sort(idle, small, "--backend", backend).peak_rss
        return [replace(run, idle_rss=idle_rss) for run in runs]

    def _sort(self, row: Row, files: Files, *flags: str) -> Run:
        stats = self._workspace.folder(Storage.TMPFS) / "stats.json"
        stats.unlink(missing_ok=True)
        program = [self._program("gpusort-ext"), "--stats", str(stats), *self._settings.extra]
        program += ["--backend", self._settings.backend] if self._settings.backend else []
        finished = _time(sorter_command([*program, *flags], row, files), row, files)
        return Run(finished.seconds, finished.peak_rss, json.loads(stats.read_bytes()))

    def _time_peer(self, peer: Peer, row: Row, files: Files) -> list[float]:
        times: list[float] = []
        while len(times) < (row.repeat or self._settings.repeat):
            times.append(_time(peer_command(peer, row, files), row, files).seconds)
            if len(times) == 1 and peer.sorts:
                self._check(row, files, any_ties=peer is Peer.DUCKDB, by=f"{peer}'s ")
            if times[0] > SLOW_PEER_SECONDS:
                break
        return times

    def _check(self, row: Row, files: Files, any_ties: bool = False, by: str = "") -> None:
        output = files.output
        if row.input.compressed:
            output = files.decompressed
            execute(decompress_command(files.output, output))
        flags = ["--lines", "counted"] if row.input.layout.counted else []
        flags += ["--ties", "any"] if any_ties else []
        source, found = self._input(row.input).summary, self._summarise(row.input, output, *flags)
        if found.get("header") != source.get("header"):
            raise BenchError(f"{by}wrong output: it does not start with the input's header")
        if found["records"] != source["records"]:
            raise BenchError(
                f"{by}wrong output: {found['records']} records, not {source['records']}"
            )
        if found["hash"] != source["hash"]:
            raise BenchError(f"{by}wrong output: its records are not those of the input")
        if not found["in_order"]:
            raise BenchError(f"{by}wrong output: record {found['first_disorder']} is out of order")

    def _input(self, spec: Input) -> InputFile:
        if spec not in self._inputs:
            self._inputs[spec] = self._compress(spec) if spec.compressed else self._generate(spec)
        return self._inputs[spec]

    def _generate(self, spec: Input) -> InputFile:
        path = self._workspace.folder(spec.storage) / f"input-{next(self._file_numbers)}"
        flags = ["--size", str(spec.size), "--distribution", spec.distribution]
        execute([self._program("gpusort-gen"), *spec.layout.generate, *flags, "-o", path])
        return InputFile(path, path.stat().st_size, self._summarise(spec, path))

    def _compress(self, spec: Input) -> InputFile:
        plain = self._input(replace(spec, compressed=False))
        path = plain.path.with_suffix(".zst")
        execute(compress_command(plain.path, path))
        return replace(plain, path=path)

    def _summarise(self, spec: Input, path: Path, *flags: str) -> Json:
        command = [self._program("gpusort-check"), *spec.layout.check, *flags, str(path)]
        summary: Json = json.loads(execute(command, accept=(0, 1)).stdout)
        return summary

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
        drop_from_cache(files.source)
    with on_cores(row.cores):
        return execute(command)


def _clear(files: Files) -> None:
    for path in (files.output, files.decompressed):
        if path.is_file():
            remove(path)
