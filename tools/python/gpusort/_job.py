"""From keywords to a native job."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gpusort._errors import Note
from gpusort.lib import _native

Path = str | bytes | os.PathLike[str]
Value = bool | int | Path
Option = Value | Sequence[Value] | None

_PHASES = ("reading", "merging", "writing")
# Where the program would take a bare number for kibibytes.
_SIZES = {"memory", "gpu_memory", "run_memory", "run_size", "input_size", "split_size"}
# Flags that choose what the program does, and not how it sorts.
_NOT_KEYWORDS = {
    *("help", "version", "generate", "output", "files0_from", "stats", "dry_run"),
    *("check", "check_quietly", "work", "step", "part"),
}

# What only files have.
FILE_KEYWORDS = frozenset(
    {"format", "csv", "type", "record_size", "header_bytes", "count", "merge", "resume"}
)

os.register_at_fork(after_in_child=_native.note_fork)


class Progress(NamedTuple):
    """How far a sort has come in one `phase`: "reading", "merging" or "writing"."""

    phase: str
    bytes: int
    total_bytes: int | None


OnProgress = Callable[[Progress], object] | None


def make_job(options: Mapping[str, Option], progress: OnProgress) -> _native.Job:
    def report(phase: int, done: int, total: int | None) -> None:
        if progress is not None:
            progress(Progress(_PHASES[phase], done, total))

    if unknown := options.keys() & _NOT_KEYWORDS:
        raise TypeError(f"there is no keyword {min(unknown)!r}")
    flags = [(name, text) for name, value in options.items() for text in _spell(name, value)]
    # A handler of the caller's own need not raise, so the sort must not end for it.
    is_interruptible = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    return _native.Job(flags, None if progress is None else report, is_interruptible)


def _spell(name: str, value: object) -> Sequence[bytes | bool | None]:
    """Returns a value for each time that the flag is given."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):  # A scalar of NumPy.
        value = value.item()
    if value is None or isinstance(value, bool):
        return [value]
    if isinstance(value, str | bytes | os.PathLike):
        return [os.fsencode(value)]
    if isinstance(value, int):
        return [f"{value}{'b' * (name in _SIZES)}".encode()]
    if not isinstance(value, Sequence):
        raise TypeError(f"{name} cannot be of type {type(value).__name__}")
    values = [spelled for one in value for spelled in _spell(name, one)]
    texts = [text for text in values if isinstance(text, bytes)]
    if len(texts) < len(values):
        raise TypeError(f'{name} takes no list of truth values; a key may end in ":desc"')
    if name == "devices":
        return [b",".join(texts)]
    return texts


@contextmanager
def warning_of_notes(job: _native.Job, depth: int = 0) -> Iterator[None]:
    """Blames the caller of the function that uses it, or the one `depth` calls further out."""
    try:
        yield
    finally:
        for note in job.take_notes():
            warnings.warn(note, Note, stacklevel=4 + depth)
