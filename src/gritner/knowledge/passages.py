"""Paragraphs cut into sentences: the unit that a knowledge base stores."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

import sentencex

from gritner.document import Document
from gritner.formats.provenance import FILE, file_of, own_fields

MAX_SENTENCE_CHARACTERS = 1000
MAX_PASSAGE_SENTENCES = 20  # A passage is read whole for each hit, so a long paragraph becomes several.
MAX_FIELD_CHARACTERS = 1000  # Of a document's own fields, which each of its passages repeats.

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|[\f\u2029]")
# The longest piece that ends with a word, or failing that, a piece of one word.
_PIECE = re.compile(
    rf"\S(?:.{{0,{MAX_SENTENCE_CHARACTERS - 2}}}\S)?(?!\S)|\S{{{MAX_SENTENCE_CHARACTERS}}}", re.DOTALL
)

Link = tuple[int, int, str]  # The anchor's offsets, and the title that it points to.


class Sentence(NamedTuple):
    """A sentence in its place. Offsets, those of the links too, count code points of the paragraph."""

    title: str
    paragraph: str
    start: int
    end: int
    links: Sequence[Link] = ()
    origin: dict[str, Any] | None = None

    @property
    def text(self) -> str:
        return self.paragraph[self.start : self.end]


class Passage(NamedTuple):
    title: str
    text: str
    sentences: Sequence[tuple[int, int]]
    links: Sequence[Link] = ()
    origin: dict[str, Any] | None = None

    def sentence(self, position: int) -> Sentence:
        start, end = self.sentences[position]
        links = [
            (left, right, target) for left, right, target in self.links if start <= left and right <= end
        ]
        return Sentence(self.title, self.text, start, end, links, self.origin)


def _bounded(title: str, text: str, cuts: Sequence[int], links: Sequence[Link] = ()) -> Iterator[Passage]:
    """The passages of a paragraph whose sentences begin at `cuts`."""
    spans = [
        piece.span() for edges in pairwise([*cuts, len(text)]) for piece in _PIECE.finditer(text, *edges)
    ]
    for first in range(0, len(spans), MAX_PASSAGE_SENTENCES):
        group = spans[first : first + MAX_PASSAGE_SENTENCES]
        start, end = group[0][0], group[-1][1]
        yield Passage(
            title,
            text[start:end],
            [(left - start, right - start) for left, right in group],
            [
                (left - start, right - start, to)
                for left, right, to in links
                if start <= left and right <= end
            ],
        )


def split_paragraph(title: str, text: str, language: str, links: Sequence[Link] = ()) -> Iterator[Passage]:
    cuts = [0]
    for boundary in sentencex.get_sentence_boundaries(language, text)[1:]:
        cut = boundary["start_index"]
        before = bisect_right(links, cut - 1, key=lambda link: link[0])
        if not before or links[before - 1][1] <= cut:  # No sentence ends inside an anchor.
            cuts.append(cut)
    return _bounded(title, text, cuts, links)


def _paragraphs(text: str) -> list[str]:
    """Blank lines divide paragraphs. In text with none, so does a line that starts a new sentence."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    paragraphs = _BLANK_LINE.split(text)
    if len(paragraphs) > 1:
        return paragraphs
    groups: list[list[str]] = []
    for line in text.split("\n"):
        if groups and line.lstrip()[:1].islower() and not groups[-1][-1].rstrip().endswith((".", "!", "?")):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [" ".join(group) for group in groups]


def passages_of(document: Document, language: str) -> Iterator[Passage]:
    """A tokenised document keeps its own sentences."""
    given_title = document.meta.get("title")
    title = "" if given_title is None else " ".join(str(given_title).split())
    origin = _origin(document)
    if document.sentences is not None:
        cuts = [tokens[0].start for tokens in document.sentences if tokens]
        yield from (
            one._replace(origin=origin) for one in _bounded(title, document.text.replace("\n", " "), cuts)
        )
        return
    starts = [0, *(page.start for page in document.pages[1:]), len(document.text)]
    for page, (start, end) in zip_longest(document.pages, pairwise(starts)):
        place = origin | {"page": page.number} if page else origin
        for paragraph in _paragraphs(document.text[start:end]):
            for passage in split_paragraph(title, " ".join(paragraph.split()), language):
                yield passage._replace(origin=place)


def _origin(document: Document) -> dict[str, Any]:
    """Its file and identifier, and as many of its own fields as there is room for."""
    fields, room = {}, MAX_FIELD_CHARACTERS
    for key, value in own_fields(document).items():
        if key not in ("title", FILE) and (size := len(json.dumps([key, value], default=str))) <= room:
            fields[key], room = value, room - size
    file = file_of(document)
    origin = {
        "file": file,
        "document": None if document.id == file else document.id,
        "fields": fields or None,
    }
    return {key: value for key, value in origin.items() if value is not None}
