"""Calls `gpusort_sort_arrow` of the built library."""

import ctypes
from pathlib import Path

import pyarrow as pa

from harness.process import BenchError

FORMAT_ARROW = 13  # GPUSORT_FORMAT_ARROW


def sort_table(build_dir: Path, table: pa.Table, key: str) -> pa.Table:
    library = ctypes.CDLL(str(build_dir / "src/libgpusort.so"))
    library.gpusort_last_error.restype = ctypes.c_char_p
    layout = ctypes.c_void_p()
    source, result = (ctypes.c_void_p * 5)(), (ctypes.c_void_p * 5)()  # Each an ArrowArrayStream.
    table.to_reader()._export_to_c(ctypes.addressof(source))
    has_failed = (
        library.gpusort_layout_create(FORMAT_ARROW, ctypes.c_uint64(0), ctypes.byref(layout))
        or library.gpusort_layout_add_key(layout, key.encode())
        or library.gpusort_sort_arrow(source, layout, None, result, None)
    )
    library.gpusort_layout_destroy(layout)
    if has_failed:
        raise BenchError(library.gpusort_last_error().decode())
    return pa.RecordBatchReader._import_from_c(ctypes.addressof(result)).read_all()
