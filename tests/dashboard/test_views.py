"""The pictures: what is drawn, and what moving, colouring, pointing and lassoing do to it."""

import numpy as np
import pytest
from matplotlib.path import Path as Polygon
from PIL import Image
from playwright.sync_api import expect

from dashboard.compare_tab import eventually, gaps, likeness
from projector_export import load
from projector_export.outputs.palette import class_legend
from projector_export.outputs.wording import projection_title

TITLES = {"pca": "PCA", "umap": "UMAP", "tsne": "t-SNE", "grid": "grid"}


def assert_drawn_from(pixels, coordinates):
    """The same shape, the same way up, at one scale for both axes."""
    shown, given = (points - points.mean(axis=0) for points in (pixels * [1, -1], coordinates))
    np.testing.assert_allclose(shown, given * shown.std() / given.std(), atol=0.05)


def nearest_entries(colors, entries):
    """The name of the entry that each colour is most like, where white is "nothing"."""
    known = {name: color for name, (_, color) in entries.items()} | {"nothing": np.full(3, 235)}
    distances = np.linalg.norm(colors[:, None] - np.array(list(known.values())), axis=2)
    return np.array(list(known))[distances.argmin(axis=1)]


def test_every_projection_shows_every_point_under_its_scores(tab, words):
    tab.open("words")
    expect(tab.views).to_have_count(4)
    for figure, (name, coordinates) in zip(tab.frame.locator("figure").all(), words.projections.items(), strict=True):
        view = tab.view(TITLES[name])
        assert_drawn_from(view.pixels(), coordinates)
        assert (view.pixels() > 0).all()
        assert (view.colors_at(view.pixels()).min(axis=1) < 200).all()
        expect(figure.locator("h2")).to_have_text(projection_title(words, name))
        scores = words.scores[name]
        assert figure.locator("figcaption span").all_text_contents() == [
            f"keeps {scores['recall']:.0%} of true neighbours",
            f"Near is near {scores['trustworthiness']:.2f}",
            f"Far is far {scores['global_structure']:.2f}",
            f"Same label {scores['label_agreement']:.0%}",
        ]


def test_pan_zoom_and_fit(tab):
    view, other = tab.open("words").view("UMAP"), tab.view("PCA")
    whole, untouched = view.pixels(), other.pixels()
    view.drag([(100, 100), (130, 80)])
    np.testing.assert_allclose(view.pixels(), np.add(whole, [30, -20]), atol=0.01)
    assert (view.colors_at(view.pixels()[view.pixels()[:, 0].argsort()[:50]]).min(axis=1) < 200).all()

    before, anchor = view.pixels(), np.array([120, 150])
    view.zoom(anchor, 300)
    factor = view.pixels().std(axis=0) / before.std(axis=0)
    assert (factor > 1.5).all()
    np.testing.assert_allclose(view.pixels(), anchor + factor * (before - anchor), atol=1.5)
    np.testing.assert_array_equal(other.pixels(), untouched)

    tab.button("Fit").click()
    np.testing.assert_array_equal(view.pixels(), whole)


def test_zooming_in_shows_each_points_own_thumbnail(tab, pictures, digit_images):
    view = tab.open("pictures").view("t-SNE")
    eventually(lambda: tab.state("!!values.lastSheet"))
    assert not view.annotations()
    view.zoom(np.median(view.pixels(), axis=0), 450)
    picture, pixels = view.picture(), view.pixels()
    checked = 0
    for box in view.annotations():
        left, top, side = round(box["left"]), round(box["top"]), box["width"]
        np.testing.assert_allclose([left + side / 2, top + side / 2], pixels[box["point"]], atol=1)
        if 0 <= left < picture.shape[1] - side and 0 <= top < picture.shape[0] - side:
            source = Image.fromarray(digit_images[pictures.rows[box["point"]]]).resize((side, side))
            assert likeness(picture[top : top + side, left : left + side, 0], source) > 0.95
            checked += 1
    assert checked >= 5


def test_zooming_in_shows_each_points_own_label(tab, words):
    view = tab.open("words").view("grid")
    tab.frame.evaluate(
        """() => {
          window.written = {};
          CanvasRenderingContext2D.prototype.fillText = (text, x, y) => written[text] = [x, y];
        }"""
    )
    view.zoom(view.pixels()[150], 600)
    eventually(lambda: len(tab.frame.evaluate("written")) > 10)
    pixels = dict(zip(words.labels["word"], view.pixels(), strict=True))
    for word, corner in tab.frame.evaluate("written").items():
        assert np.abs(pixels[word] - corner).max() < 50


def test_colouring_by_a_class_and_by_a_measurement(tab, words):
    view = tab.open("words").view("grid")
    groups = words.labels["group"]
    assert {name: count for name, (count, _) in tab.legend().items()} == {g: (groups == g).sum() for g in set(groups)}
    assert nearest_entries(view.colors_at(view.pixels()), tab.legend()).tolist() == groups.tolist()

    assert set(words.metadata) <= set(tab.control("Colour by").locator("option").all_text_contents())
    tab.choose("Colour by", "reconstruction_error")
    # A dot lets a little of the white ground through.
    ramp = tab.state("values.coloring.colors")[:-1]
    entries = {place: (30, 0.85 * np.array(color) + 0.15 * 255) for place, color in enumerate(ramp)}
    ranges = nearest_entries(view.colors_at(view.pixels()), entries).astype(int)
    assert ranges[np.argsort(words.derived["reconstruction_error"])].tolist() == np.repeat(range(10), 30).tolist()


def test_a_class_has_the_colour_that_plots_give_it_also_where_it_is_suggested(tab, words):
    legend = class_legend(words.labels["group"])
    expected = dict(zip(legend.values, legend.colors, strict=True))
    for column in ("group", "neighbors_label"):
        shown = tab.open("words", color=column).legend()
        assert {name: "#" + bytes(color.tolist()).hex() for name, (_, color) in shown.items()} == expected


def test_on_a_phone_every_view_has_room_and_nothing_sticks_out(tab):
    size = tab.page.viewport_size
    tab.page.set_viewport_size({"width": 390, "height": 800})
    try:
        tab.open("words")
        assert all(min(view.bounding_box()[side] for side in ("width", "height")) > 250 for view in tab.views.all())
        assert tab.frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
    finally:
        tab.page.set_viewport_size(size)


def test_the_legend_filters_and_the_filter_outlasts_the_colours(tab, words):
    view, groups = tab.open("words").view("grid"), words.labels["group"]

    def shows(wanted):
        return np.array_equal(view.colors_at(view.pixels()).min(axis=1) < 230, wanted)

    tab.items("Legend").filter(has_text="east").click()
    eventually(lambda: shows(groups != "east"))
    tab.items("Legend").filter(has_text="west").click(modifiers=["Shift"])
    # With only one group left, captions would cover some of the grid.
    tab.items("Legend").filter(has_text="east").click()
    left = np.isin(groups, ["west", "east"])
    eventually(lambda: shows(left))
    tab.choose("Colour by", "row")
    expect(tab.control("Histogram of row")).to_be_visible()
    assert shows(left)
    tab.button("Show all").click()
    eventually(lambda: shows(np.ones(len(groups), bool)))


@pytest.mark.parametrize("action", ["move_to", "click"])
def test_a_point_and_its_true_neighbours_light_up_in_every_view(tab, words, action):
    tab.open("words")
    point = 157
    lit = [point, *(neighbor["row"] for neighbor in words.neighbors(point, k=15))]
    views = [tab.view(title) for title in TITLES.values()]

    def ringed(view):
        """The points in full colour with dark ink all around them. The palette has nothing as dark."""
        pixels = view.pixels()
        offsets = np.argwhere(view.picture().max(axis=2) < 110)[:, ::-1] + 0.5 - pixels[:, None]
        on_ring = np.abs(np.linalg.norm(offsets, axis=2) - 4) < 1
        quadrant = 2 * (offsets[..., 0] > 0) + (offsets[..., 1] > 0)
        all_around = np.all([(on_ring & (quadrant == q)).sum(axis=1) >= 2 for q in range(4)], axis=0)
        return set(np.flatnonzero(all_around & (np.ptp(view.colors_at(pixels), axis=1) > 100)))

    before = [view.picture() for view in views]
    assert not any(map(ringed, views))
    getattr(views[-1], action)(views[-1].pixels()[point])
    tab.inspected(point)
    if action == "click":
        tab.page.mouse.move(0, 0)
    # The point's caption may cover a neighbour or two.
    eventually(lambda: len(ringed(views[-1]) & set(lit)) >= 13)
    assert ringed(views[-1]) <= set(lit)
    for view, unlit in zip(views, before, strict=True):
        inked = np.argwhere((unlit - view.picture()).max(axis=2) > 80)[:, ::-1]
        assert (np.linalg.norm(inked[:, None] - view.pixels()[lit], axis=2).min(axis=0) < 8).all()


def test_a_lasso_shows_in_the_other_views_and_downloads(tab, words):
    source, target = tab.open("words").view("PCA"), tab.view("grid")
    x, y = source.pixels()[words.labels["group"] == "south"].mean(axis=0).round()
    width, height = source.picture().shape[1::-1]
    # One corner lies amid a cluster, and the outline is not convex.
    corners = np.array([(x, y), (2, 2), (width / 2, y), (width - 2, 2), (width - 2, height - 2), (2, height - 2)]) // 1
    source.lasso(corners)
    inside = Polygon(corners).contains_points(source.pixels())
    assert 20 < inside.sum() < 280
    expect(tab.frame.locator("b.total")).to_have_text(f"{inside.sum()} of 300 items")
    landed = nearest_entries(target.colors_at(target.pixels()), tab.legend())
    assert landed.tolist() == np.where(inside, words.labels["group"], "nothing").tolist()

    table = tab.download()
    assert [int(line["row"]) for line in table] == words.rows[inside].tolist()
    assert [line["word"] for line in table] == words.labels["word"][inside].tolist()


def test_the_lasso_button_selects_only_what_the_legend_shows(tab, pictures):
    view = tab.open("pictures").view("UMAP")
    tab.items("Legend").nth(3).click(modifiers=["Shift"])
    tab.button("Lasso").click()
    width, height = view.picture().shape[1::-1]
    view.drag([(1, 1), (width - 1, 1), (width - 1, height - 1), (1, height - 1)])
    assert [int(line["row"]) for line in tab.download()] == pictures.rows[pictures.labels["digit"] == 3].tolist()


def test_a_solid_layout_turns(tab, logdir):
    ((name, coordinates),) = load(logdir / "hostile").layouts.items()
    view = tab.open("hostile").view(name)
    assert_drawn_from(view.pixels(), coordinates[:, :2])
    tab.control(f"Turn {name}").fill("90")
    assert_drawn_from(view.pixels(), coordinates[:, [2, 1]])


def test_closing_views_gives_their_room_to_the_rest(tab):
    view = tab.open("words").view("UMAP")
    width = view.picture().shape[1]
    for title in ("PCA", "t-SNE", "grid"):
        tab.frame.get_by_role("checkbox", name=title).uncheck()
    expect(tab.views).to_have_count(1)
    eventually(lambda: view.picture().shape[1] > 1.9 * width)


def test_the_keyboard_alone_moves_picks_selects_and_walks(tab, words):
    view, keys = tab.open("words").view("PCA"), tab.page.keyboard
    tab.button("Copy link").focus()
    keys.press("Tab")
    expect(view.element).to_be_focused()
    for _ in range(3):
        keys.press("Tab")
    view = tab.view("grid")
    whole = view.pixels()
    for key in ("+", "+", "ArrowRight", "ArrowUp"):
        keys.press(key)
    size = np.array(view.picture().shape[1::-1])
    np.testing.assert_allclose(view.pixels(), size / 2 + 2.25 * (whole - size / 2) + [-40, 40], atol=0.1)

    keys.press("s")
    visible = ((view.pixels() > 0) & (view.pixels() < size)).all(axis=1)
    expect(tab.frame.locator("b.total")).to_have_text(f"{visible.sum()} of 300 items")
    keys.press("Escape")
    expect(tab.frame.locator("b.total")).to_have_text("300 items")

    keys.press("Enter")
    row = int(np.linalg.norm(view.pixels() - size / 2, axis=1).argmin())
    tab.inspected(row)
    tab.control("Inspector").focus()
    for key in ("Tab", "Tab", "ArrowRight", "Enter"):
        keys.press(key)
    tab.inspected(words.neighbors(row)[1]["row"])


def test_clicking_picks_the_row_not_the_position(tab, pictures):
    view = tab.open("pictures").view("t-SNE")
    point = gaps(view.pixels()).argmax()
    view.click(view.pixels()[point])
    assert tab.inspected(pictures.rows[point])["digit"] == str(pictures.labels["digit"][point])
