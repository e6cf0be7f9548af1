"""The noise matrix M[true, given], its expected error, and how to lower that (Hedderich et al., 2021).

The error of an estimate is the sum of its squared differences from the true matrix.
"""

from math import lgamma

import numpy as np


def confusions(true: np.ndarray, given: np.ndarray, classes: int) -> np.ndarray:
    return np.bincount(true * classes + given, minlength=classes**2).reshape(classes, classes)


def estimate(counts: np.ndarray) -> np.ndarray:
    """A class that was never sampled keeps a row of zeros."""
    return counts / counts.sum(axis=-1, keepdims=True).clip(1e-12)


def smoothed(true: np.ndarray, given: np.ndarray, classes: int) -> np.ndarray:
    """For training, where a zero would veto a label for good."""
    return estimate(confusions(true, given, classes) + 0.1)


def with_doubt(counts: np.ndarray) -> np.ndarray:
    """For errors and sample sizes. A row whose few tokens were all labelled alike is not thereby certain.

    Such a row gains one further token, spread evenly over the classes.
    """
    return estimate(counts + ((counts > 0).sum(axis=1, keepdims=True) == 1) / len(counts))


def draw_tokens(true: np.ndarray, size: int, sampling: str, rng: np.random.Generator) -> np.ndarray:
    """Variable sampling draws `size` tokens in all, and fixed sampling that many of each true class."""
    pools = (
        [np.arange(len(true))]
        if sampling == "variable"
        else [np.flatnonzero(true == one) for one in np.unique(true)]
    )
    return np.concatenate([rng.choice(pool, min(size, len(pool)), replace=False) for pool in pools])


def expected_error(matrix: np.ndarray, sizes: np.ndarray, sampling: str) -> float:
    """`sizes` is the number of tokens of each true class; for variable sampling, the number on average.

    A row that is unknown counts as 1, which is the most that leaving it at zero can cost.
    """
    squares = np.square(matrix).sum(axis=1)
    total, error = round(float(sizes.sum())), 0.0
    for size, square in zip(sizes.tolist(), squares.tolist(), strict=True):
        if not size:
            error += square or 1
        elif sampling == "fixed" or size == total:
            error += (1 - square) / size
        else:
            drawn, chances = _binomial(total, size / total)
            error += chances @ np.where(drawn > 0, (1 - square) / drawn.clip(1), square)
    return float(error)


def _binomial(trials: int, chance: float) -> tuple[np.ndarray, np.ndarray]:
    """The counts that can matter, and the probability of each."""
    mean, reach = trials * chance, 30 + 10 * (trials * chance) ** 0.5
    counts = np.arange(max(int(mean - reach), 0), min(int(mean + reach), trials) + 1)
    ways = [lgamma(trials + 1) - lgamma(count + 1) - lgamma(trials - count + 1) for count in counts.tolist()]
    return counts, np.exp(ways + counts * np.log(chance) + (trials - counts) * np.log1p(-chance))


def tokens_needed(matrix: np.ndarray, sizes: np.ndarray, error: float) -> np.ndarray:
    """The fewest further tokens of each class that bring the expected error down to this.

    At the optimum, each class that grows has a size in proportion to the root of its row's variance.
    """
    variances = np.where(sizes > 0, 1 - np.square(matrix).sum(axis=1), 1 - 1 / len(matrix)).clip(0)

    def grown(scale: float) -> np.ndarray:
        return np.maximum(sizes, np.ceil(scale * np.sqrt(variances))).clip(1)

    low, high = 0.0, np.sqrt(variances).sum() / error
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (low, middle) if (variances / grown(middle)).sum() <= error else (middle, high)
    return (grown(high) - sizes).astype(int)
