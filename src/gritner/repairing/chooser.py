"""The learnt chance that each proposal is right, and the reading that follows from those chances."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from gritner.model.masked import MaskedLanguageModel
from gritner.repairing.context import describe_answers, question_about
from gritner.repairing.features import Features
from gritner.repairing.proposals import KEEP, SPLIT, Proposals, compatible
from gritner.repairing.shortlist import FREE
from gritner.repairing.trees import Trees

WEIGHTS = "chooser.json"
MIN_CONFIDENCE = (
    0.7  # Of a shown respelling, unless the user sets it. A wrong one costs more than a missed one.
)
_HOPELESS = 0.1  # If a word is less likely than this to be right, a tagger is better off with any guess.


def chance_of(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds))


class Chooser:
    def __init__(self) -> None:
        saved = json.loads(files(__package__).joinpath(WEIGHTS).read_bytes())
        self._alone, self._with_model = Trees(saved["alone"]), Trees(saved["with_model"])
        self._capitals = Trees(saved["capitals"])

    def log_odds(
        self,
        text: str,
        span: tuple[int, int],
        proposals: Proposals,
        features: Features,
        model: MaskedLanguageModel | None,
    ) -> np.ndarray:
        log_odds = self._alone.log_odds(features)
        if model is not None:
            question = question_about(text, span, proposals, chance_of(log_odds))
            if len(asked := question.asked):
                known = {name: column[asked] for name, column in features.items()}
                known |= describe_answers(question, model.scores(question.places), log_odds[asked])
                log_odds[asked] += self._with_model.log_odds(known)
        return log_odds

    def capitals(self, features: Features, numbers: np.ndarray) -> np.ndarray:
        """For these proposals, the log odds that the word is meant to have a capital. 0 is no opinion."""
        log_odds, asked = np.zeros(len(numbers)), np.flatnonzero(numbers >= 0)
        if len(asked):
            asked = asked[features["mode"][numbers[asked]] == FREE]
            log_odds[asked] = self._capitals.log_odds(
                {name: one[numbers[asked]] for name, one in features.items()}
            )
        return log_odds


fitted_chooser = cache(Chooser)


class Choice(NamedTuple):
    """A reading of the whole text, in its order."""

    rows: np.ndarray
    chances: np.ndarray
    numbers: np.ndarray  # Each one's place among the proposals, or -1 for a word that was never in doubt.


def choose(proposals: Proposals, chances: np.ndarray, min_confidence: float) -> Choice:
    """Every change that is sure enough to show, and any that is likelier than the words as written."""
    rows, words = proposals.rows, proposals.unchanged
    is_keep = rows["kind"] == KEEP
    keeps = np.full(len(words), -1)
    keeps[rows["first"][is_keep]] = np.flatnonzero(is_keep)
    chances_or_one = np.append(chances, 1)
    as_written = chances_or_one[keeps]
    rival = np.minimum(as_written[rows["first"]], as_written[rows["stop"] - 1])
    rival[(rival < _HOPELESS) & (rows["kind"] <= SPLIT)] = 0
    changes = compatible(rows, chances, ~is_keep & (chances >= np.minimum(rival, min_confidence)))
    stays = np.ones(len(words), bool)
    for first, stop in rows[["first", "stop"]][changes].tolist():
        stays[first:stop] = False
    reading = np.concatenate([rows[changes], words[stays]])
    order = np.argsort(reading["first"])
    numbers = np.concatenate([changes, keeps[stays]])[order]
    return Choice(reading[order], chances_or_one[numbers], numbers)
