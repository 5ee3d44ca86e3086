"""Pictures of a run, by Matplotlib."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..analysis.layouts import leading_columns, title
from ..core.classes import Classes
from ..core.errors import InputError
from ..core.text import display_text
from ..core.vectors import Array
from ..run.run import Run
from .files import replacing

# Matplotlib's ten strong colours, then their ten light partners.
_PALETTE = matplotlib.colormaps["tab20"]([*range(0, 20, 2), *range(1, 20, 2)])
_OTHER = (0.88, 0.88, 0.88, 1)
_SHOWN_COMPONENTS = 12


def scatter(run: Run, layout: str, color_by: str | None = None) -> Figure:
    """One projection, or `all` side by side. Alone, the PCA is drawn in 3-D."""
    if layout == "all":
        pictures = run.projections
    elif layout == "pca" and run.reduced.shape[1] >= 3:
        pictures = {"pca": leading_columns(run.reduced, 3)}
    else:
        pictures = {layout: run.projection(layout)}
    figure = Figure(figsize=(6.5 * len(pictures) + 2, 6.8), layout="constrained")
    figure.suptitle(_text(f"{run.name}: {len(run.rows):,} points"))
    colors = _colors(run, color_by or run.color_column, figure)
    # In sorted data the last class would cover the others.
    order = np.random.default_rng(0).permutation(len(run.rows))
    size = float(np.clip(30_000 / len(order), 1, 40))
    for position, (name, points) in enumerate(pictures.items(), 1):
        solid = points.shape[1] == 3
        axes: Any = figure.add_subplot(1, len(pictures), position, projection="3d" if solid else None)
        flat: dict[str, Any] = {"depthshade": False} if solid else {}
        drawn = axes.scatter(*points[order].T, c=colors[order], s=size, linewidths=0, rasterized=True, **flat)
        scored = name in run.scores and points.shape == run.projections[name].shape
        axes.set_title(_text(title(name)) + (f", recall {run.scores[name]['recall']:.2f}" if scored else ""))
        if solid:
            axes.set_box_aspect(None, zoom=0.9)
        else:
            axes.set_aspect("equal", "datalim")
        for number, axis in enumerate("xyz"[: points.shape[1]]):
            if name == "pca":
                axes.set(**{f"{axis}label": _axis_label(run, number)})
            else:
                axes.set(**{f"{axis}ticks": []})
    if colors.ndim == 1:
        figure.colorbar(drawn, label=_text(color_by or run.color_column), shrink=0.7)
    return figure


def scree(run: Run) -> Figure:
    shares = 100 * run.pca.explained_variance_ratio
    numbers = np.arange(1, len(shares) + 1)
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.add_subplot(title=_text(f"{run.name}: variance by component"), xlabel="component")
    axes.bar(numbers, shares, label="each")
    axes.plot(numbers, shares.cumsum(), ".-", color="C1", label=f"cumulative, {shares.sum():.1f}% in all")
    axes.set(ylabel="% of the variance", ylim=(0, 102))
    axes.locator_params("x", integer=True)
    axes.legend()
    return figure


def components(run: Run) -> Figure:
    """The leading components as images if the vectors are images, else as their heaviest features."""
    pca = run.pca.first(_SHOWN_COMPONENTS)
    lines = -(-len(pca.components) // 4)
    figure = Figure(figsize=(12, 2.9 * lines), layout="constrained")
    for number, features in enumerate(pca.top_features(8)):
        axes = figure.add_subplot(lines, 4, number + 1, title=_axis_label(run, number))
        if run.pca.recipe.image_shape:
            axes.imshow(run.pca.component_image(number), cmap="RdBu_r", vmin=0, vmax=1)
            axes.set_axis_off()
        else:
            names, weights = zip(*reversed(features), strict=True)
            axes.barh(range(len(names)), weights, color=["C3" if weight > 0 else "C0" for weight in weights])
            axes.set_yticks(range(len(names)), [_text(name) for name in names])
    return figure


def save(figure: Figure, file: Path) -> None:
    with replacing(file, (".png", ".svg", ".pdf", ".jpg")) as partial, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Once for every character, otherwise.
        figure.savefig(partial, dpi=130)


def _colors(run: Run, name: str | None, figure: Figure) -> Array:
    """A colour a point, with a legend; or for measurements, the numbers to map to a gradient."""
    if name is None:
        return np.tile(_PALETTE[0], (len(run.rows), 1))
    if name not in run.metadata:
        raise InputError(f"{run.path} has no column {name!r}. It has: {', '.join(run.metadata)}.")
    column = run.metadata[name]
    classes = Classes.of(column)
    if column.dtype.kind in "iuf" and len(classes.values) > len(_PALETTE) and name != run.color_column:
        return column
    named = classes.values[: len(_PALETTE)]
    colors = np.tile(_OTHER, (len(classes.values), 1))
    legend = {}
    for color, code in zip(_PALETTE, np.argsort(named.astype(str) if named.dtype == object else named), strict=False):
        colors[code] = legend[_text(named[code])] = color
    if len(named) < len(classes.values):
        legend[f"{len(classes.values) - len(named):,} others"] = _OTHER
    handles = [Line2D([], [], marker="o", linestyle="", color=color) for color in legend.values()]
    figure.legend(handles, list(legend), title=_text(name), loc="outside right center", frameon=False)
    return colors[classes.codes]


def _axis_label(run: Run, number: int) -> str:
    shares = run.pca.explained_variance_ratio
    if number < len(shares):
        return f"PC{number + 1} ({shares[number]:.1%})"
    # Beyond the kept components, only the shown points tell the variance.
    variances = leading_columns(run.reduced, number + 1).var(axis=0, dtype=np.float64)
    return f"PC{number + 1} ({shares[0] * variances[number] / (variances[0] or 1):.1%})"


def _text(value: object) -> str:
    """Matplotlib reads text between dollar signs as mathematics."""
    return display_text(value, 60).replace("$", r"\$")
