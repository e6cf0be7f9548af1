"""What a format is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from gritner.document import OTHER_KEYS, Document
from gritner.formats.notes import Notes
from gritner.formats.source import Source

LINKS_AND_KEYS = ("ref", "group", OTHER_KEYS)


def is_placeholder(source: Source) -> bool:
    """A lone word is no table, and no file of labels."""
    return source.head.strip().isalnum()


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    recognizes: Callable[[Source], bool] | None = None  # By content. Without it, the suffix decides.
    read: Callable[[Source], Iterator[Document]] | None = None
    # A format writes either all documents to one stream, or each to files of its own, given by suffix.
    write: Callable[[Iterable[Document], Notes], Iterable[str | bytes]] | None = None
    write_files: Callable[[Document, Notes], dict[str, bytes]] | None = None
    annotates_source: bool = False  # It writes a copy of the input, which must be in this format.
    is_disposable: Callable[[Source], bool] | None = None  # Whether a file plainly holds nobody's work.
    lacks: tuple[str, ...] = ()  # Fields of an entity that its files cannot hold, and that a user would miss.
    lacks_fields: bool = False  # It cannot hold a record's own fields, or a row's other cells.
