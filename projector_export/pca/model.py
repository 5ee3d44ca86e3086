"""A fitted PCA. Using one needs no TensorFlow."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.recipe import Recipe
from ..core.vectors import Array, Vectors
from .centring import Centring, require_float32_range
from .sparse import Centred


@dataclass(frozen=True, eq=False, repr=False)
class PCA:
    """The top of the SVD of the centred vectors, in scikit-learn's vocabulary."""

    mean: Array
    components: Array  # (k, features)
    singular_values: Array
    # The sum of all squared singular values, the dropped ones too.
    total_squares: float
    n_samples: int
    metric: str = "euclidean"
    # Each feature's standard deviation, if the features were standardised.
    scale: Array | None = None
    recipe: Recipe = field(default_factory=Recipe)

    def __repr__(self) -> str:
        kept = self.explained_variance_ratio.sum()
        return f"<PCA: {len(self.components)} components of {len(self.mean)} features, {kept:.1%} of the variance>"

    @property
    def explained_variance(self) -> Array:
        return self.singular_values**2 / (self.n_samples - 1)

    @property
    def explained_variance_ratio(self) -> Array:
        return self.singular_values**2 / self.total_squares

    @property
    def centring(self) -> Centring:
        return Centring(self.mean, self.scale, self.metric == "cosine")

    def transform(self, vectors: Any) -> Array:
        """The scores of `vectors`, given in any form that `fit_pca` takes. For the fitted rows this is U·Σ."""
        from ..encode.dataset import embed_dataset
        from ..sources.options import ReadOptions
        from ..sources.read import read_vectors

        dataset = self.as_fitted(read_vectors(vectors, options=ReadOptions(), recipe=self.recipe, embed=embed_dataset))
        # A text that has no vector, such as an empty one, keeps its row.
        reduced = self.project(dataset.vectors)[0]
        return np.insert(reduced, dataset.dropped_rows - np.arange(len(dataset.dropped_rows)), np.nan, axis=0)

    def as_fitted(self, dataset: Dataset) -> Dataset:
        """A dataset that was read by this PCA's recipe, with its pixels on the scale of the fitted ones."""
        from ..sources.rescaling import as_fitted

        self.require_features(dataset.vectors.shape[1])
        variance = (
            self.total_squares / self.n_samples / len(self.mean) if self.scale is None else np.mean(self.scale**2)
        )
        return as_fitted(dataset, self.recipe, float(np.sqrt(np.mean(self.mean**2) + variance)))

    def inverse_transform(self, scores: Any) -> Array:
        """The flat vectors that `scores` stand for; under the cosine metric, at about unit length."""
        scores = np.asarray(scores)
        if scores.shape[-1:] != self.components.shape[:1]:
            raise InputError(f"Scores need {len(self.components)} columns; these have shape {scores.shape}.")
        return scores @ self.components * (1 if self.scale is None else self.scale) + self.mean

    def project(self, vectors: Vectors, kept: int | None = None) -> tuple[Array, Array]:
        """Each row's scores, and its distance from what its first `kept` scores reconstruct."""
        self.require_features(vectors.shape[1])
        # float32 is twice as fast, and serves unless it would drown the smallest component.
        spread = self.singular_values / np.sqrt(self.n_samples)
        ordinary = 1e-12 < spread[0] < 1e12 and spread[-1] > 1e-2 * spread[0]
        components = self.components.astype(np.float32 if ordinary else np.float64)
        centring = self.centring

        def project_block(block: Array) -> list[tuple[Array, Array]]:
            centred = centring(block, components.dtype)
            with np.errstate(over="ignore", invalid="ignore"):
                scores = centred @ components.T
                centred -= scores[:, :kept] @ components[:kept]
                return [(scores, np.sqrt(np.einsum("ij,ij->i", centred, centred)))]

        if vectors.sparse is None:
            parts = vectors.fold(project_block, list.__add__, "Projecting")
        else:
            parts = [Centred.of(vectors.sparse, centring).project(self.components, kept)]
        scores, errors = map(np.concatenate, zip(*parts, strict=True))
        if not np.isfinite(errors).all():
            vectors.require_finite()
            require_float32_range(np.inf)
        return scores, errors

    def require_features(self, features: int) -> None:
        if features != len(self.mean):
            raise InputError(
                f"This PCA was fitted to {len(self.mean):,} features, but the vectors have {features:,}. "
                "Give rows with the same features, or fit a new PCA."
            )

    def top_features(self, count: int = 5) -> list[list[tuple[str, float]]]:
        """For each component, the features that weigh most in it, as (name, weight)."""
        names = self.recipe.feature_names
        return [
            [(names[i] if names else str(i), float(weights[i])) for i in np.argsort(-np.abs(weights))[:count]]
            for weights in self.components
        ]

    def component_image(self, number: int) -> Array:
        """A component of images, as (height, width) or (height, width, 3). 0.5 is no weight."""
        weights = self.components[number].reshape(self.recipe.image_shape or (1, -1))
        if weights.ndim == 3:
            weights = weights if weights.shape[2] <= 4 else np.moveaxis(weights, 0, 2)
            weights = weights[..., :3] if weights.shape[2] >= 3 else weights[..., 0]
        return 0.5 + weights / (2 * np.abs(weights).max() or 1)

    def first(self, count: int) -> "PCA":
        return replace(self, components=self.components[:count], singular_values=self.singular_values[:count])


def count_for_share(squares: Array, share_of_total: float) -> int:
    """How many of the leading `squares` it takes to reach the sum, or all of them."""
    return min(int(np.searchsorted(np.cumsum(squares), share_of_total)) + 1, len(squares))
