"""Scoring a model on dev sentences, and fitting its confidence and its balance of precision and recall."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from gritner.document import Span
from gritner.metrics.scores import TypeScores, tally
from gritner.model.calibration import UNCALIBRATED, Calibration
from gritner.model.classifier import Classifier
from gritner.model.decoding import Decoder
from gritner.model.pooling import by_sentence
from gritner.training.corpus import Sentence
from gritner.training.examples import Examples
from gritner.words import ScoredSpan, Word, tokens_under

THRESHOLDS = (0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1)
TEMPERATURES = (0.8, 1.0, 1.2, 1.4, 1.7, 2.0, 2.4, 3.0)
MIN_ENTITIES = 50  # Fewer would fit chance.
THRESHOLD_COST = 3.0  # Points of F1 that a threshold must gain, for each unit that it strays from theory.


class Outcome(NamedTuple):
    scores: TypeScores
    log_loss: float  # Of the confidences.


def on_tokens(sentence: Sentence, words: list[Word], spans: Sequence[ScoredSpan]) -> list[Span]:
    """From spans of the words that repair read."""
    places = ((tokens_under(sentence.tokens, words[one.start : one.end]), one.label) for one in spans)
    return [Span(tokens.start, tokens.stop, label) for tokens, label in places]


def outcome(dev: Examples, found: Sequence[Sequence[ScoredSpan]]) -> Outcome:
    """`found` has each sentence's spans, which count the words that repair read."""
    gold, is_right, confidence = 0, [], []
    for (sentence, words), spans in zip(dev.sentences, found, strict=True):
        truth = set(sentence.spans)
        gold += len(truth)
        for span in on_tokens(sentence, words, spans):
            is_right.append(span in truth)
            truth.discard(span)
        confidence += [span.confidence for span in spans]
    chances = np.where(is_right, confidence, 1 - np.array(confidence)).clip(1e-6)
    return Outcome(tally(gold, len(is_right), sum(is_right)), float(-np.log(chances).sum()))


def sentence_f1(dev: Examples, scores: np.ndarray, decoder: Decoder, may_balance: bool) -> float:
    """For choosing a checkpoint, by what it would score once balanced. `scores` is [words, tags]."""
    sentences = by_sentence(scores, (words for _, words in dev.sentences))
    return max(
        outcome(dev, [decoder.spans(one, 1.0, threshold) for one in sentences]).scores["f1"]
        for threshold in (THRESHOLDS if may_balance else [None])
    )


class DevRun:
    """A saved model's scores for the dev sentences, by the path that tagging takes."""

    def __init__(self, classifier: Classifier, dev: Examples, view: str) -> None:
        self._classifier, self._dev = classifier, dev
        self._texts = [stretch.reading.texts for stretch in dev.stretches]
        passages = [one for texts in self._texts for one in texts]
        scores = iter(classifier.scores(passages, dev.hints, dev.views[view]))
        self._scores = [list(islice(scores, len(texts))) for texts in self._texts]

    def found(self, calibration: Calibration) -> list[list[ScoredSpan]]:
        stretches = zip(self._texts, self._scores, strict=True)
        return [spans for one in stretches for spans in self._classifier.spans(*one, 0.0, calibration)]

    def outcome(self, calibration: Calibration) -> Outcome:
        return outcome(self._dev, self.found(calibration))

    def calibration(self, may_balance: bool) -> Calibration:
        if sum(len(sentence.spans) for sentence, _ in self._dev.sentences) < MIN_ENTITIES:
            return UNCALIBRATED
        tempered = (replace(UNCALIBRATED, temperature=temperature) for temperature in TEMPERATURES)
        best = min(tempered, key=lambda one: self.outcome(one).log_loss)
        if not may_balance:
            return best
        # A span raises the expected F1 if its probability is over half of that F1.
        f1 = {one: self.outcome(replace(best, threshold=one)).scores["f1"] for one in THRESHOLDS}
        in_theory = max(f1.values()) / 200
        return replace(
            best, threshold=max(f1, key=lambda one: f1[one] - THRESHOLD_COST * abs(one - in_theory))
        )
