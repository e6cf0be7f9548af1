"""From files, folders and pipes to documents."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from gritner.document import Document
from gritner.errors import GritnerError, InputError, option
from gritner.formats import registry
from gritner.formats.encoding import UTF8
from gritner.formats.options import Inputs, LabelledInputs, ReadOptions
from gritner.formats.pages import mets
from gritner.formats.pages.builder import PICTURE_SUFFIXES, page_stem
from gritner.formats.source import STDIN, BadRecord, Source, Unread
from gritner.formats.streams import plain_name, suffix_of
from gritner.parallel import ordered_map, usable_cores
from gritner.progress import log
from gritner.settings import as_tuple

_HIDDEN = "it is hidden, or a program's own"


def _natural_order(path: Path) -> list[list[Any]]:
    """Page 2 comes before page 10."""
    pieces = (re.split(r"(\d+)", part.lower()) for part in path.parts)
    return [[int(piece) if at % 2 else piece for at, piece in enumerate(part)] for part in pieces]


def _walk(folder: Path) -> tuple[list[Path], dict[Path, str]]:
    """The files that may be read, and why the others are not."""
    files, passed = [], {}
    for parent, folders, names in os.walk(folder, onerror=log.warning):
        for path in (Path(parent, name) for name in [*folders, *names]):
            if path.name.startswith((".", "~$", "__MACOSX")):
                passed[path] = _HIDDEN
            elif path.is_dir():
                passed |= {path: "it is a link to a folder"} if path.is_symlink() else {}
            elif suffix_of(path) in registry.READABLE_SUFFIXES:
                files.append(path)
            else:
                passed[path] = f"{suffix_of(path) or 'a name without a suffix'} is not a kind that is read"
        folders[:] = [name for name in folders if Path(parent, name) not in passed]
    return sorted(files, key=lambda path: (_natural_order(path), path)), passed


def _files_in(folder: Path, options: ReadOptions, keep_pages: bool) -> list[Path]:
    files, passed = _walk(folder)
    kept = mets.without_parts(_without_companions(files, folder), keep_pages)
    if options.list_skipped:
        passed |= dict.fromkeys(set(files) - set(kept), "another file holds or reads its text")
        for path in sorted(passed):
            log.warning("Passed over %s: %s", path, passed[path])
    elif kept and (
        others := sorted(str(path.relative_to(folder)) for path in passed if passed[path] != _HIDDEN)
    ):
        more = (
            f" and {len(others) - 5:,} more; {option('list_skipped', True)} names all" if others[5:] else ""
        )
        log.warning(
            "%s: passed over, as of kinds that are not read: %s%s", folder, ", ".join(others[:5]), more
        )
    if not kept:
        suffixes = " ".join(sorted(registry.READABLE_SUFFIXES))
        raise InputError(folder, f"this folder has no file that ends in one of {suffixes}")
    return kept


def _without_companions(files: list[Path], folder: Path) -> list[Path]:
    """A brat file's text is read with it, and a scan is not recognised again if its OCR lies beside it."""
    stems = {page_stem(path) for path in files if suffix_of(path) in PICTURE_SUFFIXES}
    recognised = {page_stem(path) for path in files if page_stem(path) in stems and _is_ocr_output(path)}
    if recognised:
        log.info("%s: scans read from the OCR files beside them: %d", folder, len(recognised))
    brat_texts = {plain_name(path).with_suffix(".txt") for path in files if suffix_of(path) == ".ann"}
    return [
        path
        for path in files
        if path not in brat_texts
        and not (suffix_of(path) in PICTURE_SUFFIXES and page_stem(path) in recognised)
    ]


def _is_ocr_output(path: Path) -> bool:
    with suppress(InputError), closing(Source(str(path), ReadOptions())) as source:
        return any(one.recognizes and one.recognizes(source) for one in registry.OCR_OUTPUTS)
    return False


def paths_in(inputs: Inputs) -> list[str]:
    return list(as_tuple(inputs))


def find_sources(inputs: Inputs, options: ReadOptions, keep_pages: bool = False) -> list[Source]:
    """Each file to read, in order. All of them exist."""
    if options.from_:
        registry.reader_named(options.from_)
    sources: list[Source] = []
    for name in paths_in(inputs):
        if name != STDIN and not os.path.exists(name):  # noqa: PTH110 (Path raises for a long name)
            raise InputError(name[:200], "there is no such file or folder")
        if name != STDIN and Path(name).is_dir():
            sources += [
                Source(str(path), options, True) for path in _files_in(Path(name), options, keep_pages)
            ]
        else:
            sources.append(Source(name, options))
    if not sources:
        raise GritnerError("There is nothing to read. Name a file, a folder, or - for standard input.")
    return sources


def _read_source(source: Source) -> Iterator[Document]:
    with closing(source):
        reader = registry.format_of(source).read
        assert reader is not None
        for document in reader(source):
            if source.options.ignore_labels:
                document.entities = []
            yield document
        if vars(source).get("encoding") not in (None, UTF8):
            source.tell(f"read as {source.encoding}")
    if not source.options.ignore_labels:
        source.notes.report(source)


def _recognised_ahead(source: Source) -> Source:
    """Fills the cache of pages, so that a folder of scans keeps every core busy."""
    if source.suffix in PICTURE_SUFFIXES and not source.is_pipe:
        with suppress(GritnerError):  # Reading it in its turn will report that.
            list(_read_source(source))
    return source


def _noticing_case(documents: Iterable[Document]) -> Iterator[Document]:
    """Types that differ only in letter case are usually one type that was mistyped."""
    spellings: dict[str, list[str]] = {}
    for document in documents:
        for label in dict.fromkeys(entity.label for entity in document.entities):
            seen = spellings.setdefault(label.casefold(), [label])
            if label not in seen:
                seen.append(label)
                log.warning(
                    "%s: the type %r stands beside %r, and counts as another; spell one type one way.",
                    document.id,
                    label,
                    seen[0],
                )
        yield document


def _read_all(sources: Sequence[Source], on_error: Callable[[InputError], None] | None) -> Iterator[Document]:
    has_scans = sum(source.suffix in PICTURE_SUFFIXES for source in sources) > 1
    for source in ordered_map(_recognised_ahead, sources, usable_cores()) if has_scans else sources:
        source.on_bad_record = on_error
        try:
            yield from _read_source(source)
        except InputError as error:
            if isinstance(error, Unread) and source.is_in_folder and len(sources) > 1:
                log.warning("Passed over %s", error)
            elif on_error is None or isinstance(error, BadRecord):  # That one has been through `on_error`.
                raise
            else:
                on_error(error)


def read_sources(
    sources: Sequence[Source], on_error: Callable[[InputError], None] | None = None
) -> Iterator[Document]:
    return _noticing_case(_read_all(sources, on_error))


def documents_in(inputs: LabelledInputs, options: ReadOptions) -> Iterator[Document]:
    """Documents pass through, and paths are read."""
    for one in [inputs] if isinstance(inputs, str | os.PathLike | Document) else inputs:
        yield from [one] if isinstance(one, Document) else read_sources(find_sources(one, options))
