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


def test_two_runs_are_aligned_and_list_what_changed(tab, logdir, words):
    later = load(logdir / "words-later")
    pair = compare(words, later, id_column="word")
    tab.open("words").choose("Beside", "words-later")
    expect(tab.control("Match by").locator(":checked")).to_have_text("automatic: word")
    expect(tab.views).to_have_count(8)
    expect(tab.frame.locator(".summary")).to_contain_text(f"300 items in both runs share {pair.overlap:.1%}")
    np.testing.assert_allclose(tab.view("grid of words-later").pixels(), tab.view("grid of words").pixels(), atol=0.6)
    # Aligning moves a picture as a whole: every distance within it keeps its proportion.
    pixels, given = tab.view("UMAP of words-later").pixels(), later.layouts["umap"][pair.second_points]
    drawn, true = (np.linalg.norm(points - points[0], axis=1) for points in (pixels, given))
    np.testing.assert_allclose(drawn / drawn.max(), true / true.max(), atol=1e-4)

    tab.choose("List", "Changed most")
    changed = [item["row"] for item in pair.most_changed(300) if item["overlap"] < 1]
    assert tab.listed() == changed
    assert sorted(changed[:3]) == MOVED

    tab.lines.nth(4).click()
    row = changed[4]
    tab.inspected(row)
    word = words.labels["word"][row]
    ours, theirs = ([neighbor["word"] for neighbor in run.neighbors(label=word, k=15)] for run in (words, later))
    assert words.labels["word"][tab.rows("True neighbours of words")].tolist() == ours
    assert words.labels["word"][tab.rows("True neighbours of words-later")].tolist() == theirs
    newcomers = words.labels["word"][tab.rows("True neighbours of words-later", ".false")].tolist()
    assert newcomers == [neighbor for neighbor in theirs if neighbor not in ours] != []


def test_runs_that_cannot_be_matched_say_so_in_the_pages_own_words(tab, logdir):
    notice = tab.open("words", other="words-later", id="group").frame.locator(".notice")
    expect(notice).to_contain_text("under Match by")
    assert "words-later" in notice.text_content()
    assert not any(part in notice.text_content() for part in ("--", str(logdir.parent)))
    expect(tab.views).to_have_count(4)


def test_runs_that_share_only_some_items_draw_them_all_and_mark_what_the_overlap_counts(tab, words, spare_run):
    vectors = np.concatenate([words.vectors[100:], words.vectors[:40] + 0.5])
    vectors += np.random.default_rng(1).normal(scale=0.3, size=vectors.shape)
    names = [*words.labels["word"][100:], *(f"new{number}" for number in range(40))]
    other = export(vectors, labels={"word": names}, layouts="umap", logdir=spare_run.parent, name="spare")
    pair = compare(words, other)
    tab.open("words", other="spare", row=150, color="found_in").inspected(150)
    assert {name: count for name, (count, _) in tab.legend().items()} == {
        "both runs": 200,
        "only the first run": 100,
        "only the second run": 40,
    }
    for name, drawn in {"words": range(300), "spare": range(100, 340)}.items():
        assert np.flatnonzero(~np.isnan(tab.view(f"UMAP of {name}").pixels()[:, 0])).tolist() == list(drawn)
    changed = round(15 * (1 - pair.item_overlap[pair.first_points == 150][0]))
    assert [len(tab.rows(f"True neighbours of {name}", ".false")) for name in ("words", "spare")] == [changed] * 2
    assert changed

    tab.control("Search").fill("new17")
    tab.control("Search").press("Enter")
    expect(tab.frame.locator(".portrait")).to_contain_text("new17(missing)Only in spare")
    expect(tab.frame.locator("summary", has_text="words").first).to_contain_text("lacks this item")


def test_a_format_1_run_opens_whole(tab, logdir):
    run = load(logdir / "format-1")
    row = int(run.rows[2])
    assert list(tab.open("format-1", row=row).inspected(row)) == list(run.metadata)
    expect(tab.views).to_have_count(len(run.projections))
    count = len(tab.rows("True neighbours"))
    assert tab.rows("True neighbours") == [neighbor["row"] for neighbor in run.neighbors(row, k=count)] != []
    for title in tab.control("List").locator("option").all_text_contents()[::-1]:
        tab.choose("List", title)
    assert len(tab.download()) == len(run.rows)
    assert not tab.frame.locator(".notice").count()


def test_a_copied_link_restores_the_view(tab, page):
    tab.open("words")
    tab.frame.get_by_role("checkbox", name="t-SNE").uncheck()
    tab.items("Legend").first.click()
    tab.choose("Colour by", "fidelity_umap")
    tab.choose("List", "Outliers: far from others")
    view = tab.view("grid")
    view.zoom((200, 200), 450)
    view.lasso([(20, 20), (300, 60), (200, 380)])
    tab.button("word").click()
    row = tab.listed()[0]
    tab.lines.first.click()
    tab.page.mouse.move(0, 0)
    tab.inspected(row)
    tab.button("Copy link").click()
    expect(tab.frame.locator(".link")).to_contain_text("Copied")
    link = tab.page.evaluate("navigator.clipboard.readText()")
    eventually(lambda: tab.page.evaluate("location.href") == link)

    page.goto(link)
    restored = Tab(page).ready()
    assert restored.inspected(row) == tab.inspected(row)
    assert restored.listed() == tab.listed()
    expect(restored.views).to_have_count(3)
    for name in ("PCA", "grid"):
        eventually(lambda name=name: np.array_equal(restored.view(name).picture(), tab.view(name).picture()))
    assert restored.download() == tab.download() != []


def test_a_link_pasted_over_the_open_page_is_followed_as_far_as_it_makes_sense(tab, server, pictures):
    tab.open("words")
    row = pictures.rows[5]
    nonsense = "compare.color=none&compare.cameras=[[1]]&compare.lasso={&compare.filters=[null]&compare.panel=other"
    tab.page.goto(f"{server.url}#{TAB}&compare.run=pictures&compare.row={row}&{nonsense}")
    tab.inspected(row)
    expect(tab.frame.get_by_role("tabpanel")).to_be_visible()
    expect(tab.control("Colour by")).to_have_value("digit")
    assert (tab.ready().view("PCA").pixels() > 0).all()


def test_a_run_without_layouts_or_labels_says_what_to_do(tab, logdir):
    tab.open("bare", row=9).inspected(9)
    expect(tab.frame.locator(".notice")).to_contain_text("export it again with layouts")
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


def test_new_replaced_and_removed_runs_are_noticed_and_the_chosen_item_stays(tab, spare_run):
    def publish(ids, label):
        labels = {"id": ids, "label": [label] * len(ids)}
        export(blobs(len(ids))[0], labels=labels, layouts="none", logdir=spare_run.parent, name="spare")

    tab.open("words")
    publish(np.arange(1000, 1040), "old")
    tab.choose("Run", "spare")
    tab.control("Search").fill("row 7")
    tab.control("Search").press("Enter")
    assert tab.inspected(7)["id"] == "1007"

    publish(np.arange(1000, 1050)[::-1], "new")
    expect(tab.frame.locator(".summary")).to_contain_text("50 points")
    expect(tab.frame.locator(".notices")).to_contain_text("has changed on disk")
    assert tab.inspected(42).items() >= {"id": "1007", "label": "new"}.items()

    shutil.rmtree(spare_run)
    expect(tab.frame.get_by_role("alert")).to_contain_text("There is no run 'spare'")


@pytest.mark.parametrize("name", ["data-*/items.arrow", "checkpoint"])
def test_damage_and_repair_are_noticed_while_the_run_is_open(tab, logdir, spare_run, name):
    (file,) = shutil.copytree(logdir / "words", spare_run).glob(name)
    tab.open("spare", row=4).inspected(4)
    whole = file.read_bytes()
    file.write_bytes(b"")
    alert = tab.frame.get_by_role("alert")
    expect(alert).to_contain_text("The run spare is damaged")
    assert str(logdir) not in alert.text_content()
    file.write_bytes(whole)
    tab.inspected(4)


def test_the_page_recovers_from_an_outage(tab):
    notices = tab.open("words", row=4).frame.locator(".notices")
    with tab.page.route(f"**/plugin/{TAB}/run**", lambda route: route.abort()):
        expect(notices).to_contain_text("TensorBoard does not answer")
    expect(notices).to_be_empty()
    tab.inspected(4)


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
