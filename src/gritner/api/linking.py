"""Grouping the mentions of a collection, and linking them to authority lists."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from gritner.api.arguments import Output
from gritner.api.files import process, write
from gritner.document import Document
from gritner.errors import GritnerError, option
from gritner.formats.options import LabelledInputs, ReadOptions, WriteOptions
from gritner.options import Argument, Help, with_settings
from gritner.settings import as_tuple
from gritner.storage import StrPath


@dataclass(frozen=True)
class LinkSettings:
    authority: Annotated[
        StrPath | Iterable[StrPath],
        Help("A table of identifiers and names to link to: CSV, TSV or Excel.", "FILE", repeats=True),
    ] = ()
    id_column: Annotated[str | None, Help("The heading of its identifiers, if not id.", "NAME")] = None
    decisions: Annotated[StrPath | None, Help("Obey what was decided in `gritner review`.", "FILE")] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "authority", as_tuple(self.authority))
        if self.id_column and not self.authority:
            raise GritnerError(
                f"{option('id_column')} names a column of a list, so it needs {option('authority')}."
            )

    @property
    def files(self) -> list[object]:
        """Those that are read, which no output may replace."""
        return [self.authority, self.decisions]

    def linked(self, documents: Iterable[Document]) -> Iterator[Document]:
        """The files are read at once, so that a fault in one is known before any long work."""
        from gritner.decisions import Decisions
        from gritner.linking.authority import Authority
        from gritner.linking.linker import linked

        run = Decisions.read(self.decisions).linked if self.decisions else linked
        return run(documents, Authority.load(self.authority, self.id_column))

    def after_tagging(self, documents: Iterator[Document]) -> Iterator[Document]:
        """Without an authority list nothing is linked, so results need not wait for the last document."""
        if self.authority or not self.decisions:
            return self.linked(documents) if self.authority else documents
        from gritner.decisions import Decisions

        return Decisions.read(self.decisions).applied(documents)


@with_settings
def link(
    inputs: Annotated[
        LabelledInputs, Argument("Tagged or labelled files, or folders.", "INPUT...", parse=Path)
    ],
    output: Output = None,
    *,
    canvas: Annotated[
        str | None, Help("For annotations, a page's IIIF address, with {name} and {page} in it.", "URL")
    ] = None,
    linking: LinkSettings,
    reading: ReadOptions,
    writing: WriteOptions,
) -> list[Document] | None:
    """Group the mentions of each person, place and organisation, and give them identifiers.

    Given Documents in place of paths, it returns linked copies, and writes only if there is an output.
    """
    from gritner.formats.reading import documents_in
    from gritner.formats.streams import plain_name, suffix_of
    from gritner.linking.exports import CANVAS

    def prepared(document: Document) -> Document:
        meta = document.meta | ({CANVAS: canvas} if canvas else {})
        return replace(document, language=document.language or reading.language, meta=meta)

    def transform(documents: Iterable[Document]) -> Iterator[Document]:
        return linking.linked(map(prepared, documents))

    if (
        not writing.to
        and suffix_of(output or "") == ".csv"
        and suffix_of(plain_name(output or "").stem) != ".table"
    ):
        writing = replace(writing, to="names")
    given = [inputs] if isinstance(inputs, str | os.PathLike | Document) else list(inputs)
    if given and not any(isinstance(one, Document) for one in given):
        process(given, output, transform, reading, writing, also_read=linking.files)  # type: ignore[arg-type]
        return None
    documents = list(transform(documents_in(given, reading)))  # type: ignore[arg-type]
    if output is not None:
        write(documents, output, to=writing.to, overwrite=writing.overwrite)
    return documents
