"""The neighbour graph, against brute force."""

import numpy as np
import pytest
from samples import blobs, brute_force, overlap

from projector_export import InputError, export, load
from projector_export.analysis import search
from projector_export.core.vectors import ArrayVectors
from projector_export.pca.centring import measure_centring


def graph_of(data, count=30):
    vectors = ArrayVectors(data)
    centring = measure_centring(vectors, cosine=False, standardize=False)
    return search.neighbor_graph(vectors, centring, count)


def _awkward(kind, rows):
    random = np.random.default_rng(0)
    data = random.normal(size=(rows, 12))
    return {
        "plain": data,
        "offset": data + 1e7,
        "tiny": data * 1e-25,
        "huge": data * 1e25,
        "column in millions": data * ([1e6] + [1] * 11),
        "far, tight clusters": data + 1e4 * random.normal(size=(5, 12))[np.arange(rows) % 5],
        "duplicates": data[random.integers(0, 40, rows)],
        "mostly zeros": data * (random.random((rows, 1)) < 0.2),
    }[kind]


@pytest.mark.parametrize("rows", [150, 2600])
@pytest.mark.parametrize(
    "kind",
    ["plain", "offset", "tiny", "huge", "column in millions", "far, tight clusters", "duplicates", "mostly zeros"],
)
def test_exact_on_small_data(kind, rows):
    data = _awkward(kind, rows)
    graph = graph_of(data)
    expected = brute_force(data, 30, slice(None, None, 7))[1]
    np.testing.assert_allclose(graph.distances[::7], expected, rtol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(data[graph.indices[::7]] - data[::7, None], axis=2), expected, rtol=1e-4)
    assert all(len({point, *row}) == 31 for point, row in enumerate(graph.indices))


@pytest.mark.parametrize("kind", ["digits", "clusters", "noise", "duplicates"])
def test_recall_of_the_cell_search(kind, digit_images, monkeypatch):
    monkeypatch.setattr(search, "EXACT_POINTS", 1000)
    data = {
        "digits": digit_images.reshape(5000, -1).astype(np.float32),
        "clusters": blobs(6000, 20, classes=30)[0],
        "noise": blobs(4000, 100, spread=0)[0],
        "duplicates": _awkward("mostly zeros", 6000),
    }[kind]
    graph = graph_of(data)
    reach = brute_force(data, 15, slice(None, None, 11))[1][:, -1:]
    found = np.linalg.norm(data[graph.indices[::11, :15]] - data[::11, None], axis=2)
    assert np.mean(found <= reach * (1 + 1e-5)) >= 0.98
    assert all(len({point, *row}) == 31 for point, row in enumerate(graph.indices))
    np.testing.assert_array_equal(graph.indices, graph_of(data).indices)


@pytest.mark.parametrize(
    ("options", "metric"), [({}, "euclidean"), ({"metric": "cosine"}, "cosine"), ({"standardize": True}, "euclidean")]
)
def test_queries_answer_in_the_original_space(options, metric, tmp_path):
    data = blobs(200)[0] * np.geomspace(1, 9, 60)
    words = [f"word{row}" for row in range(200)]
    run = load(export(data, labels=words, components=2, layouts="umap", logdir=tmp_path, **options).path)
    indices, distances = brute_force(data / data.std(0) if "standardize" in options else data, 10, metric=metric)
    for found in run.neighbors(row=7), run.neighbors(label="word7"):
        assert [(entry["row"], entry["label"]) for entry in found] == [(row, words[row]) for row in indices[7]]
        np.testing.assert_allclose([entry["distance"] for entry in found], distances[7], rtol=1e-4)
    drawn = [entry["row"] for entry in run.neighbors(7, layout="umap")]
    assert overlap([drawn], brute_force(run.layouts["umap"], 10, [7])[0]) == 1


def test_without_layouts_it_answers_from_the_reduced_vectors_and_says_so(tmp_path, caplog):
    run = export(blobs()[0], components=5, layouts="none", logdir=tmp_path)
    assert (run.graph, run.layouts, run.scores) == (None, {}, {})
    assert [entry["row"] for entry in run.neighbors(3, k=40)] == list(brute_force(run.embedding, 40, [3])[0][0])
    assert "reduced vectors" in caplog.text


def test_bad_queries_say_what_to_do(tmp_path):
    words = [" king", "queen", "castle", *(f"w{row}" for row in range(47))]
    run = export(blobs(50)[0], labels=words, layouts="umap", logdir=tmp_path)
    for query, message in [
        ({"label": "King"}, "Did you mean ' king'"),
        ({"label": "quene"}, "Did you mean 'queen'"),
        ({"label": "zzzz"}, "Check the spelling"),
        ({"row": 50}, "from 0 to 49"),
        ({"row": -1}, "from 0 to 49"),
        ({"row": 1, "k": 0}, "from 1"),
        ({"row": 1, "k": 40}, "--neighbors 40"),
        ({}, "either a row or a label"),
    ]:
        with pytest.raises(InputError, match=message):
            run.neighbors(**query)


@pytest.mark.parametrize("kind", ["bytes", "pictures", "a late fraction"])
def test_pixels_from_a_file(kind, tmp_path):
    data = np.random.default_rng(0).integers(0, 256, (150, 64), np.uint8)
    if kind == "a late fraction":
        data = np.vstack([data, data[:1] + 0.25])
    np.save(tmp_path / "pixels.npy", data.reshape(-1, 8, 8) if kind == "pictures" else data)
    run = export(tmp_path / "pixels.npy", layouts="umap", refine=False, logdir=tmp_path / "logs")
    expected = brute_force(data / (255 if kind == "pictures" else 1), 30)[1]
    np.testing.assert_allclose(run.graph.distances, expected, rtol=1e-5)
