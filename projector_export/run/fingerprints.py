"""64-bit hashes of what an item holds. They are stored, so they are the same on every machine and release."""

import hashlib
from collections.abc import Iterable

import numpy as np

from ..core.sparse import row_hashes
from ..core.vectors import Array, Vectors


def of_vectors(vectors: Vectors) -> Array:
    """One for each row. Equal values give equal fingerprints, whatever their type."""
    factors = np.frombuffer(hashlib.shake_128(b"fingerprint").digest(16 * vectors.shape[1]), "<u8").reshape(2, -1) | 1

    def hashed(values: Array, factors: Array) -> Array:
        # Adding zero turns -0.0 into 0.0.
        return np.einsum("ij,j->i", np.add(values, 0, dtype=np.float32).view(np.uint32), factors, dtype=np.uint64)

    def of_block(block: Array) -> list[Array]:
        with np.errstate(over="ignore", invalid="ignore"):
            if np.can_cast(block.dtype, np.float32):
                return [hashed(block, factors[0])]
            rounded = block.astype(np.float32)
            return [hashed(rounded, factors[0]) + hashed((block - rounded).astype(np.float32), factors[1])]

    if (matrix := vectors.sparse) is not None:
        rounded = matrix.data.astype(np.float32)
        words = (np.add(part, 0, dtype=np.float32).view(np.uint32) for part in (rounded, matrix.data - rounded))
        return np.add(*(row_hashes(matrix, *pair) for pair in zip(words, factors, strict=True)))
    return np.concatenate(vectors.fold(of_block, list.__add__, "Fingerprints"))


def of_texts(texts: Iterable[str]) -> Array:
    digests = (hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), "<u8")
