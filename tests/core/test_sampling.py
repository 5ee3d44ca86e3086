import numpy as np
import pytest
from PIL import Image

from projector_export import InputError, export
from projector_export.core.classes import choose_class_column, fair_sample


@pytest.mark.parametrize("seed", range(10))
def test_sample_keeps_proportions_and_every_class(seed):
    random = np.random.default_rng(seed)
    sizes = np.append(random.integers(200, 3000, 6), [1, 2])
    column = np.repeat(np.arange(8), sizes)
    rows = fair_sample(len(column), 300, column, seed)
    counts = np.bincount(column[rows], minlength=8)
    assert len(set(rows)) == 300
    assert counts.min() >= 1
    assert np.abs(counts - 300 * sizes / sizes.sum()).max() < 2.5
    assert np.array_equal(rows, fair_sample(len(column), 300, column, seed))
    assert not np.array_equal(rows, fair_sample(len(column), 300, column, seed + 1))


def test_sampled_rows_labels_and_thumbnails_stay_together(tmp_path):
    random = np.random.default_rng(0)
    data = random.normal(size=(250, 5))
    data[[3, 100]] = np.nan
    images = np.broadcast_to(np.arange(1, 251, dtype=np.uint8)[:, None, None], (250, 6, 6))
    labels = {"id": [f"item {row}" for row in range(250)], "class": np.arange(250) // 100}
    run = export(data, labels=labels, images=images, max_points=40, drop_bad_rows=True, logdir=tmp_path)

    assert (len(run.rows), run.total_rows, run.class_column) == (40, 248, "class")
    assert list(run.labels["id"]) == [f"item {row}" for row in run.rows]
    np.testing.assert_allclose(run.pca.mean, np.nanmean(data, axis=0))
    np.testing.assert_allclose(run.embedding, run.pca.transform(data[run.rows]), atol=1e-5)
    sheet = np.asarray(Image.open(run.path / run.version / run.sprite.file))
    assert sheet.shape == (42, 42)
    assert list(sheet[::6, ::6].ravel()[:40]) == list(run.rows + 1)
    with pytest.raises(InputError, match="Row 100 is not among"):
        run.neighbors(row=100)


def test_class_column_is_the_first_that_repeats():
    columns = {"id": np.arange(8), "score": np.array([0.5, 1.5] * 4), "kind": np.array(list("abababab"), object)}
    assert choose_class_column(columns, None) == "kind"
    assert choose_class_column(columns | {"Label": np.arange(8) % 3}, None) == "Label"
    assert choose_class_column({"id": np.arange(8)}, None) is None
    with pytest.raises(InputError, match="id, score, kind"):
        choose_class_column(columns, "sort")
