"""The learnt chance that each proposal is right, and the reading that follows from those chances."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from gritner.model.masked import MaskedLanguageModel
from gritner.repairing.context import describe_answers, question_about
from gritner.repairing.features import Features
from gritner.repairing.proposals import KEEP, SPLIT, Proposals, compatible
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


fitted_chooser = cache(Chooser)


def choose(proposals: Proposals, chances: np.ndarray, min_confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """A reading of the whole text, as proposals in its order, and the chance of each.

    It has every change that is sure enough to show, and any that is likelier than the words as written.
    """
    rows, words = proposals.rows, proposals.unchanged
    is_keep = rows["kind"] == KEEP
    as_written = np.ones(len(words))
    as_written[rows["first"][is_keep]] = chances[is_keep]
    rival = np.minimum(as_written[rows["first"]], as_written[rows["stop"] - 1])
    rival[(rival < _HOPELESS) & (rows["kind"] <= SPLIT)] = 0
    changes = compatible(rows, chances, ~is_keep & (chances >= np.minimum(rival, min_confidence)))
    stays = np.ones(len(words), bool)
    for first, stop in rows[["first", "stop"]][changes].tolist():
        stays[first:stop] = False
    reading = np.concatenate([rows[changes], words[stays]])
    order = np.argsort(reading["first"])
    return reading[order], np.concatenate([chances[changes], as_written[stays]])[order]
