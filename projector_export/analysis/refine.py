"""Move a layout's points a little, so that more true neighbours lie beside each.

It climbs a smoothed recall at 1, 5 and 15 neighbours. Only pairs near a point's k-th drawn neighbour can change
that, so only they feel a force: true neighbours are pulled in, and drawn ones pushed out as hard. Left alone, this
would curdle the picture into clumps of 16, so near points also repel, in proportion to the layout's own spacing.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import tensorflow as tf

from ..core.threads import check_stop
from ..core.vectors import Array
from ..pca.linalg import Tensor, on_cpu
from .drawn import rough_neighbors, spatial_order
from .graph import scored_count

ROUNDS = 8
_STEPS_A_ROUND = 5
_TRUE, _DRAWN = 16, 32
_BLOCK = 512
# Compiling takes a third of a second, and then more than halves the time.
_COMPILED_FROM = 3000
# Beyond this, a step for nothing costs more than the wait.
_PREPARED_BELOW = 200_000
# No point moves further than this share of the frame.
_LEASH = 0.02
# Each of these goes from its first value to its last. Wide order comes first, since fine order does not disturb it.
_WEIGHT_AT_1, _WEIGHT_AT_5 = (0.1, 1.25), (0.05, 0.5)
# Smaller layouts come with better fine order, which takes more weight to improve on.
_FINE_WEIGHT = {5_000: 1.4, 50_000: 1.0}
_REPULSION = (0.08, 0.05)
# A step's length, as a share of the distance to the point's 15th drawn neighbour.
_RATE = (0.17, 0.04)
# The repulsion's squared range, as a share of the squared distance to the 32nd drawn neighbour at the start.
_REPULSION_RANGE = 0.6
# The smoothing of "among the k nearest" narrows after this share of the steps.
_SHARP_FROM = 0.72


def refine(layout: Array, true: Array, advance: Callable[[], object], *, will_repeat: bool = False) -> Array:
    """`true` is the graph's indices. `advance` is called after each round.

    If more layouts of this size will follow, as in a series, compiling pays at any size.
    """
    size, frame = len(layout), float(np.ptp(layout, axis=0).max())
    count = scored_count(size)
    if count < 3 or not frame:
        return layout
    order = spatial_order(layout)
    place = np.argsort(order).astype(np.int32)
    origin = layout.mean(axis=0)
    # Spare places in a list, and spare points in the last block, pair a point with itself, which gives no force.
    padded = -(-size // _BLOCK) * _BLOCK
    others = np.repeat(np.arange(padded, dtype=np.int32)[:, None], _TRUE + _DRAWN, axis=1)
    others[:size, :count] = place[true[order, :count]]
    ranks = np.array([1, min(5, count), count])
    drawn = min(_DRAWN, size - 1)
    with on_cpu():
        step = _stepper(layout.shape[1], _compiles(size, will_repeat))
        start = tf.constant(np.pad((layout[order] - origin) / frame, [(0, padded - size), (0, 0)]).T, tf.float32)
        axes, strengths = start, tf.zeros(padded)
        for done in range(ROUNDS):
            points = axes.numpy().T
            others[:size, _TRUE : _TRUE + drawn] = rough_neighbors(points[:size], drawn)
            # Half-way between the k-th drawn neighbour and the next.
            radii = [_gaps(points, others[:, _TRUE + k - 1]) + _gaps(points, others[:, _TRUE + k]) for k in ranks]
            if not done:
                spacing = _REPULSION_RANGE * _gaps(points, others[:, _TRUE + drawn - 1]) ** 2
                spacing = spacing[others[:, _TRUE : _TRUE + drawn : 2]].mean(axis=1)
            scales = tf.constant(np.stack([*(np.square(radii) / 4), spacing]) + np.float32(1e-16))
            pairs = tf.constant(others)
            for taken in range(done * _STEPS_A_ROUND, (done + 1) * _STEPS_A_ROUND):
                check_stop()
                schedule = _schedule(taken / (ROUNDS * _STEPS_A_ROUND - 1), ranks, size)
                axes, strengths = step(axes, start, strengths, pairs, scales, *schedule)
            advance()
    return (axes.numpy().T[place] * frame + origin).astype(np.float32)


def prepare(size: int, dimensions: int, *, will_repeat: bool) -> None:
    """Trace and compile now, while the optimisers work, what `refine` would otherwise have to wait for."""
    padded = -(-size // _BLOCK) * _BLOCK
    with on_cpu():
        step = _stepper(dimensions, _compiles(size, will_repeat))
        if _compiles(size, will_repeat) and size < _PREPARED_BELOW:
            axes, pairs = tf.zeros([dimensions, padded]), tf.zeros([padded, _TRUE + _DRAWN], tf.int32)
            step(axes, axes, tf.zeros(padded), pairs, tf.ones([4, padded]), *_schedule(0, np.ones(3), size))


def _compiles(size: int, will_repeat: bool) -> bool:
    return size >= (_COMPILED_FROM // 4 if will_repeat else _COMPILED_FROM)


def _gaps(points: Array, others: Array) -> Array:
    offsets = points[others] - points
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))


def _schedule(progress: float, ranks: Array, size: int) -> tuple[Tensor, Tensor]:
    """Each scale's pull on each true neighbour; then the rate, the repulsion and the sharpness."""

    def between(ends: tuple[float, float], share: float) -> float:
        return ends[0] * (ends[1] / ends[0]) ** share

    fine = np.interp(size, list(_FINE_WEIGHT), list(_FINE_WEIGHT.values()))
    weights = np.array([fine * between(_WEIGHT_AT_1, progress), fine * between(_WEIGHT_AT_5, progress), 1])
    pulls = weights[:, None] * (np.arange(_TRUE + _DRAWN) < ranks[:, None])
    scalars = [between(_RATE, progress**4), between(_REPULSION, progress), progress > _SHARP_FROM]
    return tf.constant(pulls, tf.float32), tf.constant(np.array(scalars, np.float32))


@cache
def _stepper(dimensions: int, compiled: bool) -> Any:
    axes, lanes = tf.TensorSpec([dimensions, None]), _TRUE + _DRAWN
    signature = [axes, axes, tf.TensorSpec([None]), tf.TensorSpec([None, lanes], tf.int32)]
    signature += [tf.TensorSpec([4, None]), tf.TensorSpec([3, lanes]), tf.TensorSpec([3])]
    block = _BLOCK if compiled else None

    def step(*arguments: Tensor) -> tuple[Tensor, Tensor]:
        return _step(block, *arguments)

    return tf.function(step, signature, jit_compile=compiled, autograph=False).get_concrete_function()


def _step(block: int | None, *arguments: Tensor) -> tuple[Tensor, Tensor]:
    axes, start, strengths, others, scales, pulls, scalars = arguments
    rate, repulsion, sharp = tf.unstack(scalars)
    size, coordinates = tf.shape(axes)[1], tf.unstack(axes)
    length = block or size

    def add_block(first: Tensor, *totals: Tensor) -> list[Tensor]:
        theirs = tf.slice(others, [first, 0], [length, _TRUE + _DRAWN])
        offsets = [tf.gather(axis, theirs) - tf.slice(axis, [first], [length])[:, None] for axis in coordinates]
        squares = tf.add_n([offset * offset for offset in offsets])
        force = _forces(squares, tf.slice(scales, [0, first], [4, length])[:, :, None], pulls, repulsion, sharp)
        own = (first + tf.range(length))[:, None]
        sums = []
        for total, offset in zip(totals, offsets, strict=True):
            total = tf.tensor_scatter_nd_sub(total, theirs[:, :, None], force * offset)
            sums.append(tf.tensor_scatter_nd_add(total, own, tf.reduce_sum(force * offset, 1)))
        return [first + length, *sums]

    state = [0, *map(tf.zeros_like, coordinates)]
    # A block's pairs stay in the processor's cache, and memory does not grow with them.
    state = tf.while_loop(lambda first, *_: first < size, add_block, state) if block else add_block(*state)
    gradient = tf.stack(state[1:])
    strengths = 0.9 * strengths + 0.1 * tf.reduce_sum(gradient * gradient, 0)
    moved = axes + rate * tf.sqrt(scales[2]) / (tf.sqrt(strengths) + 1e-9) * gradient - start
    return start + moved * tf.minimum(1.0, _LEASH * tf.math.rsqrt(tf.reduce_sum(moved * moved, 0) + 1e-20)), strengths


def _forces(squares: Tensor, scales: Tensor, pulls: Tensor, repulsion: Tensor, sharp: Tensor) -> Tensor:
    """For each pair, the force as a multiple of its offset."""
    is_drawn = tf.constant([0.0] * _TRUE + [1.0] * _DRAWN)
    near = tf.minimum(squares * (1 / scales[3]), 1.0)
    force = -repulsion * is_drawn * near * tf.square(1 - near)
    for scale in range(3):
        ratio = tf.square(tf.minimum(squares * (1 / scales[scale]), 1e3))
        ratio *= sharp * ratio + (1 - sharp)
        slope = ratio / tf.square(1 + ratio)
        pull, push = slope * pulls[scale], slope * is_drawn
        balance = tf.reduce_sum(pull, 1, keepdims=True) / (tf.reduce_sum(push, 1, keepdims=True) + 1e-9)
        force += pull - balance * push
    return force / tf.maximum(squares, 1e-3 * scales[2])
