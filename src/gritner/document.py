"""Documents, what is found in them, and tag schemes. Offsets count code points of `Document.text`."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Protocol, get_args, get_origin, get_type_hints

Scheme = Literal["bio", "iob1", "bioes"]

DATE = "DATE"  # An entity of this type is normalized to ISO 8601, which is no respelling.
OTHER_KEYS = "meta"  # The field that holds the keys of an input which are not ours.


class Written(NamedTuple):
    """Marks an optional field that JSON holds even when it is not set: always, or beside another field."""

    beside: str | None = None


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
    confidence: float | None = None  # The chance that this respelling is right.


class Candidate(NamedTuple):
    """An entry of an authority list that an entity may refer to."""

    ref: str
    confidence: float | None = None
    name: str | None = None
    latitude: float | None = None
    longitude: float | None = None


@dataclass(frozen=True, slots=True)
class Entity:
    """A field added here or to `Repair` reaches JSON, tables, workers and spaCy, through `fields_of`."""

    start: int
    end: int
    text: str
    label: str
    confidence: Annotated[float | None, Written()] = None
    normalized: Annotated[str | None, Written()] = None  # The repaired spelling, if a tagger found it.
    page: int | None = None
    boxes: Annotated[tuple[Box, ...], Written(beside="page")] = ()
    group: str | None = None  # The same for every mention of one person or place.
    ref: str | None = None  # Its identifier in an authority list.
    ref_confidence: float | None = None
    candidates: tuple[Candidate, ...] = ()  # Possible links, kept for review.
    meta: dict[str, Any] = field(default_factory=dict, hash=False)  # The input entity's other keys.

    @property
    def correction(self) -> str | None:
        """The repaired spelling, if it differs from the text in more than white space."""
        if self.label == DATE:
            return None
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
    breaks: list[int] = field(default_factory=list)  # Sorted offsets that no sentence or name may cross.
    language: str | None = None
    # Offsets, each with the line of the input that holds the text from there on. No output has them.
    lines: list[tuple[int, int]] = field(default_factory=list, compare=False, repr=False)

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

    def line_at(self, offset: int) -> int | None:
        """The line of the input file that holds the token at this offset, or the whole record."""
        passed = bisect_right(self.lines, offset, key=lambda pair: pair[0])
        return self.lines[passed - 1][1] if passed else None

    def token_texts(self, tokens: Iterable[Token]) -> list[str]:
        return [self.text[start:end] for start, end in tokens]

    def entity(self, start: int, end: int, label: str, **fields: Any) -> Entity:
        """An entity at these offsets, with its text and its place on the page filled in."""
        return self.placed(Entity(start, end, self.text[start:end], label, **fields))

    def placed(self, entity: Entity) -> Entity:
        """The entity with the page and boxes that its offsets have here."""
        if not self.pages:
            return entity
        start, end = entity.start, entity.end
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


class Field(NamedTuple):
    kind: Any  # Its type when it is set.
    is_always_written: bool
    written_with: str | None


def fields_of(item: type) -> dict[str, Field]:
    """The fields of an entity, a repair or one of their parts, in order."""
    return _declared_fields(item)


@cache
def _declared_fields(item: type) -> dict[str, Field]:
    fields = {}
    for name, kind in get_type_hints(item, include_extras=True).items():
        kind, mark = get_args(kind) if get_origin(kind) is Annotated else (kind, None)
        is_required = not isinstance(kind, UnionType) and get_origin(kind) is None
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        fields[name] = Field(kind, is_required or mark == Written(), mark.beside if mark else None)
    return fields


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


_PREFIXES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S", "W": "S"}


def split_tag(tag: str) -> tuple[str, str]:
    """A tag's prefix (O, B, I, E or S) and its type. The prefix may come last; a bare type counts as I."""
    if tag in ("O", "o"):
        return "O", ""
    if len(tag) > 2 and tag[1] in "-_" and tag[0].upper() in _PREFIXES:
        return _PREFIXES[tag[0].upper()], tag[2:]
    if len(tag) > 2 and tag[-2] in "-_" and tag[-1].upper() in _PREFIXES:
        return _PREFIXES[tag[-1].upper()], tag[:-2]
    return "I", tag


def spans_from_tags(tags: Sequence[str]) -> list[Span]:
    """Decode IOB1, BIO, BIOES, BILOU or BMES. As in conlleval, a stray I opens an entity."""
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
