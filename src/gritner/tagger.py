"""The pipeline: repair the words, tag them, and map the entities back to the source."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from gritner.document import Document, Token, overlapping
from gritner.errors import GritnerError
from gritner.hints import Hinter
from gritner.model.classifier import Classifier
from gritner.model.decoding import ScoredSpan
from gritner.parallel import batched
from gritner.progress import counter
from gritner.repair.caution import NOISY, suits_a_name
from gritner.repair.reading import Reader, Word
from gritner.repair.stretches import Stretch, read_stretches

BATCH_WORDS = 8000  # Gathered before the model runs, so that windows of like length can share a batch.


@dataclass(frozen=True, repr=False)
class Tagger:
    """Finds entities in strings and Documents. `gritner.load` makes one."""

    _classifier: Classifier
    _read: Reader
    _scope: str
    _min_confidence: float
    _threads: int
    _on_foreign_text: Callable[[], None]
    _hinter: Hinter | None
    _find_contexts: Callable[[list[str]], list[str]] | None

    def __call__(self, text: str | Document) -> Document:
        [document] = self.pipe([text])
        return document

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """A new Document for each text, lazily and in order."""
        documents = map(_untagged, [texts] if isinstance(texts, str | Document) else texts)
        stretches = read_stretches(documents, self._read, self._scope, self._threads)
        with counter("Tagging", "words") as advance:
            for batch in batched(stretches, BATCH_WORDS, lambda stretch: stretch.size + 1):
                yield from self._tag(batch)
                advance(sum(stretch.size for stretch in batch))

    def _tag(self, stretches: list[Stretch]) -> Iterator[Document]:
        passages = [[[word.text for word in words] for words in one.reading.sentences] for one in stretches]
        all_scores = iter(self._scores(stretches, list(chain.from_iterable(passages))))
        for (document, sentences, reading), texts in zip(stretches, passages, strict=True):
            document.repairs += reading.repairs
            if reading.foreign_words > max(sum(map(len, texts)) * 0.35, 4):
                self._on_foreign_text()
            scores = [*islice(all_scores, len(texts))]
            found = self._classifier.spans(texts, scores, reading.noise, self._classifier.calibration)
            for tokens, words, spans in zip(sentences, reading.sentences, found, strict=True):
                self._add_entities(document, tokens, words, spans, reading.noise)
            if not sentences:
                yield document

    def _scores(self, stretches: list[Stretch], passages: list[list[str]]) -> list[np.ndarray]:
        sentences = [(one.document.text, words) for one in stretches for words in one.reading.sentences]
        hints = self._hinter.hints(sentences) if self._hinter else None
        contexts = self._find_contexts([*map(" ".join, passages)]) if self._find_contexts else None
        return self._classifier.scores(passages, hints, contexts)

    def _add_entities(
        self,
        document: Document,
        tokens: list[Token],
        words: list[Word],
        spans: list[ScoredSpan],
        noise: float,
    ) -> None:
        for span in spans:
            start, end = words[span.start].start, words[span.end - 1].end
            if noise < NOISY and not document.pages:
                inside = overlapping(document.repairs, start, end)
                document.repairs[inside] = [
                    one
                    for one in document.repairs[inside]
                    if suits_a_name(document.text[one.start : one.end], one.text)
                ]
            normalized = " ".join(document.repaired(start, end).split())
            if document.sentences is not None:  # Repair may divide a token, but the user's tokens stand.
                covered = tokens[overlapping(tokens, start, end)]
                start, end = covered[0].start, covered[-1].end
            is_free = not document.entities or document.entities[-1].end <= start
            confidence = round(span.confidence, 4)
            if is_free and any(map(str.isalnum, normalized)) and confidence >= self._min_confidence:
                entity = document.entity(start, end, span.label, confidence=confidence, normalized=normalized)
                document.entities.append(entity)


def _untagged(text: str | Document) -> Document:
    if isinstance(text, str):
        return Document(text)
    if not isinstance(text, Document):
        raise GritnerError(f"A text to tag must be a string or a Document, not {text!r:.60}.")
    return replace(text, entities=[], repairs=[])
