"""The inspector and the components."""

import numpy as np
import pytest
from playwright.sync_api import expect

from dashboard.compare_tab import View, canvas_picture, decoded_picture, eventually, likeness
from dashboard.planted import FORMULAS, HOSTILE, LONG_NOTE, MARKUP
from projector_export import export


def test_the_inspector_marks_false_neighbours(tab, pictures):
    row = int(pictures.rows[123])
    assert list(tab.open("pictures", row=row).inspected(row)) == list(pictures.metadata)
    true = [neighbor["row"] for neighbor in pictures.neighbors(row, k=15)]
    assert tab.rows("True neighbours") == true
    assert not tab.rows("True neighbours", ".false")
    for layout, title in {"pca": "PCA", "umap": "UMAP", "tsne": "t-SNE"}.items():
        drawn = [neighbor["row"] for neighbor in pictures.neighbors(row, k=15, layout=layout)]
        false = [neighbor for neighbor in drawn if neighbor not in true]
        assert tab.rows(title) == drawn
        assert tab.rows(title, ".false") == false != []
        expect(tab.frame.locator("summary", has_text=title)).to_contain_text(f"{len(false)} of 15 false")

    tab.items("True neighbours").nth(2).click()
    tab.inspected(true[2])


def test_the_inspector_shows_the_pictures_as_they_were_given(tab, pictures, digit_images):
    row = int(pictures.rows[301])
    tab.open("pictures", row=row)
    eventually(lambda: tab.state("!!values.lastSheet"))
    portrait = tab.frame.locator(".portrait canvas")
    assert portrait.bounding_box()["width"] > 100
    canvases = [portrait, *tab.items("True neighbours").locator("canvas").all()]
    for canvas, shown in zip(canvases, [row, *tab.rows("True neighbours")], strict=True):
        assert likeness(canvas_picture(canvas)[..., 0], digit_images[shown]) > 0.99


def test_neighbours_are_whole_and_have_distances(tab, words):
    row = words.neighbors(8)[0]["row"]
    tab.open("words", row=row, caption="note").inspected(row)
    neighbors = words.neighbors(row, k=15)
    assert LONG_NOTE in tab.items("True neighbours").locator(".text").all_text_contents()
    distances = tab.items("True neighbours").get_by_title("distance").all_text_contents()
    np.testing.assert_allclose(np.array(distances, float), [neighbor["distance"] for neighbor in neighbors], rtol=0.006)


def test_back_returns_along_a_walk_from_the_page_and_from_the_browser(tab):
    tab.open("words", row=5).inspected(5)
    walk = [5]
    for place in (3, 7):
        walk.append(tab.rows("True neighbours")[place])
        tab.items("True neighbours").nth(place).click()
        tab.inspected(walk[-1])
    eventually(lambda: f"compare.row={walk[2]}" in tab.page.evaluate("location.hash"))
    tab.page.mouse.move(0, 0)
    tab.page.evaluate("history.back()")
    tab.inspected(walk[1])
    tab.items("True neighbours").first.click()
    tab.button("Back").click()
    tab.inspected(walk[1])


def test_a_tie_is_no_false_neighbour(tab, spare_run):
    copies = np.repeat(np.random.default_rng(0).normal(size=(4, 6)), 60, axis=0)
    export(copies, layouts="umap", neighbors=20, logdir=spare_run.parent, name="spare")
    tab.open("spare", row=100).inspected(100)
    assert len(tab.rows("PCA")) == 15
    assert not tab.rows("PCA", ".false")


def test_the_panel_grows(tab):
    table = tab.open("words").frame.get_by_role("grid")
    before, grip = table.bounding_box()["height"], tab.control("Height of the panel")
    View(tab.page, grip).drag([(50, 4), (50, -146)])
    assert table.bounding_box()["height"] == pytest.approx(before + 150, abs=2)


def test_components_as_images_with_their_variance(tab, pictures):
    tab.open("pictures").frame.get_by_role("tab", name="Components").click()
    shares = pictures.pca.explained_variance_ratio
    expect(tab.frame.locator(".variance h3")).to_have_text(f"{shares.sum():.1%} of the variance in 50 components")
    bars = tab.frame.locator(".chart div").evaluate_all(
        "bars => bars.map(bar => ['--share', '--total'].map(name => parseFloat(bar.style.getPropertyValue(name))))"
    )
    np.testing.assert_allclose(bars, 100 * np.column_stack([shares, shares.cumsum()]), atol=0.01)

    card = tab.frame.locator(".card").nth(2)
    expect(card).to_have_text(f"PC3{shares[2]:.1%}")
    image = decoded_picture(card.locator("img").get_attribute("src"))
    assert likeness(image[..., 0] - image[..., 2], pictures.pca.components[2]) > 0.98
    card.click()
    expect(tab.control("Colour by")).to_have_value("PC3")
    expect(tab.control("PC3 to")).to_have_attribute("placeholder", f"{pictures.embedding[:, 2].max():.3g}")


def test_components_as_their_heaviest_features(tab, words):
    cards = tab.open("words", panel="pca").frame.locator(".card")
    expect(cards).to_have_count(5)
    for card, weights in zip(cards.all(), words.pca.components, strict=True):
        heaviest = np.argsort(-np.abs(weights))[:5]
        assert card.locator(".weight").all_text_contents() == [f"feature {i}{weights[i]:+.2f}" for i in heaviest]


def test_labels_and_names_stay_text_on_the_page(tab):
    tab.open("hostile", row=0)
    assert tab.inspected(0)["<b>text</b>"] == MARKUP[0]
    tab.choose("Colour by", "<b>text</b>")
    eventually(lambda: {*MARKUP, "007", "__proto__"} <= set(tab.legend()))
    tab.control("Search").fill("<")
    eventually(lambda: sorted(tab.lines.locator(".text:has(mark)").all_text_contents()) == sorted(MARKUP))
    tab.choose("Filter by", "<b>text</b>")
    tab.items("Legend").first.click(modifiers=["Shift"])
    expect(tab.frame.locator("h2").last).to_have_text("<i>solid</i>")
    assert not tab.frame.locator("body :is(img, script, u, i)").count()


def test_the_csv_keeps_labels_whole_and_runs_no_formulas(tab):
    tab.open("hostile").view("PCA").element.press("s")
    labels = [line["<b>text</b>"] for line in tab.download()]
    assert labels == ["'" + label if label in FORMULAS else label for label in HOSTILE]
