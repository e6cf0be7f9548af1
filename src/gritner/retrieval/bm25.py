"""Embedded BM25, on whole words or on character trigrams."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import tantivy
from tantivy import Occur, Query, TextAnalyzerBuilder, Tokenizer

from gritner.errors import GritnerError, InputError
from gritner.knowledge.base import BM25, KnowledgeBase
from gritner.knowledge.store import SentenceBatches, SentenceStore
from gritner.parallel import usable_cores
from gritner.retrieval.base import Hit, Retriever
from gritner.retrieval.terms import TRIGRAM_CANDIDATES, normalize, rank_by_likeness
from gritner.storage import build_once, cache_path

MAX_WRITERS = 8  # Tantivy allows no more.
BYTES_A_WRITER = 256_000_000
# Common trigrams cost most of the time and tell little, so a query keeps them only if it has few others.
COMMON_SHARE = 0.05
MIN_TRIGRAMS = 48


def write_bm25(base: KnowledgeBase, folder: Path) -> None:
    """Index the stored sentences into an empty folder."""
    try:
        _write(base, folder)
    except ValueError as error:  # Tantivy's only kind, for a full disk too.
        raise GritnerError(f"The search index could not be written ({error}). Is the disk full?") from error


def _write(base: KnowledgeBase, folder: Path) -> None:
    tokenizers = {"words": Tokenizer.whitespace(), "trigrams": Tokenizer.ngram(3, 3)}
    schema = tantivy.SchemaBuilder().add_unsigned_field("number", fast=True)
    for field in tokenizers:
        schema = schema.add_text_field(field, tokenizer_name=field, index_option="freq")
    index = tantivy.Index(schema.build(), str(folder))
    index.config_reader("manual")
    for field, tokenizer in tokenizers.items():
        index.register_tokenizer(field, TextAnalyzerBuilder(tokenizer).build())
    threads = min(usable_cores(), MAX_WRITERS)
    with index.writer(threads * BYTES_A_WRITER, threads) as writer:
        sentences = chain.from_iterable(SentenceBatches(base, "Indexing"))
        for number, words in enumerate(map(normalize, sentences)):
            entry = tantivy.Document()
            entry.add_unsigned("number", number)
            for field in tokenizers:
                entry.add_text(field, words)
            writer.add_document(entry)


def _open_index(base: KnowledgeBase) -> tantivy.Index:
    folder = base.path / BM25
    try:
        if not tantivy.Index.is_compatible(str(folder)):
            # The stored format must outlive Tantivy's own.
            rebuilt = cache_path("bm25", base.manifest.fingerprint, version("tantivy"))
            folder = build_once(rebuilt, lambda draft: write_bm25(base, draft))
        return tantivy.Index.open(str(folder))
    except ValueError as error:
        raise InputError(
            folder, f"cannot open it ({error}); copy or build the knowledge base again"
        ) from error


class Bm25Retriever(Retriever):
    def __init__(self, base: KnowledgeBase, whole_words: bool = False) -> None:
        self.key = ("bm25", base.manifest.fingerprint, whole_words)
        self._whole_words = whole_words
        self._sentences = SentenceStore(base)
        index = _open_index(base)
        self._schema, self._searcher = index.schema, index.searcher()
        self._frequency = lru_cache(1 << 16)(self._searcher.doc_freq)

    def _search(self, queries: list[str], k: int) -> list[list[Hit]]:
        find = self._by_words if self._whole_words else self._by_trigrams
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(find, queries, [k] * len(queries)))

    def _by_words(self, query: str, k: int) -> list[Hit]:
        found = self._best("words", Counter(normalize(query).split()), k)
        return [Hit.of(self._sentences[number], score) for number, score in found]

    def _by_trigrams(self, query: str, k: int) -> list[Hit]:
        words = normalize(query)
        trigrams = {words[at : at + 3] for at in range(len(words) - 2)}
        known = sorted((count, one) for one in trigrams if (count := self._frequency("trigrams", one)))
        common = COMMON_SHARE * len(self._sentences)
        kept = [one for rank, (count, one) in enumerate(known) if rank < MIN_TRIGRAMS or count <= common]
        found = self._best("trigrams", Counter(kept), max(k, TRIGRAM_CANDIDATES))
        return rank_by_likeness(query, ((self._sentences[number], score) for number, score in found), k)

    def _best(self, field: str, terms: Counter[str], k: int) -> list[tuple[int, float]]:
        clauses = []
        for term, count in terms.items():
            query = Query.term_query(self._schema, field, term, "freq")
            clauses.append((Occur.Should, query if count == 1 else Query.boost_query(query, count)))
        hits = self._searcher.search(Query.boolean_query(clauses), k, count=False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        scored = [(int(number or 0), score) for number, (score, _) in zip(numbers, hits, strict=True)]
        return sorted(scored, key=lambda pair: (-pair[1], pair[0]))
