"""PAGE XML. An entity goes in its line's `custom` attribute, as Transkribus has it, and in Labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gritner.document import Document, Entity, overlapping
from gritner.formats import xml
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.pages.builder import PageBuilder, Piece, around, number, picture_beside, share
from gritner.formats.pages.geometry import Edges
from gritner.formats.source import Source
from gritner.formats.spans import in_order
from gritner.formats.xml import Element

OWN = "gritner"
_TAG_NAMES = {"PER": "person", "LOC": "place", "ORG": "organization"}
_LABELS = {name: label for label, name in _TAG_NAMES.items()}
_CUSTOM = re.compile(r"([^\s{}]{1,100})\s*\{([^{}]*)\}")
_FIRST_WITH_LABELS = "2018"


class _Word(NamedTuple):
    start: int  # In the line's text.
    end: int
    element: Element


class _Origin(NamedTuple):
    line: Element
    offset: int  # In the line's text.
    words: list[_Word]


def _by_index(element: Element) -> float:
    index = number(element.get("index"))
    return float("inf") if index is None else index


def _reading(element: Element) -> tuple[str, float | None]:
    best = min(element.iterchildren("{*}TextEquiv"), key=_by_index, default=None)
    if best is None:
        return "", None
    return best.findtext("{*}Unicode") or best.findtext("{*}PlainText", ""), share(best.get("conf"))


def _edges(*elements: Element) -> Edges | None:
    points = []
    for coords in (element.find("{*}Coords") for element in elements):
        if coords is not None:
            points += coords.get("points", "").replace(",", " ").split()
            points += [point.get(axis) for point in coords.iterchildren("{*}Point") for axis in "xy"]
    return around(list(map(number, points)))


def _find_word(text: str, spelling: str, rest: str, position: int) -> int | None:
    """Where a Word stands in its line. It ends inside a word only if the next Word goes on there."""
    start, limit = position, position + len(spelling) + 40
    while (start := text.find(spelling, start, limit)) >= 0:
        end = start + len(spelling)
        starts_inside = start > position and text[start - 1 : start + 1].isalpha()
        ends_inside = text[end : end + 1].isalpha() and spelling[-1].isalpha()
        if not starts_inside and (not ends_inside or (rest and text.startswith(rest, end))):
            return start
        start += 1
    return None


def _pieces(line: Element, text: str, offset: int = 0) -> Iterator[Piece]:
    """The line's text decides. Words lend it their boxes, unless a correction has left them behind."""
    words, position = [], 0
    spellings = {word: _reading(word)[0].strip() for word in line.iterchildren("{*}Word")}
    for (word, spelling), (_, rest) in pairwise([*spellings.items(), (None, "")]):
        if spelling and (start := _find_word(text, spelling, rest, position)) is not None:
            position = start + len(spelling)
            words.append(_Word(start, position, word))
    line_edges, line_confidence = _edges(line), _reading(line)[1]
    for match in re.finditer(r"\S+", text):
        own = words[overlapping(words, *match.span())]
        confidences = [one for word in own if (one := _reading(word.element)[1]) is not None]
        edges = _edges(*(word.element for word in own)) or line_edges
        origin = _Origin(line, offset + match.start(), own)
        yield Piece(match[0], edges, min(confidences, default=line_confidence), origin)


def _listed_regions(group: Element) -> Iterator[str]:
    for member in sorted(group.iterchildren("{*}*"), key=_by_index):
        if member.get("regionRef"):
            yield member.get("regionRef")
        yield from _listed_regions(member)


def _build(source: Source) -> tuple[Element, PageBuilder]:
    root, builder = xml.parse(source, "PcGts"), PageBuilder(source)
    for page in root.iterchildren("{*}Page"):
        image = picture_beside(source, page.get("imageFilename"))
        builder.page((number(page.get("imageWidth")), number(page.get("imageHeight"))), image)
        listed = [name for order in page.iterchildren("{*}ReadingOrder") for name in _listed_regions(order)]
        ranks = {name: rank for rank, name in enumerate(dict.fromkeys(listed))}

        def rank(region: Element, ranks: dict[str, int] = ranks) -> int:
            names = (one.get("id") for one in (region, *region.iterancestors()))
            return next((ranks[name] for name in names if name in ranks), len(ranks))

        for region in sorted(page.iter("{*}TextRegion", "{*}TableCell"), key=rank):
            builder.paragraph()
            _read_region(region, builder)
    return root, builder


def _read_region(region: Element, builder: PageBuilder) -> None:
    lines = sorted(region.iterchildren("{*}TextLine"), key=_by_index)
    texts = [
        _reading(line)[0] or " ".join(_reading(word)[0] for word in line.iterchildren("{*}Word"))
        for line in lines
    ]
    for line, text in zip(lines, texts, strict=True):
        builder.line(_pieces(line, text))
    if not any(map(str.strip, texts)) and region.find("{*}TextRegion") is None:
        for match in re.finditer(".+", _reading(region)[0]):
            builder.line(_pieces(region, match[0], match.start()))


def _fields(body: str) -> dict[str, str]:
    return {
        key.strip(): value.strip() for key, _, value in (field.partition(":") for field in body.split(";"))
    }


def _document(builder: PageBuilder) -> Document:
    document = builder.document()
    by_line = defaultdict(list)
    for placed in builder.placed:
        by_line[placed.origin.line].append(placed)
    unfinished: dict[tuple[str, str | None], int] = {}  # Entities that may go on, by type and number.
    for line, pieces in by_line.items():
        above, unfinished = unfinished, {}
        for name, body in _CUSTOM.findall(line.get("custom", "")):
            fields = _fields(body)
            first, length = number(fields.get("offset")), number(fields.get("length"))
            if first is None or length is None or not (name in _LABELS or fields.get("by") == OWN):
                continue
            shifts = [(one.start - one.origin.offset, one) for one in pieces]
            spans = [
                (max(one.start, int(first) + shift), min(one.end, int(first + length) + shift))
                for shift, one in shifts
            ]
            if not (spans := [(start, end) for start, end in spans if start < end]):
                continue
            start, end, label = spans[0][0], spans[-1][1], _LABELS.get(name, name)
            key, position = (label, fields.get("entity")), len(document.entities)
            goes_on = fields.get("continued") == "true"
            if goes_on and key in above and document.entities[above[key]].end >= start - 2:
                position = above.pop(key)
                start = document.entities[position].start
            document.entities[position : position + 1] = [document.entity(start, end, label)]
            if goes_on:
                unfinished[key] = position
    document.entities = in_order(document.entities)
    return document


def read(source: Source) -> Iterator[Document]:
    yield _document(_build(source)[1])


def _remove_own_tags(root: Element) -> None:
    for labels in root.findall(f".//{{*}}Labels[@comments='{OWN}']"):
        labels.getparent().remove(labels)
    for element in root.iterfind(".//*[@custom]"):
        kept = _CUSTOM.sub(
            lambda tag: "" if _fields(tag[2]).get("by") == OWN else tag[0], element.get("custom")
        )
        element.set("custom", kept.strip())


def _mark(entity: Entity, count: int, builder: PageBuilder, has_labels: bool) -> None:
    by_line = defaultdict(list)
    for start, end, origin in builder.placed[overlapping(builder.placed, entity.start, entity.end)]:
        shift = origin.offset - start
        by_line[origin.line].append(
            (max(start, entity.start) + shift, min(end, entity.end) + shift, origin.words)
        )
    name = _TAG_NAMES.get(entity.label) or re.sub(r"[^\w-]", "_", entity.label)
    continued = f" continued:true; entity:{count};" if len(by_line) > 1 else ""
    for line, pieces in by_line.items():
        first, last = pieces[0][0], pieces[-1][1]
        tag = f"{name} {{offset:{first}; length:{last - first};{continued} by:{OWN};}}"
        line.set("custom", f"{line.get('custom', '')} {tag}".strip())
        words = [one.element for _, _, own in pieces for one in own if one.start < last and one.end > first]
        for element in (words or [line]) if has_labels else ():
            if not xml.name_of(element).endswith("Region"):
                labels = xml.child(element, "Labels", comments=OWN)
                xml.child(
                    labels,
                    "Label",
                    value=entity.label,
                    type="named-entity",
                    comments=entity.normalized or entity.text,
                )


def write_files(document: Document, notes: Notes) -> dict[str, bytes]:
    root, builder = _build(xml.original_of(document, "PAGE"))
    _remove_own_tags(root)
    has_labels = root.tag.partition("pagecontent/")[2] >= _FIRST_WITH_LABELS
    for count, entity in enumerate(xml.entities_to_add(document, _document(builder)), 1):
        _mark(entity, count, builder, has_labels)
    return {".xml": xml.serialised(root)}


FORMAT = Format(
    "page",
    (".xml",),
    lambda source: xml.root_name(source) == "PcGts",
    read,
    write_files=write_files,
    annotates_source=True,
)
