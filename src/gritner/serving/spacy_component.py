"""The tagger as a spaCy pipeline component."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from gritner.document import OTHER_KEYS, Entity, fields_of
from gritner.formats.fields import to_json
from gritner.tagger import Tagger

# A span has the first four of its own, and a Doc has no pages.
EXTENSIONS = [
    name for name in fields_of(Entity) if name not in ("start", "end", "text", "label", "page", "boxes")
]


class Component:
    """Sets `doc.ents`, with an entity's other fields as `._.confidence` and so on. Entities there stay."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        for name in EXTENSIONS:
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
                    span.kb_id_ = entity.ref or ""
                    for name, value in (to_json(entity) | {OTHER_KEYS: entity.meta or None}).items():
                        if name in EXTENSIONS and value is not None:
                            span._.set(name, value)
                    spans.append(span)
            doc.set_ents(filter_spans(spans), default="unmodified")
            doc.set_ents(
                [], outside=[doc[one.i : one.i + 1] for one in doc if not one.ent_iob], default="unmodified"
            )
            yield doc
