"""Laying a stretch of text out as slots: its words, and other ways to divide it into words."""

import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from gritner.document import Token
from gritner.knowledge.alphabet import MAX_LENGTH, OTHER, Alphabet
from gritner.knowledge.lexicon import Lexicon
from gritner.repairing.error_model import LOST_SPACE, SHOUT
from gritner.repairing.joining import possible_joins
from gritner.repairing.shortlist import CASELESS, FIXED, FREE
from gritner.repairing.spacing import MAX_PIECES, find_cuts, log_priors
from gritner.segment import VERBATIM, split_compound

SLOT = np.dtype(
    [
        ("source", "i8"),  # The nodes of the lattice that it joins.
        ("target", "i8"),
        ("spelling", "i8"),
        ("start", "i8"),  # Its place in the text.
        ("end", "i8"),
        ("sentence", "i8"),
        ("glued", "i8"),  # Whether it goes on the token of the slot before it, as after a hyphen.
        ("edit", "i8"),  # What had to happen to the spaces or the case for this slot to be a word.
    ]
)
_LEFT_ALONE = regex.compile(
    rf"{VERBATIM}|[@#]\w+|\P{{L}}*|[\d.,/-]*\d(?i:st|nd|rd|th|s|[kcm]?[mg]|k|bn|[ap]m|mph|ft|lbs?|p)"
    r"|[\w-]+\.(?:com|org|net|edu|gov|io|co\.uk)(?:/\S*)?|\S*[_\\=]\S*[_\\=]\S*"
)
_SHOUTED = regex.compile(r"\p{Lu}{3}.|.\p{Lu}{3}|^\p{Ll}\.\p{Ll}\b")
_INVISIBLE = regex.compile(r"\p{Cf}")
_LIGATURES = str.maketrans({letter: unicodedata.normalize("NFKC", letter) for letter in "ſﬀﬁﬂﬃﬄﬅﬆ"})


@dataclass
class Layout:
    slots: np.ndarray  # Ordered by source. Each sentence follows an empty slot, and one more ends the last.
    spellings: list[str]
    modes: np.ndarray  # [spellings]
    codes: np.ndarray  # [spellings, WIDTH]
    pieces: slice  # The spellings that stand in the text only as part of a word.
    caseless_share: float  # Of the characters, those in sentences whose letter case is lost or shouted.


def plain_letters(word: str) -> str:
    """The word without its typography: the long s, ligatures, combining accents, invisible characters."""
    if word.isascii():
        return word
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", word)).translate(_LIGATURES) or word


def is_caseless(sentence: str) -> bool:
    if sentence.islower():
        return True
    capitals = sum(map(str.isupper, sentence))
    return capitals >= 8 and capitals > 6 * sum(map(str.islower, sentence))


class SlotMaker:
    def __init__(self, lexicon: Lexicon, keep: Container[str]) -> None:
        """`keep` holds, case-folded, the words that must never change."""
        self._lexicon, self._keep = lexicon, keep
        self._knows_case = bool((lexicon.tables.capitals[:20000] > 1).any())
        self._parts = lru_cache(2**15)(self._uncached_parts)

    def lay_out(self, text: str, sentences: Sequence[Sequence[Token]], is_garbled: bool) -> Layout:
        index: dict[tuple[str, int], int] = {("", FIXED): 0}
        rows: list[tuple[int, ...]] = []
        caseless_size = size = 0
        for number, sentence in enumerate(sentences):
            rows.append((0, 0, 0, 0, 0, number, 0, 0))
            line = text[sentence[0].start : sentence[-1].end] if sentence else ""
            caseless = self._knows_case and is_caseless(line)
            size, caseless_size = size + len(line), caseless_size + caseless * len(line)
            token = ""
            for start, end in sentence:
                is_handle, token = token in ("@", "#"), text[start:end]  # Some tokenisers cut off the sign.
                for offset, length, key in _fixed(token) if is_handle else self._parts(token, caseless):
                    spelling, first = index.setdefault(key, len(index)), start + offset
                    rows.append((0, 0, spelling, first, first + length, number, offset > 0, 0))
        rows.append((0, 0, 0, 0, 0, len(sentences), 0, 0))
        words = np.array(rows, SLOT)
        words["source"] = np.arange(len(words)) * MAX_PIECES
        words["target"] = words["source"] + MAX_PIECES

        keys = list(index)
        codes = self._lexicon.alphabet.encode([spelling for spelling, _ in keys])
        others = self._pieces(words, keys, find_cuts(self._lexicon.tables, codes, is_garbled), index)
        pieces = slice(len(keys), len(index))
        others += self._joins(text, words, keys, codes, index)
        slots = np.concatenate([words, np.array(others, SLOT), _shouted(words, keys, index)])
        spellings, modes = zip(*index, strict=True)
        return Layout(
            slots[np.argsort(slots["source"], kind="stable")],
            list(spellings),
            np.array(modes, np.int8),
            np.concatenate([codes, self._lexicon.alphabet.encode(spellings[len(keys) :])]),
            pieces,
            caseless_size / max(size, 1),
        )

    def _uncached_parts(self, token: str, caseless: bool) -> list[tuple[int, int, tuple[str, int]]]:
        """Each part's offset and length in the token, its spelling and its mode. "Paris-based" has three."""
        if len(token) > 4 * MAX_LENGTH or self._is_protected(token):
            return _fixed(token)
        parts, offset = [], 0
        for part in split_compound(token):
            spelling = plain_letters(part)
            if (part is not token and self._is_protected(part)) or not _can_repair(
                spelling, self._lexicon.alphabet
            ):
                key = (part, FIXED)
            else:
                key = (spelling.lower(), CASELESS) if caseless else (spelling, FREE)
            parts.append((offset, len(part), key))
            offset += len(part)
        return parts

    def _is_protected(self, word: str) -> bool:
        return word.casefold() in self._keep or (not word.isalpha() and bool(_LEFT_ALONE.fullmatch(word)))

    def _pieces(
        self,
        words: np.ndarray,
        keys: list[tuple[str, int]],
        cuts: np.ndarray,
        index: dict[tuple[str, int], int],
    ) -> list[tuple[int, ...]]:
        rows = []
        divisible = words[cuts[words["spelling"]] > 0]
        for source, target, spelling, start, end, sentence, glued, _ in divisible.tolist():
            word, mode = keys[spelling]
            bounds = [0, *(place for place in range(len(word)) if cuts[spelling] >> place & 1), len(word)]
            if mode == FIXED or len(word) != end - start or len(bounds) > MAX_PIECES:
                continue
            for rank, (first, last) in enumerate(pairwise(bounds)):
                piece = word[first:last]
                may_change = piece[-1].isalpha() and not self._is_protected(piece)
                piece_index = index.setdefault((piece, mode if may_change else FIXED), len(index))
                nodes = source + rank, target if last == len(word) else source + rank + 1
                spacing = (0, LOST_SPACE) if rank else (glued, 0)
                rows.append((*nodes, piece_index, start + first, start + last, sentence, *spacing))
        return rows

    def _joins(
        self,
        text: str,
        words: np.ndarray,
        keys: list[tuple[str, int]],
        codes: np.ndarray,
        index: dict[tuple[str, int], int],
    ) -> list[tuple[int, ...]]:
        spelt = [keys[spelling] for spelling in words["spelling"].tolist()]
        priors = log_priors(self._lexicon.tables, codes)[words["spelling"]]
        rows: list[tuple[int, ...]] = []
        for first, last, word in possible_joins(self._lexicon, text, words, spelt, priors, index):
            mode = max(mode for _, mode in spelt[first : last + 1] if mode != FIXED)
            if len(word) < MAX_LENGTH:
                source, _, _, start, _, sentence, glued, _ = words[first].tolist()
                spelling = index.setdefault((word, mode), len(index))
                rows.append(
                    (source, words["target"][last], spelling, start, words["end"][last], sentence, glued, 0)
                )
        return rows


def _fixed(token: str) -> list[tuple[int, int, tuple[str, int]]]:
    return [(0, len(token), (token[:MAX_LENGTH] or " ", FIXED))]


def _shouted(words: np.ndarray, keys: list[tuple[str, int]], index: dict[tuple[str, int], int]) -> np.ndarray:
    """A second reading of words with many capitals, and of "u.s.", in which their case tells nothing."""
    quiet = [
        index.setdefault((word.lower(), CASELESS), len(index))
        if mode == FREE and _SHOUTED.search(word)
        else 0
        for word, mode in keys
    ]
    slots = words.copy()
    slots["spelling"], slots["edit"] = np.array(quiet)[words["spelling"]], SHOUT
    return slots[slots["spelling"] > 0]


def _can_repair(word: str, alphabet: Alphabet) -> bool:
    """Not if it is very long, holds a space, or is in another script."""
    if len(word) >= MAX_LENGTH or " " in word:
        return False
    return 3 * alphabet.codes(word).count(OTHER) <= len(word) and len(word.lower()) == len(word)
