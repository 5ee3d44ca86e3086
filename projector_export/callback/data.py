"""The callback's data, read once. So every epoch sees the same items in the same order, however they are shuffled."""

import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import keras
import numpy as np

from ..core.classes import Classes
from ..core.columns import Columns
from ..core.errors import InputError
from ..core.vectors import Array, ArrayVectors, Rows
from ..run import fingerprints
from ..sources.arrays import library_of
from ..sources.labels import read_labels
from ..sources.request import Request
from ..sources.tf_data import is_shuffled

MAX_ITEMS = 1_000_000
MAX_BYTES = 20_000_000_000
_BATCH = 256
_BY_POSITION = ("labels", "images", "coordinates")


@dataclass(frozen=True)
class _OnDisk:
    offset: int


class FrozenData:
    """`labels` are the targets that are classes. `order` puts the items of `batches` in the run's order."""

    def __init__(self, data: Any, model: Any, options: Mapping[str, Any]) -> None:
        self.order: Rows | slice = slice(None)
        self._batches: list[Any] = []
        if _is_stream(data):
            self._read_stream(data, options)
            return
        inputs, targets = _split(data, model)
        inputs = _mapped(_as_array, inputs)
        sizes = {part.shape[0] if part.shape else 0 for part in keras.tree.flatten(inputs)}
        self.labels = _class_columns(targets)
        if len(sizes := sizes | set(map(len, self.labels.values()))) != 1 or min(sizes) < 2:
            raise InputError(
                f"The callback's data has {' and '.join(map(str, sorted(sizes))) or 0} items. "
                "Give inputs, or (inputs, targets), with the same number of items, and at least two."
            )
        self.size: int = min(sizes)
        self._batches = [_mapped(lambda part, n=n: part[n : n + _BATCH], inputs) for n in range(0, self.size, _BATCH)]

    def batches(self) -> Iterator[Any]:
        return (_mapped(self._fetched, batch) for batch in self._batches)

    def _read_stream(self, data: Any, options: Mapping[str, Any]) -> None:
        given = next((name for name in _BY_POSITION if options.get(name) is not None), None)
        if given and _declares_shuffling(data):
            raise _shuffled_error(given)
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.size, marks, targets = 0, [], []
        for inputs, classes in _passing(data):
            marks.append(_marks(inputs))
            targets.append(classes)
            self._batches.append(_mapped(self._stored, inputs))
            self.size += len(marks[-1])
            if self.size > MAX_ITEMS or self._file.tell() > MAX_BYTES:
                raise _too_long_error()
        if self.size < 2:
            raise InputError(f"The callback's data gave {self.size} items. Give two or more, and no used-up iterator.")
        names = [name for name in targets[0] if all(name in part for part in targets)]
        self.labels = {name: np.concatenate([part[name] for part in targets]) for name in names}
        if given:
            is_repeatable = not isinstance(data, Iterator)
            if (is_repeatable and not _repeats(data, marks, targets)) or self._belies(options):
                raise _shuffled_error(given)
        elif _declares_shuffling(data):
            # An order that depends on the items alone, so that a resumed training gives each the same row.
            self.order = np.argsort(np.concatenate(marks), kind="stable")
            self.labels = {name: column[self.order] for name, column in self.labels.items()}

    def _belies(self, options: Mapping[str, Any]) -> bool:
        """Whether the labels are the targets in another order, as after a shuffle that is the same on every pass."""
        if options.get("labels") is None or not self.labels:
            return False
        given = read_labels(options["labels"], self.size, Request(quiet=True))
        agree = [
            len(np.unique(ours.codes * self.size + theirs.codes)) == len(ours.values)
            for ours in map(Classes.of, self.labels.values())
            for theirs in map(Classes.of, given.values())
            if np.array_equal(np.bincount(ours.codes), np.bincount(theirs.codes))
        ]
        return bool(agree) and not any(agree)

    def _stored(self, part: Any) -> Any:
        """A few thousand photographs would fill the memory that the training needs."""
        if not isinstance(part, np.ndarray) or part.dtype.kind not in "buif":
            return part
        place = _OnDisk(self._file.tell())
        try:
            np.save(self._file, part)
        except OSError as error:
            raise InputError(
                f"The callback's data does not fit in {tempfile.gettempdir()}. Give fewer items, or set TMPDIR."
            ) from error
        return place

    def _fetched(self, part: Any) -> Any:
        if not isinstance(part, _OnDisk):
            return part
        self._file.seek(part.offset)
        return np.load(self._file, allow_pickle=False)


def _mapped(function: Any, structure: Any) -> Any:
    return keras.tree.map_structure(function, structure)


def _is_stream(data: Any) -> bool:
    is_array = hasattr(data, "shape") or isinstance(data, list | tuple | Mapping | str)
    return not is_array and isinstance(data, keras.utils.PyDataset | Iterable)


def _split(data: Any, model: Any) -> tuple[Any, Any]:
    """Inputs and targets. A tuple with one array for each of the model's inputs is the inputs alone."""
    if not isinstance(data, tuple) or not 1 <= len(data) <= 3:
        return data, None
    is_inputs = 1 < len(data) == len(getattr(model, "inputs", None) or ()) and not keras.tree.is_nested(data[0])
    return (data, None) if is_inputs else keras.utils.unpack_x_y_sample_weight(data)[:2]


def _as_array(part: Any) -> Any:
    """NumPy's form, of all but ragged and sparse tensors."""
    if library_of(part) == "torch":
        return keras.ops.convert_to_numpy(part.detach().cpu())
    if library_of(part) == "scipy":
        return part.tocsr()
    return part if any(kind in type(part).__name__ for kind in ("Ragged", "Sparse")) else np.asarray(part)


def _passing(data: Any) -> Iterator[tuple[Any, Columns]]:
    """One pass: each batch's inputs and classes."""
    if isinstance(data, keras.utils.PyDataset):
        if (count := data.num_batches) is None:
            raise _too_long_error()
        data = map(data.__getitem__, range(count))
    elif hasattr(data, "cardinality") and data.cardinality() == -1:
        raise _too_long_error()
    for batch in data:
        # A DataLoader makes a list of what was a tuple.
        inputs, targets = (*batch, None)[:2] if isinstance(batch, list | tuple) else (batch, None)
        inputs = _mapped(_as_array, inputs)
        if not all(len(part.shape) for part in keras.tree.flatten(inputs)):
            raise InputError("The callback's data gives single values. Give batches, as fit takes.")
        yield inputs, _class_columns(targets)


def _class_columns(targets: Any) -> Columns:
    """The targets that are one value an item, or one-hot."""
    if isinstance(targets, list | tuple) and len(targets) and hasattr(targets[0], "__len__") and np.ndim(targets[0]):
        targets = {f"label_{number}": part for number, part in enumerate(targets, 1)}
    columns = {}
    for name, part in (
        {} if targets is None else targets if isinstance(targets, Mapping) else {"label": targets}
    ).items():
        values = _as_array(part)
        if not isinstance(values, np.ndarray):
            continue
        if values.ndim == 1 or values.shape[1:] == (1,):
            is_text = values.dtype.kind in "OS" and isinstance(values.flat[0], bytes)
            columns[name] = (
                np.char.decode(values.ravel().astype(bytes), errors="replace") if is_text else values.ravel()
            )
        elif values.ndim == 2 and values.dtype.kind in "buif" and ((values > 0.5).sum(axis=1) == 1).all():
            columns[name] = values.argmax(axis=1)
    return columns


def _marks(inputs: Any) -> Array:
    """A hash of each item of a batch."""
    parts = keras.tree.flatten(inputs)
    marks = np.zeros(parts[0].shape[0], np.uint64)
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "buif":
            marks = 3 * marks + fingerprints.of_vectors(ArrayVectors(part))
        elif isinstance(part, np.ndarray) or hasattr(part, "to_list"):
            cells = part.tolist() if isinstance(part, np.ndarray) else part.to_list()
            marks = 3 * marks + fingerprints.of_texts(map(repr, cells))
    return marks


def _declares_shuffling(data: Any) -> bool:
    if is_shuffled(data):
        return True
    samplers = (getattr(data, "sampler", None), getattr(getattr(data, "batch_sampler", None), "sampler", None))
    return any("Random" in type(sampler).__name__ for sampler in samplers) or getattr(data, "shuffle", None) is True


def _repeats(data: Any, marks: list[Array], targets: list[Columns]) -> bool:
    """Whether a second pass has the same order. Inputs that are augmented at random leave it to the targets."""
    same_inputs = True
    same_targets = any(len(set(column.tolist())) > 1 for part in targets for column in part.values())
    for batch, earlier, classes in zip_longest(_passing(data), marks, targets):
        if batch is None or earlier is None:
            return False
        same_inputs = same_inputs and np.array_equal(_marks(batch[0]), earlier)
        same_targets = same_targets and all(np.array_equal(batch[1].get(name, ()), classes[name]) for name in classes)
    return same_inputs or same_targets


def _shuffled_error(option: str) -> InputError:
    return InputError(
        f"The callback's data comes in a shuffled order, so {option}= would land on other items. Give data that is not "
        f"shuffled, or leave {option}= out: batches of (inputs, targets) are labelled by their targets."
    )


def _too_long_error() -> InputError:
    return InputError(
        f"The callback's data has no end, or more than {MAX_ITEMS:,} items or {MAX_BYTES // 10**9} GB. "
        "Give a part of it, as with dataset.take(100)."
    )
