"""Pictures of a run, by Matplotlib."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox
from PIL import ExifTags, Image

from ..analysis.layouts import leading_columns
from ..core.classes import Classes
from ..core.errors import InputError
from ..core.text import display_text
from ..core.vectors import Array
from ..run.run import Run
from .files import replacing
from .palette import CLASS_COLORS, RAMP, REST, class_legend
from .wording import projection_title, worded_scores

_LEGEND_LINES = 20
_NAME_CHARACTERS = 45
_NUMBERED_CLASSES = ("cluster", "neighbors_label")
_RAMP = LinearSegmentedColormap.from_list("ramp", RAMP).with_extremes(bad=REST)
_NAMED_TOPICS = 100
_TOPIC_STYLE = {"ha": "center", "va": "center", "size": 8, "path_effects": [withStroke(linewidth=2.5, foreground="w")]}
_MAKER = "projector-export"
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
    colors, grey = _colors(run, color_by or run.color_column, figure)
    # In sorted data the last class would cover the others. Only the grey rest lies underneath.
    order = np.random.default_rng(0).permutation(len(run.rows))
    order = order[np.argsort(~grey[order], kind="stable")]
    size = float(np.clip(30_000 / len(order), 0.3, 40))
    gradient: dict[str, Any] = {"cmap": _RAMP, "plotnonfinite": True} if colors.ndim == 1 else {}
    maps = []
    for position, (name, points) in enumerate(pictures.items(), 1):
        solid = points.shape[1] == 3
        axes: Any = figure.add_subplot(1, len(pictures), position, projection="3d" if solid else None)
        style = gradient | ({"depthshade": False} if solid else {})
        drawn = axes.scatter(*points[order].T, c=colors[order], s=size, linewidths=0, rasterized=True, **style)
        scored = name in run.scores and points.shape == run.projections[name].shape
        axes.set_title(_text(projection_title(run, name)) + (f": {worded_scores(run, name)[0]}" if scored else ""))
        if not solid and name != "pca":
            maps.append((axes, points))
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
    if "topic" in run.derived and maps:
        # Whether names overlap is known only once the axes have their final size.
        with _without_glyph_warnings():
            figure.draw_without_rendering()
            figure.set_layout_engine("none")
            for axes, points in maps:
                _name_topics(axes, points, run.derived["topic"])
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
    with replacing(file, (".png", ".svg", ".pdf", ".jpg")) as partial, _without_glyph_warnings():
        kind = file.suffix.lower()
        if kind == ".jpg":
            exif = Image.Exif()
            exif[ExifTags.Base.Software] = _MAKER
            figure.savefig(partial, dpi=130, pil_kwargs={"exif": exif})
        else:
            figure.savefig(partial, dpi=130, metadata={"Software" if kind == ".png" else "Creator": _MAKER})


@contextmanager
def _without_glyph_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Once for every character, otherwise.
        yield


def _colors(run: Run, name: str | None, figure: Figure) -> tuple[Array, Array]:
    """A colour a point, with a legend, or for measurements the numbers to map to a gradient; and who is grey."""
    if name is None:
        return np.tile(to_rgba_array(CLASS_COLORS[0]), (len(run.rows), 1)), np.zeros(len(run.rows), bool)
    if name not in run.metadata:
        raise InputError(f"{run.path} has no column {name!r}. It has: {', '.join(run.metadata)}.")
    column = run.metadata[name]
    counted = name == run.color_column or any(column is run.derived.get(ours) for ours in _NUMBERED_CLASSES)
    if column.dtype.kind in "iuf" and not counted and len(np.unique(column)) > _LEGEND_LINES:
        return column, ~np.isfinite(column)
    legend = class_legend(column)
    listed = class_legend(column, _LEGEND_LINES)
    entries = list(zip(listed.names(_NAME_CHARACTERS), listed.colors, strict=True))
    if unlisted := len(legend.values) - len(listed.values):
        entries.append((f"and {unlisted} more in other colours", "none"))
    if legend.rest:
        entries.append((legend.rest, REST))
    handles = [Line2D([], [], marker="o", linestyle="", color=color) for _, color in entries]
    texts = [_text(text) for text, _ in entries]
    figure.legend(handles, texts, title=_text(name), loc="outside right center", frameon=False)
    return to_rgba_array([*legend.colors, REST])[legend.codes], legend.codes == len(legend.values)


def _name_topics(axes: Any, points: Array, topics: Array) -> None:
    """Write each topic's name where its items are densest, largest first, leaving out any that would overlap."""
    classes = Classes.of(topics)
    taken: list[Bbox] = []
    frame = axes.get_window_extent()
    for code in np.flatnonzero(classes.is_label)[:_NAMED_TOPICS]:
        members = points[classes.codes == code]
        members = members[:: max(len(members) // 300, 1)]
        spread = np.median(np.linalg.norm(members[:, None] - members, axis=2), axis=1)
        text = axes.text(*members[spread.argmin()], _text(display_text(classes.values[code], 32)), **_TOPIC_STYLE)
        text.set_in_layout(False)
        box = text.get_window_extent().padded(3)
        if box.count_overlaps(taken) or not (frame.contains(*box.min) and frame.contains(*box.max)):
            text.remove()
        else:
            taken.append(box)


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
