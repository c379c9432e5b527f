"""Sorting Arrow data and arrays. It imports no library before it is given one of its objects."""

import json
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from gpusort._job import FILE_KEYWORDS, OnProgress, Option, make_job, warning_of_notes
from gpusort.lib import _native

# DLPack's numbers for kinds of memory, and for CUDA's default stream.
_HOST_KINDS = (1, 3)
_CUDA_KINDS = (2, 13)
_DEFAULT_STREAM = 1


class SortedStream:
    """A sorted Arrow stream, for `pyarrow.table`, `polars.DataFrame` or DuckDB. It is read once.

    It merges as it is read. `stats` are those of the sort until then.
    """

    def __init__(self, native: _native.SortedStream) -> None:
        self._native = native
        self.stats: dict[str, Any] = json.loads(native.stats())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.export_stream()


def sort(data: Any, *, out: Any = None, progress: OnProgress = None, **options: Option) -> Any:
    """Returns `data` in order. Equal keys keep their order.

    Anything with `__arrow_c_stream__` gives a `SortedStream`. An array of one dimension, of NumPy
    or with `__dlpack__`, gives an array of its own library on its own device, or else the start of
    `out`. NaN comes last. A CUDA array is read and written on its GPU.
    """
    return _sort(data, out, progress, options)


def argsort(data: Any, *, out: Any = None, progress: OnProgress = None, **options: Option) -> Any:
    """As `sort`, but gives each value's position as an int64. In a stream that is "index"."""
    return _sort(data, out, progress, options | {"argsort": True})


def _sort(data: Any, out: Any, progress: OnProgress, options: Mapping[str, Option]) -> Any:
    if unfit := options.keys() & FILE_KEYWORDS:
        raise TypeError(f"{min(unfit)} is only for files")
    if hasattr(data, "__arrow_c_stream__"):
        if out is not None:
            raise TypeError("out is only for arrays")
        job = make_job({**options, "format": "arrow"}, progress)
        with warning_of_notes(job, depth=1):
            return SortedStream(_native.SortedStream(job, data.__arrow_c_stream__()))

    if hasattr(data, "__arrow_c_array__") or hasattr(out, "__arrow_c_array__"):
        raise TypeError("Arrow data is sorted as a stream; give a table or a chunked array")
    if hasattr(data, "mask") or hasattr(out, "mask"):
        raise TypeError("a masked array cannot be sorted; fill it, or make it an Arrow table")
    with _on_device_of(data):
        return _sort_array(_contiguous(data), out, progress, options)


def _sort_array(data: Any, out: Any, progress: OnProgress, options: Mapping[str, Option]) -> Any:
    source = _borrow(data)
    gives_positions = bool(options.get("argsort"))
    result = _empty_like(data, gives_positions) if out is None else out
    target = _borrow(result, to_write=True)
    wanted = ("i64" if gives_positions else source.type, source.size, source.gpu)
    if (target.type, target.size, target.gpu) != wanted:
        raise ValueError("out must have the result's type, and the array's size and device")
    devices = {} if source.gpu is None else {"devices": source.gpu}
    job = make_job({**devices, **options, "type": source.type}, progress)
    with warning_of_notes(job, depth=2):
        written = job.sort_memory(
            source.address, source.bytes, target.address, target.bytes, source.gpu is not None
        )
    return result if written == target.bytes else result[: written * target.size // target.bytes]


@dataclass(frozen=True)
class _Loan:
    address: int
    size: int
    type: str  # As --type spells it.
    gpu: int | None
    owner: object  # It keeps the memory alive.

    @property
    def bytes(self) -> int:
        return self.size * int(self.type.removesuffix("be").lstrip("biuf")) // 8


def _library_of(array: Any) -> Any:
    """Returns NumPy, CuPy or PyTorch if `array` is of one of them."""
    for name, kind in (("numpy", "ndarray"), ("cupy", "ndarray"), ("torch", "Tensor")):
        if name in sys.modules and isinstance(array, getattr(sys.modules[name], kind)):
            return sys.modules[name]
    return None


def _name_of(library: Any) -> str | None:
    return library and str(library.__name__)


def _contiguous(array: Any) -> Any:
    library = _library_of(array)
    if _name_of(library) == "torch":
        return array.detach().contiguous()
    return library.ascontiguousarray(array) if library and array.ndim == 1 else array


def _empty_like(array: Any, of_positions: bool) -> Any:
    library = _library_of(array)
    if not library:
        raise TypeError(f"for an array of type {type(array).__name__}, give out=")
    return library.empty_like(array, dtype=library.int64 if of_positions else array.dtype)


def _on_device_of(array: Any) -> AbstractContextManager[object]:
    """Only the current device's default stream is waited for."""
    library = _library_of(array)
    scope: AbstractContextManager[object] = nullcontext()
    if _name_of(library) == "torch" and array.is_cuda:
        scope = library.cuda.device(array.device)
    elif _name_of(library) == "cupy":
        scope = array.device
    return scope


def _borrow(array: Any, to_write: bool = False) -> _Loan:
    if _name_of(_library_of(array)) == "numpy":  # Its DLPack has no byte order.
        dtype = array.dtype
        if array.ndim != 1 or not array.flags.c_contiguous:
            raise ValueError("the array must have one dimension, and be contiguous")
        if to_write and not array.flags.writeable:
            raise ValueError("out is read-only")
        if dtype.kind not in "biuf" or dtype.itemsize > 8:
            raise TypeError(f"the array must hold booleans, integers or floats, and not {dtype}")
        kind = f"{dtype.kind.replace('b', 'u')}{8 * dtype.itemsize}{'' if dtype.isnative else 'be'}"
        return _Loan(array.ctypes.data, array.size, kind, None, array)
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"a {type(array).__name__} is neither an Arrow stream nor an array")
    memory, device = array.__dlpack_device__()
    if memory not in (*_HOST_KINDS, *_CUDA_KINDS):
        raise TypeError("the array must lie in host or CUDA memory")
    gpu = int(device) if memory in _CUDA_KINDS else None
    tensor = _native.Tensor(array.__dlpack__(stream=None if gpu is None else _DEFAULT_STREAM))
    return _Loan(tensor.address, tensor.size, tensor.type, gpu, tensor)
