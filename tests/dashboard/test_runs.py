"""Choosing runs, two at once, links, runs that change, and the places where the tab is shown."""

import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from playwright.sync_api import expect
from samples import blobs, brute_force

from dashboard.compare_tab import TAB, Tab, eventually
from dashboard.planted import MOVED
from projector_export import compare, export, load


@pytest.fixture
def spare_run(logdir):
    yield logdir / "spare"
    shutil.rmtree(logdir / "spare", ignore_errors=True)


def test_two_runs_are_aligned_and_list_what_changed(tab, logdir, words):
    later = load(logdir / "words-later")
    pair = compare(words, later, id_column="word")
    tab.open("words").choose("Beside", "words-later")
    expect(tab.frame.locator(".notice")).to_contain_text("same 'word' values in another order")
    expect(tab.views).to_have_count(4)

    tab.choose("Match by", "word")
    expect(tab.views).to_have_count(8)
    expect(tab.frame.locator(".summary")).to_contain_text(f"300 items in both runs share {pair.overlap:.1%}")
    np.testing.assert_allclose(tab.view("grid of words-later").pixels(), tab.view("grid of words").pixels(), atol=0.6)
    # Aligning moves a picture as a whole: every distance within it keeps its proportion.
    pixels, given = tab.view("UMAP of words-later").pixels(), later.layouts["umap"][pair.second_points]
    drawn, true = (np.linalg.norm(points - points[0], axis=1) for points in (pixels, given))
    np.testing.assert_allclose(drawn / drawn.max(), true / true.max(), atol=1e-4)

    eventually(lambda: tab.rows("Results") == [item["row"] for item in pair.most_changed(100)])
    assert sorted(tab.rows("Results")[:3]) == MOVED

    tab.items("Results").nth(50).click()
    row = tab.rows("Results")[50]
    tab.inspected(row)
    word = words.labels["word"][row]
    ours, theirs = ([neighbor["word"] for neighbor in run.neighbors(label=word, k=15)] for run in (words, later))
    assert words.labels["word"][tab.rows("True of words")].tolist() == ours
    assert words.labels["word"][tab.rows("True of words-later")].tolist() == theirs
    newcomers = words.labels["word"][tab.rows("True of words-later", ".false")].tolist()
    assert newcomers == [neighbor for neighbor in theirs if neighbor not in ours] != []


def test_a_run_beside_a_sample_of_itself(tab, logdir, spare_run):
    vectors = load(logdir / "bare").embedding
    sample = export(vectors, max_points=150, layouts="none", logdir=logdir, name="spare")
    missing = np.setdiff1d(np.arange(len(vectors)), sample.rows)
    tab.open("bare", other="spare", row=missing[0]).inspected(missing[0])
    assert np.flatnonzero(np.isnan(tab.view("PCA of spare").pixels()[:, 0])).tolist() == missing.tolist()
    expect(tab.frame.locator(".heading", has_text="spare")).to_contain_text("lacks this item")
    assert len(tab.rows("Reduced vectors of bare")) == 15
    assert not tab.rows("Reduced vectors of bare", ".false")


def test_a_copied_link_restores_the_view(tab, page):
    tab.open("words")
    tab.frame.get_by_role("checkbox", name="t-SNE").uncheck()
    tab.items("Legend").first.click()
    tab.choose("Colour by", "fidelity_umap")
    tab.choose("List", "Likely mislabelled")
    view = tab.view("grid")
    view.zoom((200, 200), 450)
    view.lasso([(20, 20), (300, 60), (200, 380)])
    tab.items("Results").first.click()
    row = tab.rows("Results")[0]
    tab.inspected(row)
    tab.button("Copy link").click()
    expect(tab.frame.locator(".link")).to_contain_text("Copied")
    link = tab.page.evaluate("navigator.clipboard.readText()")
    eventually(lambda: tab.page.evaluate("location.href") == link)

    page.goto(link)
    restored = Tab(page).ready()
    assert restored.inspected(row) == tab.inspected(row)
    eventually(lambda: restored.rows("Results") == tab.rows("Results"))
    expect(restored.views).to_have_count(3)
    for name in ("PCA", "grid"):
        eventually(lambda name=name: np.array_equal(restored.view(name).picture(), tab.view(name).picture()))
    assert restored.download() == tab.download() != []


def test_a_link_pasted_over_the_open_page_is_followed_as_far_as_it_makes_sense(tab, server, pictures):
    tab.open("words")
    row = pictures.rows[5]
    nonsense = "compare.color=none&compare.cameras=[[1]]&compare.lasso={&compare.filter=null&compare.panel=other"
    tab.page.goto(f"{server.url}#{TAB}&compare.run=pictures&compare.row={row}&{nonsense}")
    tab.inspected(row)
    expect(tab.frame.get_by_role("tabpanel")).to_be_visible()
    expect(tab.control("Colour by")).to_have_value("digit")
    assert (tab.ready().view("PCA").pixels() > 0).all()


def test_a_run_without_layouts_or_labels_says_what_to_do(tab, logdir):
    tab.open("bare", row=9).inspected(9)
    expect(tab.frame.locator(".notice")).to_contain_text("export it again without --layouts none")
    expect(tab.views).to_have_count(1)
    assert tab.rows("Reduced vectors") == brute_force(load(logdir / "bare").embedding, 15, [9])[0][0].tolist()


def test_a_damaged_run_shows_its_own_error(tab, server):
    tab.open("damaged")
    expect(tab.frame.get_by_role("alert")).to_contain_text("is damaged")
    tab.choose("Run", "words")
    expect(tab.views).to_have_count(4)
    tab.choose("Beside", "damaged")
    expect(tab.frame.locator(".notice")).to_contain_text("is damaged")
    expect(tab.views).to_have_count(4)
    assert server.embeddings("words")


def test_new_replaced_and_removed_runs_are_noticed(tab, spare_run):
    def publish(rows, label):
        export(blobs(rows)[0], labels=[label] * rows, layouts="none", logdir=spare_run.parent, name="spare")

    tab.open("words")
    publish(40, "old")
    tab.choose("Run", "spare")
    tab.control("Search").fill("row 7")
    tab.items("Results").click()
    assert tab.inspected(7)["label"] == "old"

    publish(50, "new")
    expect(tab.frame.locator(".summary")).to_contain_text("50 points")
    expect(tab.frame.locator(".notices")).to_contain_text("has changed on disk")
    assert tab.inspected(7)["label"] == "new"

    shutil.rmtree(spare_run)
    expect(tab.frame.get_by_role("alert")).to_contain_text("There is no run 'spare'")


def test_the_tab_follows_tensorboards_theme(tab):
    view = tab.open("words").view("PCA")
    for theme, dark in [("Dark", True), ("Light", False)]:
        tab.page.locator("app-header-dark-mode-toggle button").click()
        tab.page.get_by_role("menuitem", name=theme, exact=True).click()
        eventually(lambda dark=dark: (view.picture()[0, 0].max() < 60) == dark)
        expect(tab.frame.locator("body")).to_have_css("color", "rgb(255, 255, 255)" if dark else "rgb(33, 33, 33)")


def test_inside_a_notebooks_frame(page, server, tmp_path, words):
    """%tensorboard puts TensorBoard in a frame of another origin, which may not use the clipboard."""
    (tmp_path / "index.html").write_text(f'<iframe src="{server.url}" width="900" height="800"></iframe>')
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as notebook:
        threading.Thread(target=notebook.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{notebook.server_port}/")
        notebook.shutdown()
    tensorboard = page.wait_for_selector("iframe").content_frame()
    tensorboard.get_by_role("tab", name="Compare").click()
    tab = Tab(page, tensorboard).ready()
    tab.choose("Run", "words")
    tab.view("grid").click(tab.view("grid").pixels()[33])
    tab.inspected(33)
    tab.button("Copy link").click()
    assert "compare.row=33" in tab.control("Link to this view").input_value()
    tab.view("grid").element.press("s")
    assert len(tab.download()) == len(words.rows)
