"""Cutting documents into pieces that can be tagged apart, and putting the results together again."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from gritner.document import Document, Page, Repair, Token, overlapping
from gritner.segment import stretches_of

WHOLE_CHARACTERS = 30_000  # A shorter document is not worth cutting.

Findings = list[list[list[Any]]]  # A piece's entities and its repairs, as plain rows.


class Piece(NamedTuple):
    document: Document
    start: int
    excerpt: Document  # No more than a tagger needs, with offsets from `start`.
    is_last: bool


def pieces_of(document: Document) -> Iterator[Piece]:
    """Cut between stretches, which a tagger reads apart anyway."""
    is_long = len(document.text) > WHOLE_CHARACTERS
    starts = [stretch[0][0].start for stretch in stretches_of(document, "document")][1:] if is_long else []
    sentences = [tokens for tokens in document.sentences or () if tokens]
    places = [Token(tokens[0].start, tokens[-1].end) for tokens in sentences]
    for start, end in pairwise([0, *starts, len(document.text)]):
        excerpt = Document(document.text[start:end], pages=[Page(1, 0)] if document.pages else [])
        excerpt.words = [
            word._replace(start=word.start - start, end=word.end - start, boxes=())
            for word in document.words[overlapping(document.words, start, end)]
        ]
        if document.sentences is not None:
            excerpt.sentences = [
                [
                    Token(left - start, right - start)
                    for left, right in tokens[overlapping(tokens, start, end)]
                ]
                for tokens in sentences[overlapping(places, start, end)]
            ]
        yield Piece(document, start, excerpt, end == len(document.text))


def findings_of(excerpt: Document) -> Findings:
    entities = [[one.start, one.end, one.label, one.confidence, one.normalized] for one in excerpt.entities]
    return [entities, [list(repair) for repair in excerpt.repairs]]


def assembled(results: Iterator[tuple[Piece, Findings]]) -> Iterator[Document]:
    tagged = None
    for (document, shift, _, is_last), (entities, repairs) in results:
        tagged = tagged or replace(document, entities=[], repairs=[])
        tagged.entities += [
            document.entity(start + shift, end + shift, label, confidence=confidence, normalized=normalized)
            for start, end, label, confidence, normalized in entities
        ]
        tagged.repairs += [Repair(start + shift, end + shift, text) for start, end, text in repairs]
        if is_last:
            yield tagged
            tagged = None
