"""What embedding gives."""

from dataclasses import dataclass, field

from ..core.vectors import Array, Rows


@dataclass(frozen=True, kw_only=True, eq=False)
class Embedded:
    # One float32 row for each input. A skipped input's row is zeros.
    vectors: Array
    # A name or a folder that loads the same model again.
    model: str
    # Of the model's files: it changes when they do.
    fingerprint: str
    metric: str
    # The rows that have no vector, by a cause that ends the sentence "3 texts are ...". No entry is empty.
    skipped: dict[str, Rows] = field(default_factory=dict)
