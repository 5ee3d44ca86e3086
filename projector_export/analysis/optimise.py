"""A layout of the neighbour graph: a start, an optimiser's work on the points or on groups of them, and refinement."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..core.progress import progress_bar
from ..core.settings import Settings
from ..core.vectors import Array
from .drawn import drawn_neighbors
from .graph import Graph, among
from .groups import Groups, links_of
from .layouts import leading_columns, title, turned_to
from .optimisers import process
from .optimisers.job import Job
from .starts import fresh_start, normalised

# Beyond this many points, the optimisers place groups of them.
DIRECT_POINTS = 150_000
# The groups' number, as a share of that, unless they would be larger than this. UMAP draws less detail anyway.
_GROUPS_SHARE, _LARGEST_GROUPS = {"umap": 0.4, "tsne": 0.75}, {"umap": 16, "tsne": 10}
# How far points are strewn about their places, as a share of the distance to the fourth nearest group.
_SCATTER = 0.1
_TSNE_STEPS = 400
_FEWER_LINKS_FROM = 20_000
# By the number of points. Few points need more epochs to untangle, and can afford them.
_UMAP_EPOCHS = {5_000: 250, 30_000: 100, 60_000: 80}
# Refinement does the last steps' work better.
_UNREFINED_EFFORT = 1.5
# A given start is kept, or only refined, if that loses no more recall than this against optimising it.
_STEADINESS = 0.012

Report = Callable[[float], object]


def optimised(name: str, graph: Graph, components: Array, start: Array | None, settings: Settings) -> Array:
    """The textbook layout, from the points' leading components or else from `start`."""
    if len(components) <= settings.dimensions + 1:
        return normalised(leading_columns(components, settings.dimensions))  # So few fit without any distortion.
    with progress_bar(title(name), 100, "%") as bar:
        return _optimised(name, graph, components, start, settings, lambda done: bar.update(round(100 * done) - bar.n))


def finished(name: str, layout: Array, graph: Graph, pca: Array, start: Array | None, settings: Settings) -> Array:
    """Refined, and turned to match the PCA so that the pictures are easy to compare.

    With a start, the points instead move no more from there than the graph asks.
    """

    def refined(picture: Array) -> Array:
        if not settings.refine:
            return picture
        from .refine import ROUNDS, refine

        with progress_bar(f"Refining {title(name)}", ROUNDS, " rounds") as bar:
            return refine(picture, graph.indices, bar.update, will_repeat=start is not None)

    layout = refined(layout)
    if start is None:
        return turned_to(layout, normalised(pca)).astype(np.float32)
    enough = _recall(layout, graph) - _STEADINESS
    if _recall(start, graph) >= enough or _recall(start := refined(start), graph) >= enough:
        return start.astype(np.float32)
    turned = turned_to(layout, start)
    scale = np.linalg.norm(start.std(axis=0)) / np.linalg.norm(turned.std(axis=0)) or 1
    return (start.mean(axis=0) + scale * turned).astype(np.float32)


def _optimised(
    name: str, graph: Graph, components: Array, start: Array | None, settings: Settings, report: Report
) -> Array:
    size = len(components)
    if size > DIRECT_POINTS:
        wanted = max(int(_GROUPS_SHARE[name] * DIRECT_POINTS), size // _LARGEST_GROUPS[name])
        groups = Groups.of(graph.indices, wanted, settings.seed)
        if groups.count < 0.9 * size:
            links = links_of(graph.scored, 1 / np.arange(2, graph.scored.shape[1] + 2))
            coarse_graph = groups.graph(links, graph.indices.shape[1])
            coarse_start = None if start is None else groups.means(start)
            coarse = _optimised(name, coarse_graph, groups.means(components), coarse_start, settings, report)
            return _spread(coarse, groups, graph, settings.seed)

    # A start that suits the graph needs no untangling, and half the steps.
    warm = start is not None and _suits(start, graph)
    options: dict[str, Any] = {"seed": int(settings.seed), "warm": warm}
    start = fresh_start(name, graph, components, settings.dimensions) if start is None else normalised(start)
    # Points that start in one place feel the same forces, and would never part.
    start = start + np.random.default_rng(settings.seed).normal(scale=1e-3, size=start.shape)
    effort = (1 if settings.refine else _UNREFINED_EFFORT) / (1 + warm)
    if name == "umap":
        epochs = np.interp(size, list(_UMAP_EPOCHS), list(_UMAP_EPOCHS.values()))
        graph = graph.first(settings.umap_neighbors)
        options |= {"steps": int(settings.umap_epochs or effort * epochs), "min_dist": float(settings.min_dist)}
    else:
        graph, perplexity = graph.for_perplexity(settings.perplexity)
        options |= {"steps": int(settings.tsne_steps or effort * _TSNE_STEPS), "perplexity": perplexity}
        if settings.refine and size >= _FEWER_LINKS_FROM and not settings.needs_opentsne:
            # The last third of the links take much of the time, and refinement redoes what they give.
            graph = graph.first(int(2 * perplexity))
    # Each point's bandwidth is its own, and the libraries search for it near one.
    distances = graph.distances / np.maximum(graph.distances[:, -1:], np.finfo(np.float32).tiny)
    library = "opentsne" if name == "tsne" and settings.needs_opentsne else "manifolds"
    return process.run(Job(library, name, options, start.astype(np.float32), graph.indices, distances), report)


def _suits(start: Array, graph: Graph) -> bool:
    """Whether most true neighbours are far nearer in it than two random points are."""
    gaps = np.linalg.norm(start[graph.scored[:, -1]] - start, axis=1)
    return bool(np.median(gaps) < 0.3 * np.linalg.norm(start.std(axis=0)))


def _spread(coarse: Array, groups: Groups, graph: Graph, seed: int) -> Array:
    """Each point beside its group's place, leaning towards its nearest neighbours' groups where those are close."""
    room = np.linalg.norm(coarse[drawn_neighbors(coarse, 4)[:, -1]] - coarse, axis=1)[groups.of_point, None]
    layout = coarse[groups.of_point]
    for _ in range(2):
        pulls, total = np.zeros_like(layout), np.ones_like(room)
        for neighbors in graph.indices.T[:6]:
            offsets = layout.take(neighbors, axis=0) - layout
            weights = 1 / np.square(1 + np.einsum("ij,ij->i", offsets, offsets)[:, None] / (2 * room + 1e-12) ** 2)
            pulls += weights * offsets
            total += weights
        layout += pulls / total
    # Averaging draws the points into threads between the groups.
    return layout + _SCATTER * room * np.random.default_rng(seed).standard_normal(layout.shape, np.float32)


def _recall(layout: Array, graph: Graph) -> float:
    sample = slice(None, None, len(layout) // 50_000 + 1)
    return float(among(graph.scored[sample], drawn_neighbors(layout, graph.scored.shape[1])[sample]).mean())
