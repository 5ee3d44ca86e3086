"""Each item gets its own line or none, or the join is refused. It never gets another's."""

import uuid

import numpy as np
import pytest

from projector_export import InputError
from projector_export.core.columns import objects
from projector_export.core.ids import choose_id_column, find_id
from projector_export.core.join import Side, join
from projector_export.sources.columns import label_column

# Each family spells item number n's id in ways that all mean the same id.
FAMILIES = {
    "sparse": [
        lambda n: 7 + 977 * n,
        lambda n: float(7 + 977 * n),
        lambda n: f"{7 + 977 * n}.0",
        lambda n: f"{7 + 977 * n:09}",
        lambda n: f"{7 + 977 * n:,}",
    ],
    "dense": [int, float, str, lambda n: f"{n:.3f}", lambda n: f"{n:04}", lambda n: f" {n}"],
    "huge": [lambda n: 10**19 + n, lambda n: str(10**19 + n), lambda n: float(10**19 + n)],
    "text": [lambda n: f"doc-{n}", lambda n: f"doc-{n} "],
    "formula": [lambda n: f"@user{n}", lambda n: f"'@user{n}"],
    "case matters": [lambda n: f"{'aA'[n % 2]}{n // 2}"],
    "uuid": [lambda n: str(uuid.UUID(int=0xABC * n)), lambda n: str(uuid.UUID(int=0xABC * n)).upper()],
}
NAMES = [
    ("id", "id"),
    ("id", "ID"),
    ("doc_id", "Doc ID"),
    ("docid", "docId"),
    ("sku", "SKU"),
    ("doc_id", "id"),
    ("key", "uid"),
]


def side(name, /, **columns):
    columns = {key: label_column(values) for key, values in columns.items()}
    return Side(name, columns, len(next(iter(columns.values()))))


def owners(items, other, **options):
    return join(items, other, **options).take(other.columns["owner"]).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_no_item_ever_gets_anothers_label(seed):
    random, complete = np.random.default_rng(seed), 0
    for _ in range(60):
        size = int(random.choice([3, 12, 60]))
        spellings = FAMILIES[random.choice(list(FAMILIES))]
        ours, theirs = (spellings[choice] for choice in random.integers(len(spellings), size=2))
        our_name, their_name = NAMES[random.integers(len(NAMES))]
        items = (np.arange(size) if random.random() < 0.5 else random.permutation(size)).tolist()
        lines = list(items)
        faults = random.random(5) < [0.7, 0.3, 0.3, 0.3, 0.2]
        if faults[1]:  # Items without a line, and lines for other items.
            lines = [number + size if random.random() < 0.4 else number for number in lines]
        if faults[2]:
            lines = lines[: random.integers(1, size + 1)]
        if faults[3]:
            lines += random.choice(lines, 2).tolist()
        if faults[0]:
            lines = random.permutation(lines).tolist()
        ids = [None if faults[4] and random.random() < 0.1 else theirs(number) for number in lines]
        try:
            found = owners(
                side("source", **{our_name: list(map(ours, items))}), side("labels", **{their_name: ids}, owner=lines)
            )
        except InputError:
            continue
        assert all(owner in (number, None) for owner, number in zip(found, items, strict=True)), (
            our_name,
            their_name,
            ids,
        )
        complete += found == items
    assert complete > 8


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("names", [*NAMES[:5], ("idx", "idx"), ("name", "Name")])
def test_every_spelling_of_an_id_is_joined(family, names):
    order = np.random.default_rng(0).permutation(40).tolist()
    spellings = FAMILIES[family][: 2 if family == "huge" else None]
    for ours in spellings:
        for theirs in spellings:
            other = side("labels", **{names[1]: list(map(theirs, order))}, owner=order)
            assert owners(side("source", **{names[0]: list(map(ours, range(40)))}), other) == list(range(40))


def test_spellings_that_tell_ids_apart_are_kept():
    assert owners(side("a", id=["7", "007", "8"]), side("b", id=["007", "9", "8"], owner=[*"abc"])) == [None, "a", "c"]
    assert owners(side("a", id=["007", "042"]), side("b", id=["7", "042"], owner=[*"ab"])) == [None, "b"]
    assert owners(side("a", id=["a", "b"]), side("b", id=["A", "b"], owner=[*"xy"])) == [None, "y"]


def test_a_repeated_id_is_refused_unless_its_lines_agree():
    items = side("source", id=[*"abcde"])
    assert owners(items, side("labels", id=[*"bbacdezz"], owner=[*"BBACDE12"])) == [*"ABCDE"]
    for ids, lines in ("bbacde", "BXACDE"), ("bbacd", "BBACD"):
        with pytest.raises(InputError, match="'b' occurs twice"):
            join(items, side("labels", id=[*ids], owner=[*lines]))


def test_parts_take_their_documents_line():
    assert owners(side("source", doc_id=[*"aabbcc"]), side("labels", doc_id=[*"cab"], owner=[*"CAB"])) == [*"AABBCC"]


ORDER = np.random.default_rng(0).permutation(40)


@pytest.mark.parametrize(
    ("ours", "theirs", "cause", "remedy"),
    [
        ({"id": range(40)}, {"doc_id": ORDER}, "Cannot tell whether", "id=doc_id"),
        ({"id": range(40)}, {"column_1": ORDER}, "Cannot tell whether", "id=column_1"),
        ({"index": range(40)}, {"index": ORDER}, "Cannot tell whether", "index"),
        (
            {"id": range(40), "text": [f"t{n}" for n in range(40)]},
            {"id": range(40), "text": [f"t{n}" for n in ORDER]},
            "disagree in column text",
            "text",
        ),
        ({"id": range(40)}, {"id": range(1, 41)}, "from 0 on one side", None),
        ({"kind": np.arange(40) % 4}, {"kind": ORDER % 4}, "disagree in column kind", None),
        ({"id": [f"a{n}" for n in range(40)]}, {"id": [f"b{n}" for n in ORDER]}, "no id in common", None),
        ({"id": 10**17 + np.arange(40)}, {"id": 1e17 + ORDER}, "--id-column", None),
        ({"x": np.zeros(40)}, {"row": ORDER + 1}, "go from 0 to 39", None),
    ],
)
def test_doubt_is_refused_and_its_remedy_works(ours, theirs, cause, remedy):
    items, other = side("source", **ours), side("labels", **theirs, owner=ORDER)
    with pytest.raises(InputError, match=cause):
        join(items, other)
    if remedy:
        assert owners(items, other, id_column=remedy) == list(range(40))
    if "row" not in theirs:
        assert owners(items, other, id_column="row") == ORDER.tolist()


def test_position_is_used_where_there_is_no_id():
    for theirs in {"id": ORDER}, {"class_id": ORDER % 3}, {"row": np.sort(ORDER) * 3}, {"score": ORDER / 7}:
        items = side("source", score=np.arange(40) / 7, class_id=np.arange(40) % 5)
        assert owners(items, side("labels", **theirs, owner=ORDER)) == ORDER.tolist()


def test_the_id_column_is_distinct_and_whole():
    columns = side(
        "", class_id=[1, 1, 2], heat_id=[0.5, 1.5, 2], gap_id=["a", None, "b"], doc_id=[*"xyz"], name=[*"pqr"]
    ).columns
    assert [choose_id_column(columns, asked, None) for asked in (None, "NAME", "row")] == ["doc_id", "name", None]
    for asked, cause in ("class_id", "'1' occurs twice"), ("gap_id", "row 1 has no id"), ("typo", "It has: class_id"):
        with pytest.raises(InputError, match=cause):
            choose_id_column(columns, asked, None)


def test_one_id_is_found_in_any_spelling():
    assert [find_id(np.array([5, 1207]), wanted) for wanted in ("1207", 1207.0, "05", "x")] == [1, 1, 0, -1]
    assert [find_id(objects(["7", "007", "a"]), wanted) for wanted in ("007", 7, "A")] == [1, 0, -1]
