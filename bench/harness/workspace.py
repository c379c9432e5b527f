"""The folders that hold a benchmark's files."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness.model import Storage


class Workspace:
    """A private folder on each storage, made when first needed and removed by `close`."""

    def __init__(self, roots: Mapping[Storage, Path]) -> None:
        self._roots = roots
        self._folders: dict[Storage, Path] = {}

    def folder(self, storage: Storage) -> Path:
        if storage not in self._folders:
            folder = tempfile.mkdtemp(prefix="gpusort-bench-", dir=self._roots[storage])
            self._folders[storage] = Path(folder)
        return self._folders[storage]

    def close(self) -> None:
        for folder in self._folders.values():
            shutil.rmtree(folder, ignore_errors=True)


def drop_from_cache(path: Path) -> None:
    """Makes the next read of a file come from the disk. It needs no privilege."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def remove(path: Path) -> None:
    """Removes a file if there is one, and waits, so that the next run does not pay for it."""
    path.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
