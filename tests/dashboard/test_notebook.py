"""`run.show()`, a run's table, and `%tensorboard`, in real JupyterLab."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import harness
import pytest
from playwright.sync_api import expect

from dashboard.compare_tab import Tab, eventually
from dashboard.planted import WORDS
from projector_export import load
from projector_export.run import corrections

CELLS = [
    "from projector_export import load\nrun = load('logs/words')\nview = run.show(height=640)\nview",
    "print('ids', view.selection)",
    "run",
    "%load_ext tensorboard\n%tensorboard --logdir logs --host 127.0.0.1 --port 0",
]


@pytest.fixture
def lab(page, logdir, tmp_path):
    shutil.copytree(logdir / "words", tmp_path / "logs" / "words")
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
    notebook = {
        "cells": [cell | {"source": code} for code in CELLS],
        "metadata": kernel,
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    (tmp_path / "look.ipynb").write_text(json.dumps(notebook))
    token, log = secrets.token_hex(), tmp_path / "log"
    private = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR", "TMPDIR"]
    environment = os.environ | dict.fromkeys(private, str(tmp_path)) | {"JUPYTER_TOKEN": token}
    environment["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), environment["PATH"]])  # noqa: PTH120
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--LabApp.extension_manager=readonly"]
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command = [sys.executable, "-m", "jupyterlab", *options, *offline, "--LabApp.expose_app_in_browser=True"]
    with log.open("wb") as output, subprocess.Popen(command, cwd=tmp_path, env=environment, stderr=output) as process:
        try:
            url = harness.wait_for(lambda: re.search(r"http://127\.0\.0\.1:[1-9]\d*/", log.read_text()), "JupyterLab")[
                0
            ]
            page.set_viewport_size({"width": 1700, "height": 1100})
            page.goto(f"{url}lab/tree/look.ipynb?token={token}")
            expect(page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute(
                "data-status", "idle", timeout=120_000
            )
            yield page
        finally:
            # The magic's TensorBoard outlives the kernel. It notes its process in our own temporary folder.
            for note in tmp_path.glob(".tensorboard-info/*.info"):
                with suppress(OSError):
                    os.kill(json.loads(note.read_text())["pid"], signal.SIGTERM)
            process.terminate()


def run_cell(lab, number):
    cell = lab.locator(f".jp-Cell[data-windowed-list-index='{number}']")
    lab.evaluate(
        """async number => {
          const notebook = jupyterapp.shell.currentWidget;
          await notebook.sessionContext.ready;
          notebook.content.activeCellIndex = number;
          await jupyterapp.commands.execute("notebook:run-cell");
          await notebook.content.scrollToItem(number);
        }""",
        number,
    )
    return cell.locator(".jp-OutputArea")


def frame_in(output):
    frame = output.locator("iframe").element_handle(timeout=120_000)
    # A frame of another origin is not drawn while it is out of sight.
    frame.evaluate("frame => frame.scrollIntoView()")
    return frame.content_frame()


def test_in_jupyterlab(lab, tmp_path):
    tab = Tab(lab, own_frame=frame_in(run_cell(lab, 0))).ready()
    run = load(tmp_path / "logs" / "words")
    expect(tab.views).to_have_count(4)
    expect(run_cell(lab, 1)).to_contain_text("ids []")

    tab.lines.nth(2).click()
    tab.inspected(2)
    expect(tab.button("Drop")).to_be_enabled()
    expect(run_cell(lab, 1)).to_contain_text(f"ids {run.ids[[2]].tolist()}")
    # In the notebook itself, these keys would add and delete cells.
    tab.frame.get_by_role("grid").press("d")
    eventually(lambda: corrections.read(run).actions[2] == "drop")

    tab.control("Search").fill("fir5")
    matching = [row for row, word in enumerate(WORDS) if word.startswith("fir5")]
    assert [int(line["row"]) for line in tab.download()] == matching
    expect(run_cell(lab, 1)).to_contain_text(f"ids {run.ids[matching].tolist()}")
    expect(run_cell(lab, 2).locator("table")).to_contain_text(f"{run.scores['umap']['recall']:.3f}")

    tensorboard = frame_in(run_cell(lab, 3))
    tensorboard.get_by_role("tab", name="Compare").click(timeout=120_000)
    expect(Tab(lab, tensorboard).ready().frame.locator(".status")).to_have_text("1 correction saved.")
