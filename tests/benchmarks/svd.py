"""`fit_pca` beside other SVDs, in one process, with each one's error."""

import faiss
import numpy as np
import tensorflow as tf
from measure import REPEATS, fashion, power_law, table, timed
from sklearn.decomposition import PCA, IncrementalPCA

from projector_export import fit_pca


def exact(data):
    centred = data - data.mean(axis=0, dtype=np.float64)
    gram = centred.T @ centred if len(data) > data.shape[1] else centred @ centred.T
    return np.sqrt(np.linalg.eigvalsh(gram)[::-1][:50])


def scikit_learn(solver="auto", dtype=np.float32):
    return lambda data: PCA(50, svd_solver=solver, random_state=0).fit(np.asarray(data, dtype)).singular_values_


def by_faiss(data):
    pca = faiss.PCAMatrix(data.shape[1], 50)
    pca.max_points_per_d = len(data)
    pca.train(data)
    return np.sqrt(faiss.vector_to_array(pca.eigenvalues)[:50])


DEFAULT = {"scikit-learn default": scikit_learn()}
PEERS = {
    "tf.linalg.svd": lambda data: tf.linalg.svd(data - tf.reduce_mean(data, axis=0))[0].numpy()[:50],
    "scikit-learn full": scikit_learn("full"),
    "scikit-learn randomized": scikit_learn("randomized"),
    "scikit-learn float64 covariance": scikit_learn("covariance_eigh", np.float64),
    "faiss": by_faiss,
    **DEFAULT,
}


def run(scratch):
    row = table("`fit_pca`, 50 components", "data", "ours", "error", "peer", "its time", "its error", "ratio")

    def race(name, data, rivals, repeats=REPEATS):
        truth = exact(data)

        def measured(function):
            seconds, values = timed(lambda: function(data), repeats)
            return seconds, f"{np.abs(values - truth).max() / truth[0]:.0e}"

        mine, my_error = measured(lambda data: fit_pca(data).singular_values)
        for rival, function in rivals.items():
            seconds, error = measured(function)
            row(name, f"{mine:.2f} s", my_error, rival, f"{seconds:.2f} s", error, f"{seconds / mine:.1f}x")

    pixels = fashion()[0].reshape(60_000, -1).astype(np.float32) / 255
    race("Fashion-MNIST", pixels, PEERS)
    race("20,000 of its rows + 1000", pixels[:20_000] + 1000, PEERS)
    np.save(scratch / "pixels.npy", pixels)
    incremental = {"IncrementalPCA": lambda data: IncrementalPCA(50).fit(data).singular_values_}
    race("Fashion-MNIST, from disk", np.load(scratch / "pixels.npy", mmap_mode="r"), incremental)
    for shape in (10_000, 4096), (2_000, 384), (1_000_000, 128), (20_000, 1536), (500, 262_144):
        race("{:,} x {:,}".format(*shape), power_law(*shape), DEFAULT)
    race("5,000 x 3,000, pure noise", power_law(5000, 3000, 0), DEFAULT)
