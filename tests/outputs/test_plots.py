"""Colours, legends and names in the plots."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_hex
from PIL import Image

from projector_export.core.classes import Classes
from projector_export.core.columns import objects
from projector_export.core.items import Items
from projector_export.outputs import plots
from projector_export.outputs.palette import CLASS_COLORS, REST, class_legend


def with_columns(run, labels, derived=None):
    items = Items.of(row=run.rows, labels=labels, derived=derived or {}, layouts=run.layouts, reduced=run.reduced)
    return replace(run, items=items)


@pytest.mark.parametrize(
    ("values", "unlabelled"),
    [
        ([-1, 0, 1, 2], [-1]),
        ([-1.0, 0.0, 2.0], [-1.0]),
        ([-1, -1, -1, 0, 1], [-1]),
        ([-1, 0, 1], []),
        ([-1, 1], []),
        ([-2, -1, 0, 1, 2], []),
        (["cat", "NA", "nan", "", None], ["NA", "nan", "", None]),
        (["NA", "DE", "US"], []),
        (["-1", "0", "2", "NA"], ["-1", "NA"]),
    ],
)
def test_which_values_mean_unlabelled(values, unlabelled):
    column = objects(values) if isinstance(values[0], str) else np.array(values)
    assert Classes.of(column).labelled.tolist() == [value not in unlabelled for value in values]


def test_every_class_has_its_own_colour_however_long_the_legend():
    column = np.random.default_rng(0).zipf(1.3, 5000)
    whole, short = class_legend(column), class_legend(column, 20)
    assert len(set(whole.colors) - {REST}) == len(whole.values) == len(CLASS_COLORS)
    assert set(zip(short.values, short.colors, strict=True)) < set(zip(whole.values, whole.colors, strict=True))
    named = whole.codes < len(whole.values)
    np.testing.assert_array_equal(whole.values[whole.codes[named]], column[named])


def test_a_plot_keeps_classes_apart_and_the_rest_grey_and_underneath(digits):
    names = objects([f"{'a long common beginning ' * 4}{row % 5}" if row < 4000 else None for row in range(5000)])
    figure = plots.scatter(with_columns(digits, {"label": names}), "umap")
    assert len({text.get_text() for text in figure.legends[0].get_texts()}) == 6
    drawn = [to_hex(color) for color in figure.axes[0].collections[0].get_facecolors()]
    assert set(drawn[:1000]) == {REST}
    assert set(drawn[-100:]) == set(CLASS_COLORS[:5])


def test_topics_are_named_without_overlap(digits):
    topics = objects([f"the topic numbered {digit}.{row % 4}" for row, digit in enumerate(digits.labels["label"])])
    figure = plots.scatter(with_columns(digits, digits.labels, {"topic": topics}), "umap")
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert 8 <= len(boxes) < 40
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize("kind", ["png", "jpg", "svg", "pdf"])
def test_files_name_their_maker(digits, tmp_path, kind):
    plots.save(plots.scree(digits), file := tmp_path / f"plot.{kind}")
    assert b"projector-export" in file.read_bytes()
    if kind == "png":
        assert Image.open(file).info["Software"] == "projector-export"
