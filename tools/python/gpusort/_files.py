"""Sorting files."""

import json
import os
from collections.abc import Iterable
from typing import Any

from gpusort._job import OnProgress, Option, Path, make_job, warning_of_notes


def sort_files(
    inputs: Path | Iterable[Path], output: Path, *, progress: OnProgress = None, **options: Option
) -> dict[str, Any]:
    """Sorts files or folders as one into `output`, which gets the whole result or stays as it was.

    Returns what `--stats` would write. `progress` is called up to ten times a second, and an
    exception from it ends the sort.
    """
    job = make_job(options, progress)
    with warning_of_notes(job):
        stats: dict[str, Any] = json.loads(job.sort_files(_paths(inputs), os.fsencode(output)))
    return stats


def plan(inputs: Path | Iterable[Path], output: Path, **options: Option) -> dict[str, Any]:
    """Returns what `sort_files` would do: the format, backend, memory, runs and temporary space."""
    job = make_job(options, None)
    with warning_of_notes(job):
        return job.plan(_paths(inputs), os.fsencode(output))


def _paths(inputs: Path | Iterable[Path]) -> list[bytes]:
    if isinstance(inputs, str | bytes | os.PathLike):
        return [os.fsencode(inputs)]
    return list(map(os.fsencode, inputs))
