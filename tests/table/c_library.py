"""Calls `gpusort_sort_arrow` of the built library on pyarrow's streams."""

import ctypes
import re
from pathlib import Path

import pyarrow as pa

HEADER = Path(__file__).parents[2] / "include/gpusort/gpusort.h"
Stream = ctypes.c_void_p * 5  # An ArrowArrayStream.


def enumerators():
    """Those of the C header, by their names in small letters and without the prefix."""
    text = re.sub(r"/\*.*?\*/", "", HEADER.read_text(), flags=re.DOTALL)
    bodies = re.findall(r"enum \w+ {(.*?)}", text, re.DOTALL)
    names = (re.findall(r"GPUSORT_(\w+)", body) for body in bodies)
    return {name.lower(): number for some in names for number, name in enumerate(some)}


class SortError(Exception):
    pass


class Library:
    def __init__(self, path):
        self.calls = ctypes.CDLL(str(path))
        self.calls.gpusort_last_error.restype = ctypes.c_char_p
        self.numbers = enumerators()

    def call(self, name, *arguments):
        if getattr(self.calls, f"gpusort_{name}")(*arguments) != 0:
            raise SortError(self.calls.gpusort_last_error().decode())

    def set_all(self, call, handle, settings):
        for name, value in settings.items():
            self.call(
                call, handle, self.numbers[name], ctypes.c_uint64(self.numbers.get(value, value))
            )

    def sort(self, reader, keys=(), layout_settings=None, **option_settings):
        """Returns a reader of the result, and the bytes that were spilled."""
        layout, options = ctypes.c_void_p(), ctypes.c_void_p()
        source, result, stats = Stream(), Stream(), (ctypes.c_uint64 * 12)()
        self.call(
            "layout_create", self.numbers["format_arrow"], ctypes.c_uint64(0), ctypes.byref(layout)
        )
        self.call("options_create", ctypes.byref(options))
        try:
            for key in keys:
                self.call("layout_add_key", layout, key.encode())
            self.set_all("layout_set", layout, layout_settings or {})
            self.set_all("options_set", options, option_settings)
            reader._export_to_c(ctypes.addressof(source))
            self.call("sort_arrow", source, layout, options, result, stats)
        finally:
            self.calls.gpusort_layout_destroy(layout)
            self.calls.gpusort_options_destroy(options)
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(result)), stats[7]
