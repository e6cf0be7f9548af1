"""A token classifier as a recogniser."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from gritner.model.classifier import Classifier
from gritner.model.source import ModelSource
from gritner.model.windows import Window
from gritner.recognition.hints import HintFeatures
from gritner.steps import Stretch
from gritner.words import ScoredSpan


class ModelRecogniser:
    def __init__(self, source: ModelSource, threads: int) -> None:
        self.classifier, self._hints = Classifier(source, threads), HintFeatures.of(source)

    def recognise(self, stretches: Sequence[Stretch]) -> Iterator[list[ScoredSpan]]:
        scores, calibration = iter(self.scores(stretches)), self.classifier.calibration
        for reading in (stretch.reading for stretch in stretches):
            own = list(islice(scores, len(reading.sentences)))
            yield from self.classifier.spans(reading.texts, own, reading.noise, calibration)

    def scores(self, stretches: Sequence[Stretch]) -> list[np.ndarray]:
        """For each sentence, [words, tags] in log space."""
        passages = [words for stretch in stretches for words in stretch.reading.texts]
        hints = self._hints.rows(stretches) if self._hints else None
        return self.classifier.scores(passages, hints, self.windows(passages))

    def windows(self, passages: list[list[str]]) -> list[Window]:
        """What the encoder is shown."""
        return self.classifier.encoder.cutter.cut(passages)
