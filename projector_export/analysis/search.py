"""Find every point's neighbours in the original space.

Candidates come from nearby cells, often of a narrower sketch, and are then measured in full. The probes say
how wide and how deep that must be. Where it would save little, every pair is compared, and the result is exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.progress import progress_bar
from ..core.threads import ordered_map, slices
from ..core.vectors import Array, Rows, Vectors
from ..pca.centring import Centring
from .blas import one_blas_thread
from .cells import Cells, split, within
from .copies import Copies
from .graph import SCORED_NEIGHBORS, Graph
from .nearest import Nearest
from .probes import Probes
from .sketch import sketch_of
from .space import SMALL, Space
from .sparse_space import SparseSpace

EXACT_POINTS = 10_000
# The share of the true neighbours that the search may miss rises with the points, between these.
_MISSED = {100_000: 0.007, 1_000_000: 0.042}
# The part of those that a sketch may lose. The cells may lose what it does not.
_SKETCH_SHARE = 0.45
# Comparing every pair once costs about as much as searching this share of the points from each point.
_ALL_PAIRS_SHARE = 0.4
# Multiplications that a search may spend: all pairs of 100,000 x 768, and from a million points on, as many a point.
_BUDGET, _BUDGET_A_POINT = 4.2e12, 4.2e6
# Choosing among distances costs about as much as this many more features.
_OVERHEAD = 64


@dataclass(frozen=True)
class Found:
    """`space` and `graph` hold the distinct rows. `recall` is the share of true neighbours that the probes got."""

    space: Space
    copies: Copies
    graph: Graph
    recall: float


def neighbor_graph(vectors: Vectors, centring: Centring, count: int, seed: int = 0) -> Graph:
    """For a caller that wants only the graph. Its distances are Euclidean, between the centred rows."""
    found = find_neighbors(vectors, centring, count, seed)
    return found.copies.graph_of_points(found.graph, count)


def find_neighbors(vectors: Vectors, centring: Centring, count: int, seed: int) -> Found:
    kind = Space if vectors.sparse is None else SparseSpace
    with one_blas_thread():
        found = _find_in(kind(vectors, centring, np.float32), count, seed) if vectors.shape[0] > SMALL else None
        found = found or _find_in(kind(vectors, centring, np.float64), count, seed)
    assert found
    return found


def _find_in(space: Space, count: int, seed: int) -> Found | None:
    """None if float32 is too coarse for these points."""
    copies = Copies.of(space.fingerprints(), space.zero)
    space.keep(copies.first)
    if len(space) == 1:
        return Found(space, copies, Graph(np.empty((1, 0), np.int32), np.empty((1, 0), np.float32)), 1.0)
    probes = Probes.of(space, count, seed)
    if space.dtype == np.float32 and probes.are_swamped(space, count):
        return None
    graph, is_exact = _search(space, probes, min(count, len(space) - 1), seed)
    return Found(space, copies, graph, 1.0 if is_exact else probes.recall(space, graph.indices))


def _search(space: Space, probes: Probes, count: int, seed: int) -> tuple[Graph, bool]:
    size, sketch, held, cells = len(space), space, 1.0, None
    wanted, missed = max(SCORED_NEIGHBORS, count // 2), np.interp(size, list(_MISSED), list(_MISSED.values()))
    if size > EXACT_POINTS and not isinstance(space, SparseSpace):
        sketch, held = sketch_of(space, probes, wanted, count * 3 // 2, 1 - missed * _SKETCH_SHARE)
    candidates = count if sketch is space else count * 3 // 2
    graph = Graph(np.empty((size, count), np.int32), np.empty((size, count), np.float32))

    def settle(points: Rows, others: Array, squares: Array) -> int:
        """Measure again by subtraction wherever rounding, or the sketch, could have changed the order."""
        rough = squares[:, 0] < 4e6 * space.epsilon * space.squares[points] if sketch is space else ...
        squares[rough] = space.exact_squares(points[rough], others[rough])
        order = np.argsort(squares, axis=1, kind="stable")[:, :count]
        graph.indices[points] = np.take_along_axis(others, order, axis=1)
        graph.distances[points] = np.sqrt(np.take_along_axis(squares, order, axis=1), dtype=np.float64) * space.unit
        return len(points)

    if size > EXACT_POINTS:
        affordable = max(_BUDGET / size, _BUDGET_A_POINT) / (sketch.points.shape[1] + _OVERHEAD)
        hints = space.points if sketch is space else sketch.points[:, : max(sketch.points.shape[1] * 2 // 5, 32)]
        cells = Cells(sketch, hints, candidates, seed)
        depth, compared = cells.depth_for(probes, wanted, (1 - missed) / held, affordable)
        if compared > _ALL_PAIRS_SHARE * size and size / 2 <= affordable:
            cells = None
    if cells:
        with progress_bar("Neighbours", size, " points") as bar:
            for done in ordered_map(lambda block: settle(*cells.search(block, depth)), cells.blocks()):
                bar.update(done)
    else:
        others, squares = _all_pairs(sketch, candidates)
        everyone = np.arange(size)
        sum(ordered_map(lambda part: settle(everyone[part], others[part], squares[part]), slices(size, 1024)))
    return graph, not cells and sketch is space


def _all_pairs(space: Space, count: int) -> tuple[Array, Array]:
    groups = split(np.arange(len(space)), count)
    nearest = Nearest(len(space), len(space), count)

    def tiles() -> Iterator[tuple[Rows, Rows, Array]]:
        # Near rows first: in sorted data they tighten the bounds soonest. Each task takes the bounds as they
        # are when it is queued, so timing cannot change the result.
        for gap in range(1, len(groups)):
            yield from ((*pair, nearest.bounds) for pair in zip(groups, groups[gap:], strict=False))

    def between(task: tuple[Rows, Rows, Array]) -> tuple[int, Array]:
        points, others, bounds = task
        tile = space.squared_distances(points, others)
        across = nearest.candidates(tile, tile < bounds[points, None], points, others)
        down = nearest.candidates(tile, tile < bounds[others], others, points, axis=1)
        return tile.size, np.concatenate([across, down])

    with progress_bar("Neighbours", len(space) ** 2 // 2, " pairs") as bar:
        for keys in ordered_map(lambda group: within(space, nearest, group, group), groups):
            nearest.offer(keys)
        nearest.merge()
        for pairs, keys in ordered_map(between, tiles()):
            nearest.offer(keys)
            bar.update(pairs)
    return nearest.result()
