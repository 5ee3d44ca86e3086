"""What the plugin serves, and what it refuses."""

import json
import shutil
import subprocess
import sys
from urllib.error import HTTPError

import harness
import pytest

from dashboard.compare_tab import TAB
from projector_export import load

PLUGIN = f"data/plugin/{TAB}/"


def runs(server):
    return dict(json.loads(server.get(PLUGIN + "runs")))


def refusal(server, route, **query):
    with pytest.raises(HTTPError) as refused:
        server.get(PLUGIN + route, **query)
    with refused.value as response:
        return response.code, response.read().decode()


@pytest.fixture
def copy_run(logdir):
    """Copies the run of pictures to a place relative to the logdir, until the test ends."""
    copies = []

    def copy(place):
        copies.append(shutil.copytree(logdir / "pictures", logdir / place))
        return copies[-1]

    yield copy
    for folder in copies:
        shutil.rmtree(folder)


def test_the_tab_is_inactive_until_the_logdir_has_a_run_of_ours(tmp_path, logdir):
    (tmp_path / "training").mkdir()
    (tmp_path / "training" / "checkpoint").write_text('model_checkpoint_path: "ckpt-1"\n')
    with harness.tensorboard(tmp_path) as server:

        def active():
            return json.loads(server.get("data/plugins_listing"))[TAB]["enabled"]

        assert not active()
        shutil.copytree(logdir / "bare", tmp_path / "deep" / "down")
        harness.wait_for(active, "the tab")
        assert list(runs(server)) == ["deep/down"]


def test_runs_outside_the_logdir_are_not_served(server, logdir, pictures, copy_run):
    outside = copy_run("../outside")
    (logdir / "link").symlink_to(outside)
    try:
        assert "link" not in runs(server)
        for name in ("../outside", str(outside), "link", "pictures/../../outside", "pictures\0"):
            code, message = refusal(server, "run/sprite", run=name, version=pictures.version)
            assert (code, message[:15]) == (400, "There is no run")
    finally:
        (logdir / "link").unlink()
    assert server.get(PLUGIN + "run/sprite", run="pictures", version=pictures.version).startswith(b"\x89PNG")


def test_a_file_that_links_out_of_the_logdir_is_not_served(server, pictures, copy_run, tmp_path):
    sprite = copy_run("leaky") / pictures.version / pictures.sprite.file
    query = {"run": "leaky", "version": pictures.version}
    assert server.get(PLUGIN + "run/sprite", **query) == sprite.read_bytes()
    (tmp_path / "private").write_text("private")
    sprite.unlink()
    sprite.symlink_to(tmp_path / "private")
    assert "links out of the logdir" in refusal(server, "run/sprite", **query)[1]


def test_a_manifest_cannot_name_another_file_as_the_sprite(server, pictures, copy_run):
    manifest = copy_run("renamed") / pictures.version / "manifest.json"
    manifest.write_text(manifest.read_text().replace("sprite.png", "../checkpoint"))
    assert "is damaged" in refusal(server, "run/sprite", run="renamed", version=pictures.version)[1]


@pytest.mark.parametrize("route", ["static/../plugin.py", "static/%2e%2e/plugin.py", "static/missing.js"])
def test_only_the_pages_own_files_are_static(server, route):
    assert refusal(server, route)[0] == 404


def test_a_question_about_a_replaced_version_is_refused(server, words):
    assert refusal(server, "run/details", run="words", version="data-000000000000", row=1)[0] == 409
    assert refusal(server, "run/details", run="words", version=f"../pictures/{words.version}", row=1)[0] == 409


@pytest.mark.parametrize(
    ("question", "query", "cause"),
    [
        ("details", {"row": "-1"}, "Give a whole number"),
        ("details", {"row": 9999}, "Row 9999 is not in this run"),
        ("details", {}, "lacks 'row'"),
        ("legend", {"column": "absent"}, "no column 'absent'"),
        ("ranking", {"list": "changed"}, "no list 'changed'"),
        ("sprite", {}, "no 'sprite'"),
        ("table", {}, "covers 0 points"),
    ],
)
def test_a_bad_question_names_its_cause(server, words, question, query, cause):
    code, message = refusal(server, f"run/{question}", run="words", version=words.version, **query)
    assert code == 400
    assert cause in message


def test_files_that_contradict_each_other_fail_only_their_own_run(server, pictures, copy_run):
    folder = copy_run("contradictory")
    manifest = folder / pictures.version / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"class_column": "digit"', '"class_column": "absent"'))
    assert load(folder)
    code, message = refusal(server, "run/overview", run="contradictory", version=pictures.version)
    assert code == 500
    assert "Export it again" in message
    assert server.get(PLUGIN + "run/overview", run="pictures", version=pictures.version)


def test_the_entry_point_reads_no_run_and_no_answer_needs_tensorflow(logdir):
    script = """
import sys
from tensorboard.plugins.base_plugin import TBContext
from werkzeug.test import Client
from projector_export.dashboard.plugin import ComparePlugin

apps = ComparePlugin(TBContext(logdir=sys.argv[1])).get_plugin_apps()
assert not {"scipy", "pyarrow", "PIL", "projector_export.run.run"} & set(sys.modules)

from projector_export import load

versions = [load(f"{sys.argv[1]}/{name}").version for name in ("words", "bare")]
query = dict(run="words", version=versions[0], other="bare", otherVersion=versions[1], row=1, list="changed")
for question in ("overview", "details", "ranking", "components", "table"):
    answer = Client(apps["/run/*"]).post(f"/run/{question}", query_string=query, data=bytes([1] * 300))
    assert answer.status_code == 200, answer.text
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, logdir], check=True)
