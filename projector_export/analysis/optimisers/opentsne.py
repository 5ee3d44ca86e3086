"""t-SNE by openTSNE: in 3-D, and where manifolds-rs has no build."""

from itertools import count

import numpy as np
import openTSNE
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.nearest_neighbors import PrecomputedNeighbors

from ...core.threads import CORES
from ...core.vectors import Array

_STEPS_A_REPORT = 25


def tsne(start: Array, indices: Array, distances: Array, steps: int, seed: int, warm: bool, perplexity: float) -> Array:
    affinities = PerplexityBasedNN(
        knn_index=PrecomputedNeighbors(indices, distances.astype(float)), perplexity=perplexity
    )
    early_steps = 0 if warm else steps // 6
    done = count(_STEPS_A_REPORT, _STEPS_A_REPORT)
    layout = openTSNE.TSNE(
        n_components=start.shape[1],
        early_exaggeration_iter=early_steps,
        n_iter=steps - early_steps,
        negative_gradient_method="bh" if start.shape[1] == 3 else "auto",
        n_jobs=CORES,
        random_state=seed,
        callbacks=lambda *_: print(f"Epoch {next(done)}/{steps}", flush=True),
        callbacks_every_iters=_STEPS_A_REPORT,
    ).fit(affinities=affinities, initialization=start.astype(float) * (len(start) ** 0.25 if warm else 1e-4))
    return np.array(layout, np.float32)
