"""What a user decided about items: a journal of edits in the run's folder, which outlives each export."""

import secrets
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.classes import CORRECTED, Classes
from ..core.columns import Columns, objects
from ..core.errors import InputError
from ..core.vectors import Array, Rows
from . import journal, recognition

if TYPE_CHECKING:
    from .run import Run

ACTIONS = ("accept", "relabel", "confirm", "drop", "clear")
MAX_LABEL_LENGTH = 1000


@dataclass(frozen=True, eq=False)
class Corrections:
    """The corrections in force. Arrays have one entry for each point."""

    # "relabel", "confirm", "drop", or None.
    actions: Array
    # The label after correction: the given one, unless it was changed.
    labels: Array
    # Corrections that are kept for items which this export lacks, or cannot recognise.
    unplaced: int
    # What they add to the run's table. Empty while there are none.
    columns: Columns


def corrected_name(run: "Run") -> str:
    """The column of corrected labels. A run that was exported from it goes on correcting the same column."""
    return CORRECTED + (run.class_column or "label").removeprefix(CORRECTED)


def record(run: "Run", points: Sequence[int] | Rows, action: str, label: object = None) -> str:
    """Save one edit of the given points, and return its name, for `undo`."""
    if action not in ACTIONS:
        raise InputError(f"The action is {action!r}. Give one of: {', '.join(ACTIONS)}.")
    chosen = np.asarray(points)
    if not chosen.size or chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= len(run.rows):
        raise InputError(f"Choose at least one item, as whole numbers from 0 to {len(run.rows) - 1}.")
    chosen = np.unique(chosen)
    given = _given_labels(run)[chosen]
    if action == "accept":
        labels = _suggestions(run, chosen)
    else:
        labels = [_as_class(run, label)] * len(chosen) if action == "relabel" else _plain(given)
    edit: dict[str, Any] = {
        "edit": secrets.token_hex(8),
        "version": run.version,
        "action": "relabel" if action == "accept" else action,
        "column": corrected_name(run),
        "given": _plain(given),
        "labels": labels,
        "items": recognition.describe_items(run, chosen),
    }
    is_described = any(entry.get("export") == run.version for entry in journal.read(run.path))
    export = [] if is_described else [{"export": run.version, **recognition.describe_export(run)}]
    journal.append(run.path, [*export, edit])
    return edit["edit"]


def undo(run: "Run", edit: str) -> None:
    _switch(run, edit, undone=True)


def redo(run: "Run", edit: str) -> None:
    _switch(run, edit, undone=False)


def revision(run: "Run") -> str:
    """It changes with every edit."""
    return journal.revision(run.path)


def obstacle(run: "Run") -> str | None:
    """Why no edit can be saved, if none can."""
    return journal.obstacle(run.path)


def read(run: "Run") -> Corrections:
    entries = journal.read(run.path)
    try:
        return _replay(run, entries)
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise journal.damaged_error(run.path, "an entry is incomplete") from error


def _replay(run: "Run", entries: list[dict[str, Any]]) -> Corrections:
    undone = {entry["about"]: entry["undone"] for entry in entries if "about" in entry}
    edits = [entry for entry in entries if "edit" in entry and not undone.get(entry["edit"])]
    places = _places(run, edits, {entry["export"]: entry for entry in entries if "export" in entry})
    given = _given_labels(run)
    actions, labels = np.full(len(given), None), given.astype(object)
    aside = {}
    for edit in edits:
        points, action = places[edit["edit"]], edit["action"]
        placed = (points >= 0) & _is_about_this_column(run, edit, given[points])
        actions[points[placed]] = None if action == "clear" else action
        is_labelling = action in ("relabel", "confirm")
        labels[points[placed]] = objects(edit["labels"])[placed] if is_labelling else given[points[placed]]
        for row in np.array(edit["items"]["rows"])[~placed].tolist():
            aside[edit["version"], row] = action != "clear"
    if given.dtype != object and all(type(label) is type(given[0].item()) for label in labels[actions.astype(bool)]):
        with suppress(OverflowError):
            labels = labels.astype(np.int64 if given.dtype.kind in "iu" else given.dtype)
    # A table that came back as labels has these columns already, and they must not go stale.
    shown = actions.astype(bool).any() or corrected_name(run) in run.labels
    columns = {corrected_name(run): labels, "correction": actions} if shown else {}
    return Corrections(actions, labels, sum(aside.values()), columns)


def _places(run: "Run", edits: list[dict[str, Any]], exports: dict[str, dict[str, Any]]) -> dict[str, Rows]:
    """Each edit's items as points of this run, or -1. The edits of one export are looked up together."""
    by_version = defaultdict(list)
    for edit in edits:
        by_version[edit["version"]].append(edit)
    places: dict[str, Rows] = {}
    for version, group in by_version.items():
        items = {mark: [value for edit in group for value in edit["items"][mark]] for mark in group[0]["items"]}
        ends = np.cumsum([len(edit["items"]["rows"]) for edit in group])
        points = np.split(recognition.find(run, version, exports[version], items), ends[:-1])
        places.update(zip((edit["edit"] for edit in group), points, strict=True))
    return places


def _is_about_this_column(run: "Run", edit: dict[str, Any], given: Array) -> Array | bool:
    """A correction of `intent` says nothing of `language`. A renamed column shows itself by its values."""
    if edit["action"] == "drop" or edit["column"] == corrected_name(run):
        return True
    if edit["column"].removeprefix(CORRECTED) in run.labels:
        return False
    return np.array([now in then for now, *then in zip(_plain(given), edit["given"], edit["labels"], strict=True)])


def _switch(run: "Run", edit: str, *, undone: bool) -> None:
    if not any(entry["edit"] == edit for entry in journal.read(run.path) if "edit" in entry):
        raise InputError(f"The run {run.name} has no edit {edit!r}. Reload it to see its corrections.")
    journal.append(run.path, [{"about": edit, "undone": undone}], even_if_full=True)


def _given_labels(run: "Run") -> Array:
    return np.full(len(run.rows), None) if run.class_column is None else run.labels[run.class_column]


def _plain(labels: Array) -> list[Any]:
    return [label if label == label else None for label in labels.tolist()]


def _suggestions(run: "Run", points: Rows) -> list[Any]:
    if "neighbors_label" not in run.derived:
        raise InputError(f"The run {run.name} suggests no labels: that takes a class column and layouts. Type one.")
    labels = _plain(run.derived["neighbors_label"][points])
    classes = Classes.of(_given_labels(run))
    known = set(classes.values[classes.is_label].tolist())
    if lacking := [row for row, label in zip(run.rows[points], labels, strict=True) if label not in known]:
        raise InputError(f"Row {lacking[0]} has no suggested label, as none of its neighbours has one. Type one.")
    return labels


def _as_class(run: "Run", label: object) -> object:
    """A typed label as a value of the class column: "7" is the class 7 where the classes are numbers."""
    text = str(label).strip()
    if label is None or not 0 < len(text) <= MAX_LABEL_LENGTH:
        raise InputError(f"Give a label of 1 to {MAX_LABEL_LENGTH:,} characters.")
    given = _given_labels(run)
    classes = {str(value): value for value in set(_plain(given)) - {None}}
    for spelling in (str(label), text, text.capitalize() if given.dtype == bool else text):
        if spelling in classes:
            return classes[spelling]
    kinds = set(map(type, classes.values()))
    with suppress(ValueError):
        if kinds == {int} and str(int(text)) == text:
            return int(text)
        if kinds == {float} and np.isfinite(float(text)):
            return float(text)
    return text
