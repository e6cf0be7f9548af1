"""How likely each edit is, for each kind of noise.

An edit turns a meant symbol into a seen one. A symbol is a character, nothing, or a pair of characters
that OCR confuses as one. Each kind's table is scaled to one edit a character, and a text's own rates
weigh the kinds.
"""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from gritner.knowledge.alphabet import (
    APOSTROPHE,
    CODES,
    FIRST_LOWER,
    FIRST_UPPER,
    MAX_LETTERS,
    NOTHING,
    OTHER,
    SPACE,
    WIDTH,
)
from gritner.knowledge.lexicon import Lexicon

KINDS = ("uniform", "keyboard", "spelling", "ocr", "spacing", "lowered", "raised")
SYMBOLS = 255
_SPECIAL = SYMBOLS - 1  # The row of the edits that depend on a neighbour, not on one character.
NO_EDIT = 0
SWAP, DOUBLE, UNDOUBLE, SHOUT = (_SPECIAL * SYMBOLS + column for column in range(4))
LOST_SPACE, ADDED_SPACE = SPACE * SYMBOLS + NOTHING, NOTHING * SYMBOLS + SPACE
LOST_APOSTROPHE = APOSTROPHE * SYMBOLS + NOTHING

# Alignments are chosen before the noise is known, as if every kind were present at these rates.
_SEARCH_RATES = np.array([0.15, 0.03, 0.03, 0.06, 0.01, 0.005, 0.01])
_KEYBOARDS = {
    "de": ("qwertzuiopü", "asdfghjklöä", "yxcvbnm"),
    "fr": ("azertyuiop", "qsdfghjklm", "wxcvbn"),
    "ru": ("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
}
_QWERTY = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SOUND_ALIKE = ("aeiouy", "ckq", "csz", "gj", "mn", "dt", "fv", "bp", "uw", "ie")
_SHARE_OF_SPACES, _SHARE_OF_DOUBLES, _SHARE_OF_CAPITALS = 0.18, 0.03, 0.06

Source = tuple[dict[str, Any], float]  # Counted confusions, and their weight.


class Costs(NamedTuple):
    edit: np.ndarray  # [meant symbol * SYMBOLS + seen symbol], as -log P
    pair_symbol: np.ndarray  # [code, code]: the symbol for these two characters, or 0


class EditTables(NamedTuple):
    chances: np.ndarray  # [edits, KINDS]
    log_chances: np.ndarray
    exposure: np.ndarray  # [symbols]
    is_accent: np.ndarray  # [edits]: whether it changes only an accent, or letter case.


class ErrorModel:
    def __init__(self, lexicon: Lexicon) -> None:
        self._alphabet = lexicon.alphabet
        learnt = json.loads(files("gritner.repairing").joinpath("ocr_confusions.json").read_bytes())
        scanned = json.loads(files("gritner.repairing").joinpath("scan_confusions.json").read_bytes())
        # Rendered print, real scans in any language, and real scans in this one count alike.
        sources = [(learnt, 1.0), *((one, 1 / len(scanned)) for one in scanned.values())]
        sources += [(scanned[lexicon.language], 1.0)] if lexicon.language in scanned else []
        self._pairs = self._commonest_pairs(sources)
        self.exposure = self._exposure(lexicon.letter_shares, learnt["occurrences"])
        self._letters = np.flatnonzero(lexicon.letter_shares[FIRST_LOWER:] > 3e-4) + FIRST_LOWER
        keyboard = self._keyboard(_KEYBOARDS.get(lexicon.language, _QWERTY))
        tables = [
            self._uniform(),
            keyboard,
            self._spelling(),
            self._ocr(sources),
            self._spacing(),
            *self._case(),
        ]
        self.chances = np.stack([table.ravel() for table in tables], axis=1).astype(np.float32) + 1e-7

        bare = np.arange(SYMBOLS) + 2**21  # Past every code point, so that pairs match nothing.
        for code, letter in enumerate(self._alphabet.letters, FIRST_LOWER):
            bare[[code, code + MAX_LETTERS]] = ord(unicodedata.normalize("NFD", letter)[0])
        is_accent = (bare[:, None] == bare).ravel()
        self.tables = EditTables(self.chances, np.log(self.chances), self.exposure, is_accent)

        pair_symbol = np.zeros((CODES, CODES), np.uint8)
        for (first, second), symbol in self._pairs.items():
            pair_symbol[first, second] = symbol
        self.costs = Costs(-np.log(self.chances @ _SEARCH_RATES).astype(np.float32), pair_symbol)

        edges, words, wrong = np.array(learnt["confidence"]).T
        right = words - wrong
        self._confidence_edges = edges[:-1]
        self._confidence_evidence = ((wrong + 1) / wrong.sum()) / ((right + 1) / right.sum())

    def evidence_of_error(self, confidence: np.ndarray) -> np.ndarray:
        """How much an OCR engine's confidence in each word raises the log odds of an error. NaN is silent."""
        known = ~np.isnan(confidence)
        evidence = np.zeros(len(confidence))
        if known.any():
            ratio = np.log(
                self._confidence_evidence[np.searchsorted(self._confidence_edges, confidence[known])]
            )
            # Engines scale confidence differently, so one that doubts most words is not taken at its word.
            evidence[known] = (ratio - max(np.median(ratio) + 1, 0)).clip(-3, 2.5)
        return evidence

    @property
    def symbol_texts(self) -> dict[int, str]:
        spellings = {code: (code,) for code in range(CODES)} | {
            symbol: pair for pair, symbol in self._pairs.items()
        }
        rows = np.array([(*codes, *[0] * (WIDTH - len(codes))) for codes in spellings.values()], np.uint8)
        return {
            symbol: text
            for symbol, text in zip(spellings, self._alphabet.decode(rows), strict=True)
            if "\ufffd" not in text or symbol == OTHER
        }

    def _commonest_pairs(self, sources: list[Source]) -> dict[tuple[int, ...], int]:
        uses: Counter[tuple[int, ...]] = Counter()
        for learnt, weight in sources:
            total = sum(count for _, _, count in learnt["edits"])
            for meant, seen, count in learnt["edits"]:
                if any(map(str.isalpha, meant)):
                    sides = (tuple(self._alphabet.codes(side)) for side in (meant, seen) if len(side) == 2)
                    uses.update(dict.fromkeys(sides, weight * count / total))
        return {pair: CODES + rank for rank, (pair, _) in enumerate(uses.most_common(_SPECIAL - CODES))}

    def _symbol(self, text: str) -> int | None:
        codes = self._alphabet.codes(text)
        return self._pairs.get(tuple(codes)) if len(codes) == 2 else codes[0] if codes else NOTHING

    def _exposure(self, shares: np.ndarray, occurrences: dict[str, int]) -> np.ndarray:
        """How often each meant symbol occurs, for each character of text."""
        exposure = np.full(SYMBOLS, 1e-3)
        for text, count in occurrences.items():
            if symbol := self._symbol(text):
                exposure[symbol] = count / occurrences[""]
        exposure[FIRST_LOWER:FIRST_UPPER] = 0.88 * shares[FIRST_LOWER:]
        exposure[FIRST_UPPER:CODES] = _SHARE_OF_CAPITALS * shares[FIRST_LOWER:]
        exposure[[NOTHING, _SPECIAL, SPACE]] = 1, 1, _SHARE_OF_SPACES
        return exposure

    def _codes(self, letters: Iterable[str]) -> list[int]:
        return [code for code in self._alphabet.codes("".join(letters)) if code >= FIRST_LOWER]

    def _table(self, lost: float, added: float, replaced: float, letters: np.ndarray) -> np.ndarray:
        """Characters are lost, or `letters` are added and swapped in, with no preference among them."""
        table = np.zeros((SYMBOLS, SYMBOLS))
        table[1:CODES, NOTHING] = lost
        table[NOTHING, letters] = added / len(letters)
        table[1:CODES, letters] = replaced / len(letters)
        table[SPACE] = 0
        # Either of two like letters may be the one that was lost or added.
        table.flat[[DOUBLE, UNDOUBLE]] = 2 * added / len(letters), 2 * lost
        return table

    def _uniform(self) -> np.ndarray:
        return self._table(1 / 3, 1 / 3, 1 / 3, np.concatenate([self._letters, self._letters + MAX_LETTERS]))

    def _keyboard(self, rows: tuple[str, ...]) -> np.ndarray:
        table = self._table(0.18, 0.14, 0.04, self._letters)
        keys = {
            key: (row, column + row / 2) for row, line in enumerate(rows) for column, key in enumerate(line)
        }
        for key, (row, column) in keys.items():
            near = [other for other, (y, x) in keys.items() if max(abs(y - row), abs(x - column)) <= 1]
            self._confuse(table, key, set(near) - {key}, 0.35)
        table[self._letters + MAX_LETTERS, self._letters] += 0.3  # The shift key, late or held too long.
        table[self._letters, self._letters + MAX_LETTERS] += 0.005
        table.flat[[SWAP, DOUBLE]] += 0.22, 0.06
        return table

    def _spelling(self) -> np.ndarray:
        table = self._table(0.2, 0.1, 0.12, self._letters)
        for group in _SOUND_ALIKE:
            for letter in group:
                self._confuse(table, letter, set(group) - {letter}, 0.3)
        quiet = self._codes("aeiouh")
        table[quiet, NOTHING] += 0.15
        table[NOTHING, quiet] += 0.015
        table[self._codes("e"), NOTHING] += 0.1
        table[NOTHING, self._codes("e")] += 0.04
        table.flat[[SWAP, DOUBLE, UNDOUBLE]] += 0.08, 0.05, 0.07 / _SHARE_OF_DOUBLES
        return table

    def _confuse(self, table: np.ndarray, letter: str, others: Iterable[str], chance: float) -> None:
        meant, seen = np.array(self._codes(letter), int), np.array(self._codes(others), int)
        for shift in (0, MAX_LETTERS):
            table[np.ix_(meant + shift, seen + shift)] += chance / max(len(seen), 1)

    def _ocr(self, sources: list[Source]) -> np.ndarray:
        table = self._table(0.02, 0.03, 0.06, np.arange(1, CODES))  # What no page showed.
        for learnt, weight in sources:
            occurrences = learnt["occurrences"]
            rate = sum(count for _, _, count in learnt["edits"]) / occurrences[""]
            share = 0.9 * weight / sum(weight for _, weight in sources)
            for meant, seen, count in learnt["edits"]:
                row, column = self._symbol(meant), self._symbol(seen)
                if row not in (None, OTHER) and column is not None:
                    table[row, column] += share * count / (occurrences[meant] + 50) / rate
        return table

    def _case(self) -> tuple[np.ndarray, np.ndarray]:
        lowered, raised = np.zeros((2, SYMBOLS, SYMBOLS))
        lowered[self._letters + MAX_LETTERS, self._letters] = 1 / _SHARE_OF_CAPITALS
        raised[self._letters, self._letters + MAX_LETTERS] = 1
        raised.flat[SHOUT], lowered.flat[SHOUT] = 0.3, 1
        return lowered, raised

    def _spacing(self) -> np.ndarray:
        table = np.zeros((SYMBOLS, SYMBOLS))
        table.flat[[LOST_SPACE, LOST_APOSTROPHE]], table.flat[ADDED_SPACE] = 0.5 / _SHARE_OF_SPACES, 0.5
        return table
