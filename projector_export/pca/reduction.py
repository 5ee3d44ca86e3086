"""From settings to a fitted PCA."""

import importlib
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.settings import DEFAULT_COMPONENTS, Settings
from ..core.threads import in_background
from .centring import Centring, measure_centring
from .model import PCA, count_for_share


def start_tensorflow() -> Future[Any]:
    """Importing it takes seconds, which reading the data can share."""
    return in_background(importlib.import_module, "tensorflow")


def centring_for(dataset: Dataset, settings: Settings) -> Centring:
    """The first pass over the data. It needs no TensorFlow, and finds most bad input."""
    rows, features = dataset.vectors.shape
    if rows < 2 or features < 1:
        raise InputError(
            f"The vectors have shape {rows} x {features}. A PCA needs at least two rows of at least one feature."
        )
    if settings.components is not None and settings.components > _most_components(dataset):
        raise InputError(
            f"--components is {settings.components}, but {rows:,} centred rows of {features:,} features give at "
            f"most {_most_components(dataset)}. Ask for fewer, or leave it out."
        )
    metric = settings.metric or ("euclidean" if settings.standardize else dataset.metric)
    return measure_centring(dataset.vectors, cosine=metric == "cosine", standardize=settings.standardize)


def fit_dataset(dataset: Dataset, centring: Centring, settings: Settings, at_least: int = 1) -> PCA:
    """The components that the settings ask for, and more up to `at_least` if the data has them."""
    from .fit import fit

    asked = 1 if settings.variance_share else int(settings.components or DEFAULT_COMPONENTS)
    count = min(max(asked, at_least), _most_components(dataset))
    pca = fit(dataset.vectors, centring, count=count, share=settings.variance_share, seed=settings.seed)
    return replace(pca, recipe=dataset.recipe)


def components_kept(pca: PCA, settings: Settings) -> int:
    if settings.variance_share:
        return count_for_share(pca.explained_variance_ratio, settings.variance_share)
    return min(int(settings.components or len(pca.components)), len(pca.components))


def require_matching_basis(basis: PCA, dataset: Dataset, settings: Settings) -> None:
    if dataset.vectors.shape[0] < 2:
        raise InputError("The viewer needs at least two points. Give more rows.")
    if settings.metric not in (None, basis.metric) or (settings.standardize and basis.scale is None):
        raise InputError("The earlier run brings its own metric and scaling. Leave out --metric and --standardize.")
    share = basis.explained_variance_ratio.sum()
    if (settings.components or 0) > len(basis.components) or settings.variance_share > share:
        raise InputError(
            f"The basis has {len(basis.components)} components, with {share:.1%} of the variance. "
            "Ask for fewer --components, or leave it out."
        )


def _most_components(dataset: Dataset) -> int:
    rows, features = dataset.vectors.shape
    return min(rows - 1, features)
