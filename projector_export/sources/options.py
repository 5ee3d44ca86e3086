"""How to read a source. `--help` imports this module, so it imports nothing heavy."""

from dataclasses import dataclass

from ..options import option


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    key: str | None = option(None, "the array or tensor to use, in a file that holds several", metavar="NAME")
    drop_bad_rows: bool = option(False, "leave out and report bad rows instead of stopping at them")
