"""How an input became vectors. A run keeps this, so that new data takes the same steps."""

from dataclasses import dataclass

# As --model: the pictures' own pixels.
PIXELS = "pixels"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    # Of a table: the column of each feature, in order, or the one column that held whole vectors.
    feature_names: list[str] | None = None
    vector_column: str | None = None
    # Set when a vector is a flattened image: (height, width), (height, width, channels) or
    # (channels, height, width), in the order of the features.
    image_shape: tuple[int, ...] | None = None
    # What 8-bit pixels were divided by, to bring them to 0..1.
    divisor: float | None = None
    # The label column that holds the items' text.
    text_column: str | None = None
    # If a model made the vectors: from `texts` or `pictures`, its name or folder, and a hash of its files.
    embedded: str | None = None
    model: str | None = None
    model_fingerprint: str | None = None
