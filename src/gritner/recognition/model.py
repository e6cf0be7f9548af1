"""A token classifier as a recogniser."""

from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter

import numpy as np

from gritner.model.classifier import Classifier
from gritner.model.source import ModelSource
from gritner.model.windows import Window
from gritner.recognition.hints import HintFeatures
from gritner.steps import Stretch
from gritner.words import ScoredSpan, Word

MAX_ACRONYM_LETTERS = 3
NAME_BANDS = range(3)  # Of a word's usual case: it is unknown, or seldom in lower case.


class ModelRecogniser:
    def __init__(self, source: ModelSource, threads: int) -> None:
        self.classifier, self._hints = Classifier(source, threads), HintFeatures.of(source)
        self._folds_capitals = bool(source.manifest and source.manifest.folds_capitals)

    def recognise(self, stretches: Sequence[Stretch]) -> Iterator[list[ScoredSpan]]:
        scores, calibration = iter(self.scores(stretches)), self.classifier.calibration
        for reading in (stretch.reading for stretch in stretches):
            own = list(islice(scores, len(reading.sentences)))
            yield from self.classifier.spans(reading.texts, own, reading.noise, calibration)

    def scores(self, stretches: Sequence[Stretch]) -> list[np.ndarray]:
        """For each sentence, [words, tags] in log space."""
        spelling = _folded if self._folds_capitals else attrgetter("text")
        passages = [[*map(spelling, words)] for one in stretches for words in one.reading.sentences]
        hints = self._hints.rows(stretches) if self._hints else None
        return self.classifier.scores(passages, hints, self.windows(passages))

    def windows(self, passages: list[list[str]]) -> list[Window]:
        """What the encoder is shown."""
        return self.classifier.encoder.cutter.cut(passages)


def _folded(word: Word) -> str:
    """An encoder cuts a name in capitals into pieces that it hardly knows. The hints still show its case."""
    is_name = word.traits and word.traits[2] in NAME_BANDS and len(word.text) > MAX_ACRONYM_LETTERS
    return word.text.title() if is_name and word.text.isupper() else word.text
