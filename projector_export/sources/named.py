"""The data sets that can be asked for by name."""

import os
import sys
from dataclasses import replace
from pathlib import Path

from ..core.columns import objects
from ..core.dataset import Dataset
from ..core.errors import InputError
from ..core.vectors import Array
from .arrays import array_dataset
from .idx import read_idx
from .numpy_files import npz_arrays

NAMES = ("mnist-5k", "mnist", "mnist-test", "fashion-mnist")

BASE_URL = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/"
# Each file's place in Keras's cache, and the SHA-256 that Keras expects of it.
MNIST = "mnist.npz"
FASHION_IMAGES = "fashion-mnist/train-images-idx3-ubyte.gz"
FASHION_LABELS = "fashion-mnist/train-labels-idx1-ubyte.gz"
CHECKSUMS = {
    MNIST: "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1",
    FASHION_IMAGES: "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
    FASHION_LABELS: "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
}
_FASHION_CLASSES = (
    "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat", "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot",
)  # fmt: skip


def read_named(name: str) -> Dataset:
    images, labels = _images_and_labels(name)
    return replace(array_dataset(images), name=name, labels={"label": labels})


def _images_and_labels(name: str) -> tuple[Array, Array]:
    if name == "fashion-mnist":
        return read_idx(_cached(FASHION_IMAGES)), objects(_FASHION_CLASSES)[read_idx(_cached(FASHION_LABELS))]
    if name == "mnist-5k":
        arrays = npz_arrays(Path(__file__).parent / "data" / "mnist-5k.npz")
        return arrays["images"].load(), arrays["labels"].load()
    arrays, split = npz_arrays(_cached(MNIST)), "test" if name == "mnist-test" else "train"
    return arrays[f"x_{split}"].load(), arrays[f"y_{split}"].load()


def _cached(place: str) -> Path:
    import pooch
    import requests

    path = Path(os.environ.get("KERAS_HOME") or "~/.keras").expanduser() / "datasets" / place
    url, offline = BASE_URL + path.name, "The source mnist-5k is bundled and needs no network."
    try:
        download = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=1 << 18)
        pooch.retrieve(url, f"sha256:{CHECKSUMS[place]}", path.name, path.parent, downloader=download)
    except requests.RequestException as error:
        raise InputError(f"Cannot download {url} ({type(error).__name__}). You may be offline. {offline}") from error
    except ValueError as error:
        raise InputError(f"The download of {url} has the wrong checksum. Try again. {offline}") from error
    except OSError as error:
        raise InputError(
            f"Cannot keep the download at {path}: {error}. Set KERAS_HOME to a writable folder."
        ) from error
    return path
