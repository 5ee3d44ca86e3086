"""What every projection shares: its title, its axes and its orientation."""

import numpy as np

from ..core.vectors import Array

_TITLES = {"pca": "PCA", "umap": "UMAP", "tsne": "t-SNE"}


def title(projection: str) -> str:
    return _TITLES.get(projection, projection)


def leading_columns(scores: Array, count: int) -> Array:
    """The first `count` PCA scores, with zeros for any that the data cannot give."""
    return np.pad(scores[:, :count], [(0, 0), (0, max(count - scores.shape[1], 0))])


def turned_to(points: Array, target: Array) -> Array:
    """`points`, centred, then rotated or mirrored to lie as `target` does. Their distances do not change."""
    centred = points - points.mean(axis=0, dtype=np.float64)
    left, _, right = np.linalg.svd(centred.T @ target)
    return centred @ (left @ right)
