"""Standardising tells a column that is constant but for rounding from one that merely varies little."""

import numpy as np
import pytest

from projector_export.core.vectors import ArrayVectors
from projector_export.pca.centring import measure_centring

RANDOM = np.random.default_rng(0)
SHARES = RANDOM.dirichlet(np.ones(7), 300)
NOISE = RANDOM.normal(size=300)
SINGLE = SHARES.astype(np.float32).sum(axis=1)


def standardised_spread(column):
    values = np.column_stack([SHARES[:, :3].astype(column.dtype), column])
    return measure_centring(ArrayVectors(values), cosine=False, standardize=True)(values, np.float64)[:, 3].std()


@pytest.mark.parametrize(
    "column",
    [SHARES.sum(axis=1), 100 * SHARES.sum(axis=1), SHARES.sum(axis=1) - 1, SINGLE, SINGLE - 1,
     SINGLE.astype(np.float64), SINGLE.astype(str).astype(np.float64)],
)  # fmt: skip
def test_rounding_counts_as_constant(column):
    assert np.ptp(column) > 0
    assert standardised_spread(column) < 1e-6


@pytest.mark.parametrize(
    "column",
    [1e-20 * NOISE, 1e9 + NOISE, 1 + 1e-9 * NOISE, 1e8 + (NOISE > 0), 1e-9 * (NOISE > 0), 2.0**52 + (NOISE > 0)],
)
def test_small_variation_is_scaled_up(column):
    assert standardised_spread(column) == pytest.approx(1, rel=0.5)
