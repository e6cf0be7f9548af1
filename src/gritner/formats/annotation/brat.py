"""brat's standoff pairs: the text in NAME.txt, and its spans in NAME.ann."""

import re
from collections.abc import Iterator
from itertools import pairwise

from gritner.document import Document
from gritner.formats import records
from gritner.formats.base import Format, Notes
from gritner.formats.source import Source
from gritner.formats.spans import in_order
from gritner.formats.streams import plain_name

_SPAN = re.compile(r"T\S*\s+(\S+) +(\d{1,9} +\d{1,9}(?:; *\d{1,9} +\d{1,9})*)(?:[\t ](.*))?")
_OTHER = re.compile(r"(?:[REAMN#]\S*|\*)\s")


def _fits(text: str, pieces: list[tuple[int, int]], quoted: str | None) -> bool:
    found = " ".join(text[start:end] for start, end in pieces)
    return pieces[-1][1] <= len(text) and (quoted is None or found.split() == quoted.split())


def read(source: Source) -> Iterator[Document]:
    path = plain_name(source.name).with_suffix(".txt")
    if source.is_pipe or not path.is_file():
        raise source.error(f"brat keeps the text in {path.name} beside it, and there is no such file")
    text = Source(str(path), source.options).read_text()
    spans = []
    for number, line in () if source.options.ignore_labels else source.lines():
        if match := _SPAN.fullmatch(line.strip()):
            pieces = sorted((int(one.split()[0]), int(one.split()[1])) for one in match[2].split(";"))
            spans.append((number, match[1], pieces, match[3]))
        elif _OTHER.match(line):
            source.notes["relations, events, attributes and notes not read"] += 1
        elif line.strip():
            raise source.error(
                f"expected a line such as 'T1<tab>PER 0 3<tab>Ann', but found {line[:60]!r}", number
            )
    # The text may have gained Windows line ends since it was labelled.
    if not all(_fits(text, pieces, quoted) for _, _, pieces, quoted in spans):
        text = text.replace("\r\n", "\n")
    document = Document(text, **source.identity())
    for number, label, pieces, quoted in spans:
        if not _fits(text, pieces, quoted) or any(start >= end for start, end in pieces):
            raise source.error(
                f"{path.name} does not have {quoted!r} there; was it edited after labelling?", number
            )
        gaps = "".join(text[first[1] : second[0]] for first, second in pairwise(pieces))
        source.notes["discontinuous spans read with their gaps"] += bool(gaps.strip())
        records.add_span(document, pieces[0][0], pieces[-1][1], label, source.notes)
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
    return {".ann": "".join(lines).encode(errors="replace"), ".txt": document.text.encode(errors="replace")}


FORMAT = Format("brat", (".ann",), read=read, write_files=write_files)
