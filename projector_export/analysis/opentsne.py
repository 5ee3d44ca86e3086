"""t-SNE by openTSNE: in 3-D, and where manifolds-rs has no build."""

import numpy as np
import openTSNE
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import PrecomputedNeighbors

from ..core.settings import Settings
from ..core.threads import CORES
from ..core.vectors import Array
from .graph import Graph


def tsne(graph: Graph, start: Array, settings: Settings) -> Array:
    graph, perplexity = graph.for_perplexity(settings.perplexity)
    neighbors = PrecomputedNeighbors(graph.indices, graph.distances.astype(np.float64))
    early_steps = settings.tsne_steps // 6
    layout = openTSNE.TSNE(
        n_components=settings.dimensions,
        early_exaggeration_iter=early_steps,
        n_iter=settings.tsne_steps - early_steps,
        negative_gradient_method="bh" if settings.dimensions == 3 else "auto",
        n_jobs=CORES,
        random_state=settings.seed,
    ).fit(affinities=PerplexityBasedNN(knn_index=neighbors, perplexity=perplexity), initialization=start * 1e-4)
    return np.array(layout, np.float32)
