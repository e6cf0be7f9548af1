"""One byte for each character of a language, so that compiled code can work on words."""

import string
import unicodedata
from codecs import charmap_decode
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

WIDTH = 32  # Words are rows of this many codes, padded with NOTHING.
MAX_LENGTH = WIDTH - 2

NOTHING, OTHER, FIRST_DIGIT, FIRST_MARK = 0, 1, 2, 12
_NOT_LETTERS = "\0\ufffd" + string.digits + string.punctuation + " “”–"
FIRST_LOWER = len(_NOT_LETTERS)
MAX_LETTERS = 56
FIRST_UPPER = FIRST_LOWER + MAX_LETTERS  # A capital's code is its small letter's plus MAX_LETTERS.
CODES = FIRST_UPPER + MAX_LETTERS
SPACE, FULL_STOP, APOSTROPHE = map(_NOT_LETTERS.index, " .'")


class _Codes(dict[int, int]):
    def __missing__(self, _: int) -> int:
        return OTHER


class Alphabet:
    def __init__(self, letters: str) -> None:
        """`letters` are small letters, commonest first."""
        self.letters = letters
        capitals = "".join(letter.upper() if len(letter.upper()) == 1 else letter for letter in letters)
        characters = (
            _NOT_LETTERS + letters.ljust(MAX_LETTERS, "\ufffd") + capitals.ljust(MAX_LETTERS, "\ufffd")
        )
        self._characters = characters
        self._codes = _Codes({ord(character): code for code, character in reversed([*enumerate(characters)])})
        self._codes[ord("’")] = self._codes[ord("'")]
        self._codes[0] = OTHER
        self._ascii_codes = bytes(self._codes[point] for point in range(256))

    @classmethod
    def of(cls, words: Iterable[str]) -> "Alphabet":
        """The commonest letters of the script that most of these words are in."""
        ranked = [letter for letter, _ in Counter("".join(words)).most_common() if letter.isalpha()]
        script = unicodedata.name(ranked[0]).split()[0]
        return cls("".join(c for c in ranked if unicodedata.name(c, "").startswith(script))[:MAX_LETTERS])

    def codes(self, text: str) -> bytes:
        if text.isascii():
            return text.encode().translate(self._ascii_codes)
        return text.translate(self._codes).encode("latin-1")

    def text(self, codes: bytes) -> str:
        return charmap_decode(codes, "strict", self._characters)[0]

    def encode(self, words: Sequence[str]) -> np.ndarray:
        """[words, WIDTH]. Words past MAX_LENGTH are cut."""
        rows = np.array([self.codes(word[:MAX_LENGTH]) for word in words], dtype=f"S{WIDTH}")
        return rows.view(np.uint8).reshape(-1, WIDTH)

    def decode(self, rows: np.ndarray) -> list[str]:
        words = np.ascontiguousarray(rows).view(f"S{WIDTH}").ravel().tolist()
        return [self.text(word) for word in words]
