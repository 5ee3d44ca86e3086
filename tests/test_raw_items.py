"""From texts and photographs to a run, and questions put to it, with the real models."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from samples import blobs, brute_force, command

from projector_export import InputError, export, load
from projector_export.encode.texts import embed_texts

TEXTS = [
    "I lost my credit card yesterday",
    "Somebody stole my debit card, please block it",
    "How do I bake sourdough bread at home?",
    "A recipe for pizza dough, with little yeast",
    "The train to Paris leaves at nine",
    "When does the next bus to the airport go?",
]
KINDS = ["bank", "bank", "food", "food", "travel", "travel"]
# Coordinates bring the neighbours, and so the vectors, without the cost of a layout.
QUICK = {"layouts": "none", "coordinates": {"mine": blobs(6, 2)[0]}}


@pytest.fixture(scope="module")
def expected():
    return embed_texts(TEXTS).vectors


def _table(folder, name="t.csv", **more):
    pd.DataFrame({"id": range(6), "question": TEXTS, "label": KINDS, **more}).to_csv(folder / name, index=False)
    return folder / name


def _lines(folder):
    (folder / "t.txt").write_text("\r\n".join([*TEXTS, "", ""]), encoding="utf-16", newline="")
    return folder / "t.txt"


def _documents(folder):
    for number, (text, kind) in enumerate(zip(TEXTS, KINDS, strict=True)):
        (folder / "docs" / kind).mkdir(parents=True, exist_ok=True)
        (folder / "docs" / kind / f"{number}.txt").write_text(text)
    return folder / "docs"


def _shards(folder):
    for name, part in ("test", slice(3)), ("train", slice(3, 6)):
        pd.DataFrame({"text": TEXTS[part], "label": KINDS[part]}).to_csv(folder / f"{name}.csv", index=False)
    return folder / "*.csv"


@pytest.mark.parametrize(
    "source",
    [
        lambda folder: TEXTS,
        lambda folder: np.array(TEXTS),
        lambda folder: pd.Series(TEXTS),
        lambda folder: pd.DataFrame({"body": TEXTS, "stars": [1, 5, 2, 4, 4, 3]}),
        _table,
        _lines,
        _documents,
        _shards,
    ],
)
def test_every_form_of_text_gives_the_models_vectors(source, expected, tmp_path):
    run = load(export(source(tmp_path), logdir=tmp_path / "logs", **QUICK).path)
    np.testing.assert_allclose(run.vectors, expected, atol=1e-5)
    assert (list(run.labels[run.pca.recipe.text_column]), run.pca.metric) == (TEXTS, "cosine")


def test_given_vectors_stay_unless_a_model_is_named(expected, tmp_path):
    vectors = blobs(6, 5)[0]
    table = {"question": TEXTS, "embedding": vectors}
    run = export(table, text="question", logdir=tmp_path, **QUICK)
    np.testing.assert_array_equal(run.vectors, vectors)
    with pytest.raises(InputError, match="vector="):
        run.neighbors(query="bread")
    run = export(table, model="all-MiniLM-L6-v2", logdir=tmp_path, **QUICK)
    np.testing.assert_allclose(run.vectors, expected, atol=1e-5)


def test_the_text_column_is_not_guessed_among_several(expected, tmp_path):
    table = _table(tmp_path, answer=TEXTS[::-1], a=np.arange(6) / 3, b=np.arange(6) / 7, c=np.arange(6) / 9)
    np.testing.assert_allclose(
        export(table, text="Answer", logdir=tmp_path, **QUICK).vectors, expected[::-1], atol=1e-5
    )
    with pytest.raises(InputError, match=r"Several columns hold text.*--text"):
        export(_table(tmp_path, answer=TEXTS[::-1]), logdir=tmp_path)


def test_empty_texts_leave_with_their_labels(tmp_path, caplog):
    run = export(
        [TEXTS[0], " ", None, *TEXTS[1:]], labels=["bank", "x", "y", *KINDS[1:]], layouts="none", logdir=tmp_path
    )
    assert (list(run.labels["label"]), list(run.dropped_rows)) == (KINDS, [1, 2])
    assert "whose texts are empty" in caplog.text
    reduced = run.pca.transform(["", TEXTS[2]])
    assert np.isnan(reduced[0]).all()
    np.testing.assert_allclose(reduced[1], run.embedding[2], atol=1e-4)


def test_a_document_that_is_not_utf_8_stops_the_export_or_is_left_out(tmp_path):
    (_documents(tmp_path) / "food" / "old.txt").write_bytes("Crème brûlée for two".encode("latin-1"))
    with pytest.raises(InputError, match=r"old\.txt.*--drop-bad-rows"):
        export(tmp_path / "docs", logdir=tmp_path)
    assert (
        list(export(tmp_path / "docs", drop_bad_rows=True, layouts="none", logdir=tmp_path / "logs").labels["text"])
        == TEXTS
    )


def test_a_query_finds_texts_by_meaning(expected, tmp_path):
    run = export(_table(tmp_path), logdir=tmp_path, **QUICK)
    found = json.loads(command("neighbors", run.path, "--query", "my card is missing", "-k", 2, "--json").stdout)
    assert {entry["label"] for entry in found} == {"bank"}
    cosines = expected @ embed_texts(["my card is missing"]).vectors[0]
    assert [entry["distance"] for entry in found] == pytest.approx(1 - np.sort(cosines)[::-1][:2], abs=1e-5)


@pytest.mark.parametrize("options", [{}, {"metric": "cosine"}, {"standardize": True}])
def test_a_vector_is_searched_in_the_original_space(options, tmp_path):
    data = blobs(101)[0] * np.geomspace(1, 9, 60)
    run = export(data[1:], components=2, layouts="none", coordinates={"mine": data[1:, :2]}, logdir=tmp_path, **options)
    scaled = data / data[1:].std(axis=0) if "standardize" in options else data
    indices, distances = brute_force(scaled, 40, [0], options.get("metric", "euclidean"))
    found = run.neighbors(vector=data[0].tolist(), k=40)
    assert [entry["row"] + 1 for entry in found] == list(indices[0])
    np.testing.assert_allclose([entry["distance"] for entry in found], distances[0], rtol=1e-3)
    for vector, cause in (data[0, :9], "60 features"), (data[0] * np.nan, "NaN"):
        with pytest.raises(InputError, match=cause):
            run.neighbors(vector=vector)


@pytest.mark.parametrize(("model", "width"), [(None, 384), ("pixels", 64 * 64 * 3)])
def test_photographs_of_many_sizes_and_a_picture_as_the_query(model, width, tmp_path):
    (tmp_path / "photos").mkdir()
    for number in range(6):
        pattern = np.random.default_rng(number).integers(0, 256, (2 + number, 3, 3), np.uint8)
        Image.fromarray(pattern).resize((90 + 20 * number, 150)).save(tmp_path / "photos" / f"p{number}.png")
    run = export(tmp_path / "photos", model=model, logdir=tmp_path / "logs", **QUICK)
    assert (run.vectors.shape, run.ids[4]) == ((6, width), "p4.png")
    Image.open(tmp_path / "photos" / "p4.png").resize((136, 120)).save(tmp_path / "query.jpg")
    assert run.neighbors(query=tmp_path / "query.jpg", k=1)[0]["file"] == "p4.png"
    with pytest.raises(InputError, match="no picture at"):
        run.neighbors(query="a red barn")
