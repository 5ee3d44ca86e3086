"""No default costs the user an input or a run."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import blobs, command, files_of
from sources.reading import write_grey

from projector_export import InputError, export, load
from projector_export.pipeline import compute
from projector_export.run.origin import require_not_input

DATA = blobs(40)[0]
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def saved(path, data=DATA):
    path.parent.mkdir(exist_ok=True)
    np.save(path, data)
    return path


def test_no_output_replaces_an_input(tmp_path):
    pd.DataFrame({"v": DATA[:4].tolist()}).to_parquet(tmp_path / "v.parquet")
    (tmp_path / "l.csv").write_text("label\na\nb\na\nb\n")
    for number in range(4):
        write_grey(tmp_path / "pics" / f"{number}.png", number)
    run = export(
        tmp_path / "v.parquet",
        labels=tmp_path / "l.csv",
        images=tmp_path / "pics",
        layouts="none",
        logdir=tmp_path / "logs",
    )
    before = files_of(tmp_path)
    for name, file in ("table", "v.parquet"), ("plot", "pics/../pics/2.png"):
        result = command(name, run.path, "-o", file, cwd=tmp_path)
        assert (result.returncode, "is an input" in result.stderr) == (2, True)
    assert files_of(tmp_path) == before

    (tmp_path / "l.csv").write_text("edited since")
    (tmp_path / "v.parquet").rename(tmp_path / "moved.parquet")
    for file in tmp_path / "l.csv", tmp_path / "moved.parquet", run.path / run.version / "sprite.png":
        with pytest.raises(InputError, match="-o"):
            require_not_input(run, file)
    (tmp_path / "earlier.csv").write_text("an earlier table")
    require_not_input(run, tmp_path / "earlier.csv")
    assert str(tmp_path).encode() not in b"".join(files_of(run.path).values())


def test_a_format_1_run_replaces_only_its_own_outputs(tmp_path):
    (tmp_path / "source.csv").write_text("a,b\n1,2\n")
    statuses = [
        command("table", FORMAT_1, "-o", tmp_path / name).returncode for name in ("source.csv", "t.csv", "t.csv")
    ]
    assert statuses == [2, 0, 0]


def test_another_source_of_the_same_name_gets_its_own_run(tmp_path):
    def name_of(source, **options):
        return export(source, layouts="none", logdir=tmp_path / "logs", **options).name

    a, b = saved(tmp_path / "a" / "v.npy"), saved(tmp_path / "b" / "v.npy", DATA[:20])
    assert [name_of(a), name_of(b), name_of(saved(a, DATA[:30])), name_of(b)] == ["v", "b-v", "v", "b-v"]
    assert [len(load(tmp_path / "logs" / name).rows) for name in ("v", "b-v")] == [30, 20]
    assert [name_of(data) for data in (DATA, DATA + 1, DATA.copy())] == ["embedding", "embedding-2", "embedding"]
    assert len(load(tmp_path / "logs" / name_of(b, name="v")).rows) == 20


def test_a_moved_project_and_a_format_1_run_know_their_source(tmp_path):
    export(saved(tmp_path / "old" / "v.npy"), layouts="none", logdir=tmp_path / "old" / "logs")
    new = (tmp_path / "old").rename(tmp_path / "new")
    assert export(new / "v.npy", layouts="none", logdir=new / "logs").name == "v"
    shutil.copytree(FORMAT_1, tmp_path / "embedding")
    same = [[row, row**2, row % 2] for row in range(12)]
    assert [export(data, layouts="none", logdir=tmp_path).name for data in (DATA, same)] == ["embedding-2", "embedding"]


def test_sources_of_one_name_exported_at_once_are_all_kept(tmp_path):
    sources = [saved(tmp_path / f"{size}" / "v.npy", DATA[:size]) for size in (10, 20, 30, 40)]
    with ThreadPoolExecutor(4) as pool:
        runs = list(pool.map(lambda source: export(source, layouts="none", logdir=tmp_path / "logs"), sources))
    assert [len(load(run.path).rows) for run in runs] == [10, 20, 30, 40]


@pytest.mark.parametrize("change", ["rewritten", "cut short", "labels"])
def test_an_input_that_changes_during_the_export_leaves_the_old_run(change, tmp_path, monkeypatch):
    source, labels = saved(tmp_path / "v.npy"), saved(tmp_path / "l.npy", np.arange(40) % 2)
    before = files_of(export(source, layouts="none", logdir=tmp_path).path)
    fit = compute.fit_dataset

    def fit_after_change(*arguments, **options):
        if change == "cut short":
            os.truncate(source, 200)
        else:
            saved(*((source, DATA[::-1]) if change == "rewritten" else (labels, np.arange(40) % 3)))
        return fit(*arguments, **options)

    monkeypatch.setattr(compute, "fit_dataset", fit_after_change)
    with pytest.raises(InputError, match="changed during the export"):
        export(source, labels=labels, layouts="none", logdir=tmp_path)
    assert files_of(tmp_path / "v") == before


@pytest.mark.parametrize("left", [b"", b"\0" * 60, b'model_checkpoint_path: "data-01', None])
def test_a_damaged_state_file_is_repaired(left, tmp_path):
    run = export(DATA, layouts="none", logdir=tmp_path)
    shutil.rmtree(run.path / ".projector-export")  # As when a copy leaves hidden folders out.
    (run.path / "checkpoint").unlink() if left is None else (run.path / "checkpoint").write_bytes(left)
    with pytest.raises(InputError, match=r"damaged.*Export it again"):
        load(run.path)
    assert load(export(DATA, layouts="none", logdir=tmp_path).path).version == run.version
