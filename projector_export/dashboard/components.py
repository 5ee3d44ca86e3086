"""The PCA, for reading: each component's variance, and its image or its heaviest features."""

import base64
import io
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from ..core.text import display_text
from ..run.run import Run
from .scene import LISTED_COMPONENTS, Scene

_IMAGE_SIDE = 128


def describe_components(scene: Scene) -> dict[str, Any]:
    run, count = scene.run, min(scene.run.embedding.shape[1], LISTED_COMPONENTS)
    components: list[dict[str, Any]]
    if run.pca.recipe.image_shape:
        components = [{"image": _image_address(run, number)} for number in range(count)]
    else:
        prefix = "" if run.pca.recipe.feature_names else "feature "
        components = [
            {"features": [[prefix + display_text(name, 80), weight] for name, weight in features]}
            for features in run.pca.first(count).top_features()
        ]
    return {"shares": run.pca.explained_variance_ratio, "components": components}


def _image_address(run: Run, number: int) -> str:
    image = Image.fromarray(np.round(255 * run.pca.component_image(number)).astype(np.uint8))
    if image.mode == "L":
        image = ImageOps.colorize(image, black="#1f5fa8", mid="white", white="#c62828")
    image.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE))
    encoded = io.BytesIO()
    image.save(encoded, "PNG")
    return f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}"
