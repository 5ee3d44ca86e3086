"""The names in a run's folder, and which version of the run is current."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..core.own_output import EVENTS as EVENTS
from ..core.own_output import WORKSPACE as WORKSPACE

FORMAT_VERSION = 2

# In the run's folder. TensorBoard follows STATE to the current version, and so do we.
STATE = "checkpoint"
CONFIG = "projector_config.pbtxt"

# In a version's folder, which is named after its content.
VERSION_PATTERN = "data-[0-9a-f]{12}"
_GLOB_CHARACTER = r"[*?[]"
MANIFEST = "manifest.json"
ITEMS = "items.arrow"
LABELS = "labels.arrow"
VECTORS = "vectors.npy"
SPARSE_VECTORS = "vectors.npz"
REFERENCE = "reference.arrow"
REFERENCE_PREFIX = "reference-"
ORIGIN = "origin.npz"
FORMAT_1_ARRAYS = "points.npz"
FORMAT_1_TEXT = "text.json"
BASIS = "pca.npz"
METADATA = "metadata.tsv"
BOOKMARKS = "bookmarks.json"
SPRITES = {"PNG": "sprite.png", "JPEG": "sprite.jpg", "ZIP": "sprites.zip"}
# Of the metadata and the sprite of the tensor that the Projector opens on, where their order is its own.
BROWSE_PREFIX = "browse-"
CHECKPOINT = "embedding.ckpt"
EMBEDDINGS = "embeddings.pbtxt"
TENSOR_TEXT = ("embedding.tsv", "companion.tsv")
VERSION_FILES = (
    MANIFEST,
    ITEMS,
    LABELS,
    VECTORS,
    SPARSE_VECTORS,
    ORIGIN,
    REFERENCE,
    FORMAT_1_ARRAYS,
    FORMAT_1_TEXT,
    BASIS,
    METADATA,
    BOOKMARKS,
    EMBEDDINGS,
    *SPRITES.values(),
    *(REFERENCE_PREFIX + file for file in SPRITES.values()),
    *(BROWSE_PREFIX + file for file in (METADATA, *SPRITES.values())),
    *TENSOR_TEXT,
    f"{CHECKPOINT}.index",
    f"{CHECKPOINT}.data-00000-of-00001",
)


@dataclass(frozen=True)
class Sprite:
    """A square grid of square cells, filled row by row in the order of the points."""

    file: str
    cell: int
    columns: int
    # Light-on-black pictures are stored inverted, because the viewer tints them by multiplying.
    inverted: bool


def damaged_error(run: Path, cause: object) -> InputError:
    return InputError(f"The run {run} is damaged ({cause}). Export it again.")


def state_text(version: str) -> str:
    """A relative prefix lets the run be moved."""
    return f'model_checkpoint_path: "{version}/{CHECKPOINT}"\n'


def has_glob_characters(run: Path) -> bool:
    """TensorBoard looks for a checkpoint by globbing, so it finds none under a path with these."""
    return bool(re.search(_GLOB_CHARACTER, str(run.resolve())))


def findable_state_text(run: Path, version: str) -> str:
    """TensorBoard notices a new version only by finding its checkpoint. It takes the last line, and we the first."""
    if not has_glob_characters(run):
        return state_text(version)
    pattern = os.fsencode(re.sub(_GLOB_CHARACTER, "?", str(run.resolve() / version)))
    return state_text(version) + state_text("".join(f"\\{byte:03o}" for byte in pattern))


def current_version(run: Path) -> str | None:
    """The name of the run's current version, or None if the folder holds no run of ours. It is cheap."""
    try:
        state = (run / STATE).read_bytes().decode("latin-1")
    except OSError:
        return None
    found = re.match(state_text(f"({VERSION_PATTERN})").strip(), state)
    return found[1] if found else None


def run_folder(logdir: str | os.PathLike[str], name: str) -> Path:
    if "://" in os.fspath(logdir):
        raise InputError(
            f"The logdir {logdir} is not a local folder, and TensorBoard's Projector opens runs only from those. "
            "Export to a local or mounted folder, and give that to `tensorboard --logdir`."
        )
    # The viewer puts run names into URLs unescaped.
    if not re.fullmatch(r"\w([\w .-]{0,98}\w)?", name):
        raise InputError(
            f"{name!r} cannot name a run: TensorBoard needs up to 100 letters, digits, spaces, '.', '-' or '_', "
            f"with a letter or digit at each end. Try --name {safe_name(name)}."
        )
    return Path(logdir).expanduser() / name


def safe_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text)[:100].strip(".-") or "embedding"
