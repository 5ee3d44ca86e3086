"""Correcting labels on the page, and what reaches the run's folder."""

import csv
import io
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.compare_tab import TAB, eventually
from dashboard.planted import MARKUP
from projector_export import load
from projector_export.outputs.table import csv_bytes
from projector_export.run import corrections


@pytest.fixture
def run(logdir, spare_run):
    return load(shutil.copytree(logdir / "words", spare_run))


def on_disk(run):
    made = corrections.read(run)
    return {
        int(point): (made.actions[point], made.labels[point]) for point in np.flatnonzero(made.actions.astype(bool))
    }


def editable(tab, **state):
    tab.open("spare", **state).lines.first.click()
    expect(tab.button("Drop")).to_be_enabled()
    return tab.page.keyboard


def test_the_keys_correct_one_item_after_another_and_undo_takes_it_back(tab, run):
    keys = editable(tab, list="isolated")
    rows, given = tab.listed(), run.labels["group"]
    keys.type(f"cdl{MARKUP[0]}\na")
    expected = {
        rows[0]: ("confirm", given[rows[0]]),
        rows[1]: ("drop", given[rows[1]]),
        rows[2]: ("relabel", MARKUP[0]),
        rows[3]: ("relabel", run.derived["neighbors_label"][rows[3]]),
    }
    eventually(lambda: on_disk(run) == expected)
    expect(tab.frame.locator(".status")).to_have_text("4 corrections saved.")
    # The table has scrolled along, so the line is found by its text.
    line = tab.lines.filter(has_text=f"→ {MARKUP[0]}")
    expect(line).to_have_count(1)
    assert (tab.cells(line)["row"], tab.cells(line)["group"]) == (str(rows[2]), f"{given[rows[2]]} → {MARKUP[0]}")
    assert not tab.frame.locator("body img").count()

    keys.press("u")
    keys.press("Control+z")
    tab.inspected(rows[2])
    eventually(lambda: set(on_disk(run)) == set(rows[:2]))
    keys.press("Shift+U")
    eventually(lambda: set(on_disk(run)) == set(rows[:3]))
    keys.press("r")
    eventually(lambda: set(on_disk(run)) == set(rows[:2]))

    tab.open("spare", list="corrected")
    eventually(lambda: tab.listed() == sorted(rows[:2]))


def test_a_whole_selection_is_one_edit(tab, run):
    keys = editable(tab, search="elm")
    tab.choose("Correct", "All 60 listed")
    tab.button("Label").click()
    keys.type("tree\n")
    eventually(lambda: on_disk(run) == dict.fromkeys(range(3, 300, 5), ("relabel", "tree")))
    expect(tab.control("Correct")).to_have_value("one")
    tab.button("Undo").click()
    eventually(lambda: not on_disk(run))


def test_typing_in_a_field_corrects_nothing(tab, run):
    editable(tab)
    tab.control("Search").press_sequentially("cedar")
    tab.control("Caption").press("d")
    assert tab.state("scene.corrections.count") == 0


def test_another_windows_edits_appear_and_are_not_undone_from_here(tab, run):
    keys = editable(tab)
    keys.press("d")
    eventually(lambda: on_disk(run))
    corrections.record(run, [2], "relabel", "elsewhere")
    expect(tab.lines.nth(2)).to_contain_text("→ elsewhere")
    keys.type("uu")
    eventually(lambda: on_disk(run) == {2: ("relabel", "elsewhere")})


def test_edits_made_during_an_outage_are_saved_after_it(tab, run):
    keys = editable(tab)
    with tab.page.route(f"**/plugin/{TAB}/run**", lambda route: route.abort()):
        keys.type("ddu")
        expect(tab.frame.locator(".status")).to_contain_text("Corrections are not saved here")
        assert [line["correction"] for line in tab.download("Download them")[:2]] == ["drop", ""]
    expect(tab.frame.locator(".status")).to_have_text("1 correction saved.")
    assert list(on_disk(run)) == [0]


def test_the_download_is_the_commands_table(tab, run):
    editable(tab).type("ldown\ndc")
    eventually(lambda: len(on_disk(run)) == 3)
    ours = tab.download()
    theirs = list(csv.DictReader(io.StringIO(csv_bytes(load(run.path).table()).decode(), newline="")))
    assert list(ours[0]) == list(theirs[0])
    assert (ours[0]["group"], ours[0]["corrected_group"]) == (run.labels["group"][0], "down")
    for line, wanted in zip(ours, theirs, strict=True):
        assert all(cell == wanted[name] or float(cell) == float(wanted[name]) for name, cell in line.items())
