import numpy as np
import pytest
from samples import blobs, brute_force, overlap

from projector_export import InputError, compare, export

DATA = blobs(200)[0]
IDS = np.array([f"item{row}" for row in range(200)])


@pytest.fixture
def quick(tmp_path):
    return lambda name, data, **options: export(data, logdir=tmp_path, name=name, **{"layouts": "umap", **options})


@pytest.mark.parametrize("layouts", ["umap", "none"])
def test_overlap_matches_brute_force_and_moved_items_come_first(quick, layouts):
    moved = DATA.copy()
    moved[[5, 50, 151]] = DATA[[6, 51, 152]] + 0.5
    options = {"labels": IDS, "layouts": layouts, "components": 60}
    comparison = compare(quick("a", DATA, **options).path, quick("b", moved, **options))
    np.testing.assert_allclose(comparison.item_overlap, overlap(brute_force(DATA, 15)[0], brute_force(moved, 15)[0]))
    assert {item["label"] for item in comparison.most_changed(3)} == {"item5", "item50", "item151"}


def test_ids_match_shuffled_and_missing_items(quick):
    order = np.random.default_rng(0).permutation(200)
    whole, shuffled, part = (
        quick(f"r{len(r)}-{r[0]}", DATA[r], labels={"id": IDS[r]}) for r in (np.arange(200), order, order[:150])
    )
    assert compare(whole, shuffled, id_column="id").overlap == 1
    partial = compare(whole, part, id_column="id")
    assert (len(partial.item_overlap), partial.overlap) == (150, 1)
    for other in shuffled, part:
        with pytest.raises(InputError, match="--id-column"):
            compare(whole, other)


def test_ids_must_identify(quick):
    run = quick("a", DATA, labels={"id": np.arange(200) % 9})
    with pytest.raises(InputError, match="occurs twice"):
        compare(run, run, id_column="id")
    with pytest.raises(InputError, match="It has: id"):
        compare(run, run, id_column="key")
    with pytest.raises(InputError, match="too few items in common"):
        compare(*(quick(name, DATA, labels={"id": np.char.add(IDS, name)}) for name in "bc"), id_column="id")
