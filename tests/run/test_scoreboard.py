import json
from pathlib import Path

import numpy as np
import pytest
from samples import blobs, brute_force, command, overlap
from scipy.stats import binomtest
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from projector_export import InputError, compare, export, load

DATA, KINDS = blobs(150, 80, classes=5, spread=0.45)
NAMES = np.array(["e", "<b>d</b>", "c", "b", "a"], object)[KINDS]
NAMES[:20] = None
IDS = np.array([f"item{row}" for row in range(150)])
MODELS = {"narrow": DATA[:, :6], "wide": np.tile(DATA, 2), "middling": DATA[:, :70]}
SHARED, JUDGED = np.arange(140), np.arange(20, 140)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Each has the items in its own order, and the first lacks the last ten."""
    logdir, runs = tmp_path_factory.mktemp("models"), []
    for seed, (name, data) in enumerate(MODELS.items()):
        order = np.random.default_rng(seed).permutation(150 if seed else 140)
        labels = {"id": IDS[order], "label": NAMES[order]}
        runs.append(export(data[order], labels=labels, logdir=logdir, name=name, layouts="umap", components=5))
    return runs


@pytest.fixture(scope="module")
def right():
    labels = NAMES[JUDGED].astype(str)
    return {
        name: cross_val_predict(KNeighborsClassifier(), data[JUDGED], labels, cv=LeaveOneOut()) == labels
        for name, data in MODELS.items()
    }


def test_every_figure_agrees_with_scikit_learn_and_scipy(runs, right):
    summary = compare(*runs).summary()
    assert (summary["items"], summary["labelled"]) == (140, 120)
    order = sorted(right, key=lambda name: -right[name].sum())
    assert [standing["run"] for standing in summary["runs"]] == order
    for standing, name, following in zip(summary["runs"], order, [*order[1:], None], strict=True):
        assert standing["accuracy"] == right[name].mean()
        assert standing["interval"] == pytest.approx(binomtest(right[name].sum(), 120).proportion_ci(method="wilson"))
        assert standing["width"] == MODELS[name].shape[1]
        assert standing["components_90"] == PCA(0.9).fit(MODELS[name][: 140 if name == "narrow" else 150]).n_components_
        if following:
            wins, differing = (right[name] & ~right[following]).sum(), (right[name] != right[following]).sum()
            assert standing["p_value"] == pytest.approx(binomtest(wins, differing).pvalue)
    assert [standing["lead_is_real"] for standing in summary["runs"]] == [False, True, None]
    for pair in summary["pairs"]:
        expected = overlap(*(brute_force(MODELS[pair[side]][SHARED], 15)[0] for side in ("first", "second")))
        assert pair["overlap"] == pytest.approx(expected.mean())


def test_two_runs_name_the_items_and_classes_that_part_them(runs, right):
    board = compare(*runs[:2]).scoreboard
    gained = JUDGED[right["wide"] & ~right["narrow"]]
    assert sorted(runs[1].ids[board.only(1, 0)]) == sorted(IDS[gained])
    summary = board.summary(1000)
    assert {item["id"] for item in summary["only_second"]} == set(IDS[gained])
    assert {row["label"]: row["only_second"] for row in summary["classes"]} == {
        name: np.sum(NAMES[gained] == name) for name in NAMES[JUDGED]
    }


def test_the_command_and_the_notebook(runs):
    paths = [run.path for run in runs]
    assert json.loads(command("compare", *paths, "--json").stdout) == compare(*runs).summary()
    assert "more than chance" in command("compare", *paths).stdout
    assert "only wide gets right" in command("compare", *paths[:2]).stdout
    assert {"items", "neighbors", "overlap", "most_changed", "runs"} <= json.loads(
        command("compare", *paths[:2], "--json").stdout
    ).keys()
    html = compare(*runs[:2])._repr_html_()
    assert "&lt;b&gt;d" in html
    assert "<b>" not in html
    assert f"<td>{runs[0].scores['umap']['recall']:.3f}</td>" in runs[0]._repr_html_()


def test_runs_without_labels_layouts_or_vectors(tmp_path):
    bare = export(DATA, logdir=tmp_path, layouts="none", components=2)
    standing = compare(bare, bare, bare).summary()["runs"][0]
    assert (standing["accuracy"], standing["components_90"]) == (None, None)
    assert "unknown" in compare(bare, bare)._repr_html_()
    old = load(Path(__file__).parents[1] / "fixtures/format-1")
    assert compare(old, old, old).summary()["runs"][0]["p_value"] == 1
    with pytest.raises(InputError, match="at most 30"):
        compare(*[old] * 31)


def test_ties_count_as_shared_but_a_collapsed_run_agrees_with_nothing(tmp_path):
    def run(name, data, order):
        return export(data[order], labels={"id": IDS[order]}, logdir=tmp_path, name=name, layouts="umap")

    few, order = DATA[np.arange(150) % 3], np.arange(150)
    copies = run("copies", few, order)
    same = compare(copies, run("reordered", few, order[::-1]))
    assert (same.overlap, same.most_changed()) == (1, [])
    assert compare(copies, run("distinct", DATA, order)).overlap < 0.5
