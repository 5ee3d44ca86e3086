"""A whole vector in each cell, as Spark, OpenAI, vector stores and Hugging Face write it."""

import base64
import io
import json

import ml_dtypes
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image
from pyarrow import feather
from sources.reading import WORDS, X, labels_of, matrix, read, refusal, shades, write

V = np.tile(X, 2).astype(np.float32)
OTHERS = {"price": X[:, 0], "rating": X[:, 1]}
NAMES = [f"doc-{row}" for row in range(12)]


def parquet(path, columns, **metadata):
    path.parent.mkdir(exist_ok=True)
    pq.write_table(pa.table(columns, metadata=metadata), path, row_group_size=5)
    return path


def each_container(folder, columns):
    yield parquet(folder / "x.parquet", columns)
    yield pa.table(columns)
    feather.write_feather(pa.table(columns), folder / "x.feather")
    yield folder / "x.feather"
    records = pa.table(columns).to_pylist()
    yield records
    yield pd.DataFrame(records)
    if not isinstance(next(iter(records[0].values())), bytes):
        yield write(folder / "x.jsonl", "\n".join(map(json.dumps, records)))
    if isinstance(next(iter(records[0].values())), str):
        pd.DataFrame(records).to_csv(folder / "x.csv", index=False)
        yield folder / "x.csv"


def spark_row(row, is_dense):
    if is_dense:
        return {"type": 1, "size": None, "indices": None, "values": row.tolist()}
    return {"type": 0, "size": len(row), "indices": np.flatnonzero(row).tolist(), "values": row[row != 0].tolist()}


def spark_text(row, is_dense):
    cell = spark_row(row, is_dense)
    return (str(cell["values"]) if is_dense else "({size},{indices},{values})".format(**cell)).replace(" ", "")


CELLS = {
    "nested": V[:, None].tolist(),
    "matrices": V.reshape(12, 2, 5).tolist(),
    "tensor": pa.FixedShapeTensorArray.from_numpy_ndarray(V.reshape(12, 2, 5)),
    "base64": [base64.b64encode(row).decode() for row in V],
    "base64 doubles": [base64.b64encode(row).decode() for row in V.astype(float)],
    "bytes": [row.tobytes() for row in V],
    "strings": V.astype(float).astype(str).tolist(),
    "struct": [{"values": row} for row in V.tolist()],
    "fields": [dict(zip("abcdefghij", row, strict=True)) for row in V.tolist()],
    "nested text": list(map(str, V.reshape(12, 2, 5).tolist())),
    **{mark: [mark.join(map(str, row)) for row in V.tolist()] for mark in "|; "},
}


@pytest.mark.parametrize("form", CELLS)
def test_every_form_of_cell(tmp_path, form):
    for source in each_container(tmp_path, {"embedding": CELLS[form], **OTHERS}):
        dataset = read(source)
        assert np.array_equal(matrix(dataset), V), source
        assert list(dataset.labels) == list(OTHERS)


@pytest.mark.parametrize(
    "cells",
    [
        [base64.b64encode(row).decode() for row in V.astype(np.float16).repeat(4, axis=1)],
        [row.tobytes() for row in V.astype(ml_dtypes.bfloat16).repeat(4, axis=1)],
        [row.tobytes() for row in (V * 40).astype(np.int8).repeat(8, axis=1)],
        ["{1:0.5,3:2}/5"] * 12,
        ["<object at 0x7f>"] * 12,
        [None] * 12,
    ],
)
def test_an_embedding_that_cannot_be_read_is_not_replaced_by_the_price(tmp_path, cells):
    for source in each_container(tmp_path, {"text_embedding": cells, **OTHERS}):
        assert "'text_embedding'" in refusal(source)
        assert np.array_equal(matrix(read(source, label_columns="text_embedding")), X[:, :2])


@pytest.mark.parametrize("cell", [spark_row, spark_text])
@pytest.mark.parametrize("dense_rows", [(), (0, 5), range(12)])
def test_sparks_vectors(tmp_path, cell, dense_rows):
    values = np.zeros((12, 60))
    values[np.arange(1, 12)[:, None], np.arange(1, 12)[:, None] * [1, 3] + [0, 20]] = X[1:, :2]
    cells = [cell(row, number in dense_rows) for number, row in enumerate(values)]
    for source in each_container(tmp_path, {"features": cells, "label": WORDS}):
        dataset = read(source)
        assert np.array_equal(matrix(dataset), values), source
        assert labels_of(dataset) == {"label": WORDS}


@pytest.mark.parametrize("bad", [None, {"size": 99}, {"indices": [40]}, {"indices": [1, 2]}])
def test_a_bad_sparse_row(tmp_path, bad):
    cells = [spark_row(row, False) for row in np.eye(12, 40)]
    cells[4] = bad and cells[4] | bad
    path = parquet(tmp_path / "x.parquet", {"features": cells})
    assert "Row 4 of" in refusal(path)
    assert np.array_equal(matrix(read(path, drop_bad_rows=True)), np.delete(np.eye(12, 40), 4, axis=0))


def test_lists_of_classes_are_labels(tmp_path):
    tags = [list(range(row % 3 + 1)) for row in range(12)]
    for source in each_container(tmp_path, {"tags": tags, "input_ids": tags, **dict(zip("abcde", X.T, strict=True))}):
        dataset = read(source)
        assert np.array_equal(matrix(dataset), X)
        assert labels_of(dataset) == {"tags": list(map(str, tags))}
    assert labels_of(read(X, tmp_path / "x.parquet"))["tags"] == list(map(str, tags))


DOCUMENTS = {
    "by name": dict(zip(NAMES, X.tolist(), strict=True)),
    "Chroma": {"ids": NAMES, "embeddings": X.tolist(), "metadatas": [{"n": 1}] * 12, "uris": None, "included": ["a"]},
    "Chroma's query": {"ids": [NAMES], "embeddings": [X.tolist()]},
    "LlamaIndex": {
        "embedding_dict": dict(zip(NAMES, X.tolist(), strict=True)),
        "text_id_to_ref_doc_id": dict.fromkeys(NAMES[::-1], "a"),
        "metadata_dict": {},
    },
    "Pinecone": {"vectors": {n: {"id": n, "values": v} for n, v in zip(NAMES, X.tolist(), strict=True)}, "usage": {}},
    "Qdrant": {"result": {"points": [{"id": n, "vector": v} for n, v in zip(NAMES, X.tolist(), strict=True)]}},
    "OpenAI": {"data": [{"id": n, "embedding": v} for n, v in zip(NAMES, X.tolist(), strict=True)], "model": "a"},
    **{
        f"pandas, {orient}": json.loads(pd.DataFrame({"id": NAMES, "v": X.tolist()}).to_json(orient=orient))
        for orient in ("columns", "index", "split", "table")
    },
}


@pytest.mark.parametrize("writer", DOCUMENTS)
def test_json_objects_keep_their_ids(tmp_path, writer):
    dataset = read(write(tmp_path / "x.json", json.dumps(DOCUMENTS[writer])))
    assert np.array_equal(matrix(dataset), X)
    assert dataset.labels[dataset.id_column].tolist() == NAMES


def test_json_keys_that_may_be_features(tmp_path):
    path = write(tmp_path / "x.json", json.dumps(dict(zip("abcde", X.T.tolist(), strict=True))))
    assert "the points or the features" in refusal(path)
    assert np.array_equal(matrix(read(path, vector_columns="*")), X)
    assert np.array_equal(matrix(read(path, vector_columns="vector")), X.T)


def test_json_rows_of_labels(tmp_path):
    path = write(tmp_path / "x.json", json.dumps(list(enumerate(WORDS))))
    assert labels_of(read(X, path)) == {"column_1": list(range(12)), "column_2": WORDS}


def test_numbers_as_categories_are_labels():
    table = pa.table({"size": pa.array([5, 7] * 6).dictionary_encode(), **OTHERS})
    assert labels_of(read(table)) == {"size": [5, 7] * 6}


def test_openais_batch_output(tmp_path):
    lines = [
        {"custom_id": "a", "response": {"status_code": 200, "body": {"data": [{"embedding": v}]}}} for v in X.tolist()
    ]
    assert np.array_equal(matrix(read(write(tmp_path / "x.jsonl", "\n".join(map(json.dumps, lines))))), X)


def png(shade):
    file = io.BytesIO()
    Image.new("L", (8, 8), shade).save(file, "PNG")
    return {"bytes": file.getvalue(), "path": None}


def test_a_hugging_face_data_set(tmp_path):
    notes = json.dumps({"info": {"features": {"label": {"_type": "ClassLabel", "names": ["cat", "dog"]}}}})
    table = pa.table({"image": list(map(png, range(12))), "label": [-1] * 4 + [0, 1] * 4, "embedding": X.tolist()})
    for folder, columns in (("with", table), ("without", table.drop_columns("embedding"))):
        for split, part in (("test", columns[:4]), ("train", columns[4:])):
            parquet(tmp_path / folder / f"{split}-00000-of-00001.parquet", part.to_pydict(), huggingface=notes)
        dataset = read(tmp_path / folder)
        assert labels_of(dataset)["label"] == [None] * 4 + ["cat", "dog"] * 4
        assert labels_of(dataset)["split"] == ["test"] * 4 + ["train"] * 8
        assert shades(dataset) == list(range(12))
        assert np.allclose(matrix(dataset), X if folder == "with" else np.arange(12)[:, None] / 255)
