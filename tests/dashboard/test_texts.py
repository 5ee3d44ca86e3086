"""Topics on the map, search by meaning, and new items over a reference. The texts go through the real model."""

from itertools import combinations, product

import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.compare_tab import NEXT_FRAME
from projector_export import export

SUBJECTS = {
    "bank": ["credit card", "bank transfer", "mortgage payment"],
    "food": ["sourdough bread", "tomato soup", "chocolate cake"],
    "travel": ["train ticket", "hotel room", "flight luggage"],
}
FRAMES = [
    "I have a question about my {} {}",
    "Something is wrong with the {} {}",
    "Tell me about a {} {}",
    "{} help {}",
]
ENDINGS = ["today", "please", "again", "this week", "now", "if you can", "thanks", "quickly"]


@pytest.fixture(scope="module")
def known(logdir):
    things = [(kind, thing) for kind, some in SUBJECTS.items() for thing in some]
    lines = [(frame.format(thing, end), kind) for (kind, thing), frame, end in product(things, FRAMES, ENDINGS)]
    texts, kinds = map(list, zip(*lines, strict=True))
    return export(texts, labels={"kind": kinds}, layouts="umap", logdir=logdir, name="texts")


@pytest.fixture(scope="module")
def new(logdir, known):
    texts = [f"My {thing} is late" for some in SUBJECTS.values() for thing in some] + ["The violin needs new strings"]
    return export(texts, against=known, logdir=logdir, name="texts-new")


def names_on(view):
    view.element.evaluate(NEXT_FRAME)
    boxes = view.element.evaluate("view => view.names")
    for a, b in combinations([*boxes, *view.annotations()], 2):
        assert any(
            one[start] + one[size] <= other[start]
            for start, size in (("left", "width"), ("top", "height"))
            for one, other in ((a, b), (b, a))
        )
    return {" ".join(box["lines"]): (box["left"] + box["width"] / 2, box["top"] + box["height"] / 2) for box in boxes}


def test_topics_stand_on_their_items_and_get_finer_without_overlapping(tab, known):
    view = tab.open("texts").view("UMAP")
    for column in ("topic", "subtopic"):
        names = names_on(view)
        assert len(names) >= (3 if column == "topic" else 1)
        for name, centre in names.items():
            assert np.linalg.norm(view.pixels()[known.derived[column] == name] - centre, axis=1).min() < 50
        view.zoom(view.pixels()[0], 400)
    tab.frame.get_by_role("checkbox", name="Topics").uncheck()
    assert not names_on(tab.ready().view("UMAP"))


def test_topics_obey_the_filters(tab, known):
    tab.open("texts").items("Legend").filter(has_text="food").click(modifiers=["Shift"])
    assert (
        set() < set(names_on(tab.ready().view("UMAP"))) <= set(known.derived["topic"][known.labels["kind"] == "food"])
    )


def test_search_by_meaning_lists_and_lights_the_nearest_items(tab, known):
    tab.open("texts").choose("Search in", "meaning")
    tab.frame.get_by_role("checkbox", name="Topics").uncheck()
    tab.control("Search").fill("what to eat for dessert")
    hits = known.neighbors(query="what to eat for dessert", k=100)
    assert tab.listed() == [hit["row"] for hit in hits]
    assert "chocolate cake" in tab.lines.first.text_content()
    assert float(tab.cells(tab.lines.first)["distance to the search"]) == pytest.approx(hits[0]["distance"], rel=0.01)
    for view in map(tab.view, ("PCA", "UMAP")):
        lit = np.argwhere(np.ptp(view.picture(), axis=2) > 80)[:, ::-1]
        assert len(lit)
        assert np.linalg.norm(lit[:, None] - view.pixels()[tab.listed()], axis=2).min(axis=1).max() < 7
    tab.items("Legend").filter(has_text="food").click()
    assert tab.listed() == [hit["row"] for hit in hits if hit["kind"] != "food"]


def test_a_run_made_from_vectors_offers_no_search_by_meaning(tab):
    assert "meaning" not in tab.open("words").control("Search in").locator("option").all_text_contents()


def test_new_items_are_drawn_over_their_reference_with_their_nearest_known_items(tab, known, new):
    view = tab.open("texts-new", list="novel").view("UMAP")
    expect(tab.frame.locator(".summary")).to_contain_text("10 points over 288 of texts")
    shown, given = (
        points - points.mean(axis=0)
        for points in (view.pixels() * [1, -1], np.concatenate([new.layouts["umap"], known.layouts["umap"]]))
    )
    np.testing.assert_allclose(shown, given * shown.std() / given.std(), atol=0.05)
    assert set() < set(names_on(view)) <= set(known.derived["topic"])
    assert tab.listed()[0] == 9

    tab.lines.filter(has_text="My hotel room").click()
    tab.inspected(7)
    nearest = new.neighbors(7, known=True, k=5)
    assert tab.rows("Nearest known items")[:5] == [item["row"] for item in nearest]
    tab.items("Nearest known items").first.click()
    expect(tab.frame.locator(".portrait")).to_contain_text(f"{nearest[0]['text']}A known item, of texts")
    expect(tab.button("Drop")).to_be_disabled()
