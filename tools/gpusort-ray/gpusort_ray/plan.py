"""From a cluster's machines to the size and number of tasks. These are pure functions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from gpusort_ray.errors import SortError
from gpusort_ray.memory import MemoryCap

# Several tasks for each slot even out slow machines, and one that is lost is less to repeat.
TASKS_PER_SLOT = 4
# Below this, starting a task takes about as long as its work.
MIN_TASK_BYTES = 128 << 20
MAX_TASK_BYTES = 256 << 30
MAX_TASKS = 100_000
# gpusort-ext takes this much under any -S.
MIN_MEMORY_BYTES = 16 << 20
# For machines of unknown size. Small ones have this much, so that a cluster can start one.
DEFAULT_MEMORY_BYTES = 1 << 30


@dataclass(frozen=True)
class TaskShape:
    """What each task takes of its machine, and how many of them the cluster runs at once."""

    cpus: int
    gpus: int
    memory_bytes: int  # Both what Ray is asked for, and the task's -S.
    slots: int

    def flags(self) -> list[str]:
        flags = [f"--parallel={self.cpus}", f"--buffer-size={self.memory_bytes}b"]
        return flags if self.gpus else [*flags, "--backend=cpu"]


def _task_memory(cap: MemoryCap | None, sizes: Sequence[float], shares: Sequence[float]) -> int:
    """`sizes` has the memory of each machine, and `shares` what one task on it could have."""
    if cap is None:  # Half, as gpusort-ext takes by itself.
        wanted = min(shares) / 2 if shares else DEFAULT_MEMORY_BYTES
    elif not cap.is_percentage:
        wanted = cap.amount
    elif sizes:
        wanted = min(sizes) * cap.amount / 100
    else:
        raise SortError("the cluster has no machine yet to take a percentage of; give -S a size")
    # Ray would hold a task for ever that asks for more than any machine has.
    return max(int(min(wanted, max(sizes, default=wanted))), MIN_MEMORY_BYTES)


def shape_tasks(
    machines: Sequence[Mapping[str, float]], backend: str, gpus: int, cap: MemoryCap | None = None
) -> TaskShape:
    """A task for each `gpus` GPUs where the cluster has them, and otherwise for each machine.

    `machines` has Ray's resources of each that is alive, and `cap` is the user's -S.
    """
    usable = [machine for machine in machines if machine.get("CPU", 0) >= 1]
    with_gpus = [machine for machine in usable if machine.get("GPU", 0) >= gpus]
    if not usable:  # A cluster that starts machines on demand may have none yet.
        return TaskShape(1, gpus if backend == "gpu" else 0, _task_memory(cap, [], []), 1)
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
    sizes = [machine.get("memory", 0) for machine in usable]
    counts = [most_tasks(machine, cpus) for machine in usable]
    shares = [size / count for size, count in zip(sizes, counts, strict=True)]
    memory = _task_memory(cap, sizes, shares)
    slots = sum(min(count, int(size // memory)) for size, count in zip(sizes, counts, strict=True))
    if slots == 0:
        raise SortError("no machine of the cluster offers 16 MiB; raise --memory of ray start")
    return TaskShape(cpus, gpus, memory, slots)


def count_tasks(input_bytes: int, slots: int) -> int:
    """Whole rounds of all slots, where the input is large enough for that."""
    worthwhile = max(input_bytes // MIN_TASK_BYTES, 1)
    if worthwhile < slots:
        return worthwhile
    needed_rounds = -(-input_bytes // (MAX_TASK_BYTES * slots))
    rounds = max(min(worthwhile // slots, TASKS_PER_SLOT), needed_rounds)
    return min(rounds * slots, MAX_TASKS)
