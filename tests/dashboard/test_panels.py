"""Search, the ranked lists, the inspector and the components."""

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from dashboard.compare_tab import canvas_picture, decoded_picture, eventually, likeness
from dashboard.planted import FORMULAS, HOSTILE, MARKUP, MISLABELLED, OUTLIER


def listed(tab, name):
    tab.choose("List", name)
    expect(tab.items("Results")).not_to_have_count(0)
    return tab.rows("Results")


def test_search_lists_selects_and_opens_matches(tab, words):
    search = tab.open("words").control("Search")
    search.press_sequentially("aSH1")
    matching = [row for row, word in enumerate(words.labels["word"]) if word.startswith("Ash1")]
    eventually(lambda: tab.rows("Results") == matching)
    search.press("Enter")
    assert tab.inspected(matching[0])["word"] == "Ash1"
    assert [int(line["row"]) for line in tab.download()] == matching

    search.fill("row 17")
    eventually(lambda: tab.rows("Results") == [17])
    search.fill("oak")
    expect(tab.frame.locator(".meaning")).to_have_text("0 matches.")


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
        expect(tab.frame.locator(".heading", has_text=title)).to_contain_text(f"{len(false)} of 15 false")

    tab.items("True neighbours").nth(2).click()
    tab.inspected(true[2])


def test_the_inspector_shows_the_pictures_as_they_were_given(tab, pictures, digit_images):
    row = int(pictures.rows[301])
    tab.open("pictures", row=row)
    portrait = canvas_picture(tab.frame.locator(".portrait canvas"))[..., 0]
    assert likeness(portrait, Image.fromarray(digit_images[row]).resize(portrait.shape)) > 0.95

    line = canvas_picture(tab.control("True neighbours").locator("canvas"))[..., 0]
    boxes = tab.items("True neighbours").evaluate_all("tiles => tiles.map(t => [t.offsetLeft, t.offsetWidth])")
    for (left, side), neighbor in zip(boxes, tab.rows("True neighbours"), strict=True):
        assert (
            likeness(line[:side, left : left + side], Image.fromarray(digit_images[neighbor]).resize((side, side)))
            > 0.95
        )


def test_the_list_of_likely_mislabelled_starts_with_the_planted_ones(tab, words):
    rows = listed(tab.open("words"), "Likely mislabelled")
    assert sorted(rows[:3]) == MISLABELLED
    first = tab.items("Results").first
    expect(first).to_contain_text(f"neighbours say {words.derived['neighbors_label'][rows[0]]}")
    first.click()
    tab.inspected(rows[0])


@pytest.mark.parametrize("name", ["Outliers: far from others", "Outliers: missed by the PCA"])
def test_the_lists_of_outliers_start_with_the_planted_one(tab, words, name):
    rows = listed(tab.open("words"), name)
    measure = words.derived["reconstruction_error"] if "PCA" in name else words.graph.distances[:, :15].mean(axis=1)
    assert rows[0] == OUTLIER
    assert rows == np.argsort(-measure)[:100].tolist()


def test_the_list_of_worst_placed_follows_fidelity(tab, pictures):
    points = np.searchsorted(pictures.rows, listed(tab.open("pictures"), "Worst placed in UMAP"))
    fidelity = pictures.derived["fidelity_umap"]
    np.testing.assert_array_equal(fidelity[points], np.sort(fidelity)[:100])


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
    expect(tab.items("Legend").last).to_contain_text(f"to {pictures.embedding[:, 2].max():.3g}")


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
    eventually(lambda: sorted(tab.items("Results").locator(".name").all_text_contents()) == sorted(MARKUP))
    expect(tab.frame.locator("h2").last).to_have_text("<i>solid</i>")
    assert not tab.frame.locator("body :is(img, script, u, i)").count()


def test_the_csv_keeps_labels_whole_and_runs_no_formulas(tab):
    tab.open("hostile").view("PCA").element.press("s")
    labels = [line["<b>text</b>"] for line in tab.download()]
    assert labels == ["'" + label if label in FORMULAS else label for label in HOSTILE]
