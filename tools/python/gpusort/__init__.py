"""Sorts files, Arrow data and arrays of any size, on the GPU where there is one.

    gpusort.sort_files("in.csv.gz", "out.csv", by=["city", "price:desc"], memory="8G")
    stream = gpusort.sort(table, by="day")
    ordered = gpusort.sort(array)

Keywords are the long options of gpusort-ext, with `_` for `-`, and `memory` for `-S`.
"""

from gpusort._data import SortedStream, argsort, sort
from gpusort._errors import Error, Note
from gpusort._files import plan, sort_files
from gpusort._job import Progress
from gpusort._sorter import Sorter

__all__ = [
    "Error",
    "Note",
    "Progress",
    "SortedStream",
    "Sorter",
    "argsort",
    "plan",
    "sort",
    "sort_files",
]
