"""Runs of earlier formats, brought up to date in memory. Their files are never changed."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..core.columns import objects
from ..core.items import Items
from ..core.vectors import Array
from .folder import FORMAT_1_ARRAYS, FORMAT_1_TEXT


def from_format_1(version: Path, manifest: dict[str, Any], mean: Array) -> tuple[dict[str, Any], Items]:
    """Format 1 kept numbers in an archive and text in JSON, both under keys such as `labels_0`."""
    with np.load(version / FORMAT_1_ARRAYS, allow_pickle=False) as archive:
        arrays = dict(archive)
    text = json.loads((version / FORMAT_1_TEXT).read_bytes())
    feature_names = text.pop("feature_names")
    arrays |= {key: objects(values) for key, values in text.items()}
    labels, layouts, derived = (
        {name: arrays[f"{group}_{number}"] for number, name in enumerate(manifest[group])}
        for group in ("labels", "layouts", "point_scores")
    )
    graph = {name: arrays[f"neighbor_{name}"] for name in ("indices", "distances") if manifest["scores"]}
    items = Items.of(
        row=arrays["rows"], labels=labels, derived=derived, layouts=layouts, reduced=arrays["pca_scores"], graph=graph
    )
    # It did not record its scaling, but the mean picture shows whether the pixels ran from 0 to 1.
    is_scaled = manifest["image_shape"] and mean.min() >= 0 and mean.max() <= 1
    recipe = {
        "feature_names": feature_names,
        "image_shape": manifest["image_shape"],
        "divisor": 255 if is_scaled else None,
    }
    return manifest | {
        "id_column": None,
        "measures": {"true_label_agreement": manifest["true_label_agreement"]},
        "recipe": recipe,
        "dropped_rows": arrays["dropped_rows"],
    }, items
