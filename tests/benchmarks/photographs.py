"""Embedding photographs with dinov2-small, beside the loop that a user would write."""

import os

import numpy as np
from measure import REPEATS, process, table
from PIL import Image
from sklearn.datasets import load_sample_images

from projector_export.encode.pictures import embed_pictures

OURS = """
import sys, numpy, pathlib
from projector_export.encode.pictures import embed_pictures
numpy.save(sys.argv[2], embed_pictures(sorted(pathlib.Path(sys.argv[1]).iterdir())).vectors)
"""
PLAIN_LOOP = """
import sys, numpy, pathlib, torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel
processor = AutoImageProcessor.from_pretrained("facebook/dinov2-small")
model = AutoModel.from_pretrained("facebook/dinov2-small")
files, vectors = sorted(pathlib.Path(sys.argv[1]).iterdir()), []
with torch.inference_mode():
    for start in range(0, len(files), 32):
        pictures = [Image.open(file).convert("RGB") for file in files[start : start + 32]]
        vectors.append(model(**processor(pictures, return_tensors="pt")).pooler_output.numpy())
numpy.save(sys.argv[2], numpy.concatenate(vectors))
"""


def write_photographs(folder, count, size):
    """Different crops of scikit-learn's two photographs."""
    folder.mkdir()
    originals, rng = list(map(Image.fromarray, load_sample_images().images)), np.random.default_rng(0)
    for number in range(count):
        left, top = rng.uniform(0, 160), rng.uniform(0, 67)
        crop = originals[number % 2].resize(size, Image.Resampling.BILINEAR, (left, top, left + 480, top + 360))
        crop.save(folder / f"{number}.jpg", quality=90)


def run(scratch):
    row = table("Embedding JPEG files, whole process", "input", "ours", "a batched loop", "ratio", "least cosine")
    for count, size in ((500, (640, 480)), (128, (4000, 3000))):
        folder, mine, theirs = scratch / str(count), [], []
        write_photographs(folder, count, size)
        for repeat in range(REPEATS):
            # The model is looked up beforehand, and no vector is cached.
            os.environ["PROJECTOR_EXPORT_CACHE"] = str(scratch / f"cache-{count}-{repeat}")
            embed_pictures([Image.new("RGB", (8, 8))])
            mine.append(process("-c", OURS, folder, scratch / "ours.npy").seconds)
            theirs.append(process("-c", PLAIN_LOOP, folder, scratch / "theirs.npy").seconds)
        first, second = (np.load(scratch / name) for name in ("ours.npy", "theirs.npy"))
        cosines = (first * second).sum(axis=1) / np.linalg.norm(first, axis=1) / np.linalg.norm(second, axis=1)
        mine, theirs = np.median(mine), np.median(theirs)
        name = f"{count} of {size[0]} x {size[1]}"
        row(name, f"{mine:.1f} s", f"{theirs:.1f} s", f"{theirs / mine:.1f}x", f"{cosines.min():.4f}")
