"""The analysis in order: one neighbour graph, then the layouts and scores that it feeds."""

import numpy as np

from ..core.classes import Classes
from ..core.columns import Columns
from ..core.progress import log
from ..core.prose import choose_text_column
from ..core.settings import Settings
from ..core.threads import in_background
from ..core.vectors import Array, Vectors
from ..pca.centring import Centring
from .clusters import find_clusters
from .duplicates import duplicate_groups
from .graph import Graph
from .label_errors import label_errors
from .layouts import leading_columns, title
from .optimise import compute_layout
from .result import Analysis
from .scores import Scorer, label_agreement
from .search import find_neighbors
from .space import probed_space


class Neighborhoods:
    """The part that needs no SVD, and so can run while TensorFlow loads."""

    def __init__(
        self,
        vectors: Vectors,
        centring: Centring,
        classes: Classes | None,
        settings: Settings,
        labels: Columns | None = None,
    ) -> None:
        log.info("Finding the neighbours of %s points", f"{vectors.shape[0]:,}")
        space, probes = probed_space(vectors, centring, min(settings.graph_width, vectors.shape[0] - 1), settings.seed)
        self.graph = find_neighbors(space, probes, settings.seed)
        self.doubts = label_errors(space.points, self.graph, classes) if classes else None
        del space
        text_column = choose_text_column(labels or {})
        self.duplicate_groups = duplicate_groups(self.graph, labels[text_column] if labels and text_column else None)
        self.scorer = Scorer(self.graph, probes, classes)
        self.classes = classes
        self.settings = settings
        self.cosine = centring.unit_rows

    def analyse(self, reduced: Array, coordinates: dict[str, Array]) -> Analysis:
        graph, settings = self.graph, self.settings
        if settings.layout_names:
            log.info("Computing %s", " and ".join(map(title, settings.layout_names)))
        running = {
            name: in_background(compute_layout, name, graph, reduced, settings) for name in settings.layout_names
        }
        columns = {"cluster": find_clusters(reduced, graph.scored, settings.seed)}
        if self.doubts:
            columns["label_disagreement"], columns["neighbors_label"] = self.doubts
        columns["duplicate_group"] = self.duplicate_groups
        scores = {}
        scores["pca"], columns["fidelity_pca"] = self.scorer.score(leading_columns(reduced, settings.dimensions))
        layouts = {}
        for name in [*running, *coordinates]:
            layouts[name] = running[name].result() if name in running else coordinates[name]
            scores[name], columns[f"fidelity_{name}"] = self.scorer.score(layouts[name])
        # Between unit vectors, half the squared distance is one minus the cosine.
        stored = Graph(graph.indices, np.square(graph.distances) / 2) if self.cosine else graph
        agreement = label_agreement(graph.scored, self.classes) if self.classes else None
        return Analysis(stored, layouts, scores, columns, {"true_label_agreement": agreement})
