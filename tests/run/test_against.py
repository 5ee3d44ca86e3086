"""New items on a known map."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from samples import blobs, command, files_of
from scipy.spatial.distance import cdist

from projector_export import InputError, export, load

DATA, KINDS = blobs(500, 20, classes=5)
FRAME = pd.DataFrame(DATA, columns=[f"dim{number}" for number in range(20)]).assign(label=KINDS)
KNOWN = FRAME[:400][KINDS[:400] < 4]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    pictures = np.zeros((len(KNOWN), 4, 4), np.uint8)
    return export(KNOWN, images=pictures, logdir=tmp_path_factory.mktemp("known"), name="known")


def test_new_items_land_among_their_kind_and_the_map_stays(known, tmp_path):
    before, copy = files_of(known.path), shutil.copytree(known.path, tmp_path / "copy")
    new = pd.concat([FRAME[400:], KNOWN[7:9]])
    path = export(new[new.columns[::-1]], against=copy, logdir=tmp_path).path
    assert files_of(copy) == before
    shutil.rmtree(copy)
    run, kinds = load(path), new.label.to_numpy()

    np.testing.assert_allclose(run.embedding, known.pca.transform(new), atol=1e-4)
    for name, layout in known.layouts.items():
        np.testing.assert_array_equal(run.reference[f"layouts/{name}"], layout)
        beside = known.labels["label"][cdist(run.layouts[name], layout).argmin(axis=1)]
        assert np.array_equal(beside[kinds < 4], kinds[kinds < 4])
    novelty = run.metadata["novelty"]
    assert 0 <= novelty[kinds < 4].max() < novelty[kinds == 4].min() <= 1
    assert list(run.metadata["duplicate_of"]) == [-1] * 100 + [7, 8]
    distances = cdist(DATA[400:401], known.vectors)[0]
    found = json.loads(command("neighbors", path, "--row", 0, "--known", "--json").stdout)
    assert [entry["row"] for entry in found] == list(np.argsort(distances)[:10])
    assert (path / run.version / "reference-sprite.png").exists()


def test_a_source_placed_on_its_own_run_does_not_replace_it(tmp_path):
    np.save(tmp_path / "v.npy", DATA[:40])
    first = export(tmp_path / "v.npy", layouts="none", coordinates={"mine": DATA[:40, :2]}, logdir=tmp_path / "logs")
    second = export(tmp_path / "v.npy", against=first, logdir=tmp_path / "logs")
    assert (load(first.path).version, list(second.metadata["duplicate_of"])) == (first.version, list(range(40)))


def test_what_cannot_be_placed_is_refused(known, tmp_path):
    bare = export(DATA, layouts="none", logdir=tmp_path)
    for source, options, cause in [
        (DATA[:, :19], {}, "fitted to 20 features"),
        (["some words", "other words"], {}, "holds texts, but the earlier run was given vectors"),
        (DATA, {"layouts": "umap"}, "do not move"),
        (DATA, {"metric": "cosine"}, "--metric"),
        (DATA, {"name": "known", "logdir": known.path.parent}, "Choose another --name"),
        (DATA, {"against": bare}, "--layouts none"),
    ]:
        with pytest.raises(InputError, match=cause):
            export(source, **{"against": known, "logdir": tmp_path} | options)
