"""brat's standoff pairs: the text in NAME.txt, and its spans in NAME.ann."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gritner.document import OTHER_KEYS, Document
from gritner.formats import records
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.offsets import from_utf16, utf16_evidence
from gritner.formats.source import Source
from gritner.formats.spans import in_order
from gritner.formats.streams import plain_name

_SPAN = re.compile(r"(T\S*)\s+(\S+) +(\d{1,9} +\d{1,9}(?:; *\d{1,9} +\d{1,9})*)(?:[\t ](.*))?")
_LINK = re.compile(r"N\S*\s+Reference +(T\S*) +(?:ref:)?(\S+)(?:\s.*)?")
_OTHER = re.compile(r"(?:[REAMN#]\S*|\*)\s")


class _Span(NamedTuple):
    line: int
    name: str
    label: str
    pieces: list[tuple[int, int]]
    quoted: str | None

    def fits(self, text: str) -> bool:
        found = " ".join(text[start:end] for start, end in self.pieces)
        return self.pieces[-1][1] <= len(text) and (
            self.quoted is None or found.split() == self.quoted.split()
        )


def _as_labelled(text: str, spans: list[_Span]) -> tuple[str, list[_Span]]:
    """The text may have gained Windows line ends since, and the offsets may count UTF-16 units."""
    readings = []
    for version in (text, text.replace("\r\n", "\n")):
        moved = from_utf16(version)
        in_units = [one._replace(pieces=[(moved(a), moved(b)) for a, b in one.pieces]) for one in spans]
        evidence = utf16_evidence(version, (piece for one in spans for piece in one.pieces)) or 0
        readings += [(version, spans), (version, in_units)][:: -1 if evidence > 0 else 1]
    return max(readings, key=lambda reading: sum(one.fits(reading[0]) for one in reading[1]))


def read(source: Source) -> Iterator[Document]:
    path = plain_name(source.name).with_suffix(".txt")
    if source.is_pipe or not path.is_file():
        raise source.error(f"brat keeps the text in {path.name} beside it, and there is no such file")
    text = Source(str(path), source.options).read_text()
    spans, refs = [], {}
    for number, line in () if source.options.ignore_labels else source.lines():
        if match := _SPAN.fullmatch(line.strip()):
            pieces = sorted((int(one.split()[0]), int(one.split()[1])) for one in match[3].split(";"))
            spans.append(_Span(number, match[1], match[2], pieces, match[4]))
        elif (link := _LINK.fullmatch(line.strip())) and link[1] not in refs:
            refs[link[1]] = link[2]
        elif _OTHER.match(line):
            source.notes["relations, events, attributes and notes not read"] += 1
        elif line.strip():
            raise source.error(
                f"expected a line such as 'T1<tab>PER 0 3<tab>Ann', but found {line[:60]!r}", number
            )
    text, spans = _as_labelled(text, spans)
    document = Document(text, **source.identity())
    for span in spans:
        number, name, label, pieces, quoted = span
        if not span.fits(text) or any(start >= end for start, end in pieces):
            raise source.error(
                f"{path.name} does not have {quoted!r} there; was it edited after labelling?", number
            )
        gaps = "".join(text[first[1] : second[0]] for first, second in pairwise(pieces))
        source.notes["discontinuous spans read with their gaps"] += bool(gaps.strip())
        records.add_span(
            document, pieces[0][0], pieces[-1][1], label, source.notes, details={"ref": refs.get(name)}
        )
    document.entities = in_order(document.entities)
    yield document


def write_files(document: Document, notes: Notes) -> dict[str, bytes]:
    lines = []
    for number, entity in enumerate(document.entities, 1):
        pieces = list(re.finditer(r"[^\r\n]+", entity.text))  # A span may not cross a line end.
        offsets = ";".join(f"{entity.start + one.start()} {entity.start + one.end()}" for one in pieces)
        lines.append(
            f"T{number}\t{'_'.join(entity.label.split())} {offsets}\t{' '.join(one[0] for one in pieces)}\n"
        )
        if entity.ref:  # brat wants the name of a database before a colon.
            ref = "_".join(entity.ref.split())
            lines.append(f"N{number}\tReference T{number} {'' if ':' in ref else 'ref:'}{ref}\t\n")
    return {".ann": "".join(lines).encode(errors="replace"), ".txt": document.text.encode(errors="replace")}


FORMAT = Format(
    "brat", (".ann",), read=read, write_files=write_files, lacks=("group", OTHER_KEYS), lacks_fields=True
)
