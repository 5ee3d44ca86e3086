"""How the default export grows with text-like vectors, and with data that has no clusters."""

import numpy as np
from measure import ours, power_law, process, table

from projector_export import load


def text_like(rows):
    """Unit vectors of 384 features: subjects within fields, each varying along a few directions of its own."""
    random = np.random.default_rng(0)
    subjects = rows // 500
    centres = power_law(50, 384, 0.3, 1)[random.integers(50, size=subjects)] + 0.8 * power_law(subjects, 384, 0.3, 2)
    directions = power_law(4000, 384, 0.3, 3)
    vectors = np.empty((rows, 384), np.float32)
    for subject, members in enumerate(np.array_split(random.permutation(rows), subjects)):
        own = random.standard_normal((len(members), 12), np.float32) @ directions[random.integers(4000, size=12)]
        block = centres[subject] + 0.25 * own + 0.4 * power_law(len(members), 384, 0.3, 4 + subject)
        vectors[members] = block / np.linalg.norm(block, axis=1, keepdims=True)
    return vectors


def run(scratch):
    row = table("Growth, whole process", "input", "rows", "cost", "graph recall", "UMAP recall", "t-SNE recall")
    for name, rows, make, options in (
        ("384 features, text-like", 100_000, text_like, []),
        ("384 features, text-like", 1_000_000, text_like, []),
        (
            "768 features without clusters, `--layouts umap --refine no`",
            200_000,
            lambda rows: np.random.default_rng(0).standard_normal((rows, 768), np.float32),
            ["--layouts=umap", "--refine=no"],
        ),
    ):
        np.save(scratch / "vectors.npy", make(rows))
        cost = process(*ours("export", scratch / "vectors.npy", "--metric=cosine", "--logdir", scratch, *options))
        exported = load(scratch / "vectors")
        recalls = (f"{exported.scores[n]['recall']:.3f}" if n in exported.scores else "" for n in ("umap", "tsne"))
        row(name, f"{rows:,}", cost, f"{exported.measures['graph_recall']:.3f}", *recalls)
