"""word2vec (text and binary), GloVe and fastText's .vec: a word, then its numbers."""

import io
import json
import re
from pathlib import Path
from statistics import mode

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.columns import objects
from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.messages import cut_short_error, excerpt
from ..core.threads import ordered_map
from ..core.vectors import Array, ArrayVectors, Vectors, stacked
from .arrays import require_matrix
from .files import first_bytes, reading, suffix, utf8_bytes
from .limits import MAX_TABLE_COLUMNS, require_loadable
from .request import Request
from .tables.text_parts import whole_rows

_HEADER = re.compile(rb"\s*([0-9]{1,18})[ \t]+([0-9]{1,18})[ \t\r]*[\r\n]")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_SAMPLE_BYTES = 1 << 20
_SAMPLE_LINES = 20


def holds_word_vectors(path: Path, request: Request) -> bool:
    """Tells them from a table of numbers, since both are saved as .txt."""
    if suffix(path) in (".csv", ".tsv") or request.header or request.vector_columns:
        return False
    if suffix(path) == ".vec":
        return True
    content = first_bytes(path, _SAMPLE_BYTES)
    if (encoding := json.detect_encoding(content)) != "utf-8":
        content = content.decode(encoding, errors="replace").encode()
    header = _HEADER.match(content)
    lines = _sample(content, header.end() if header else 0)
    if header and (_is_binary(path, content, header.end()) or _usual_width(lines) == int(header[2]) > 1):
        return True
    return (
        _usual_width(lines) > 1
        and b"\t" not in b"".join(content[:_SAMPLE_BYTES].splitlines()[:1])
        and _is_number(lines[0][-1])
        and not all(_is_number(fields[0].rstrip(b",;")) for fields in lines)
        and sum(all(map(_is_number, fields[1:])) for fields in lines) > len(lines) / 2
    )


def read_word_vectors(path: Path, request: Request) -> Dataset:
    content = utf8_bytes(path)
    header = _HEADER.match(content)
    start = header.end() if header else 0
    width = int(header[2]) if header else _usual_width(_sample(content, 0))
    if not 0 < width <= MAX_TABLE_COLUMNS:
        raise InputError(f"{path} does not hold word vectors: a word, then 1 to {MAX_TABLE_COLUMNS:,} numbers.")
    with reading(path, "word vectors"):
        if header and _is_binary(path, content, start):
            words, vectors = _read_binary(content, start, int(header[1]), width, path)
        else:
            words, vectors = _read_text(content, start, width, path, request)
    if header and len(words) != int(header[1]):
        raise cut_short_error(path, int(header[1]), len(words), "words")
    require_matrix(vectors.shape, np.dtype(np.float32), path)
    # The original word2vec cuts long words at a byte, even in the middle of a character.
    labels = [word.decode(errors="backslashreplace") for word in words]
    return Dataset(vectors, labels={"label": objects(labels)}, metric="cosine", id_column="label")


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _sample(content: bytes, start: int) -> list[list[bytes]]:
    lines = content[start : start + _SAMPLE_BYTES].splitlines()[:_SAMPLE_LINES]
    return [line.split() for line in lines if line.strip()]


def _usual_width(lines: list[list[bytes]]) -> int:
    return mode(map(len, lines)) - 1 if lines else 0


def _is_binary(path: Path, content: bytes, start: int) -> bool:
    lines = _sample(content, start)
    if lines and len(lines[0]) > 2 and all(map(_is_number, lines[0][1:])):
        return False
    return suffix(path) == ".bin" or bool(_CONTROL.search(content[start : start + 4096]))


def _read_binary(content: bytes, start: int, count: int, width: int, path: Path) -> tuple[list[bytes], Vectors]:
    words, offsets, size = [], [], 4 * width
    last = len(content) - size
    while 0 <= (space := content.find(b" ", start)) < last:
        words.append(content[start:space].lstrip(b"\n"))
        offsets.append(space + 1)
        start = space + 1 + size
    if not words:
        raise cut_short_error(path, count, 0, "words")
    values = sliding_window_view(np.frombuffer(content, np.uint8), size)[offsets]
    return words, ArrayVectors(values.view("<f4"))


def _read_text(content: bytes, start: int, width: int, path: Path, request: Request) -> tuple[list[bytes], Vectors]:
    def parse(chunk: bytes) -> tuple[list[bytes], Array, list[int]]:
        return _parse_regular(chunk, width) or _parse_by_line(chunk, width, path)

    words: list[bytes] = []
    pieces = [np.empty((0, width), np.float32)]
    for chunk_words, piece, bad in ordered_map(parse, whole_rows(io.BytesIO(content), start, is_quoted=False)):
        if bad:
            line = excerpt(chunk_words[bad[0]].decode(errors="replace"))
            request.bad_row(path, len(words) + bad[0], f"is not a word and {width:,} numbers: {line}")
        words += chunk_words
        pieces.append(piece)
    return words, stacked(pieces)


def _parse_regular(chunk: bytes, width: int) -> tuple[list[bytes], Array, list[int]] | None:
    """Arrow's parser, for the usual chunk in which single spaces part every field."""
    import pyarrow as pa
    from pyarrow import csv

    numbers = [str(column) for column in range(width)]
    # fastText ends each line with a space.
    end = ["end"] if chunk[-3:].rstrip(b"\r\n").endswith(b" ") else []
    types = {"word": pa.binary(), **dict.fromkeys(numbers, pa.float32()), **dict.fromkeys(end, pa.null())}
    try:
        table = csv.read_csv(
            pa.BufferReader(chunk),
            csv.ReadOptions(column_names=list(types), use_threads=False, block_size=len(chunk) + 1),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=types, null_values=[""] if end else []),
        )
        (batch,) = table.select(numbers).combine_chunks().to_batches()
        return table["word"].to_pylist(), batch.to_tensor().to_numpy(), []
    except (ValueError, TypeError):
        return None


def _parse_by_line(chunk: bytes, width: int, path: Path) -> tuple[list[bytes], Array, list[int]]:
    """For words that hold spaces, as some of GloVe's do, and for finding the bad rows."""
    words = [line for line in chunk.splitlines() if line.strip()]
    require_loadable(path, 4 * width * len(words), len(chunk))
    values = np.full((len(words), width), np.nan, np.float32)
    bad = []
    for row, line in enumerate(words):
        fields = line.rsplit(None, width)
        if len(fields) == width and line[:1].isspace():
            fields.insert(0, line[:1])
        word, *numbers = fields
        try:
            if len(numbers) != width or _ends_in_a_value(word, numbers):
                raise ValueError
            with np.errstate(over="ignore"):
                values[row] = list(map(float, numbers))
            words[row] = word
        except ValueError:
            bad.append(row)
    return words, values, bad


def _ends_in_a_value(word: bytes, numbers: list[bytes]) -> bool:
    """Whether a line has a number too many. The `51` of `area 51` is written unlike the values."""
    *start, last = word.split() or [b""]
    decimals = sorted(len(number.partition(b".")[2]) for number in numbers)
    is_unlike = len(last.partition(b".")[2]) + 2 <= decimals[len(decimals) // 2] and not last.startswith(b"-")
    return bool(start) and _is_number(last) and not is_unlike
