"""Several sequences end to end, of which only the latest is held."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


class Chain(Sequence[Any]):
    def __init__(self, lengths: Sequence[int], part: Callable[[int], Sequence[Any]]) -> None:
        self.starts = np.cumsum([0, *lengths])
        self.part = part
        self.held: tuple[int, Sequence[Any]] = (-1, ())

    def __len__(self) -> int:
        return int(self.starts[-1])

    def __getitem__(self, row: Any) -> Any:
        found = range(len(self))[row]
        if isinstance(found, range):
            return [self[each] for each in found]
        number = int(np.searchsorted(self.starts, found, side="right")) - 1
        held, part = self.held
        if held != number:
            if isinstance(part, Chain):
                part.held = -1, ()
            part = self.part(number)
            self.held = number, part
        return part[found - int(self.starts[number])]
