"""`export` and `fit_pca`: the stages, in order."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from functools import partial
from typing import Any

import numpy as np

from .analysis.result import Analysis
from .classes import Classes, choose_class_column, fair_sample
from .coordinates import read_coordinates
from .errors import InputError
from .logdir.folder import run_folder, safe_name
from .logdir.publish import publish, require_publishable
from .logdir.run import Run
from .logdir.sprite import build_sprite
from .logdir.store import load
from .logdir.viewer import NORMALISED_COLUMNS
from .pca.model import PCA
from .progress import log
from .reduction import centring_for, components_kept, fit_dataset, require_matching_basis, start_tensorflow
from .settings import Settings
from .sources.options import ReadOptions
from .sources.read import read_dataset, read_vectors
from .vectors import ArrayVectors


def export(
    source: Any,
    *,
    labels: Any = None,
    images: Any = None,
    logdir: str | os.PathLike[str] = "logs",
    name: str | None = None,
    components: int | float | None = None,
    metric: str | None = None,
    layouts: str | Sequence[str] | None = None,
    coordinates: Mapping[str, Any] | None = None,
    basis: Run | PCA | str | os.PathLike[str] | None = None,
    **options: Any,
) -> Run:
    """Reduce `source`, and write the run LOGDIR/NAME for TensorBoard.

    `source`, `labels` and `images` are arrays, tables or paths. `coordinates` names layouts computed
    elsewhere, and `basis` is an earlier run whose PCA to use. Every other option of the `export`
    command is a keyword too, such as `standardize`, `max_points` or `seed`.

    Raises InputError, before anything is written, if the input is bad.
    """
    settings, read_options = _split(options | {"components": components, "metric": metric, "layouts": layouts})
    if name is not None:
        require_publishable(run_folder(logdir, name))
    if basis is not None and not isinstance(basis, PCA):
        basis = (basis if isinstance(basis, Run) else load(basis)).pca
    if analysed := bool(settings.layout_names or coordinates):
        # Before TensorFlow's thread starts: two threads that load SciPy and its libraries can deadlock.
        from .analysis.analyse import Neighborhoods
    tensorflow = start_tensorflow()

    dataset = read_dataset(source, labels, images, options=read_options)
    path = run_folder(logdir, name or safe_name(dataset.name))
    require_publishable(path)
    total_rows, features = dataset.vectors.shape
    log.info("Reading %s rows of %s features", f"{total_rows:,}", f"{features:,}")
    if basis:
        require_matching_basis(basis, dataset, settings)
    centring = basis.centring if basis else centring_for(dataset, settings)

    class_column = choose_class_column(dataset.labels, settings.class_column)
    classes = None if class_column is None else dataset.labels[class_column]
    shown = fair_sample(total_rows, settings.max_points, classes, settings.seed)
    rows = dataset.source_rows()[shown]
    given_layouts = read_coordinates(coordinates or {}, dataset, rows, settings.layout_names)
    sprite, sprite_image = build_sprite(dataset.thumbnails, shown) if dataset.thumbnails else (None, b"")

    points = dataset.vectors.take(shown)
    neighborhoods = None
    if analysed:
        if not points.local:
            points = ArrayVectors(np.concatenate(list(points.blocks())))
        shown_classes = None if classes is None else Classes.of(classes[shown])
        neighborhoods = Neighborhoods(points, centring, shown_classes, settings)

    log.info("Projecting through the basis" if basis else "Computing the SVD")
    tensorflow.result()
    pca = basis or fit_dataset(dataset, centring, settings, at_least=NORMALISED_COLUMNS)
    kept = components_kept(pca, settings)
    pca_scores, errors = (values.astype(np.float32) for values in pca.project(points, kept))
    analysis = neighborhoods.analyse(pca_scores, given_layouts) if neighborhoods else Analysis()
    del neighborhoods

    run = Run(
        path=path,
        settings=asdict(settings) | {"metric": pca.metric, "layouts": settings.layout_names, "basis": bool(basis)},
        total_rows=total_rows,
        dropped_rows=dataset.dropped_rows,
        image_shape=dataset.image_shape,
        pca=pca.first(kept),
        rows=rows,
        pca_scores=pca_scores,
        labels={column: values[shown] for column, values in dataset.labels.items()},
        class_column=class_column,
        sprite=sprite,
        graph=analysis.graph,
        layouts=analysis.layouts,
        scores=analysis.scores,
        point_scores={"reconstruction_error": errors, **analysis.point_scores},
        true_label_agreement=analysis.true_label_agreement,
    )
    from .logdir.checkpoint import write_events
    from .logdir.write import write_version

    return replace(run, version=publish(path, partial(write_version, run, sprite_image), write_events))


def fit_pca(
    vectors: Any,
    components: int | float | None = None,
    *,
    metric: str | None = None,
    standardize: bool = False,
    seed: int = 0,
) -> PCA:
    """The PCA of `vectors`, given in any form that `export` takes.

    `components` is a count, or a share of the variance. The default is 50, or as many as the data gives.
    """
    settings = Settings(components=components, metric=metric, standardize=standardize, seed=seed, layouts="none")
    tensorflow = start_tensorflow()
    dataset = read_vectors(vectors, options=ReadOptions())
    centring = centring_for(dataset, settings)
    tensorflow.result()
    return fit_dataset(dataset, centring, settings)


def _split(options: dict[str, Any]) -> tuple[Settings, ReadOptions]:
    for_settings, for_reading = ({field.name for field in fields(kind)} for kind in (Settings, ReadOptions))
    if unknown := options.keys() - for_settings - for_reading:
        known = ", ".join(sorted(for_settings | for_reading))
        raise InputError(f"export() has no option {min(unknown)!r}. Its options are: {known}.")
    return (
        Settings(**{name: options[name] for name in options.keys() & for_settings}),
        ReadOptions(**{name: options[name] for name in options.keys() & for_reading}),
    )
