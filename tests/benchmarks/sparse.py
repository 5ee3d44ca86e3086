"""TF-IDF of 100,000 documents by 50,000 terms: the SVD beside scikit-learn's, and a whole export."""

import numpy as np
from measure import ours, process, table, timed
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfTransformer

from projector_export import fit_pca


def documents(rows=100_000, terms=50_000, length=120, topics=200):
    """Words follow Zipf's law. A third of a document's come from its topic, which ranks them in its own order."""
    random = np.random.default_rng(0)
    topic = random.zipf(1.2, rows) % topics
    document = np.repeat(np.arange(rows), random.poisson(length, rows))
    words = (terms ** random.random(len(document))).astype(int) - 1
    is_topical = random.random(len(words)) < 1 / 3
    words = np.where(is_topical, (words * 7919 + random.integers(terms, size=topics)[topic[document]]) % terms, words)
    counts = sparse.csr_array((np.ones(len(words)), (document.astype("i4"), words.astype("i4"))), (rows, terms))
    return TfidfTransformer().fit_transform(counts)


def run(scratch):
    row = table("Sparse TF-IDF, 50 components", "data", "ours", "scikit-learn `PCA`", "ratio", "largest difference")
    for shape in (10_000, 20_000), (100_000, 50_000):
        matrix = documents(*shape)
        fit_pca(matrix[:100])
        mine, values = timed(lambda matrix=matrix: fit_pca(matrix).singular_values)
        theirs, truth = timed(lambda matrix=matrix: PCA(50, random_state=0).fit(matrix).singular_values_)
        name = "{:,} x {:,}, {:,} values".format(*shape, matrix.nnz)
        row(
            name, f"{mine:.1f} s", f"{theirs:.1f} s", f"{theirs / mine:.1f}x", f"{np.abs(values / truth - 1).max():.0e}"
        )
    sparse.save_npz(scratch / "tfidf.npz", matrix, compressed=False)
    row = table("A sparse export with the defaults", "data", "time and memory")
    row(name, process(*ours("export", scratch / "tfidf.npz", "--logdir", scratch)))
