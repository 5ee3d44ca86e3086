"""`export` and `fit_pca`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from importlib import import_module
from typing import Any

from ..core.errors import InputError
from ..core.settings import Settings
from ..encode.dataset import embed_dataset
from ..pca.model import PCA
from ..pca.reduction import centring_for, fit_dataset, start_tensorflow
from ..run.folder import run_folder, safe_name
from ..run.origin import Origin
from ..run.publish import require_publishable, require_writable
from ..run.reference import settings_against
from ..run.run import Run
from ..run.series import step_name
from ..run.store import as_run
from ..sources.coordinates import require_layout_names
from ..sources.inputs import InputFiles
from ..sources.options import ReadOptions
from ..sources.read import read_dataset, read_vectors
from .compute import compute
from .deliver import deliver, deliver_unnamed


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
    against: Run | str | os.PathLike[str] | None = None,
    step: int | None = None,
    **options: Any,
) -> Run:
    """Reduce `source`, and write the run LOGDIR/NAME for TensorBoard.

    `source`, `labels` and `images` are arrays, tables or paths. `coordinates` names layouts computed
    elsewhere, `basis` is an earlier run whose PCA to use, and `against` one on whose map to place the
    items. With `step` the run is NAME-step-003, one of a series.
    Every other option of the `export` command is a keyword too, such as `max_points` or `seed`.

    Raises InputError, before anything is written, if the input is bad.
    """
    settings, read_options = _split(options | {"components": components, "metric": metric, "layouts": layouts})
    require_layout_names(list(coordinates or {}), settings.layout_names)
    if step is not None:
        name = step_name(name, step)
    path = run_folder(logdir, "embedding" if name is None else name)
    # Now, since reading may mean a long time of embedding.
    if name is None:
        require_writable(path.parent)
    else:
        require_publishable(path)
    reference = None if against is None else as_run(against)
    if reference:
        settings = settings_against(
            reference, settings, path if name else None, has_own_axes=basis is not None or bool(coordinates)
        )
        basis = reference.pca
    if basis is not None and not isinstance(basis, PCA):
        basis = as_run(basis).pca
    is_step = step is not None and not reference
    if settings.layout_names or coordinates or reference or is_step:
        # Before TensorFlow's thread starts: two threads that load SciPy and its libraries can deadlock.
        import_module("..analysis.analyse", __package__)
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
        draft = compute(dataset, settings, path, tensorflow, basis=basis, reference=reference, is_step=is_step)
        origin = Origin.of(source, dataset.vectors, inputs, path.parent, is_placed=bool(reference))
        return deliver(draft, origin, inputs) if name else deliver_unnamed(draft, dataset.name, source, origin, inputs)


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
