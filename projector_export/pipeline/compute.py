"""From a dataset to a run in memory."""

from concurrent.futures import Future
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..analysis.needs import require_room
from ..analysis.result import Analysis
from ..core.dataset import Dataset
from ..core.items import Items
from ..core.progress import log
from ..core.settings import Settings
from ..core.vectors import Array, Rows, Vectors
from ..outputs.projector.limits import NORMALISED_COLUMNS
from ..outputs.projector.view import View, plan_view
from ..pca.centring import Centring
from ..pca.model import PCA
from ..pca.reduction import centring_for, components_kept, fit_dataset, require_matching_basis
from ..run import fingerprints
from ..run.reference import Placed
from ..run.run import Run
from ..run.sprite import build_sprite
from ..sources.coordinates import shown_coordinates
from .shown import Shown

if TYPE_CHECKING:
    from ..analysis.analyse import Neighborhoods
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

    shown = Shown.of(dataset, settings)
    given_layouts = shown_coordinates(dataset, shown.rows)
    if is_analysed := bool(settings.layout_names or given_layouts or reference):
        require_room(shown.vectors, settings, path, has_thumbnails=bool(dataset.thumbnails))
        shown = shown.fetched()
    sprite, sheet = build_sprite(dataset.thumbnails, shown.places) if dataset.thumbnails else (None, b"")
    placed = Placed.on(reference, shown.vectors, shown.texts, settings.seed) if reference else None
    continuation = _continuation(path, shown) if is_step else None
    neighborhoods = _neighborhoods(shown, centring, settings, continuation) if is_analysed else None

    log.info("Projecting through the basis" if basis else "Computing the SVD")
    tensorflow.result()
    pca = basis or fit_dataset(dataset, centring, settings, at_least=NORMALISED_COLUMNS)
    kept = components_kept(pca, settings)
    reduced, errors = (values.astype(np.float32) for values in pca.project(shown.vectors, kept))
    if continuation and not basis:
        pca, reduced = continuation.aligned(pca, reduced)
    given_layouts = placed.layouts if placed else given_layouts
    analysis = neighborhoods.analyse(reduced, given_layouts) if neighborhoods else Analysis()
    del neighborhoods

    run = Run(
        path=path,
        items=_items(shown, reduced, errors, analysis),
        settings=asdict(settings) | {"metric": pca.metric, "layouts": settings.layout_names, "basis": bool(basis)},
        total_rows=total_rows,
        dropped_rows=dataset.dropped_rows,
        pca=pca.first(kept),
        id_column=dataset.id_column,
        class_column=shown.class_column,
        sprite=sprite,
        scores=analysis.scores,
        measures=analysis.measures,
    )
    run = placed.added_to(run) if placed else run

    def widened(sample: Rows, count: int) -> Array:
        wide = basis or fit_dataset(dataset, centring, settings, at_least=count)
        return wide.project(shown.vectors.take(sample))[0]

    # A second, wider SVD would hold up each step of a series, and would be a sparse export's peak of memory.
    may_widen = not continuation and shown.vectors.sparse is None
    view = plan_view(run, widened if may_widen else None, dataset.thumbnails, shown.places)
    measures = {"projector": view.measures} | (continuation.measures(run, shown.vectors) if continuation else {})
    sheets = ({sprite.file: sheet} if sprite else {}) | (placed.sheets if placed else {})
    return Draft(replace(run, measures=run.measures | measures), sheets, shown.vectors, view, continuation)


def _continuation(path: Path, shown: Shown) -> "Continuation | None":
    from ..run.continuation import Continuation

    return Continuation.of(path, shown.side)


def _neighborhoods(
    shown: Shown, centring: Centring, settings: Settings, continuation: "Continuation | None"
) -> "Neighborhoods":
    from ..analysis.analyse import Neighborhoods

    return Neighborhoods(
        shown.vectors,
        centring,
        shown.classes,
        settings,
        shown.labels,
        rows=shown.rows,
        text_column=shown.dataset.recipe.text_column,
        starts=continuation.starts if continuation else None,
    )


def _items(shown: Shown, reduced: Array, errors: Array, analysis: Analysis) -> Items:
    return Items.of(
        row=shown.rows,
        fingerprint=fingerprints.of_vectors(shown.vectors),
        labels=shown.labels,
        derived={"reconstruction_error": errors, **analysis.derived},
        layouts=analysis.layouts,
        reduced=reduced,
        graph=vars(analysis.graph) if analysis.graph else {},
    )
