"""The analysis in order: one neighbour graph, then the layouts and scores that it feeds."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ..core.classes import Classes
from ..core.columns import Columns
from ..core.progress import log
from ..core.prose import choose_text_column
from ..core.settings import Settings
from ..core.threads import side_by_side
from ..core.vectors import Array, Rows, Vectors
from ..pca.centring import Centring
from .blas import one_blas_thread
from .clusters import Communities
from .duplicates import duplicate_groups
from .graph import Graph
from .label_errors import label_errors
from .layouts import leading_columns, title
from .oddities import report_oddities
from .optimise import finished, optimised
from .result import Analysis
from .scores import Scorer, label_agreement
from .search import find_neighbors
from .sketch import narrowed
from .starts import leading_components, usable_start
from .topics import topic_columns


class Neighborhoods:
    """Making one does the part that needs no TensorFlow, and so can run while that loads."""

    @one_blas_thread()
    def __init__(
        self,
        vectors: Vectors,
        centring: Centring,
        classes: Classes | None,
        settings: Settings,
        labels: Columns | None = None,
        *,
        rows: Rows | None = None,
        text_column: str | None = None,
        starts: Mapping[str, Array] | None = None,
    ) -> None:
        """`rows` names the points in messages. `starts` has earlier layouts to stay near, with NaN for new points."""
        size, self.classes, self.settings = vectors.shape[0], classes, settings
        log.info("Finding the neighbours of %s points", f"{size:,}")
        count = min(settings.graph_width, size - 1)
        self.found = found = find_neighbors(vectors, centring, count, settings.seed)
        self.graph = found.copies.graph_of_points(found.graph, count)
        self.cosine = centring.unit_rows
        self.measures = report_oddities(found, np.arange(size) if rows is None else rows)

        names = settings.layout_names
        if names:
            log.info("Computing %s", " and ".join(map(title, names)))
        self.starts = {name: usable_start((starts or {}).get(name), found, settings) for name in names}
        labels = labels or {}
        texts = labels.get(text_column or choose_text_column(labels) or "")
        components = leading_components(found.space)
        _, self.columns, self.scorer, *layouts = side_by_side(
            self._prepare_refinement,
            partial(self._columns, texts),
            partial(Scorer, self.graph, found.space, found.copies, classes, settings.seed),
            *(partial(optimised, name, found.graph, components, self.starts[name], settings) for name in names),
        )
        self.textbook = dict(zip(names, layouts, strict=True))

    @one_blas_thread()
    def analyse(self, reduced: Array, coordinates: dict[str, Array]) -> Analysis:
        pca = leading_columns(reduced, self.settings.dimensions)
        graph, copies = self.graph, self.found.copies

        def scored(name: str) -> tuple[Array, dict[str, float], Array]:
            if name in self.textbook:
                layout, start = self.textbook[name], self.starts[name]
                layout = finished(name, layout, self.found.graph, pca[copies.first], start, self.settings)
                picture = copies.layout_of_points(layout)
            else:
                picture = pca if name == "pca" else coordinates[name]
            scores, fidelity = self.scorer.score(picture)
            return picture, scores, fidelity

        names = ["pca", *self.textbook, *coordinates]
        layouts, scores, columns = {}, {}, dict(self.columns)
        for name, result in zip(names, side_by_side(*(partial(scored, name) for name in names)), strict=True):
            layouts[name], scores[name], columns[f"fidelity_{name}"] = result
        del layouts["pca"]
        # Between unit vectors, half the squared distance is one minus the cosine.
        stored = Graph(graph.indices, np.square(graph.distances) / 2) if self.cosine else graph
        points = copies.nonzero_rows
        agreement = label_agreement(points, graph.scored[points], self.classes) if self.classes else None
        return Analysis(stored, layouts, scores, columns, {"true_label_agreement": agreement, **self.measures})

    def _prepare_refinement(self) -> None:
        if self.settings.refine and self.starts:
            from .refine import prepare  # It waits for TensorFlow.

            will_repeat = any(start is not None for start in self.starts.values())
            prepare(len(self.found.space), self.settings.dimensions, will_repeat=will_repeat)

    def _columns(self, texts: Array | None) -> Columns:
        communities = Communities(self.graph, self.found.copies, self.settings.seed)
        columns = {"cluster": communities.clusters()}
        if texts is not None:
            columns |= topic_columns(texts, columns["cluster"], communities.finer(), self.settings.seed)
        if self.classes:
            # Wider points would take more memory than all else.
            points = narrowed(self.found.space, 256 if len(self.found.space) <= 200_000 else 96)
            doubts = label_errors(self.found.copies.values_of_points(points), self.graph, self.classes)
            columns["label_disagreement"], columns["neighbors_label"] = doubts
        columns["duplicate_group"] = duplicate_groups(self.graph, texts)
        return columns
