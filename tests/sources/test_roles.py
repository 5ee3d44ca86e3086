"""Headers, totals and the roles of columns of numbers, which are the same in every container."""

import numpy as np
import pandas as pd
import pytest
from sources.reading import labels_of, matrix, read, refusal, write

from projector_export.core.messages import plain

RANDOM = np.random.default_rng(0)
ROWS = 450
F = RANDOM.normal(size=(ROWS, 4)).round(5)
MARKS = RANDOM.integers(1, 11, (ROWS, 6))
BITS, CLASSES, CODES = RANDOM.integers(2, size=ROWS), np.arange(ROWS) % 3, RANDOM.integers(10**6, 10**7, ROWS)


def csv(folder, columns, header=None):
    pd.DataFrame(dict(enumerate(columns))).to_csv(folder / "x.csv", index=False, header=header or False)
    return folder / "x.csv"


@pytest.mark.parametrize("values", [F, 1000 * MARKS[:, :4] + CLASSES[:, None]], ids=["fractions", "counts"])
@pytest.mark.parametrize("years", [range(2020, 2024), [1990, 2000, 2005, 2019], range(2023, 2019, -1)])
def test_years_are_a_header(tmp_path, values, years):
    dataset = read(csv(tmp_path, [[f"place {row}" for row in range(ROWS)], *values.T], ["country", *years]))
    assert np.array_equal(matrix(dataset), values)


def test_other_numbers_as_a_header(tmp_path):
    values = np.tile(F, 3)
    for header in (list(range(1, 13)), list(np.arange(12) / 2 + 400)):
        assert np.array_equal(matrix(read(csv(tmp_path, values.T, header))), values)
    assert "--header" in refusal(csv(tmp_path, F.T, [7157, 672, 1956, 3845]))
    for first in (0, np.arange(12) / 7 - 0.4):
        values = np.vstack([np.zeros(12) + first, np.sort(np.tile(F, 3)) * (np.ndim(first) == 0) + first + 0.25])
        assert np.array_equal(matrix(read(csv(tmp_path, values.T))), values)


@pytest.mark.parametrize("last", ["summer", "Total Recall", "total"])
def test_only_sums_are_totals(tmp_path, last):
    path = csv(tmp_path, [["a"] * (ROWS - 1) + [last], np.zeros(ROWS), *F.T], ["season", *"abcde"])
    assert np.array_equal(matrix(read(path))[:, 1:], F)


@pytest.mark.parametrize(
    ("columns", "features"),
    [
        ([CODES, *MARKS.T, 2 * BITS + 2], MARKS),
        ([BITS, *F.T, CLASSES], np.c_[BITS, F]),
        ([BITS, *F.T, np.array([*"gbx"])[CLASSES]], np.c_[BITS, F]),
        ([BITS, *np.tile(F, 8).T, CLASSES], np.c_[BITS, np.tile(F, 8)]),
        ([*F.T, BITS, CLASSES], np.c_[F, BITS]),
        ([CLASSES, *F.T], F),
        (MARKS.T, MARKS),
    ],
)
def test_tables_without_a_header(tmp_path, columns, features):
    assert np.array_equal(matrix(read(csv(tmp_path, columns))), features)


BASE = dict(zip(["height", "weight", "reach"], F.T, strict=False))
SERUM = {f"s{i}": F[:, i % 4] * i for i in range(1, 7)}
TABLES = [
    (BASE | {"body_mass_index": F[:, 3], "row_index": CODES}, [*BASE, "body_mass_index"]),
    ({"sample": CODES} | BASE, [*BASE]),
    ({"population": CODES} | BASE, ["population", *BASE]),
    (BASE | {"kind": np.sort(CLASSES) // 2}, [*BASE]),
    (BASE | {"kind": np.sort(CLASSES) // 2 * 1.0}, [*BASE]),
    (BASE | {"late": np.where(np.arange(ROWS) < 300, CLASSES, F[:, 3])}, [*BASE, "late"]),
    (BASE | {"steps": np.where(np.arange(ROWS) < 300, CLASSES, np.arange(ROWS))}, [*BASE, "steps"]),
    (BASE | {"note": np.full(ROWS, np.nan), "sold": BITS > 0, "class": CLASSES / 2 + 1}, [*BASE]),
    (BASE | {"emb_0": F[:, 3], "emb_1": F[:, 2]}, ["emb_0", "emb_1"]),
    (BASE | SERUM, [*BASE, *SERUM]),
    (BASE | SERUM | {"s7": MARKS[:, 0]}, [*BASE, *SERUM, "s7"]),
    (SERUM | {"year": CLASSES + 2000}, [*SERUM]),
    (BASE | {f"dim{i}": F[:, i] for i in range(4)}, [f"dim{i}" for i in range(4)]),
    (BASE | {f"s{i}": F[:, i % 4] for i in range(16)}, [f"s{i}" for i in range(16)]),
]


@pytest.mark.parametrize(("columns", "features"), TABLES)
def test_the_same_roles_in_every_container(tmp_path, columns, features):
    frame = pd.DataFrame(columns)
    frame.to_csv(tmp_path / "x.csv", index=False)
    frame.to_parquet(tmp_path / "x.parquet", row_group_size=100)
    for source in (frame, *tmp_path.iterdir()):
        dataset = read(source)
        assert dataset.recipe.feature_names == features, source
        assert list(dataset.labels) == [name for name in columns if name not in features]


TEXTS = [f"I would like to know, please, why card {row} is late" for row in range(ROWS)]


def test_prose_beside_a_rating_has_no_vectors(tmp_path):
    dataset = read(csv(tmp_path, [TEXTS, CLASSES, F[:, 0]], ["opinion", "stars", "price"]))
    assert (dataset.vectors.shape, dataset.vectors.texts) == ((ROWS, 0), TEXTS)


@pytest.mark.parametrize("quote", ['"', ""])
@pytest.mark.parametrize("header", ["text", "message"])
def test_one_column_of_sentences(tmp_path, header, quote):
    path = write(tmp_path / "x.csv", "\n".join([header, *(quote + text + quote for text in TEXTS)]))
    assert labels_of(read(path)) == {header: TEXTS}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("last", ["", "\n", "\n\n"])
def test_a_quoted_blank_keeps_its_row_and_an_empty_line_does_not(tmp_path, end, last):
    lines = ["text", '"A first line, and then\n\n""another"" one"', '""', "", *(f'"{text}"' for text in TEXTS), '""']
    texts = labels_of(read(write(tmp_path / "x.csv", end.join(lines) + last)))["text"]
    assert texts == ['A first line, and then\n\n"another" one', "", *TEXTS, ""]


def test_a_missing_vector_in_one_column_is_a_bad_row(tmp_path):
    path = csv(tmp_path, [[None if row == 2 else str(vector) for row, vector in enumerate(F.tolist())]], ["embedding"])
    assert refusal(path).startswith("Row 2 of")
    assert read(path, drop_bad_rows=True).dropped_rows.tolist() == [2]


@pytest.mark.parametrize("header", [[], ["embedding"]])
@pytest.mark.parametrize("mark", [", ", ",", " ", ";"])
def test_lists_without_quotes_keep_their_ends(tmp_path, header, mark):
    lists = [f"[{mark.join(map(str, vector))}]" for vector in F.tolist()]
    assert np.array_equal(matrix(read(write(tmp_path / "x.csv", "\n".join(header + lists)))), F)
    assert np.array_equal(matrix(read(write(tmp_path / "x.csv", "\n".join(f"a\t{cell}" for cell in lists)))), F)
    assert "Quote each list" in refusal(write(tmp_path / "x.csv", "\n".join(f"a{mark}{cell}" for cell in lists)))


def test_messages_are_short_and_plain(tmp_path, caplog):
    name = "\x1b[2J" + "x" * 5000
    read(pd.DataFrame(BASE | {name: ["a"] * ROWS}))
    message = refusal(pd.DataFrame({name: ["1.5", "y" * 10**6], "b": [1, 2]}), vector_columns="*")
    for text in (caplog.text, message, plain(name + "\udcff")):
        assert "\x1b" not in text
        assert len(text.encode()) < 1600
