"""Bookmarks, which carry finished layouts into the stock viewer."""

import json
import math

import numpy as np

from ...core.text import display_text
from ...core.vectors import Array
from ...run.run import Run
from ..wording import projection_title
from .limits import UMAP_SAMPLE
from .view import View

# The file is fetched before the first picture, so coordinates get only the digits that can be seen.
_STEPS_ALONG_AN_AXIS = 5000
# A flat camera draws each thumbnail at its full size. One with perspective draws them small, until one zooms in.
_LARGEST_FLAT_THUMBNAIL = 32
_FRONTAL_CAMERA = {"orthographic": False, "position": [0, 0, 1.7], "target": [0, 0, 0], "zoom": 1}


def bookmarks_json(run: Run, view: View, color: str | None, cell: int) -> bytes:
    """One bookmark a projection. `cell` is a thumbnail's side, or 0."""
    points = view.sample[view.order]
    # Colours tint thumbnails, which suits only drawings.
    is_tinted = not run.sprite or run.sprite.inverted
    bookmarks = []
    for name, coordinates in run.projections.items():
        tab, keys = _carrier(len(points), coordinates.shape[1])
        state = _state(run, name, tab) | {
            "dataSetDimensions": view.tensor.shape,
            "selectedColorOptionName": display_text(color) if is_tinted and color else "No color map",
        }
        if cell > _LARGEST_FLAT_THUMBNAIL and coordinates.shape[1] == 2:
            state["cameraDef"] = _FRONTAL_CAMERA
        members = _members(coordinates[points], keys, exact=name not in ("pca", *run.settings["layouts"]))
        bookmarks.append(json.dumps(state)[:-1] + ', "projections": [{' + "},{".join(members) + "}]}")
    return ("[" + ",\n".join(bookmarks) + "]").encode()


def _carrier(points: int, dimensions: int) -> tuple[str, list[str]]:
    """The tab whose keys hold a picture.

    The Custom tab claims nothing about it, but has two axes only. The t-SNE tab would start optimising it.
    The UMAP tab, when next opened, would mix its own sample into a large one.
    """
    if dimensions == 2:
        return "custom", ["linear-x", "linear-y"]
    tab = "umap" if points <= UMAP_SAMPLE else "pca"
    return tab, [f"{tab}-{axis}" for axis in range(3)]


def _members(coordinates: Array, keys: list[str], exact: bool = False) -> list[str]:
    """Each point's coordinates as the inside of a JSON object."""
    formats = ["%r" if exact else f"%.{_digits(axis)}g" for axis in coordinates.T]
    template = ",".join(f'"{key}":{number}' for key, number in zip(keys, formats, strict=False))
    return [template % tuple(point) for point in coordinates.tolist()]


def _digits(axis: Array) -> int:
    spread = float(np.ptp(axis))
    return math.ceil(math.log10(_STEPS_ALONG_AN_AXIS * float(np.abs(axis).max()) / spread)) if spread else 1


def _state(run: Run, name: str, tab: str) -> dict[str, object]:
    dimensions = run.projections[name].shape[1]
    labels = list(run.label_names.values()) or ["row"]
    text_labels = [label for label in labels if run.metadata[label].dtype == object]
    label_column = display_text((text_labels or labels)[0])
    notes = [f"recall {run.scores[name]['recall']:.2f}"]
    if name == "pca" and len(run.pca.components) >= dimensions and not run.settings["basis"]:
        notes.append(f"{run.pca.explained_variance_ratio[:dimensions].sum():.1%} of the variance")
    state: dict[str, object] = {
        "label": f"{projection_title(run, name)} ({', '.join(notes)})",
        # Loading a bookmark wipes what the tabs have computed, but they do not notice. An empty filter gives
        # them a fresh copy of all the points, so each computes its own picture anew when it is next opened.
        "filteredPoints": [],
        "selectedProjection": tab,
        "selectedPoints": [],
        "selectedLabelOption": label_column,
        "pcaComponentDimensions": list(range(dimensions)),
        # The rest are the viewer's own defaults, for when its tabs are used afterwards.
        "tSNEIteration": 0,
        "tSNEPerplexity": 25,
        "tSNELearningRate": 1,
        "tSNEis3d": dimensions == 3,
        "umapIs3d": dimensions == 3,
        "umapNeighbors": 15,
        "umapMinDist": 0.1,
        "customSelectedSearchByMetadataOption": label_column,
    }
    for side in ("XLeft", "XRight", "YUp", "YDown"):
        state |= {f"custom{side}Text": "", f"custom{side}Regex": False}
    return state
