"""What a trained model is told about each word besides its repaired spelling.

Each hint is a row of a table of vectors that the model learns, found by a hash. Saved models depend on
these hashes, so changing one takes a new model format.
"""

import re
import struct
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
_REPEATS = re.compile(r"(.)(?=\1\1)")
_OF_SPELLING = struct.Struct(f"{KINDS - 2}i")


def _row(hint: str) -> int:
    return 1 + zlib.crc32(hint.encode(errors="replace")) % (ROWS - 1)


def _class_of(one: str) -> str:
    return "X" if one.isupper() else "x" if one.isalpha() else "9" if one.isdigit() else one


_ASCII_CLASSES = [_class_of(chr(point)) for point in range(128)]


def _classes(word: str) -> str:
    return word.translate(_ASCII_CLASSES) if word.isascii() else "".join(map(_class_of, word))


@lru_cache(2**12)
def _shape_row(kind: str, classes: str) -> int:
    """McDonald's is XxXxx'x."""
    return _row(f"{kind} {_REPEATS.sub('', classes)[:7]}")


@lru_cache(2**12)
def _case_rows(
    change: str, had_capital: bool, has_capital: bool, is_upper: bool, *traits: int
) -> tuple[int, ...]:
    return (
        _row(f"case {change} {had_capital} {has_capital} {is_upper}"),
        _row(f"certainty {change} {traits[0]}") if traits else 0,
        _row(" ".join(map(str, ("lexicon", has_capital, *traits[1:])))) if traits else 0,
    )


@lru_cache(2**15)
def _spelling_rows(written: str, read: str, traits: tuple[int, ...]) -> bytes:
    small = read.lower()
    change = "none" if written == read else "case" if written.lower() == small else "letters"
    return _OF_SPELLING.pack(
        _shape_row("written", _classes(written)),
        _shape_row("read", _classes(read)),
        *_case_rows(change, written[:1].isupper(), read[:1].isupper(), read.isupper(), *traits),
        _row(f"start {small[:3]}"),
        _row(f"end {small[-3:]}"),
        _row(f"last {small[-2:]}"),
        _row(f"written end {written[-2:].lower()}"),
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
            _spelling_rows(text[start:end][:40], read[:40], traits)
            for text, words in sentences
            for start, end, read, traits in words
        ]
        rows = np.zeros((len(spelt), KINDS), np.int32)
        rows[:, :-2] = np.frombuffer(b"".join(spelt), np.int32).reshape(-1, KINDS - 2)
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
            rows[start + 1 : start + extra + 1, 1] = _row(f"later in a name {types}")
        rows[start, int(extra > 0)] = _row(f"first in a name {types}" if extra else f"name {types}")
    return rows
