"""What real TensorBoard serves, over HTTP."""

import json
import shutil
import time
import urllib.error
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from harness import tensorboard
from samples import blobs, files_of

from projector_export import export, load


@pytest.fixture(scope="module")
def logdir(tmp_path_factory):
    """A logdir that someone's training uses too."""
    logdir = tmp_path_factory.mktemp("café logs")
    tf.train.CheckpointManager(tf.train.Checkpoint(weights=tf.Variable(tf.ones((4, 4)))), str(logdir), 1).save()
    return logdir


@pytest.fixture(scope="module")
def server(logdir):
    with tensorboard(logdir.name, cwd=logdir.parent) as server:
        yield server


def served(server, run):
    name = next(entry for entry in server.embeddings(run) if entry["tensorName"].startswith("embedding"))["tensorName"]
    lines = server.projector("metadata", run=run, name=name).decode().splitlines()[1:]
    tensor = np.frombuffer(server.projector("tensor", run=run, name=name), np.float32)
    return tensor.reshape(len(lines), -1), [line.split("\t")[0] for line in lines]


def test_a_moved_run_is_served_beside_a_training(server, logdir, digits):
    shutil.copytree(digits.path, logdir / "moved é")
    tensor, labels = served(server, "moved é")
    np.testing.assert_array_equal(tensor, digits.embedding)
    assert labels == [str(label) for label in digits.labels["label"]]
    embedding = server.embeddings("moved é")[0]
    assert server.projector("sprite_image", run="moved é", name=embedding["tensorName"]).startswith(b"\x89PNG")


def test_a_running_server_never_pairs_new_labels_with_old_vectors(server, logdir):
    training = files_of(logdir)
    old_name = None
    for seed in range(3):
        run = export(blobs(seed=seed)[0], labels=[f"v{seed}"] * 300, layouts="none", logdir=logdir, name="live")
        if old_name:
            with pytest.raises(urllib.error.HTTPError):
                server.projector("metadata", run="live", name=old_name)
        tensor, labels = served(server, "live")
        np.testing.assert_array_equal(tensor, run.embedding)
        assert labels == [f"v{seed}"] * 300
        old_name = server.embeddings("live")[0]["tensorName"]
    assert files_of(logdir).items() >= training.items()


@pytest.mark.parametrize("exported_later", [False, True])
def test_the_projector_is_active_on_the_first_visit(digits, tmp_path, exported_later):
    with tensorboard(tmp_path if exported_later else digits.path.parent) as server:
        if exported_later:
            shutil.copytree(digits.path, tmp_path / digits.name)
        server.wait_for_run(digits.name)
        time.sleep(6)  # Asking would wake it, so there is nothing to poll.
        assert json.loads(server.get("data/plugins_listing"))["projector"]["enabled"]


def test_glob_characters_in_the_path(server, logdir):
    for seed in range(3):
        run = export(blobs(seed=seed)[0], components=3, layouts="none", logdir=logdir / "runs [1]", name="x")
        np.testing.assert_array_equal(served(server, "runs [1]/x")[0], run.embedding)
        assert len(server.embeddings("runs [1]/x")) == 2
    assert load(run.path).version == run.version


def test_format_1_is_still_served(server, logdir):
    run = load(shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", logdir / "format-1"))
    tensor, labels = served(server, "format-1")
    np.testing.assert_array_equal(tensor, run.embedding)
    assert labels == ["even", "odd"] * 6
