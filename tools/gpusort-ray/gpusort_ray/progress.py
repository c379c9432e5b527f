"""What is written to standard error."""

import sys
import time

BAR_WIDTH = 12


def _duration(seconds: float) -> str:
    whole = int(seconds)
    if whole < 100:
        return f"{whole} s"
    return f"{whole // 60} min" if whole < 6000 else f"{whole // 3600} h {whole // 60 % 60} min"


class Reporter:
    """Shows progress as a bar on a terminal and otherwise as plain lines, and each note once."""

    def __init__(self, when: str = "never") -> None:
        self._on_terminal = sys.stderr.isatty()
        self._shows = when == "always" or (when == "auto" and self._on_terminal)
        self._has_bar = False
        self._told: set[str] = set()
        self._step = ""
        self._total = self._skipped = 0
        self._start = time.monotonic()

    def begin(self, step: str, total: int, skipped: int) -> None:
        self._step, self._total, self._skipped = step, total, skipped
        self._start = time.monotonic()
        self.update(0)

    def update(self, done_now: int) -> None:
        if not self._shows:
            return
        done = self._skipped + done_now
        line = f"{done} of {self._total} tasks done"
        if self._skipped:
            line += f", {self._skipped} of them earlier"
        if done_now and done < self._total:
            each = (time.monotonic() - self._start) / done_now
            line += f", {_duration(each * (self._total - done))} left"
        if self._on_terminal:
            bar = ("#" * (BAR_WIDTH * done // self._total)).ljust(BAR_WIDTH, ".")
            print(f"\r{self._step} [{bar}] {line}\x1b[K", end="", file=sys.stderr, flush=True)
            self._has_bar = True
        else:
            print(f"gpusort-ray: {self._step}: {line}", file=sys.stderr, flush=True)

    def tell(self, line: str) -> None:
        if line not in self._told:
            self._told.add(line)
            self.clear()
            print(f"gpusort-ray: {line}", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._has_bar:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self._has_bar = False
