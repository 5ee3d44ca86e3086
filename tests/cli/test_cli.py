"""The command, as a process."""

import csv
import json
import os
import re
import signal
import socket
import subprocess
import sys

import numpy as np
import pyarrow.parquet
import pytest
from harness import COMMAND, TensorBoard, wait_for
from PIL import Image
from samples import blobs, brute_force, command

from projector_export import export, load
from projector_export.outputs import plots


def test_export_prints_the_result_and_no_noise(tmp_path, digits):
    np.save(tmp_path / "mine.npy", digits.embedding[:, :2])
    noisy = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    arguments = "export mnist-5k --components 0.95 --max-points 900 --layouts umap --coordinates mine.npy"
    result = command(*arguments.split(), cwd=tmp_path, env=noisy)
    assert result.returncode == 0, result.stderr
    assert "5,000 x 784 to 5,000 x 148, keeping 95.0%" in result.stdout
    assert "900 of the 5,000 rows" in result.stdout
    assert result.stdout.endswith("tensorboard --logdir logs\n")
    assert all(re.match("Joined|Reading|Finding|Computing", line) for line in result.stderr.splitlines()), result.stderr
    assert list(load(tmp_path / "logs" / "mnist-5k").layouts) == ["umap", "mine"]


@pytest.mark.skipif(os.name != "posix", reason="uses signals")
def test_serve_listens_on_localhost_and_stops_cleanly_in_an_ascii_locale(tmp_path):
    np.save(tmp_path / "v.npy", blobs(20)[0])
    (tmp_path / "names.txt").write_text("日本\n" * 20, encoding="utf-8")
    arguments = ["export", "v.npy", "--labels", "names.txt", "--logdir", "my logs", "--layouts", "none", "--serve"]
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *arguments], cwd=tmp_path, env=ascii_locale, **pipes) as process:
        try:
            url = next(found for line in process.stdout if (found := re.search(r"http://127\.0\.0\.1:(\d+)/", line)))
            server = TensorBoard(url[0])
            name = server.embeddings("v")[0]["tensorName"]
            assert "日本" in server.projector("metadata", run="v", name=name).decode()
            with pytest.raises(OSError):  # A server on every interface would answer here too.
                socket.create_connection(("127.0.0.2", int(url[1])), timeout=2)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()
    wait_for(lambda: "my logs" not in subprocess.check_output(["ps", "-eo", "args"], text=True), "its helpers to end")
    assert "\\u65e5" in command("neighbors", tmp_path / "my logs" / "v", "--row", 0, env=ascii_locale).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("export", "SOURCE"),
        ("export mnist-5k --components many", "--components"),
        ("export mnist-5k --components 0", "from 1"),
        ("export mnist-5k --max-points 10000001", "10,000,000"),
        ("export mnist-5k --layouts isomap", "umap, tsne"),
        ("export mnist-5k --name ../x", "Try --name x"),
        ("export missing.npy", "missing.npy"),
        ("neighbors nowhere --row 1", "does not exist"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(arguments, message, tmp_path):
    result = command(*arguments.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        ("export --help", "numpy"),
        ("export mnist-5k --components 0", "numpy"),
        ("neighbors {run} --row 1", "tensorflow|scipy|pandas|pyarrow.compute"),
        ("compare {run} {run}", "tensorflow"),
    ],
)
def test_quick_commands_import_nothing_heavy(arguments, heavy, digits):
    words = [word.format(run=digits.path) for word in arguments.split()]
    imports = command(*words, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "projector_export.cli" in imports
    assert not re.search(rf"\| +({heavy})\b", imports)


def test_importing_changes_no_global_state():
    program = """if True:
        import gc, logging, os, sys
        state = lambda: (dict(os.environ), gc.isenabled(), sys.getswitchinterval(), logging.root.handlers[:])
        before = state()
        from projector_export import compare, export, fit_pca, load
        assert state() == before and "tensorflow" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_progress_bars_leave_multiprocessing_alone():
    program = """if True:
        import multiprocessing
        from projector_export import fit_pca
        fit_pca([[0, 1], [1, 0], [2, 2]])
        assert multiprocessing.get_start_method(allow_none=True) is None
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_neighbors(digits, digit_images):
    indices, distances = brute_force(digit_images.reshape(5000, -1) / 255, 4, [7])
    expected = [
        {"row": row, "distance": pytest.approx(distance, rel=1e-4), "label": digits.labels["label"][row]}
        for row, distance in zip(indices[0], distances[0], strict=True)
    ]
    assert json.loads(command("neighbors", digits.path, "--row", 7, "-k", 4, "--json").stdout) == expected
    lines = command("neighbors", digits.path, "--row", 7, "-k", 4).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["row", *map(str, indices[0])]
    assert "500 points have the label '3'" in command("neighbors", digits.path, "--label", 3).stderr


def test_compare(digits):
    assert json.loads(command("compare", digits.path, "--json").stdout) == digits.scores
    assert "near whom, trust t-SNE most; for distances between groups, PCA" in command("compare", digits.path).stdout
    assert json.loads(command("compare", digits.path, digits.path, "--json").stdout)["overlap"] == 1
    assert "share 100.0%" in command("compare", digits.path, digits.path).stdout


def test_table_keeps_values_and_runs_no_formulas(tmp_path):
    texts = ["=1+1", "@x", "-a", 'say "hi",\nthen', "007", None] * 5
    run = export(blobs(30)[0], labels={"=text": texts, "n": np.arange(30) - 9}, logdir=tmp_path)
    for name in ("t.csv", "t.parquet"):
        assert command("table", run.path, "-o", tmp_path / name).returncode == 0
    exact = pyarrow.parquet.read_table(tmp_path / "t.parquet").to_pydict()
    assert (exact["=text"], exact["row"]) == (texts, list(range(30)))
    np.testing.assert_array_equal(np.transpose([exact["tsne_x"], exact["tsne_y"]]), run.layouts["tsne"])
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["'=text"] for row in rows[:6]] == ["'=1+1", "'@x", "'-a", 'say "hi",\nthen', "007", ""]
    assert (rows[0]["n"], float(rows[0]["fidelity_umap"])) == ("-9", pytest.approx(exact["fidelity_umap"][0]))
    assert ".csv or .parquet" in command("table", run.path, "-o", tmp_path / "t.xlsx").stderr


@pytest.mark.parametrize(
    "options", ["", "--layout all", "--layout umap --color-by fidelity_umap", "--scree", "--components"]
)
def test_plot_writes_a_picture(options, digits, tmp_path):
    result = command("plot", digits.path, *options.split(), cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    pixels = np.asarray(Image.open(tmp_path / result.stdout.strip()).convert("HSV"))
    assert np.mean(pixels[..., 1] > 80) > 0.01


def test_the_scatter_has_a_legend_and_shares_of_variance(digits):
    figure = plots.scatter(digits, "pca")
    (axes,) = figure.axes
    assert [axes.get_xlabel(), axes.get_ylabel(), axes.get_zlabel()] == ["PC1 (9.8%)", "PC2 (7.2%)", "PC3 (6.2%)"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == list("0123456789")


def test_labels_are_drawn_as_text(tmp_path):
    labels = ["$\\frac$", "_hidden", None] * 4
    figure = plots.scatter(export(blobs(12)[0], labels=labels, components=1, layouts="none", logdir=tmp_path), "pca")
    plots.save(figure, tmp_path / "p.svg")
    assert {text.get_text() for text in figure.legends[0].get_texts()} == {"\\$\\frac\\$", "_hidden", "(missing)"}
