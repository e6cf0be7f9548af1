"""Fitting entities to formats that hold less: no nesting, or only whole tokens."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from gritner.document import Document, Entity, Span, Token, overlapping, tags_from_spans
from gritner.formats.notes import Notes
from gritner.segment import sentences_of


def in_order(entities: Iterable[Entity]) -> list[Entity]:
    """By position, with an outer entity before those inside it."""
    return sorted(entities, key=lambda entity: (entity.start, -entity.end))


def outermost(entities: Iterable[Entity], notes: Notes) -> list[Entity]:
    kept: list[Entity] = []
    for entity in in_order(entities):
        if kept and entity.start < kept[-1].end:
            notes["nested or overlapping entities left out, because this format cannot hold them"] += 1
        else:
            kept.append(entity)
    return kept


def fitted_sentences(document: Document, entities: list[Entity]) -> Iterator[list[Token]]:
    """The document's own sentences, or else ours, cut and joined so that these disjoint entities fit."""
    if document.sentences is not None:
        yield from document.sentences
        return
    pending: list[Token] = []
    for sentence in sentences_of(document):
        for start, end in sentence:
            touching = entities[overlapping(entities, start, end)]
            cuts = {edge for entity in touching for edge in (entity.start, entity.end) if start < edge < end}
            pending += [Token(*edges) for edges in pairwise([start, *sorted(cuts), end])]
        if not any(entity.end > sentence[-1].end for entity in touching):
            yield pending
            pending = []
    if pending:
        yield pending


def tagged_sentences(document: Document, notes: Notes) -> Iterator[tuple[list[Token], list[str]]]:
    """Each sentence's tokens and BIO tags."""
    entities = outermost(document.entities, notes)
    return tag_tokens(fitted_sentences(document, entities), entities, notes)


def tag_tokens(
    sentences: Iterable[list[Token]], entities: list[Entity], notes: Notes
) -> Iterator[tuple[list[Token], list[str]]]:
    placed = set()
    for tokens in filter(None, sentences):
        spans: list[Span] = []
        for entity in entities[overlapping(entities, tokens[0].start, tokens[-1].end)]:
            covered = overlapping(tokens, entity.start, entity.end)
            if covered.start >= covered.stop or (spans and covered.start < spans[-1].end):
                continue
            if entity in placed:
                notes["entities divided at the end of a sentence"] += 1
            elif tokens[covered.start].start < entity.start or entity.end < tokens[covered.stop - 1].end:
                notes["entities widened to whole tokens"] += 1
            placed.add(entity)
            spans.append(Span(covered.start, covered.stop, "_".join(entity.label.split())))
        yield tokens, tags_from_spans(spans, len(tokens))
    notes["entities left out, because they have no token of their own"] += len(entities) - len(placed)
