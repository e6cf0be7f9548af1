"""The pipeline: repair the words, tag them, and map the entities back to the source."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from gritner.document import Document, Token, overlapping
from gritner.errors import GritnerError
from gritner.model.classifier import Classifier
from gritner.model.decoding import ScoredSpan
from gritner.progress import counter
from gritner.repair.reading import Reading, Word
from gritner.repair.repairer import Repairer
from gritner.segment import stretches_of

BATCH_WORDS = 8000  # Gathered before the model runs, so that windows of like length can share a batch.


class _Stretch(NamedTuple):
    document: Document
    tokens: list[list[Token]]
    reading: Reading
    is_last: bool


class Tagger:
    """Finds entities in strings and Documents. `gritner.load` makes one."""

    def __init__(
        self, classifier: Classifier, repairer: Repairer | None, scope: str, min_confidence: float
    ) -> None:
        self._classifier, self._repairer = classifier, repairer
        self._scope, self._min_confidence = scope, min_confidence

    def __call__(self, text: str | Document) -> Document:
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """A new Document for each text, lazily and in order."""
        with counter("Tagging", "words") as advance:
            for batch in self._batches([texts] if isinstance(texts, str | Document) else texts):
                yield from self._tag(batch)
                advance(sum(len(tokens) for stretch in batch for tokens in stretch.tokens))

    def _batches(self, texts: Iterable[str | Document]) -> Iterator[list[_Stretch]]:
        batch, size = [], 0
        try:
            for text in texts:
                for stretch in self._read(_untagged(text)):
                    batch.append(stretch)
                    size += 1 + sum(map(len, stretch.tokens))
                    if size >= BATCH_WORDS:
                        yield batch
                        batch, size = [], 0
        except GritnerError:
            yield batch  # What came before a bad input is still owed.
            raise
        yield batch

    def _read(self, document: Document) -> Iterator[_Stretch]:
        for tokens in stretches_of(document, self._scope):
            if self._repairer:
                reading = self._repairer.read(document, tokens)
            else:
                reading = Reading.as_written(document.text, tokens)
            document.repairs += reading.repairs
            yield _Stretch(document, tokens, reading, False)
        yield _Stretch(document, [], Reading([]), True)

    def _tag(self, stretches: list[_Stretch]) -> Iterator[Document]:
        passages = [[word.text for word in words] for s in stretches for words in s.reading.sentences]
        scores = iter(self._classifier.scores(passages))
        for document, sentences, reading, is_last in stretches:
            for tokens, words in zip(sentences, reading.sentences, strict=True):
                self._add_entities(document, tokens, words, self._classifier.decoder.spans(next(scores)))
            if is_last:
                yield document

    def _add_entities(
        self, document: Document, tokens: list[Token], words: list[Word], spans: list[ScoredSpan]
    ) -> None:
        for span in spans:
            start, end = words[span.start].start, words[span.end - 1].end
            normalized = " ".join(document.repaired(start, end).split())
            if document.sentences is not None:  # Repair may divide a token, but the user's tokens stand.
                covered = tokens[overlapping(tokens, start, end)]
                start, end = covered[0].start, covered[-1].end
            is_free = not document.entities or document.entities[-1].end <= start
            if is_free and span.confidence >= self._min_confidence:
                fields = {"confidence": round(span.confidence, 4), "normalized": normalized}
                document.entities.append(document.entity(start, end, span.label, **fields))


def _untagged(text: str | Document) -> Document:
    if isinstance(text, str):
        return Document(text)
    if not isinstance(text, Document):
        raise GritnerError(f"A text to tag must be a string or a Document, not {text!r:.60}.")
    return replace(text, entities=[], repairs=[])
