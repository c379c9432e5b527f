"""Cuts a file into shards, and compresses them as gzip.

Each shard is deflated once, and serves both as a gzip file of its own and as a stretch of one long
gzip member. Like a block of pigz, its deflate stream stops at a byte boundary without a final
block, so such streams can be put end to end.

Files are read in small pieces, since this process's peak RSS counts in that of its children.
"""

import itertools
import os
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

PIECE_BYTES = 128 * 1024

GZIP_LEVEL = 6  # The default of the gzip program.
GZIP_HEADER = bytes.fromhex("1f8b0800000000000003")
FINAL_BLOCK = bytes.fromhex("0300")  # An empty deflate block that ends the stream.
GZIP_TRAILER = struct.Struct("<II")  # The content's CRC-32, and its size modulo 2**32.


def line_ranges(source: Path, count: int) -> list[range]:
    """Returns `count` ranges of bytes that hold whole lines, and are about equally long."""
    size = source.stat().st_size
    cuts = [0]
    with source.open("rb") as file:
        for number in range(1, count):
            file.seek(size * number // count)
            file.readline()
            cuts.append(file.tell())
    return list(itertools.starmap(range, itertools.pairwise([*cuts, size])))


def copy_range(source: Path, part: range, output: Path) -> None:
    with output.open("wb") as file:
        file.writelines(_pieces(source, part))


def write_gzip(source: Path, output: Path) -> None:
    """Compresses a file so that `join_gzip` can take it. Threads can do so side by side."""
    deflater = zlib.compressobj(GZIP_LEVEL, wbits=-zlib.MAX_WBITS)
    with output.open("wb") as file:
        file.write(GZIP_HEADER)
        file.writelines(map(deflater.compress, _pieces(source)))
        file.write(deflater.flush(zlib.Z_SYNC_FLUSH) + _gzip_ending(source))


def join_gzip(shards: Sequence[Path], content: Path, output: Path) -> None:
    """Makes one member of files from `write_gzip`. `content` holds what they decompress to."""
    with output.open("wb") as file:
        file.write(GZIP_HEADER)
        for shard in shards:
            end = shard.stat().st_size - len(FINAL_BLOCK) - GZIP_TRAILER.size
            file.writelines(_pieces(shard, range(len(GZIP_HEADER), end)))
        file.write(_gzip_ending(content))


def _gzip_ending(content: Path) -> bytes:
    crc = 0
    for piece in _pieces(content):
        crc = zlib.crc32(piece, crc)
    return FINAL_BLOCK + GZIP_TRAILER.pack(crc, content.stat().st_size % 2**32)


def _pieces(source: Path, part: range | None = None) -> Iterator[bytes]:
    """Yields a range of the file's bytes, or all of them."""
    part = range(source.stat().st_size) if part is None else part
    with source.open("rb") as file:
        for offset in part[::PIECE_BYTES]:
            yield os.pread(file.fileno(), min(PIECE_BYTES, part.stop - offset), offset)
