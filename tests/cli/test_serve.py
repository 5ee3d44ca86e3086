"""The link that `--serve` prints."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

SERVE = """
import sys
from projector_export import load
from projector_export.cli.serve import serve

serve(load(sys.argv[1]))
"""


def test_the_link_has_a_steady_port_and_opens_this_run_in_compare(page, tmp_path):
    for name in ("an older one", "new é"):
        shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", tmp_path / name)
    with subprocess.Popen(
        [sys.executable, "-c", SERVE, tmp_path / "new é"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            link = next(found for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:(\d+)/\S+", line)))
            assert 6006 <= int(link[1]) < 6016
            page.goto(link[0])
            tab = page.frame_locator("iframe[src*=projector_compare]")
            expect(tab.locator("compare-view").first).to_be_visible(timeout=90_000)
            expect(tab.get_by_label("Run", exact=True)).to_have_value("new é")
        finally:
            server.terminate()
