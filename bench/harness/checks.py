"""Judges an output by what gpusort-check prints for it and for its input."""

import math
from collections.abc import Iterator

from harness.model import PARTS, Json, Mode


def rows_per_part(source: Json) -> int:
    """This gives PARTS files, unless the input has fewer than PARTS squared records."""
    records: int = source["records"]
    return math.ceil(records / PARTS)


def faults(mode: Mode, source: Json, found: Json, files: int, any_order: bool) -> Iterator[str]:
    """Says how an output in so many `files` is wrong. With `any_order` it need not be sorted."""
    wanted = source["latest"] if mode is Mode.LATEST else source
    if found.get("header") != source.get("header"):
        yield "it does not start with the input's header"
    if found["records"] != wanted["records"]:
        yield f"{found['records']} records, not {wanted['records']}"
    if found["hash"] != wanted["hash"]:
        which = "the latest of each key" if mode is Mode.LATEST else "those of the input"
        yield f"its records are not {which}"
    if mode is Mode.SHUFFLE:
        if found["order_hash"] == source["order_hash"]:
            yield "it is in the input's order"
        if found["in_order"]:
            yield "it is in sorted order"
    elif not found["in_order"] and not any_order:
        yield f"record {found['first_disorder']} is out of order"
    if mode is Mode.SPLIT:
        parts = math.ceil(source["records"] / rows_per_part(source))
        if files != parts:
            yield f"{files} parts, not {parts}"
