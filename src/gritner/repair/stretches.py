"""Reading documents a stretch at a time, on several cores."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from gritner.document import Document, Token
from gritner.parallel import batched, ordered_map
from gritner.repair.reading import Reader, Reading
from gritner.segment import stretches_of

TASK_TOKENS = 500


class Stretch(NamedTuple):
    document: Document
    sentences: list[list[Token]]  # Empty in the stretch that closes each document.
    reading: Reading

    @property
    def size(self) -> int:
        return sum(map(len, self.sentences))


def read_stretches(
    documents: Iterable[Document], read: Reader, scope: str, threads: int
) -> Iterator[Stretch]:
    def read_all(task: list[Stretch]) -> list[Stretch]:
        return [
            one._replace(reading=read(one.document, one.sentences)) if one.sentences else one for one in task
        ]

    unread = (
        Stretch(document, sentences, Reading([]))
        for document in documents
        for sentences in chain(stretches_of(document, scope), [[]])
    )
    tasks = batched(unread, TASK_TOKENS, lambda stretch: stretch.size + 1)
    return chain.from_iterable(ordered_map(read_all, tasks, threads))
