import threading
import time

import keras
import numpy as np
import pytest
import tensorflow as tf
from samples import blobs

from projector_export import InputError, ProjectorCallback, compare, load

X, Y = blobs(48, 5, classes=3)
X, Y = (values[np.random.default_rng(0).permutation(48)] for values in (X, Y))
LOSS = keras.losses.SparseCategoricalCrossentropy(from_logits=True)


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


def _model(*layers):
    model = keras.Sequential(layers or [keras.layers.Dense(4, name="hidden"), keras.layers.Dense(3)])
    model.compile("sgd", LOSS, run_eagerly=True)
    return model


def _fit(model, *callbacks, epochs=1, **options):
    return model.fit(X, Y, batch_size=48, epochs=epochs, callbacks=list(callbacks), **{"verbose": 0, **options})


def _callback(logdir, data=(X, Y), **options):
    return ProjectorCallback(logdir, data=data, **{"layouts": "none", **options})


def _vectors(run):
    return run.pca.inverse_transform(run.embedding)


def _names(logdir):
    return sorted(run.name for run in logdir.iterdir())


class Batches(keras.utils.PyDataset):
    def __init__(self, order):
        super().__init__()
        self.order = order

    def __len__(self):
        return 3

    def __getitem__(self, number):
        items = self.order[16 * number : 16 * number + 16]
        return X[items], Y[items]


class Reshuffling:
    """As a DataLoader does, it gives lists, in a new order on each pass."""

    def __iter__(self):
        return ([X[items], Y[items]] for items in np.random.default_rng().permutation(48).reshape(3, 16))


def _dataset():
    return tf.data.Dataset.from_tensor_slices((X, Y))


def _loader(**options):
    torch = pytest.importorskip("torch")
    return torch.utils.data.DataLoader(torch.utils.data.TensorDataset(torch.tensor(X), torch.tensor(Y)), 20, **options)


IN_ORDER = {
    "pair": lambda: (X, Y),
    "one-hot and weights": lambda: (tf.constant(X), np.eye(3)[Y], np.ones(48)),
    "dataset": lambda: _dataset().batch(20),
    "PyDataset": lambda: Batches(np.arange(48)),
    "generator": lambda: ((X[n : n + 24], Y[n : n + 24, None]) for n in (0, 24)),
    "DataLoader": _loader,
}
SHUFFLED = {
    "shuffled dataset": lambda: _dataset().shuffle(48).batch(20).prefetch(1),
    "dataset shuffled once": lambda: _dataset().shuffle(48, reshuffle_each_iteration=False).batch(20),
    "PyDataset shuffled once": lambda: Batches(np.random.default_rng(1).permutation(48)),
    "reshuffling": Reshuffling,
    "shuffled DataLoader": lambda: _loader(shuffle=True),
}


@pytest.mark.parametrize("kind", IN_ORDER | SHUFFLED)
def test_each_item_keeps_its_row_and_label(kind, tmp_path):
    make = (IN_ORDER | SHUFFLED)[kind]
    model, callback = _model(keras.layers.Identity(name="same"), keras.layers.Dense(3)), _callback(tmp_path, make())
    _fit(model, callback, epochs=2)
    first, second = callback.runs
    items = np.linalg.norm(_vectors(first)[:, None] - X, axis=2).argmin(axis=1)
    assert (items.tolist() if kind in IN_ORDER else sorted(items)) == list(range(48))
    np.testing.assert_allclose(_vectors(second), X[items], atol=1e-4)
    assert first.labels["label"].tolist() == second.labels["label"].tolist() == Y[items].tolist()

    labelled = _callback(tmp_path, make(), labels=np.array(["a", "b", "c"])[Y])
    if kind in SHUFFLED:
        with pytest.raises(InputError, match="shuffled order"):
            _fit(model, labelled)
    else:
        _fit(model, labelled)
        assert labelled.runs[0].labels["label"].tolist() == ["abc"[kind] for kind in Y]


class Subclassed(keras.Model):
    def __init__(self, backbone):
        super().__init__()
        self.backbone, self.head = backbone, keras.layers.Dense(3)

    def call(self, inputs):
        return self.head(self.backbone(inputs))


@pytest.mark.parametrize("layer", [None, "deep"])
@pytest.mark.parametrize("wrap", [Subclassed, lambda backbone: keras.Sequential([backbone, keras.layers.Dense(3)])])
def test_nested_and_subclassed_models(wrap, layer, tmp_path):
    inputs = keras.Input([5])
    backbone = keras.Model(inputs, keras.layers.Dropout(0.5)(keras.layers.Dense(4, name="deep")(inputs)))
    model, callback = wrap(backbone), _callback(tmp_path, layer=layer)
    model.compile("sgd", LOSS)
    _fit(model, callback)
    np.testing.assert_allclose(_vectors(callback.runs[0]), backbone(X), atol=1e-4)
    assert "call" not in vars(backbone) | vars(backbone.get_layer("deep"))


@pytest.mark.parametrize("data", [(X, 2 * X), [X, 2 * X], ((X, 2 * X), Y), ({"a": X, "b": 2 * X}, Y)])
def test_a_model_with_two_inputs(data, tmp_path):
    inputs = [keras.Input([5], name=name) for name in "ab"]
    model = keras.Model(inputs, keras.layers.Dense(3)(keras.layers.Add()(inputs)))
    model.compile("sgd", LOSS, run_eagerly=True)
    model.fit([X, X], Y, callbacks=[callback := _callback(tmp_path, data)], verbose=0)
    np.testing.assert_allclose(_vectors(callback.runs[0]), 3 * X, atol=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compnents": 3}, "no option"), ({"layouts": "map"}, "--layouts"), ({"labels": Y[:-1]}, "47"),
        ({"class_column": "kind"}, "class-column"), ({"name": "a/b"}, "cannot name"), ({"name": "foreign"}, "not a"),
        ({"data": X[:, :4]}, "cannot take"), ({"data": (X, Y[:9])}, "9 and 48"), ({"images": "nowhere.npy"}, "nowhere"),
        ({"data": _dataset().batch(8).repeat()}, "no end"), ({"data": iter([])}, "0 items"),
        ({"layer": keras.layers.Dense(2)}, "no output"), ({"components": 9}, "components"),
    ],
)  # fmt: skip
def test_bad_arguments_are_refused_before_the_first_epoch(options, message, tmp_path):
    (tmp_path / "foreign-epoch-001").mkdir()
    (tmp_path / "foreign-epoch-001/notes.txt").touch()
    model = _model(keras.Input([5]), keras.layers.Dense(4), keras.layers.Dense(3))
    with pytest.raises(InputError, match=message):
        _fit(model, _callback(tmp_path, **options))
    assert model.optimizer.iterations == 0


def test_a_later_failure_is_one_warning_and_a_success_is_one_line(tmp_path, caplog, capsys):
    def spoil(epoch, logs):
        weights = model.get_weights()
        model.set_weights([np.full_like(w, {1: 0, 2: np.nan}[epoch]) for w in weights] if epoch in (1, 2) else start)

    (tmp_path / "hidden-epoch-004").mkdir()
    (tmp_path / "hidden-epoch-004/notes.txt").touch()
    model = _model(keras.Input([5]), keras.layers.Dense(4, name="hidden"), keras.layers.Dense(3))
    start, callback = model.get_weights(), _callback(tmp_path)
    _fit(model, keras.callbacks.LambdaCallback(on_epoch_end=spoil), callback, epochs=5, verbose=2)
    assert [run.name for run in callback.runs] == ["hidden-epoch-001", "hidden-epoch-005"]
    assert [record.getMessage()[:24] for record in caplog.records] == [f"Epoch {n} was not exported" for n in (2, 3, 4)]
    assert capsys.readouterr().out.count("Wrote") == 2


def test_no_fit_replaces_what_another_wrote(tmp_path):
    model, callback = _model(), _callback(tmp_path)
    _fit(model, callback, epochs=2)
    _fit(model, callback)
    _fit(model, _callback(tmp_path), initial_epoch=3, epochs=4)
    _fit(_model(), _callback(tmp_path), initial_epoch=4, epochs=5)
    _fit(_model(), _callback(tmp_path))
    assert _names(tmp_path) == ["hidden-2-epoch-001", *(f"hidden-epoch-00{epoch}" for epoch in range(1, 6))]


@pytest.mark.parametrize("order", [1, -1])
def test_restored_weights_are_not_named_after_the_last_epoch(order, tmp_path):
    model, seen = _model(), []
    stopping = keras.callbacks.EarlyStopping("loss", mode="max", patience=2, restore_best_weights=True)
    watching = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: seen.append(model.layers[0](X)))
    _fit(model, watching, *[stopping, _callback(tmp_path, every=10)][::order], epochs=9)
    assert _names(tmp_path) == ["hidden-epoch-003"]
    np.testing.assert_allclose(_vectors(load(tmp_path / "hidden-epoch-003")), seen[2], atol=1e-4)
    assert not np.allclose(seen[2], model.layers[0](X), atol=1e-3)


def test_ctrl_c_leaves_nothing_running_and_the_callback_usable(tmp_path):
    def interrupt(epoch, logs):
        if epoch == 2:
            raise KeyboardInterrupt

    model, callback = _model(), _callback(tmp_path, layouts="tsne", tsne_steps=100_000, data=blobs(2000, 5))
    with pytest.raises(KeyboardInterrupt):
        _fit(model, callback, keras.callbacks.LambdaCallback(on_epoch_end=interrupt), epochs=5)
    deadline = time.monotonic() + 30
    while any("projector-export-callback" in thread.name for thread in threading.enumerate()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert callback.runs == []
    callback.options["layouts"] = "none"
    _fit(_model(), callback)
    assert len(callback.runs) == 1
