"""What a reader is asked to do."""

from dataclasses import dataclass, field

from ..core.errors import InputError
from ..core.progress import log
from ..core.recipe import PIXELS, Recipe
from .inputs import InputFiles
from .options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class Request(ReadOptions):
    """The user's options, and what the caller knows besides."""

    labelled: bool = True
    # Whether a reader that could stream may decode a small file at once.
    eager: bool = True
    quiet: bool = False
    # The plain names of columns that identify items: never features, and a sign of a header.
    id_names: frozenset[str] = frozenset()
    # How an earlier source was read, if this one must be read the same way.
    recipe: Recipe | None = None
    # Readers add each file here before they open it.
    inputs: InputFiles = field(default_factory=InputFiles)

    @property
    def embeds(self) -> bool:
        """Whether the user asked for a model, so that any vectors in the source are passed over."""
        return self.model not in (None, PIXELS)

    def report(self, message: str) -> None:
        """Tell of a choice made for the user. As a warning, it shows in Python too."""
        if not self.quiet:
            log.warning("%s", message)

    def bad_row(self, origin: object, row: int, fault: str) -> None:
        """Stop, unless bad rows are to be dropped: then the reader leaves NaN in the row and goes on."""
        if not self.drop_bad_rows:
            raise InputError(
                f"Row {row} of {origin}, counting from 0, {fault}. Fix it, or leave such rows out with --drop-bad-rows."
            )
