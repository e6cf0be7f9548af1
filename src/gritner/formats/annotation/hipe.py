"""The TSV of the HIPE shared tasks on historical newspapers. The entities are the coarse literal ones."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from gritner.document import Document, Entity, Token, overlapping, spans_from_tags
from gritner.formats import columns
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.provenance import HIPE_COMMENTS
from gritner.formats.source import Source
from gritner.formats.spans import fitted_sentences, outermost, tag_tokens

_HEADINGS = (
    "TOKEN NE-COARSE-LIT NE-COARSE-METO NE-FINE-LIT NE-FINE-METO NE-FINE-COMP NE-NESTED NEL-LIT NEL-METO MISC"
)
_HEADER = re.compile(r"(?=.*\bNE.COARSE.LIT\b)(?=.*\bTOKEN\b)[^\t,;#]*([\t,;])", re.IGNORECASE)
_COMMENT = re.compile(r'"?#\s*([^\s=,;"]+)\s*=\s*(.*?)"?[\t,;]*')
_EMPTY = ("", "_", "-", "O")
# Columns that say more of a literal entity. They are kept in `Entity.meta`, under their headings.
_FURTHER_TYPES = ("NE-COARSE-METO", "NE-FINE-LIT", "NE-FINE-METO")
_LINK, _METONYMIC_LINK = "NEL-LIT", "NEL-METO"
_UNREAD = {"NE-NESTED": "nested entities", "NE-FINE-COMP": "parts of names"}


class _Row(NamedTuple):
    word: str
    tag: str
    flags: str
    others: dict[str, str]  # The cells of links and further types that are filled.
    line: int


def _header(source: Source) -> tuple[int, re.Match[str]] | None:
    matches = enumerate(map(_HEADER.match, source.head_lines()[:10]), 1)
    return next(((number, match) for number, match in matches if match), None)


def _document(rows: list[_Row], comments: list[str], part: int, source: Source) -> Document:
    pieces, tokens, offset = [], [], 0
    sentences: list[list[Token]] = [[]]
    for word, _, flags, _, _ in rows:
        tokens.append(Token(offset, offset + len(word)))
        sentences[-1].append(tokens[-1])
        pieces += [word, "\n" if "endofline" in flags else "" if "nospaceafter" in flags else " "]
        offset += len(word) + len(pieces[-1])
        if "endofsentence" in flags:
            sentences.append([])
    document = Document(
        "".join(pieces).rstrip(" "),
        sentences=list(filter(None, sentences)),
        lines=[(token.start, row.line) for token, row in zip(tokens, rows, strict=True)],
        meta={HIPE_COMMENTS: comments},
        **source.identity(part),
    )
    # The sentence ends were found by a program, so an entity may run across one.
    further = {
        heading: {
            span[:2]: span.label for span in spans_from_tags([row.others.get(heading, "O") for row in rows])
        }
        for heading in _FURTHER_TYPES
    }
    for start, end, label in spans_from_tags([row.tag for row in rows]):
        cells = rows[start].others
        meta = {name: spans.pop((start, end)) for name, spans in further.items() if (start, end) in spans}
        meta |= {_METONYMIC_LINK: cells[_METONYMIC_LINK]} if _METONYMIC_LINK in cells else {}
        document.entities.append(
            document.entity(tokens[start].start, tokens[end - 1].end, label, ref=cells.get(_LINK), meta=meta)
        )
    for heading, spans in further.items():
        source.notes[f"spans of {heading} not read, as no coarse literal entity has their extent"] += len(
            spans
        )
    source.notes["linked tokens outside any coarse literal entity, whose links were not read"] += sum(
        tag == "O" and (_LINK in cells or _METONYMIC_LINK in cells) for _, tag, _, cells, _ in rows
    )
    document.id = next(filter(None, map(_document_id, comments)), document.id)
    document.language = next(filter(None, (_value(comment, "language") for comment in comments)), None)
    return document


def _value(comment: str, name: str) -> str | None:
    key, _, value = comment.partition(" = ")
    return value if key.lower().rpartition(":")[2] == name else None


def _document_id(comment: str) -> str | None:
    key, _, value = comment.partition(" = ")
    return value if key.lower().endswith("document_id") else None


def _parts(source: Source) -> Iterator[tuple[list[_Row], list[str]]]:
    if not (found := _header(source)):
        raise source.error("a HIPE file begins with a header of TOKEN, NE-COARSE-LIT and so on", 1)
    header_line, header = found
    separator = header[1]
    headings = [
        re.sub("[ _]", "-", cell) for cell in columns.split_cells(header.string.upper(), separator, True)
    ]
    quoted = columns.is_quoted(source.head_lines(), separator)
    rows: list[_Row] = []
    comments: list[str] = []
    size, after_blank = 0, False
    for number, line in source.lines():
        if number <= header_line or line == header.string:
            continue
        if comment := _COMMENT.fullmatch(line):
            text = f"{comment[1]} = {comment[2]}"
            if rows and (after_blank or _document_id(text)):
                yield rows, comments
                rows, comments, size = [], [], 0
            comments.append(text)
            continue
        cells = columns.split_cells(line, separator, quoted)
        after_blank = not cells
        if after_blank or line.startswith("# "):
            continue
        row = dict(zip(headings, cells, strict=False))
        word, tag = row.get("TOKEN", ""), row.get("NE-COARSE-LIT", "")
        if not (word and (tag in ("_", "-") or columns.TAG.fullmatch(tag))):
            source.skip(f"expected a token and a tag, but found {line[:60]!r}; mend the line", number)
            continue
        for heading, what in _UNREAD.items():
            source.notes[f"{what} ({heading}) not read"] += row.get(heading, "").startswith("B-")
        others = {
            name: row[name]
            for name in (*_FURTHER_TYPES, _LINK, _METONYMIC_LINK)
            if row.get(name, "") not in _EMPTY
        }
        rows.append(
            _Row(word, "O" if tag in ("_", "-") else tag, row.get("MISC", "").lower(), others, number)
        )
        size += len(word) + 1
        source.check_size(size, number)
    if rows or comments:
        yield rows, comments


def read(source: Source) -> Iterator[Document]:
    for part, (rows, comments) in enumerate(_parts(source), 1):
        yield _document(rows, comments, part, source)


def _comment_lines(document: Document) -> list[str]:
    kept = document.meta.get(HIPE_COMMENTS)
    comments = list(map(str, kept)) if isinstance(kept, list) else []
    if not any(map(_document_id, comments)):
        comments.insert(0, f"hipe2022:document_id = {document.id}")
    return [columns.comment_line(comment) for comment in comments]


def _further_cells(tag: str, entities: list[Entity]) -> list[str]:
    """The columns between a token's coarse literal tag and its flags."""
    known = {**entities[0].meta, _LINK: entities[0].ref} if entities and tag != "O" else {}
    return [
        tag[:2] * (name in _FURTHER_TYPES) + "_".join(str(known[name]).split()) if known.get(name) else "_"
        for name in _HEADINGS.split()[2:-1]
    ]


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    yield _HEADINGS.replace(" ", "\t") + "\n"
    for position, document in enumerate(documents):
        entities = outermost(document.entities, notes)
        sentences = list(filter(None, fitted_sentences(document, entities)))
        tokens, last_tokens = list(chain.from_iterable(sentences)), {tokens[-1] for tokens in sentences}
        tags = next(iter(tag_tokens([tokens], entities, notes)), ([], []))[1]
        gaps = [document.text[token.end : after.start] for token, after in pairwise(tokens)]
        gaps += [document.text[token.end :] or " " for token in tokens[-1:]]
        lines = ["\n"] * bool(position) + _comment_lines(document)
        for token, word, tag, gap in zip(
            tokens, columns.cell_texts(document, tokens), tags, gaps, strict=True
        ):
            flags = {"EndOfLine": "\n" in gap, "NoSpaceAfter": not gap, "EndOfSentence": token in last_tokens}
            misc = "|".join(flag for flag, is_set in flags.items() if is_set) or "_"
            lines.append(
                "\t".join([word, tag, *_further_cells(tag, entities[overlapping(entities, *token)]), misc])
                + "\n"
            )
        yield "".join(lines)


FORMAT = Format(
    "hipe", (".tsv",), lambda source: bool(_header(source)), read, write, lacks=("group",), lacks_fields=True
)
