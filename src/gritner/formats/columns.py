"""Column files: a token and its tag on each line, and a blank line after each sentence."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from gritner.document import Document, split_tag
from gritner.errors import option
from gritner.formats.base import LINKS_AND_KEYS, Format, is_placeholder
from gritner.formats.notes import Notes
from gritner.formats.provenance import DOCSTART
from gritner.formats.source import Source
from gritner.formats.spans import tagged_sentences

Rows = list[tuple[str, str, int]]  # A sentence's tokens, each with its tag and its line.

TAG = re.compile(r"[Oo]|[BIESLUMWbieslumw][-_]\S+|[^\W\d_]\S*[-_][BIESLUMWbieslumw]")
_BARE_TYPE = re.compile(r"[^\W\d_][\w.-]+")
_MARK = re.compile(r'\s*"?(?:-+DOCSTART-*|DOCSTART-+|DOCSTART(?=\s+-X-))(?![^\s,;"])', re.IGNORECASE)
_NEWDOC = re.compile(r"#\s*newdoc\b(?:\s+id\s*=\s*(.*\S))?")
_COMMENT = re.compile(r"#\s*[\w.:-]+( id)? = |# newdoc|# newpar")
_TOKEN_HEADINGS = frozenset({"token", "tokens", "word", "words", "form", "text"})
_TAG_HEADINGS = frozenset(
    {"tag", "tags", "label", "labels", "ner", "ne", "ner_tag", "ner_tags", "bio", "iob"}
)


def split_cells(line: str, separator: str, quoted: bool = False) -> list[str]:
    if separator == " ":
        return re.findall(r"[^ \t]+", line)
    try:
        cells = next(csv.reader([line], delimiter=separator)) if quoted else line.split(separator)
    except csv.Error:
        return [line]
    cells = [cell.strip(" ") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


@dataclass(frozen=True)
class Layout:
    separator: str
    quoted: bool  # As a spreadsheet saves it. Otherwise a quotation mark is an ordinary token.
    width: int
    token: int
    tag: int | None
    bare_types: bool = False  # PER rather than I-PER.
    header_lines: int = 0
    sentence: int | None = None  # A column whose value changes with each sentence.

    def is_tag(self, cell: str) -> bool:
        return bool(TAG.fullmatch(cell) or (self.bare_types and _BARE_TYPE.fullmatch(cell)))


def is_quoted(lines: list[str], separator: str) -> bool:
    if separator in ",;":
        return True
    cells = [line.split(separator) for line in lines]
    quoting = [cell for row in cells for cell in row if cell.startswith('"')]
    return (
        separator == "\t"
        and all(re.fullmatch(r'"(?:[^"]|"")*"', cell) for cell in quoting)
        and any('""' in cell or "," in cell or cell == '"O"' for cell in quoting)
    )


def _header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """How many lines lie above the data, and the headings in the last of them."""
    for number, row in enumerate(rows[:10], 1):
        headings = [cell.lower().lstrip("# ") for cell in row]
        if _TOKEN_HEADINGS.intersection(headings) and _TAG_HEADINGS.intersection(headings):
            return number, headings
        if any(map(TAG.fullmatch, row[1:])):
            break
    return 0, []


def _is_numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts the tokens."""
    if not all(row[0].isdecimal() and len(row[0]) < 10 for row in rows):
        return False
    numbers = [int(row[0]) for row in rows]
    return numbers[0] <= 1 and all(after in (0, 1, before + 1) for before, after in pairwise(numbers))


def _layout_with(lines: list[str], separator: str, share: float) -> Layout | None:
    quoted = is_quoted(lines, separator)
    rows = [[] if _MARK.match(line) else split_cells(line, separator, quoted) for line in lines]
    header_lines, headings = _header(rows)
    rows = [row for row in rows[header_lines:] if row and not "".join(row[:1]).startswith("#")] or [
        row for row in rows[header_lines:] if row
    ]
    if not rows:
        return None
    width = Counter(map(len, rows)).most_common(1)[0][0]
    full = [row for row in rows if len(row) == width]
    tagged, bare = [], []
    for column in range(1, width):
        cells = [row[column] for row in full]
        if sum(bool(TAG.fullmatch(cell)) for cell in cells) >= share * len(rows):
            tagged.append(column)
        elif cells.count("O") >= len(rows) / 3 and all(
            cell == "O" or _BARE_TYPE.fullmatch(cell) for cell in cells
        ):
            bare.append(column)
    if headings:
        token = next(column for column, name in enumerate(headings) if name in _TOKEN_HEADINGS)
        tag = max(column for column, name in enumerate(headings) if name in _TAG_HEADINGS)
        sentence = next((column for column, name in enumerate(headings) if name.startswith("sent")), None)
        if tag in tagged + bare or (tag == 0 and all(TAG.fullmatch(row[0]) for row in full)):
            return Layout(separator, quoted, len(headings), token, tag, True, header_lines, sentence)
        return None
    candidates = sorted(tagged + bare)
    if not candidates:
        return None
    # After a token's number, the outermost entities come first. In CoNLL's layout, they come last.
    numbered = candidates[0] > 1 and _is_numbered(full)
    tag = candidates[0] if numbered else candidates[-1]
    bare_types = any(not TAG.fullmatch(row[tag]) for row in full) and not any(
        row[tag][1:2] == "-" for row in full
    )
    return Layout(separator, quoted, width, int(numbered), tag, bare_types)


def find_layout(source: Source, share: float) -> Layout | None:
    """The layout under which at least this share of the first lines have a tag."""
    lines = source.head_lines()[:2000]
    return next(filter(None, (_layout_with(lines, separator, share) for separator in "\t ,;")), None)


def recognizes(source: Source) -> bool:
    """Whether a file with any name is plainly in columns."""
    filled = [line for line in source.head_lines() if line.strip()]
    layout = find_layout(source, 0.9) if len(filled) > 1 else None
    if layout is None or layout.tag is None:
        return False
    rows = [split_cells(line, layout.separator, layout.quoted) for line in filled[:200]]
    if (
        sum(any(len(cell.split()) > 2 for cell in row) for row in rows if not "".join(row).startswith("#"))
        > len(rows) / 2
    ):
        return False  # A table of texts, with codes that look like tags.
    # Lines of prose may end in "e-mail" or "U-boat", but not in a lone O.
    cells = [split_cells(line, layout.separator, layout.quoted)[layout.tag :][:1] for line in filled[:2000]]
    return layout.separator == "\t" or ["O"] in cells


def _untagged_layout(source: Source) -> Layout:
    for number, line in enumerate(source.head_lines(), 1):
        if len(line.split()) > 1 and not _MARK.match(line) and not line.startswith("#"):
            raise source.error(
                f"expected a token and a tag such as O or B-PER, but found {line[:60]!r}; "
                f"if this is running text, pass {option('from_', 'text')}",
                number,
            )
    cells = [line.strip() for line in source.head_lines() if line.strip()]
    tags = list(filter(TAG.fullmatch, cells))
    if len(tags) > max(len(cells) / 2, 1):
        raise source.error("it has tags but no tokens; each line needs a token and its tag")
    return Layout("\t", False, 1, 0, None)


def _token_and_tag(cells: list[str], layout: Layout) -> tuple[str, str] | None:
    if layout.tag is None:
        return (cells[0], "O") if len(cells) == 1 else None
    extra = len(cells) - layout.width
    if (
        layout.separator == " "
        and layout.token == 0
        and extra > 0
        and not any(map(TAG.fullmatch, cells[1 : extra + 2]))
    ):
        cells = [" ".join(cells[: extra + 1]), *cells[extra + 1 :]]
    elif extra > 0 and (layout.separator == " " or layout.is_tag(cells[-1])):
        return None
    if (
        len(cells) > max(layout.token, layout.tag)
        and cells[layout.token]
        and layout.is_tag(cells[layout.tag])
    ):
        return cells[layout.token], cells[layout.tag]
    return None


def _parts(source: Source, layout: Layout) -> Iterator[tuple[str | None, list[Rows]]]:
    """Each document's sentences, with the name in its mark: empty if it has none, and None with no mark."""
    name: str | None = None
    sentences: list[Rows] = []
    size, is_open, sentence_id = 0, False, ""
    spoilt: set[int] = set()  # The sentences that have a bad line.
    for number, line in islice(source.lines(), layout.header_lines, None):
        newdoc = _NEWDOC.match(line)
        if newdoc or _MARK.match(line):
            if sentences or name is not None:
                yield name, _without(sentences, spoilt)
            spoilt = set()
            name, sentences, size, is_open = (newdoc and newdoc[1]) or "", [], 0, False
            continue
        cells = split_cells(line, layout.separator, layout.quoted)
        if not cells or not line.strip():
            is_open = False
            continue
        if "\t" not in line and _COMMENT.match(line):
            continue
        pair = _token_and_tag(cells, layout)
        if pair is None and layout.separator == "\t" and "\t" not in line:
            pair = _token_and_tag(split_cells(line, " "), layout)  # A line that was mended by hand.
        if pair is None:
            if line.startswith("# ") or (line.startswith("#") and not is_open and len(line.split()) > 2):
                continue
            source.skip(
                f"expected {layout.width} columns, with a token and a tag such as O or B-PER, "
                f"but found {line[:60]!r}; mend the line, or its sentence cannot be read",
                number,
            )
        if layout.sentence is not None and "".join(cells[layout.sentence :][:1]) not in ("", sentence_id):
            is_open, sentence_id = False, cells[layout.sentence]
        if not is_open:
            sentences.append([])
            is_open = True
        if pair:
            sentences[-1].append((*pair, number))
        else:
            spoilt.add(len(sentences) - 1)
        size += len(line)
        source.check_size(size, number)
    if len(spoilt) < len(sentences) or not spoilt:
        yield name, _without(sentences, spoilt)


def _without(sentences: list[Rows], places: set[int]) -> list[Rows]:
    return [sentence for place, sentence in enumerate(sentences) if place not in places]


def read(source: Source) -> Iterator[Document]:
    layout = find_layout(source, 0.5)
    if layout is None:
        layout = _untagged_layout(source)
    openers: Counter[str] = Counter()
    for part, (name, sentences) in enumerate(_parts(source, layout), 1):
        openers.update(prefix for sentence in sentences for prefix in _openers(sentence))
        document = Document.from_tokens(
            ([token for token, _, _ in sentence] for sentence in sentences),
            ([tag for _, tag, _ in sentence] for sentence in sentences),
            **source.identity(None if name is None else part),
        )
        placed = zip(chain(*document.sentences or ()), chain(*sentences), strict=True)
        document.lines = [(token.start, line) for token, (_, _, line) in placed]
        if name is not None:
            document.id, document.meta[DOCSTART] = name or document.id, True
        yield document
    if openers["B"]:  # In IOB1, all of them do.
        source.notes["entities that open with I and not B, which were read as entities"] += openers["I"]


def _openers(sentence: Rows) -> Iterator[str]:
    """The prefix of each tag whose type is not that of the tag before it."""
    tags = [("O", ""), *(split_tag(tag) for _, tag, _ in sentence)]
    return (prefix for (_, before), (prefix, label) in pairwise(tags) if label != before)


def cell_texts(document: Document, tokens: Iterable[tuple[int, int]]) -> list[str]:
    """Tokens as they can stand in one cell of one line."""
    return [re.sub(r"[\t\r\n\0]", " ", document.text[start:end]).strip() or "_" for start, end in tokens]


def comment_line(text: str) -> str:
    return f"# {' '.join(text.replace(chr(0), ' ').split())}\n"


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    documents = iter(documents)
    first = list(islice(documents, 2))
    # The first document goes without a mark if it is alone, or came before the input's first mark.
    marks_first = len(first) == 2 and not first[1].meta.get(DOCSTART)
    for position, document in enumerate(chain(first, documents)):
        lines = ["-DOCSTART-\tO\n\n"] if position or marks_first or document.meta.get(DOCSTART) else []
        for tokens, tags in tagged_sentences(document, notes):
            lines += [
                f"{word}\t{tag}\n" for word, tag in zip(cell_texts(document, tokens), tags, strict=True)
            ]
            lines.append("\n")
        yield "".join(lines)


FORMAT = Format(
    "conll",
    (".conll", ".tsv", ".iob", ".bio", ".bioes", ".bmes"),
    recognizes,
    read,
    write,
    is_disposable=is_placeholder,
    lacks=LINKS_AND_KEYS,
    lacks_fields=True,
)
