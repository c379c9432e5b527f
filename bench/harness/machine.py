"""Describes the machine, so that figures can be compared later."""

import os
import platform
import re
from pathlib import Path

from harness.model import Json
from harness.process import BenchError, execute


def describe_machine() -> Json:
    return {
        "cpu": _cpu(),
        "cpus": len(os.sched_getaffinity(0)),
        "memory_bytes": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        "gpus": _gpus(),
        "kernel": platform.release(),
    }


def file_system(folder: Path) -> str | None:
    """Returns the type of the file system that holds `folder`, such as "ext4"."""
    types = _output_lines("findmnt", "--noheadings", "--output=FSTYPE", f"--target={folder}")
    return types[-1] if types else None


def _cpu() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else platform.machine()


def _gpus() -> list[str]:
    query = "--query-gpu=name,memory.total,driver_version"
    return _output_lines("nvidia-smi", query, "--format=csv,noheader")


def _output_lines(*command: str) -> list[str]:
    """Returns no lines if the program is missing or fails."""
    try:
        return execute(command).stdout.splitlines()
    except (BenchError, OSError):
        return []


def available_memory() -> int:
    fields = dict(line.split(":") for line in Path("/proc/meminfo").read_text().splitlines())
    return int(fields["MemAvailable"].split()[0]) * 1024
