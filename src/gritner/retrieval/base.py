"""What every retriever offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from gritner.errors import GritnerError, check_choice, option
from gritner.knowledge.passages import MAX_SENTENCE_CHARACTERS, Sentence
from gritner.progress import counter

FORMS = ("para", "sent", "sent-link")
MAX_HITS = 1000
BATCH_QUERIES = 256


@dataclass(frozen=True)
class Hit:
    text: str
    title: str
    score: float
    sentence: Sentence = field(repr=False)

    @classmethod
    def of(cls, sentence: Sentence, score: float) -> "Hit":
        return cls(sentence.text, sentence.title, float(score), sentence)

    @property
    def origin(self) -> dict[str, Any]:
        """Those of `file`, `document`, `page` and the record's own `fields` that are known."""
        return self.sentence.origin or {}

    def context(self, form: str) -> str:
        """The title, then the paragraph, the sentence with its links (`sent`), or without (`sent-link`)."""
        check_choice("context", form, FORMS)
        _, paragraph, start, end, links, _ = self.sentence
        body = ""
        if form == "para":
            start, end = 0, len(paragraph)
        elif form == "sent":
            for left, right, target in links:
                body += f"{paragraph[start:left]}<e:{target}>{paragraph[left:right]}</e>"
                start = right
        body += paragraph[start:end]
        return f"[{self.title}] {body}" if self.title else body

    def record(self) -> dict[str, Any]:
        return {"text": self.text, "title": self.title, "score": round(self.score, 4)} | self.origin


class Retriever(ABC):
    key: tuple[object, ...]  # It changes whenever the same query might find other hits.

    def search(self, queries: Iterable[str], k: int = 10) -> list[list[Hit]]:
        """Up to k hits for each query, best first. A query is cut to the length of the longest sentence."""
        if isinstance(queries, str):
            raise GritnerError("Give a retriever a list of queries, not one string.")
        if not 1 <= k <= MAX_HITS:
            raise GritnerError(f"{option('k')} must be between 1 and {MAX_HITS:,}, not {k}.")
        texts = [query.strip()[:MAX_SENTENCE_CHARACTERS] for query in queries]
        distinct = list(dict.fromkeys(filter(None, texts)))
        found: dict[str, list[Hit]] = {"": []}
        with counter("Searching", "queries", len(distinct)) as advance:
            for start in range(0, len(distinct), BATCH_QUERIES):
                batch = distinct[start : start + BATCH_QUERIES]
                found.update(zip(batch, self._search(batch, k), strict=True))
                advance(len(batch))
        return [list(found[text]) for text in texts]

    @abstractmethod
    def _search(self, queries: list[str], k: int) -> list[list[Hit]]: ...
