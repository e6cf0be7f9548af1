"""How far F1 might move on another sample of the same kind of text."""

from statistics import NormalDist

import numpy as np

DRAWS = 2000
LEVEL = 0.95


def resampled_f1(counts: np.ndarray, seed: int = 0) -> np.ndarray:
    """[draws, systems] in percent. `counts` is [units, systems, 3]: gold, predicted and correct entities.

    Every system gets the same draw of units. Units with the same counts are drawn as one kind, for speed.
    """
    kinds, sizes = np.unique(counts, axis=0, return_counts=True)
    drawn = np.random.default_rng(seed).multinomial(len(counts), sizes / len(counts), DRAWS)
    gold, predicted, correct = np.moveaxis(np.tensordot(drawn, kinds, 1), -1, 0)
    return 200 * correct / np.where(gold + predicted, gold + predicted, np.nan)


def interval(draws: np.ndarray) -> tuple[float, float]:
    """A draw with no entity has no F1, and is left out."""
    draws = draws[~np.isnan(draws)]
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]) if draws.size else (0, 0)
    return float(low), float(high)


def cautious_interval(counts: np.ndarray) -> tuple[float, float]:
    """For a small sample, where the bootstrap cannot draw an error that it has not met.

    `counts` is [units, 3], with at least one entity. The interval also covers Wilson's for the share of
    correct entities among those on either side, of which F1 is a rising function.
    """
    gold, predicted, correct = counts.sum(axis=0).tolist()
    size, z = gold + predicted - correct, NormalDist().inv_cdf((1 + LEVEL) / 2)
    reach = z * (correct * (size - correct) / size + z**2 / 4) ** 0.5
    shares = (correct + z**2 / 2 + np.array([-reach, reach])).clip(0) / (size + z**2)
    (least, most), (low, high) = 200 * shares / (1 + shares), interval(resampled_f1(counts[:, None]))
    return min(low, float(least)), max(high, float(most))
