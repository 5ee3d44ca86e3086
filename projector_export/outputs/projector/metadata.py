"""metadata.tsv, written so that the viewer shows each label as it was given, on the right point."""

import re
from decimal import Decimal

import numpy as np

from ...core.columns import Columns, objects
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


def metadata_lines(columns: Columns) -> tuple[str, list[str]]:
    """The header, and a line for each point."""
    header = [display_text(name) + KEEP_AS_TEXT * (name in _SPECIAL_NAMES) for name in columns]
    return "\t".join(header), list(map("\t".join, zip(*map(_cells, columns.values()), strict=True)))


def metadata_tsv(header: str, lines: list[str]) -> bytes:
    return _clear_piece_boundaries(bytearray("\n".join([header, *lines, ""]).encode(errors="replace")))


def _cells(column: Array) -> list[str]:
    if column.dtype.kind == "f":
        values, codes = np.unique(column, return_inverse=True)
        # NumPy gives float32 its own shortest digits: 0.1, not 0.10000000149.
        return objects(list(map(_as_javascript_writes, values.astype(str).tolist())))[codes].tolist()
    if column.dtype.kind in "iu" and -1e15 < column.min() <= column.max() < 1e15:
        return list(map(str, column.tolist()))
    return [_as_javascript_writes(str(cell)) if isinstance(cell, float) else _cell(cell) for cell in column.tolist()]


def _as_javascript_writes(number: str) -> str:
    """The legend takes its colours from the cells' text, and the points theirs from the numbers written out again."""
    digits, _, exponent = number.partition("e")
    if not exponent:
        return {"nan": MISSING, "-0.0": "0"}.get(number) or number.removesuffix(".0")
    return f"{Decimal(number):f}" if -7 < int(exponent) < 21 else f"{digits}e{int(exponent):+}"


def _cell(value: object) -> str:
    text = display_text(value)
    altered = _JAVASCRIPT_NUMBER.fullmatch(text)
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
