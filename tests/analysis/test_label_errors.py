import numpy as np
import pytest
from samples import blobs, brute_force
from sklearn.metrics import average_precision_score

from projector_export.analysis.graph import Graph
from projector_export.analysis.label_errors import label_errors
from projector_export.core.classes import Classes


def judged(data, labels, graph=None):
    data = np.asarray(data, np.float32)
    with np.errstate(all="raise", under="ignore"):
        graph = graph or Graph(*brute_force(data, min(30, len(data) - 1)))
        return label_errors(data - data.mean(axis=0), graph, Classes.of(np.asarray(labels)))


@pytest.mark.parametrize("shifts", [range(1, 10), [1]])
def test_changed_digits_are_found_and_mended(digits, shifts):
    random, truth = np.random.default_rng(0), digits.labels["label"]
    wrong = random.random(len(truth)) < 0.03
    chance, suggested = judged(digits.vectors, (truth + wrong * random.choice(shifts, len(truth))) % 10, digits.graph)
    assert average_precision_score(wrong, chance) > 0.93
    assert np.mean(suggested[wrong] == truth[wrong]) > 0.9
    assert 0.7 < np.sum(chance >= 0.5) / wrong.sum() < 1.3


@pytest.mark.parametrize(("size", "width", "classes"), [(24, 9, 2), (300, 2, 3), (300, 400, 4), (6000, 40, 1000)])
def test_one_plain_error_stands_alone(size, width, classes):
    data, labels = blobs(size, width, classes, spread=40 if width == 2 else 4)
    labels[0] = 1
    chance, suggested = judged(data, labels)
    assert (chance.argmax(), suggested[0]) == (0, 0)
    assert chance[1:].max() < 0.1
    assert chance[0] > 0.5


def test_lone_and_unlabelled_items_get_a_suggestion_and_no_blame():
    data, truth = blobs(200)
    labels = truth.copy()
    labels[:20], labels[20:25] = -1, np.arange(10, 15)
    chance, suggested = judged(data, labels)
    assert not chance[:25].any()
    assert np.array_equal(suggested, truth)


@pytest.mark.parametrize(
    "labels", [[0, 1], [0, 0, 1], range(40), [0] * 40, [None] * 38 + ["a", "b"], [np.nan] * 20 + [1.0, 2.0] * 10]
)
@pytest.mark.parametrize("spread", [0, 1])
def test_degenerate_data_gives_chances(labels, spread):
    chance, suggested = judged(blobs(len(labels), 300)[0] * spread, list(labels))
    assert len(suggested) == len(labels)
    assert ((chance >= 0) & (chance <= 1)).all()
