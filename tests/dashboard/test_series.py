"""The timeline of a series, and the scoreboard."""

import numpy as np
import pytest
from playwright.sync_api import expect
from samples import blobs

from dashboard.compare_tab import eventually
from projector_export import compare, export
from projector_export.run import display, series

NOISE = (9, 4, 0)


@pytest.fixture(scope="module")
def steps(logdir):
    """A model that learns, with its items in another order at every step."""
    vectors, groups = blobs(200)
    random, runs = np.random.default_rng(0), []
    noise = random.normal(size=vectors.shape)
    for step, amount in enumerate(NOISE, 1):
        order = random.permutation(200)
        labels = {"id": 1000 + order, "label": groups[order]}
        features = (vectors + amount * noise)[order]
        runs.append(export(features, labels=labels, layouts="umap", logdir=logdir, name="net", step=step))
    return runs


def go_to(tab, run, place):
    tab.control("Step").fill(str(place))
    eventually(lambda: tab.state("scene.names[0]") == run.name and not tab.state("values.remaining"))


def listed_ids(tab, run):
    return sorted(run.ids[tab.listed()].tolist())


def test_a_series_is_listed_once_and_opens_at_its_last_step(tab, steps):
    tab.open("words")
    assert [text for text in tab.control("Run").locator("option").all_text_contents() if "net" in text] == [
        "net (3 steps)"
    ]
    expect(tab.control("Step")).to_be_hidden()
    tab.choose("Run", "net (3 steps)")
    last = series.steps(steps[-1].path)[-1]
    timeline = tab.frame.locator(".timeline")
    expect(timeline).to_contain_text(f"step 3 of 3label agreement {last.label_agreement:.0%}change {last.change:.0%}")
    heights = np.array(timeline.locator("polyline.agreement").get_attribute("points").split(","), float)[1::2]
    np.testing.assert_allclose(1 - heights / 100, [run.true_label_agreement for run in steps])


def test_only_the_points_move(tab, steps):
    view = tab.open(steps[0].name, row=5).view("UMAP")
    tab.frame.get_by_role("checkbox", name="PCA").uncheck()
    tab.items("Legend").first.click()
    view.zoom((400, 200), 100)
    width, height = view.picture().shape[1::-1]
    view.lasso([(1, 1), (width - 1, 1), (width - 1, height / 2), (1, height / 2)])
    held, before = listed_ids(tab, steps[0]), view.pixels()
    assert 0 < len(held) < 150

    go_to(tab, steps[2], 2)
    assert listed_ids(tab, steps[2]) == held
    expect(tab.views).to_have_count(1)
    assert tab.inspected(np.flatnonzero(steps[2].ids == steps[0].ids[5])[0])["id"] == str(steps[0].ids[5])
    # One scale and one shift take both steps' coordinates to their pixels.
    pixels = np.concatenate([before, view.pixels()]) * [1, -1]
    given = np.concatenate([steps[0].layouts["umap"], steps[2].layouts["umap"]])
    pixels, given = (points - points.mean(axis=0) for points in (pixels, given))
    np.testing.assert_allclose(pixels, given * pixels.std() / given.std(), atol=0.05)


def test_the_trail_passes_where_each_step_draws_the_item(tab, steps):
    tab.open(steps[0].name, row=5).inspected(5)
    trails = {
        title: tab.view(title).element.evaluate(
            """view => { const [xs, ys] = view.store.values.trails[view.projection].axes;
                         return Array.from(xs, (x, step) => [x, ys[step]]); }"""
        )
        for title in ("PCA", "UMAP")
    }
    for place, run in enumerate(steps):
        go_to(tab, run, place)
        for title, trail in trails.items():
            drawn = tab.view(title).element.evaluate("view => view.axes.map(axis => axis[view.store.values.point])")
            np.testing.assert_allclose(trail[place], drawn, atol=1e-5)
    accent = np.abs(tab.view("UMAP").picture() - [230, 81, 0]).max(axis=2) < 10
    assert accent.sum() > 5


def test_play_goes_through_the_steps_and_stops(tab, steps):
    tab.open(steps[-1].name)
    tab.frame.evaluate(
        """() => { window.seen = new Set();
          new MutationObserver(() => seen.add(document.querySelector("compare-view").scene.step))
            .observe(document.querySelector("main"), { childList: true }); }"""
    )
    tab.button("Play").click()
    eventually(lambda: tab.frame.evaluate("[...seen]") == [1, 2, 3])
    expect(tab.button("Play")).to_be_visible()


def test_the_scoreboard_is_the_commands_and_its_cells_open_their_items(tab, steps):
    tab.open(steps[0].name, panel="scores")
    for run in steps[1:]:
        tab.frame.get_by_role("checkbox", name=run.name).check()
    board = compare(*steps)
    wanted = [[str(cell) for cell in row.values()] for row in display.standings(board.summary())]
    table = tab.frame.locator(".scoreboard table").first
    expect(table.locator("td")).to_have_text([cell for row in wanted for cell in row])
    table.locator("tr", has_text=steps[0].name).get_by_role("button").first.click()
    assert tab.listed() == sorted(board.points[0][~board.right[0]].tolist()) != []

    tab.frame.get_by_role("tab", name="Scoreboard").click()
    tab.frame.locator(".scoreboard table").nth(1).get_by_role("button").last.click()
    expect(tab.control("Beside")).to_have_value(steps[2].name)
    expect(tab.control("List")).to_have_value("changed")
    assert tab.state("scene.names") == [steps[1].name, steps[2].name]


def test_a_class_that_parts_two_runs_opens_its_items(tab, steps):
    tab.open(steps[0].name, other=steps[2].name, panel="scores")
    board = compare(steps[0], steps[2]).scoreboard
    worst = board.summary()["classes"][0]
    tab.frame.locator(".scoreboard table").nth(2).locator("tr").nth(1).locator("td").last.get_by_role("button").click()
    points = board.points[0][board.right[1] & ~board.right[0]]
    assert tab.listed() == sorted(points[steps[0].labels["label"][points] == worst["label"]].tolist())
    expect(tab.frame.locator(".chip")).to_contain_text(f"right in {steps[2].name}, wrong in {steps[0].name}")
