"""The shown items' original vectors, stored in the smallest type that leaves their neighbours as they are."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from ..analysis.graph import Graph
from ..core.errors import InputError
from ..core.threads import ordered_map
from ..core.vectors import BLOCK_WORKERS, Array, StreamedVectors, Vectors, rows_per_block
from ..pca.centring import Centring
from ..sources.numpy_files import read_npz
from ..sources.request import Request
from . import folder

# Rounding may move a point by this share of the distance to its last neighbour. The search is no finer.
_NEGLIGIBLE = 1e-5
_WHITE = np.float32(255)


def write(vectors: Vectors, centring: Centring, graph: Graph, version: Path) -> None:
    """Unsigned bytes stand for 255ths, as pixels do. Every other type holds the values themselves."""
    if vectors.sparse is not None:
        from scipy.sparse import save_npz

        save_npz(version / folder.SPARSE_VECTORS, vectors.sparse, compressed=False)
        return
    kind = _exact_type(vectors) or (np.float32 if _rounding_is_negligible(vectors, centring, graph) else np.float64)
    header = {"descr": np.dtype(kind).str, "fortran_order": False, "shape": tuple(map(int, vectors.shape))}
    with (version / folder.VECTORS).open("wb") as file:
        npy.write_array_header_1_0(file, header)
        for stored in ordered_map(lambda block: _encoded(block, kind), vectors.blocks(), BLOCK_WORKERS):
            file.write(stored.data)


def read(run: Path, version: str, shape: tuple[int, int]) -> Vectors:
    if (archive := run / version / folder.SPARSE_VECTORS).is_file():
        try:
            vectors = read_npz(archive, Request(labelled=False)).vectors
        except InputError as error:
            raise folder.damaged_error(run, error.__cause__ or error) from error
        if vectors.shape != shape:
            raise folder.damaged_error(run, "its vectors do not fit its items")
        return vectors

    def pieces() -> Iterator[Array]:
        try:
            with (run / version / folder.VECTORS).open("rb") as file:
                npy.read_magic(file)
                stored_shape, _, kind = npy.read_array_header_1_0(file)
                if stored_shape != shape or kind.kind not in "uif":
                    raise ValueError("its vectors do not fit its items")
                step = rows_per_block(shape[1])
                for start in range(0, shape[0], step):
                    rows = min(step, shape[0] - start)
                    yield _decoded(np.fromfile(file, kind, rows * shape[1]).reshape(rows, shape[1]))
        except (OSError, ValueError) as error:
            if folder.current_version(run) != version:
                raise InputError(
                    f"The run {run} has been replaced or moved since it was opened. Load it again."
                ) from None
            raise folder.damaged_error(run, error) from error

    return StreamedVectors(shape, pieces)


def _encoded(block: Array, kind: type) -> Array:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.ascontiguousarray(block * _WHITE + 0.5 if kind is np.uint8 else block, kind)


def _decoded(stored: Array) -> Array:
    if stored.dtype == np.uint8:
        return np.divide(stored, _WHITE, dtype=np.float32)
    return stored if stored.dtype == np.float64 else stored.astype(np.float32, copy=False)


def _exact_type(vectors: Vectors) -> type | None:
    def holding(kinds: list[type], block: Array) -> list[type]:
        return [kind for kind in kinds if np.array_equal(_decoded(_encoded(block, kind)), block)]

    # A few rows rule most types out, and at far less cost.
    for kind in holding([np.uint8, np.int8, np.int16, np.float16], next(vectors.blocks())[:64]):
        if all(ordered_map(partial(holding, [kind]), vectors.blocks(), BLOCK_WORKERS)):
            return kind
    return None


def _rounding_is_negligible(vectors: Vectors, centring: Centring, graph: Graph) -> bool:
    reach = graph.distances[:, -1].astype(np.float64)
    # Under the cosine metric the graph holds half the squared distance.
    reach = np.sqrt(2 * reach) if centring.unit_rows else reach
    start = 0
    for block in vectors.blocks():
        if not np.can_cast(block.dtype, np.float32):
            moved = centring(block, np.float64) - centring(_encoded(block, np.float32), np.float64)
            allowed = _NEGLIGIBLE * reach[start : start + len(block)]
            # Copies stay copies, however they are rounded.
            if not np.all((np.linalg.norm(moved, axis=1) <= allowed) | (allowed == 0)):
                return False
        start += len(block)
    return True
