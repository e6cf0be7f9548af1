"""The paper's self retrieval: the sentences of a data set with the best BERTScore against a query."""

from itertools import chain
from pathlib import Path

import numpy as np

from gritner.errors import GritnerError, option
from gritner.knowledge.base import KnowledgeBase
from gritner.knowledge.store import SentenceBatches, SentenceStore
from gritner.retrieval.base import Hit, Retriever
from gritner.retrieval.bertscore import DEFAULT_MODEL, TokenVectors, embed_tokens, f1_scores
from gritner.retrieval.transformer import Transformer
from gritner.storage import StrPath, build_once, cache_path

MAX_SENTENCES = 100_000  # A vector is kept for each subtoken.
SHORTLIST = 1500


class SelfRetriever(Retriever):
    def __init__(self, kb: KnowledgeBase, encoder: StrPath | None, exact: bool) -> None:
        self._sentences, self._exact = SentenceStore(kb), exact
        if len(self._sentences) > MAX_SENTENCES:
            raise GritnerError(
                f"Self retrieval is for a training set of up to {MAX_SENTENCES:,} sentences, and {kb.path} "
                f"has {len(self._sentences):,}. Use {option('retriever', 'bm25')} or dense."
            )
        self._transformer = Transformer(encoder or DEFAULT_MODEL)
        self.key = ("self", kb.manifest.fingerprint, self._transformer.fingerprint(), exact)

        def embed(folder: Path) -> None:
            tokens = embed_tokens(
                self._transformer, list(chain.from_iterable(SentenceBatches(kb, "Reading")))
            )
            for name, array in {**tokens._asdict(), "means": tokens.means()}.items():
                np.save(folder / f"{name}.npy", array)

        folder = build_once(cache_path("token-vectors", *self.key[:-1]), embed)
        *arrays, self._means = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="c"))
            for name in (*TokenVectors._fields, "means")
        )
        self._tokens = TokenVectors(*arrays)

    def _search(self, queries: list[str], k: int) -> list[list[Hit]]:
        tokens = embed_tokens(self._transformer, queries)
        found = []
        for row, likeness in enumerate(tokens.means() @ self._means.T):
            numbers, candidates = np.arange(len(likeness)), self._tokens
            if not self._exact and (size := max(SHORTLIST, 10 * k)) < len(numbers):
                numbers = np.sort(np.argpartition(-likeness, size)[:size])
                candidates = candidates.only(numbers)
            scores = f1_scores(tokens.sentence(row), candidates)
            best = np.argsort(-scores, kind="stable")[:k]
            found.append([Hit.of(self._sentences[numbers[place]], scores[place]) for place in best])
        return found
