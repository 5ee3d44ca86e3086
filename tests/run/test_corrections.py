import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from samples import blobs, files_of

from projector_export import InputError, export, load
from projector_export.outputs.table import write_table
from projector_export.run import corrections, journal

SIZE = 60
DATA, KINDS = blobs(SIZE, 8, classes=3)
ORDER = np.random.default_rng(1).permutation(SIZE)
DATA, KINDS = DATA[ORDER], KINDS[ORDER]
OTHER_MODEL = np.random.default_rng(2).normal(size=(SIZE, 5))
NAMES = np.array(["ant", "bee", "cat"])[KINDS]
WORDS = np.array(["".join(letters) for letters in np.random.default_rng(3).choice(list("abcdefgh"), (SIZE, 12))])
EVERY = np.arange(SIZE)


@pytest.fixture
def quick(tmp_path):
    return lambda data=DATA, **options: export(
        data, logdir=tmp_path, **{"name": "run", "layouts": "none", "labels": NAMES, **options}
    )


def state(run):
    found = corrections.read(load(run.path))
    return {int(p): (found.actions[p], found.labels[p]) for p in np.flatnonzero(found.actions.astype(bool))}


def test_each_action_and_its_undoing(quick):
    wrong = NAMES.copy()
    wrong[4] = "ant" if wrong[4] != "ant" else "bee"
    run = quick(labels=wrong, layouts="umap")
    assert "correction" not in run.table().column_names
    corrections.record(run, [4], "accept")
    typed = corrections.record(run, [1, 2], "relabel", " dog ")
    corrections.record(run, [3], "confirm")
    corrections.record(run, [2, 5], "drop")
    corrections.record(run, [5], "clear")
    kept = {2: ("drop", NAMES[2]), 3: ("confirm", NAMES[3]), 4: ("relabel", NAMES[4])}
    assert state(run) == kept | {1: ("relabel", "dog")}
    before = corrections.revision(run)
    corrections.undo(run, typed)
    assert state(run) == kept
    assert corrections.revision(run) != before
    corrections.redo(run, typed)
    table = run.table().to_pydict()
    assert table["label"] == wrong.tolist()
    assert table["corrected_label"] == [NAMES[0], "dog", *NAMES[2:]]
    assert table["correction"][:6] == [None, "relabel", "drop", "confirm", "relabel", None]


@pytest.mark.parametrize(
    ("classes", "typed", "expected"),
    [(KINDS, "2", 2), (KINDS.astype(np.uint8), "700", 700), (KINDS, "007", "007"), (KINDS * 1.0, "2", 2.0),
     (KINDS > 0, "false", False), (KINDS.astype(str), "9", "9"), (None, "=new", "=new")],
)  # fmt: skip
def test_a_typed_label_takes_the_type_of_the_classes(quick, classes, typed, expected):
    run = quick(labels=classes)
    corrections.record(run, [0], "relabel", typed)
    label = run.table()["corrected_label"][0].as_py()
    assert (label, type(label)) == (expected, type(expected))


def test_bad_edits_are_refused_and_leave_nothing(quick):
    run = quick()
    for points, action, label in [
        ([], "drop", None), ([SIZE], "drop", None), ([-1], "drop", None), ([0.5], "drop", None), ([0], "burn", None),
        ([0], "relabel", " "), ([0], "relabel", None), ([0], "relabel", "x" * 1001), ([0], "accept", None),
    ]:  # fmt: skip
        with pytest.raises(InputError):
            corrections.record(run, points, action, label)
    with pytest.raises(InputError, match="has no edit"):
        corrections.undo(run, "nothing")
    assert not (run.path / journal.FILE).exists()
    shutil.rmtree(run.path)
    assert "moved or deleted" in corrections.obstacle(run)


IDS = {
    "rows": lambda items: {},
    "counter": lambda items: {"id": np.arange(len(items)) + 1},
    "text counter": lambda items: {"id": [f"row-{row:03d}" for row in range(len(items))]},
    "shuffled counter": lambda items: {"id": np.random.default_rng(items[0]).permutation(len(items))},
    "numbers": lambda items: {"id": items * 7 + 1000},
    "names": lambda items: {"id": WORDS[items]},
}


@pytest.mark.parametrize("ids", IDS)
def test_corrections_follow_their_items_through_changes_of_the_source(quick, ids):
    def exported(items):
        return quick(DATA[items], labels={"label": NAMES[items], **IDS[ids](items)})

    run, marked = exported(EVERY), [0, 7, 30, 59]
    for item in marked:
        corrections.record(run, [item], "relabel", f"item {item}")
    for items in ORDER, EVERY[1:], ORDER[:25], EVERY[:-1], EVERY:
        run = exported(items)
        assert state(run) == {p: ("relabel", f"item {item}") for p, item in enumerate(items) if item in marked}
        assert corrections.read(run).unplaced == len(set(marked) - set(items))


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("has_text", [False, True])
def test_with_other_vectors_a_correction_needs_an_id_or_a_text(quick, ids, has_text):
    def exported(data, items):
        text = {"text": WORDS[items]} if has_text else {}
        return quick(data[items], labels={"label": NAMES[items], **IDS[ids](items), **text})

    corrections.record(exported(DATA, EVERY), [7], "drop")
    expected = [ORDER.tolist().index(7)] if has_text or ids in ("numbers", "names") else []
    assert list(state(exported(OTHER_MODEL, ORDER))) == expected


def test_a_counter_lasts_for_another_model_but_not_for_a_replaced_item(quick):
    labels = {"id": EVERY, "label": NAMES}
    corrections.record(quick(labels=labels), [7], "drop")
    assert list(state(quick(OTHER_MODEL, labels=labels))) == [7]
    assert not state(quick(np.where(EVERY[:, None] == 7, 0, DATA), labels=labels))


@pytest.mark.parametrize("ids", ["rows", "counter"])
def test_dropping_a_copy_never_drops_the_one_that_was_kept(quick, ids):
    def exported(items):
        return quick(DATA[items], labels={"label": NAMES[items], "text": WORDS[items], **IDS[ids](items)})

    corrections.record(exported(np.r_[0, EVERY]), [0], "drop")
    assert list(state(exported(np.r_[5, 0, EVERY]))) == [1]
    assert not state(exported(EVERY))


def test_a_window_on_a_replaced_export_still_corrects_what_it_shows(quick):
    stale, fresh = quick(), quick(DATA[::-1], labels=NAMES[::-1])
    corrections.record(stale, [0], "drop")
    assert list(state(fresh)) == [SIZE - 1]


def test_a_label_stays_with_its_column(quick):
    labels = {"animal": NAMES, "size": EVERY % 2}
    run = quick(labels=labels)
    corrections.record(run, [0], "relabel", "dog")
    corrections.record(run, [1], "drop")
    assert state(quick(labels=labels, class_column="size")) == {1: ("drop", 1)}
    assert list(state(quick(labels={"size": labels["size"]}))) == [1]
    assert state(quick(labels={"renamed": NAMES}))[0] == ("relabel", "dog")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_table_goes_back_in_as_labels_again_and_again(quick, tmp_path, suffix):
    run, expected, file = quick(labels={"category": NAMES}), NAMES.tolist(), tmp_path / f"fixed{suffix}"
    for point, name in (3, "run"), (9, "run"), (11, "other"):
        expected[point] = "dog"
        corrections.record(run, [point], "relabel", "dog")
        write_table(run.table().take(ORDER), file)
        run = quick(labels=file, name=name)
        assert run.class_column == "corrected_category"
        assert run.labels[run.class_column].tolist() == run.table()["corrected_category"].to_pylist() == expected
        assert run.labels["category"].tolist() == NAMES.tolist()
        assert not corrections.read(run).unplaced
        assert list(run.labels) == ["category", "corrected_category", "correction"]


@pytest.mark.parametrize("classes", [NAMES, KINDS])
def test_items_that_a_sampled_run_did_not_show_keep_their_labels(quick, tmp_path, classes):
    source = {"vector": DATA.tolist(), "id": WORDS, "label": classes}
    pyarrow.parquet.write_table(pyarrow.table(source), file := tmp_path / "source.parquet")
    run, expected = quick(file, labels=None, max_points=20), classes.tolist()
    expected[run.rows[0]] = next(label for label in expected if label != expected[run.rows[0]])
    corrections.record(run, [0], "relabel", expected[run.rows[0]])
    write_table(run.table(), tmp_path / "fixed.csv")
    again = quick(file, labels=tmp_path / "fixed.csv", name="again")
    assert sorted(again.labels) == ["corrected_label", "correction", "id", "label"]
    assert (again.labels["label"].tolist(), again.labels[again.class_column].tolist()) == (classes.tolist(), expected)


def test_two_programs_lose_nothing_and_a_killed_write_spoils_nothing(quick):
    run = quick()
    script = (
        "import sys; from projector_export import load; from projector_export.run.corrections import record\n"
        "run = load(sys.argv[1]); print(flush=True)\n"
        "for point in range(20): record(run, [point], 'drop')"
    )
    with subprocess.Popen([sys.executable, "-c", script, run.path], stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda point: corrections.record(run, [point], "drop"), range(20, 50)))
    assert list(state(run)) == list(range(50))
    with (run.path / journal.FILE).open("ab") as file:
        file.write(b'{"edit":"half')
    assert len(state(run)) == 50
    corrections.record(run, [55], "drop")
    assert len(state(run)) == 51


def test_damage_is_named_and_a_full_journal_can_still_be_undone(quick, monkeypatch):
    run = quick()
    edit = corrections.record(run, [0], "drop")
    monkeypatch.setattr(journal, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit"):
        corrections.record(run, [1], "drop")
    corrections.undo(run, edit)
    assert not state(run)
    file = run.path / journal.FILE
    file.write_bytes(b"oops\n" + file.read_bytes())
    with pytest.raises(InputError, match="line 1"):
        run.table()


def test_a_format_1_run_takes_corrections_and_keeps_its_files(tmp_path):
    path = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1", tmp_path / "old")
    before, run = files_of(path), load(path)
    corrections.record(run, [2], "relabel", "odd one")
    assert state(run) == {2: ("relabel", "odd one")}
    assert files_of(path).items() >= before.items()
    # Vectors with the components that the run stored stand for its source.
    source = run.reduced
    options = {"logdir": tmp_path, "name": "old", "layouts": "none", "labels": run.labels}
    assert state(export(source, **options)) == {2: ("relabel", "odd one")}
    assert not state(export(source[::-1], **options))
