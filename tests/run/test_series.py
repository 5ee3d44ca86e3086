import shutil

import numpy as np
import pytest
from samples import blobs, command

from projector_export import InputError, compare, export, load
from projector_export.run import history, series
from projector_export.run.rankings import rankings

DATA, KINDS = blobs(200, 12)
LABELS = {"id": np.array([f"item{row}" for row in range(200)]), "label": KINDS}
PICTURES = np.random.default_rng(0).integers(0, 255, (200, 8, 8), np.uint8)
# For each step, the items that lie in another class.
ASTRAY = {0: [0, 1, 2], 5: [1, 2], 20: [2, 3], 1000: [2]}


def step(logdir, number, data=DATA, order=slice(None), **options):
    labels = {name: column[order] for name, column in LABELS.items()}
    return export(data[order], **{"labels": labels, "logdir": logdir, "name": "hidden", "step": number, **options})


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    logdir, runs = tmp_path_factory.mktemp("series"), []
    for number, items in ASTRAY.items():
        data = DATA.copy()
        data[items] = DATA[np.add(items, 101)] + 0.5
        runs.append(step(logdir, number, data, images=PICTURES, layouts="umap"))
    return runs


def test_steps_are_in_order_with_their_figures(runs):
    assert [run.name for run in runs] == ["hidden-step-000", "hidden-step-005", "hidden-step-020", "hidden-step-1000"]
    steps = series.steps(runs[1].path)
    assert [(s.step, s.label_agreement) for s in steps] == [
        (n, r.true_label_agreement) for n, r in zip(ASTRAY, runs, strict=True)
    ]
    assert steps[0].change is None
    assert steps[2].change == 1 - compare(runs[1], runs[2]).overlap > 0


def test_items_learnt_last_and_forgotten(runs):
    lists = rankings(runs[0])
    assert lists["learnt-last"].points.tolist() == [2, 3, 1, 0]
    np.testing.assert_array_equal(lists["learnt-last"].columns["learnt_at"][:5], [5, 20, np.nan, 1000, 0])
    assert lists["forgotten"].points.tolist() == [3]
    numbers, places = history.trail(runs[0], 3, "umap")
    assert numbers == list(ASTRAY)
    np.testing.assert_array_equal(places, [run.layouts["umap"][3] for run in runs])


def test_steps_share_pictures_and_labels_yet_each_stands_alone(runs, tmp_path):
    for name in runs[0].sprite.file, "labels.arrow":
        assert len({(run.path / run.version / name).stat().st_ino for run in runs}) == 1
    alone = load(shutil.copytree(runs[2].path, tmp_path / runs[2].name))
    assert alone.ids.tolist() == LABELS["id"].tolist()
    assert series.steps(alone.path)[0].change is None
    assert "forgotten" not in rankings(alone)


def test_long_labels_are_shared_with_the_projector_too(tmp_path):
    labels = {"text": [f"sentence {row} " * 10 for row in range(200)]}
    steps = [step(tmp_path, number, DATA**number, labels=labels, layouts="none", components=2) for number in (1, 2)]
    assert len({(run.path / run.version / "metadata.tsv").stat().st_ino for run in steps}) == 1


def test_unchanged_vectors_stay_put_in_any_order_and_sign(tmp_path):
    order = np.random.default_rng(0).permutation(200)
    first, second = step(tmp_path, 1), step(tmp_path, 2, -DATA, order)
    for name, picture in first.projections.items():
        moves = np.linalg.norm(second.projections[name] - picture[order], axis=1)
        assert moves.max() < 0.01 * np.ptp(picture, axis=0).max(), name
    np.testing.assert_allclose(second.pca.transform(-DATA[order]), second.embedding, atol=1e-3)
    assert series.steps(first.path)[1].change == 0


def test_the_change_is_known_with_ties_and_with_fewer_items(tmp_path):
    coarse = np.sign(DATA[:, :3])
    first = step(tmp_path, 1, coarse, layouts="umap")
    step(tmp_path, 2, coarse, slice(None, None, -2), layouts="umap")
    assert series.steps(first.path)[1].change == 0


def test_a_step_of_other_items_is_laid_out_afresh(tmp_path, caplog):
    first = step(tmp_path, 1, layouts="none")
    step(tmp_path, 2, order=slice(50), labels=None, layouts="none")
    assert "afresh" in caplog.text
    step(tmp_path, 3, order=slice(50), layouts="none")
    numbers, places = history.trail(first, 100, "pca")
    assert (numbers, np.isnan(places[:, 0]).tolist()) == ([1, 3], [False, True])


def test_the_step_needs_a_number_and_a_name(tmp_path):
    for options in {"step": -1}, {"step": 1.5}, {"step": True}, {"name": None}:
        with pytest.raises(InputError, match="--step"):
            step(tmp_path, 1, **options)
    np.save(tmp_path / "x.npy", DATA)
    command("export", tmp_path / "x.npy", "--logdir", tmp_path, "--name=x-epoch", "--step=7", "--layouts=none")
    assert [(s.path.name, s.unit) for s in series.steps(tmp_path / "x-epoch-007")] == [("x-epoch-007", "epoch")]


def test_a_link_to_elsewhere_is_no_step(tmp_path):
    runs = [export(blobs(20)[0], layouts="none", logdir=tmp_path / f"{step}", name="s", step=step) for step in (0, 1)]
    (tmp_path / "0" / runs[1].name).symlink_to(runs[1].path)
    assert list(series.members(runs[0].path)) == [0]
