"""Labels, coordinates and pictures land on their own items, as files and objects really come."""

import numpy as np
import pandas as pd
import pytest
from samples import blobs, command
from sources.reading import labels_of, matrix, read, refusal, shades, write, write_grey

from projector_export import InputError, export, fit_pca
from projector_export.outputs.table import write_table

X = blobs(40, 6)[0]
ORDER = np.random.default_rng(0).permutation(40)
KINDS = np.array([f"kind{row % 4}" for row in range(40)])
NAMES = np.array([f"doc-{row:02}" for row in range(40)])
NUMBERS = 1207 + 311 * np.random.default_rng(1).permutation(40)


def csv(path, header=True, **columns):
    pd.DataFrame(columns).to_csv(path, index=False, header=header)
    return path


@pytest.fixture
def source(tmp_path):
    def make(**columns):
        pd.DataFrame({**columns, "embedding": X.tolist()}).to_parquet(tmp_path / "source.parquet")
        return tmp_path / "source.parquet"

    return make


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"id": NAMES}, {"ID": NAMES}),
        ({"docid": NUMBERS}, {"docid": NUMBERS.astype(float)}),
        ({"idx": np.arange(40)}, {"idx": np.arange(40)}),
        ({"barcode": NUMBERS}, {"Barcode": NUMBERS}),
        ({"label": NAMES}, {"word": NAMES}),
    ],
)
def test_labels_follow_their_ids(source, tmp_path, ours, theirs, caplog):
    file = csv(tmp_path / "l.csv", **{name: ids[ORDER] for name, ids in theirs.items()}, genre=KINDS[ORDER])
    dataset = read(source(**ours), file)
    assert labels_of(dataset) == {"genre": list(KINDS)} | {name: list(ids) for name, ids in ours.items()}
    assert dataset.id_column == next(iter(ours))
    assert "40 of 40 items matched" in caplog.text


def test_a_file_without_a_header_and_with_fewer_lines(source, tmp_path, caplog):
    file = csv(tmp_path / "l.csv", header=False, a=[*NAMES[ORDER[:30]], "other"], b=KINDS[ORDER[:31]])
    expected = [kind if row in ORDER[:30] else None for row, kind in enumerate(KINDS)]
    assert labels_of(read(source(id=NAMES), file)) == {"column_2": expected, "id": list(NAMES)}
    assert "30 of 40 items matched, 10 have none; 1 of its 31 rows were not used" in caplog.text


def test_an_id_among_the_features_must_be_named(tmp_path):
    wide = csv(tmp_path / "wide.csv", a=X[:, 0], code=NUMBERS, b=X[:, 1], c=X[:, 2])
    file = csv(tmp_path / "l.csv", code=NUMBERS[ORDER], genre=KINDS[ORDER])
    assert "--id-column code" in refusal(wide, file, vector_columns="*")
    dataset = read(wide, file, id_column="code")
    assert (labels_of(dataset)["genre"], dataset.vectors.shape) == (list(KINDS), (40, 3))


def test_a_data_frames_index_pairs_its_rows():
    frame, kinds = pd.DataFrame(X, index=NAMES), pd.Series(KINDS, NAMES)
    assert labels_of(read(frame, kinds.iloc[ORDER]))["label"] == list(KINDS)
    frame, kinds = pd.DataFrame(X), pd.Series(KINDS)
    assert labels_of(read(frame.iloc[ORDER], kinds.iloc[ORDER[::-1]]))["label"] == list(KINDS[ORDER])
    assert "--id-column index" in refusal(frame, kinds.iloc[ORDER])
    assert labels_of(read(frame, kinds.set_axis(NUMBERS)))["label"] == list(KINDS)


@pytest.mark.parametrize("ids", [{}, {"id": np.char.add("@", NAMES)}, {"row": np.arange(40) % 5}])
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_our_own_table_goes_back_in_in_any_order(source, tmp_path, ids, ending):
    kinds = np.char.add("-", KINDS)
    run = export(source(**ids), labels=kinds, layouts="none", max_points=30, logdir=tmp_path)
    write_table(run.table().sort_by("pca_x"), tmp_path / f"t.{ending}")
    expected = [kind if row in run.rows else None for row, kind in enumerate(kinds)]
    assert labels_of(read(source(**ids), tmp_path / f"t.{ending}"))["label"] == expected
    assert labels_of(read(source(**ids), run.table().sort_by("pca_y")))["label"] == expected


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("l.csv", [f"word{row}" for row in range(41)]),
        ("l.csv", [f"{a}{b},{b}{a}x" for a in "abcdefg" for b in "hijklm"][:41]),
        ("l.txt", ["genre", *KINDS[:-1]]),
        ("l.csv", ["genre", *NAMES[:-1]]),
        ("l.txt", ["animal", *[a + b for a in "abcdefg" for b in "hijklm"][:39], ""]),
    ],
)
def test_one_line_more_or_less_is_never_guessed(tmp_path, name, lines):
    assert "--labels-header" in refusal(X, write(tmp_path / name, "\n".join(lines) + "\n"))


def test_coordinates_follow_their_ids(source, tmp_path):
    file = csv(tmp_path / "c.csv", Barcode=NUMBERS[ORDER], x=X[ORDER, 0], y=X[ORDER, 1])
    run = export(source(barcode=NUMBERS), coordinates={"mine": file}, layouts="none", logdir=tmp_path)
    np.testing.assert_allclose(run.layouts["mine"], X[:, :2], rtol=1e-6)
    file = csv(tmp_path / "c.csv", id=NAMES[1:], x=X[1:, 0], y=X[1:, 1])
    with pytest.raises(InputError, match="Row 0 of the source has no place"):
        export(source(id=NAMES), coordinates={"mine": file}, logdir=tmp_path)


def test_labels_for_some_of_a_folders_pictures(tmp_path):
    for number in range(6):
        write_grey(tmp_path / "pictures" / f"{10 * number}.png", number)
    dataset = read(tmp_path / "pictures", {"image_id": [50.0, 0.0, 20.0, 99.0], "age": [5, 0, 2, 9]})
    assert (labels_of(dataset)["age"], shades(dataset)) == ([0, None, 2, None, None, 5], list(range(6)))
    assert "occurs twice" in refusal(tmp_path / "pictures", {"file": ["0.png", "0.png"], "age": [1, 2]})


def test_batches_are_joined_where_the_labels_say_so(tmp_path):
    batches = np.split(X, 5)
    for labels in KINDS, np.split(KINDS, 5), write(tmp_path / "l.txt", "\n".join(KINDS)):
        dataset = read(batches, labels)
        assert (labels_of(dataset)["label"], matrix(dataset).tolist()) == (list(KINDS), X.tolist())
    assert read(batches, KINDS[:5]).vectors.shape == (5, 48)
    assert read(list(np.zeros((5, 8, 6), np.uint8))).vectors.shape == (5, 48)
    assert all("np.concatenate" in refusal(batches, labels) for labels in (None, KINDS[:7]))


def test_transform_scales_pictures_as_at_fitting():
    pictures = np.random.default_rng(0).integers(0, 256, (30, 4, 5, 3), np.uint8)
    flat = pictures.reshape(30, -1)
    pca = fit_pca(pictures, 5)
    for same in pictures.astype(float), flat, flat.astype(int), flat / 255, pictures / 255:
        np.testing.assert_allclose(pca.transform(same), pca.transform(pictures), atol=1e-5)
    for other, cause in (pictures / 64 - 2, "8-bit"), (pictures.transpose(0, 3, 1, 2), "order of axes"):
        with pytest.raises(InputError, match=cause):
            pca.transform(other)
    for fitted in flat, pictures.astype(float), flat / 255:
        pca = fit_pca(fitted, 5)
        np.testing.assert_allclose(pca.transform(pictures), pca.transform(fitted), atol=1e-3)


def test_transform_and_basis_take_columns_by_name(tmp_path):
    frame = pd.DataFrame(X, columns=[*"abcdef"])
    run = export(frame, layouts="none", logdir=tmp_path)
    other = frame[[*"fedcba"]].assign(extra=X[:, 0] * 2)
    np.testing.assert_allclose(run.pca.transform(other), run.embedding, atol=1e-5)
    again = export(other, basis=run.path, layouts="none", logdir=tmp_path)
    np.testing.assert_allclose(again.embedding, run.embedding, atol=1e-5)
    with pytest.raises(InputError, match="no column 'f'"):
        run.pca.transform(frame.rename(columns={"f": "g"}))


def test_the_command_says_how_it_joined_and_finds_an_id(source, tmp_path):
    csv(tmp_path / "l.csv", title=NAMES[ORDER], genre=KINDS[ORDER])
    arguments = ["--labels", "l.csv", "--id-column", "name=title", "--layouts", "none"]
    result = command("export", source(name=NAMES), *arguments, cwd=tmp_path)
    assert "Joined the labels in l.csv by name = title: 40 of 40 items matched.\n" in result.stderr
    by_id, by_row = (
        command("neighbors", "logs/source", *ask, cwd=tmp_path) for ask in (["--id", "doc-07"], ["--row", 7])
    )
    assert by_id.stdout == by_row.stdout != ""
