"""The tagger: a list of steps, run over batches of documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, SupportsIndex

from gritner.document import Document
from gritner.errors import GritnerError
from gritner.recognition.step import Recogniser
from gritner.steps import Step, run_steps


@dataclass(repr=False)
class Tagger:
    """Finds entities in strings and Documents. `gritner.load` makes one."""

    steps: list[Step]
    scope: str = "document"
    model: Recogniser | None = None  # Among the steps. A tagger with other options may share it.
    as_pickled: Callable[["Tagger"], tuple[Any, ...]] | None = None  # Its mapped files cannot travel.

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        return self.as_pickled(self) if self.as_pickled else super().__reduce_ex__(protocol)

    def __call__(self, text: str | Document) -> Document:
        [document] = self.pipe([text])
        return document

    def pipe(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """A new Document for each text, lazily and in order."""
        documents = map(_untagged, [texts] if isinstance(texts, str | Document) else texts)
        return run_steps(self.steps, documents, self.scope, "Tagging")


def _untagged(text: str | Document) -> Document:
    if isinstance(text, str):
        return Document(text)
    if not isinstance(text, Document):
        raise GritnerError(f"A text to tag must be a string or a Document, not {text!r:.60}.")
    return replace(text, entities=[], repairs=[])
