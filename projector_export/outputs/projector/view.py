"""What the Projector opens on: which points, in which order, and with how many columns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...analysis.graph import Graph
from ...analysis.layouts import leading_columns
from ...core.classes import Classes, fair_sample
from ...core.dataset import Thumbnails
from ...core.vectors import Array, Rows
from ...run.folder import Sprite
from ...run.run import Run
from ...run.sprite import build_sprite
from ..palette import color_order, whole_if_integer
from .limits import COLORS, MAX_POINTS, NORMALISED_COLUMNS, UNPROJECTED_COLUMNS

INSPECTED = 10
_WIDTHS = (100, 128, 160, UNPROJECTED_COLUMNS)
# More columns slow the first picture. Under the first share they are added to reach the second, if they
# give at least the third.
_MOSTLY_FALSE, _MOSTLY_TRUE, _WORTH_WIDENING = 0.5, 0.55, 0.4
_PROBES = 400


@dataclass(frozen=True)
class View:
    """`sample` is the run's points that the Projector gets, ascending. It draws them in `order`."""

    sample: Rows
    order: Rows
    # A row for each of `sample`.
    tensor: Array
    # The share of the Inspector's first neighbours that are true ones, if the run knows those.
    inspector_recall: float | None
    # Where the run's own sprite has other points, or another order.
    sheet: tuple[Sprite, bytes] | None

    @property
    def is_reordered(self) -> bool:
        return bool((np.diff(self.order) < 0).any())

    @property
    def measures(self) -> dict[str, object]:
        return {"points": len(self.sample), "columns": self.tensor.shape[1], "inspector_recall": self.inspector_recall}


def plan_view(
    run: Run,
    widened: Callable[[Rows, int], Array] | None = None,
    thumbnails: Thumbnails | None = None,
    thumbnail_rows: Rows | None = None,
) -> View:
    """`widened` gives some points' reduced vectors with up to so many components."""
    column = run.metadata[run.color_column] if run.color_column else None
    sample = fair_sample(len(run.rows), MAX_POINTS, column, run.settings["seed"])
    tensor = leading_columns(run.reduced[sample], max(run.reduced.shape[1], NORMALISED_COLUMNS))
    recall = None
    if run.graph:
        measure = _InspectorRecall(run.graph, sample)
        recall = measure(tensor)
        if widened and recall < _MOSTLY_FALSE and tensor.shape[1] < min(_WIDTHS[-1], len(run.pca.mean)):
            wide = widened(sample, _WIDTHS[-1]).astype(np.float32)
            for width in _WIDTHS:
                if (better := measure(wide[:, :width])) >= _MOSTLY_TRUE:
                    break
            if better >= max(_WORTH_WIDENING, recall + 0.05):
                tensor, recall = np.ascontiguousarray(wide[:, :width]), better
    order = np.arange(len(sample)) if column is None else _drawing_order(column, sample)
    sheet = None
    if thumbnails and thumbnail_rows is not None and not np.array_equal(sample[order], np.arange(len(run.rows))):
        sheet = build_sprite(thumbnails, thumbnail_rows[sample[order]])
    return View(sample, order, tensor, recall, sheet)


def projector_notes(run: Run) -> list[str]:
    """What a user of the stock Projector should know about this run."""
    measures, notes = run.measures.get("projector", {}), []
    if measures.get("points", len(run.rows)) < len(run.rows):
        notes.append(f"The stock Projector gets a fair sample of {measures['points']:,} points; all else covers all.")
    if (recall := measures.get("inspector_recall")) is not None:
        note = f"In the stock Projector's Inspector, {recall:.0%} of the first neighbours are true ones"
        advice = ": read them in the Compare tab instead." if recall < _MOSTLY_FALSE else "."
        notes.append(f"{note} ({measures['columns']} columns){advice}")
    return notes


def _drawing_order(column: Array, sample: Rows) -> Rows:
    """The run's own order, unless a class would then hide the others, or get another colour than ours.

    The Projector deals its colours to whole numbers in ascending order, and to all else as it first meets it.
    """
    classes = Classes.of(column)
    codes, wanted = classes.codes[sample], color_order(classes)[:COLORS]
    present, first = np.unique(codes, return_index=True)
    first_of = dict(zip(present.tolist(), first.tolist(), strict=True))
    leading = [first_of[code] for code in wanted if code in first_of]
    numbered = all(type(value := whole_if_integer(v)) is int and value >= 0 for v in classes.values[wanted].tolist())
    if (numbered or leading == np.sort(first)[: len(leading)].tolist()) and not _is_sorted_by_class(codes):
        return np.arange(len(sample))
    shuffled = np.random.default_rng(0).permutation(len(sample))
    return np.concatenate([np.array(leading, int), shuffled[~np.isin(shuffled, leading)]])


def _is_sorted_by_class(codes: Array) -> bool:
    """Whether the classes come at different times, by the share of the positions' variance that they explain."""
    sizes = np.bincount(codes)
    positions = np.linspace(-1, 1, len(codes))
    explained = (np.bincount(codes, positions) ** 2 / np.maximum(sizes, 1)).sum() / np.square(positions).sum()
    return bool(explained > 0.1 + 2 * np.count_nonzero(sizes) / len(codes))


class _InspectorRecall:
    """The Inspector centres the tensor, and ranks by cosine. A sample holds only some of a point's neighbours."""

    def __init__(self, graph: Graph, sample: Rows) -> None:
        place = np.full(len(graph.indices), -1)
        place[sample] = np.arange(len(sample))
        probes = np.random.default_rng(0).permutation(len(sample))[:_PROBES]
        listed = (row[row >= 0][:INSPECTED] for row in place[graph.indices[sample[probes]]])
        self.true = {probe: row for probe, row in zip(probes, listed, strict=True) if len(row)}

    def __call__(self, tensor: Array) -> float:
        centred = tensor - tensor.mean(axis=0, dtype=np.float64)
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        units = (centred / np.where(lengths > 0, lengths, 1)).astype(np.float32)
        probes, kept = list(self.true), []
        for start in range(0, len(probes), 64):
            for probe, cosines in zip(probes[start:], units[probes[start : start + 64]] @ units.T, strict=False):
                true, cosines[probe] = self.true[probe], -np.inf
                kept.append(cosines[true] >= np.partition(cosines, -len(true))[-len(true)] - 1e-6)
        return float(np.concatenate(kept).mean())
