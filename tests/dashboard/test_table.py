"""The table, the ranked lists, and the filters that they obey."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.compare_tab import NEXT_FRAME, View, canvas_picture, eventually, likeness
from dashboard.planted import LONG_NOTE, MISLABELLED, OUTLIER, WORDS, YEARS
from projector_export import export
from projector_export.run.rankings import rankings
from projector_export.run.review import confused_pairs, witnesses

IN_SIGHT = """table => {
  const { top, bottom } = table.querySelector(".sight").getBoundingClientRect();
  const lines = Array.from(table.querySelectorAll(".item"), line => [line.point, line.getBoundingClientRect()]);
  return {
    covered: lines[0][1].top <= top + 1 && lines.at(-1)[1].bottom >= bottom - 1,
    whole: lines.filter(([, box]) => box.top >= top - 1 && box.bottom <= bottom + 1).map(([point]) => point),
  };
}"""


def years():
    return np.array(YEARS, float)


def test_scrolling_passes_every_item_with_few_lines_on_the_page(tab):
    table, seen = tab.open("words").frame.get_by_role("grid"), []
    for top in range(0, table.evaluate("table => table.scrollHeight"), 90):
        table.evaluate(f"table => {{ table.scrollTop = {top}; return ({NEXT_FRAME})(); }}")
        sight = table.evaluate(IN_SIGHT)
        assert sight["covered"]
        seen += sight["whole"]
    assert list(dict.fromkeys(seen)) == list(range(300))
    assert tab.lines.count() < 40


def test_the_keys_walk_the_table_and_keep_the_chosen_line_in_sight(tab):
    table = tab.open("words").frame.get_by_role("grid")
    for key, row in [*(("ArrowDown", row) for row in range(14)), ("End", 299), ("ArrowUp", 298), ("Home", 0)]:
        table.press(key)
        tab.inspected(row)
        assert row in table.evaluate(IN_SIGHT)["whole"]


def test_a_click_on_a_heading_sorts_up_then_down_with_blanks_last(tab):
    tab.open("words")
    for order in (np.argsort(years(), kind="stable"), np.argsort(-years(), kind="stable"), np.arange(300)):
        tab.button("year").click()
        assert tab.listed() == order.tolist()
    tab.button("word").click()
    assert [WORDS[row] for row in tab.listed()[:11]] == [f"Ash{number}" for number in range(11)]


def test_numbers_stay_numbers_and_the_first_column_is_the_telling_one(tab):
    cells = tab.open("words", row=40).cells(tab.lines.filter(has_text=WORDS[40]).first)
    assert next(iter(cells)) == "word"
    assert cells["year"] == tab.inspected(40)["year"] == "1990"
    tab.choose("Colour by", "year")
    expect(tab.frame.locator(".ends")).to_contain_text("1 (missing)")


def test_the_caption_is_the_text_and_not_the_id(tab, words, spare_run):
    labels = {"id": [f"t-{row}" for row in range(300)], "question": [f"where is my {word}" for word in WORDS]}
    export(words.vectors, labels=labels, layouts="none", logdir=spare_run.parent, name="spare")
    expect(tab.open("spare").control("Caption")).to_have_value("question")


def test_the_table_and_the_grid_show_each_items_own_picture(tab, digit_images):
    tab.open("pictures", sort=json.dumps({"column": "fidelity_umap"}))
    eventually(lambda: tab.state("!!values.lastSheet"))
    for _ in ("table", "grid"):
        for place, row in enumerate(tab.listed()[:4]):
            canvas = tab.lines.nth(place).locator("canvas")
            assert canvas.bounding_box()["width"] >= 56
            assert likeness(canvas_picture(canvas)[..., 0], digit_images[row]) > 0.99
        tab.button("Grid").click()


def test_filters_combine_and_views_counts_lists_and_the_download_obey_them(tab, words):
    labels, view = words.labels, tab.open("words").view("grid")
    tab.items("Legend").filter(has_text="east").click()
    tab.choose("Filter by", "split")
    tab.items("Filter by split").filter(has_text="test").click()
    tab.choose("Filter by", "year")
    tab.control("year from").fill("1960")
    tab.control("year from").press("Enter")
    others = (labels["split"] == "train") & (years() >= 1960)
    shown = others & (labels["group"] != "east")
    assert tab.listed() == np.flatnonzero(shown).tolist()
    assert (view.colors_at(view.pixels()).min(axis=1) < 230).tolist() == shown.tolist()

    tab.control("Search").fill("r")
    tab.choose("Search in", "column: word")
    pixels = view.pixels()
    edge = pixels[:, 1].mean() + 9
    view.lasso([(1, 1), (pixels[:, 0].max() + 9, 1), (pixels[:, 0].max() + 9, edge), (1, edge)])
    tab.choose("List", "Outliers: far from others")
    others &= np.char.count(labels["word"].astype(str), "r").astype(bool) & (pixels[:, 1] < edge)
    expected = [row for row in rankings(words)["isolated"].points if others[row] and shown[row]]
    assert tab.listed() == [int(line["row"]) for line in tab.download()] == expected != []
    expect(tab.frame.locator("b.total")).to_have_text(f"{len(expected)} of 300 items")
    groups, counts = np.unique(labels["group"][others], return_counts=True)
    assert {name: count for name, (count, _) in tab.legend().items()} == dict(zip(groups, counts, strict=True))

    tab.button("Clear lasso").click()
    assert len(tab.listed()) > len(expected)
    tab.button("Show all").click()
    assert tab.listed() == list(range(300))


def test_a_range_is_drawn_moved_and_ended_on_the_histogram(tab, words):
    errors = words.derived["reconstruction_error"]
    histogram = tab.open("words", color="reconstruction_error").control("Histogram of reconstruction_error")
    chart, width = View(tab.page, histogram), histogram.bounding_box()["width"]
    for drag, shares in [((0.02, 0.3), (0.02, 0.3)), ((0.15, 0.2), (0.07, 0.35)), ((0.35, 0.9), (0.07, 0.9))]:
        chart.drag([(share * width, 20) for share in drag])
        low, high = tab.state("values.filters[0].range")
        np.testing.assert_allclose((np.array([low, high]) - errors.min()) / np.ptp(errors), shares, atol=0.015)
        assert tab.listed() == np.flatnonzero((errors >= low) & (errors <= high)).tolist()
    chart.click((width - 2, 20))
    assert len(tab.listed()) == 300


def test_search_finds_and_marks_what_was_typed(tab):
    search = tab.open("words").control("Search")
    search.press_sequentially("aSH1")
    assert tab.listed() == [row for row, word in enumerate(WORDS) if word.startswith("Ash1")]
    assert set(tab.lines.locator("mark").all_text_contents()) == {"Ash1"}
    for text, rows in {"row 17": [17], "(missing)": [], "a.h": [], "195": [], "1990": [40, 110, 180, 250]}.items():
        search.fill(text)
        assert tab.listed() == rows
    search.fill("never came, AND nobody")
    assert tab.listed() == [8]
    assert tab.cells(tab.lines.first)["note"] == LONG_NOTE
    assert tab.lines.locator("mark").text_content() == "never came,\nand nobody"
    tab.choose("Search in", "column: word")
    assert tab.listed() == []


def test_enter_opens_the_match_of_what_was_typed_last(tab):
    search = tab.open("words").control("Search")
    search.fill("elm")
    search.evaluate(
        """input => {
          input.value = "fir12";
          input.dispatchEvent(new Event("input"));
          input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
        }"""
    )
    tab.inspected(WORDS.index("fir12"))


def test_every_list_is_the_table_in_the_rankings_order(tab, words):
    tab.open("words")
    for ranking in rankings(words).values():
        tab.choose("List", ranking.title)
        assert tab.listed() == ranking.points.tolist()
    tab.choose("List", "Outliers: far from others")
    assert tab.listed()[0] == OUTLIER
    distance = float(tab.cells(tab.lines.first)["mean_distance"])
    assert distance == pytest.approx(words.graph.distances[OUTLIER, :15].mean(), rel=0.01)


def test_a_likely_error_shows_its_label_the_suggestion_and_who_argues_for_it(tab, words):
    rows = tab.open("words", list="mislabelled").listed()
    assert sorted(rows[:3]) == MISLABELLED
    line = tab.lines.first
    assert tab.cells(line)["group"] == words.labels["group"][rows[0]]
    arguing = words.labels["word"][witnesses(words, rows[0])[:2]].tolist()
    expect(line.locator(".argued .text")).to_have_text([words.derived["neighbors_label"][rows[0]], *arguing])


def test_confused_pairs_are_counted_under_the_filters_and_open_their_items(tab, pictures):
    pairs = confused_pairs(pictures)
    buttons = tab.open("pictures", panel="confusions").items("Confused pairs")
    expect(buttons).to_have_text([f"{pair['label']} → {pair['suggested']}{pair['items']}" for pair in pairs])
    given, suggested = pairs[0]["label"], pairs[0]["suggested"]
    tab.items("Legend").nth(given).click(modifiers=["Shift"])
    expect(buttons).to_have_count(sum(pair["label"] == given for pair in pairs))
    buttons.first.click()
    points = np.searchsorted(pictures.rows, tab.listed())
    assert len(points) == pairs[0]["items"]
    assert set(pictures.derived["neighbors_label"][points]) == {suggested}
