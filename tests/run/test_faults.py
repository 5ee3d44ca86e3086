"""After any fault, the earlier run is whole or the new one is."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from harness import COMMAND, tensorboard
from samples import blobs, files_of

from projector_export import InputError, export, load
from projector_export.dashboard.share import share
from projector_export.run import corrections

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals and resource limits")


def version(logdir, seed, name="run"):
    return export(blobs(20, 60, seed=seed)[0], labels=[f"v{seed}"] * 20, layouts="none", logdir=logdir, name=name)


@contextmanager
def room_for(size):
    """As if the disk were full once a file has this many bytes."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def assert_tidy(run):
    ours = {".projector-export", "checkpoint", "projector_config.pbtxt", "events.out.tfevents.0.projector-export"}
    assert {child.name for child in run.path.iterdir()} == {*ours, load(run.path).version}
    assert not (run.path / ".projector-export" / "staging").exists()


def test_a_kill_at_every_file_operation(tmp_path):
    old, new = version(tmp_path, 0, "old"), version(tmp_path, 1, "new")
    logdir = tmp_path / "logs"
    subprocess.run(
        [sys.executable, Path(__file__).with_name("kill_publishing.py"), old.path, new.path, logdir], check=True
    )
    replaced = sorted(logdir.glob("again-*"))
    assert len(replaced) > 30
    assert {load(run).version for run in replaced} == {old.version, new.version}

    with tensorboard(logdir) as server:
        for run in replaced:
            server.wait_for_run(run.name)
        for name in server.runs():
            run = load(logdir / name)
            tensors = [entry["tensorName"] for entry in server.embeddings(name)]
            assert [tensor[-12:] for tensor in tensors] == [run.version[-12:]] * 2
            assert server.projector("tensor", run=name, name=tensors[1]) == run.embedding.tobytes()
            assert f"\n{run.labels['label'][0]}\t".encode() in server.projector("metadata", run=name, name=tensors[0])
    for run in logdir.iterdir():
        assert_tidy(version(logdir, 2, run.name))


@pytest.mark.parametrize("room", [100, 60_000])
def test_a_full_disk(room, tmp_path):
    """With more room the first file to fail is the checkpoint, whose errors come from TensorFlow."""
    version(tmp_path, 0)
    before = files_of(tmp_path)
    with room_for(room):
        for name in ("run", "another"):
            with pytest.raises(InputError, match=r"File too large.*unchanged"):
                export(blobs(1000, 2)[0], layouts="none", logdir=tmp_path, name=name)
    assert files_of(tmp_path) == before | {"another/.projector-export/lock": b""}


def step(logdir, number, seed=0):
    return export(
        blobs(20, 60, seed=seed)[0], labels=[*"ab"] * 10, layouts="none", logdir=logdir, name="s", step=number
    )


def test_a_full_disk_spoils_no_step_correction_or_shared_file(tmp_path):
    run = step(tmp_path, 0)
    corrections.record(run, [0], "drop")
    share(run, output=tmp_path / "map.html")
    before = files_of(run.path), (tmp_path / "map.html").read_bytes()
    with room_for((run.path / "corrections.jsonl").stat().st_size + 20):
        for attempt in (
            lambda: step(tmp_path, 1),
            lambda: corrections.record(run, range(1, 20), "relabel", "c"),
            lambda: share(run, output=tmp_path / "map.html"),
        ):
            with pytest.raises(InputError, match="File too large"):
                attempt()
    assert list(corrections.read(run).actions.astype(bool)) == [True] + [False] * 19
    assert (files_of(run.path).keys(), (tmp_path / "map.html").read_bytes()) == (before[0].keys(), before[1])
    assert not list(tmp_path.glob(".*"))
    corrections.record(run, [1], "drop")
    assert corrections.read(run).actions.astype(bool).sum() == 2


def test_steps_and_shared_files_written_at_once_are_whole(tmp_path):
    first = step(tmp_path, 0)
    share(first, output=tmp_path / "alone.html")
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda number: step(tmp_path, number % 4, number % 4), range(8)))
        list(pool.map(lambda _: share(first, output=tmp_path / "map.html"), range(4)))
    for run in runs:
        np.testing.assert_allclose(np.abs(load(run.path).embedding), np.abs(run.embedding), atol=1e-5)
        assert_tidy(run)
    assert (tmp_path / "map.html").read_bytes() == (tmp_path / "alone.html").read_bytes()


@pytest.mark.parametrize(
    "call",
    [
        "share(run, output='map.html')",
        "export(run.embedding, labels=run.labels, layouts='none', logdir='.', name='s', step=1)",
    ],
)
def test_a_kill_spoils_no_shared_file_and_no_step_that_shares_files(call, tmp_path):
    run = step(tmp_path, 0)
    (tmp_path / "map.html").write_text("the earlier page")
    before = files_of(run.path)
    program = f"""if True:
        import os, sys
        from projector_export import export, load
        from projector_export.dashboard.share import share
        run = load("{run.name}")
        sys.dont_write_bytecode = True
        sys.addaudithook(lambda event, _: event == "os.rename" and os.kill(os.getpid(), 9))
        {call}
    """
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == -signal.SIGKILL
    assert (files_of(run.path), (tmp_path / "map.html").read_text()) == (before, "the earlier page")
    assert_tidy(step(tmp_path, 1))


def test_a_read_only_logdir(tmp_path, monkeypatch):
    tmp_path.chmod(0o555)
    if os.geteuid() == 0:  # Root may write anywhere.
        monkeypatch.setattr(os, "access", lambda path, mode: Path(path).stat().st_mode & 0o200)
    with pytest.raises(InputError, match="read-only"):
        version(tmp_path / "logs", 0)


def test_exports_to_one_name_take_turns_while_readers_see_whole_runs(tmp_path):
    first = version(tmp_path, 0)
    with ThreadPoolExecutor(4) as pool:
        exports = [pool.submit(version, tmp_path, seed) for seed in range(1, 9)]
        seen = [load(first.path)]
        while not all(future.done() for future in exports):
            seen.append(load(first.path))
    written = {run.labels["label"][0]: run.embedding for run in [first, *(future.result() for future in exports)]}
    assert all(np.array_equal(run.embedding, written[run.labels["label"][0]]) for run in seen)
    assert_tidy(first)


@pytest.mark.parametrize("stage", ["Reading", "Computing UMAP"])
def test_ctrl_c(stage, tmp_path):
    version(tmp_path, 0)
    before = files_of(tmp_path)
    arguments = ["export", "mnist-5k", "--logdir", tmp_path, "--name", "run", "--tsne-steps", "100000"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        next(line for line in process.stderr if line.startswith(stage))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert "Traceback" not in process.stderr.read()
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    assert files_of(tmp_path) == before
