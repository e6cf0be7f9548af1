"""What compiled code needs to know about a spelling, worked out once."""

import numpy as np
import regex

from gritner.knowledge.alphabet import MAX_LENGTH, WIDTH, Alphabet
from gritner.repairing.shortlist import FIXED, FREE
from gritner.segment import BEFORE_VOWEL, ELIDED_WORD, ORDINARY_MARKS, TITLE

SPELLING = np.dtype(
    [
        ("codes", "u1", (WIDTH,)),
        ("mode", "u1"),
        ("length", "u1"),  # Of the codes.
        ("elision", "u1"),  # The place at which it may have lost an apostrophe, or 0.
        ("is_small", "?"),  # Its first letter.
        ("is_upper", "?"),
        ("is_loud", "?"),  # It has many capitals, or is like "u.s.".
        ("has_marks", "?"),
        ("has_space", "?"),
        ("is_hyphen", "?"),
        ("is_ordinary_edge", "?"),  # It is often stuck to a word.
        ("is_stray", "?"),
        ("is_elided", "?"),
        ("is_title", "?"),
    ]
)
Spelling = tuple[str, int, bytes]  # Its text, its mode and its SPELLING.

_HYPHENS = frozenset("-¬‐⸗")
_ORDINARY_EDGES = frozenset([*ORDINARY_MARKS, "'s", "’s", "--", "..."])
_STRAY = regex.compile(r"[\p{S}«»*\[\]{}\\]")
_SHOUTED = regex.compile(r"\p{Lu}{3}.|.\p{Lu}{3}|^\p{Ll}\.\p{Ll}\b")
_LOST_APOSTROPHE = regex.compile(rf"(?i:[cdjlmnst]|(?:jus|lors|puis)?qu){BEFORE_VOWEL}")
_NO_MARKS = bytes(7)


def spelling_of(alphabet: Alphabet, elides: bool, word: str, mode: int) -> Spelling:
    codes, is_plain = alphabet.codes(word[:MAX_LENGTH]), word.isalnum()
    elided = _LOST_APOSTROPHE.match(word) if elides else None
    is_loud = mode == FREE and not (is_plain and word[1:].islower()) and bool(_SHOUTED.search(word))
    shape = mode, len(codes), elided.end() if elided else 0, word[:1].islower(), word.isupper(), is_loud
    return (
        word,
        mode,
        codes.ljust(WIDTH, b"\0") + bytes(shape) + (_NO_MARKS if is_plain else _marks(word, mode)),
    )


def _marks(word: str, mode: int) -> bytes:
    return bytes(
        (
            True,
            " " in word[:MAX_LENGTH],
            word in _HYPHENS,
            word in _ORDINARY_EDGES,
            len(word) == 1 and bool(_STRAY.match(word)),
            word.endswith(("'", "’")) and bool(ELIDED_WORD.fullmatch(word)),
            mode == FIXED and word.endswith(".") and bool(TITLE.fullmatch(word)),
        )
    )
