"""`--against`: new items placed on the map of a known run, which the new run keeps a copy of."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis.layouts import leading_columns
from ..core.columns import Columns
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
class Placed:
    reference: Run
    placement: "Placement"
    # The reference's sprite, by the name that the new run gives it.
    sheets: dict[str, bytes]

    @classmethod
    def on(cls, run: Run, vectors: Vectors, texts: Array | None, seed: int) -> "Placed":
        try:
            files = [run.sprite.file] if run.sprite else []
            sheets = {folder.REFERENCE_PREFIX + file: (run.path / run.version / file).read_bytes() for file in files}
        except OSError as error:
            raise folder.damaged_error(run.path, error) from error
        return cls(run, _placement(run, vectors, texts, seed), sheets)

    @property
    def layouts(self) -> Columns:
        return self.placement.layouts

    def added_to(self, run: Run) -> Run:
        """With all that drawing the reference takes, so that the run stays whole when that one is replaced or moved."""
        known = self.reference
        description = {
            "name": known.name,
            "id_column": known.id_column,
            "class_column": known.class_column,
            "sprite": known.sprite and asdict(known.sprite),
        }
        return replace(
            run,
            items=run.items.joined(Items.of(derived=self.placement.derived, known=vars(self.placement.known))),
            reference=Items.of(
                row=known.rows,
                labels=known.labels,
                derived=known.derived,
                layouts=known.layouts,
                reduced=leading_columns(known.reduced, 3),
            ),
            # How the reference's layouts were made holds for this run's too.
            settings=run.settings | {name: known.settings.get(name) for name in ("layouts", "refine")},
            measures=run.measures | {"reference": description},
        )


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


def _placement(run: Run, vectors: Vectors, texts: Array | None, seed: int) -> "Placement":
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
