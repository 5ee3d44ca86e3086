import dask.array
import numpy as np
import pytest
from distributed import Client, LocalCluster
from samples import blobs, exact_svd

from projector_export import export, fit_pca
from projector_export.pca import fit
from projector_export.sources.dask_array import DaskVectors


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("gram_side", [2048, 16])
def test_reduces_on_the_workers_and_fetches_only_the_shown_points(cluster, gram_side, tmp_path, monkeypatch):
    data, labels = blobs(6000, 40)
    data += 1000
    fetched, pieces = [], DaskVectors.pieces
    monkeypatch.setattr(DaskVectors, "pieces", lambda self: fetched.append(self.shape[0]) or pieces(self))
    monkeypatch.setattr(fit, "MAX_GRAM_SIDE", gram_side)
    remote = dask.array.from_array(data, chunks=(650, 25))
    left, values, _ = exact_svd(data)

    np.testing.assert_allclose(fit_pca(remote, 3).singular_values, values[:3], rtol=1e-5)
    run = export(remote, labels=labels, components=3, max_points=200, logdir=tmp_path)
    np.testing.assert_allclose(np.abs(run.embedding), np.abs(left[run.rows, :3] * values[:3]), atol=1e-2)
    assert fetched == [200]
    assert all(cluster.run(lambda dask_worker: dask_worker.state.executed_count).values())
