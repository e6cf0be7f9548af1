"""Building a knowledge base, and searching it."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from gritner.api.arguments import OUTPUT_FLAGS, Overwrite
from gritner.formats.options import Inputs, ReadOptions
from gritner.options import Argument, Help, with_settings
from gritner.research.settings import DenseSettings
from gritner.settings import SearchSettings
from gritner.storage import StrPath

if TYPE_CHECKING:
    from gritner.retrieval import Hit, Retriever

Location = Annotated[StrPath, Argument("A knowledge base's folder or URL.")]
RetrieverName = Annotated[str, Help("How to rank the sentences.", "bm25|dense|self")]


@with_settings
def index(
    sources: Annotated[
        Inputs, Argument("Clean text in any readable file, or MediaWiki dumps.", "[SOURCE...]")
    ],
    output: Annotated[
        StrPath, Help("A folder, or an index's URL on an OpenSearch server.", "KB", OUTPUT_FLAGS)
    ],
    *,
    names: Annotated[Inputs, Help("A list or a folder of lists of names.", "[TYPE=]FILE", repeats=True)] = (),
    adapt: Annotated[Inputs, Help("Noisy text to fit repair to.", "NOISY...")] = (),
    overwrite: Overwrite = False,
    encoding: DenseSettings,
    reading: ReadOptions,
) -> None:
    """Build a knowledge base for repair and for sentence retrieval."""
    from gritner.indexing import Indexer

    write_dense = None
    if encoding.dense:
        from gritner.research import contrastive

        contrastive.check_dense(encoding)
        write_dense = partial(contrastive.write_dense, encoding)
    Indexer(sources, names, adapt, replace(reading, ignore_labels=True), write_dense).write(output, overwrite)


@with_settings
def open_retriever(
    kb: Location, retriever: RetrieverName = "bm25", *, searching: SearchSettings
) -> "Retriever":
    """A retriever over a knowledge base's folder, or over its URL on an OpenSearch server."""
    from gritner import retrieval

    return retrieval.open_retriever(kb, retriever, **asdict(searching))


@with_settings
def search(
    kb: Location,
    query: Annotated[str | Iterable[str], Argument("Plain text.")],
    *,
    retriever: RetrieverName = "bm25",
    k: Annotated[int, Help("How many sentences.")] = 10,
    searching: SearchSettings,
) -> "list[Hit] | list[list[Hit]]":
    """Find the sentences most like a query, best first.

    For several queries, the result has a list of hits for each.
    """
    opened = open_retriever(kb, retriever, **asdict(searching))
    return opened.search([query], k)[0] if isinstance(query, str) else opened.search(query, k)
