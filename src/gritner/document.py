"""Documents, what is found in them, and tag schemes. Offsets count code points of `Document.text`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol

Scheme = Literal["bio", "iob1", "bioes"]


class Token(NamedTuple):
    start: int
    end: int


class Span(NamedTuple):
    """A labelled run of one sentence's tokens; `end` is exclusive."""

    start: int
    end: int
    label: str


class Box(NamedTuple):
    """A rectangle in its page's own units, from the top left corner. Pages count from 1."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class PageWord(NamedTuple):
    """A word as an OCR engine or a PDF placed it. One hyphenated across lines has two boxes."""

    start: int
    end: int
    boxes: tuple[Box, ...] = ()
    confidence: float | None = None  # From 0 to 1.


class Page(NamedTuple):
    number: int
    start: int  # The offset at which the page's text begins.
    width: float | None = None
    height: float | None = None
    image: str | None = None  # The file that holds the page's picture.


class Repair(NamedTuple):
    """What `Document.text[start:end]` was probably meant to be."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Entity:
    start: int
    end: int
    text: str
    label: str
    confidence: float | None = None
    normalized: str | None = None  # The repaired spelling, on entities that a tagger found.
    page: int | None = None
    boxes: tuple[Box, ...] = ()

    @property
    def correction(self) -> str | None:
        """The repaired spelling, if it differs from the text in more than white space."""
        return self.normalized if self.normalized and self.normalized.split() != self.text.split() else None


@dataclass(slots=True)
class Document:
    text: str
    id: str | int | None = None
    entities: list[Entity] = field(default_factory=list)
    sentences: list[list[Token]] | None = None  # Set only when the input came tokenised.
    repairs: list[Repair] = field(default_factory=list)
    words: list[PageWord] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    source: str | None = None  # The file that it was read from.
    meta: dict[str, Any] = field(default_factory=dict)  # The input record's other fields.

    @classmethod
    def from_tokens(
        cls,
        sentences: Iterable[Sequence[str]],
        tags: Iterable[Sequence[str]] | None = None,
        **fields: Any,
    ) -> "Document":
        """Join tokens with spaces and sentences with line breaks. Tags may be in any scheme."""
        lines, tokenised, offset = [], [], 0
        for sentence in sentences:
            tokens = []
            for word in sentence:
                tokens.append(Token(offset, offset + len(word)))
                offset += len(word) + 1
            offset += not sentence
            lines.append(" ".join(sentence))
            tokenised.append(tokens)
        document = cls("\n".join(lines), sentences=tokenised, **fields)
        if tags is not None:
            document.entities = [
                document.entity(tokens[span.start].start, tokens[span.end - 1].end, span.label)
                for tokens, sentence_tags in zip(tokenised, tags, strict=True)
                for span in spans_from_tags(sentence_tags)
            ]
        return document

    def token_texts(self, tokens: Iterable[Token]) -> list[str]:
        return [self.text[start:end] for start, end in tokens]

    def entity(self, start: int, end: int, label: str, **fields: Any) -> Entity:
        """An entity at these offsets, with its text and its place on the page filled in."""
        entity = Entity(start, end, self.text[start:end], label, **fields)
        if not self.pages:
            return entity
        page = self.pages[max(bisect_right(self.pages, start, key=lambda page: page.start) - 1, 0)]
        words = self.words[overlapping(self.words, start, end)]
        boxes = dict.fromkeys(box for word in words for box in word.boxes)
        return replace(entity, page=page.number, boxes=tuple(boxes))

    def repaired(self, start: int = 0, end: int | None = None) -> str:
        """The text between two offsets, with the repairs that lie inside them applied."""
        end = len(self.text) if end is None else end
        pieces = []
        for repair in self.repairs[overlapping(self.repairs, start, end)]:
            if start <= repair.start and repair.end <= end:
                pieces += [self.text[start : repair.start], repair.text]
                start = repair.end
        return "".join(pieces) + self.text[start:end]


class _Placed(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


def overlapping(items: Sequence[_Placed], start: int, end: int) -> slice:
    """Which of these ordered, disjoint items overlap the offsets."""
    return slice(
        bisect_right(items, start, key=lambda item: item.end),
        bisect_left(items, end, key=lambda item: item.start),
    )


def split_tag(tag: str) -> tuple[str, str]:
    """A tag's prefix (O, B, I, E or S) and its type. A bare type counts as I."""
    if tag in ("O", "o"):
        return "O", ""
    prefix = tag[:1].upper()
    if len(tag) > 2 and tag[1] in "-_" and prefix in "BIESLU":
        return {"L": "E", "U": "S"}.get(prefix, prefix), tag[2:]
    return "I", tag


def spans_from_tags(tags: Sequence[str]) -> list[Span]:
    """Decode IOB1, BIO, BIOES or BILOU. As in conlleval, a stray I opens an entity."""
    spans: list[Span] = []
    open_label = None
    for position, tag in enumerate(tags):
        prefix, label = split_tag(tag)
        if prefix in "IE" and label == open_label:
            spans[-1] = spans[-1]._replace(end=position + 1)
        elif prefix != "O":
            spans.append(Span(position, position + 1, label))
        open_label = label if prefix in "BI" else None
    return spans


def tags_from_spans(spans: Iterable[Span], length: int, scheme: Scheme = "bio") -> list[str]:
    """Encode ordered, disjoint spans."""
    tags = ["O"] * length
    for start, end, label in spans:
        tags[start:end] = [f"I-{label}"] * (end - start)
        if scheme != "iob1" or (start > 0 and tags[start - 1][2:] == label):
            tags[start] = f"B-{label}"
        if scheme == "bioes":
            tags[end - 1] = f"S-{label}" if end - start == 1 else f"E-{label}"
    return tags
