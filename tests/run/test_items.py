"""What a run keeps of its items: ids, the table and the original vectors, in both formats."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from samples import blobs, command, files_of

from projector_export import InputError, compare, export, load

DATA = blobs(60, 8)[0]
PICTURES = np.random.default_rng(0).integers(0, 256, (60, 4, 2), np.uint8)
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"
# Coordinates bring the neighbours, and so the vectors, without the cost of a layout.
QUICK = {"layouts": "none", "coordinates": {"mine": DATA[:, :2]}}


@pytest.mark.parametrize(
    ("source", "expected", "item_bytes", "tolerance"),
    [
        (DATA, DATA, 4, 0),
        (DATA.astype(np.float16), DATA.astype(np.float16), 2, 0),
        (DATA.round().astype(int), DATA.round(), 1, 0),
        (PICTURES, PICTURES.reshape(60, 8) / np.float32(255), 1, 0),
        (DATA / np.float64(3), DATA / np.float64(3), 4, 1e-7),
        (DATA + np.float64(1e7), DATA + np.float64(1e7), 8, 0),
    ],
)
def test_the_vectors_come_back_from_the_smallest_type_that_keeps_neighbours(
    source, expected, item_bytes, tolerance, tmp_path
):
    run = load(export(source, max_points=50, logdir=tmp_path, **QUICK).path)
    np.testing.assert_allclose(run.vectors, expected[run.rows], rtol=tolerance)
    assert np.load(run.path / run.version / "vectors.npy").itemsize == item_bytes


def test_a_run_without_vectors_says_why(tmp_path):
    replaced = export(DATA, logdir=tmp_path, name="run", **QUICK)
    bare = export(DATA, layouts="none", logdir=tmp_path, name="run")
    for run, cause in (bare, "--layouts none"), (load(FORMAT_1), "earlier release"), (replaced, "Load it again"):
        with pytest.raises(InputError, match=cause):
            run.vectors  # noqa: B018


def test_ids_are_the_id_column_or_else_the_rows(tmp_path):
    labels = {"kind": np.arange(60) % 3, "name": [f"n{row}" for row in range(60)], "doc_id": np.arange(60) * 7}
    for id_column, spelled in (None, lambda row: 7 * row), ("name", "n{}".format), ("row", int):
        run = load(
            export(DATA, labels=labels, id_column=id_column, max_points=40, layouts="none", logdir=tmp_path).path
        )
        assert list(run.ids) == list(map(spelled, run.rows))
        assert run.neighbors(id=str(run.ids[5])) == run.neighbors(row=run.rows[5])
    with pytest.raises(InputError, match="It shows 40 of the 60 items"):
        run.neighbors(id=99)


def test_the_projectors_stand_ins_stay_in_its_files(tmp_path):
    run = export(np.tile(DATA, (2, 1)), labels=[f"k{row % 60}" for row in range(120)], layouts="none", logdir=tmp_path)
    assert "label (top 9)" in (run.path / run.version / "metadata.tsv").read_text()
    assert run.table().column_names == ["row", "label", "reconstruction_error", "pca_x", "pca_y"]
    assert (list(run.metadata), run.color_column) == (["label", "row", "reconstruction_error"], "label")


@pytest.mark.parametrize(
    "arguments", ["neighbors R --id 3", "compare R", "compare R R", "table R -o t.csv", "plot R --layout all"]
)
def test_every_command_opens_format_1_and_leaves_it_untouched(arguments, tmp_path):
    shutil.copytree(FORMAT_1, tmp_path / "R")
    result = command(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, bool(result.stdout)) == (0, True), result.stderr
    assert files_of(tmp_path / "R") == files_of(FORMAT_1)


def test_format_1_is_a_basis_and_compares_with_format_2(tmp_path, caplog):
    source, old = np.array([[row, row**2, row % 2] for row in range(12)]), load(FORMAT_1)
    new = export(source, labels={"parity": old.labels["parity"]}, basis=FORMAT_1, layouts="umap", logdir=tmp_path)
    np.testing.assert_allclose(new.embedding, old.embedding, atol=1e-4)
    assert compare(old, new).overlap == 1
    assert old.table()["fidelity_umap"].to_pylist() == pytest.approx(old.metadata["fidelity_umap"])


def test_format_2_still_loads_whole(tmp_path):
    """The fixture's source was row r = (r, r², 1 if r is odd else 0), for 12 rows, and row 3 was corrected."""
    run = load(shutil.copytree(FORMAT_1.with_name("format-2"), tmp_path / "moved"))
    np.testing.assert_array_equal(run.vectors, [[row, row**2, row % 2] for row in range(12)])
    assert (run.ids[11], list(run.labels["mixed"])) == ("item-11", [1, "a", None] * 4)
    assert [entry["row"] for entry in run.neighbors(id="item-11", k=2)] == [10, 9]
    assert run.table()["corrected_parity"].to_pylist()[:6] == ["even", "odd", "even", "even", "even", "odd"]
    assert (list(run.layouts), run.sprite.cell) == (["umap", "tsne"], 4)
