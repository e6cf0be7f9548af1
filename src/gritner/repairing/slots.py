"""Laying a stretch of text out as slots: its words, and other ways to divide it into words."""

import string
import unicodedata
from array import array
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from gritner.document import Token
from gritner.knowledge.alphabet import MAX_LENGTH, OTHER, Alphabet
from gritner.knowledge.builtin import ELIDING
from gritner.knowledge.lexicon import Lexicon
from gritner.repairing.beam_search import BeamSearch
from gritner.repairing.error_model import LOST_APOSTROPHE, LOST_SPACE, SHOUT
from gritner.repairing.joining import RARE_LOG_PRIOR, possible_joins
from gritner.repairing.remembering import as_array
from gritner.repairing.shortlist import CASELESS, FIXED, FREE
from gritner.repairing.spacing import MAX_PIECES, cut_at_lost_apostrophes, find_cuts, log_priors
from gritner.repairing.spellings import SPELLING, Spelling, spelling_of
from gritner.repairing.unknown import letter_log_chances
from gritner.segment import TITLE, VERBATIM, split_compound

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
    rf"{VERBATIM}|{TITLE.pattern}|[@#]\w+|\P{{L}}*|[\d.,/-]*\d(?i:st|nd|rd|th|s|[kcm]?[mg]|k|bn|[ap]m|mph|ft|lbs?|p)"
    r"|[\w-]+\.(?:com|org|net|edu|gov|io|co\.uk)(?:/\S*)?|\S*[_\\=]\S*[_\\=]\S*"
)
_AFTER_ELISION = regex.compile(r"(?<=^(?:\w{1,2}|\w{1,3}(?i:ll))['’])(?=\p{L})")  # Damaged too, as in 1'eau.
_CUT_MARGIN = 4.0  # How far below its best reading as one word a spelling is still tried as several.
_ASCII_CASES = string.ascii_uppercase.encode(), string.ascii_lowercase.encode()
_INVISIBLE = regex.compile(r"\p{Cf}")
_LIGATURES = str.maketrans({letter: unicodedata.normalize("NFKC", letter) for letter in "ſﬀﬁﬂﬃﬄﬅﬆ"})


@dataclass
class Layout:
    slots: np.ndarray  # Ordered by source. Each sentence follows an empty slot, and one more ends the last.
    words: np.ndarray  # The slots of the text as it stands. Word i leaves node i * MAX_PIECES.
    spellings: list[Spelling]
    spelt: np.ndarray  # The SPELLING of each.
    pieces: range  # The spellings that stand in the text only as part of a word.
    caseless_share: float  # Of the characters, those in sentences whose letter case is lost or shouted.


class Words(NamedTuple):
    """A stretch's words as they stand, which is all that its layouts share."""

    slots: array  # Their fields, in a row.
    spellings: dict[Spelling, int]  # Each with its number.
    caseless_share: float


_Part = tuple[int, int, Spelling]  # Its start and end in its token.


def plain_letters(word: str) -> str:
    """The word without its typography: the long s, ligatures, combining accents, invisible characters."""
    if word.isascii():
        return word
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", word)).translate(_LIGATURES) or word


def is_caseless(sentence: str) -> bool:
    if sentence.islower():
        return True
    if sentence.isascii():
        letters = sentence.encode()
        capitals, small = (len(letters) - len(letters.translate(None, case)) for case in _ASCII_CASES)
    else:
        capitals, small = sum(map(str.isupper, sentence)), sum(map(str.islower, sentence))
    return capitals >= 8 and capitals > 6 * small


class SlotMaker:
    def __init__(self, lexicon: Lexicon, keep: Container[str], search: BeamSearch) -> None:
        """`keep` holds, case-folded, the words that must never change."""
        self._lexicon, self._keep, self._search = lexicon, keep, search
        self._elides = lexicon.language in ELIDING
        self._describe = partial(spelling_of, lexicon.alphabet, self._elides)
        self._spelling = lru_cache(2**13)(self._describe)  # For pieces and joins. Tokens have their own.
        self._parts = [lru_cache(2**15)(partial(self._parts_of, caseless)) for caseless in (False, True)]

    def words(self, text: str, sentences: Sequence[Sequence[Token]]) -> Words:
        index = {self._spelling("", FIXED): 0}
        fields: list[int] = []
        caseless_size = size = node = 0
        for number, sentence in enumerate(sentences):
            fields += node, (node := node + MAX_PIECES), 0, 0, 0, number, 0, 0
            line = text[sentence[0].start : sentence[-1].end] if sentence else ""
            caseless = self._lexicon.knows_case and is_caseless(line)
            size, caseless_size = size + len(line), caseless_size + caseless * len(line)
            token, parts_of = "", self._parts[caseless]
            for start, end in sentence:
                is_handle, token = token in {"@", "#"}, text[start:end]  # Some tokenisers cut off the sign.
                for first, last, key in self._fixed(token) if is_handle else parts_of(token):
                    spelling, source, node = index.setdefault(key, len(index)), node, node + MAX_PIECES
                    fields += source, node, spelling, start + first, start + last, number, first > 0, 0
        fields += node, node + MAX_PIECES, 0, 0, 0, len(sentences), 0, 0
        return Words(array("q", fields), index, caseless_size / max(size, 1))

    def lay_out(self, text: str, written: Words, is_scanned: bool, is_garbled: bool) -> Layout:
        words, index = np.frombuffer(written.slots, SLOT), written.spellings.copy()
        spellings = list(index)
        spelt = _spelt(spellings)
        others = self._pieces(words, spellings, spelt, self._cuts(spelt, is_scanned, is_garbled), index)
        pieces = range(len(spellings), len(index))
        if pieces:
            spellings = list(index)
            spelt = _spelt(spellings)
        others += self._joins(text, words, spellings, spelt, index, is_scanned)
        others += self._shouted(words, spellings, spelt, index)
        if len(index) > len(spellings):
            spellings = list(index)
            spelt = _spelt(spellings)
        slots = np.frombuffer(written.slots + array("q", others), SLOT)
        slots = slots.take(slots["source"].argsort(kind="stable"))
        return Layout(slots, words, spellings, spelt, pieces, written.caseless_share)

    def _fixed(self, token: str) -> tuple[_Part, ...]:
        return ((0, len(token), self._spelling(token[:MAX_LENGTH] or " ", FIXED)),)

    def _parts_of(self, caseless: bool, token: str) -> tuple[_Part, ...]:
        """The words that a lexicon knows apart. "Paris-based" has three."""
        if len(token) > 4 * MAX_LENGTH or self._is_protected(token):
            return self._fixed(token)
        parts, offset = [], 0
        divided = split_compound(token)
        if self._elides and not token.isalpha() and not self._lexicon.has(token):
            divided = [piece for part in divided for piece in _AFTER_ELISION.split(part)]
        for part in divided:
            spelling = plain_letters(part)
            if (part is not token and self._is_protected(part)) or not _can_repair(
                spelling, self._lexicon.alphabet
            ):
                key = self._describe(part, FIXED)
            else:
                key = (
                    self._describe(spelling.lower(), CASELESS) if caseless else self._describe(spelling, FREE)
                )
            parts.append((offset, offset + len(part), key))
            offset += len(part)
        return tuple(parts)

    def _is_protected(self, word: str) -> bool:
        return word.casefold() in self._keep or (not word.isalpha() and bool(_LEFT_ALONE.fullmatch(word)))

    def _cuts(self, spelt: np.ndarray, is_scanned: bool, is_garbled: bool) -> np.ndarray:
        tables = self._lexicon.tables
        cuts = find_cuts(tables, spelt, is_garbled)
        if is_scanned:
            is_rare = log_priors(tables, spelt) < RARE_LOG_PRIOR
            readings = self._search.readings(spelt["codes"], is_rare & (spelt["mode"] != FIXED))
            several, as_written = readings[:, -1], letter_log_chances(tables.letter_model, spelt)
            rival = np.maximum(readings["score"][:, :-1].max(axis=1), as_written)
            cuts = np.where(
                (several["score"] > rival - _CUT_MARGIN) & (several["cost"] > 0), several["cuts"], cuts
            )
        if self._elides:
            cut_at_lost_apostrophes(tables, spelt, cuts)
        return cuts

    def _pieces(
        self,
        words: np.ndarray,
        spellings: list[Spelling],
        spelt: np.ndarray,
        cuts: np.ndarray,
        index: dict[Spelling, int],
    ) -> list[int]:
        fields: list[int] = []
        for at in cuts[words["spelling"]].nonzero()[0].tolist():
            source, target, spelling, start, end, sentence, glued, _ = words.item(at)
            (word, mode, _), places = spellings[spelling], cuts.item(spelling)
            bounds = [0, *[place for place in range(len(word)) if places >> place & 1], len(word)]
            if mode == FIXED or len(word) != end - start or len(bounds) > MAX_PIECES:
                continue
            is_elided = self._elides and spelt["elision"][spelling] == bounds[1]
            for rank, (first, last) in enumerate(pairwise(bounds)):
                piece = word[first:last]
                may_change = piece[-1].isalpha() and not self._is_protected(piece)
                spacing = (0, LOST_SPACE) if rank else (glued, 0)
                if is_elided and rank < 2:
                    piece, spacing = (piece, (0, 0)) if rank else (f"{piece}'", (glued, LOST_APOSTROPHE))
                number = index.setdefault(self._spelling(piece, mode if may_change else FIXED), len(index))
                nodes = source + rank, target if last == len(word) else source + rank + 1
                fields += *nodes, number, start + first, start + last, sentence, *spacing
        return fields

    def _joins(
        self,
        text: str,
        words: np.ndarray,
        spellings: list[Spelling],
        spelt: np.ndarray,
        index: dict[Spelling, int],
        is_scanned: bool,
    ) -> list[int]:
        fields: list[int] = []
        for first, last, word in possible_joins(
            self._lexicon.tables, text, words, spellings, spelt, is_scanned
        ):
            if len(word) < MAX_LENGTH:
                slots = words[first : last + 1].tolist()
                (source, _, _, start, _, sentence, glued, _), (_, target, _, _, end, *_) = slots[0], slots[-1]
                mode = max({spellings[slot[2]][1] for slot in slots} - {FIXED})
                number = index.setdefault(self._spelling(word, mode), len(index))
                fields += source, target, number, start, end, sentence, glued, 0
        return fields

    def _shouted(
        self, words: np.ndarray, spellings: list[Spelling], spelt: np.ndarray, index: dict[Spelling, int]
    ) -> list[int]:
        """A second reading of words with many capitals, and of "u.s.", in which their case tells nothing.

        After a title, capitals mark a name.
        """
        fields: list[int] = []
        numbers = words["spelling"]
        for at in spelt["is_loud"][numbers].nonzero()[0].tolist():
            if not spelt["is_title"][numbers[at - 1]]:
                source, target, spelling, *place, _ = words.item(at)
                number = index.setdefault(
                    self._spelling(spellings[spelling][0].lower(), CASELESS), len(index)
                )
                fields += source, target, number, *place, SHOUT
        return fields


def _spelt(spellings: list[Spelling]) -> np.ndarray:
    return as_array([row for _, _, row in spellings], SPELLING)


def _can_repair(word: str, alphabet: Alphabet) -> bool:
    """Not if it is very long, holds a space, or is in another script."""
    if len(word) >= MAX_LENGTH or " " in word:
        return False
    return 3 * alphabet.codes(word).count(OTHER) <= len(word) and len(word.lower()) == len(word)
