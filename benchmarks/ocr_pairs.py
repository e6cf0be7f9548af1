"""Real OCR beside its true text, and how to measure a repair of it."""

import csv
import gzip
import json
import re
import unicodedata
import zlib
from bisect import bisect_left
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet
import regex
from rapidfuzz.distance import Levenshtein

SHARED_RUN = 12  # Words. A chunk that shares so many in a row with a test set is dropped.
_LINE_END_HYPHEN = regex.compile(r"[-⸗‐][ \t]*\n\s*|[¬\xad]\s*")
_NOT_ALPHANUMERIC = regex.compile(r"[^\p{L}\p{N}]+")
_WORD = regex.compile(r"[\p{L}\p{N}]+")


class Pair(NamedTuple):
    corpus: str
    language: str
    source: str  # The page or article. Pairs from one source are never divided between fitting and checking.
    seen: str
    meant: str


def is_held_out(source: str) -> bool:
    """A third of the dev data is kept from the confusions and from the first chooser."""
    return zlib.crc32(source.encode()) % 3 == 0


def unwrapped(text: str) -> str:
    return _LINE_END_HYPHEN.sub("", text)


def comparable(text: str) -> str:
    """Only letters and digits, in lower case, with words that were broken at a line's end joined."""
    text = unicodedata.normalize("NFC", text).lower().replace("ß", "ss").replace("ſ", "s")
    return _NOT_ALPHANUMERIC.sub(" ", unwrapped(text)).strip()


def character_errors(text: str, meant: str) -> int:
    return Levenshtein.distance(comparable(text), comparable(meant))


def words_changed(before: str, after: str) -> int:
    steps = Levenshtein.editops(comparable(before).split(), comparable(after).split())
    return len(steps)


class Truth:
    """Says whether a change to one stretch of the seen text is right."""

    def __init__(self, seen: str, meant: str) -> None:
        self._cased = unwrapped(meant)
        self._seen, self._meant = _folded(seen), _folded(self._cased)
        place = np.full(len(seen) + 1, -1)  # In the true text, for characters inside a matching run.
        steps = Levenshtein.opcodes(self._seen, self._meant)
        self._aligned = np.zeros(len(seen) + 1, int)  # The same, for every character.
        for _, start, end, first, last in steps:
            self._aligned[start:end] = np.minimum(first + np.arange(end - start), last)
        for block in steps.as_matching_blocks():
            inner = np.arange(1, block.size - 1)
            place[block.a + inner] = block.b + inner
        place[[0, -1]] = 0, len(self._meant)
        self._anchors = np.flatnonzero(place >= 0).tolist()
        self._place = place.tolist()

    def _around(self, start: int, end: int) -> tuple[int, int, slice]:
        before, after = bisect_left(self._anchors, start - 8), bisect_left(self._anchors, end + 8)
        first, last = self._anchors[max(before - 1, 0)], self._anchors[min(after, len(self._anchors) - 1)]
        return first, last, slice(self._place[first], self._place[last])

    def is_covered(self, start: int, end: int) -> bool:
        """False where the transcriber left out a passage, or added one."""
        first, last, place = self._around(start, end)
        return abs(last - first - (place.stop - place.start)) < 12 and last - first < end - start + 80

    def has_capital(self, start: int, end: int) -> bool:
        """Whether the true word at this place starts with one."""
        at = int(self._aligned[min(start + 1, end - 1)])  # The first character may be a stray one.
        at += self._cased[at : at + 1].isspace()
        while at and self._cased[at - 1].isalnum():
            at -= 1
        return self._cased[at : at + 1].isupper()

    def is_right(self, start: int, end: int, text: str) -> bool:
        """Every edit is one that the true text has, and every word that results stands there whole.

        Letter case counts only where nothing else changes. A join is right where the true text keeps a
        hyphen from the end of a line, but not if the seen text has that hyphen.
        """
        first, last, place = self._around(start, end)
        left, written, right = self._seen[first:start], self._seen[start:end], self._seen[end:last]
        meant, new = self._meant[place], _folded(text)
        if new == written and text not in self._cased[place]:
            return False
        if " " in written and "-" not in written:
            meant = meant.replace(written.replace(" ", "-"), written.replace(" ", ""))
        before, after, meant = (_plain(one) for one in (left + written + right, left + new + right, meant))
        distance = Levenshtein.distance
        if distance(before, meant) - distance(after, meant) < distance(before, after):
            return False
        whole = _WORD.findall(meant)
        return all(word in whole for word in _WORD.findall(_plain(new)))


def _folded(text: str) -> str:
    """Every character keeps its offset."""
    return re.sub(r"\s", " ", text.replace("İ", "i").lower()).replace("ſ", "s").replace("’", "'")


def _plain(text: str) -> str:
    return text.replace("ß", "ss")


@cache
def test_pairs(data: Path) -> list[Pair]:
    pairs = _bln600(data, "test")
    for path in sorted((data / "ocr_pairs" / "ocrepair2026-test").iterdir()):
        for record in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            about = record["document_metadata"]
            texts = (record[side]["transcription_unit"] for side in ("ocr_hypothesis", "ground_truth"))
            pairs.append(Pair(path.name.split("_")[2], about["language"], about["document_id"], *texts))
    return pairs


@cache
def dev_pairs(data: Path) -> list[Pair]:
    """Every other split. The test sets are opened only to drop what overlaps them."""
    pairs = _bln600(data, "train")
    for path in sorted((data / "ocr_pairs" / "ocrepair2026-chunks").iterdir()):
        if not path.stem.endswith("_test"):
            columns = ["dataset", "language", "document_id", "ocr_text", "ground_truth"]
            rows = pyarrow.parquet.read_table(path, columns=columns).to_pylist()
            pairs += [Pair(*row.values()) for row in rows]
    # The DTA's true text has Fraktur's one letter for I and J, and in places a small e for an umlaut.
    pairs = [
        pair._replace(meant=re.sub(r"J(?![aeouäöü])", "I", pair.meant)) if pair.corpus == "dta19" else pair
        for pair in pairs
        if "\u0364" not in pair.meant
    ]
    tested = {run for pair in test_pairs(data) for run in _runs(pair.meant)}
    return [pair for pair in pairs if tested.isdisjoint(_runs(pair.meant))]


def _runs(text: str) -> set[int]:
    words = comparable(text).split()
    return {hash(tuple(words[first : first + SHARED_RUN])) for first in range(len(words) - SHARED_RUN + 1)}


def _bln600(data: Path, split: str) -> list[Pair]:
    articles = defaultdict(list)
    with gzip.open(data / "ocr_pairs" / "bln600" / f"{split}.csv.gz", "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            articles[row["Sample ID"]].append((row["OCR Text"], row["Ground Truth"]))
    return [
        Pair("bln600", "en", article, *map(" ".join, zip(*sentences, strict=True)))
        for article, sentences in articles.items()
    ]
