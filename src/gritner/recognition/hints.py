"""What a trained model is told about each word besides its repaired spelling.

Each hint is a row of a table of vectors that the model learns, found by a hash. Saved models depend on
these hashes, so changing one takes a new model format.
"""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gritner.knowledge.gazetteer import Gazetteer
from gritner.model.files import GAZETTEER
from gritner.model.source import ModelSource
from gritner.steps import Stretch

ROWS, SIZE = 2**14, 64  # Row 0 stays zero, and stands for no hint.
KINDS = 11
_REPEATS = re.compile(r"(.)\1{2,}")


def _row(kind: str, *values: object) -> int:
    return 1 + zlib.crc32(" ".join([kind, *map(str, values)]).encode(errors="replace")) % (ROWS - 1)


def _shape(word: str) -> str:
    """McDonald's is XxXxx'x."""
    classes = (
        "X" if one.isupper() else "x" if one.isalpha() else "9" if one.isdigit() else one for one in word
    )
    return _REPEATS.sub(r"\1\1", "".join(classes))[:7]


@lru_cache(2**15)
def _spelling_rows(written: str, read: str, traits: tuple[int, ...]) -> tuple[int, ...]:
    change = "none" if written == read else "case" if written.lower() == read.lower() else "letters"
    case = written[:1].isupper(), read[:1].isupper(), read.isupper()
    small = read.lower()
    return (
        _row("written", _shape(written)),
        _row("read", _shape(read)),
        _row("case", change, *case),
        _row("certainty", change, traits[0]) if traits else 0,
        _row("lexicon", case[1], *traits[1:]) if traits else 0,
        _row("start", small[:3]),
        _row("end", small[-3:]),
        _row("last", small[-2:]),
        _row("written end", written[-2:].lower()),
    )


class HintFeatures:
    def __init__(self, gazetteer: Gazetteer | None) -> None:
        self._gazetteer = gazetteer

    @classmethod
    def of(cls, source: ModelSource) -> "HintFeatures | None":
        if source.hint_layer is None:
            return None
        return cls(
            Gazetteer.load(source.folder / GAZETTEER) if source.manifest and source.manifest.names else None
        )

    def rows(self, stretches: Sequence[Stretch]) -> np.ndarray:
        """[words, KINDS]"""
        sentences = [(one.document.text, words) for one in stretches for words in one.reading.sentences]
        spelt = [
            _spelling_rows(text[word.start : word.end][:40], word.text[:40], word.traits)
            for text, words in sentences
            for word in words
        ]
        rows = np.zeros((len(spelt), KINDS), np.int32)
        if spelt:
            rows[:, :-2] = spelt
        if spelt and self._gazetteer:
            matches = self._gazetteer.matches([[word.text for word in words] for _, words in sentences])
            rows[:, -2:] = _name_rows(matches)
        return rows


def _name_rows(matches: np.ndarray) -> np.ndarray:
    """The lists that hold each word alone, and those of the longest name around it, with its place there."""
    rows = np.zeros((matches.shape[1], 2), np.int32)
    for extra, start in zip(*np.nonzero(matches), strict=True):  # Longer names come later, and prevail.
        types = int(matches[extra, start])
        if extra:
            rows[start + 1 : start + extra + 1, 1] = _row("later in a name", types)
        rows[start, int(extra > 0)] = _row("first in a name" if extra else "name", types)
    return rows
