"""All that speaks to Ray."""

import contextlib
import io
import logging
import os
import re
import signal
import socket
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from gpusort_ray import program
from gpusort_ray.errors import SortError, printable
from gpusort_ray.plan import TaskShape
from gpusort_ray.program import Outcome, Program

# No data goes through Ray's object store, which would otherwise take a third of the memory.
LOCAL_OBJECT_STORE_BYTES = 80 << 20
CONNECT_SECONDS = 20


class RayMessages(io.StringIO):
    """Ray tells of lost tasks and machines on standard output, in colour and at length."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell = tell

    def write(self, text: str) -> int:
        plain = re.sub(r"\x1b\[[0-9;]*m", "", text)
        if gist := re.match(
            r"\((?:raylet|autoscaler)[^)]*\) (.*?)(?:\. Error| because|\.?$)", plain, re.M
        ):
            self._tell(f"note: Ray says: {printable(gist[1])}")
        return len(text)


class Cluster:
    def __init__(self, ray: Any, retries: int) -> None:
        self._ray = ray
        self._retries = retries

    def machines(self) -> list[Mapping[str, float]]:
        return [node["Resources"] for node in self._ray.nodes() if node["Alive"]]

    def run(
        self, sort: Program, tasks: Mapping[str, Sequence[str]], shape: TaskShape
    ) -> Iterator[tuple[str, Outcome]]:
        """Runs `sort` with the flags of each named task, and yields them as they end."""
        ray = self._ray
        # Under any other max_retries, Ray repeats without limit a task that its memory monitor
        # kills. So the attempts are counted here.
        remote = ray.remote(
            num_cpus=shape.cpus, num_gpus=shape.gpus, memory=shape.memory_bytes, max_retries=0
        )(Program.run)
        shared = ray.put(sort)
        pending: dict[Any, tuple[str, int]] = {}

        def submit(name: str, retries_left: int) -> None:
            attempt = remote.options(name=name).remote(shared, *shape.flags(), *tasks[name])
            pending[attempt] = name, retries_left

        for name in tasks:
            submit(name, self._retries)
        while pending:
            [ended], _ = ray.wait(list(pending))
            name, retries_left = pending.pop(ended)
            try:
                outcome = ray.get(ended)
            except ray.exceptions.RayError as failure:
                if retries_left > 0:
                    submit(name, retries_left - 1)
                    continue
                outcome = Outcome("", [], self._describe_loss(failure))
            yield name, outcome

    def _describe_loss(self, failure: Exception) -> str:
        if isinstance(failure, self._ray.exceptions.OutOfMemoryError):
            return "Ray killed it, as its machine ran out of memory; run this with a lower -S"
        cause = getattr(failure, "cause", None) or type(failure).__name__
        return f"it was lost at each attempt ({printable(str(cause))}); run this command again"


def _require_listener(address: str) -> None:
    """Ray itself would keep trying for many minutes."""
    place = re.fullmatch(r"(?:ray://)?\[?([^/\]]+)\]?:(\d{1,5})", address)
    if not place:
        forms = "HOST:PORT, ray://HOST:PORT, auto or local"
        raise SortError(f"--address takes {forms}, not '{printable(address)}'")
    try:
        socket.create_connection((place[1], int(place[2])), CONNECT_SECONDS).close()
    except (OSError, OverflowError, UnicodeError) as failure:
        message = f"cannot reach Ray at {printable(address)}: {failure}"
        raise SortError(f"{message}; start it with ray start --head") from None


@contextlib.contextmanager
def connect(address: str | None, retries: int, tell: Callable[[str], None]) -> Iterator[Cluster]:
    """Joins the cluster at `address`, or starts one that only this machine can reach."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if address == "local":  # Ray's own word for it.
        address = None
    settings: dict[str, Any] = {"address": address}
    if address is None:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        # Or it leaves loopback, on Linux too.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        settings = {
            "address": "local",
            "include_dashboard": False,
            "object_store_memory": LOCAL_OBJECT_STORE_BYTES,
            "_node_ip_address": "127.0.0.1",
        }
    elif address != "auto":
        _require_listener(address)
    try:
        import ray  # It takes a while, and reads the environment.
    except ImportError:
        raise SortError(
            "Ray is not installed; install ray-core from conda-forge, or ray with pip"
        ) from None
    warnings.filterwarnings("ignore", module="ray")
    try:
        ray.init(logging_level=logging.CRITICAL, log_to_driver=False, **settings)
    except Exception as failure:
        place = "start Ray" if address is None else f"reach Ray at {printable(address)}"
        raise SortError(f"cannot {place}: {printable(str(failure).strip())}") from None
    try:
        # In the place of Ray's handler, which prints a stack.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        ray.cloudpickle.register_pickle_by_value(program)
        with contextlib.redirect_stdout(RayMessages(tell)):
            yield Cluster(ray, retries)
    except ray.exceptions.RayError as failure:
        raise SortError(
            f"Ray has failed: {printable(str(failure))}; run this command again"
        ) from None
    finally:
        ray.shutdown()
