"""Turning a classifier's scores into probabilities that can be trusted."""

from dataclasses import dataclass

import numpy as np

PLATT_SLOPE, PLATT_ODDS = 1.17, 1.72


@dataclass(frozen=True)
class Calibration:
    """Classifiers are overconfident, and more so on noisy text. `train` fits one of these on dev data."""

    temperature: float
    noise_temperature: float
    threshold: float | None  # For `Decoder.spans`, to balance precision and recall.


UNCALIBRATED = Calibration(1.0, 0.0, None)
DEFAULT_CALIBRATION = Calibration(1.85, 3.8, None)  # For a model from elsewhere. It changes no decision.


def platt_scaled(confidence: float) -> float:
    """For dslim/bert-base-NER, whose span in doubt is right less often than any temperature would say."""
    right, wrong = confidence**PLATT_SLOPE, (1 - confidence) ** PLATT_SLOPE * PLATT_ODDS
    return float(right / (right + wrong))


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
