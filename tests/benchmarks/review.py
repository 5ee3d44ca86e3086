"""Label errors and duplicates that were planted in real data, beside cleanlab.

BANKING77 names a folder with train.csv and test.csv. CLEANLAB_PYTHON names a Python that has cleanlab[datalab].
"""

import csv
import io
import os
import subprocess
from pathlib import Path

import numpy as np
from measure import fashion, ours, process, table, timed
from PIL import Image
from sklearn.metrics import average_precision_score

from projector_export import export, load
from projector_export.analysis.blas import one_blas_thread
from projector_export.analysis.label_errors import label_errors
from projector_export.analysis.search import find_neighbors
from projector_export.analysis.sketch import narrowed
from projector_export.core.classes import Classes
from projector_export.core.vectors import ArrayVectors
from projector_export.encode.texts import embed_texts
from projector_export.pca.centring import measure_centring

CLEANLAB = """
import sys, time, numpy as np
from cleanlab import Datalab
points, scores, start = np.load(sys.argv[1]), [], time.perf_counter()
for labels in np.load(sys.argv[2]):
    lab = Datalab({"y": labels}, label_name="y", verbosity=0)
    lab.find_issues(features=points, issue_types={"label": {}})
    scores.append(1 - lab.get_issues("label")["label_score"].to_numpy())
np.savez(sys.argv[3], scores=scores, seconds=(time.perf_counter() - start) / len(scores))
"""
# Not the seeds that the method's constants were fitted with.
SEEDS = range(100, 110)
# cleanlab is slow, and too far behind for more trials to matter.
PEER_TRIALS = [0, 1, len(SEEDS), len(SEEDS) + 1]
COPIES = 300


def banking77():
    files = [Path(os.environ["BANKING77"], f"{part}.csv") for part in ("train", "test")]
    rows = [row for file in files for row in csv.DictReader(io.StringIO(file.read_text(encoding="utf-8")))]
    return [row["text"] for row in rows], np.unique([row["category"] for row in rows], return_inverse=True)[1]


def spoiled(points, truth, to_nearest, seed):
    random, count = np.random.default_rng(seed), truth.max() + 1
    centres = np.array([points[truth == kind].mean(axis=0) for kind in range(count)])
    gaps = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag([np.inf] * count)
    labels, wrong = truth.astype(int), random.permutation(len(truth))[: int(0.03 * len(truth))]
    others = (labels[wrong] + random.integers(1, count, len(wrong))) % count
    labels[wrong] = gaps.argmin(axis=1)[labels[wrong]] if to_nearest else others
    return labels


def precisions(trials, truth, scores):
    each = [average_precision_score(labels != truth, score) for labels, score in zip(trials, scores, strict=True)]
    return "{:.3f} / {:.3f}".format(*np.reshape(each, (2, -1)).mean(axis=1))


def label_rows(row, name, points, truth, metric, scratch):
    trials = [spoiled(points, truth, to_nearest, seed) for to_nearest in (False, True) for seed in SEEDS]
    files = [scratch / file for file in ("points.npy", "trials.npy", "theirs.npz", "labels.npy")]
    for file, array in (files[0], points), (files[1], np.array(trials)[PEER_TRIALS]), (files[3], trials[0]):
        np.save(file, array)
    whole = process(
        *ours("export", files[0], "--labels", files[3], "--metric", metric, "--logdir", scratch, "--name=run")
    )
    vectors = ArrayVectors(points)
    found = find_neighbors(vectors, measure_centring(vectors, cosine=metric == "cosine", standardize=False), 30, 0)
    graph = found.copies.graph_of_points(found.graph, 30)

    @one_blas_thread()
    def judged(labels):
        return label_errors(found.copies.values_of_points(narrowed(found.space, 256)), graph, Classes.of(labels))[0]

    seconds, scores = timed(lambda: list(map(judged, trials)), 1)
    assert np.allclose(scores[0], load(scratch / "run").derived["label_disagreement"], atol=0.01)
    seconds /= len(trials)
    cost = f"{seconds:.2f} s, {seconds / whole.seconds:.0%} of the export"
    row(name, "ours", precisions(trials, truth, scores), cost)
    if python := os.environ.get("CLEANLAB_PYTHON"):
        subprocess.run([python, "-c", CLEANLAB, *files[:3]], check=True, capture_output=True)
        theirs = np.load(files[2])
        row(
            name,
            "cleanlab's Datalab",
            precisions(np.load(files[1]), truth, theirs["scores"]),
            f"{theirs['seconds']:.2f} s",
        )


def recompressed(picture, kind):
    Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=(90, 50, 30)[kind])
    return np.array(Image.open(file))


def retyped(text, kind):
    at = len(text) // 2
    return (text.upper().rstrip("?.") + "!", text[:at] + text[at + 1] + text[at] + text[at + 2 :], "Hi, " + text)[kind]


def duplicate_row(row, name, items, copy, scratch):
    originals = np.random.default_rng(100).permutation(len(items))[:COPIES]
    source = [*items, *(copy(items[original], number % 3) for number, original in enumerate(originals))]
    data, labels = (embed_texts(source).vectors, {"text": source}) if copy is retyped else (np.array(source), None)
    exported = export(data, labels=labels, layouts="umap", umap_epochs=10, logdir=scratch, name="copies")
    groups = exported.derived["duplicate_group"]
    found = ((groups[-COPIES:] == groups[originals]) & (groups[originals] >= 0)).reshape(-1, 3).mean(axis=0)
    row(
        name,
        " / ".join(f"{share:.0%}" for share in found),
        f"{np.mean(np.delete(groups[:-COPIES], originals) >= 0):.1%}",
    )


def run(scratch):
    pictures, classes = (part[:10_000] for part in fashion())
    texts, intents = banking77() if "BANKING77" in os.environ else (None, None)
    title = "Label errors: average precision with 3% changed, at random / to the class with the nearest centre"
    row = table(title, "data", "method", "average precision", "time")
    if texts:
        label_rows(row, "Banking77, MiniLM", embed_texts(texts).vectors, intents, "cosine", scratch)
    pixels = pictures.reshape(10_000, -1) / np.float32(255)
    label_rows(row, "Fashion-MNIST, 10,000", pixels, classes, "euclidean", scratch)

    row = table("Duplicates", "data and copies", "copies found", "other items flagged")
    duplicate_row(row, "Fashion-MNIST, 10,000: JPEG quality 90 / 50 / 30", pictures, recompressed, scratch)
    if texts:
        duplicate_row(row, "Banking77: case and punctuation / a slip / a greeting added", texts, retyped, scratch)
