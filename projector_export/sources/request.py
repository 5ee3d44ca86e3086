"""What a reader is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.errors import InputError
from ..core.progress import log
from .options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class Request(ReadOptions):
    """The user's options, and what the caller knows besides."""

    labelled: bool = True
    # Whether a reader that could stream may decode a small file at once.
    eager: bool = True
    quiet: bool = False
    # The columns that were a data frame's index.
    index_columns: Sequence[str] = ()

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
