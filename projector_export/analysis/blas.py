"""The analysis keeps the cores busy with threads of its own, which the BLAS's would only fight with."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy  # noqa: F401  (It loads the BLAS.)
from threadpoolctl import ThreadpoolController

# Found now, before TensorFlow's thread starts: listing libraries while another thread loads one can deadlock.
_THREAD_POOLS = ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
        yield
