"""A token classifier, with what turns its scores into spans."""

from collections.abc import Sequence

import numpy as np

from gritner.document import spans_from_tags, split_tag
from gritner.model.calibration import DEFAULT_CALIBRATION, Calibration, platt_scaled
from gritner.model.decoding import Decoder
from gritner.model.encoder import SAMPLE, Encoder
from gritner.model.pooling import by_sentence, pooled
from gritner.model.source import TRANSITIONS, ModelSource
from gritner.model.windows import Window
from gritner.words import ScoredSpan


class Classifier:
    def __init__(self, source: ModelSource, threads: int) -> None:
        self.source = source
        self.encoder = Encoder(source, threads)
        self.opens_with_inside = not source.manifest and self._opens_with_inside()
        self.decoder = Decoder(source.tags, self.opens_with_inside, source.own_weight(TRANSITIONS))
        self.calibration = (source.manifest and source.manifest.calibration) or DEFAULT_CALIBRATION
        self._tags = source.tags

    def scores(
        self,
        passages: Sequence[Sequence[str]],
        hints: np.ndarray | None = None,
        windows: Sequence[Window] | None = None,
    ) -> list[np.ndarray]:
        """For each passage, [words, tags] in log space. The arguments are those of `Encoder.outputs`."""
        return by_sentence(self.encoder.outputs(passages, hints, windows), passages)

    def spans(
        self, texts: Sequence[Sequence[str]], scores: list[np.ndarray], noise: float, calibration: Calibration
    ) -> list[list[ScoredSpan]]:
        """Those of each sentence in one stretch."""
        temperature = calibration.temperature + calibration.noise_temperature * noise
        scores = pooled(texts, scores, self._tags)
        found = [self.decoder.spans(one, temperature, calibration.threshold) for one in scores]
        if not self.source.is_news_model:
            return found
        return [[span._replace(confidence=platt_scaled(span.confidence)) for span in one] for one in found]

    def _opens_with_inside(self) -> bool:
        """A model trained on IOB1 lists B tags that it hardly uses, and only its output shows that."""
        tags = [self.source.tags[index] for index in self.scores(SAMPLE[:1])[0].argmax(axis=1)]
        openers = [split_tag(tags[span.start])[0] for span in spans_from_tags(tags)]
        return openers.count("I") > len(openers) / 2
