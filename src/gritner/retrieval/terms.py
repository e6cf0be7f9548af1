"""What the retrievers match on, and how the noise-proof BM25 ranks what it finds."""

import unicodedata
from collections.abc import Iterable

import regex
from rapidfuzz.distance import Indel

from gritner.knowledge.passages import Sentence
from gritner.retrieval.base import Hit

TRIGRAM_CANDIDATES = 50
_WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")


def normalize(text: str) -> str:
    """The words in lower case, with a space on each side of each, and no punctuation or operator left.

    Indexes on disk were built by this rule, so it must not change.
    """
    words = _WORD.findall(unicodedata.normalize("NFKC", text).lower())
    return f" {' '.join(words)} " if words else ""


def rank_by_likeness(query: str, candidates: Iterable[tuple[Sentence, float]], k: int) -> list[Hit]:
    """Scale each trigram score by the share of characters that the query and the sentence have in order.

    Typos make rare trigrams, which weigh much and which a long sentence often has by chance.
    """
    words = normalize(query)
    hits = [
        Hit.of(sentence, score * Indel.normalized_similarity(words, normalize(sentence.text)))
        for sentence, score in candidates
    ]
    return sorted(hits, key=lambda hit: -hit.score)[:k]
