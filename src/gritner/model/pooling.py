"""Letting each mention of a name in a text draw on its other mentions."""

from collections.abc import Iterable, Sequence, Sized
from itertools import accumulate, pairwise

import numpy as np

from gritner.document import split_tag
from gritner.model.calibration import softmax

WEIGHT = 3.0
DOUBT = 0.1  # Keeps a type possible although no other mention has it.
TEMPERATURE = 2.0  # Classifiers are overconfident.


def pooled(
    sentences: Sequence[Sequence[str]], sentence_scores: list[np.ndarray], tags: Sequence[str]
) -> list[np.ndarray]:
    """Each sentence's scores are [words, tags], in log space."""
    if len(sentences) < 2:
        return sentence_scores
    scores = np.concatenate(sentence_scores)
    names: dict[str, int] = {}
    words = [word for sentence in sentences for word in sentence]
    rows = [row for row, word in enumerate(words) if word[0].isupper() and len(word) > 2]
    name = np.array([names.setdefault(words[row].lower(), len(names)) for row in rows], int)
    types = np.array([split_tag(tag)[1] for tag in tags])
    votes = softmax(scores[rows] / TEMPERATURE) @ (types[:, None] == types)  # For each tag's type.
    totals = np.zeros((len(names), len(tags)))
    np.add.at(totals, name, votes)
    others = np.bincount(name)[name, None] - 1
    scores[rows] += WEIGHT * np.log((totals[name] - votes) / (others + 1) + DOUBT)
    return by_sentence(scores, sentences)


def by_sentence(rows: np.ndarray, sentences: Iterable[Sized]) -> list[np.ndarray]:
    """From a row for each word."""
    return [rows[start:end] for start, end in pairwise([0, *accumulate(map(len, sentences))])]
