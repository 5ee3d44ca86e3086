import os

import harness
import pytest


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
