"""An array that stays in its file. Mapping the file would kill the process if it were cut short meanwhile."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..core.errors import InputError
from ..core.vectors import Array, Rows
from .files import reading
from .limits import require_loadable

# Reading past this many unwanted bytes costs about as much as one more call.
_GAP_BYTES = 1 << 14


@dataclass(frozen=True)
class FileArray:
    """Indexing it by a slice or by ascending rows reads them."""

    path: Path
    offset: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    fortran_order: bool = False

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        require_loadable(self.path, math.prod(self.shape) * self.dtype.itemsize)
        values = np.empty(math.prod(self.shape), self.dtype)
        with reading(self.path, "an array"), self.path.open("rb") as file:
            self._fill(file, 0, values)
        return np.asarray(values.reshape(self.shape, order="F" if self.fortran_order else "C"), dtype)

    def __getitem__(self, rows: slice | Rows) -> Array:
        with reading(self.path, "an array"), self.path.open("rb") as file:
            if isinstance(rows, slice):
                return self._span(file, *rows.indices(len(self))[:2])
            width = math.prod(self.shape[1:])
            # In Fortran's order the rows are interleaved, and each span costs a call for every feature.
            stride = self.dtype.itemsize * (1 if self.fortran_order else width)
            far = np.diff(rows) * stride > _GAP_BYTES + stride
            too_long = np.diff(rows // max(1, (1 << 22) // width)) > 0
            runs = np.split(rows, np.flatnonzero(far | too_long) + 1) if len(rows) else []
            parts = [self._span(file, run[0], run[-1] + 1)[run - run[0]] for run in runs]
        return np.concatenate(parts) if parts else np.empty((0, *self.shape[1:]), self.dtype)

    def _span(self, file: IO[bytes], start: int, stop: int) -> Array:
        width = math.prod(self.shape[1:])
        if not self.fortran_order:
            values = np.empty((stop - start, *self.shape[1:]), self.dtype)
            self._fill(file, start * width, values)
            return values
        columns = np.empty((width, stop - start), self.dtype)
        for position, column in enumerate(columns):
            self._fill(file, position * len(self) + start, column)
        return columns.reshape(*self.shape[:0:-1], stop - start).T

    def _fill(self, file: Any, first_value: int, values: Array) -> None:
        file.seek(self.offset + int(first_value) * self.dtype.itemsize)
        if values.nbytes and file.readinto(values.reshape(-1).view(np.uint8).data) != values.nbytes:
            raise InputError(f"{self.path} was cut short while it was being read. Export it again once it is whole.")
