"""How well `novelty` finds ten Banking77 intents that the reference lacks. See embedding.py for the data."""

import numpy as np
from embedding import banking77
from measure import table
from sklearn.metrics import roc_auc_score

from projector_export.analysis.placement import Reference, place
from projector_export.core.vectors import ArrayVectors
from projector_export.encode.texts import embed_texts
from projector_export.pca.centring import measure_centring

# The score's constants were chosen on the draws 0 to 2.
DRAWS = range(10, 15)


def run(scratch):
    texts, intents, training = banking77()
    vectors, intents = embed_texts(texts).vectors, np.array(intents)
    results = {}
    for draw in DRAWS:
        rng = np.random.default_rng(draw)
        held_out = np.isin(intents, rng.choice(np.unique(intents), 10, replace=False))
        rows, test = np.flatnonzero(~held_out[:training]), np.arange(training, len(texts))
        known = ArrayVectors(vectors[rows])
        centring = measure_centring(known, cosine=True, standardize=False)
        reference = Reference(vectors=known, centring=centring, graph=None, layouts={}, rows=rows)
        for name, new in {
            "the test set: 400 of 3,080 are novel": test,
            "300 of its texts": rng.choice(test, 300, replace=False),
            "with a tenth of its novel texts": test[~held_out[test] | (rng.random(len(test)) < 0.1)],
        }.items():
            placed = place(ArrayVectors(vectors[new]), reference)
            novel, novelty = held_out[new], placed.derived["novelty"]
            floor = roc_auc_score(novel, placed.known.distances[:, :5].mean(axis=1))
            over = [np.mean(novelty[kind] > 0.5) for kind in (novel, ~novel)]
            results.setdefault(name, []).append([roc_auc_score(novel, novelty), floor, *over])

    columns = "AUC of `novelty`", "of the distance to the 5 nearest", "novel over 0.5", "familiar over 0.5"
    row = table(f"Ten held-out intents: mean and range of {len(DRAWS)} draws", "new items", *columns)
    for name, draws in results.items():
        ours, floor, *shares = np.array(draws).T
        spans = [f"{aucs.mean():.3f} ({aucs.min():.3f} to {aucs.max():.3f})" for aucs in (ours, floor)]
        row(name, *spans, *(f"{share.mean():.0%}" for share in shares))
