"""A million pictures: UMAP alone, as a whole process, beside umap-learn's warm UMAP as Embedding Atlas runs it."""

import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from measure import fashion, ours, process, table

POINTS = 1_000_000
QUERIES = np.arange(0, POINTS, 1999)


def pictures():
    """Fashion-MNIST, mirrored, and shifted by a pixel."""
    images, labels = fashion()
    shifts = [(down, across) for down in (0, -1, 1) for across in (0, -1, 1)]
    copies = [np.roll(side, shift, (1, 2)) for shift in shifts for side in (images, images[:, :, ::-1])]
    return np.concatenate(copies)[:POINTS], np.tile(labels, len(copies))[:POINTS]


def nearest(points, queries):
    from sklearn.neighbors import NearestNeighbors

    return NearestNeighbors(n_neighbors=16).fit(points).kneighbors(points[queries], return_distance=False)[:, 1:]


def recall(truth, found):
    return f"{np.mean([np.isin(*pair) for pair in zip(truth, found, strict=True)]):.3f}"


@cache
def prepared():
    """The input's folder, its true neighbours, and the peer's seconds, memory and recall. Two sections share them."""
    folder = tempfile.TemporaryDirectory()
    images, labels = pictures()
    np.save(Path(folder.name, "pictures.npy"), images)
    np.save(Path(folder.name, "labels.npy"), labels)
    truth = nearest(images.reshape(POINTS, -1).astype(np.float32), QUERIES)
    del images
    cost = process(__file__, folder.name)
    kept = recall(truth, nearest(np.load(Path(folder.name, "peer.npy")), QUERIES))
    return folder, truth, float(cost.output), cost.gigabytes, kept


def beside_peer(scratch, title, *options):
    from projector_export import load

    folder, truth, seconds, gigabytes, kept = prepared()
    row = table(title, "work", "cost", "ratio", "graph recall", "UMAP recall", "t-SNE recall")
    row("umap-learn, warm, the call alone", f"{seconds:.1f} s, {gigabytes:.2f} GB", "", "", kept, "")
    source, labels = (Path(folder.name, name) for name in ("pictures.npy", "labels.npy"))
    cost = process(*ours("export", source, "--labels", labels, "--logdir", scratch, "--name=million", *options))
    run = load(scratch / "million")
    kept = {name: recall(truth, nearest(points, QUERIES)) for name, points in run.layouts.items()}
    graph = recall(truth, run.graph.indices[QUERIES, :15])
    row("ours, whole process", cost, f"{seconds / cost.seconds:.2f}x", graph, kept["umap"], kept.get("tsne", ""))


def run(scratch):
    beside_peer(scratch, "1,000,000 pictures, `--layouts umap --refine no`", "--layouts=umap", "--refine=no")


def peer(folder):
    import umap

    vectors = np.load(folder / "pictures.npy").reshape(POINTS, -1).astype(np.float32)
    umap.UMAP(compatibility_layout=False).fit_transform(vectors[:20_000])
    start = time.perf_counter()
    np.save(folder / "peer.npy", umap.UMAP(compatibility_layout=False).fit_transform(vectors))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    peer(Path(sys.argv[1]))
