"""Several matrices of one width, end to end."""

from collections.abc import Callable, Iterable, Iterator

from ..vectors import Array, Vectors


class StreamedVectors(Vectors):
    """Vectors whose pieces come from calling `read` again for each pass."""

    def __init__(self, shape: tuple[int, int], read: Callable[[], Iterable[Array]]) -> None:
        self.shape = shape
        self.read = read

    def pieces(self) -> Iterator[Array]:
        return iter(self.read())


def stacked(pieces: list[Array]) -> Vectors:
    """Joining the pieces into one array would double the memory for nothing."""
    return StreamedVectors((sum(map(len, pieces)), pieces[0].shape[1]), lambda: pieces)
