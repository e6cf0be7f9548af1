"""Running steps over batches of documents."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from gritner.document import Document, Token
from gritner.parallel import batched
from gritner.progress import counter
from gritner.segment import stretches_of
from gritner.words import Reading, ScoredSpan, as_written

BATCH_WORDS = 8000  # Gathered before a model runs, so that windows of like length can share a pass.


@dataclass
class Stretch:
    """Sentences of one document that are read together, and what the steps have made of them so far."""

    document: Document
    sentences: list[list[Token]]
    language: str = "en"

    @cached_property
    def reading(self) -> Reading:
        return as_written(self.document, self.sentences)

    @cached_property
    def spans(self) -> list[list[ScoredSpan]]:
        """Each sentence's. They may overlap."""
        return [[] for _ in self.sentences]

    @property
    def size(self) -> int:
        return sum(map(len, self.sentences))


@dataclass
class Batch:
    """A long document is spread over several batches, so that memory stays bounded."""

    stretches: list[Stretch]
    documents: list[Document]  # Those that end in this batch.


Step = Callable[[Batch], None]  # It adds to the batch's stretches or documents.


def run_steps(
    steps: Sequence[Step], documents: Iterable[Document], scope: str, action: str
) -> Iterator[Document]:
    """The same documents, lazily and in order, once every step has seen all of each."""
    parts = (
        Stretch(document, sentences)
        for document in documents
        for sentences in chain(stretches_of(document, scope), [[]])  # An empty one marks the end.
    )
    with counter(action, "words") as advance:
        for some in batched(parts, BATCH_WORDS, lambda part: part.size + 1):
            batch = Batch(
                [one for one in some if one.sentences], [one.document for one in some if not one.sentences]
            )
            for step in steps:
                step(batch)
            yield from batch.documents
            advance(sum(stretch.size for stretch in batch.stretches))
