"""The steps from words to entities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from gritner.document import Document, Entity, Token, overlapping
from gritner.steps import Batch, Stretch
from gritner.words import ScoredSpan, Word, tokens_under


class Recogniser(Protocol):
    def recognise(self, stretches: Sequence[Stretch]) -> Iterable[Iterable[ScoredSpan]]:
        """The spans in each sentence of each stretch's `reading`, in order. They may overlap."""


@dataclass
class RecognitionStep:
    recogniser: Recogniser

    def __call__(self, batch: Batch) -> None:
        sentences = (spans for stretch in batch.stretches for spans in stretch.spans)
        for spans, found in zip(sentences, self.recogniser.recognise(batch.stretches), strict=True):
            spans += found


@dataclass
class ResolutionStep:
    """Makes entities of the spans. Of two that overlap, the one that was found first stays."""

    min_confidence: float = 0.0
    whole_tokens: bool = False  # Repair may divide a token. Those that the user gave always stay whole.

    def __call__(self, batch: Batch) -> None:
        for stretch in batch.stretches:
            for sentence in zip(stretch.sentences, stretch.reading.sentences, stretch.spans, strict=True):
                stretch.document.entities += self._entities(stretch.document, *sentence)

    def _entities(
        self, document: Document, tokens: list[Token], words: list[Word], spans: list[ScoredSpan]
    ) -> list[Entity]:
        entities: list[Entity] = []
        for span in spans:
            start, end = span.place or (words[span.start].start, words[span.end - 1].end)
            normalized = span.normalized or " ".join(document.repaired(start, end).split())
            if self.whole_tokens or document.sentences is not None:
                covered = tokens[tokens_under(tokens, words[span.start : span.end])]
                start, end = covered[0].start, covered[-1].end
            place, confidence = overlapping(entities, start, end), round(span.confidence, 4)
            if (
                not entities[place]
                and any(map(str.isalnum, normalized))
                and confidence >= self.min_confidence
            ):
                entity = document.entity(
                    start, end, span.label, confidence=confidence, normalized=normalized, ref=span.ref
                )
                entities.insert(place.start, entity)
        return entities
