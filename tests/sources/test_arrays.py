"""Arrays in Python, .npy, .npz, IDX and shards."""

import gzip
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sources.reading import WORDS, X, idx_bytes, labels_of, matrix, pictures, read, refusal, write

from projector_export.sources import shards
from projector_export.sources.options import ReadOptions
from projector_export.sources.read import read_vectors

DIGITS = np.random.default_rng(1).integers(0, 256, (12, 6, 6), np.uint8)


@pytest.mark.parametrize(
    "convert",
    [np.asarray, np.ndarray.tolist, list, iter, np.asfortranarray, pd.DataFrame, lambda x: pd.Series(list(x))],
)
def test_python_objects(convert):
    assert np.array_equal(matrix(read(convert(X))), X)


def test_an_array_is_not_copied():
    assert np.shares_memory(next(read_vectors(X, options=ReadOptions()).vectors.pieces()), X)


def test_reading_an_array_imports_nothing_heavy():
    code = (
        "import sys; from projector_export.sources.read import *; read_dataset('mnist-5k', options=ReadOptions());"
        "print({'tensorflow', 'keras', 'pyarrow', 'pandas', 'PIL', 'h5py'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_torch_with_gradients_and_in_bfloat16():
    import torch

    tensor = torch.tensor(X, requires_grad=True)
    dataset = read(tensor * 1, list(torch.arange(12)))
    assert np.array_equal(matrix(dataset), X)
    assert labels_of(dataset) == {"label": list(range(12))}
    assert np.array_equal(matrix(read(list(tensor))), X)
    assert np.array_equal(read(tensor.to_sparse()).vectors.matrix.toarray(), X)
    assert np.allclose(matrix(read(tensor.bfloat16())), X, rtol=2**-8)


def test_jax_in_bfloat16():
    import jax.numpy as jnp

    values = matrix(read(jnp.asarray(X, jnp.bfloat16)))
    assert values.dtype == np.float32
    assert np.allclose(values, X, rtol=2**-8)


def test_tensorflow_variables_and_strings():
    import tensorflow as tf

    dataset = read(tf.Variable(tf.cast(X, tf.bfloat16)), tf.constant(WORDS))
    assert np.allclose(matrix(dataset), X, rtol=2**-8)
    assert labels_of(dataset) == {"label": WORDS}


@pytest.mark.parametrize("batch", [None, (5, False), (4, True)])
def test_a_shuffled_tf_dataset_keeps_its_pairs(batch):
    import tensorflow as tf

    source = tf.data.Dataset.from_tensor_slices((X, np.arange(12))).shuffle(12, seed=0)
    source = source.batch(*batch).prefetch(1) if batch else source
    dataset = read(source)
    assert np.array_equal(matrix(dataset), X[dataset.labels["label"]])
    assert np.array_equal(np.sort(matrix(read(source.map(lambda x, _: x))), axis=0), np.sort(X, axis=0))


def test_separate_labels_cannot_follow_a_shuffle():
    import tensorflow as tf

    source = tf.data.Dataset.from_tensor_slices(X)
    assert labels_of(read(source.batch(5), WORDS)) == {"label": WORDS}
    assert "shuffled" in refusal(source.shuffle(12).batch(5), WORDS)


def test_tf_datasets_of_images_and_dicts():
    import tensorflow as tf

    assert read(tf.data.Dataset.from_tensor_slices(DIGITS)).recipe.image_shape == (6, 6)
    source = tf.data.Dataset.from_tensor_slices({"image": DIGITS, "name": WORDS})
    assert labels_of(read(source)) == {"name": WORDS}
    assert ".take(" in refusal(source.repeat())


def test_dask_images():
    import dask.array as da

    dataset = read(da.from_array(DIGITS, chunks=5))
    assert np.allclose(matrix(dataset), DIGITS.reshape(12, -1) / 255)
    assert np.array_equal(pictures(dataset)[..., 0], DIGITS)


def test_only_images_are_scaled():
    assert np.allclose(matrix(read(DIGITS)), DIGITS.reshape(12, -1) / 255)
    assert np.array_equal(matrix(read(DIGITS.reshape(12, -1))), DIGITS.reshape(12, -1))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (X[0], "shape (5,)"),
        (X[:0], "no vectors"),
        (X * 1j, "real numbers"),
        ([WORDS, WORDS], "real numbers"),
        (object(), "the type object"),
        ([[1, 2], [3, 4], [5]], "Row 2"),
        ([X[:8], X[8:]], "np.concatenate"),
        (dict(zip(WORDS, X, strict=True)), "the points or the features"),
        ("minst", "mnist-5k"),
    ],
)
def test_what_is_no_matrix(source, cause):
    assert cause in refusal(source)


def test_bad_rows_leave_vectors_labels_and_images_together(caplog):
    rows = X.tolist()
    rows[2][0], rows[5], rows[7], rows[9][1] = np.nan, [1.0], None, np.inf
    dataset = read(rows, WORDS, DIGITS, drop_bad_rows=True)
    kept = [0, 1, 3, 4, 6, 8, 10, 11]
    assert dataset.source_rows().tolist() == kept
    assert np.array_equal(matrix(dataset), X[kept])
    assert labels_of(dataset) == {"label": [WORDS[row] for row in kept]}
    assert np.array_equal(pictures(dataset)[..., 0], DIGITS[kept])
    assert "2, 5, 7, 9" in caplog.text


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_idx(tmp_path, pack):
    images = write(tmp_path / "images-idx3-ubyte", pack(idx_bytes(DIGITS)))
    dataset = read(images, write(tmp_path / "labels", pack(idx_bytes(np.arange(12)))))
    assert np.array_equal(pictures(dataset)[..., 0], DIGITS)
    assert labels_of(dataset) == {"label": list(range(12))}
    assert str(images) in refusal(write(images, images.read_bytes()[:-20]))


def test_npy(tmp_path):
    path = tmp_path / "mine [1].npy"
    np.save(path, X.astype(">f8"))
    assert np.array_equal(matrix(read(path)), X)
    assert read(path).name == "mine [1]"
    assert "several arrays" in refusal(write(tmp_path / "two.npy", 2 * path.read_bytes()))
    assert "promises 480 bytes" in refusal(write(path, path.read_bytes()[:-1]))


def test_npz_choice_and_companions(tmp_path):
    path = tmp_path / "all.npz"
    np.savez(path, x_train=X, y_train=np.arange(12), x_test=-X, y_test=-np.arange(12), words=WORDS)
    assert "--key:\n  x_train (12, 5)\n  x_test (12, 5)" in refusal(path)
    dataset = read(path, key="x_test")
    assert np.array_equal(matrix(dataset), -X)
    assert labels_of(dataset) == {"y_test": list(range(0, -12, -1)), "words": WORDS}
    assert "'nope'" in refusal(path, key="nope")


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_pickles_are_never_loaded(tmp_path):
    trap = np.array([[Trap(tmp_path / "sprung")]] * 12)
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "b.npz", x=trap)
    write(tmp_path / "c.dat", pickle.dumps(trap))
    for name in ("a.npy", "b.npz", "c.dat"):
        assert "pickle" in refusal(tmp_path / name)
        assert "pickle" in refusal(X, tmp_path / name)
        assert "pickle" in refusal(X, None, tmp_path / name)
    assert not (tmp_path / "sprung").exists()


def test_shards_come_in_natural_order(tmp_path):
    (tmp_path / "labels").mkdir()
    (tmp_path / "parts").mkdir()
    write(tmp_path / "parts" / "notes.txt", "made on Monday")
    np.save(tmp_path / "parts" / "part-empty.npy", DIGITS[:0])
    for row in range(12):
        np.save(tmp_path / "parts" / f"part{row}.npy", DIGITS[row : row + 1])
        np.save(tmp_path / "labels" / f"{row}.npy", [WORDS[row]])
    for source in (tmp_path / "parts", tmp_path / "parts" / "part*.npy"):
        dataset = read(source, tmp_path / "labels" / "*.npy")
        assert np.allclose(matrix(dataset), DIGITS.reshape(12, -1) / 255)
        assert labels_of(dataset) == {"label": WORDS}
        assert np.array_equal(dataset.thumbnails.render(np.array([2, 10]), 9)[..., 0], DIGITS[[2, 10]])


@pytest.mark.parametrize("kept_bytes", [0, 1 << 20])
def test_shards_of_a_table_with_an_empty_first_part(tmp_path, monkeypatch, kept_bytes):
    monkeypatch.setattr(shards, "KEPT_BYTES", kept_bytes)
    frame = pd.DataFrame(X).add_prefix("dim").assign(text=WORDS)
    for number, part in enumerate([frame[:0], frame[:7], frame[7:]]):
        part.to_csv(tmp_path / f"{number}.csv", index=False)
    dataset = read(tmp_path)
    assert np.array_equal(matrix(dataset), X)
    assert labels_of(dataset) == {"text": WORDS}


def test_shards_that_do_not_fit_together(tmp_path):
    np.save(tmp_path / "a.npy", X)
    np.save(tmp_path / "b.npy", X[:, :3])
    assert "b.npy have shape (3,)" in refusal(tmp_path)
    write(tmp_path / "c.csv", "1,2")
    assert "several kinds" in refusal(tmp_path)
