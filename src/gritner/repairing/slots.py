"""Laying a stretch of text out as slots: its words, and other ways to divide it into words."""

import unicodedata
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from gritner.document import Token
from gritner.knowledge.alphabet import MAX_LENGTH, OTHER, SPACE, Alphabet
from gritner.knowledge.builtin import ELIDING
from gritner.knowledge.lexicon import Lexicon
from gritner.repairing.beam_search import BeamSearch
from gritner.repairing.error_model import LOST_APOSTROPHE, LOST_SPACE, SHOUT
from gritner.repairing.joining import RARE_LOG_PRIOR, possible_joins
from gritner.repairing.shortlist import CASELESS, FIXED, FREE
from gritner.repairing.spacing import MAX_PIECES, find_cuts, log_priors
from gritner.repairing.unknown import letter_log_chances
from gritner.segment import BEFORE_VOWEL, TITLE, VERBATIM, split_compound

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
_SHOUTED = regex.compile(r"\p{Lu}{3}.|.\p{Lu}{3}|^\p{Ll}\.\p{Ll}\b")
_AFTER_ELISION = regex.compile(r"(?<=^(?:\w{1,2}|\w{1,3}(?i:ll))['’])(?=\p{L})")  # Damaged too, as in 1'eau.
_LOST_APOSTROPHE = regex.compile(rf"(?i:[cdjlmnst]|(?:jus|lors|puis)?qu){BEFORE_VOWEL}")
_CUT_MARGIN = 4.0  # How far below its best reading as one word a spelling is still tried as several.
_INVISIBLE = regex.compile(r"\p{Cf}")
_LIGATURES = str.maketrans({letter: unicodedata.normalize("NFKC", letter) for letter in "ſﬀﬁﬂﬃﬄﬅﬆ"})


@dataclass
class Layout:
    slots: np.ndarray  # Ordered by source. Each sentence follows an empty slot, and one more ends the last.
    words: np.ndarray  # The slots of the text as it stands. Word i leaves node i * MAX_PIECES.
    spellings: list[str]
    modes: np.ndarray  # [spellings]
    codes: np.ndarray  # [spellings, WIDTH]
    pieces: slice  # The spellings that stand in the text only as part of a word.
    caseless_share: float  # Of the characters, those in sentences whose letter case is lost or shouted.

    def join_kinds(self, spaced: int, touching: int, wrapped: int) -> np.ndarray:
        """For each slot, which of these it would be as a join."""
        first, stop = self.slots["source"] // MAX_PIECES, self.slots["target"] // MAX_PIECES
        gaps = np.cumsum(np.append(False, self.words["start"][1:] > self.words["end"][:-1]))
        has_space = (self.codes == SPACE).any(axis=1)[self.slots["spelling"]]
        return np.select([has_space, gaps[stop - 1] > gaps[first]], [spaced, wrapped], touching)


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
    def __init__(self, lexicon: Lexicon, keep: Container[str], search: BeamSearch) -> None:
        """`keep` holds, case-folded, the words that must never change."""
        self._lexicon, self._keep, self._search = lexicon, keep, search
        self._parts = lru_cache(2**15)(self._uncached_parts)

    def lay_out(
        self, text: str, sentences: Sequence[Sequence[Token]], is_scanned: bool, is_garbled: bool
    ) -> Layout:
        index: dict[tuple[str, int], int] = {("", FIXED): 0}
        rows: list[tuple[int, ...]] = []
        caseless_size = size = 0
        for number, sentence in enumerate(sentences):
            rows.append((0, 0, 0, 0, 0, number, 0, 0))
            line = text[sentence[0].start : sentence[-1].end] if sentence else ""
            caseless = self._lexicon.knows_case and is_caseless(line)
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
        cuts = find_cuts(self._lexicon.tables, codes, is_garbled)
        if is_scanned:
            is_rare = log_priors(self._lexicon.tables, codes) < RARE_LOG_PRIOR
            readings = self._search.readings(codes, is_rare & np.array([mode != FIXED for _, mode in keys]))
            several, as_written = (
                readings[:, -1],
                letter_log_chances(self._lexicon.tables.letter_model, codes),
            )
            rival = np.maximum(readings["score"][:, :-1].max(axis=1), as_written)
            cuts = np.where(
                (several["score"] > rival - _CUT_MARGIN) & (several["cost"] > 0), several["cuts"], cuts
            )
        if self._lexicon.language in ELIDING:
            self._cut_at_lost_apostrophes(keys, codes, cuts)
        others = self._pieces(words, keys, cuts, index)
        pieces = slice(len(keys), len(index))
        others += self._joins(text, words, keys, codes, index, is_scanned)
        slots = np.concatenate([words, np.array(others, SLOT), _shouted(words, keys, index)])
        spellings, modes = zip(*index, strict=True)
        return Layout(
            slots[np.argsort(slots["source"], kind="stable")],
            words,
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
        divided = split_compound(token)
        if self._lexicon.language in ELIDING and not token.isalpha() and not self._lexicon.has(token):
            divided = [piece for part in divided for piece in _AFTER_ELISION.split(part)]
        for part in divided:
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

    def _cut_at_lost_apostrophes(
        self, keys: list[tuple[str, int]], codes: np.ndarray, cuts: np.ndarray
    ) -> None:
        found = {at: one.end() for at, (word, _) in enumerate(keys) if (one := _LOST_APOSTROPHE.match(word))}
        places, ends = np.array(list(found), int), np.array(list(found.values()), int)
        rests = self._lexicon.alphabet.encode([keys[at][0][end:] for at, end in found.items()])
        whole, rest = (log_priors(self._lexicon.tables, one) for one in (codes[places], rests))
        is_likely = (rest > whole + 1) & (rest > -18)
        cuts[places[is_likely]] = 1 << ends[is_likely]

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
            elided = _LOST_APOSTROPHE.match(word) if self._lexicon.language in ELIDING else None
            is_elided = elided is not None and elided.end() == bounds[1]
            for rank, (first, last) in enumerate(pairwise(bounds)):
                piece = word[first:last]
                may_change = piece[-1].isalpha() and not self._is_protected(piece)
                spacing = (0, LOST_SPACE) if rank else (glued, 0)
                if is_elided and rank < 2:
                    piece, spacing = (piece, (0, 0)) if rank else (f"{piece}'", (glued, LOST_APOSTROPHE))
                piece_index = index.setdefault((piece, mode if may_change else FIXED), len(index))
                nodes = source + rank, target if last == len(word) else source + rank + 1
                rows.append((*nodes, piece_index, start + first, start + last, sentence, *spacing))
        return rows

    def _joins(
        self,
        text: str,
        words: np.ndarray,
        keys: list[tuple[str, int]],
        codes: np.ndarray,
        index: dict[tuple[str, int], int],
        is_scanned: bool,
    ) -> list[tuple[int, ...]]:
        spelt = [keys[spelling] for spelling in words["spelling"].tolist()]
        priors = log_priors(self._lexicon.tables, codes)[words["spelling"]]
        rows: list[tuple[int, ...]] = []
        for first, last, word in possible_joins(self._lexicon, text, words, spelt, priors, index, is_scanned):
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
    """A second reading of words with many capitals, and of "u.s.", in which their case tells nothing.

    After a title, capitals mark a name.
    """
    is_loud = np.array([mode == FREE and bool(_SHOUTED.search(word)) for word, mode in keys])
    is_title = np.array([mode == FIXED and bool(TITLE.fullmatch(word)) for word, mode in keys])
    slots = words[is_loud[words["spelling"]] & ~np.roll(is_title[words["spelling"]], 1)]
    quiet = [(keys[spelling][0].lower(), CASELESS) for spelling in slots["spelling"].tolist()]
    slots["spelling"], slots["edit"] = [index.setdefault(key, len(index)) for key in quiet], SHOUT
    return slots


def _can_repair(word: str, alphabet: Alphabet) -> bool:
    """Not if it is very long, holds a space, or is in another script."""
    if len(word) >= MAX_LENGTH or " " in word:
        return False
    return 3 * alphabet.codes(word).count(OTHER) <= len(word) and len(word.lower()) == len(word)
