"""From a cluster's machines to the size and number of tasks. These are pure functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gpusort_ray.errors import SortError

# Several tasks for each slot even out slow machines, and one that is lost is less to repeat.
TASKS_PER_SLOT = 4
# Below this, starting a task takes about as long as its work.
MIN_TASK_BYTES = 128 << 20
MAX_TASK_BYTES = 256 << 30
MAX_TASKS = 100_000


@dataclass(frozen=True)
class TaskShape:
    """What each task takes of its machine, and how many of them the cluster runs at once."""

    cpus: int
    gpus: int
    memory_bytes: int | None
    slots: int

    def flags(self) -> list[str]:
        flags = [f"--parallel={self.cpus}"]
        if self.memory_bytes is not None:
            flags.append(f"--buffer-size={self.memory_bytes}b")
        return flags if self.gpus else [*flags, "--backend=cpu"]


def shape_tasks(machines: Sequence[Mapping[str, float]], backend: str, gpus: int) -> TaskShape:
    """A task for each `gpus` GPUs where the cluster has them, and otherwise for each machine.

    `machines` has Ray's resources of each that is alive.
    """
    usable = [machine for machine in machines if machine.get("CPU", 0) >= 1]
    with_gpus = [machine for machine in usable if machine.get("GPU", 0) >= gpus]
    if not usable:  # A cluster that starts machines on demand may have none yet.
        return TaskShape(1, gpus if backend == "gpu" else 0, None, 1)
    if backend == "gpu" and not with_gpus:
        raise SortError(f"no machine of the cluster has {gpus} GPU(s); use --backend cpu")
    if backend == "cpu" or not with_gpus:
        gpus = 0
    else:
        usable = with_gpus

    def most_tasks(machine: Mapping[str, float], cpus: int) -> int:
        by_cpus = int(machine["CPU"]) // cpus
        return min(by_cpus, int(machine["GPU"]) // gpus) if gpus else by_cpus

    cpus = min(int(machine["CPU"]) // (most_tasks(machine, 1) if gpus else 1) for machine in usable)
    # Half of the memory, as gpusort-ext takes by itself.
    memory = min(machine.get("memory", 0) / most_tasks(machine, cpus) / 2 for machine in usable)
    slots = sum(most_tasks(machine, cpus) for machine in usable)
    return TaskShape(cpus, gpus, int(memory) or None, slots)


def count_tasks(input_bytes: int, slots: int) -> int:
    """Whole rounds of all slots, where the input is large enough for that."""
    worthwhile = max(input_bytes // MIN_TASK_BYTES, 1)
    if worthwhile < slots:
        return worthwhile
    needed_rounds = -(-input_bytes // (MAX_TASK_BYTES * slots))
    rounds = max(min(worthwhile // slots, TASKS_PER_SLOT), needed_rounds)
    return min(rounds * slots, MAX_TASKS)
