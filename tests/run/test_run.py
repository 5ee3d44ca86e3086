"""The run on disk: what comes back from it, and what an export leaves alone."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image
from samples import blobs, files_of

from projector_export import InputError, export, load

DATA = blobs(40)[0]


def quick(logdir, data=DATA, **options):
    return export(data, logdir=logdir, layouts="none", **{"name": "run", **options})


def test_labels_come_back_exactly(tmp_path):
    labels = {
        "text": ["007", "", " ", "a\tb\nc", "日本😀", None, "1e3", "\ud800"] * 5,
        "id": [10**20 + row for row in range(40)],
        "weight": np.linspace(0, 1, 40, dtype=np.float32),
        "flag": np.arange(40) % 2 == 0,
        "row": np.arange(40)[::-1],
        "reconstruction_error": np.arange(40),
    }
    run = load(quick(tmp_path, labels=labels).path)
    assert {name: list(column) for name, column in run.labels.items()} == {k: list(v) for k, v in labels.items()}
    assert list(run.metadata) == [*list(labels)[:4], "row_", "reconstruction_error", "row", "reconstruction_error_"]
    assert list(run.metadata["row"]) == list(range(40))


@pytest.mark.parametrize(("components", "features", "real_columns"), [(3, 60, 39), (None, 4, 4), (1, 60, 39)])
def test_few_columns_get_a_companion(components, features, real_columns, tmp_path):
    run = quick(tmp_path, DATA[:, :features], components=components)
    reader = tf.train.load_checkpoint(tf.train.latest_checkpoint(run.path))
    companion, own = sorted(reader.get_variable_to_shape_map())
    assert own.startswith(f"embedding_{components or features}d")
    assert companion.startswith("browse_50d")
    np.testing.assert_array_equal(reader.get_tensor(own), run.embedding)
    assert list(reader.get_tensor(companion).any(axis=0)) == [True] * real_columns + [False] * (50 - real_columns)


def test_digits_are_inverted_and_photographs_are_not(digits, digit_images, tmp_path):
    sheet = np.asarray(Image.open(digits.path / digits.version / digits.sprite.file).convert("L"))
    assert sheet.shape == (71 * 28, 71 * 28)
    cells = sheet.reshape(71, 28, 71, 28).swapaxes(1, 2).reshape(-1, 28, 28)
    np.testing.assert_array_equal(cells[:5000], 255 - digit_images)
    night = np.random.default_rng(0).integers(0, 12, (40, 9, 9), np.uint8)
    assert not quick(tmp_path, images=night).sprite.inverted


def test_replacing_keeps_the_users_files_and_drops_ours(tmp_path):
    old = quick(tmp_path)
    added = ["notes.txt", "events.out.tfevents.1.mine", f"{old.version}/mine.png", "more/pca.npz"]
    (old.path / "more").mkdir()
    for name in added:
        (old.path / name).write_text("mine")
    new = quick(tmp_path, DATA[:30])
    assert len(load(new.path).rows) == 30
    assert all((new.path / name).read_text() == "mine" for name in added)
    assert [file.name for file in (new.path / old.version).iterdir()] == ["mine.png"]


@pytest.mark.parametrize("content", ["notes.txt", "checkpoint", "projector_config.pbtxt", "data-0123456789ab"])
def test_a_folder_that_is_not_ours_is_refused(content, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / content).write_text('model_checkpoint_path: "ckpt-7"\n')
    before = files_of(tmp_path)
    with pytest.raises(InputError, match="not a run of ours"):
        quick(tmp_path)
    assert files_of(tmp_path) == before


def test_a_run_that_a_training_took_over_is_refused(tmp_path):
    run = quick(tmp_path)
    tf.train.CheckpointManager(tf.train.Checkpoint(step=tf.Variable(1)), str(run.path), 1).save()
    with pytest.raises(InputError, match="not a run of ours"):
        quick(tmp_path)


@pytest.mark.parametrize("name", ["../x", "a/b", "x+y&z", "", ".", "..", "/x", "a#b", "x" * 300, "a\n"])
def test_unsafe_names_are_refused(name, tmp_path):
    with pytest.raises(InputError, match="Try --name"):
        quick(tmp_path / "logs", name=name)
    assert not list(tmp_path.iterdir())


def test_a_remote_logdir_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="not a local folder"):
        quick("gs://bucket/logs")
    assert not list(tmp_path.iterdir())


def test_a_default_name_is_made_safe(tmp_path):
    np.save(tmp_path / "x+y&z.npy", DATA)
    assert quick(tmp_path, tmp_path / "x+y&z.npy", name=None).name == "x-y-z"


def test_a_newer_format_is_neither_read_nor_replaced(tmp_path):
    run = quick(tmp_path)
    manifest = run.path / run.version / "manifest.json"
    manifest.write_text(json.dumps({"format_version": 3}))
    for attempt in (lambda: load(run.path), lambda: quick(tmp_path)):
        with pytest.raises(InputError, match=r"format version 3.*Upgrade"):
            attempt()


@pytest.mark.parametrize("file", ["manifest.json", "items.arrow", "pca.npz"])
def test_damage_is_reported_and_mended_by_exporting(file, tmp_path):
    run = quick(tmp_path)
    damaged = run.path / run.version / file
    damaged.write_bytes(damaged.read_bytes()[:15])
    with pytest.raises(InputError, match="damaged"):
        load(run.path)
    np.testing.assert_array_equal(load(quick(tmp_path).path).embedding, run.embedding)


def test_loading_the_logdir_points_to_its_runs(tmp_path):
    quick(tmp_path)
    with pytest.raises(InputError, match=r"Did you mean .*run\?"):
        load(tmp_path)


def test_format_1_still_loads_whole(tmp_path):
    """The fixture's source was row r = (r, r², 1 if r is odd else 0), for 12 rows."""
    run = load(shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", tmp_path / "moved"))
    source = [[row, row**2, row % 2] for row in range(12)]
    np.testing.assert_allclose(run.pca.inverse_transform(run.embedding), source, atol=1e-4)
    assert list(run.labels["parity"]) == ["even", "odd"] * 6
    assert [entry["row"] for entry in run.neighbors(row=11, k=2)] == [10, 9]
    assert {name: points.shape for name, points in run.layouts.items()} == {"umap": (12, 2), "tsne": (12, 2)}
    assert run.scores["pca"]["recall"] == 1
    assert Image.open(run.path / run.version / run.sprite.file).size == (run.sprite.cell * 4,) * 2
