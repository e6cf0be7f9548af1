"""How far a noisy text is from its clean one, in percent."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

from gritner.document import Document, overlapping
from gritner.errors import GritnerError
from gritner.segment import sentences_of


class Sentence(NamedTuple):
    words: list[str]
    entities: list[str]

    @property
    def text(self) -> str:
        return " ".join(self.words)


def sentences_in(documents: Iterable[Document]) -> list[Sentence]:
    return [
        Sentence(
            document.token_texts(tokens),
            [
                one.text
                for one in document.entities[overlapping(document.entities, tokens[0].start, tokens[-1].end)]
            ],
        )
        for document in documents
        for tokens in sentences_of(document)
        if tokens
    ]


def damage(noisy: Sequence[Sentence], clean: Sequence[Sentence]) -> dict[str, float]:
    if len(noisy) != len(clean) or not clean:
        raise GritnerError(
            f"The noisy text has {len(noisy):,} sentences and the clean one {len(clean):,}, so they cannot "
            "be paired. Convert the clean text to .conll, corrupt that file, and describe those two."
        )
    edits = tokens = entities = 0
    for seen, meant in zip(noisy, clean, strict=True):
        edits += Levenshtein.distance(seen.text, meant.text)
        tokens += LCSseq.similarity(seen.words, meant.words)
        entities += LCSseq.similarity(seen.entities, meant.entities)
    return {
        "error_rate": 100 * edits / max(sum(len(meant.text) for meant in clean), 1),
        "tokens_intact": 100 * tokens / max(sum(len(meant.words) for meant in clean), 1),
        "entities_intact": 100 * entities / max(sum(len(meant.entities) for meant in clean), 1),
    }
