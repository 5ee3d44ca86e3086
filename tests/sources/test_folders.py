"""Folders as jobs, Delta tables and trainers leave them."""

import json
import os
import sys

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import save_file
from scipy import sparse
from sources.reading import WORDS, X, labels_of, matrix, read, refusal, write, write_grey


def part(path, values=X):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame(values).add_prefix("dim")
    frame.to_csv(path, index=False) if path.suffix == ".csv" else frame.to_parquet(path)


def test_scratch_folders_are_passed_over(tmp_path):
    part(tmp_path / "_job" / "part-0.parquet")
    part(tmp_path / "_job" / "_temporary" / "0" / "part-0.parquet", -X)
    for source in (tmp_path / "_job", tmp_path / "_job" / "**" / "*.parquet"):
        assert np.array_equal(matrix(read(source)), X)


def test_a_delta_table_is_read_at_its_latest_version(tmp_path):
    part(tmp_path / "old.parquet", -X)
    part(tmp_path / "new 1.parquet")
    (tmp_path / "_delta_log").mkdir()
    commits = [
        [{"add": {"path": "old.parquet"}}],
        [{"add": {"path": "new%201.parquet"}}, {"remove": {"path": "old.parquet"}}],
    ]
    logs = [
        write(tmp_path / "_delta_log" / f"{n:020}.json", "\n".join(map(json.dumps, c))) for n, c in enumerate(commits)
    ]
    for source in (tmp_path, tmp_path / "*.parquet"):
        assert np.array_equal(matrix(read(source)), X)
    write(logs[1], json.dumps({"add": {"path": "old.parquet", "deletionVector": {"cardinality": 1}}}))
    assert "Delta table" in refusal(tmp_path)
    logs[0].unlink()
    assert "Delta table" in refusal(tmp_path)


@pytest.mark.parametrize("name", ["checkpoint-{}/model.safetensors", "run{}.safetensors", "epoch_{}.npy"])
def test_checkpoints_are_no_shards(tmp_path, name):
    for step in (5, 10):
        path = tmp_path / name.format(step)
        path.parent.mkdir(exist_ok=True)
        np.save(path, X) if path.suffix == ".npy" else save_file({"embed.weight": X}, path)
    assert f"{name.format(5)}, {name.format(10)}" in refusal(tmp_path)


def test_shards_of_tensors_and_of_sparse_rows(tmp_path):
    for number, values in enumerate((X[:5], X[5:])):
        save_file({"embeddings": values}, tmp_path / f"part-{number}.safetensors")
        sparse.save_npz(tmp_path / f"part-{number}.npz", sparse.coo_array(values))
    for pattern in ("*.safetensors", "*.npz"):
        assert np.array_equal(matrix(read(tmp_path / pattern)), X)


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("widths", [(3, 5), (5, 3)])
def test_shards_of_other_widths(tmp_path, kind, widths):
    for number, width in enumerate(widths):
        part(tmp_path / f"{number}.{kind}", X[:, :width])
    assert "'dim3'" in refusal(tmp_path)
    assert read(tmp_path, vector_columns="dim0:dim2").vectors.shape == (24, 3)


def test_the_tutorials_short_names(tmp_path):
    np.savetxt(tmp_path / "vecs.tsv", X, delimiter="\t")
    write(tmp_path / "meta.tsv", "\n".join(WORDS))
    assert (matrix(read(tmp_path)).tolist(), labels_of(read(tmp_path))) == (X.tolist(), {"label": WORDS})


@pytest.mark.skipif(sys.platform != "linux", reason="other systems keep only valid names")
def test_a_folder_name_that_is_not_utf8(tmp_path):
    for name in (b"caf\xe9/0.png", b"tea/1.png"):
        write_grey(tmp_path / os.fsdecode(name), 9)
    assert labels_of(read(tmp_path))["label"] == [r"caf\xe9", "tea"]
