"""The almost-stochastic-order test (del Barrio et al., 2018; Dror, Shlomov and Reichart, 2019)."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

RESAMPLES = 2000


def violation_ratio(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Of the squared distance between two quantile functions, the share where ours is the lower.

    The last axis holds the scores. Both functions are steps, so the integral is exact.
    """
    sizes = ours.shape[-1], theirs.shape[-1]
    edges = np.union1d(np.arange(sizes[0] + 1) * sizes[1], np.arange(sizes[1] + 1) * sizes[0])
    gaps = np.sort(ours)[..., edges[:-1] // sizes[1]] - np.sort(theirs)[..., edges[:-1] // sizes[0]]
    squares = gaps**2 * np.diff(edges)
    total = squares.sum(axis=-1)
    return np.where(total > 0, (squares * (gaps < 0)).sum(axis=-1) / np.where(total > 0, total, 1), 0.5)


def least_violation(ours: Sequence[float], theirs: Sequence[float], alpha: float, seed: int) -> float:
    """The upper confidence bound of the violation ratio, which the papers call epsilon-min."""
    rng = np.random.default_rng(seed)
    resampled = violation_ratio(*(rng.choice(side, (RESAMPLES, len(side))) for side in (ours, theirs)))
    ratio = violation_ratio(np.array(ours), np.array(theirs))
    # The papers scale the bootstrap's deviation by the sample sizes, and divide that out again here.
    return float(np.clip(ratio - NormalDist().inv_cdf(alpha) * resampled.std(), 0, 1))
