"""What refinement gains, and how well the clusters agree with known classes. See embedding.py for Banking77."""

import numpy as np
from embedding import banking77
from measure import fashion, table
from scipy.spatial import KDTree
from sklearn.metrics import normalized_mutual_info_score

from projector_export import export


def inputs():
    from huggingface_hub import hf_hub_download

    images, labels = fashion()
    yield "Fashion-MNIST", images, {"labels": labels}
    yield "`mnist-5k`", "mnist-5k", {}
    texts, intents, _ = banking77()
    yield "Banking77, MiniLM", list(texts), {"labels": {"label": intents}}
    weights = hf_hub_download("distilbert/distilgpt2", "model.safetensors")
    yield "GPT-2's tokens", weights, {"key": "wte", "metric": "cosine"}


def recalls(points, true):
    drawn = KDTree(points).query(points, 31, workers=-1)[1][:, 1:]
    return " / ".join(f"{(true[:, :k, None] == drawn[:, None, :k]).any(axis=2).mean():.3f}" for k in (1, 5, 15, 30))


def evenness(points):
    """1 for points strewn at random, and less where they huddle in dozens."""
    distances = KDTree(points).query(points[::5], 101)[0]
    return np.median(distances[:, 12] / distances[:, 100]) / np.sqrt(11.67 / 100)


def run(scratch):
    columns = ("recall at 1 / 5 / 15 / 30", "trustworthiness", "global structure", "evenness", "clusters' NMI")
    row = table("Refinement", "data", "layout", *columns)
    for name, source, options in inputs():
        for refine in False, True:
            exported = export(source, refine=refine, logdir=scratch, name="run", **options)
            classes = exported.labels.get(exported.class_column)
            agreement = (
                "" if classes is None else f"{normalized_mutual_info_score(classes, exported.derived['cluster']):.2f}"
            )
            for layout, points in exported.layouts.items():
                scores = (f"{exported.scores[layout][score]:.3f}" for score in ("trustworthiness", "global_structure"))
                title = f"{layout}, {'refined' if refine else 'textbook'}"
                row(name, title, recalls(points, exported.graph.indices), *scores, f"{evenness(points):.2f}", agreement)
