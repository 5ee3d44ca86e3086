"""The neighbours of a block of points, of every kind that the inspector and the table show.

The kinds are `true0` and `true1`, in each run; `compared0` and `compared1`, among the items that both runs have;
`lost0` and `lost1`, those of them that the other run has not; `witnesses`, which argue for the suggested label; and
`known`, in the reference.
"""

from functools import lru_cache

import numpy as np

from ..analysis.graph import Graph, scored_count
from ..core.errors import InputError
from ..core.vectors import Array, ArrayVectors, Rows
from ..run.queries import nearest
from ..run.review import witnesses
from ..run.run import Run
from .scene import Scene, Side, spread
from .wire import Answer

_BLOCK = 256
_TIE = 1 + 1e-5


def block_size(scene: Scene) -> int:
    """A run without a graph is searched for each point, so the page asks for no more than it needs. 0 is none."""
    if "neighbours" in scene.left_out:
        return 0
    return _BLOCK if scene.in_advance or all(side.run.graph for side in scene.sides) else 1


def neighbors(scene: Scene, block: str) -> Answer:
    size = block_size(scene)
    if not block.isdecimal() or int(block) * size >= scene.size:
        raise InputError(f"The run {scene.run.name} has no block {block!r} of neighbours.")
    points = np.arange(int(block) * size, min((int(block) + 1) * size, scene.size))
    run, kinds = scene.run, {}
    for number, side in enumerate(scene.sides):
        found, distances = _stored(side, points, scene.in_advance)
        kinds[f"true{number}"] = _with_ties(found, distances, scored_count(len(side.run.rows)))
        if pair := scene.comparison:
            items = spread(np.arange(len(pair.first_points)), pair.first_points, scene.size, -1)[points]
            shared = pair.graphs[number][items]
            shared = np.where((items[:, None] >= 0) & (shared >= 0), pair.first_points[shared], -1)
            same = shared[:, :, None] == found[:, None, :]
            lengths = np.where(same.any(axis=2), np.take_along_axis(distances, same.argmax(axis=2), axis=1), np.nan)
            kinds[f"compared{number}"] = shared, lengths
            kinds[f"lost{number}"] = np.where(pair.kept[number][items], -1, shared), np.empty(0)
    if "neighbors_label" in run.derived:
        lists = [witnesses(run, point) if point < len(run.rows) else np.empty(0, np.intp) for point in points.tolist()]
        padded = np.full((len(lists), max(map(len, lists))), -1)
        for line, arguing in zip(padded, lists, strict=True):
            line[: len(arguing)] = arguing
        kinds["witnesses"] = padded, np.empty(0)
    if scene.reference:
        kinds["known"] = scene.size + run.items["known/indices"][points], run.items["known/distances"][points]
    return {
        "kinds": [
            # Counted from 1, with 0 for none, they fit an unsigned type.
            {"kind": kind, "width": found.shape[1], "points": found + 1, "distances": distances.astype(np.float32)}
            for kind, (found, distances) in kinds.items()
        ]
    }


def _stored(side: Side, points: Rows, in_advance: bool) -> tuple[Array, Array]:
    run, own = side.run, side.own_point[points]
    if graph := run.graph or (_reduced_graph(run) if in_advance else None):
        found, distances = graph.indices[own], graph.distances[own]
    else:
        found, distances = (part[None] for part in nearest(run, max(own[0], 0), scored_count(len(run.rows))))
    return np.where((own[:, None] >= 0) & (found >= 0), side.page_point[found], -1), distances


def _with_ties(found: Array, distances: Array, count: int) -> tuple[Array, Array]:
    """The `count` nearest, and those that are as near as the last of them."""
    kept = distances <= distances[:, :count][:, -1:] * _TIE
    width = max(kept.sum(axis=1).max(), count)
    return np.where(kept, found, -1)[:, :width], np.where(kept, distances, 0)[:, :width]


@lru_cache(2)
def _reduced_graph(run: Run) -> Graph:
    from ..analysis.search import neighbor_graph
    from ..pca.centring import measure_centring

    vectors = ArrayVectors(run.embedding)
    centring = measure_centring(vectors, cosine=False, standardize=False)
    graph = neighbor_graph(vectors, centring, scored_count(len(run.rows)))
    return Graph(graph.indices, graph.distances**2 / 2) if run.pca.metric == "cosine" else graph
