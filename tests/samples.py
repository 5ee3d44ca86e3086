"""Seeded data, and slow but plainly right answers to check against."""

import subprocess

import numpy as np
from harness import COMMAND


def blobs(rows=300, features=60, classes=4, seed=0, spread=4):
    """Vectors in round clusters, and each one's cluster."""
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    centres = random.normal(size=(classes, features)) * spread
    return (centres[labels] + random.normal(size=(rows, features))).astype(np.float32), labels


def with_spectrum(rows, features, singular_values, seed=0):
    random = np.random.default_rng(seed)
    left, right = (np.linalg.qr(random.normal(size=(side, len(singular_values))))[0] for side in (rows, features))
    return left * singular_values @ right.T


def exact_svd(vectors):
    centred = np.asarray(vectors, np.float64)
    for _ in range(2):  # The second round removes the rounding of a large mean.
        centred = centred - centred.mean(axis=0)
    return np.linalg.svd(centred, full_matrices=False)


def brute_force(vectors, count, queries=slice(None), metric="euclidean"):
    from scipy.spatial.distance import cdist

    queries = np.arange(len(vectors))[queries]
    distances = cdist(vectors[queries], vectors, metric)
    distances[np.arange(len(queries)), queries] = np.inf
    indices = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return indices, np.take_along_axis(distances, indices, axis=1)


def overlap(first, second):
    return np.array([len(set(a) & set(b)) / len(a) for a, b in zip(first, second, strict=True)])


def command(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def files_of(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
