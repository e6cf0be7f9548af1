"""The tagger as a spaCy pipeline component."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from gritner.tagger import Tagger


class Component:
    """Sets `doc.ents`, each with `._.confidence` and `._.normalized`. Entities already there stay."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        for name in ("confidence", "normalized"):
            if not Span.has_extension(name):
                Span.set_extension(name, default=None)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The tagger makes its own batches."""
        ahead, behind = tee(docs)
        for tagged, doc in zip(self._tagger.pipe(doc.text for doc in ahead), behind, strict=True):
            spans = []
            for entity in tagged.entities:
                span = doc.char_span(entity.start, entity.end, entity.label, alignment_mode="expand")
                if span is not None and not any(token.ent_type for token in span):
                    span._.confidence, span._.normalized = entity.confidence, entity.normalized
                    spans.append(span)
            doc.set_ents(filter_spans(spans), default="unmodified")
            doc.set_ents(
                [], outside=[doc[one.i : one.i + 1] for one in doc if not one.ent_iob], default="unmodified"
            )
            yield doc
