"""A large run made of a small one's copies, in seconds. It has the files that the tab reads, and no others."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from projector_export import load
from projector_export.core.items import Items
from projector_export.run import folder
from projector_export.run.sprite import build_sprite
from projector_export.run.store import save


def tiled(run, size, path, images=None):
    """Point p is a copy of point p % len(run.rows), moved a little, with its own copy's neighbours."""
    random, count = np.random.default_rng(0), len(run.rows)
    assert size % count == 0
    originals = np.arange(size) % count

    def shaken(coordinates):
        noise = random.standard_normal((size, 2), np.float32) * coordinates[:, :2].std() / 60
        copies = coordinates[originals]
        copies[:, :2] += noise
        return copies

    labels = {name: column[originals] for name, column in run.labels.items()}
    if text := run.pca.recipe.text_column:
        labels[text] = labels[text] + np.char.mod(" (%d)", np.arange(size) // count).astype(object)
    first_of_copy = (np.arange(size) - originals).astype(np.int32)[:, None]
    items = Items.of(
        row=np.arange(size),
        labels=labels,
        derived={name: column[originals] for name, column in run.derived.items()},
        layouts={name: shaken(layout) for name, layout in run.layouts.items()},
        reduced=shaken(run.reduced),
        graph={"indices": run.graph.indices[originals] + first_of_copy, "distances": run.graph.distances[originals]},
    )
    sprite, sheets = None, {}
    if images is not None:
        thumbnails = SimpleNamespace(render=lambda rows, _: images[run.rows[rows % count], :, :, None])
        sprite, content = build_sprite(thumbnails, np.arange(size))
        sheets[sprite.file] = content
    (path / "new").mkdir(parents=True)
    version = save(replace(run, items=items, sprite=sprite, total_rows=size, id_column=None), sheets, path / "new")
    (path / "new").rename(path / version)
    (path / folder.STATE).write_text(folder.state_text(version))
    return load(path)
