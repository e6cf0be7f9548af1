"""Plain text: one document a file, or one a line."""

from collections.abc import Iterable, Iterator

from gritner.document import Document
from gritner.formats.base import Format
from gritner.formats.notes import Notes
from gritner.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    if source.options.lines:
        for number, line in source.lines():
            yield Document(line, **source.identity(number))
    else:
        yield Document(source.read_text(), **source.identity())


def write(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    for document in documents:
        notes["entities left out, because plain text cannot hold them"] += len(document.entities)
        yield document.text if document.text.endswith(("\n", "\r")) else document.text + "\n"


FORMAT = Format("text", (".txt", ".text", ".md"), read=read, write=write)
