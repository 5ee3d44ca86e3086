import os

import harness
import numpy as np
import pytest

from projector_export import export
from projector_export.sources.options import ReadOptions
from projector_export.sources.read import read_vectors


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Embedded texts and pictures are cached here, and not among the user's. Models stay in the shared cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROJECTOR_EXPORT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def browser():
    if not harness.CHROMIUM:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the browser tests need Chromium on the PATH")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    yield context.new_page()
    context.close()


@pytest.fixture(scope="session")
def digits(tmp_path_factory):
    """The bundled digits, exported with the defaults. Tests leave it unchanged."""
    return export("mnist-5k", logdir=tmp_path_factory.mktemp("digits"))


@pytest.fixture(scope="session")
def digit_images():
    vectors = read_vectors("mnist-5k", options=ReadOptions()).vectors
    return (np.concatenate(list(vectors.blocks())) * 255).round().astype(np.uint8).reshape(-1, 28, 28)
