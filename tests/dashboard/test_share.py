"""The page as one file, opened from disk with no network."""

import base64
import re
import shutil
import zlib

import pytest
from playwright.sync_api import expect

from dashboard.compare_tab import Tab, canvas_picture, eventually, likeness
from dashboard.planted import HOSTILE, MISLABELLED
from projector_export import InputError, compare, export, load
from projector_export.dashboard.share import share
from projector_export.run import corrections


@pytest.fixture
def opened(page, tmp_path):
    """Shares runs, and opens the file. It must ask for nothing and raise nothing."""
    faults = []
    page.context.set_offline(True)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: re.match("data:|blob:|file:.*/map.html", request.url) or faults.append(request))

    def open_shared(*runs, address=""):
        share(*runs, output=tmp_path / "map.html")
        page.goto((tmp_path / "map.html").as_uri() + address)
        return Tab(page, own_frame=page.main_frame).ready()

    yield open_shared
    assert not faults


def test_the_file_is_the_whole_page(opened, words):
    tab = opened(words, address="#compare.row=7")
    expect(tab.views).to_have_count(4)
    assert list(tab.inspected(7)) == list(words.metadata)
    assert tab.rows("True neighbours") == [neighbor["row"] for neighbor in words.neighbors(7, k=15)]
    tab.choose("List", "Likely mislabelled")
    assert sorted(tab.listed()[:3]) == MISLABELLED
    tab.frame.get_by_role("tab", name="Components").click()
    expect(tab.frame.locator(".card")).to_have_count(5)
    tab.button("What this holds").click()
    expect(tab.frame.locator(":popover-open")).to_contain_text("labels in full (word, group, split, year, note)")


def test_it_has_the_pictures(opened, pictures, digit_images):
    tab = opened(pictures)
    canvas = tab.lines.first.locator("canvas")
    eventually(lambda: tab.state("!!values.lastSheet"))
    assert likeness(canvas_picture(canvas)[..., 0], digit_images[pictures.rows[0]]) > 0.99


def test_two_runs(opened, logdir, words):
    tab = opened(words, logdir / "words-later")
    expect(tab.views).to_have_count(8)
    overlap = compare(words, logdir / "words-later").overlap
    expect(tab.frame.locator(".summary")).to_contain_text(
        f"words beside words-later · 300 items in both runs share {overlap:.1%}"
    )


@pytest.mark.parametrize("name", ["bare", "format-1"])
def test_runs_without_a_graph_or_of_the_first_format(opened, logdir, name):
    run = load(logdir / name)
    tab = opened(run, address=f"#compare.row={run.rows[1]}")
    tab.inspected(run.rows[1])
    rows = tab.rows("True neighbours" if run.graph else "Reduced vectors")
    assert rows == [neighbor["row"] for neighbor in run.neighbors(int(run.rows[1]), k=len(rows))] != []


def test_markup_stays_text(opened, logdir):
    tab = opened(logdir / "hostile")
    assert [tab.cells(line)["<b>text</b>"] for line in tab.lines.all()] == HOSTILE
    assert tab.page.title() == "hostile"
    assert not tab.frame.locator("body :is(img, script, u, i)").count()


def test_it_holds_no_original_vector_and_no_path(words, logdir, tmp_path):
    share(words, output=tmp_path / "map.html")
    text = (tmp_path / "map.html").read_text("utf-8")
    parts = [zlib.decompress(base64.b64decode(part)) for part in re.findall(r'data-answer="[^"]*">([^<]*)', text)]
    content = b"".join([text.encode(), *parts])
    assert words.layouts["umap"][5, 0].tobytes() in content
    assert not any(value.tobytes() in content for value in [*words.vectors[5, :8], words.vectors[5]])
    assert logdir.parent.name.encode() + b"/" not in content


def test_it_says_beforehand_that_it_cannot_save_and_its_download_goes_back_in(opened, logdir, tmp_path):
    run = load(shutil.copytree(logdir / "words", tmp_path / "words"))
    corrections.record(run, [9], "relabel", "earlier")
    tab = opened(run)
    expect(tab.frame.locator(".status")).to_contain_text("Corrections are not saved here")
    tab.lines.nth(4).click()
    tab.page.keyboard.type("l=later\n")
    with tab.page.expect_download() as download:
        tab.button("Download them").click()
    download.value.save_as(tmp_path / "fixed.csv")
    again = export(run.vectors, labels=tmp_path / "fixed.csv", layouts="none", logdir=tmp_path, name="again")
    changed = again.labels["corrected_group"] != again.labels["group"]
    assert [label.lstrip("'") for label in again.labels["corrected_group"][changed]] == ["=later", "earlier"]
    assert again.rows[changed].tolist() == [4, 9]


def test_another_ending_is_refused(words, tmp_path):
    with pytest.raises(InputError, match=r"End its name in \.html"):
        share(words, output=tmp_path / "map.csv")
