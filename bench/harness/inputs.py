"""Makes the input files of rows, each only once and on all cores."""

import itertools
import json
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import shards
from harness.commands import compress_command, decompressed_into
from harness.machine import available_memory
from harness.model import LEAST_HOST_CAP, MIB, SHARDS, Codec, Input, Json, Layout
from harness.process import execute
from harness.workspace import Workspace, remove


@dataclass(frozen=True)
class InputFiles:
    paths: tuple[Path, ...]
    size: int  # Of them all, before any compression.
    summary: Json  # As gpusort-check printed it for the generated file.


class Inputs:
    """Owns the files, and keeps them until `keep_only` is told that no row needs them."""

    def __init__(self, build_dir: Path, workspace: Workspace) -> None:
        self._build_dir = build_dir
        self._workspace = workspace
        self._made: dict[Input, InputFiles] = {}
        self._file_numbers = itertools.count()

    def get(self, spec: Input) -> InputFiles:
        if spec not in self._made:
            base = spec.made_from
            self._made[spec] = self._derive(spec, self.get(base)) if base else self._generate(spec)
        return self._made[spec]

    def keep_only(self, specs: Iterable[Input]) -> None:
        """Removes all other inputs, except those that `specs` are made from."""
        wanted = set(specs)
        while bases := {spec.made_from for spec in wanted if spec.made_from} - wanted:
            wanted |= bases
        for unused in self._made.keys() - wanted:
            for path in self._made.pop(unused).paths:
                remove(path)

    def _generate(self, spec: Input) -> InputFiles:
        path = self._new_path(spec)
        flags = ["--size", str(spec.size), "--distribution", spec.distribution]
        execute([self._build_dir / "gpusort-gen", *spec.layout.generate, *flags, "-o", path])
        summary = summarise(self._build_dir, spec.layout, [path], *spec.layout.check_input)
        return InputFiles((path,), path.stat().st_size, summary)

    def _derive(self, spec: Input, base: InputFiles) -> InputFiles:
        """Takes the one step from `spec.made_from` to `spec`."""
        paths = tuple(self._new_path(spec) for _ in range(SHARDS if spec.sharded else 1))
        if spec.codec is Codec.GZIP and spec.sharded:
            _on_all_cores(shards.write_gzip, base.paths, paths)
        elif spec.codec is Codec.GZIP:
            (content,) = self.get(replace(spec, codec=None)).paths
            shards.join_gzip(base.paths, content, paths[0])
        elif spec.codec is Codec.ZSTD:
            _on_all_cores(execute, map(compress_command, base.paths, paths))
        elif spec.presorted:
            self._sort_each(spec, base.paths, paths)
        else:
            parts = shards.line_ranges(base.paths[0], SHARDS)
            _on_all_cores(shards.copy_range, base.paths * SHARDS, parts, paths)
        return replace(base, paths=paths)

    def _sort_each(self, spec: Input, sources: Iterable[Path], outputs: Iterable[Path]) -> None:
        """Shards are sorted side by side, each on one core and with a share of the memory."""
        sort: list[str | Path] = [self._build_dir / "gpusort-ext", *spec.layout.sort]
        sort += ["-T", self._workspace.folder(spec.storage)]
        if spec.sharded:
            share = max(available_memory() // (2 * SHARDS), LEAST_HOST_CAP)
            sort += ["--backend", "cpu", "--parallel", "1", "-S", f"{share // MIB}M"]
        pairs = zip(sources, outputs, strict=True)
        _on_all_cores(execute, ([*sort, source, "-o", output] for source, output in pairs))

    def _new_path(self, spec: Input) -> Path:
        name = f"input-{next(self._file_numbers)}{spec.codec or ''}"
        return self._workspace.folder(spec.storage) / name


def summarise(
    build_dir: Path, layout: Layout, paths: Sequence[Path], *flags: str, codec: Codec | None = None
) -> Json:
    """Returns what gpusort-check prints for the files' content. Only one file may be compressed."""
    check = [str(build_dir / "gpusort-check"), *layout.check, *flags]
    command = decompressed_into(check, codec, *paths) if codec else [*check, *map(str, paths)]
    summary: Json = json.loads(execute(command, accept=(0, 1)).stdout)
    return summary


def _on_all_cores(task: Callable[..., object], *arguments: Iterable[Any]) -> None:
    """Calls `task` as `map` would, and raises the first error."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(task, *arguments))
