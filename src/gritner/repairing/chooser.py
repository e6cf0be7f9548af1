"""The learnt chance that each proposal is right, and the reading that follows from those chances."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from gritner.knowledge.compiling import kernel
from gritner.model.masked import MaskedLanguageModel
from gritner.repairing.context import describe_answers, question_about
from gritner.repairing.features import NAMES, Features
from gritner.repairing.proposals import KEEP, PROPOSAL, SPLIT, Proposals, compatible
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
        if not self._alone.features == self._capitals.features == list(NAMES):
            raise ValueError("The features have changed, so the chooser has to be fitted again.")

    def log_odds(
        self,
        text: str,
        span: tuple[int, int],
        proposals: Proposals,
        features: Features,
        model: MaskedLanguageModel | None,
    ) -> np.ndarray:
        log_odds = self._alone.of_rows(features.rows)
        if model is not None:
            question = question_about(text, span, proposals, chance_of(log_odds))
            if len(asked := question.asked):
                known = {name: column[asked] for name, column in features.items()}
                known |= describe_answers(question, model.scores(question.places), log_odds[asked])
                log_odds[asked] += self._with_model.log_odds(known)
        return log_odds

    def capitals(self, features: Features, numbers: np.ndarray) -> np.ndarray:
        """For these proposals, the log odds that the word is meant to have a capital. 0 is no opinion."""
        log_odds, asked = np.zeros(len(numbers)), (numbers >= 0).nonzero()[0]
        if len(asked):
            asked = asked[features["mode"][numbers[asked]] == FREE]
            log_odds[asked] = self._capitals.of_rows(features.rows[numbers[asked]])
        return log_odds


fitted_chooser = cache(Chooser)


class Choice(NamedTuple):
    """A reading of the whole text, in its order."""

    rows: np.ndarray
    chances: np.ndarray
    numbers: np.ndarray  # Each one's place among the proposals, or -1 for a word that was never in doubt.


def choose(proposals: Proposals, chances: np.ndarray, min_confidence: float) -> Choice:
    """Every change that is sure enough to show, and any that is likelier than the words as written."""
    return Choice(*_choose(proposals.rows, proposals.unchanged, chances, float(min_confidence)))


@kernel
def _choose(
    rows: np.ndarray, words: np.ndarray, chances: np.ndarray, min_confidence: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    numbers, as_written = np.full(len(words), -1), np.ones(len(words))
    for index in range(len(rows)):
        if rows[index].kind == KEEP:
            numbers[rows[index].first], as_written[rows[index].first] = index, chances[index]
    is_eligible = np.empty(len(rows), np.bool_)
    for index in range(len(rows)):
        row = rows[index]
        rival = min(as_written[row.first], as_written[row.stop - 1])
        rival = 0.0 if rival < _HOPELESS and row.kind <= SPLIT else rival
        is_eligible[index] = row.kind != KEEP and chances[index] >= min(rival, min_confidence)
    for index in compatible(rows, chances, is_eligible):
        numbers[rows[index].first] = index
    reading, chosen_chances, word, count = np.empty(len(words), PROPOSAL), np.empty(len(words)), 0, 0
    while word < len(words):
        numbers[count] = number = numbers[word]
        reading[count] = words[word] if number < 0 else rows[number]
        chosen_chances[count] = 1.0 if number < 0 else chances[number]
        word, count = reading[count].stop, count + 1
    return reading[:count], chosen_chances[:count], numbers[:count]
