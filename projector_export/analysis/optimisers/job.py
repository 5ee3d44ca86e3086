"""What an optimiser is given. The child process imports this, so it needs only NumPy."""

import io
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The child writes lines of progress, then this line, then the layout's float32 values.
RESULT = b"-- layout --\n"


@dataclass(frozen=True)
class Job:
    library: str
    layout: str
    options: dict[str, Any]
    start: NDArray[Any]
    indices: NDArray[Any]
    distances: NDArray[Any]

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        file.write(json.dumps([self.library, self.layout, self.options]).encode() + b"\n")
        for array in self.start, self.indices, self.distances:
            np.save(file, array)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Job":
        file = io.BytesIO(data)
        library, layout, options = json.loads(file.readline())
        return cls(library, layout, options, np.load(file), np.load(file), np.load(file))
