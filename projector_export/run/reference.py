"""`--against`: new items placed on the map of a known run, which the new run keeps a copy of."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..analysis.layouts import leading_columns
from ..core.errors import InputError
from ..core.items import Items
from ..core.progress import log
from ..core.settings import Settings
from ..core.vectors import Array, Vectors
from . import folder
from .run import Run

if TYPE_CHECKING:
    from ..analysis.placement import Placement


@dataclass(frozen=True)
class KnownMap:
    """All that drawing the reference takes, so that the new run stays whole when that one is replaced or moved."""

    items: Items
    description: dict[str, Any]
    # How its layouts were made, which holds for the new run too.
    settings: dict[str, Any]
    # File name to content.
    sheets: dict[str, bytes]

    @classmethod
    def of(cls, run: Run) -> "KnownMap":
        items = Items.of(
            row=run.rows,
            labels=run.labels,
            derived=run.derived,
            layouts=run.layouts,
            reduced=leading_columns(run.reduced, 3),
        )
        description = {
            "name": run.name,
            "id_column": run.id_column,
            "class_column": run.class_column,
            "sprite": run.sprite and asdict(run.sprite),
        }
        try:
            files = [run.sprite.file] if run.sprite else []
            sheets = {folder.REFERENCE_PREFIX + file: (run.path / run.version / file).read_bytes() for file in files}
        except OSError as error:
            raise folder.damaged_error(run.path, error) from error
        return cls(items, description, {name: run.settings.get(name) for name in ("layouts", "refine")}, sheets)


def settings_against(reference: Run, settings: Settings, path: Path | None, *, has_own_axes: bool) -> Settings:
    """Refuse what cannot go with --against, before any work is done."""
    reference.original_vectors()
    if has_own_axes or settings.layouts is not None:
        raise InputError(
            "--against brings that run's PCA and layouts, which do not move. "
            "Leave out --basis, --layouts and --coordinates."
        )
    if path and path.resolve() == reference.path.resolve():
        raise InputError(f"The new run would replace {path}, which it is to be placed on. Choose another --name.")
    return replace(settings, layouts="none", dimensions=reference.settings["dimensions"])


def placed_on(run: Run, vectors: Vectors, texts: Array | None, seed: int) -> "Placement":
    from ..analysis.placement import Reference, place

    log.info("Placing %s items among the %s of %s", f"{vectors.shape[0]:,}", f"{len(run.rows):,}", run.path)
    if len(run.rows) < run.total_rows:
        log.warning(
            "%s shows a sample of its %s items, so novelty and copies are judged against that sample.",
            run.path,
            f"{run.total_rows:,}",
        )
    reference = Reference(
        vectors=run.original_vectors(),
        centring=run.pca.centring,
        graph=run.graph,
        layouts=run.layouts,
        rows=run.rows,
        texts=run.labels.get(run.pca.recipe.text_column or ""),
    )
    return place(vectors, reference, texts=texts, seed=seed)
