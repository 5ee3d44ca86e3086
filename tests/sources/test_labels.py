"""Every form of labels, each value kept as written and on its own row."""

import contextlib
import json

import numpy as np
import pandas as pd
import pytest
from sources.reading import WORDS, X, labels_of, read, refusal, write

from projector_export.core.errors import InputError

AWKWARD = ["007", "", " ", "a\tb", "a\nb", '"', "12345678901234567890", "NA", "1e3", "😀", "a,b", "x\u2028y"]


def from_text(folder, name, content, rows, **options):
    return labels_of(read(X[:rows], write(folder / name, content), **options))


@pytest.mark.parametrize("form", [list, tuple, iter, np.array, pd.Series, pd.Categorical, pd.Index])
def test_one_column(form):
    assert labels_of(read(X, form(AWKWARD))) == {"label": AWKWARD}


def test_several_columns():
    columns = {"text": AWKWARD, "n": list(range(12)), "big": [10**20] * 12, "mixed": [1, "a", None] * 4}
    for form in (columns, pd.DataFrame(columns), pd.DataFrame(columns).to_dict("records")):
        assert labels_of(read(X, form)) == columns
    assert list(labels_of(read(X, list(zip(*columns.values(), strict=True)))).values()) == list(columns.values())


def test_arrays_of_labels():
    classes = np.arange(12) % 3
    for form in (classes, classes[:, None], np.eye(3)[classes], list(classes)):
        assert labels_of(read(X, form)) == {"label": classes.tolist()}
    assert labels_of(read(X[:2], pd.array([1, None]))) == {"label": [1, None]}


@pytest.mark.parametrize("columns", [{"text": AWKWARD}, {"text": AWKWARD, "n": list(range(12))}])
def test_files(tmp_path, columns):
    frame = pd.DataFrame(columns)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    np.savez(tmp_path / "a.npz", **columns)
    write(tmp_path / "a.json", json.dumps(columns))
    for path in tmp_path.iterdir():
        assert labels_of(read(X, path)) == columns, path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_plain_list_is_verbatim(tmp_path, encoding, end):
    lines = [label for label in AWKWARD if "\n" not in label]
    assert from_text(tmp_path, "a.txt", (end.join(lines) + end).encode(encoding), 11) == {"label": lines}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "1\n2\n3\n", {"label": [1, 2, 3]}),
        ("a.txt", "0.5\n2\n-1e-07\n", {"label": [0.5, 2, -1e-07]}),
        ("a.txt", "1.1\n1.10\n2\n", {"label": ["1.1", "1.10", "2"]}),
        ("a.txt", "1\n007\n3\n", {"label": ["1", "007", "3"]}),
        ("a.txt", "1\n\n3\n", {"label": ["1", "", "3"]}),
        ("a.txt", "\nb\n\n", {"label": ["", "b", ""]}),
        ("a.txt", "a\n\nb\n\nc\n\n", {"label": ["a", "b", "c"]}),
        ("a.txt", "a1\n\na2\n\n\n", {"label": ["a1", "", "a2"]}),
        ("a.txt", "label\na\nb\nc", {"label": ["a", "b", "c"]}),
        ("a.txt", "age\n1\n2\n3", {"age": [1, 2, 3]}),
        ("a.tsv", "Paris, FR\nRome, IT\nOslo, NO", {"label": ["Paris, FR", "Rome, IT", "Oslo, NO"]}),
        ("a.csv", 'city\nParis\n""\nOslo\n', {"city": ["Paris", "", "Oslo"]}),
        ("a.csv", 'city\nParis\nOslo\n""\n', {"city": ["Paris", "Oslo", ""]}),
        ("a.csv", "Pets in May\n\nname\na\nb\nc\n", {"name": ["a", "b", "c"]}),
        ("a.csv", f"id,n\n1,-0\n2,1\n{10**17},2", {"id": ["1", "2", str(10**17)], "n": ["-0", "1", "2"]}),
        ("a.tsv", "p\tq\n1\ta\tx\n2\tb\ty\n3\tc\tz", {"column_1": [1, 2, 3], "p": [*"abc"], "q": [*"xyz"]}),
        ("a.csv", "animal\nA\nB\nC", {"animal": ["A", "B", "C"]}),
        ("a.csv", "a,x\nb,y\nc,z", {"column_1": ["a", "b", "c"], "column_2": ["x", "y", "z"]}),
        ("a.csv", "Pets\n\npet;colour\na;x\n;\nb;y\nc;", {"pet": ["a", "b", "c"], "colour": ["x", "y", ""]}),
        ("a.csv", "Pets,\npet,colour\na,x\n,\nc,z", {"pet": ["a", "", "c"], "colour": ["x", "", "z"]}),
        ("a.tsv", 'word\tn\n"\t1\nb\t2\n"\t3', {"word": ['"', "b", '"'], "n": [1, 2, 3]}),
    ],
)  # fmt: skip
def test_headers_blanks_and_numbers(tmp_path, name, content, expected):
    assert from_text(tmp_path, name, content, 3) == expected


def test_one_line_too_many_is_not_taken_for_a_header(tmp_path):
    path = write(tmp_path / "a.txt", "\n".join(["pet", *WORDS]))
    assert "12 vectors but 13 labels" in refusal(X, path)
    assert labels_of(read(X, path, labels_header=True)) == {"pet": WORDS}


def test_a_header_and_a_blank_label_are_not_taken_for_a_stray_line(tmp_path):
    content = "city\nParis\n\nOslo\n"
    assert "--labels-header" in refusal(X[:3], write(tmp_path / "a.txt", content))
    assert from_text(tmp_path, "a.txt", content, 3, labels_header=True) == {"city": ["Paris", "", "Oslo"]}
    assert from_text(tmp_path, "a.txt", content, 3, labels_header=False) == {"label": ["city", "Paris", "Oslo"]}


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
def test_any_file_of_labels_is_right_or_refused(tmp_path, name):
    random = np.random.default_rng(0)
    pool = ["", "", "cat", "dog", "7", "0", "0.5", "007", "a b", "猫", "NA", *WORDS]
    read_right = 0
    for _ in range(200):
        width = 1 if name == "a.txt" else random.integers(1, 4)
        frame = pd.DataFrame(
            random.choice(pool, (12, width)), columns=random.permutation(["label", "city", "size"])[:width]
        )
        header = bool(random.integers(2))
        if name == "a.csv":
            content = frame.to_csv(index=False, header=header)
        else:
            content = "".join("\t".join(row) + "\n" for row in [frame.columns] * header + frame.to_numpy().tolist())
        with contextlib.suppress(InputError):
            columns = from_text(tmp_path, name, content, 12).values()
            assert [list(map(str, column)) for column in columns] == frame.T.to_numpy().tolist(), content
            read_right += 1
    assert read_right > 100


def test_a_header_does_not_stand_in_for_a_missing_label(tmp_path):
    path = write(tmp_path / "a.csv", "\n".join(["label", *WORDS[1:]]))
    assert "12 vectors but 11 labels" in refusal(X, path)
    assert labels_of(read(X, path, labels_header=False))["label"][0] == "label"


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (WORDS[:5], "12 vectors but 5 labels"),
        ({"a": WORDS, "b": [1]}, "a has 12, b has 1"),
        (set(WORDS), "in order"),
        ({0: "cat", 1: "dog"}, "Give a list"),
        ("missing.txt", "missing.txt"),
    ],
)
def test_labels_that_do_not_fit(labels, cause):
    assert cause in refusal(X, labels)


def test_given_labels_join_the_sources_own():
    source = {"label": WORDS, "n": range(12), "v": X}
    assert labels_of(read(source, {"label": AWKWARD, "n": range(12)})) == {
        "label": AWKWARD,
        "n": list(range(12)),
        "source_label": WORDS,
    }
