"""The default export, with neighbours, layouts and scores, beside its peers run back to back."""

import os
from functools import cache

import numpy as np
import peers
from measure import FASHION_IMAGES, FASHION_LABELS, fashion, in_turns, ours, process, table
from sklearn.neighbors import NearestNeighbors

from projector_export import load

# In this order: umap-learn's first run compiles, and fills the cache that its later runs read.
ROUTES = {
    "usual peers, first run": ("first-umap", "opentsne"),
    "usual peers, later runs": ("umap", "opentsne"),
    "fastest peers": ("warm-umap", "manifolds"),
}


def neighbors(points, queries):
    return NearestNeighbors(n_neighbors=16).fit(points).kneighbors(points[queries], return_distance=False)[:, 1:]


def recall(truth, found):
    return f"{np.mean([np.isin(*pair) for pair in zip(truth, found, strict=True)]):.3f}"


def run(scratch):
    row = table("Default export, whole process", "work", "cost", "ratio", "UMAP recall", "t-SNE recall")
    bare, small = in_turns(["-c", "import tensorflow"], ours("export", "mnist-5k", "--logdir", scratch))
    scores = load(scratch / "mnist-5k").scores
    row("`import tensorflow`", bare, "", "", "")
    recalls = (f"{scores[name]['recall']:.3f}" for name in ("umap", "tsne"))
    row("ours, `mnist-5k`", small, f"{small.seconds / bare.seconds:.2f} of the import", *recalls)

    mine, usual = in_turns(
        ours("export", FASHION_IMAGES, "--labels", FASHION_LABELS, "--logdir", scratch, "--name=fashion"),
        [peers.__file__, "tensorboardx", scratch / "theirs"],
    )
    exported = load(scratch / "fashion")
    queries = np.arange(0, 60_000, 6)
    truth = neighbors(fashion()[0].reshape(60_000, -1).astype(np.float32), queries)
    graph = recall(truth, exported.graph.indices[queries, :15])
    recalls = (recall(truth, neighbors(points, queries)) for points in exported.layouts.values())
    row(f"ours, Fashion-MNIST (graph recall {graph})", mine, "", *recalls)

    np.save(scratch / "reduced.npy", exported.embedding)
    os.environ["NUMBA_CACHE_DIR"] = str(scratch / "numba")

    @cache
    def layout(name):
        seconds = float(process(peers.__file__, "layout", name, scratch / "reduced.npy", scratch / name).output)
        return seconds, recall(truth, neighbors(np.load(scratch / f"{name}.npy"), queries))

    for route, names in ROUTES.items():
        times, recalls = zip(*map(layout, names), strict=True)
        parts = [usual.seconds, *times]
        cost = " + ".join(f"{part:.1f}" for part in parts) + " s"
        row(route, cost, f"{sum(parts) / mine.seconds:.1f}x", *recalls)
