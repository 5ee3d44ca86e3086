"""Ranked lists of the points that deserve a look."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..analysis.graph import Graph
from ..analysis.layouts import title
from ..core.text import display_text
from ..core.vectors import Array
from .run import Run

if TYPE_CHECKING:
    from .comparison import Comparison

_LENGTH = 100
# The points, most notable first, and a note on each.
Ranked = tuple[Array, list[str]]


@dataclass(frozen=True)
class Ranking:
    title: str
    meaning: str
    rank: Callable[[], Ranked]


def rankings(run: Run, comparison: "Comparison | None" = None) -> dict[str, Ranking]:
    rankings = {}
    if comparison:
        rankings["changed"] = Ranking(
            "Changed most", "The two runs give them different neighbours.", partial(_changed, comparison)
        )
    if "label_disagreement" in run.derived:
        rankings["mislabelled"] = Ranking(
            "Likely mislabelled", "Their true neighbours agree on another label.", partial(_mislabelled, run)
        )
    if run.graph:
        rankings["isolated"] = Ranking(
            "Outliers: far from others", "Even their nearest neighbours are far away.", partial(_isolated, run.graph)
        )
    if len(run.pca.components) < len(run.pca.mean):  # Otherwise the errors are only rounding.
        rankings["unexplained"] = Ranking(
            "Outliers: missed by the PCA", "The kept components describe them worst.", partial(_unexplained, run)
        )
    if run.graph:
        for name in run.projections:
            rankings[f"misplaced-{name}"] = Ranking(
                f"Worst placed in {title(name)}",
                "The picture parts them from their true neighbours.",
                partial(_misplaced, run, run.graph, name),
            )
    return rankings


def _changed(pair: "Comparison") -> Ranked:
    items = pair.by_change[:_LENGTH]
    items = items[~np.isnan(pair.item_overlap[items])]
    return pair.first_points[items], [f"{share:.0%} of neighbours shared" for share in pair.item_overlap[items]]


def _mislabelled(run: Run) -> Ranked:
    disagreement, votes = run.derived["label_disagreement"], run.derived["neighbors_label"]
    outvoted = votes != run.labels[run.class_column or ""]
    points = _highest(disagreement * outvoted)
    points = points[outvoted[points] & (disagreement[points] > 0)]
    return points, [f"neighbours say {display_text(votes[point], 80)}" for point in points]


def _isolated(graph: Graph) -> Ranked:
    distances = graph.distances[:, : graph.scored.shape[1]].mean(axis=1)
    points = _highest(distances)
    return points, [f"mean distance {distance:.3g}" for distance in distances[points]]


def _unexplained(run: Run) -> Ranked:
    errors = run.derived["reconstruction_error"]
    points = _highest(errors)
    return points, [f"error {error:.3g}" for error in errors[points]]


def _misplaced(run: Run, graph: Graph, name: str) -> Ranked:
    fidelity, picture = run.derived[f"fidelity_{name}"], run.projections[name]
    # Thousands may tie at no neighbour kept. Of those, the worst are drawn farthest from their neighbours.
    gaps = np.linalg.norm(picture[graph.scored] - picture[:, None], axis=2).mean(axis=1)
    points = np.lexsort((-gaps, fidelity))[:_LENGTH]
    return points, [f"fidelity {value:.2f}" for value in fidelity[points]]


def _highest(values: Array) -> Array:
    return np.argsort(-values, kind="stable")[:_LENGTH]
