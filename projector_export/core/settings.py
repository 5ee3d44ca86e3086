"""The settings of an export. `--help` imports this module, so it imports nothing heavy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from numbers import Integral, Real
from typing import Any

from .errors import InputError
from .options import option

DEFAULT_COMPONENTS = 50
MAX_POINTS = 10_000_000
# Without layouts there is only the stock Projector to fill, which loads no more.
DEFAULT_POINTS, DEFAULT_POINTS_WITHOUT_LAYOUTS = 1_000_000, 100_000
MAX_NEIGHBORS = 500
METRICS = ("euclidean", "cosine")
LAYOUTS = ("umap", "tsne")


def count_or_share(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdecimal() else float(text)


def yes_or_no(text: str) -> bool | str:
    return {"yes": True, "no": False}.get(text.lower(), text)


@dataclass(frozen=True, kw_only=True)
class Settings:
    components: int | float | None = option(
        None,
        "how many to keep, or a share of the variance such as 0.95 (default: 50, or as many as the data gives)",
        parse=count_or_share,
        metavar="K",
    )
    metric: str | None = option(
        None,
        "cosine scales rows to unit length (default: cosine for words and tokens, else euclidean)",
        metavar="euclidean|cosine",
    )
    standardize: bool = option(False, "scale each feature to unit variance, for tables with mixed units")
    max_points: int = option(
        None,
        "hold a fair sample of this many rows; the SVD uses all (default: 1,000,000, or 100,000 with --layouts none)",
        parse=int,
        metavar="N",
    )
    class_column: str | None = option(
        None,
        "the label column to colour, sample and score by (default: the first that repeats)",
        metavar="NAME",
    )
    layouts: str | Sequence[str] | None = option(
        None, "layouts to compute; none also skips neighbours and scores (default: umap,tsne)", metavar="LIST"
    )
    refine: bool = option(
        True,
        "move the layouts' points a little, to keep more true neighbours; no gives the textbook layouts",
        parse=yes_or_no,
        metavar="yes|no",
    )
    dimensions: int = option(2, "dimensions of the layouts", parse=int, metavar="2|3")
    neighbors: int = option(30, "true neighbours to store for each point", parse=int, metavar="N")
    perplexity: float = option(10.0, "t-SNE's neighbourhood size", parse=float, metavar="P")
    tsne_steps: int | None = option(
        None, "t-SNE's optimisation steps (default: 400, or 600 with --refine no)", parse=int, metavar="N"
    )
    umap_neighbors: int = option(15, "UMAP's neighbourhood size", parse=int, metavar="N")
    umap_epochs: int | None = option(
        None, "UMAP's optimisation epochs (default: 80 to 375, more for few points)", parse=int, metavar="N"
    )
    min_dist: float = option(0.1, "how tightly UMAP packs points, 0 to 1", parse=float, metavar="D")
    seed: int = option(0, "seed for the sample, the SVD and the layouts", parse=int, metavar="N")

    def __post_init__(self) -> None:
        if self.max_points is None:
            default = DEFAULT_POINTS if self.layout_names else DEFAULT_POINTS_WITHOUT_LAYOUTS
            object.__setattr__(self, "max_points", default)
        components = self.components
        if components is not None and not (_within(components, Integral, 1) or self.variance_share):
            raise InputError(f"--components is {components!r}. Give a whole number from 1, or a share between 0 and 1.")
        if self.refine not in (True, False):
            raise InputError(f"--refine is {self.refine!r}. Give yes or no, or in Python True or False.")
        if self.metric not in (None, *METRICS):
            raise InputError(f"--metric is {self.metric!r}. Give euclidean or cosine.")
        for name, kind, low, high in (
            ("max_points", Integral, 2, MAX_POINTS),
            ("dimensions", Integral, 2, 3),
            ("neighbors", Integral, 15, MAX_NEIGHBORS),
            ("perplexity", Real, 1, MAX_NEIGHBORS // 3),
            ("tsne_steps", Integral, 50, 100_000),
            ("umap_neighbors", Integral, 2, MAX_NEIGHBORS),
            ("umap_epochs", Integral, 10, 100_000),
            ("min_dist", Real, 0, 1),
            ("seed", Integral, 0, 2**32 - 1),
        ):
            is_automatic = name in ("tsne_steps", "umap_epochs") and getattr(self, name) is None
            if not is_automatic and not _within(getattr(self, name), kind, low, high):
                raise InputError(
                    f"--{name.replace('_', '-')} is {getattr(self, name)!r}. "
                    f"Give a {'whole ' if kind is Integral else ''}number from {low} to {high:,}."
                )
        for layout in self.layout_names:
            self._require_layout(layout)

    @property
    def variance_share(self) -> float:
        """The share of the variance that `components` asks for, or 0."""
        components: Any = self.components
        return float(components) if isinstance(components, Real) and 0 < float(components) < 1 else 0

    @property
    def layout_names(self) -> list[str]:
        if self.layouts is None:
            return list(LAYOUTS) if find_spec("manifolds_rs") else ["tsne"]
        given = self.layouts.split(",") if isinstance(self.layouts, str) else self.layouts
        names = dict.fromkeys(str(name).strip().lower().replace("-", "") for name in given)
        return [] if list(names) == ["none"] else list(names)

    @property
    def graph_width(self) -> int:
        """Enough neighbours for the queries and for both layouts."""
        return max(self.neighbors, self.umap_neighbors, int(3 * self.perplexity))

    @property
    def needs_opentsne(self) -> bool:
        return self.dimensions == 3 or not find_spec("manifolds_rs")

    def _require_layout(self, layout: str) -> None:
        if layout not in LAYOUTS:
            raise InputError(f"--layouts names {layout!r}. Give umap, tsne, umap,tsne or none.")
        if layout == "umap" and not find_spec("manifolds_rs"):
            raise InputError(
                "UMAP needs manifolds-rs, which is built for macOS and x86-64 Linux only. "
                "Use --layouts tsne, or bring a UMAP computed elsewhere with --coordinates."
            )
        if layout == "tsne" and self.needs_opentsne and not find_spec("openTSNE"):
            raise InputError("A 3-D t-SNE needs openTSNE. Run `pip install openTSNE`, or use --layouts umap.")


def _within(value: Any, kind: type, low: float, high: float = math.inf) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool) and low <= value <= high  # type: ignore[operator]
