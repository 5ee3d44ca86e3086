"""Untidy texts, the cache and the download, with the default model."""

import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from projector_export import InputError
from projector_export.core.recipe import Recipe
from projector_export.encode import cache, models, texts
from projector_export.encode.onnx_text import OnnxText
from projector_export.encode.texts import embed_texts

SENTENCES = [f"Sentence {number} is about a payment." for number in range(40)]
COOKING = "Fry the onions in butter, add flour and stir in the milk. "
STARS = "The telescope found a distant galaxy with a black hole. "


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the model, ten or so a step."""
    seen, embed = [], OnnxText.embed
    monkeypatch.setattr(texts, "_CHARACTERS_PER_STEP", 300)
    monkeypatch.setattr(OnnxText, "embed", lambda *given: (seen.extend(p.text for p in given[1]), embed(*given))[1])
    return seen


def python(code):
    start = f"from projector_export.encode import texts; sentences = {SENTENCES}; texts._CHARACTERS_PER_STEP = 300\n"
    return subprocess.run([sys.executable, "-c", start + code], capture_output=True, text=True)


def test_texts_without_a_vector_are_listed_by_cause():
    given = ["fine", None, "", " \n", "\u200b", "Где моя карта?", "我的卡丢了", "บัตรหาย", "👍👍", "great 👍"]
    given += ["Tokyo is written 東京", "naïve café", "?!", "half a pair \ud83d", "the key is " + "x" * 300]
    result = embed_texts(given)
    skipped = {cause: rows.tolist() for cause, rows in result.skipped.items()}
    assert skipped == {"empty": [1, 2, 3, 4], "in a script that the model cannot read": [5, 6, 7, 8]}
    np.testing.assert_allclose(np.linalg.norm(result.vectors, axis=1), [1, *[0] * 8, *[1] * 6], atol=1e-5)


@pytest.mark.parametrize(
    ("given", "message"), [(["Где карта", "Привет", "hi"], "2 of the 3 texts.*multilingual"), ([None, " "], "empty")]
)
def test_a_source_that_is_mostly_unreadable_or_all_empty_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        embed_texts(given)


def test_too_many_texts_are_refused():
    with pytest.raises(InputError, match="at most 2,000,000"):
        embed_texts(["a"] * 2_000_001)


def test_a_long_text_is_read_past_its_beginning_and_counted_even_when_cached(messages):
    for _ in range(2):
        messages.clear()
        cooking, stars, long, huge = embed_texts([COOKING, STARS, COOKING * 20 + STARS * 80, STARS * 10**5]).vectors
        assert "2 texts are longer" in messages[-1]
        assert "Of 1, only the first 8,192 tokens" in messages[-1]
    assert long @ stars > long @ cooking > stars @ cooking
    np.testing.assert_allclose(np.linalg.norm([long, huge], axis=1), 1, atol=1e-5)


def test_only_new_texts_are_embedded(embedded):
    first = embed_texts(SENTENCES * 2).vectors
    assert sorted(embedded) == sorted(SENTENCES)
    embedded.clear()
    second = embed_texts(["An added row", *SENTENCES[::-1]]).vectors
    assert embedded == ["An added row"]
    np.testing.assert_array_equal(second[:0:-1], first[:40])
    np.testing.assert_allclose(first[7], embed_texts(SENTENCES[7:8], query=True).vectors[0], atol=1e-6)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_export_keeps_what_it_finished(embedded, stop):
    result = python(f"""
import os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
embed, steps = texts._embed, []
def stopping(*given):
    steps.append(1)
    if len(steps) == 3:
        os.kill(os.getpid(), {int(stop)})
    return embed(*given)
texts._embed = stopping
texts.embed_texts(sentences)""")
    assert result.returncode == -stop
    embed_texts(SENTENCES)
    assert len(embedded) == 20


def test_simultaneous_exports_share_the_cache(embedded):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(python, ["texts.embed_texts(sentences)"] * 3))
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 3
    embed_texts(SENTENCES)
    assert embedded == []


def test_a_full_disk_costs_one_warning(embedded):
    embed_texts(SENTENCES[:2])
    result = python("""
import resource
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
print(texts.embed_texts(sentences).vectors.any(axis=1).sum())""")
    assert result.stdout == "40\n"
    assert result.stderr.count("Cannot keep the vectors") == 1
    embed_texts(SENTENCES)
    assert len(embedded) == 40


def test_a_damaged_cache_is_started_afresh(own_vectors, embedded):
    first = embed_texts(SENTENCES[:5]).vectors
    next(own_vectors.iterdir()).write_bytes(b"not a database" * 100)
    for _ in range(2):
        np.testing.assert_array_equal(embed_texts(SENTENCES[:5]).vectors, first)
    assert len(embedded) == 10


def test_the_oldest_vectors_make_room(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 10 * (400 + 64))
    store, keys = cache.VectorCache("model"), [bytes([number]) for number in range(15)]
    store.put({key: (np.ones(100), 0) for key in keys})
    assert set(store.get(keys)) == set(keys[5:])


def test_the_default_model_loads_no_heavy_library_and_sends_no_telemetry(monkeypatch):
    embed_texts(["so that the model is here"])
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    result = python("""
import os, sys
texts.embed_texts(["a query"], query=True)
print({"torch", "tensorflow", "huggingface_hub"} & set(sys.modules), os.environ["ORT_DISABLE_TELEMETRY"])""")
    assert result.stdout == "set() 1\n"


def test_queries_leave_nothing_on_disk_and_may_overlap(own_vectors):
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: embed_texts([text], query=True).vectors[0], SENTENCES[:8]))
    assert not own_vectors.exists()
    np.testing.assert_allclose(alone, embed_texts(SENTENCES[:8]).vectors, atol=1e-6)


@pytest.fixture
def no_network(monkeypatch):
    """Hugging Face's address leads to a port of ours that takes no calls."""
    models.text_files(None)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        yield


@pytest.mark.parametrize("has_receipt", [True, False])
def test_a_downloaded_model_needs_no_network(no_network, monkeypatch, tmp_path, has_receipt):
    if has_receipt:
        monkeypatch.setattr(models, "Child", None)
    else:
        monkeypatch.setenv("PROJECTOR_EXPORT_CACHE", str(tmp_path / "another"))
    assert embed_texts(["offline"]).vectors.any()


def test_no_network_gets_one_message(no_network, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    with pytest.raises(InputError, match=r"not on this machine yet.*cannot be reached"):
        embed_texts(["offline"])


def test_a_wrong_name_gets_one_message_and_the_hub_learns_only_the_name(monkeypatch):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["User-Agent"]))
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        with pytest.raises(InputError, match="offers no model of that name"):
            embed_texts(["a secret"], "nobody/nothing")
        server.shutdown()
    [(path, agent)] = requests
    assert path.startswith("/api/models/nobody/nothing")
    assert "torch" not in agent


@pytest.mark.parametrize("name", ["./missing", os.devnull, "", "a b"])
def test_a_wrong_folder_is_not_looked_up(name, monkeypatch):
    monkeypatch.setattr(models, "Child", None)
    with pytest.raises(InputError, match="is not a folder"):
        embed_texts(["text"], name)


@pytest.mark.parametrize(("model", "message"), [(models.TEXT_MODEL, "has changed"), ("other/model", "Leave --model")])
def test_another_model_than_the_earlier_runs_is_refused_before_any_work(model, message, embedded):
    with pytest.raises(InputError, match=message):
        embed_texts(SENTENCES, earlier=Recipe(model=model, model_fingerprint="0"))
    assert embedded == []
