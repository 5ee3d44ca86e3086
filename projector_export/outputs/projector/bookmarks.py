"""Bookmarks, which carry finished layouts into the stock viewer."""

import json
import math

import numpy as np

from ...analysis.layouts import leading_columns, title
from ...core.text import display_text
from ...core.vectors import Array
from ...run.run import Run
from .limits import PCA_AXES, UMAP_SAMPLE

# The file is fetched before the first picture, so coordinates get only the digits that can be seen.
_STEPS_ALONG_AN_AXIS = 2000


def bookmarks_json(run: Run, columns: int, color: str | None) -> bytes:
    """One bookmark a projection, for a tensor with this many columns."""
    # Loading a bookmark replaces all of a point's coordinates, so each brings the PCA tab's along.
    pca = _members(leading_columns(run.reduced, min(columns, PCA_AXES)), [f"pca-{i}" for i in range(PCA_AXES)])
    bookmarks = []
    for name, coordinates in run.projections.items():
        if name == "pca":
            tab, points = "pca", pca
        else:
            tab, keys = _carrier(coordinates)
            own = _members(coordinates, keys, exact=name not in run.settings["layouts"])
            points = list(map(",".join, zip(own, pca, strict=True)))
        state = json.dumps(_state(run, name, tab, columns, color))
        bookmarks.append(state[:-1] + ', "projections": [{' + "},{".join(points) + "}]}")
    return ("[" + ",\n".join(bookmarks) + "]").encode()


def _carrier(coordinates: Array) -> tuple[str, list[str]]:
    """The tab whose keys hold a layout.

    The t-SNE tab would start optimising it. The UMAP tab, when next opened, would mix its own sample
    into a large layout. The Custom tab recomputes every point, but has two axes only.
    """
    if len(coordinates) > UMAP_SAMPLE and coordinates.shape[1] == 2:
        return "custom", ["linear-x", "linear-y"]
    return "umap", ["umap-0", "umap-1", "umap-2"]


def _members(coordinates: Array, keys: list[str], exact: bool = False) -> list[str]:
    """Each point's coordinates as the inside of a JSON object."""
    formats = ["%r" if exact else f"%.{_digits(axis)}g" for axis in coordinates.T]
    template = ",".join(f'"{key}":{number}' for key, number in zip(keys, formats, strict=False))
    return [template % tuple(point) for point in coordinates.tolist()]


def _digits(axis: Array) -> int:
    spread = float(np.ptp(axis))
    return math.ceil(math.log10(_STEPS_ALONG_AN_AXIS * float(np.abs(axis).max()) / spread)) if spread else 1


def _state(run: Run, name: str, tab: str, columns: int, color: str | None) -> dict[str, object]:
    dimensions = run.projections[name].shape[1]
    labels = list(run.label_names.values()) or ["row"]
    text_labels = [label for label in labels if run.metadata[label].dtype == object]
    label_column = display_text((text_labels or labels)[0])
    state = {
        "label": f"{title(name)} (recall {run.scores[name]['recall']:.2f})",
        "selectedProjection": tab,
        "dataSetDimensions": [len(run.rows), columns],
        "selectedPoints": [],
        "selectedColorOptionName": display_text(color),
        "selectedLabelOption": label_column,
        "pcaComponentDimensions": list(range(min(run.settings["dimensions"], columns))),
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
