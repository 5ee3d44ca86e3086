"""Files that change while they are read, and folders that hold our own output."""

import os

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image, PngImagePlugin
from safetensors.numpy import save_file
from sources.reading import labels_of, matrix, read, write_grey

from projector_export.core import own_output
from projector_export.core.errors import InputError
from projector_export.sources import numpy_files
from projector_export.sources.tables import parquet

VALUES = np.random.default_rng(0).random((3000, 40), np.float32)
STREAMED = {
    "x.npy": lambda path: np.save(path, VALUES),
    "x.safetensors": lambda path: save_file({"x": VALUES}, path),
    "x.parquet": lambda path: pq.write_table(pa.table({f"d{i}": c for i, c in enumerate(VALUES.T)}), path),
}


@pytest.mark.parametrize("name", STREAMED)
def test_a_file_cut_short_between_passes(tmp_path, monkeypatch, name):
    monkeypatch.setattr(parquet, "KEPT_BYTES", 0)
    STREAMED[name](tmp_path / name)
    dataset = read(tmp_path / name)
    assert np.array_equal(matrix(dataset), VALUES)
    os.truncate(tmp_path / name, 5000)
    with pytest.raises(InputError, match="cut short"):
        matrix(dataset)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("count", [1, 20, 2000])
def test_any_rows_of_a_file(tmp_path, monkeypatch, order, count):
    monkeypatch.setattr(numpy_files, "KEPT_BYTES", 0)
    monkeypatch.setattr("projector_export.core.vectors.BLOCK_VALUES", 40 * 700)
    np.save(tmp_path / "x.npy", np.asarray(VALUES.reshape(-1, 5, 8), order=order))
    rows = np.sort(np.random.default_rng(count).permutation(3000)[:count])
    dataset = read(tmp_path / "x.npy")
    assert np.array_equal(matrix(dataset), VALUES)
    assert np.array_equal(np.concatenate(list(dataset.vectors.take(rows).blocks())), VALUES[rows])


@pytest.mark.parametrize("mark", [own_output.WORKSPACE, own_output.EVENTS])
def test_our_own_output_is_never_input(tmp_path, mark):
    for name in ("cat/1.png", "dog/2.png", "logs/run/data-0/sprite.png"):
        write_grey(tmp_path / name, 9)
    (tmp_path / "logs" / "run" / mark).touch()
    tag = PngImagePlugin.PngInfo()
    tag.add_text("Software", own_output.SOFTWARE)
    Image.new("L", (8, 8)).save(tmp_path / "cat" / "mine.png", pnginfo=tag)
    for source in (tmp_path, tmp_path / "**" / "*.png"):
        assert labels_of(read(source))["file"] == ["cat/1.png", "dog/2.png"]
    assert labels_of(read(tmp_path / "logs" / "run" / "*" / "*.png"))["file"] == ["sprite.png"]
