"""Small TensorFlow routines that the solvers share."""

from typing import Any, TypeAlias

import tensorflow as tf

from ..core.vectors import Array

Tensor: TypeAlias = tf.Tensor


def on_cpu() -> Any:
    """A GPU would round float32 products to TF32, and switching that off is a global setting."""
    return tf.device("/CPU:0")


def borrowed(array: Array) -> Tensor:
    """A tensor on the memory of a contiguous array that starts on a 64-byte boundary. `tf.constant` would copy."""
    return tf.experimental.dlpack.from_dlpack(array.__dlpack__())


def eigh_descending(symmetric: Tensor) -> tuple[Tensor, Tensor]:
    values, vectors = tf.linalg.eigh(symmetric)
    return tf.maximum(values[::-1], 0), vectors[:, ::-1]


def without(directions: Tensor, columns: Tensor) -> Tensor:
    """`columns` less their parts along the orthonormal `directions`."""
    return columns - directions @ tf.matmul(directions, columns, transpose_a=True)


def orthonormal(columns: Tensor) -> Tensor:
    """The Q of a QR decomposition, in float64."""
    columns = tf.cast(columns, tf.float64)
    gram = tf.matmul(columns, columns, transpose_a=True)
    inverse_lengths = tf.math.divide_no_nan(tf.constant(1, tf.float64), tf.sqrt(tf.linalg.diag_part(gram)))
    cosines = gram * inverse_lengths * inverse_lengths[:, None]
    if tf.linalg.eigvalsh(cosines)[0] < 1e-6:
        return tf.linalg.qr(columns)[0]
    # Cholesky is several times faster than Householder, and as good on independent columns.
    return columns @ tf.transpose(
        tf.linalg.triangular_solve(tf.linalg.cholesky(cosines), tf.linalg.diag(inverse_lengths))
    )
