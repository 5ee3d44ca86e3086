import keras
import numpy as np
import pytest
from samples import blobs

from projector_export import InputError, ProjectorCallback, compare, load


def _trained(layers, inputs, targets, callback, epochs):
    model = keras.Sequential(layers)
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    model.fit(inputs, targets, epochs=epochs, callbacks=[callback], verbose=0)
    return model


def test_embedding_weights_every_other_epoch_and_at_the_end(tmp_path):
    words = [f"w{token}" for token in range(30)]
    tokens = np.random.default_rng(0).integers(0, 30, (64, 3))
    layers = [keras.layers.Embedding(30, 8, name="words"), keras.layers.Flatten(), keras.layers.Dense(2)]
    callback = ProjectorCallback(tmp_path, every=2, labels=words, layouts="none")
    model = _trained(layers, tokens, tokens[:, 0] % 2, callback, epochs=3)

    assert sorted(run.name for run in tmp_path.iterdir()) == ["words-epoch-002", "words-epoch-003"]
    run, weights = load(tmp_path / "words-epoch-003"), model.get_weights()[0]
    unit_weights = weights / np.linalg.norm(weights, axis=1, keepdims=True)
    np.testing.assert_allclose(run.pca.inverse_transform(run.embedding), unit_weights, atol=1e-5)
    assert list(run.labels["label"]) == words


def test_layer_outputs_make_comparable_runs(tmp_path):
    data, classes = blobs(120, 10)
    layers = [keras.layers.Dense(6, name="hidden"), keras.layers.Dense(4)]
    callback = ProjectorCallback(tmp_path, data=data, labels=classes, max_points=80)
    kernel, bias = _trained(layers, data, classes, callback, epochs=2).get_weights()[:2]

    first, last = callback.runs
    assert last.path == tmp_path / "hidden-epoch-002"
    np.testing.assert_allclose(last.pca.inverse_transform(last.embedding), (data @ kernel + bias)[last.rows], atol=1e-3)
    assert len(compare(first, last).item_overlap) == 80


@pytest.mark.parametrize(("options", "message"), [({"layer": "typo"}, "one of: only"), ({"layer": "only"}, "data=")])
def test_wrong_layer(options, message, tmp_path):
    data, classes = blobs(8, 3)
    with pytest.raises(InputError, match=message):
        _trained([keras.layers.Dense(4, name="only")], data, classes, ProjectorCallback(tmp_path, **options), epochs=1)
