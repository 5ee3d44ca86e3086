import io

import numpy as np
import pytest
from PIL import Image
from samples import blobs

from projector_export.analysis.duplicates import duplicate_groups
from projector_export.analysis.retyping import retyped_pairs
from projector_export.analysis.search import neighbor_graph
from projector_export.core.columns import objects
from projector_export.core.vectors import ArrayVectors
from projector_export.pca.centring import measure_centring


def groups_of(data, texts=None):
    vectors = ArrayVectors(np.asarray(data, np.float32))
    centring = measure_centring(vectors, cosine=False, standardize=False)
    return duplicate_groups(neighbor_graph(vectors, centring, min(30, len(data) - 1)), texts)


def recompressed(picture, quality):
    Image.fromarray(picture).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.array(Image.open(file))


def test_recompressed_pictures_are_found_and_distinct_ones_are_not(digit_images):
    pictures = digit_images[::2]
    copies = [recompressed(pictures[25 * n], (90, 75, 50)[n % 3]) for n in range(100)]
    groups = groups_of(np.r_[pictures, copies])
    assert np.array_equal(groups[2500:], groups[:2500:25])
    assert groups[2500:].min() >= 0
    assert np.mean(np.delete(groups[:2500], np.s_[::25]) >= 0) < 0.01


@pytest.mark.parametrize("width", [1, 2, 5, 300])
@pytest.mark.parametrize(("size", "classes"), [(2, 1), (40, 4), (1500, 3), (1500, 150)])
def test_scattered_points_are_no_copies(width, size, classes):
    assert np.sum(groups_of(blobs(size, width, classes)[0]) >= 0) <= max(size // 100, 2 * (size > 2))


@pytest.mark.parametrize("noise", [0, 1e-3])
def test_a_group_may_outnumber_the_neighbours_and_the_largest_comes_first(noise):
    rows = np.r_[np.arange(300), [3] * 2, [7] * 100, 9]
    data = blobs(300)[0][rows] + np.random.default_rng(0).normal(size=(len(rows), 60)) * noise
    assert groups_of(data).tolist() == [{7: 0, 3: 1, 9: 2}.get(row, -1) for row in rows]


def test_a_set_that_was_added_twice_is_all_pairs():
    data = blobs(200)[0]
    assert groups_of(np.r_[data, data + 0.05]).tolist() == [*range(200)] * 2


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("I CAN top-up my card by 1.50 !", True), ("i can topup myc ard by 1.50", True),
        ("I can top up my crad by 1.50", True), ("I can top up my cad by 1.50", True),
        ("I can top up my card by 150", False), ("I can top up my card by 1.51", False),
        ("I can't top up my card by 1.50", False), ("I can top up my bank by 1.50", False),
        ("I can top up my card by €1.50", False), ("", False), (None, False),
    ],
)  # fmt: skip
def test_a_slip_is_a_copy_and_another_meaning_is_not(text, same):
    texts = ["I can top up my card by 1.50.", text, "", None, "I can't see it", "We can go", "?"]
    assert sorted(retyped_pairs(objects(texts)).ravel()) == ([0, 1] if same else [])


def test_texts_count_only_where_the_vectors_follow_them():
    data = blobs(120)[0]
    texts = objects([f"where is parcel {row} now" for row in range(120)])
    texts[4] = "Where is parcle 0 now?"
    assert np.flatnonzero(groups_of(data, texts) >= 0).tolist() == [0, 4]
    texts[[8, 12]] = texts[[16, 20]]
    assert groups_of(data, texts).max() == -1
