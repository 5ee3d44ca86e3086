"""Know an item again in a later export, or say that it cannot be known.

An id decides, unless it may have been given anew: a row number, or a counter. Then what the item holds decides.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from ..core.columns import objects
from ..core.ids import choose_id_column, shared_codes
from ..core.vectors import Array, Rows
from .fingerprints import of_texts

if TYPE_CHECKING:
    from .run import Run

# Lists of plain values with one entry an item, by name.
Marks = dict[str, list[Any]]

_WITNESSES = 200
_SAMPLE = 1000
_SKETCH = 4
_DIGITS = re.compile(r"\d{1,18}")
# Hashing a whole run would otherwise be repeated for every keystroke.
_MEMOS: "WeakKeyDictionary[Run, dict[str, Any]]" = WeakKeyDictionary()


def describe_export(run: "Run") -> dict[str, Any]:
    """What a later export is checked against, to see whether its ids still mean the same."""
    return {
        **_columns(run),
        "rows": run.total_rows,
        "counts_rows": _counts_rows(run, _id_column(run)),
        "order": _order(run, run.class_column),
        "witnesses": describe_items(run, np.sort(np.random.default_rng(0).permutation(len(run.rows))[:_WITNESSES])),
    }


def describe_items(run: "Run", points: Rows) -> Marks:
    columns = _columns(run)
    marks = {"rows": run.rows[points].tolist()}
    if columns["id"] is not None:
        marks["ids"] = run.labels[columns["id"]][points].tolist()
        if run.class_column is not None:
            marks["classes"] = list(map(str, run.labels[run.class_column][points].tolist()))
    for kind in ("vectors", "texts"):
        if (tokens := _tokens(run, kind, columns)) is not None:
            marks[kind] = tokens[points].tolist()
    if "vectors" not in marks:
        marks["sketches"] = np.abs(run.reduced[points, :_SKETCH]).tolist()
    return marks


def find(run: "Run", version: str, export: dict[str, Any], items: Marks) -> Rows:
    """The point that each item of the export `version` has in `run`, or -1."""
    if version == run.version:
        return _lines(items["rows"], run.rows)
    if "ids" in items and (ids := _lasting_ids(run, export)) is not None:
        return _lines(items["ids"], ids)
    return _by_content(run, export, items)


def _lines(values: list[Any], column: Array) -> Rows:
    return shared_codes(objects(values), column).first_lines()


def _by_content(run: "Run", export: dict[str, Any], items: Marks) -> Rows:
    points = np.full(len(items["rows"]), -1)
    for kind in ("vectors", "texts"):
        if kind in items and (tokens := _tokens(run, kind, export)) is not None:
            points = np.where(points >= 0, points, _lines(items[kind], tokens))
    if "sketches" in items and export["rows"] == run.total_rows:
        # A format 1 run has no fingerprints. The same source gives the same components again, up to their signs.
        same_row, sketches = _lines(items["rows"], run.rows), np.array(items["sketches"])
        now = np.abs(run.reduced[same_row, :_SKETCH])
        if now.shape == sketches.shape:
            are_same = np.abs(now - sketches).max(axis=1) <= 1e-4 * run.reduced[:, 0].std()
            points = np.where((points < 0) & are_same, same_row, points)
    return points


def _lasting_ids(run: "Run", export: dict[str, Any]) -> Array | None:
    """The run's ids, if they name the items that they named in the earlier export."""
    column = _id_column(run)
    if column is None:
        return None
    ids, witnesses = run.labels[column], export["witnesses"]
    by_id, by_content = _lines(witnesses["ids"], ids), _by_content(run, export, witnesses)
    if _numbers(ids) is None:
        return ids
    if ((by_content >= 0) & (by_content != by_id)).any():
        return None
    if export["counts_rows"] and _counts_rows(run, column):
        # Only another model's vectors for the very same sequence of classes vouch for a counter.
        is_same_order = export["order"] is not None and export["order"] == _order(run, export["class"])
        has_texts = export["text"] in run.labels
        return ids if is_same_order and not has_texts and (by_content < 0).all() else None
    found = by_id >= 0
    if (by_content < 0).all() and export["class"] in run.labels and found.any():
        classes = list(map(str, run.labels[export["class"]][by_id[found]].tolist()))
        if export["text"] in run.labels or np.mean(objects(classes) == objects(witnesses["classes"])[found]) < 0.8:
            return None
    return ids


def _id_column(run: "Run") -> str | None:
    return choose_id_column(run.labels, None, None) if run.format_version == 1 else run.id_column


def _numbers(ids: Array) -> Array | None:
    """The number in each of a sample of ids, if they differ in nothing else: 17, `row-17`, `img_0017.png`."""
    texts = [str(value).removesuffix(".0") for value in ids[:: -(-len(ids) // _SAMPLE)].tolist()]
    if len({_DIGITS.sub("", text) for text in texts}) > max(len(texts) // 4, 1):
        return None
    return np.array([int(["0", *_DIGITS.findall(text)][-1]) for text in texts])


def _counts_rows(run: "Run", column: str | None) -> bool:
    if column is None or (numbers := _numbers(run.labels[column])) is None:
        return False
    return not np.ptp(numbers - run.rows[:: -(-len(run.rows) // _SAMPLE)])


def _order(run: "Run", column: str | None) -> int | None:
    """A hash of the classes in their order, if that is too irregular for other rows to share it."""
    if column is None or column not in run.labels:
        return None
    classes = list(map(str, run.labels[column].tolist()))
    steps = set(pairwise(classes))
    changes = sum(a != b for a, b in pairwise(classes))
    is_irregular = changes > len(classes) / 4 and len(steps) > 1.4 * len(set(classes))
    return int(of_texts([repr((classes, run.rows.tolist()))])[0]) if is_irregular else None


def _columns(run: "Run") -> dict[str, Any]:
    """The label columns that tell items apart: by id, by text, and those that may differ between copies."""
    memo = _MEMOS.setdefault(run, {})
    if "columns" not in memo:
        id_column = _id_column(run)
        given = {
            name: column[:: -(-len(column) // _SAMPLE)].tolist()
            for name, column in run.labels.items()
            if name != id_column and name not in run.derived and not name.startswith("correct")
        }
        lengths = {
            name: sum(map(len, words))
            for name, sample in given.items()
            if 2 * len(words := {_DIGITS.sub("", cell) for cell in sample if isinstance(cell, str)}) > len(sample)
        }
        memo["columns"] = {
            "id": id_column,
            "class": run.class_column,
            "text": max(lengths, key=lengths.__getitem__, default=None),
            "others": [
                name for name, sample in given.items() if name in lengths or 2 * len(set(sample)) <= len(sample)
            ],
        }
    return memo["columns"]


def _tokens(run: "Run", kind: str, columns: dict[str, Any]) -> Array | None:
    """A number for each item that no other item has, from its vector or its text.

    A copy's number depends on its labels and on how many copies there are. So once the copy that was
    marked to drop is gone from the source, the mark does not pass to the one that was kept.
    """
    memo, key = _MEMOS.setdefault(run, {}), repr((kind, columns["text"], columns["others"]))
    if key in memo:
        return memo[key]
    if kind == "vectors" and "fingerprint" in run.items:
        tokens = run.items["fingerprint"].copy()
    elif kind == "texts" and columns["text"] in run.labels:
        tokens = of_texts(map(str, run.labels[columns["text"]].tolist())).copy()
    else:
        return None
    _, group, sizes = np.unique(tokens, return_inverse=True, return_counts=True)
    copies = np.flatnonzero(sizes[group] > 1)
    cells = [run.labels[name][copies].tolist() for name in columns["others"] if name in run.labels]
    alike = [repr(list(map(str, values))) for values in zip(tokens[copies].tolist(), *cells, strict=True)]
    total, seen = Counter(alike), Counter[str]()

    def numbered(text: str) -> str:
        seen[text] += 1
        return f"{text} {seen[text]} of {total[text]}"

    tokens[copies] = of_texts(map(numbered, alike))
    return memo.setdefault(key, tokens.view(np.int64))
