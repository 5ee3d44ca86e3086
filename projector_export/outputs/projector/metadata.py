"""metadata.tsv, written so that the viewer shows each label as it was given, on the right point."""

import re

from ...core.columns import Columns
from ...core.text import MISSING, SPACE, display_text
from ...core.vectors import Array
from .limits import METADATA_PIECE_BYTES

# An invisible character that JavaScript does not count as space. It keeps `007` from becoming 7.
KEEP_AS_TEXT = "\u2060"

_JAVASCRIPT_NUMBER = re.compile(
    rf"{SPACE}*([+-]?(Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)|0[xX][\da-fA-F]+|0[oO]\d+|0[bB]\d+){SPACE}*"
)
_SURVIVES_AS_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")
# These draw lines between points, or mean something to a JavaScript object.
_SPECIAL_NAMES = ("__next__", "__seq_next__", "__proto__")


def metadata_tsv(columns: Columns) -> bytes:
    header = [display_text(name) + KEEP_AS_TEXT * (name in _SPECIAL_NAMES) for name in columns]
    rows = zip(*map(_cells, columns.values()), strict=True)
    lines = "\n".join(["\t".join(header), *map("\t".join, rows), ""])
    return _clear_piece_boundaries(bytearray(lines.encode(errors="replace")))


def _cells(column: Array) -> list[str]:
    if column.dtype.kind == "f":
        # NumPy gives float32 its own shortest digits: 0.1, not 0.10000000149.
        return [MISSING if text == "nan" else text for text in column.astype(str).tolist()]
    if column.dtype.kind in "iu" and -1e15 < column.min() <= column.max() < 1e15:
        return list(map(str, column.tolist()))
    return [_cell(value) for value in column.tolist()]


def _cell(value: object) -> str:
    text = display_text(value)
    altered = not isinstance(value, float) and _JAVASCRIPT_NUMBER.fullmatch(text)
    return text + KEEP_AS_TEXT if altered and not _SURVIVES_AS_NUMBER.fullmatch(text) else text


def _clear_piece_boundaries(data: bytearray) -> bytes:
    """Shift a character off each boundary, by adding empty cells, which are ignored, to the line before.

    Blank lines would do too, but the server counts them towards the rows that it sends.
    """
    boundary = METADATA_PIECE_BYTES
    while boundary < len(data):
        line_before = data.rfind(b"\n", 0, boundary)
        while data[boundary] & 0xC0 == 0x80:  # The middle of a UTF-8 character.
            data.insert(line_before, ord("\t"))
        boundary += METADATA_PIECE_BYTES
    return bytes(data)
