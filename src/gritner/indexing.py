"""Building a knowledge base from its sources."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from gritner.errors import GritnerError, InputError, option, require
from gritner.formats.options import Inputs, ReadOptions
from gritner.formats.reading import find_sources, paths_in, read_sources
from gritner.knowledge.base import BM25, DenseIndex, KnowledgeBase, KnowledgeBaseManifest, is_url
from gritner.knowledge.names import NAMES, NameList, read_names, stored_names, write_names
from gritner.knowledge.sources import read_passages
from gritner.knowledge.store import PASSAGES, PLACES, SentenceBatches, write_sentences
from gritner.progress import log
from gritner.storage import StrPath, check_replaceable, files_in, replacing


class Indexer:
    def __init__(
        self,
        texts: Inputs,
        names: Inputs,
        noisy: Inputs,
        reading: ReadOptions,
        write_dense: Callable[[KnowledgeBase], DenseIndex] | None,
    ) -> None:
        self._texts, self._noisy = (
            find_sources(paths, reading) if paths else [] for paths in map(paths_in, (texts, noisy))
        )
        self._lists = [NameList.parse(one) for one in paths_in(names)]
        self._names, self._language, self._write_dense = (
            read_names(self._lists),
            reading.language or "en",
            write_dense,
        )
        if not (self._texts or self._lists or self._noisy):
            raise GritnerError(
                f"There is nothing to index. Give some text, {option('names')} or {option('adapt')}."
            )
        if write_dense and not self._texts:
            raise GritnerError(f"{option('dense', True)} needs some text to index.")
        if any(source.is_pipe for source in self._noisy):
            raise GritnerError(
                f"{option('adapt')} reads its text several times, so it needs files, not a pipe."
            )

    def write(self, output: StrPath, overwrite: bool) -> None:
        if is_url(output):
            return self._send(str(output))
        inputs = [*(source.name for source in self._texts + self._noisy), *(one.path for one in self._lists)]
        check_replaceable(output, KnowledgeBaseManifest.KIND, (NAMES, PASSAGES, PLACES), inputs, overwrite)
        with replacing(output, tidy=True) as folder:
            manifest = self._fill(folder)
            replace(manifest, files=files_in(folder)).save(folder)
        log.info(f"{output}: {manifest.sentences:,} sentences and {manifest.names:,} names.")

    def _send(self, url: str) -> None:
        if self._lists or self._write_dense or self._noisy:
            raise GritnerError(
                f"A server holds sentences for BM25 only; {option('names')}, {option('dense')} and "
                f"{option('adapt')} need a folder."
            )
        require("opensearchpy", "opensearch")
        from gritner.retrieval.opensearch import write_index

        write_index(url, read_passages(self._texts, self._language))

    def _fill(self, folder: Path) -> KnowledgeBaseManifest:
        folder.mkdir()
        names = write_names(folder, self._names)
        kb = write_sentences(folder, read_passages(self._texts, self._language), self._language, names)
        if self._texts and not kb.manifest.sentences:
            raise InputError(self._texts[0].name, "there is no text in it to index")
        _write_indexes(kb)
        if self._noisy:
            from gritner.repairing.adaptation import adapt

            adapt(kb.lexicon_folder, lambda: read_sources(self._noisy))
        return replace(kb.manifest, dense=self._write_dense(kb) if self._write_dense else None)


def _write_indexes(kb: KnowledgeBase) -> None:
    from gritner.knowledge.counting import build_lexicon
    from gritner.retrieval.bm25 import write_bm25

    (kb.path / BM25).mkdir()
    with ThreadPoolExecutor(1) as pool:  # Tantivy works outside the interpreter, beside our counting.
        searchable = pool.submit(write_bm25, kb, kb.path / BM25)
        build_lexicon(kb.lexicon_folder, SentenceBatches(kb, "Counting"), stored_names(kb.path), kb.language)
        searchable.result()
