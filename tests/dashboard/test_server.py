"""What the plugin serves, and what it refuses."""

import json
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.error import HTTPError

import harness
import pytest
from tensorboard.plugins.base_plugin import TBContext
from werkzeug.test import Client

from dashboard.compare_tab import TAB
from projector_export import load
from projector_export.dashboard import api, plugin
from projector_export.run import corrections

PLUGIN = f"data/plugin/{TAB}/"
NO_RUNS = SimpleNamespace(list_runs=lambda *_, **__: [])
AWAKE = {"projector": SimpleNamespace(is_active=lambda: True)}


def runs(server):
    return {run["name"]: run["stamp"] for run in json.loads(server.get(PLUGIN + "runs"))}


def about(server, run):
    return {"run": run, "stamp": runs(server)[run]}


def in_process(logdir, **flags):
    """A function that asks the plugin about the run `words`, as its page at localhost would."""
    flags = SimpleNamespace(**{"host": None, "bind_all": False} | flags)
    context = TBContext(logdir=str(logdir), flags=flags, data_provider=NO_RUNS, plugin_name_to_instance=AWAKE)
    apps = plugin.ComparePlugin(context).get_plugin_apps()
    (stamp,) = (run["stamp"] for run in Client(apps["/runs"]).get("/runs").json if run["name"] == "words")
    usual = {"method": "POST", "base_url": "http://localhost:6006", "content_type": "application/json"}
    usual |= {"headers": {"Origin": "http://localhost:6006"}, "query_string": {"run": "words", "stamp": stamp}}
    return lambda question, **request: Client(apps["/run/*"]).open(f"/run/{question}", **usual | request)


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
            code, message = refusal(server, "run/sheet", run=name, stamp=runs(server)["pictures"], key="0-0")
            assert (code, message[:15]) == (400, "There is no run")
    finally:
        (logdir / "link").unlink()
    assert b"\x89PNG" in server.get(PLUGIN + "run/sheet", **about(server, "pictures"), key="0-0")


def test_a_file_that_links_out_of_the_logdir_is_not_served(server, pictures, copy_run, tmp_path):
    sprite = copy_run("leaky") / pictures.version / pictures.sprite.file
    assert sprite.read_bytes() in server.get(PLUGIN + "run/sheet", **about(server, "leaky"), key="0-0")
    (tmp_path / "private").write_text("private")
    sprite.unlink()
    sprite.symlink_to(tmp_path / "private")
    assert "links out of the logdir" in refusal(server, "run/sheet", **about(server, "leaky"), key="0-0")[1]


def test_a_manifest_cannot_name_another_file_as_the_sprite(server, pictures, copy_run):
    manifest = copy_run("renamed") / pictures.version / "manifest.json"
    manifest.write_text(manifest.read_text().replace("sprite.png", "../checkpoint"))
    assert "is damaged" in refusal(server, "run/sheet", **about(server, "renamed"), key="0-0")[1]


@pytest.mark.parametrize("route", ["static/../plugin.py", "static/%2e%2e/plugin.py", "static/missing.js"])
def test_only_the_pages_own_files_are_static(server, route):
    assert refusal(server, route)[0] == 404


def test_a_question_about_a_replaced_version_is_refused(server):
    assert refusal(server, "run/overview", run="words", stamp="data-000000000000")[0] == 409


@pytest.mark.parametrize(
    ("question", "key", "cause"),
    [
        ("neighbors", "-1", "no block '-1'"),
        ("neighbors", "9999", "no block '9999'"),
        ("column", "absent", "no column 'absent'"),
        ("list", "changed", "no list 'changed'"),
        ("sheet", "0-0", "no sheet '0-0'"),
        ("nonsense", "", "no 'nonsense'"),
    ],
)
def test_a_bad_question_names_its_cause_and_its_run(server, question, key, cause):
    code, message = refusal(server, f"run/{question}", **about(server, "words"), key=key)
    assert code == 400
    assert f"The run words has {cause}" in message


def test_logdir_spec(logdir, tmp_path):
    shutil.copytree(logdir / "bare", tmp_path / "named" / "deep" / "down")
    shutil.copytree(logdir / "bare", tmp_path / "plain" / "one")
    spec = f"first:{tmp_path / 'named'},{tmp_path / 'plain'},alone:{logdir / 'words'}"
    with harness.tensorboard("", f"--logdir_spec={spec}") as server:
        harness.wait_for(lambda: list(runs(server)) == ["alone", "first/deep/down", "plain/one"], "the runs")
        assert json.loads(server.get("data/plugins_listing"))[TAB]["enabled"]
        assert all(server.get(PLUGIN + "run/overview", **about(server, name)) for name in runs(server))


def test_simultaneous_first_requests_load_the_run_once(logdir, monkeypatch):
    loads = []
    monkeypatch.setattr(api, "load", lambda path: loads.append(path) or time.sleep(0.2) or load(path))
    ask = in_process(logdir)
    with ThreadPoolExecutor(4) as pool:
        assert [response.status_code for response in pool.map(ask, ["overview"] * 4)] == [200] * 4
    assert len(loads) == 1


def test_a_large_logdir_of_other_runs_is_not_watched(tmp_path, monkeypatch):
    for number in range(50):
        (tmp_path / str(number)).mkdir()
    monkeypatch.setattr(plugin, "_MAX_PAUSE_SECONDS", 0.1)
    before = set(threading.enumerate())
    plugin.ComparePlugin(TBContext(logdir=str(tmp_path), data_provider=NO_RUNS, plugin_name_to_instance={}))
    harness.wait_for(lambda: set(threading.enumerate()) <= before, "the plugin's thread to end", seconds=10)


@pytest.mark.parametrize(
    ("flags", "request_", "saved"),
    [
        ({}, {}, True),
        ({"host": "::1"}, {"base_url": "http://[::1]:6006", "headers": {"Origin": "http://[::1]:6006"}}, True),
        ({"bind_all": True}, {}, False),
        ({"host": "0.0.0.0"}, {}, False),
        ({"host": ""}, {}, False),
        ({}, {"headers": {"Origin": "http://example.com"}}, False),
        ({}, {"headers": {"Origin": "http://localhost:8888"}}, False),
        ({}, {"headers": {}}, False),
        ({}, {"base_url": "http://example.com:6006", "headers": {"Origin": "http://example.com:6006"}}, False),
        ({}, {"content_type": "text/plain"}, False),
        ({}, {"method": "GET"}, False),
    ],
)
def test_only_our_own_page_on_this_machine_may_write(logdir, tmp_path, flags, request_, saved):
    """The requests are handed to the plugin itself; none goes over a network."""
    run = load(shutil.copytree(logdir / "words", tmp_path / "words"))
    ask = in_process(tmp_path, **flags)
    assert (b'"obstacle":null' in ask("corrections", data="{}", **request_).data) == saved
    assert ask("correct", data='{"action": "drop", "points": [3]}', **request_).status_code == (200 if saved else 400)
    assert corrections.read(run).actions[3] == ("drop" if saved else None)


def test_files_that_contradict_each_other_fail_only_their_own_run(server, pictures, copy_run):
    folder = copy_run("contradictory")
    manifest = folder / pictures.version / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"class_column": "digit"', '"class_column": "absent"'))
    assert load(folder)
    code, message = refusal(server, "run/list", **about(server, "contradictory"), key="mislabelled")
    assert code == 500
    assert "Export it again" in message
    assert server.get(PLUGIN + "run/overview", **about(server, "pictures"))


def test_the_entry_point_reads_no_run_and_no_answer_needs_tensorflow(logdir):
    script = """
import sys
from tensorboard.plugins.base_plugin import TBContext
from werkzeug.test import Client
from projector_export.dashboard.plugin import ComparePlugin

nothing = type("Provider", (), {"list_runs": lambda *_, **__: []})()
apps = ComparePlugin(TBContext(logdir=sys.argv[1], data_provider=nothing, plugin_name_to_instance={})).get_plugin_apps()
assert not {"scipy", "pyarrow", "PIL", "projector_export.run.run"} & set(sys.modules)

stamps = {run["name"]: run["stamp"] for run in Client(apps["/runs"]).get("/runs").json}
query = dict(run="words", stamp=stamps["words"], other="bare", otherStamp=stamps["bare"])
for question, key in dict(overview="", neighbors=1, list="changed", components="", corrections="").items():
    answer = Client(apps["/run/*"]).get(f"/run/{question}", query_string=query | {"key": key})
    assert answer.status_code == 200, answer.text
assert "tensorflow" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, logdir], check=True)
