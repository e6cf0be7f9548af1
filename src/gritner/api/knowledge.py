"""Building a knowledge base, and searching it."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, overload

from gritner.document import Document
from gritner.errors import GritnerError, InputError, check_positive, require
from gritner.formats import Inputs
from gritner.formats.reading import find_sources, paths_in, read_sources
from gritner.formats.source import ReadOptions, Source
from gritner.knowledge import base
from gritner.knowledge.base import KnowledgeBase, is_url
from gritner.knowledge.names import NAMES, NameList, read_names, stored_names, write_names
from gritner.knowledge.sources import read_passages
from gritner.knowledge.store import PASSAGES, PLACES, SentenceBatches, write_sentences
from gritner.progress import log
from gritner.retrieval import Hit, open_retriever
from gritner.storage import StrPath, check_replaceable, replacing, write_manifest

__all__ = ["index", "open_retriever", "search"]

_PARTS = (base.LEXICON, base.BM25, base.DENSE, NAMES, PASSAGES, PLACES)


def _sources(inputs: Inputs, options: ReadOptions) -> list[Source]:
    paths = paths_in(inputs)
    return find_sources(paths, options) if paths else []


def index(
    sources: Inputs,
    output: StrPath,
    *,
    names: Inputs = (),
    dense: bool = False,
    encoder: StrPath | None = None,
    noise: str = "typos",
    pairs: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    adapt: Inputs = (),
    language: str = "en",
    seed: int = 0,
    from_: str | None = None,
    lines: bool = False,
) -> None:
    """Build a knowledge base in a folder, or on an OpenSearch server if `output` is a URL.

    Each of `names` is a list as FILE or TYPE=FILE. `adapt` names noisy text to fit repair to. With `dense`,
    an encoder is trained on `pairs` sentences with `noise`: the light one, or the transformer that `encoder`
    names. If `encoder` is a knowledge base, its encoder is taken as it is.
    """
    options = ReadOptions(from_, lines, language, ignore_labels=True)
    texts, noisy = _sources(sources, options), _sources(adapt, options)
    lists = [NameList.parse(one) for one in paths_in(names)]
    listed = read_names(lists)
    if not (texts or lists or noisy):
        raise GritnerError("There is nothing to index. Name some text, --names FILE or --adapt FILE.")
    if (encoder or noise != "typos" or pairs is not None or batch_size or learning_rate) and not dense:
        raise GritnerError("--encoder, --noise, --pairs, --batch-size and --learning-rate go with --dense.")
    check_positive(batch_size=batch_size, learning_rate=learning_rate)
    if dense and not texts:
        raise GritnerError("--dense needs some text to index.")
    if is_url(output):
        if lists or dense or noisy:
            raise GritnerError(
                "A server holds sentences for BM25 only; --names, --dense and --adapt need a folder."
            )
        require("opensearchpy", "opensearch")
        from gritner.retrieval.opensearch import write_index

        write_index(str(output), read_passages(texts, language))
        return
    if dense:
        from gritner.training.contrastive import check_options

        check_options(noise, pairs)
    if any(source.is_pipe for source in noisy):
        raise GritnerError("--adapt reads its text several times, so it needs files, not a pipe.")
    inputs = [*(source.name for source in texts + noisy), *(one.path for one in lists)]
    check_replaceable(output, base.KIND, _PARTS, inputs)

    with replacing(output, tidy=True) as folder:
        folder.mkdir()
        manifest: dict[str, Any] = {"language": language, "names": write_names(folder, listed)}
        manifest |= write_sentences(folder, read_passages(texts, language))
        if texts and not manifest["sentences"]:
            raise InputError(texts[0].name, "there is no text in it to index")
        write_manifest(folder, base.KIND, base.FORMAT, manifest)
        _write_indexes(KnowledgeBase(folder))
        if noisy:
            _adapt(folder, noisy)
        if dense:
            from gritner.training.contrastive import write_dense

            manifest["dense"] = write_dense(
                KnowledgeBase(folder), encoder, noise, pairs, seed, batch_size, learning_rate
            )
            write_manifest(folder, base.KIND, base.FORMAT, manifest)
    log.info(f"{output}: {manifest['sentences']:,} sentences and {manifest['names']:,} names.")


def _write_indexes(kb: KnowledgeBase) -> None:
    from gritner.knowledge.counting import build_lexicon
    from gritner.retrieval.bm25 import write_bm25

    (kb.path / base.BM25).mkdir()
    with ThreadPoolExecutor(1) as pool:  # Tantivy works outside the interpreter, beside our counting.
        searchable = pool.submit(write_bm25, kb, kb.path / base.BM25)
        build_lexicon(kb.lexicon_folder, SentenceBatches(kb, "Counting"), stored_names(kb.path), kb.language)
        searchable.result()


def _adapt(folder: Path, noisy: list[Source]) -> None:
    from gritner.repair.adaptation import adapt

    def documents() -> Iterator[Document]:
        return read_sources(noisy)

    adapt(folder / base.LEXICON, documents)


@overload
def search(kb: StrPath, query: str, **options: Any) -> list[Hit]: ...
@overload
def search(kb: StrPath, query: Iterable[str], **options: Any) -> list[list[Hit]]: ...
def search(
    kb: StrPath, query: str | Iterable[str], *, retriever: str = "bm25", k: int = 10, **options: Any
) -> list[Hit] | list[list[Hit]]:
    """The best k sentences for a query, or for each of several. `options` are those of `open_retriever`."""
    opened = open_retriever(kb, retriever, **options)
    return opened.search([query], k)[0] if isinstance(query, str) else opened.search(query, k)
