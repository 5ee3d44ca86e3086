"""From a dataset to a run in memory."""

from concurrent.futures import Future
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis.result import Analysis
from ..core.classes import Classes, choose_class_column, fair_sample
from ..core.dataset import Dataset
from ..core.items import Items
from ..core.join import Side
from ..core.progress import log
from ..core.settings import Settings
from ..core.vectors import Array, ArrayVectors, Rows, Vectors
from ..outputs.projector.limits import NORMALISED_COLUMNS
from ..outputs.projector.view import View, plan_view
from ..pca.model import PCA
from ..pca.reduction import centring_for, components_kept, fit_dataset, require_matching_basis
from ..run import fingerprints
from ..run.reference import KnownMap, placed_on
from ..run.run import Run
from ..run.sprite import build_sprite
from ..sources.coordinates import shown_coordinates

if TYPE_CHECKING:
    from ..run.continuation import Continuation


@dataclass(frozen=True)
class Draft:
    """A run that is not on disk yet, with what only its files will hold."""

    run: Run
    # File name to content.
    sheets: dict[str, bytes]
    vectors: Vectors
    view: View
    continuation: "Continuation | None"


def compute(
    dataset: Dataset,
    settings: Settings,
    path: Path,
    tensorflow: Future[Any],
    *,
    basis: PCA | None,
    reference: Run | None,
    is_step: bool,
) -> Draft:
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
    if not points.local and (settings.layout_names or given_layouts or reference):
        points = ArrayVectors(np.concatenate(list(points.blocks())))
    known_map = KnownMap.of(reference) if reference else None
    placement = (
        placed_on(reference, points, labels.get(dataset.recipe.text_column or ""), settings.seed) if reference else None
    )
    given_layouts = placement.layouts if placement else given_layouts
    continuation = None
    if is_step:
        from ..run.continuation import Continuation

        all_rows = total_rows + len(dataset.dropped_rows)
        continuation = Continuation.of(path, Side("new step", labels, len(rows), dataset.id_column, rows, all_rows))
    neighborhoods = None
    if settings.layout_names or given_layouts:
        from ..analysis.analyse import Neighborhoods

        shown_classes = None if classes is None else Classes.of(classes[shown])
        neighborhoods = Neighborhoods(
            points,
            centring,
            shown_classes,
            settings,
            labels,
            rows=rows,
            text_column=dataset.recipe.text_column,
            starts=continuation.starts if continuation else None,
        )

    log.info("Projecting through the basis" if basis else "Computing the SVD")
    tensorflow.result()
    pca = basis or fit_dataset(dataset, centring, settings, at_least=NORMALISED_COLUMNS)
    kept = components_kept(pca, settings)
    reduced, errors = (values.astype(np.float32) for values in pca.project(points, kept))
    if continuation and not basis:
        pca, reduced = continuation.aligned(pca, reduced)
    analysis = neighborhoods.analyse(reduced, given_layouts) if neighborhoods else Analysis()
    del neighborhoods

    run = Run(
        path=path,
        items=Items.of(
            row=rows,
            fingerprint=fingerprints.of_vectors(points),
            labels=labels,
            derived={"reconstruction_error": errors, **analysis.derived, **(placement.derived if placement else {})},
            layouts=analysis.layouts,
            reduced=reduced,
            graph=vars(analysis.graph) if analysis.graph else {},
            known=vars(placement.known) if placement else {},
        ),
        reference=known_map.items if known_map else None,
        settings=asdict(settings)
        | {"metric": pca.metric, "layouts": settings.layout_names, "basis": bool(basis)}
        | (known_map.settings if known_map else {}),
        total_rows=total_rows,
        dropped_rows=dataset.dropped_rows,
        pca=pca.first(kept),
        id_column=dataset.id_column,
        class_column=class_column,
        sprite=sprite,
        scores=analysis.scores,
        measures=analysis.measures | ({"reference": known_map.description} if known_map else {}),
    )
    sheets = ({sprite.file: sprite_image} if sprite else {}) | (known_map.sheets if known_map else {})
    if continuation:
        run = replace(run, measures=run.measures | continuation.measures(run, points))

    def widened(sample: Rows, count: int) -> Array:
        return (basis or fit_dataset(dataset, centring, settings, at_least=count)).project(points.take(sample))[0]

    view = plan_view(run, None if continuation else widened, dataset.thumbnails, shown)
    run = replace(run, measures=run.measures | {"projector": view.measures})
    return Draft(run, sheets, points, view, continuation)
