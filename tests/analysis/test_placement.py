from importlib.resources import files

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import roc_auc_score

from projector_export import InputError
from projector_export.analysis.known import nearest_known
from projector_export.analysis.placement import Reference, place
from projector_export.core.columns import objects
from projector_export.core.vectors import ArrayVectors
from projector_export.pca.centring import measure_centring


def reference_of(known, layout=None, cosine=False, texts=None):
    vectors = ArrayVectors(known)
    return Reference(
        vectors=vectors,
        centring=measure_centring(vectors, cosine=cosine, standardize=False),
        graph=None,
        layouts={"map": known[:, :2] if layout is None else layout},
        rows=10 * np.arange(len(known)),
        texts=texts,
    )


def blobs(rng, kinds, each, width=24, spread=1.0):
    centres = np.random.default_rng(99).normal(size=(20, width)) * spread
    kind = np.repeat(kinds, each)
    return (centres[kind] + rng.normal(size=(len(kind), width))).astype(np.float32), kind


@pytest.mark.parametrize("case", ["plain", "cosine", "offset", "huge cell", "tiny", "far groups"])
def test_nearest_known_items_are_those_of_brute_force(case):
    rng = np.random.default_rng(0)
    new, known = rng.normal(size=(1100, 12)), rng.normal(size=(4500, 12))
    if case == "offset":
        new, known = new + 1e9, known + 1e9
    elif case == "huge cell":
        known[7, 3] = 1e9
    elif case == "tiny":
        new, known = new * 1e-25, known * 1e-25
    elif case == "far groups":
        new[::2] += 1e4
        known[::2] += 1e4
    cosine = case == "cosine"
    found = nearest_known(ArrayVectors(new), ArrayVectors(known), reference_of(known, cosine=cosine).centring, 8)
    true = np.sqrt(2 * cdist(new, known, "cosine")) if cosine else cdist(new, known)
    np.testing.assert_array_equal(found.indices, true.argsort(axis=1)[:, :8])
    np.testing.assert_allclose(found.distances, np.sort(true, axis=1)[:, :8], rtol=1e-5)


def test_a_row_of_zeros_is_near_nothing_under_the_cosine():
    rng = np.random.default_rng(0)
    known = rng.normal(size=(200, 64))
    known[:5] = 0
    assert place(ArrayVectors(rng.normal(size=(50, 64))), reference_of(known, cosine=True)).known.indices.min() >= 5


def test_an_item_between_two_far_groups_stands_in_one_of_them():
    rng = np.random.default_rng(0)
    side = np.repeat([-1, 1], 200)
    known = rng.normal(size=(400, 10))
    known[:, 0] += 6 * side
    layout = rng.normal(size=(400, 2)) + 100 * side[:, None]
    between = rng.normal(size=(60, 10)) * [0, *[1] * 9]
    placed = place(ArrayVectors(between), reference_of(known, layout))
    assert (np.ptp(side[placed.known.indices[:, :10]], axis=1) > 0).mean() > 0.5
    assert cdist(placed.layouts["map"], layout).min(axis=1).max() < 1


def test_familiar_items_land_on_their_kind():
    rng = np.random.default_rng(0)
    (known, kind), (new, new_kind) = blobs(rng, range(6), 100, spread=2), blobs(rng, range(6), 20, spread=2)
    layout = np.c_[30 * kind, 0 * kind] + rng.normal(size=(600, 2))
    placed = place(ArrayVectors(new), reference_of(known, layout))
    np.testing.assert_array_equal(np.round(placed.layouts["map"][:, 0] / 30), new_kind)
    assert np.mean(placed.derived["novelty"] > 0.5) < 0.15
    assert (placed.derived["duplicate_of"] == -1).all()


@pytest.mark.parametrize("digit", [2, 4, 7])
def test_a_held_out_digit_is_found_better_than_by_distance(digit):
    with np.load(files("projector_export") / "sources/data/mnist-5k.npz") as data:
        pixels, novel = data["images"].reshape(5000, -1) / np.float32(255), data["labels"] == digit
    is_new = np.random.default_rng(digit).random(len(pixels)) < 0.25
    known, new = pixels[~is_new & ~novel][::2], pixels[is_new]
    placed = place(ArrayVectors(new), reference_of(known))
    floor = roc_auc_score(novel[is_new], placed.known.distances[:, :5].mean(axis=1))
    assert roc_auc_score(novel[is_new], placed.derived["novelty"]) > floor + 0.03
    assert 0 <= placed.derived["novelty"].min() < placed.derived["novelty"].max() <= 1


def test_a_flood_of_one_known_kind_is_not_novel_and_a_new_kind_is():
    rng = np.random.default_rng(0)
    reference = reference_of(blobs(rng, range(8), 100)[0])
    flood, new_kind = (place(ArrayVectors(blobs(rng, [kind], 400)[0]), reference) for kind in (0, 15))
    assert np.median(flood.derived["novelty"]) < 0.3
    assert np.median(new_kind.derived["novelty"]) > 0.95


@pytest.mark.parametrize("cosine", [False, True])
def test_leaked_items_name_their_row_and_stand_on_it(cosine):
    rng = np.random.default_rng(0)
    known, new = blobs(rng, range(5), 100)[0], blobs(rng, range(5), 20)[0]
    new[:10] = known[40:50]
    new[5:10] += 0.02 * rng.normal(size=(5, 24))
    placed = place(ArrayVectors(new), reference_of(known, cosine=cosine))
    assert placed.derived["duplicate_of"].tolist() == [*range(400, 500, 10), *[-1] * 90]
    assert not placed.derived["novelty"][:10].any()
    assert not placed.known.distances[:5, 0].any()
    np.testing.assert_array_equal(placed.layouts["map"][:10], known[40:50, :2])


def test_a_retyped_text_is_a_copy_and_a_shared_caption_is_not():
    rng = np.random.default_rng(0)
    known = rng.normal(size=(200, 24))
    texts = objects([f"this is known sentence {number}" for number in range(200)])
    new = known[:2] + 0.8 * rng.normal(size=(2, 24))
    placed = place(ArrayVectors(new), reference_of(known, texts=texts), texts=objects([texts[0].upper(), texts[1]]))
    assert placed.derived["duplicate_of"].tolist() == [0, -1]


@pytest.mark.parametrize(("known_count", "new_count"), [(2, 1), (3, 2), (40, 1), (5, 300)])
@pytest.mark.parametrize("identical", [False, True])
def test_tiny_and_constant_sets_give_finite_results(known_count, new_count, identical):
    rng = np.random.default_rng(0)
    known = np.ones((known_count, 4)) if identical else rng.normal(size=(known_count, 4))
    placed = place(ArrayVectors(rng.normal(size=(new_count, 4))), reference_of(known))
    assert np.isfinite(placed.layouts["map"]).all()
    assert ((placed.derived["novelty"] >= 0) & (placed.derived["novelty"] <= 1)).all()


def test_another_width_is_refused():
    with pytest.raises(InputError, match=r"5 features.*have 4"):
        place(ArrayVectors(np.ones((3, 5))), reference_of(np.eye(4)))


@pytest.mark.parametrize(("copies", "noise"), [(2, 0), (5, 0), (3, 0.01)])
def test_copies_in_the_reference_do_not_make_familiar_items_novel(copies, noise):
    rng = np.random.default_rng(0)
    known = np.repeat(blobs(rng, range(6), 60)[0], copies, axis=0)
    reference = reference_of(known + noise * rng.normal(size=known.shape))
    novelty = place(ArrayVectors(blobs(rng, [*range(6), 15], 20)[0]), reference).derived["novelty"]
    assert np.mean(novelty[:120] > 0.5) < 0.15
    assert np.median(novelty[120:]) > 0.9
