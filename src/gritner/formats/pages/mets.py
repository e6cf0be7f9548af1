"""METS with its ALTO pages, in a folder or an archive: a document for each article."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from gritner.document import Document
from gritner.errors import InputError
from gritner.formats import xml
from gritner.formats.base import Format
from gritner.formats.options import ReadOptions
from gritner.formats.pages import alto, unpacking
from gritner.formats.pages.builder import PageBuilder, Piece
from gritner.formats.pages.mets_structure import Area, Structure, locate
from gritner.formats.pages.recognition import pages_named
from gritner.formats.source import Source
from gritner.formats.streams import suffix_of


class _Page:
    """An ALTO file's words, in a form that is lighter than its tree."""

    def __init__(self, path: Path, number: int, image: Path | None) -> None:
        with closing(Source(str(path), ReadOptions())) as source:
            root = xml.parse(source, "alto")
        self.number, self.image = number, str(image) if image else None
        self.size: Sequence[float | None] | None = None
        self.words: list[tuple[int, int, Piece]] = []  # Each with the numbers of its block and its line.
        self._stretches: dict[str, tuple[int, int]] = {}  # The words in the element with each ID.
        listed = alto.reading_order(root)
        for page in root.iterfind("{*}Layout/{*}Page"):
            self.size = alto.size_of(page)
            for block, lines in groupby(alto.lines_of(page, listed), lambda line: line.getparent()):
                start = len(self.words)
                for line in lines:
                    first = len(self.words)
                    for at, piece in enumerate(alto.pieces_of(line), first):
                        self._stretches[piece.origin.get("ID")] = at, at + 1
                        self.words.append((start, first, Piece(*piece[:3], None, piece.whole)))
                    self._stretches[line.get("ID")] = first, len(self.words)
                for name in (one.get("ID") for one in (block, *block.iterancestors())):
                    self._stretches[name] = self._stretches.get(name, (start,))[0], len(self.words)

    def stretch(self, area: Area) -> range:
        """Empty for an area that has no words, such as an illustration."""
        if area.first is None:
            return range(len(self.words))
        first = self._stretches.get(area.first, (0, 0))
        return range(first[0], self._stretches.get(area.last or area.first, first)[1] if first[1] else 0)


class _Issue(NamedTuple):
    path: Path
    structure: Structure
    root: Path | None = None  # Of the archive that it came in.

    def find(self, files: Iterable[str]) -> Iterator[Path]:
        found = (locate(self.structure.addresses.get(file, ""), self.path, self.root) for file in files)
        return filter(None, found)

    def texts(self) -> frozenset[Path]:
        files = (file for sheet in self.structure.sheets() for file in sheet.texts)
        return frozenset(path for path in self.find(files) if _root_name(path) == "alto")


def _root_name(path: Path) -> str | None:
    with suppress(InputError), closing(Source(str(path), ReadOptions())) as source:
        return xml.root_name(source)
    return None


def _opened(path: Path, root: Path | None = None) -> _Issue:
    with closing(Source(str(path), ReadOptions())) as source:
        return _Issue(path, Structure(xml.parse(source, "mets")), root)


def _mets_among(files: Iterable[Path]) -> list[Path]:
    return [path for path in files if suffix_of(path) in (".xml", ".mets") and _root_name(path) == "mets"]


def _redundant(paths: list[Path], root: Path | None = None) -> tuple[set[Path], set[Path]]:
    """The METS files whose pages another divides into more articles, and all files that they stand for."""
    best: dict[frozenset[Path], tuple[int, Path]] = {}
    rivals: set[Path] = set()
    parts: set[Path] = set()
    for path in paths:
        with suppress(InputError):  # Reading it will report that.
            issue = _opened(path, root)
            if texts := issue.texts():
                rivals.add(path)
                best[texts] = max(best.get(texts, (-1, path)), (len(issue.structure.items()), path))
                sheets = issue.structure.sheets()
                parts.update(texts, issue.find(file for sheet in sheets for file in sheet.pictures))
                parts.update(issue.find(issue.structure.copies()))
    return rivals - {path for _, path in best.values()}, parts


def without_parts(files: list[Path], keep_pages: bool = False) -> list[Path]:
    """A folder's files, without the pages and scans that are read through a METS file among them.

    With `keep_pages`, as for writing entities into them, it is the METS files that are left out.
    """
    paths = _mets_among(files)
    redundant, parts = (set(paths), set()) if keep_pages else _redundant(paths)
    left_out = {os.path.abspath(path) for path in redundant | parts}  # noqa: PTH100 (links are not followed)
    return [path for path in files if os.path.abspath(path) not in left_out] if paths else files  # noqa: PTH100


def _pages(source: Source, issue: _Issue, place: str) -> dict[str, _Page]:
    pages, missing, size = {}, [], 0
    for sheet in issue.structure.sheets():
        found = [(file, path) for file in sheet.texts for path in issue.find([file])]
        missing += [sheet.number] * (not found)
        for file, path in [one for one in found if _root_name(one[1]) in ("alto", None)][:1]:
            try:
                pages[file] = _Page(path, sheet.number, next(issue.find(sheet.pictures), None))
            except InputError as error:
                source.skip(f"{place}{path.name}: {error.problem}")
            else:
                source.check_size(size := size + sum(len(word[2].text) for word in pages[file].words))
    if not pages:
        problem = (
            f"{place}this METS file names no ALTO page that lies with it; name the pages or scans themselves"
        )
        if issue.root is None:
            raise source.unread(problem)
        source.skip(problem)
    elif missing:
        source.skip(f"{place}there is no ALTO file for {pages_named(missing)}")
    return pages


def _document(source: Source, stretches: Iterable[tuple[_Page, Iterable[int]]], **fields: Any) -> Document:
    builder, last = PageBuilder(source), None
    for page, indices in stretches:
        for block, words in groupby(map(page.words.__getitem__, indices), lambda word: word[0]):
            if last is None or last[0] is not page:
                builder.page(page.size, page.image, page.number)
            if last != (page, block):
                builder.paragraph()
            last = page, block
            for _, line in groupby(words, lambda word: word[1]):
                builder.line([word[2] for word in line])
    return builder.document(**fields)


def _articles(source: Source, issue: _Issue) -> Iterator[Document]:
    member = issue.path.relative_to(issue.root).as_posix() if issue.root else ""
    pages = _pages(source, issue, member and f"{member}: ")
    newspaper, date = issue.structure.issue(issue.path.name)
    unread = {page: dict.fromkeys(range(len(page.words))) for page in pages.values()}
    prefix = f"{source.identity()['id']}#{member and member + '/'}"

    def claim(area: Area) -> tuple[_Page, list[int]]:
        page = pages[area.file]
        return page, [at for at in page.stretch(area) if unread[page].pop(at, True) is None]

    def described(document: Document, article: str | None, kind: str, title: str | None) -> Document:
        meta = {"newspaper": newspaper, "date": date, "article": article, "kind": kind, "title": title}
        document.meta = meta | {"page": document.pages[0].number}
        return document

    is_divided = False
    for item in issue.structure.items():
        stretches = [claim(area) for area in item.areas if area.file in pages]
        if (document := _document(source, stretches, id=prefix + item.id)).text:
            is_divided = True
            yield described(document, item.id, item.kind, item.title)
    name = prefix + "rest" if is_divided else prefix[:-1]
    if (document := _document(source, unread.items(), id=name)).text:
        yield described(document, None, *(("rest", None) if is_divided else ("whole", newspaper)))


def read(source: Source) -> Iterator[Document]:
    if not unpacking.is_archive(source):
        yield from _articles(source, _Issue(Path(source.name), Structure(xml.parse(source, "mets"))))
        return
    with unpacking.unpacked(source) as folder:
        paths = _mets_among(sorted(folder.rglob("*")))
        if not paths:
            raise source.unread("this archive holds no METS file; unpack it, and name the folder")
        redundant = _redundant(paths, folder)[0] if len(paths) > 1 else set()
        for path in (path for path in paths if path not in redundant):
            try:
                issue = _opened(path, folder)
            except InputError as error:
                source.skip(f"{path.relative_to(folder)}: {error.problem}")
            else:
                yield from _articles(source, issue)


def _recognizes(source: Source) -> bool:
    is_packed = (source.suffix in unpacking.SUFFIXES and unpacking.is_archive(source)) or source.head[
        257:262
    ] == b"ustar"
    return is_packed or xml.root_name(source) == "mets"


FORMAT = Format("mets", (".xml", ".mets", *unpacking.SUFFIXES), _recognizes, read)
