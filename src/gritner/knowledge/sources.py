"""From any readable file to passages, a little at a time."""

from collections.abc import Iterable, Iterator
from contextlib import closing

from gritner.document import Document
from gritner.formats import registry, text
from gritner.formats.reading import read_sources
from gritner.formats.source import Source
from gritner.knowledge import mediawiki
from gritner.knowledge.passages import Passage, passages_of

BLOCK_CHARACTERS = 500_000


def _blocks(source: Source) -> Iterator[Document]:
    """A text file of any size, cut at blank lines where it has them."""
    lines, size = [], 0
    for _, line in source.lines():
        lines.append(line)
        size += len(line) + 1
        if size > (2 * BLOCK_CHARACTERS if line.strip() else BLOCK_CHARACTERS):
            yield Document("\n".join(lines), **source.identity())
            lines, size = [], 0
    yield Document("\n".join(lines), **source.identity())


def read_passages(sources: Iterable[Source], language: str) -> Iterator[Passage]:
    for source in sources:
        with closing(source):
            if not source.options.from_ and mediawiki.is_dump(source):
                yield from mediawiki.read_dump(source, language)
                continue
            is_one_text = registry.format_of(source) is text.FORMAT and not source.options.lines
            for document in _blocks(source) if is_one_text else read_sources([source]):
                yield from passages_of(document, language)
