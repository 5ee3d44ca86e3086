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


def test_ids_match_shuffled_and_missing_items_without_being_asked(quick):
    order = np.random.default_rng(0).permutation(200)
    whole = quick("whole", DATA, labels={"id": IDS})
    for rows, name in (order, "ID"), (order[:150], "doc_id"):
        comparison = compare(whole, quick(name, DATA[rows], labels={name: IDS[rows]}))
        assert (len(comparison.item_overlap), comparison.overlap) == (len(rows), 1)
        assert list(comparison.second.ids[comparison.second_points]) == list(whole.ids[comparison.first_points])
    assert compare(whole, comparison.second, id_column="id=doc_id").overlap == 1


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_part_of_the_items_is_compared_exactly(quick, metric):
    data, ids = blobs(600)[0], np.arange(600) * 11
    part = np.random.default_rng(0).permutation(600)[:150]
    noisy = data[part] + np.random.default_rng(1).normal(scale=0.5, size=(150, 60))
    runs = (
        quick("a", data, labels={"id": ids}, metric=metric),
        quick("b", noisy, labels={"id": ids[part]}, metric=metric),
    )
    expected = overlap(brute_force(data[part], 15, metric=metric)[0], brute_force(noisy, 15, metric=metric)[0])
    np.testing.assert_allclose(compare(*runs).item_overlap, expected[np.argsort(part)])
    np.testing.assert_allclose(compare(*runs[::-1]).item_overlap, expected)


@pytest.mark.parametrize("counted", [False, True])
@pytest.mark.parametrize("column", ["class", "text"])
def test_other_items_of_the_same_count_are_refused(quick, column, counted):
    def run(name, seed):
        random = np.random.default_rng(seed)
        values = random.integers(0, 5, 200) if column == "class" else [f"text {seed} {row}" for row in range(200)]
        labels = {column: values} | ({"id": np.arange(200)} if counted else {})
        return quick(name, DATA, labels=labels, layouts="none")

    train, test = run("train", 0), run("test", 1)
    with pytest.raises(InputError, match=f"disagree in column {column}"):
        compare(train, test)
    assert compare(train, test, id_column="row").overlap == compare(train, run("again", 0)).overlap == 1


def test_samples_of_one_source_and_other_predictions_are_the_same_items(quick):
    def run(seed):
        labels = {"label": np.arange(200) % 4, "prediction": np.random.default_rng(seed).integers(0, 4, 200)}
        return quick(f"s{seed}", DATA, labels=labels, max_points=150, seed=seed)

    first, second = run(0), run(1)
    comparison = compare(first, second)
    assert (len(comparison.item_overlap), comparison.overlap) == (len(set(first.rows) & set(second.rows)), 1)


def test_ids_must_identify(quick):
    run = quick("a", DATA, labels={"id": np.arange(200) % 9}, layouts="none")
    with pytest.raises(InputError, match="occurs twice"):
        compare(run, run, id_column="id")
    with pytest.raises(InputError, match="It has: id"):
        compare(run, run, id_column="key")
    with pytest.raises(InputError, match="no id in common"):
        compare(*(quick(name, DATA, labels={"id": np.char.add(IDS, name)}, layouts="none") for name in "bc"))
