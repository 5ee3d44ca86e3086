import json
from pathlib import Path

import numpy as np
import pyarrow.csv
import pytest
from samples import blobs, command

from projector_export import InputError, export, review
from projector_export.run import corrections
from projector_export.run.rankings import rankings
from projector_export.run.review import witnesses


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Rows 0, 4 and 1 are mislabelled. Rows 200 to 203 copy 10 to 13: another label, another split, none, the same."""
    data, kinds = blobs(200)
    rows = np.r_[np.arange(200), 10:14]
    labels = np.array(["a", "b", "c", "<d>\x1b[0m"], object)[kinds[rows]]
    labels[[0, 4, 1, 200, 202]] = "b", "b", "c", "a", None
    split = ["test" if row == 201 else "train" for row in range(204)]
    return export(
        data[rows], labels={"label": labels, "split": split}, layouts="umap", logdir=tmp_path_factory.mktemp("r")
    )


def test_the_findings_are_what_was_planted(run):
    found = {key: points.tolist() for key, points in review(run).findings.items()}
    assert sorted(found.pop("mislabelled")) == [0, 1, 4, 200]
    assert found == {"duplicates": [10, 200, 11, 201, 12, 202, 13, 203], "conflicts": [10, 200], "leaks": [11, 201]}
    assert run.labels["label"][witnesses(run, 0)].tolist() == ["a"] * 5
    assert review(run).summary()["confused_pairs"][0] == {"label": "b", "suggested": "a", "items": 2, "share": 2 / 52}


def test_every_ranking_is_an_order_over_whole_columns(run):
    for ranking in rankings(run).values():
        assert len(set(ranking.points)) == len(ranking.points) > 0
        assert {len(column) for column in ranking.columns.values()} == {204}
    isolated = rankings(run)["isolated"]
    assert (np.diff(isolated.columns["mean_distance"][isolated.points]) <= 0).all()


def test_the_command(run, tmp_path):
    corrections.record(run, [0], "accept")
    text = command("review", run.path, "-o", tmp_path / "flagged.csv").stdout
    for line in "Likely mislabelled: 4 of", "Duplicates: 8 of", "in 4 groups", "1 relabelled", "Wrote 11 flagged":
        assert line in text
    assert "\x1b" not in text
    table = pyarrow.csv.read_csv(tmp_path / "flagged.csv").to_pydict()
    assert table["findings"][table["row"].index(200)] == "mislabelled duplicates conflicts"
    assert table["corrected_label"][table["row"].index(0)] == "a"
    assert json.loads(command("review", run.path, "--json").stdout) == review(run).summary(20)


def test_a_placed_run_lists_what_is_novel_and_what_is_known(run, tmp_path):
    new = np.r_[run.vectors[[30, 20]], np.random.default_rng(0).normal(size=(40, 60)) * 9]
    found = review(export(new, against=run, logdir=tmp_path))
    assert found.findings["known"].tolist() == [1, 0]
    assert sorted(found.findings["novel"]) == list(range(2, 42))
    assert [case["duplicate_of"] for case in found.summary()["known"]["worst"]] == [20, 30]
    assert "Most novel: 40 of" in command("review", found.run.path).stdout


def test_runs_with_little_to_review(tmp_path):
    plain = export(blobs(50)[0], layouts="umap", logdir=tmp_path)
    assert review(plain).table().num_rows == 0
    assert "Duplicates: none" in command("review", plain.path).stdout
    assert "an earlier release" in command("review", Path(__file__).parents[1] / "fixtures/format-1").stdout
    with pytest.raises(InputError, match="--layouts none"):
        review(export(blobs(50)[0], layouts="none", logdir=tmp_path))
