"""What the analysis gives. It is empty for a run without layouts."""

from dataclasses import dataclass, field

from ..dataset import Columns
from ..vectors import Array
from .graph import Graph


@dataclass(frozen=True)
class Analysis:
    graph: Graph | None = None
    layouts: dict[str, Array] = field(default_factory=dict)
    scores: dict[str, dict[str, float]] = field(default_factory=dict)
    point_scores: Columns = field(default_factory=dict)
    true_label_agreement: float | None = None
