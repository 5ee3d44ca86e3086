"""What the analysis gives. It is empty for a run without layouts."""

from dataclasses import dataclass, field
from typing import Any

from ..core.columns import Columns
from ..core.vectors import Array
from .graph import Graph


@dataclass(frozen=True)
class Analysis:
    graph: Graph | None = None
    layouts: dict[str, Array] = field(default_factory=dict)
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    derived: Columns = field(default_factory=dict)
    measures: dict[str, Any] = field(default_factory=dict)
