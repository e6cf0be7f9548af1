"""Cutting documents into pieces that can be tagged apart, and putting the results together again."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypedDict

from gritner.document import Document, Entity, Page, Repair, Token, overlapping
from gritner.formats.fields import Record, from_json, to_json
from gritner.language_id import detected_language
from gritner.layout import breaks_of
from gritner.segment import stretches_of

WHOLE_CHARACTERS = 30_000  # A shorter document is not worth cutting.


class Findings(TypedDict):
    """What a tagger added to a piece, as JSON can hold it."""

    entities: list[Record]
    repairs: list[Record]
    language: str | None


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
    is_cut = is_long and document.sentences is None
    breaks = breaks_of(document) if is_cut else document.breaks  # A piece may begin in the middle of a line.
    for start, end in pairwise([0, *starts, len(document.text)]):
        excerpt = Document(document.text[start:end], pages=[Page(1, 0)] if document.pages else [])
        excerpt.language = document.language
        inside = slice(bisect_right(breaks, start), bisect_left(breaks, end))
        excerpt.breaks = [0] * (is_cut or breaks[:1] == [0]) + [offset - start for offset in breaks[inside]]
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
    return Findings(
        entities=list(map(to_json, excerpt.entities)),
        repairs=list(map(to_json, excerpt.repairs)),
        language=excerpt.language,
    )


def _shifted(records: list[Record], shift: int) -> Iterator[Record]:
    return (one | {"start": one["start"] + shift, "end": one["end"] + shift} for one in records)


def assembled(results: Iterator[tuple[Piece, Findings]]) -> Iterator[Document]:
    tagged, languages = None, set[str | None]()
    for (document, shift, _, is_last), found in results:
        tagged = tagged or replace(document, entities=[], repairs=[])
        languages.add(found["language"])
        tagged.entities += [
            document.placed(from_json(Entity, one)) for one in _shifted(found["entities"], shift)
        ]
        tagged.repairs += [from_json(Repair, one) for one in _shifted(found["repairs"], shift)]
        if is_last:
            tagged.language = detected_language(document.text) if len(languages) > 1 else found["language"]
            yield tagged
            tagged, languages = None, set()
