"""`export` and `fit_pca`: the stages, in order."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .analysis.result import Analysis
from .core.classes import Classes, choose_class_column, fair_sample
from .core.dataset import Dataset
from .core.errors import InputError
from .core.items import Items
from .core.progress import log
from .core.settings import Settings
from .core.vectors import ArrayVectors, Vectors
from .encode.dataset import embed_dataset
from .outputs.projector.limits import NORMALISED_COLUMNS
from .pca.model import PCA
from .pca.reduction import centring_for, components_kept, fit_dataset, require_matching_basis, start_tensorflow
from .run import fingerprints, originals
from .run.folder import run_folder, safe_name
from .run.naming import default_folder, holds_other_source
from .run.origin import Origin
from .run.publish import publish, require_publishable
from .run.run import Run
from .run.sprite import build_sprite
from .run.store import as_run, save
from .sources.coordinates import require_layout_names, shown_coordinates
from .sources.inputs import InputFiles
from .sources.options import ReadOptions
from .sources.read import read_dataset, read_vectors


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
    require_layout_names(list(coordinates or {}), settings.layout_names)
    if name is not None:
        require_publishable(run_folder(logdir, name))
    if basis is not None and not isinstance(basis, PCA):
        basis = as_run(basis).pca
    if settings.layout_names or coordinates:
        # Before TensorFlow's thread starts: two threads that load SciPy and its libraries can deadlock.
        import_module(".analysis.analyse", __package__)
    tensorflow = start_tensorflow()

    inputs = InputFiles()
    with inputs.blamed():
        recipe = basis.recipe if basis else None
        dataset = read_dataset(
            source,
            labels,
            images,
            options=read_options,
            coordinates=coordinates,
            recipe=recipe,
            inputs=inputs,
            embed=embed_dataset,
        )
        path = run_folder(logdir, name or safe_name(dataset.name))
        require_publishable(path)
        draft = _compute(dataset, settings, basis, path, tensorflow)
        origin = Origin.of(source, dataset.vectors, inputs, path.parent)
        while True:
            if name is None:
                path = default_folder(path.parent, dataset.name, source, draft.run, origin)
            with suppress(_Taken):
                run = _publish(draft, path, origin, inputs, replaces_any=name is not None)
                break
    if name is None and run.path.name != safe_name(dataset.name):
        log.warning("%s holds another source's run, so this one is %s.", path.with_name(safe_name(dataset.name)), path)
    return run


@dataclass(frozen=True)
class _Draft:
    """A run that is not on disk yet, with what only its files will hold."""

    run: Run
    sprite_image: bytes
    vectors: Vectors


class _Taken(Exception):
    """An export of another source took the name while this one waited for the lock."""


def _compute(dataset: Dataset, settings: Settings, basis: PCA | None, path: Path, tensorflow: Future[Any]) -> _Draft:
    total_rows, features = dataset.vectors.shape
    log.info("Reading %s rows of %s features", f"{total_rows:,}", f"{features:,}")
    if basis:
        dataset = basis.as_fitted(dataset)
        require_matching_basis(basis, dataset, settings)
    centring = basis.centring if basis else centring_for(dataset, settings)

    class_column = choose_class_column(dataset.labels, settings.class_column)
    classes = None if class_column is None else dataset.labels[class_column]
    shown = fair_sample(total_rows, settings.max_points, classes, settings.seed)
    rows = dataset.source_rows()[shown]
    given_layouts = shown_coordinates(dataset, rows)
    sprite, sprite_image = build_sprite(dataset.thumbnails, shown) if dataset.thumbnails else (None, b"")

    points = dataset.vectors.take(shown)
    labels = {column: values[shown] for column, values in dataset.labels.items()}
    neighborhoods = None
    if settings.layout_names or given_layouts:
        from .analysis.analyse import Neighborhoods

        if not points.local:
            points = ArrayVectors(np.concatenate(list(points.blocks())))
        shown_classes = None if classes is None else Classes.of(classes[shown])
        neighborhoods = Neighborhoods(points, centring, shown_classes, settings, labels)

    log.info("Projecting through the basis" if basis else "Computing the SVD")
    tensorflow.result()
    pca = basis or fit_dataset(dataset, centring, settings, at_least=NORMALISED_COLUMNS)
    kept = components_kept(pca, settings)
    reduced, errors = (values.astype(np.float32) for values in pca.project(points, kept))
    analysis = neighborhoods.analyse(reduced, given_layouts) if neighborhoods else Analysis()
    del neighborhoods

    run = Run(
        path=path,
        items=Items.of(
            row=rows,
            fingerprint=fingerprints.of_vectors(points),
            labels=labels,
            derived={"reconstruction_error": errors, **analysis.derived},
            layouts=analysis.layouts,
            reduced=reduced,
            graph=vars(analysis.graph) if analysis.graph else {},
        ),
        settings=asdict(settings) | {"metric": pca.metric, "layouts": settings.layout_names, "basis": bool(basis)},
        total_rows=total_rows,
        dropped_rows=dataset.dropped_rows,
        pca=pca.first(kept),
        id_column=dataset.id_column,
        class_column=class_column,
        sprite=sprite,
        scores=analysis.scores,
        measures=analysis.measures,
    )
    return _Draft(run, sprite_image, points)


def _publish(draft: _Draft, path: Path, origin: Origin, inputs: InputFiles, *, replaces_any: bool) -> Run:
    from .outputs.projector.checkpoint import write_events
    from .outputs.projector.write import write_projector_files

    run = replace(draft.run, path=path)

    def write_version(into: Path) -> str:
        if not replaces_any and holds_other_source(path, run, origin):
            raise _Taken
        version = save(run, draft.sprite_image, into)
        origin.write(into)
        if run.graph:
            originals.write(draft.vectors, run.pca.centring, run.graph, into)
        write_projector_files(replace(run, version=version), into)
        inputs.require_unchanged()
        return version

    return replace(run, version=publish(path, write_version, write_events))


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
    dataset = read_vectors(vectors, options=ReadOptions(), embed=embed_dataset)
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
