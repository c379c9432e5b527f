"""Sorting keys and values that come one by one."""

import json
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any

from gpusort._errors import Error
from gpusort._job import FILE_KEYWORDS, OnProgress, Option, make_job, warning_of_notes
from gpusort.lib import _native

_WRONG_ORDER = 10  # gpusort::ErrorCode::kWrongOrder


class Sorter:
    """Sorts any number of keys and values within `memory`, and spills to disk beyond that.

    Push all pairs, and then iterate. Keys come in the order of their bytes, and equal ones in the
    order of their pushes. Leaving a `with` block frees the memory and the files.
    """

    def __init__(self, *, progress: OnProgress = None, **options: Option) -> None:
        if options.get("argsort"):
            raise TypeError("a Sorter yields pairs; push each one's position as its value")
        if unfit := options.keys() & FILE_KEYWORDS:
            raise TypeError(f"{min(unfit)} is only for files")
        job = make_job(options, progress)
        self._open: tuple[_native.Job, _native.PairSorter] | None = job, _native.PairSorter(job)
        self._has_finished = self._was_broken_off = False
        self._pulled: deque[tuple[bytes, bytes]] = deque()
        self._pulling = threading.Lock()

    def push(self, key: bytes, value: bytes = b"") -> None:
        self._parts()[1].push(key, value)

    def __iter__(self) -> Iterator[tuple[bytes, bytes]]:
        return self

    def __next__(self) -> tuple[bytes, bytes]:
        with self._pulling:
            # An exception such as KeyboardInterrupt may have come while pairs were on their way.
            if self._was_broken_off:
                raise Error("an exception has broken off the iteration", _WRONG_ORDER)
            self._was_broken_off = True
            pair = self._pulled.popleft() if self._pulled or self._pull() else None
            self._was_broken_off = False
        if pair is None:
            raise StopIteration
        return pair

    def _pull(self) -> bool:
        """Returns whether there were more pairs."""
        job, sorter = self._parts()
        try:
            with warning_of_notes(job, depth=1):
                if not self._has_finished:
                    sorter.finish()
                    self._has_finished = True
                self._pulled += sorter.pull() or ()
        except StopIteration as stop:
            raise RuntimeError("progress has raised StopIteration") from stop
        return bool(self._pulled)

    @property
    def stats(self) -> dict[str, Any]:
        """As from `sort_files`, once the iteration has begun."""
        stats: dict[str, Any] = json.loads(self._parts()[1].stats())
        return stats

    def close(self) -> None:
        """Cancels what is left to do. Any thread may call it."""
        if self._open:
            self._open[1].cancel()
        self._open = None
        self._pulled.clear()

    def __enter__(self) -> "Sorter":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _parts(self) -> tuple[_native.Job, _native.PairSorter]:
        if not self._open:
            raise Error("the Sorter is closed", _WRONG_ORDER)
        return self._open
