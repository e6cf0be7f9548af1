"""CoNLL-U: a treebank's sentences and tokens, with the names in its MISC column."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_line, parse_pair_value

from gritner.document import Document, Span, Token, spans_from_tags
from gritner.formats.base import Format
from gritner.formats.documents.builder import given
from gritner.formats.provenance import DOCSTART
from gritner.formats.source import Source
from gritner.formats.spans import in_order

Word = dict[str, Any]

_MAX_NAME_WORDS = 50
_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]+){9}")
_TAG_KEYS = ("NER", "ner", "NE", "ne", "name", "NamedEntity", "Entity")
_TAG = re.compile(r"[BIESLU]-\S+")
_BRACKET = re.compile(r"\(([^()]+)(\))?|(?<![^)])([^()]++)\)")
_PARSERS = {name: DEFAULT_FIELD_PARSERS[name] for name in ("id", "head", "misc")}  # The rest is not used.


def _tag(word: Word) -> str:
    misc = word["misc"]
    return next((tag for key in _TAG_KEYS if _TAG.fullmatch(tag := misc.get(key) or "")), "O")


def _bracketed(words: list[Word], layout: list[str]) -> Iterator[tuple[Span, bool]]:
    """Each span in CorefUD's brackets, and whether it is a mention in a chain rather than a bare type."""
    opened: dict[str, list[tuple[int, str]]] = {}
    type_at = next((layout.index(key) for key in ("etype", "entity") if key in layout), 1)
    id_at = next((layout.index(key) for key in ("eid", "GRP") if key in layout), 0)
    for place, word in enumerate(words):
        for opening, closes, closing in _BRACKET.findall(word["misc"].get("Entity") or ""):
            if opening:
                parts = opening.split("-")
                is_bare = len(parts) == 1 and not layout
                key = "".join(parts[id_at : id_at + 1])
                label = key if is_bare else "".join(parts[type_at : type_at + 1])
                opened.setdefault(key, []).append((place, label))
                closing = key if closes else ""
            if opened.get(closing):
                start, label = opened[closing].pop()
                yield Span(start, place + 1, label), label != closing


def _is_name(sentence: list[Word], span: Span) -> bool:
    """Whether a proper noun heads the phrase. Without parts of speech, there is no telling."""
    if span.end - span.start > _MAX_NAME_WORDS:
        return False
    words = sentence[span.start : span.end]
    inside = {word["id"] for word in words}
    return any(word["upos"] in ("PROPN", "_") and word["head"] not in inside for word in words)


class _Reader:
    """Gathers one document."""

    def __init__(self, source: Source, part: int | None, comments: dict[str, str | None]) -> None:
        fields = {key[6:]: value for key, value in comments.items() if key.startswith("meta::")}
        self._source, self._pieces, self._length = source, [""], 0
        self._names: list[Span] = []
        self._sentences: list[list[Token]] = []
        self._document = Document("", meta=dict(given(fields)), **source.identity(part))
        if part:
            self._document.id = comments.get("newdoc id") or self._document.id
            self._document.meta[DOCSTART] = True

    def _write(self, word: Word, line: int, is_spaced: bool) -> Token:
        token = Token(self._length, self._length + len(word["form"]))
        self._pieces += [word["form"], " " if is_spaced else ""]
        self._length = token.end + is_spaced
        self._sentences[-1].append(token)
        self._document.lines.append((token.start, line))
        return token

    def _place(self, rows: list[tuple[int, Word]]) -> list[tuple[Word, Token]]:
        """Each word and its token. Words such as "de" and "le" share "du"; "Ann" and "'s" stand apart."""
        self._sentences.append([])
        placed = []
        last, shared, ends_spaced = 0, None, True  # Of the contraction that is under way.
        for at, (line, word) in enumerate(rows):
            number, is_spaced = word["id"], word["misc"].get("SpaceAfter") != "No"
            if isinstance(number, int) and number > last:
                placed.append((word, self._write(word, line, is_spaced)))
            elif isinstance(number, int):
                placed.append((word, shared or self._write(word, line, ends_spaced and number == last)))
            elif number[1] == "-":
                last, ends_spaced = number[2], is_spaced
                parts = rows[at + 1 : at + 2 + min(last - number[0], len(word["form"]))]
                is_divisible = "".join(part["form"] for _, part in parts) == word["form"]
                shared = None if is_divisible else self._write(word, line, is_spaced)
            else:  # An empty node has no text, but may hold a bracket.
                placed.append((word, Token(self._length, self._length)))
        self._length += 1 - len(self._pieces[-1])
        self._pieces[-1] = "\n"
        return placed

    def add(self, rows: list[tuple[int, Word]], layout: list[str]) -> None:
        placed = self._place(rows)
        words = [word for word, _ in placed]
        spans = spans_from_tags([_tag(word) for word in words])
        for span, is_in_chain in _bracketed(words, layout):
            if span.label and (not is_in_chain or _is_name(words, span)):
                spans.append(span)
            else:
                self._source.notes["mentions left out, as they have no type or are no names"] += 1
        for start, end, label in spans:
            if tokens := [token for _, token in placed[start:end] if token.start < token.end]:
                self._names.append(Span(tokens[0].start, tokens[-1].end, label))
        self._source.check_size(self._length, rows[0][0])

    def document(self) -> Document:
        document = replace(self._document, text="".join(self._pieces[:-1]), sentences=self._sentences)
        document.entities = in_order(document.entity(*name) for name in dict.fromkeys(self._names))
        return document


def _blocks(source: Source) -> Iterator[list[tuple[int, str]]]:
    block: list[tuple[int, str]] = []
    size = 0
    for number, line in source.lines():
        if line.strip():
            block.append((number, line.strip()))
            source.check_size(size := size + len(line), number)
        elif block:
            yield block
            block, size = [], 0
    if block:
        yield block


def _rows(lines: list[tuple[int, str]], fields: list[str], source: Source) -> list[tuple[int, Word]]:
    """One sentence's words, each with its line, or none if a line is bad."""
    rows = []
    for number, line in lines:
        try:
            word: Word = parse_line(line, fields, _PARSERS)
        except (ParseException, ValueError):
            word = {}
        if len(word) < len(fields) or not word.get("id") or not word.get("form"):
            source.skip(
                f"expected a word's number and {len(fields) - 1} more columns, but found {line[:60]!r}; "
                "mend the line, or its sentence cannot be read",
                number,
            )
            return []
        rows.append((number, {"upos": "_", "head": None, **word, "misc": word.get("misc") or {}}))
    return rows


def read(source: Source) -> Iterator[Document]:
    reader, part = None, 0
    fields, layout = list(DEFAULT_FIELDS), list[str]()
    for block in _blocks(source):
        pairs = (parse_pair_value(line[1:]) for _, line in block if line[0] == "#")
        comments = dict(pairs)
        fields = (comments.get("global.columns") or "").lower().split() or fields
        layout = (comments.get("global.Entity") or "").replace("-", " ").split() or layout
        if "newdoc" in comments or "newdoc id" in comments:
            if reader:
                yield reader.document()
            reader = _Reader(source, part := part + 1, comments)
        if rows := _rows([one for one in block if one[1][0] != "#"], fields, source):
            reader = reader or _Reader(source, None, comments)
            reader.add(rows, layout)
    if reader:
        yield reader.document()


def _recognizes(source: Source) -> bool:
    rows = [line.strip() for line in source.head_lines()[:200] if line.strip() and not line.startswith("#")]
    is_treebank = bool(rows) and all(map(_ROW.fullmatch, rows)) and any("\t_" in row for row in rows)
    return source.suffix in FORMAT.suffixes or is_treebank


FORMAT = Format("conllu", (".conllu", ".conllup"), _recognizes, read)
