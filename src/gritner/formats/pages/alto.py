"""ALTO 2 to 4. An entity is a NamedEntityTag, to which its Strings refer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from gritner.document import Document, overlapping
from gritner.formats import xml
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.pages.builder import (
    SOFT_HYPHEN,
    PageBuilder,
    Piece,
    Placed,
    number,
    picture_beside,
    share,
    sized,
)
from gritner.formats.source import Source
from gritner.formats.spans import in_order
from gritner.formats.xml import Element

OWN_TAG = "gritner-"
_OFFSET = (
    "{urn:gritner}offset"  # Characters before the name in its Strings, where the name alone is ambiguous.
)
_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"


def pieces_of(line: Element) -> list[Piece]:
    pieces: list[Piece] = []
    for element in line.iterchildren("{*}String", "{*}HYP"):
        get = element.get
        if element.tag.endswith("String"):
            edges = sized(map(get, ("HPOS", "VPOS", "WIDTH", "HEIGHT")))
            whole = get("SUBS_CONTENT") if get("SUBS_TYPE", "").startswith("HypPart") else None
            pieces.append(Piece(get("CONTENT", ""), edges, share(get("WC")), element, whole))
        if pieces and (element.tag.endswith("HYP") or get("SUBS_TYPE") == "HypPart1"):
            last = pieces[-1]
            hyphen = (
                SOFT_HYPHEN
                if last.origin.get("SUBS_TYPE") == "HypPart1" or get("CONTENT") == SOFT_HYPHEN
                else "-"
            )
            pieces[-1] = last._replace(text=last.text.rstrip(f"-{SOFT_HYPHEN}") + hyphen)
    return pieces


def _chained(page: Element) -> list[Element]:
    """The page's blocks, each followed by the one that its IDNEXT names."""
    blocks = list(page.iter("{*}TextBlock"))
    by_id = {block.get("ID"): block for block in blocks if block.get("ID")}
    followers = {block.get("IDNEXT") for block in blocks} & by_id.keys()
    ordered: dict[Element, None] = {}
    for block in sorted(blocks, key=lambda block: block.get("ID") in followers):
        while block is not None and block not in ordered:
            ordered[block] = None
            block = by_id.get(block.get("IDNEXT"))
    return list(ordered)


def reading_order(root: Element) -> dict[str, int]:
    references = root.iterfind("{*}ReadingOrder//{*}ElementRef")
    names = dict.fromkeys(name for one in references for name in one.get("REF", "").split())
    return {name: rank for rank, name in enumerate(names)}


def lines_of(page: Element, listed: dict[str, int]) -> list[Element]:
    """The reading order may list blocks, lines or Strings. An unlisted line follows the one above."""
    if not listed:
        return [line for block in _chained(page) for line in block.iterchildren("{*}TextLine")]
    ranks = {}
    for block in page.iter("{*}TextBlock"):
        rank = min(listed.get(one.get("ID"), len(listed)) for one in (block, *block.iterancestors()))
        for line in block.iterchildren("{*}TextLine"):
            own = [listed[one.get("ID")] for one in line.iter("{*}*") if one.get("ID") in listed]
            ranks[line] = rank = min(own, default=rank)
    return sorted(ranks, key=ranks.__getitem__)


def size_of(page: Element) -> tuple[float | None, float | None]:
    return number(page.get("WIDTH")), number(page.get("HEIGHT"))


def _build(source: Source) -> tuple[Element, PageBuilder]:
    root, builder = xml.parse(source, "alto"), PageBuilder(source)
    pages, listed = root.findall("{*}Layout/{*}Page"), reading_order(root)
    name = root.findtext("{*}Description/{*}sourceImageInformation/{*}fileName", "").strip()
    image = picture_beside(source, name) if len(pages) == 1 else None
    for page in pages:
        builder.page(size_of(page), image)
        for _, lines in groupby(lines_of(page, listed), lambda line: line.getparent()):
            builder.paragraph()
            for line in lines:
                builder.line(pieces_of(line))
    return root, builder


def _named_spans(text: str, start: int, end: int, name: str, offset: int | None) -> list[tuple[int, int]]:
    """Where a tag's name stands in its Strings, which may also hold punctuation, or the rest of a line."""
    if not name.split():
        return [(start, end)]
    words, strings = r"\s+".join(map(re.escape, name.split())), text[start:end]
    if offset is not None and (match := re.compile(words).match(strings, offset)):
        found = [match]
    else:
        found = [*re.finditer(rf"(?<!\w){words}(?!\w)", strings)] or [*re.finditer(words, strings)][:1]
    return [(start + one.start(), start + one.end()) for one in found] or [(start, end)]


def _string_spans(builder: PageBuilder) -> list[Placed]:
    groups = (list(words) for _, words in groupby(builder.placed, lambda word: word.origin))
    return [words[0]._replace(end=words[-1].end) for words in groups]


def _document(root: Element, builder: PageBuilder) -> Document:
    document = builder.document()
    tags = {tag.get("ID"): tag for tag in root.iterfind("{*}Tags/{*}NamedEntityTag")}
    runs: dict[str, list[list[int]]] = defaultdict(list)  # Each is its start, its end and its last String.
    for position, (start, end, string) in enumerate(_string_spans(builder) if tags else ()):
        for name in sorted(tags.keys() & string.get("TAGREFS", "").split()):
            goes_on = runs[name] and runs[name][-1][2] == position - 1
            runs[name].append([runs[name].pop()[0] if goes_on else start, end, position])
    entities = []
    for name, found in runs.items():
        label, text = tags[name].get("LABEL", ""), tags[name].get("DESCRIPTION", "")
        if tags[name].get("TYPE"):
            label, text = tags[name].get("TYPE"), label
        offset = number(tags[name].findtext(f"{{*}}XmlData/{_OFFSET}"))
        for start, end, _ in found:
            spans = _named_spans(document.text, start, end, text, None if offset is None else int(offset))
            entities += [document.entity(*span, label or "MISC") for span in spans]
    document.entities = in_order(dict.fromkeys(entities))
    return document


def read(source: Source) -> Iterator[Document]:
    yield _document(*_build(source))


def _remove_own_tags(root: Element, builder: PageBuilder) -> None:
    for tag in root.findall("{*}Tags/{*}NamedEntityTag"):
        if tag.get("ID", "").startswith(OWN_TAG):
            tag.getparent().remove(tag)
    for _, _, string in builder.placed:
        names = string.attrib.pop("TAGREFS", "").split()
        if kept := [name for name in names if not name.startswith(OWN_TAG)]:
            string.set("TAGREFS", " ".join(kept))


def write_files(document: Document, notes: Notes) -> dict[str, bytes]:
    root, builder = _build(xml.original_of(document, "ALTO"))
    _remove_own_tags(root, builder)
    entities = xml.entities_to_add(document, _document(root, builder))
    tags = root.find("{*}Tags")
    if entities and tags is None:
        tags = xml.child(root, "Tags")
        root.find("{*}ReadingOrder" if root.find("{*}ReadingOrder") is not None else "{*}Layout").addprevious(
            tags
        )
        if location := root.get(_SCHEMA_LOCATION):  # Tags came with version 2.1, in the same namespace.
            root.set(
                _SCHEMA_LOCATION,
                re.sub(
                    r"\S*alto-v?2[.-]0\.xsd", "http://www.loc.gov/standards/alto/v2/alto-2-1.xsd", location
                ),
            )
    strings = _string_spans(builder)
    for count, entity in enumerate(entities, 1):
        own, text = strings[overlapping(strings, entity.start, entity.end)], " ".join(entity.text.split())
        if not own:
            notes["entities left out, because they hold only white space"] += 1
            continue
        name = f"{OWN_TAG}{count}"
        tag = xml.child(
            tags,
            "NamedEntityTag",
            ID=name,
            TYPE=entity.label,
            LABEL=text,
            DESCRIPTION=entity.normalized or text,
        )
        tag.tail = "\n"
        start, end = own[0].start, own[-1].end
        if _named_spans(document.text, start, end, text, None) != [(entity.start, entity.end)]:
            etree.SubElement(xml.child(tag, "XmlData"), _OFFSET).text = str(max(entity.start - start, 0))
        for _, _, string in own:
            string.set("TAGREFS", f"{string.get('TAGREFS', '')} {name}".strip())
    return {".xml": xml.serialised(root)}


FORMAT = Format(
    "alto",
    (".xml", ".alto"),
    lambda source: xml.root_name(source) == "alto",
    read,
    write_files=write_files,
    annotates_source=True,
)
