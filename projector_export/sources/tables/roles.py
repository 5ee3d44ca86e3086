"""Which columns of a table are the vectors, the labels and the pictures. One rule serves every container."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import pyarrow as pa

from ...core.columns import objects
from ...core.errors import InputError
from ...core.ids import plain_name
from ...core.messages import NoSuchColumnError, empty_error, excerpt, listed
from ...core.prose import prose_columns
from ...core.recipe import Recipe
from ..images.files import is_picture_bytes
from ..request import Request
from .features import MANY_FEATURES, feature_columns, is_series
from .names import DEFAULT_STEMS, hints_at_vectors, is_class_name, is_embedding_name, is_tokens_name, stem_of
from .numbers import is_number_type, is_text_type, is_whole
from .table import Roles, Table
from .vector_cells import VectorCells, is_bytes_type, vector_cells

# A list this short, beside an embedding, is a place or a box.
_SHORT_LIST = 4
# Longer lists of whole numbers are token ids or pixels, and no use as labels.
_LONGEST_LABEL_LIST = 32
_MAX_COUNTS_BESIDE_PROSE = 8


def assign_roles(table: Table, request: Request) -> Roles:
    """Decide, and report the decision. A table of texts or pictures has no vectors."""
    names, origin = list(table.types), table.origin
    if table.is_empty:
        raise empty_error(origin, "it has no rows")
    kept_out = set(_select(request.label_columns, names, "--label-columns", origin))
    chosen = _as_fitted(table, _select(request.vector_columns, names, "--vector-columns", origin), request)
    given = {name for name in names if plain_name(name) in request.id_names} if request.id_names else set()
    excluded = kept_out | given | ({*table.index} - {*chosen})
    candidates = [name for name in chosen or names if name not in excluded]
    pictures = _picture_columns(table)
    cells = _cells(table, [name for name in names if name not in pictures and name not in kept_out], chosen)
    if chosen:
        _require_vectors(table, vectors := candidates, cells)
    else:
        vectors = [] if request.embeds else _guess(table, candidates, cells, bool(pictures), request)
    taken = {*vectors, *pictures}
    labels = [name for name in names if name not in taken and _can_label(table, name, cells.get(name))]
    unused = sorted({*names} - {*vectors, *labels, *pictures[:1]})
    other_option = "--text" if len(vectors) == 1 and vectors[0] not in cells else "--label-columns"
    if vectors:
        request.report(
            f"Columns of {origin}: vectors from {listed(vectors, 6)}; "
            + (f"thumbnails from {listed(pictures[:1])}; " if pictures else "")
            + f"labels from {listed(labels, 20) or 'none'}"
            + (f"; not used: {listed(unused)}." if unused else ".")
            + ("" if chosen or not labels else f" Change this with --vector-columns or {other_option}.")
        )
    return Roles(vectors, labels, cells.get(vectors[0]) if vectors else None, next(iter(pictures), None))


def label_names(table: Table) -> list[str]:
    """Every column but those that hold vectors, pictures or bytes."""
    pictures = _picture_columns(table)
    names = [name for name in table.types if name not in pictures]
    cells = _cells(table, names, [])
    return [name for name in names if _can_label(table, name, cells.get(name))]


def _cells(table: Table, names: list[str], chosen: list[str]) -> dict[str, VectorCells]:
    others = [name for name in names if not is_number_type(table.types[name])]
    found = {
        name: vector_cells(sample, expected=chosen == [name] or hints_at_vectors(name))
        for name, sample in table.filled(others).items()
    }
    return {name: cells for name, cells in found.items() if cells}


def _picture_columns(table: Table) -> list[str]:
    names = [name for name, kind in table.types.items() if is_bytes_type(kind)]
    return [name for name, cells in table.filled(names).items() if len(cells) and is_picture_bytes(cells[0].as_py())]


def _can_label(table: Table, name: str, cells: VectorCells | None) -> bool:
    if cells is None:
        return not is_bytes_type(table.types[name])
    is_short = cells.width <= _LONGEST_LABEL_LIST or is_class_name(name)
    return cells.is_whole and is_short and not (is_embedding_name(name) or is_tokens_name(name))


def _select(wanted: str | Sequence[str] | None, names: list[str], option: str, origin: object) -> list[str]:
    known = set(names)
    if isinstance(wanted, str):
        wanted = [wanted] if wanted in known else wanted.split(",")
    selected: list[str] = []
    for item in map(str, [] if wanted is None else wanted):
        first, _, last = item.strip().partition(":")
        if item in known:
            matches = [item]
        elif first in known and last in known:
            matches = names[names.index(first) : names.index(last) + 1]
        else:
            matches = [name for name in names if fnmatchcase(name.lower(), item.strip().lower())]
        if not matches:
            raise _missing_error(origin, item, f" for {option}", names)
        selected += matches
    return list(dict.fromkeys(selected))


def _missing_error(origin: object, name: str, purpose: str, names: list[str]) -> InputError:
    error = NoSuchColumnError(f"{origin} has no column {excerpt(name)}{purpose}. It has {listed(names, 20)}.")
    error.column = name
    return error


def _as_fitted(table: Table, chosen: list[str], request: Request) -> list[str]:
    """The columns of an earlier source, in its order, unless the user names others."""
    recipe = request.recipe or Recipe()
    fitted = recipe.feature_names or ([recipe.vector_column] if recipe.vector_column else [])
    missing = [name for name in fitted if name not in table.types]
    if chosen or not missing:
        return fitted if not chosen or set(chosen) == set(fitted) else chosen
    # A lone column, or columns that never had names, can only go by position.
    if len(table.types) == 1 or (len(missing) == len(fitted) > 1 and set(map(stem_of, fitted)) <= DEFAULT_STEMS):
        return []
    raise _missing_error(table.origin, missing[0], ", to which the earlier run or PCA was fitted", list(table.types))


def _require_vectors(table: Table, names: list[str], cells: dict[str, VectorCells]) -> None:
    if not names or (len(names) > 1 and cells.keys() & names):
        raise InputError(
            f"The vectors in {table.origin} are one column of lists, or columns of numbers, and --vector-columns "
            f"leaves {listed(names) or 'none'}. The columns are {listed(list(table.types), 20)}."
        )
    for name in names:
        kind = table.types[name]
        if not (name in cells or is_number_type(kind) or is_text_type(kind) or pa.types.is_boolean(kind)):
            raise _unreadable_error(table, name)


def _unreadable_error(table: Table, name: str) -> InputError:
    cells = table.filled([name])[name]
    return InputError(
        f"Cannot read vectors from column {excerpt(name)} of {table.origin}, which "
        f"{f'holds {excerpt(cells[0].as_py())}' if len(cells) else 'is empty'}. Save each as a list of numbers; "
        "or, if the vectors are other columns, name those with --vector-columns or this one with --label-columns."
    )


def _guess(
    table: Table, names: list[str], cells: dict[str, VectorCells], has_pictures: bool, request: Request
) -> list[str]:
    lists = {name: cells[name] for name in names if name in cells and cells[name].width != 1}
    lists = {name: found for name, found in lists.items() if found.width or found.is_sparse}
    named = [name for name in lists if hints_at_vectors(name) and not (lists[name].is_whole and is_tokens_name(name))]
    if not named:
        for name in names:
            if name not in lists and _should_hold_vectors(table, name):
                raise _unreadable_error(table, name)
    measured = [name for name, found in lists.items() if not found.is_whole]
    # Other lists of whole numbers are token ids, masks or several classes.
    counts = [n for n, found in lists.items() if not (found.is_ragged or is_tokens_name(n) or is_class_name(n))]
    long = [name for name in measured if not 0 < lists[name].width <= _SHORT_LIST]
    candidates = [name for name in lists if name in named or name in long] or measured or counts
    features = feature_columns(table, names, is_shard=not request.eager)
    if not candidates:
        has_text = request.text or (request.recipe and request.recipe.model)
        return (
            []
            if (has_text and len(features) < MANY_FEATURES) or _describe_items(table, names, features, has_pictures)
            else features
        )
    first = lists[candidates[0]]
    room = max(first.width, MANY_FEATURES if named else 0)
    if len(candidates) == 1 and (len(features) <= room or (named and not is_series(features))):
        return candidates
    if not (named or measured) and len(features) > room:
        return features
    choices = [f"{name} (lists of {lists[name].width:,})" for name in candidates]
    choices += [f"{features[0]}:{features[-1]}"] if len(features) > max(room, 1) else []
    raise InputError(f"{table.origin} holds several sets of vectors. Choose with --vector-columns: {listed(choices)}.")


def _should_hold_vectors(table: Table, name: str) -> bool:
    """Whether a column is named like an embedding. Under a weaker name, so must its cells look."""
    kind = table.types[name]
    if not hints_at_vectors(name) or (is_number_type(kind) and not is_embedding_name(name)):
        return False
    cells = table.filled([name])[name][:20].to_pylist()
    if is_number_type(kind):
        return not any(cell == cell for cell in cells) and not name[-1].isdigit()
    if is_embedding_name(name.partition(".")[0]) or is_embedding_name(name) or is_bytes_type(kind):
        return not name[-1].isdigit() or len(str(cells[:1])) > 40
    texts = [text for text in map(str, cells) if len(text) > 40 and not text.startswith("http")]
    return any(sum(map(str.isdigit, text)) > len(text) / 3 or (" " not in text and len(text) > 80) for text in texts)


def _describe_items(table: Table, names: list[str], features: list[str], has_pictures: bool) -> bool:
    """Whether the numbers are a rating or a few counts beside prose or pictures, and so no vectors."""
    if len(features) > _MAX_COUNTS_BESIDE_PROSE or is_series(features) or {"x", "y"} <= set(map(str.lower, features)):
        return False
    texts = table.filled([name for name in names if is_text_type(table.types[name])])
    if not (has_pictures or prose_columns({name: objects(cells.to_pylist()) for name, cells in texts.items()})):
        return False
    return len(features) <= 2 or all(map(is_whole, table.values(features).values()))
