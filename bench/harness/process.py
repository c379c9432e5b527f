"""Runs a program, and measures the whole process."""

import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


class BenchError(Exception):
    """A program failed, or gave a wrong result."""


@dataclass(frozen=True)
class Finished:
    stdout: str
    seconds: float
    peak_rss: int  # Bytes. Linux counts the time before exec too, so it is never below our own.
    cpu_seconds: float


@contextmanager
def on_cores(count: int | None) -> Iterator[None]:
    """Keeps the programs that are started meanwhile to so many processors, or leaves them all."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def execute(command: Sequence[str | Path], accept: Collection[int] = (0,)) -> Finished:
    """Raises BenchError unless the exit status is in `accept`. An interrupt kills the program."""
    # Files, since a terminal would make the sorter draw its progress and a pipe could fill up.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        with subprocess.Popen(
            command,
            env={**os.environ, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
        ) as process:
            try:
                _, status, usage = os.wait4(process.pid, 0)
            except BaseException:
                process.kill()
                raise
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in accept:
            stderr.seek(0)
            raise BenchError(
                f"{shlex.join(map(str, command))} ended with status {process.returncode}: "
                + stderr.read().decode(errors="replace").strip()
            )
        stdout.seek(0)
        text = stdout.read().decode(errors="replace")
        return Finished(text, seconds, usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime)
