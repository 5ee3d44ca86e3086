"""CSV, Parquet, JSON Lines and data frames, all written by pandas or NumPy."""

import csv
import gzip
import json
import logging
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn import datasets
from sources.reading import WORDS, X, labels_of, matrix, pictures, read, refusal, write

from projector_export.sources.tables import parquet

DIMS = [f"dim{i}" for i in range(5)]
LABELS = {"id": list(range(100, 112)), "text": WORDS, "code": [f"{i:03}" for i in range(12)], "class": [0, 1] * 6}
WIDE = pd.concat([pd.DataFrame(LABELS), pd.DataFrame(X, columns=DIMS)], axis=1)
LISTS = pd.DataFrame(LABELS | {"embedding": X.tolist()})
CLEAN = WIDE.to_csv(index=False)
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "parquet": lambda frame, path: frame.to_parquet(path, row_group_size=5),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
}


def saved(frame, folder, kind):
    WRITERS[kind](frame, folder / f"table.{kind}")
    return folder / f"table.{kind}"


def assert_is_the_table(dataset):
    assert np.array_equal(matrix(dataset), X)
    assert labels_of(dataset) == LABELS


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("frame", [WIDE, LISTS], ids=["wide", "lists"])
def test_formats(tmp_path, frame, kind):
    dataset = read(saved(frame, tmp_path, kind))
    assert_is_the_table(dataset)
    assert dataset.recipe.feature_names == (DIMS if frame is WIDE else None)


@pytest.mark.parametrize("frame", [WIDE, LISTS], ids=["wide", "lists"])
def test_tables_in_memory(frame):
    for table in (frame, frame.set_index("id"), frame.to_dict("list"), frame.to_dict("records"), pa.table(frame)):
        assert_is_the_table(read(table))
    assert_is_the_table(read(LABELS | {"vector": X}))


def test_polars():
    import polars

    assert_is_the_table(read(polars.DataFrame(LABELS | {"vector": X})))
    assert_is_the_table(read(X, polars.DataFrame(LABELS)))


SPELLINGS = {
    "semicolons and decimal commas": WIDE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": WIDE.to_csv(index=False, decimal=","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n10", "\n\n,,,,,,,,\n  \n10"),
    "title": "Embeddings, May 2024\n\n" + CLEAN,
    "padded title": "Embeddings,,,,,,,,\nMade:,2024,,,,,,,\n" + CLEAN,
    "totals": CLEAN + f"Total,,,,{','.join(map(str, X.sum(axis=0).round(4)))}\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "all quoted": WIDE.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_csv_as_people_save_it(tmp_path, spelling):
    assert_is_the_table(read(write(tmp_path / "T.CSV", SPELLINGS[spelling])))


@pytest.mark.parametrize("options", [{}, {"delimiter": ","}, {"fmt": "%10.4f"}, {"header": "a b c d e"}])
def test_savetxt(tmp_path, options):
    np.savetxt(tmp_path / "x.txt", X, **options)
    assert np.array_equal(matrix(read(tmp_path / "x.txt")), X)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("header", [True, False])
def test_unnamed_index_and_numbered_header(tmp_path, index, header):
    pd.DataFrame(X).to_csv(tmp_path / "x.csv", index=index, header=header)
    assert np.array_equal(matrix(read(tmp_path / "x.csv")), X)


@pytest.mark.parametrize("cell", [str, repr, lambda row: str(list(row)), lambda row: " ".join(map(str, row))])
def test_lists_written_as_text(tmp_path, cell):
    values = np.tile(X, 8)
    dataset = read(saved(pd.DataFrame({"text": WORDS, "v": map(cell, values)}), tmp_path, "csv"))
    assert np.array_equal(matrix(dataset), values)


def test_lists_longer_than_the_csv_modules_limit(tmp_path):
    values = np.tile(X[:3], 5000)
    assert np.array_equal(matrix(read(saved(pd.DataFrame({"v": values.tolist()}), tmp_path, "csv"))), values)


def test_lists_that_numpy_shortened(tmp_path):
    assert "shortened" in refusal(saved(pd.DataFrame({"t": WORDS, "v": list(np.tile(X, 300))}), tmp_path, "csv"))


@pytest.mark.parametrize("form", ["named", "first", "last"])
def test_mnist_as_csv(tmp_path, form):
    digits = read("mnist-5k")
    images, classes = pictures(digits)[::20], digits.labels["label"][::20]
    frame = pd.DataFrame(images.reshape(-1, 784)).add_prefix("pixel")
    frame.insert(784 if form == "last" else 0, "label", classes)
    frame.to_csv(tmp_path / "mnist.csv", index=False, header=form == "named")
    dataset = read(tmp_path / "mnist.csv")
    assert list(labels_of(dataset).values()) == [classes.tolist()]
    assert np.array_equal(matrix(dataset), matrix(digits)[::20])
    assert np.array_equal(pictures(dataset), images)


@pytest.mark.parametrize("load", [datasets.load_iris, datasets.load_wine, datasets.load_digits])
@pytest.mark.parametrize("header", [True, False])
def test_a_class_with_an_unknown_name_stays_out(tmp_path, load, header):
    data = load(as_frame=True)
    data.data.assign(kind=data.target).to_csv(tmp_path / "x.csv", index=False, header=header)
    dataset = read(tmp_path / "x.csv")
    assert list(labels_of(dataset).values()) == [data.target.tolist()]


def test_roles_are_reported_and_can_be_set(caplog):
    caplog.set_level(logging.INFO)
    read(WIDE)
    assert "vectors from dim0, dim1, dim2, dim3, dim4; labels from id, text, code, class" in caplog.text
    for columns in ("dim1:dim3", "dim[1-3]", "dim1, dim2, DIM3", DIMS[1:4]):
        assert np.array_equal(matrix(read(WIDE, vector_columns=columns)), X[:, 1:4])
    assert labels_of(read(WIDE, label_columns="dim0"))["dim0"] == X[:, 0].tolist()
    assert "no column 'dim9'" in refusal(WIDE, vector_columns="dim9")
    assert "--vector-columns" in refusal(WIDE[["id", "code"]])


@pytest.mark.parametrize("name", [None, "customer"])
def test_a_data_frames_index_stays_out(tmp_path, name):
    counts = (X * 100).astype(int)
    frame = pd.DataFrame(counts, pd.Index([7, 3, 9, 1, 5, 0, 2, 8, 4, 6, 11, 10], name=name), list("abcde"))
    frame.to_parquet(tmp_path / "x.parquet")
    assert np.array_equal(matrix(read(tmp_path / "x.parquet")), counts)
    assert np.array_equal(matrix(read(frame)), counts)


def test_names_that_look_like_features_and_are_not():
    values = np.tile(X, 4)
    for extra in ({"umap1": X[:, 0], "umap2": X[:, 1]}, {"V21": np.arange(12) % 3}):
        assert np.array_equal(matrix(read(pd.DataFrame(values).add_prefix("V").assign(**extra))), values)
    frame = pd.DataFrame({"humid": X[:, 0], "docid": np.arange(12) * 7 % 12, "wind": X[:, 1]})
    assert read(frame).recipe.feature_names == ["humid", "wind"]
    assert np.array_equal(matrix(read(pd.DataFrame(X).add_prefix("class_"))), X)


def test_one_list_column_beside_an_unnamed_index(tmp_path):
    pd.DataFrame({"v": X.tolist()}).to_csv(tmp_path / "x.csv")
    assert np.array_equal(matrix(read(tmp_path / "x.csv")), X)


@pytest.mark.parametrize("cells", ["1,234.5;0.5", "1.234,5;0,5", "1\u202f234,5;0,5", "1'234.5;0.5"])
def test_thousands_separators(tmp_path, cells):
    assert matrix(read(write(tmp_path / "x.csv", f"income;share\n{cells}\n{cells}\n"))).tolist() == [[1234.5, 0.5]] * 2


def test_two_sets_of_vectors():
    frame = LISTS.assign(other=(-X).tolist(), tokens=[[1, 2, 3]] * 12)
    assert "embedding (lists of 5), other (lists of 5)." in refusal(frame)
    assert_is_the_table(read(frame, vector_columns="embedding"))


@pytest.mark.parametrize("fault", ["1,2", "103,x,003,1,1,2,3,4,5,6", "103,x,003,1,1,oops,3,4,5"])
def test_a_bad_csv_row(tmp_path, fault):
    lines = CLEAN.splitlines()
    path = write(tmp_path / "x.csv", "\n".join([*lines[:2], "", *lines[2:4], fault, *lines[5:]]))
    assert "Row 3 of" in refusal(path)
    dataset = read(path, np.arange(12), drop_bad_rows=True)
    assert np.array_equal(matrix(dataset), np.delete(X, 3, axis=0))
    assert dataset.labels["id"].dtype == np.int64
    assert (dataset.labels["id"] - 100).tolist() == dataset.labels["label"].tolist()


def test_the_word_total_is_a_point(tmp_path):
    path = write(tmp_path / "x.csv", "word,a,b\nall,1.5,2\nsum,3,4.5\ntotal,2.5,1\n")
    assert labels_of(read(path)) == {"word": ["all", "sum", "total"]}


def test_a_row_of_nan_is_not_an_empty_row(tmp_path):
    path = write(tmp_path / "x.csv", "1.5,2\nnan,nan\n3,4.5\n")
    assert read(path, drop_bad_rows=True).dropped_rows.tolist() == [1]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("cell", [[1.0], None])
def test_a_ragged_or_missing_list(tmp_path, kind, cell):
    path = saved(LISTS.assign(embedding=[*X[:7].tolist(), cell, *X[8:].tolist()]), tmp_path, kind)
    assert "Row 7 of" in refusal(path)
    assert np.array_equal(matrix(read(path, drop_bad_rows=True)), np.delete(X, 7, axis=0))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\tb\n1,234\t2,345\n3,456\t4,567\n", "decimals or thousands"),
        ("name,a,b\ncafé,1,2\n".encode("cp1252"), "UTF-8"),
        ("oops,0.5,1.5\n1.5,2.5,3.5\n2.5,1.5,0.5\n", "--header"),
        ("name,0.5,1.5\nplace,2.5,3.5\nthing,1.5,0.5\n", "--header"),
        ("a,b\n", "no rows"),
        ("\n\n", "empty"),
    ],
)
def test_doubtful_text_is_refused(tmp_path, content, cause):
    assert cause in refusal(write(tmp_path / "x.csv", content))


def test_a_lone_quote_does_not_swallow_rows(tmp_path):
    path = write(tmp_path / "x.tsv", 'token\ta\tb\n"\t1.5\t2\nhi\t3\t4.5\n"\t5\t6\n')
    assert labels_of(read(path)) == {"token": ['"', "hi", '"']}


@pytest.mark.parametrize("odd", ["2024-01-02", 12345678901234567890123, None])
def test_json_values_stay_as_written(tmp_path, odd):
    values = ["2024-01-01", odd]
    lines = [json.dumps({"meta": {"day": value}, "v": [0.5, 1]}) for value in values]
    assert labels_of(read(write(tmp_path / "x.jsonl", "\n".join(lines)))) == {"meta.day": values}


def test_json_lines_cut_short(tmp_path):
    path = saved(LISTS, tmp_path, "jsonl")
    assert "Row 11 of" in refusal(write(path, path.read_bytes()[:-20]))
    assert np.array_equal(matrix(read(path, drop_bad_rows=True)), X[:11])


@pytest.mark.parametrize("frame", [WIDE, LISTS], ids=["wide", "lists"])
def test_streamed_and_partitioned_parquet(tmp_path, monkeypatch, frame):
    monkeypatch.setattr(parquet, "KEPT_BYTES", 0)
    assert_is_the_table(read(saved(frame, tmp_path, "parquet")))
    pq.write_to_dataset(pa.table(frame), tmp_path / "parts", partition_cols=["class"])
    dataset = read(tmp_path / "parts")
    rows = dataset.labels["id"] - 100
    assert np.array_equal(matrix(dataset), X[rows])
    assert dataset.labels["class"].tolist() == (rows % 2).tolist()


@pytest.mark.parametrize("kept_bytes", [0, 1 << 20])
def test_parquet_with_many_columns(tmp_path, monkeypatch, kept_bytes):
    monkeypatch.setattr(parquet, "KEPT_BYTES", kept_bytes)
    values = np.tile(X, 10).astype(np.float32)
    dataset = read(saved(pd.DataFrame(values).add_prefix("dim").assign(**LABELS), tmp_path, "parquet"))
    assert np.array_equal(matrix(dataset), values)
    assert labels_of(dataset) == LABELS


def test_row_groups_of_several_blocks_keep_their_order_and_row_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("projector_export.core.vectors.BLOCK_VALUES", 2 * len(DIMS))
    assert_is_the_table(read(saved(WIDE, tmp_path, "parquet")))
    spoilt = WIDE.assign(dim0=[*"123456789", "oops", "1", "2"])
    assert refusal(saved(spoilt, tmp_path, "parquet"), vector_columns="dim*").startswith("Row 9 of")


def test_a_damaged_later_row_group_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("projector_export.core.vectors.BLOCK_VALUES", 2 * len(DIMS))
    path = tmp_path / "x.parquet"
    pd.DataFrame(np.tile(X, (50, 1)), columns=DIMS).to_parquet(path, row_group_size=300)
    content = bytearray(path.read_bytes())
    page = pq.read_metadata(path).row_group(1).column(0).data_page_offset
    content[page : page + 8] = b"\xff" * 8
    assert refusal(write(path, bytes(content))).startswith(f"Cannot read {path}")


def test_parquet_lists_are_read_without_importing_pandas(tmp_path):
    code = (
        "import sys; from projector_export.sources.read import *; read_dataset(sys.argv[1], options=ReadOptions());"
        "print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, saved(LISTS, tmp_path, "parquet")]).strip() == b"False"


def test_one_large_row_group_is_never_held_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "KEPT_BYTES", 0)
    monkeypatch.setattr("projector_export.core.vectors.BLOCK_VALUES", 1 << 15)
    values = np.random.default_rng(0).random((100_000, 128), np.float32)
    table = pa.table({"v": pa.FixedSizeListArray.from_arrays(values.ravel(), 128)})
    pq.write_table(table, tmp_path / "x.parquet", row_group_size=len(values))
    before = pa.total_allocated_bytes()
    held = [pa.total_allocated_bytes() - before for _ in read(tmp_path / "x.parquet").vectors.blocks()]
    assert 0 < max(held) < values.nbytes / 3


@pytest.mark.parametrize("seed", range(40))
def test_any_labels_survive_any_dialect(tmp_path, seed):
    random = np.random.default_rng(seed)
    rows, width = random.integers(3, 120), random.integers(2, 9)
    values = random.normal(size=(rows, width)) * 10.0 ** random.integers(-8, 8)
    pieces = ["a", "é", "😀", " ", ",", ";", "\t", "\n", '"', "007", "NA", "|", "#"]
    texts = ["".join(random.choice(pieces, random.integers(0, 5))) for _ in range(rows)]
    frame = pd.DataFrame(values).add_prefix("f")
    frame.insert(random.choice([0, width]), "note", texts)
    separator, mark = [",.", ";.", ";,", "\t.", "|."][seed % 5]
    frame.to_csv(tmp_path / "x.csv", sep=separator, decimal=mark, index=bool(seed % 2))
    dataset = read(tmp_path / "x.csv")
    assert np.array_equal(matrix(dataset), values)
    assert labels_of(dataset)["note"] == texts


@pytest.mark.parametrize("slab_bytes", [1 << 14, 1 << 20])
def test_long_row_groups_are_read_in_slabs(tmp_path, monkeypatch, slab_bytes):
    monkeypatch.setattr(parquet, "_SLAB_BYTES", slab_bytes)
    monkeypatch.setattr("projector_export.core.vectors.BLOCK_VALUES", 300)
    values = np.random.default_rng(0).normal(size=(2700, 5))
    values[1300, 2] = np.nan
    pd.DataFrame(values, columns=DIMS).to_parquet(tmp_path / "x.parquet", row_group_size=1200)
    dataset = read(tmp_path / "x.parquet", vector_columns=DIMS[::-1])
    assert np.array_equal(matrix(dataset), values[:, ::-1], equal_nan=True)


@pytest.mark.parametrize("text", ["a\nb", 'a 5" nail', '"', "a,b", "plain"])
@pytest.mark.parametrize("rows", [slice(None), slice(1500, 1503)], ids=["everywhere", "late"])
def test_a_csv_that_is_streamed_in_parts(tmp_path, monkeypatch, text, rows):
    monkeypatch.setattr("projector_export.sources.tables.text_parts.PART_BYTES", 16000)
    values, texts = np.tile(X, (200, 1)), np.full(2400, "word", object)
    texts[rows] = text
    content = pd.DataFrame(values, columns=DIMS).assign(name=texts).to_csv(index=False)
    dataset = read(write(tmp_path / "x.csv", content.replace('"a 5"" nail"', text).replace('""""', '"')))
    assert np.array_equal(matrix(dataset), values)
    assert labels_of(dataset) == {"name": texts.tolist()}
