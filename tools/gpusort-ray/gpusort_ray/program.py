"""Running gpusort-ext. This module travels with each task, so machines need not have it."""

import ctypes
import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

PR_SET_PDEATHSIG = 1


class KilledError(Exception):
    """The program was ended by a signal, and so may succeed if it is run again."""


def _tether() -> Callable[[], None]:
    """Returns what a child calls before exec, so that it gets SIGTERM when this process dies."""
    prctl = ctypes.CDLL(None).prctl  # Looked up here, as the loader is not safe after a fork.
    parent = os.getpid()

    def in_child() -> None:
        prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
        if os.getppid() != parent:  # The parent died before that call.
            os._exit(1)

    return in_child


@dataclass(frozen=True)
class Outcome:
    output: str
    notes: list[str]
    error: str | None = None


@dataclass(frozen=True)
class Program:
    """One sort's command line, as run in `folder`."""

    path: str
    folder: str
    arguments: list[str]

    def run(self, *flags: str) -> Outcome:
        """The sort's own arguments come after `flags`, and so override them."""
        if shutil.which(self.path) is None:
            return Outcome("", [], f"{self.path!r} is not installed; give its path with --program")
        try:
            result = subprocess.run(
                [self.path, *flags, *self.arguments],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="backslashreplace",
                check=False,
                # Where Ray kills a worker, its program should not go on beside the next attempt.
                preexec_fn=_tether(),
            )
        except OSError as failure:
            return Outcome(
                "", [], f"cannot run {self.path!r} in {self.folder!r}: {failure.strerror}"
            )
        if result.returncode < 0:
            raise KilledError(f"gpusort-ext was ended by signal {-result.returncode}")
        lines = [line.removeprefix("gpusort-ext: ") for line in result.stderr.split("\n") if line]
        if result.returncode == 0:
            return Outcome(result.stdout, lines)
        return Outcome("", lines[:-1], lines[-1] if lines else f"exit status {result.returncode}")
