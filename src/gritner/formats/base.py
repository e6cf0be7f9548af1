"""What a format is."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gritner.document import Document
from gritner.progress import log

if TYPE_CHECKING:
    from gritner.formats.source import Source


class Notes(Counter[str]):
    """Counts of what a reader or writer had to adjust or leave out."""

    def report(self, place: object) -> None:
        for note, count in (+self).items():
            log.warning("%s: %s: %s", place, note, f"{count:,}")


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: tuple[str, ...]
    recognizes: Callable[["Source"], bool] | None = None  # By content. Without it, the suffix decides.
    read: Callable[["Source"], Iterator[Document]] | None = None
    # A format writes either all documents to one stream, or each to files of its own, given by suffix.
    write: Callable[[Iterable[Document], Notes], Iterable[str | bytes]] | None = None
    write_files: Callable[[Document, Notes], dict[str, bytes]] | None = None
    annotates_source: bool = False  # It writes a copy of the input, which must be in this format.
