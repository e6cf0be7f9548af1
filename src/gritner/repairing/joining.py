"""Which neighbouring pieces of text may be one word."""

from collections.abc import Container, Iterator, Sequence

import numpy as np

from gritner.knowledge.lexicon import Lexicon
from gritner.repairing.shortlist import FIXED, FREE
from gritner.repairing.spacing import log_priors
from gritner.segment import ORDINARY_MARKS

_HYPHENS = frozenset("-¬‐⸗")
_ORDINARY_EDGES = frozenset([*ORDINARY_MARKS, "'s", "’s", "--", "..."])
_RARE_LOG_PRIOR, _UNKNOWN_LOG_PRIOR = -12.5, -19
_MAX_RUN = 5

Join = tuple[int, int, str]  # The first and last piece, and the spelling that they make.


def possible_joins(
    lexicon: Lexicon,
    text: str,
    words: np.ndarray,
    spelt: Sequence[tuple[str, int]],
    priors: np.ndarray,
    in_text: Container[tuple[str, int]],
) -> Iterator[Join]:
    """`words` are slots in a row, `spelt` their spellings and modes, and `priors` their log priors."""
    is_free = np.array([mode != FIXED for _, mode in spelt])
    is_hyphen = np.array([word in _HYPHENS for word, _ in spelt])
    is_word = words["spelling"] > 0
    apart = words["start"][1:] > words["end"][:-1]
    spaced = np.flatnonzero(is_free[:-1] & is_free[1:] & apart)
    broken = np.flatnonzero(is_free[:-2] & is_hyphen[1:-1] & is_free[2:] & ~apart[:-1] & apart[1:])
    firsts, lasts = np.concatenate([spaced, broken]), np.concatenate([spaced + 1, broken + 2])
    joined = [spelt[a][0] + spelt[b][0] for a, b in zip(firsts.tolist(), lasts.tolist(), strict=True)]
    gain = log_priors(lexicon.tables, lexicon.alphabet.encode(joined))
    gain[[(word, FREE) in in_text for word in joined]] += 7  # The text has it whole elsewhere.
    worthwhile = (gain > _UNKNOWN_LOG_PRIOR) & (gain - 4 > priors[firsts] + priors[lasts])
    for pair in np.flatnonzero(worthwhile[: len(spaced)]).tolist():
        yield firsts[pair], lasts[pair], f"{spelt[firsts[pair]][0]} {spelt[lasts[pair]][0]}"
    for pair in range(len(spaced), len(joined)):
        first, last = firsts[pair], lasts[pair]
        if worthwhile[pair] or "\n" in text[words["end"][first] : words["start"][last]]:
            yield first, last, joined[pair]

    by_hyphen = np.roll(is_hyphen, 1) | np.roll(is_hyphen, -1)
    is_odd = (priors < _RARE_LOG_PRIOR) | (words["end"] - words["start"] < 3)
    is_doubtful = is_free & np.where(by_hyphen, priors < _UNKNOWN_LOG_PRIOR, is_odd)
    touches = np.concatenate([[False], ~apart & is_word[1:] & is_word[:-1], [False]])
    yield from _touching(np.flatnonzero(np.diff(touches)).reshape(-1, 2).tolist(), spelt, is_doubtful)


def _touching(
    runs: list[list[int]], spelt: Sequence[tuple[str, int]], is_doubtful: np.ndarray
) -> Iterator[Join]:
    """OCR reads letters as marks, which then divide the word: "bow/ed"."""
    for first, last in runs:
        while first < last and spelt[first][0] in _ORDINARY_EDGES:
            first += 1
        while first < last and spelt[last][0] in _ORDINARY_EDGES:
            last -= 1
        pieces = spelt[first : last + 1]
        # A longer piece that is fixed is a number, an address or a word to keep.
        may_change = all(mode != FIXED or len(word) == 1 for word, mode in pieces)
        if 1 < len(pieces) <= _MAX_RUN and may_change and is_doubtful[first : last + 1].any():
            yield first, last, "".join(word for word, _ in pieces)
