"""The named data sets, downloaded from a server on loopback."""

import gzip
import hashlib
import io
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from sources.reading import idx_bytes, labels_of, matrix, pictures, read, refusal

from projector_export.sources import named

IMAGES = np.random.default_rng(0).integers(0, 256, (5, 28, 28), np.uint8)


@pytest.fixture
def server(tmp_path, monkeypatch):
    archive = io.BytesIO()
    np.savez(archive, x_train=IMAGES[:3], y_train=[5, 0, 4], x_test=IMAGES[3:], y_test=[7, 2])
    files = {
        named.MNIST: archive.getvalue(),
        named.FASHION_IMAGES: gzip.compress(idx_bytes(IMAGES[:2])),
        named.FASHION_LABELS: gzip.compress(idx_bytes(np.array([9, 0]))),
    }
    state = SimpleNamespace(requests=0, sent=slice(None))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            (content,) = (files[place] for place in files if Path(place).name == self.path[1:])
            state.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[state.sent])

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("KERAS_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(named, "BASE_URL", f"http://127.0.0.1:{http.server_port}/")
        monkeypatch.setattr(named, "CHECKSUMS", {p: hashlib.sha256(c).hexdigest() for p, c in files.items()})
        yield state
        http.shutdown()


def test_the_bundled_digits_match_their_labels():
    dataset = read("mnist-5k")
    values, digits = matrix(dataset), dataset.labels["label"]
    assert np.bincount(digits).tolist() == [500] * 10
    assert (values.min(), values.max(), dataset.recipe.image_shape) == (0, 1, (28, 28))
    means = np.array([values[digits == digit].mean(axis=0) for digit in range(10)])
    nearest = np.argmax(values @ means.T - (means**2).sum(axis=1) / 2, axis=1)
    assert np.mean(nearest == digits) > 0.75
    assert means.sum(axis=1).argmin() == 1


def test_one_download_serves_both_splits(server, tmp_path):
    assert labels_of(read("mnist")) == {"label": [5, 0, 4]}
    assert np.array_equal(pictures(read("mnist-test"))[..., 0], IMAGES[3:])
    assert server.requests == 1
    assert [path.name for path in (tmp_path / "datasets").iterdir()] == ["mnist.npz"]


def test_fashion_has_class_names(server, tmp_path):
    assert labels_of(read("fashion-mnist")) == {"label": ["Ankle boot", "T-shirt/top"]}
    assert (tmp_path / "datasets" / "fashion-mnist" / "train-images-idx3-ubyte.gz").is_file()


@pytest.mark.parametrize("sent", [slice(500), slice(None, None, -1)])
def test_a_cut_or_altered_download_leaves_nothing(server, tmp_path, sent):
    server.sent = sent
    assert "mnist-5k" in refusal("mnist")
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


def test_a_damaged_cache_is_replaced(server, tmp_path):
    (tmp_path / "datasets").mkdir()
    (tmp_path / "datasets" / "mnist.npz").write_bytes(b"PK")
    assert labels_of(read("mnist")) == {"label": [5, 0, 4]}


def test_offline(server, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setattr(named, "BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/")
        assert "offline. The source mnist-5k" in refusal("mnist")
