"""The three steps, one after the other."""

import json
import os
import time
from contextlib import AbstractContextManager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from gpusort_ray.arguments import Request
from gpusort_ray.cluster import Cluster, connect
from gpusort_ray.errors import SortError, printable
from gpusort_ray.memory import parse_memory
from gpusort_ray.plan import MAX_TASKS, TaskShape, count_tasks, shape_tasks
from gpusort_ray.program import Outcome, Program
from gpusort_ray.progress import Reporter

DEFAULT_RETRIES = 5


@dataclass(frozen=True)
class StepStatus:
    parts: int  # 0 if it has not begun.
    missing: list[int]

    def split(self, flag: str, wanted: int | None, default: int) -> "StepStatus":
        """A step that has begun keeps its number of parts, whatever the cluster is now."""
        if self.parts == 0:
            parts = wanted or default
            return StepStatus(parts, list(range(parts)))
        if wanted not in (None, self.parts):
            raise SortError(
                f"this sort was begun with {flag} {self.parts}; give that, or another --work"
            )
        return self


class Driver:
    def __init__(self, request: Request, reporter: Reporter) -> None:
        self._request = request
        self._reporter = reporter
        path = request.values.get("program") or os.environ.get("GPUSORT_EXT") or "gpusort-ext"
        path = str(Path(path).absolute()) if "/" in path else path
        self._sort = Program(path, str(Path.cwd()), request.sort_arguments)
        self._parts = request.count("parts")
        self._slices = request.count("slices")
        self._retries = request.count("retries", least=0)
        memory = request.values.get("buffer-size")
        self._memory = None if memory is None else parse_memory(memory)
        if max(self._parts or 0, self._slices or 0) > MAX_TASKS:
            raise SortError(f"a step can have {MAX_TASKS} tasks at most")

    def version(self) -> str:
        return self._accept(replace(self._sort, arguments=[]).run("--version")).replace(
            "-ext", "-ray"
        )

    def forecast(self) -> str:
        """The plan of a task, as one of the cluster's machines makes it."""
        status = self._status()
        with self._connect() as cluster:
            shape, runs, merge = self._plan(cluster, status)
            task = {"dry-run": ["--dry-run", f"--part=0/{runs.parts}"]}
            [(_, outcome)] = cluster.run(self._sort, task, shape)
        tasks = f"{runs.parts} parts and {merge.parts} slices, {shape.slots} at a time"
        return f"{'tasks:':17}{tasks}\n{self._accept(outcome)}"

    def sort(self) -> None:
        start = time.monotonic()
        status = self._status()
        if status["finished"]:
            StepStatus(**status["merge"]).split("--slices", self._slices, 1)
            self._reporter.begin("finish", 1, skipped=1)
            stats = self._accept(self._sort.run("--step=finish", "--stats=-"))
        else:
            with self._connect() as cluster:
                stats = self._run_steps(cluster, *self._plan(cluster, status))
        if (path := self._request.values.get("stats")) is not None:
            self._write_stats(path, json.loads(stats), time.monotonic() - start)

    def _status(self) -> Any:
        """Mistakes show here, before Ray has started."""
        path = self._request.values.get("stats")
        flags = [] if path is None else [f"--stats={path}"]
        return json.loads(self._accept(self._sort.run("--step=status", *flags)))

    def _connect(self) -> AbstractContextManager[Cluster]:
        retries = DEFAULT_RETRIES if self._retries is None else self._retries
        return connect(self._request.values.get("address"), retries, self._reporter.tell)

    def _plan(self, cluster: Cluster, status: Any) -> tuple[TaskShape, StepStatus, StepStatus]:
        # A task sees the GPUs that Ray gives it, numbered from 0.
        gpus = 1 + max(map(int, self._request.values.get("devices", "0").split(",")))
        backend = self._request.choice("backend", ("auto", "gpu", "cpu"))
        shape = shape_tasks(cluster.machines(), backend, gpus, self._memory)
        usual = count_tasks(status["input_bytes"], shape.slots)
        runs = StepStatus(**status["runs"]).split("--parts", self._parts, usual)
        merge = StepStatus(**status["merge"]).split("--slices", self._slices, runs.parts)
        return shape, runs, merge

    def _run_steps(
        self, cluster: Cluster, shape: TaskShape, runs: StepStatus, merge: StepStatus
    ) -> str:
        for step, (parts, missing) in (("runs", astuple(runs)), ("merge", astuple(merge))):
            tasks = {
                f"{step} {i}/{parts}": [f"--step={step}", f"--part={i}/{parts}"] for i in missing
            }
            self._reporter.begin(step, parts, skipped=parts - len(missing))
            for done, (name, outcome) in enumerate(cluster.run(self._sort, tasks, shape), 1):
                self._accept(outcome, name)
                self._reporter.update(done)

        self._reporter.begin("finish", 1, skipped=0)
        finish = {"finish": ["--step=finish", "--stats=-"]}
        [(name, outcome)] = cluster.run(self._sort, finish, replace(shape, gpus=0))
        stats = self._accept(outcome, name)
        self._reporter.update(1)
        return stats

    def _accept(self, outcome: Outcome, task: str | None = None) -> str:
        """Passes its notes on, and returns its output or raises its error."""
        for note in outcome.notes:
            self._reporter.tell(note)
        if outcome.error is not None:
            raise SortError(f"task {task}: {outcome.error}" if task else outcome.error)
        return outcome.output

    def _write_stats(self, path: str, stats: dict[str, Any], seconds: float) -> None:
        # These are the last task's alone.
        for name in ("bottleneck", "stages", "phases", "worker_batches"):
            del stats[name]
        text = json.dumps(stats | {"seconds": seconds}, indent=2) + "\n"
        if path == "-":
            print(text, end="")
            return
        try:
            Path(path).write_text(text)
        except OSError as failure:  # An error would say that the output is unchanged.
            self._reporter.tell(f"note: {printable(path)}: cannot write: {failure.strerror}")
