"""Measures rows: generate the input, find its floor, time the sorter, check the output."""

import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness.model import MIB, Input, Json, Result, Row, Run, Storage
from harness.process import BenchError, execute
from harness.targets import judge
from harness.workspace import Workspace, drop_from_cache, remove

PROGRAMS = ("gpusort-ext", "gpusort-gen", "gpusort-floor", "gpusort-check")


@dataclass(frozen=True)
class Settings:
    build_dir: Path
    backend: str | None
    repeat: int
    extra: Sequence[str]


@dataclass(frozen=True)
class InputFile:
    path: Path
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
            for unused in self._inputs.keys() - {later.input for later in rows[position + 1 :]}:
                remove(self._inputs.pop(unused).path)

    def _fill(self, result: Result) -> None:
        row = result.row
        source = self._input(row.input)
        result.input_bytes = source.path.stat().st_size
        if row.floor_passes:
            result.floor = self._floor(row, source.path)
        output = self._workspace.folder(row.output) / "output"
        result.command = self._sort_command(row, source.path, output)
        for repetition in range(row.repeat or self._settings.repeat):
            if row.input.storage is Storage.DISK:
                drop_from_cache(source.path)
            try:
                result.runs.append(self._sort(result.command))
                if repetition == 0:
                    _require_sorted(source.summary, self._summarise(row.input, output))
            finally:
                remove(output)
        if row.caps:
            idle_rss = self._idle_rss(row, result.runs[0].stats["backend"], output)
            result.runs = [replace(run, idle_rss=idle_rss) for run in result.runs]

    def _input(self, spec: Input) -> InputFile:
        if spec not in self._inputs:
            path = self._workspace.folder(spec.storage) / f"input-{next(self._file_numbers)}"
            flags = ["--size", str(spec.size), "--distribution", spec.distribution]
            execute([self._program("gpusort-gen"), *spec.layout.generate, *flags, "-o", path])
            self._inputs[spec] = InputFile(path, self._summarise(spec, path))
        return self._inputs[spec]

    def _summarise(self, spec: Input, path: Path) -> Json:
        command = [self._program("gpusort-check"), *spec.layout.check, str(path)]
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

    def _sort_command(self, row: Row, source: Path, output: Path) -> list[str]:
        flags = list(row.input.layout.sort)
        if row.caps:
            flags += ["-S", f"{row.caps.host // MIB}M", "--gpu-memory", f"{row.caps.gpu // MIB}M"]
        if row.spill:
            flags += ["-T", str(self._workspace.folder(row.spill))]
        if self._settings.backend:
            flags += ["--backend", self._settings.backend]
        flags += self._settings.extra
        return [self._program("gpusort-ext"), *flags, str(source), "-o", str(output)]

    def _sort(self, command: Sequence[str]) -> Run:
        stats = self._workspace.folder(Storage.TMPFS) / "stats.json"
        stats.unlink(missing_ok=True)
        finished = execute([*command, "--stats", stats])
        return Run(finished.seconds, finished.peak_rss, json.loads(stats.read_bytes()))

    def _idle_rss(self, row: Row, backend: str, output: Path) -> int:
        """Returns the peak RSS of sorting 1 KB, which is what the backend takes just to start."""
        source = self._input(Input(row.input.layout, 1000)).path
        flags = [*row.input.layout.sort, "--backend", backend]
        try:
            return execute([self._program("gpusort-ext"), *flags, source, "-o", output]).peak_rss
        finally:
            remove(output)

    def _program(self, name: str) -> str:
        return str(self._settings.build_dir / name)


def _require_sorted(source: Json, output: Json) -> None:
    if output["records"] != source["records"]:
        raise BenchError(f"wrong output: {output['records']} records, not {source['records']}")
    if output["hash"] != source["hash"]:
        raise BenchError("wrong output: its records are not those of the input")
    if not output["in_order"]:
        raise BenchError(f"wrong output: record {output['first_disorder']} is out of order")
