"""The value of -S, which Ray must be told in bytes."""

import re
from dataclasses import dataclass
from fractions import Fraction

from gpusort_ray.errors import SortError, printable

UNITS = "KMGTPE"
SIZE = re.compile(r"(\d+\.?\d*|\.\d+)(?:([bB])|([KMGTPEkmgtpe])(iB|B)?)?", re.ASCII)


@dataclass(frozen=True)
class MemoryCap:
    """A number of bytes, or a percentage of a machine's memory."""

    amount: int
    is_percentage: bool = False


def parse_memory(text: str) -> MemoryCap:
    """Reads a size as gpusort-ext's -S does."""
    plain = f"1{text}" if re.fullmatch("[bkKmMgGtTPE]", text) else text
    plain = plain.lstrip(" \t").removeprefix("+")
    if re.fullmatch("[0-9]+%", plain):
        return MemoryCap(min(int(plain[:-1]), 100), is_percentage=True)
    size = SIZE.fullmatch(plain)
    if not size:
        raise SortError(f"-S: '{printable(text)}' is not a size; write one like 512M or 8G")
    number, in_bytes, unit, suffix = size.groups()
    power = 0 if in_bytes else 1 + UNITS.index((unit or "K").upper())
    return MemoryCap(round(Fraction(number) * (1000 if suffix == "B" else 1024) ** power))
