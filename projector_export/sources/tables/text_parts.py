"""Delimited text in parts of whole rows, which can be parsed side by side and need not all be in memory."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from ..files import first_bytes
from ..limits import require_loadable

# Arrow sets up a converter for every column of every part.
PART_BYTES = 1 << 23
_SAMPLED_PLACES = 64


def sample_of(path: Path) -> bytes | None:
    """The top of a large file of plain UTF-8, then whole lines from all through it. None for any other file."""
    size = path.stat().st_size
    require_loadable(path, size)
    with path.open("rb") as file:
        top = file.read(PART_BYTES // 4)
        is_plain = top[:4] == first_bytes(path, 4) and json.detect_encoding(top) == "utf-8"
        if size < 2 * PART_BYTES or not is_plain or top.count(b"\n") < 50:
            return None
        lines = [top[: top.rfind(b"\n") + 1]]
        for place in np.linspace(len(top), size, _SAMPLED_PLACES, endpoint=False):
            file.seek(int(place))
            piece = file.read(PART_BYTES // 2 // _SAMPLED_PLACES)
            lines.append(piece[piece.find(b"\n") + 1 : piece.rfind(b"\n") + 1])
    return b"".join(lines)


def whole_rows(file: IO[bytes], start: int, is_quoted: bool) -> Iterator[bytes]:
    """Parts that end at a line break outside quotes. A stray quote can mislead this, and then a part is ragged."""
    with file:
        file.seek(start)
        while file.read(1):
            file.seek(start + PART_BYTES)
            file.readline()
            size = file.tell() - start
            file.seek(start)
            lines = [file.read(size)]
            quotes = np.count_nonzero(np.frombuffer(lines[0], np.uint8) == ord('"')) if is_quoted else 0
            while quotes % 2 and (line := file.readline()):
                lines.append(line)
                quotes += line.count(b'"')
            start = file.tell()
            yield b"".join(lines)
