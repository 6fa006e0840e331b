import numpy as np
import pytest


@pytest.fixture
def blobs():
    """Three clusters of 30 rows, far apart in four columns, and their labels."""
    y = np.arange(90) % 3
    return np.random.default_rng(0).normal(size=(90, 4)) + 12 * np.eye(4)[y], y


@pytest.fixture
def draw_pairs():
    """Random constraints from labels, as arguments of `fit`, with a share of them flipped."""

    def draw(y, count, seed=0, noise=0.0):
        rng = np.random.default_rng(seed)
        pairs = rng.integers(len(y), size=(count, 2))
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        must = (y[pairs[:, 0]] == y[pairs[:, 1]]) != (rng.random(len(pairs)) < noise)
        return {"must_link": pairs[must], "cannot_link": pairs[~must]}

    return draw
