"""Which neighbouring pieces of text may be one word."""

from collections.abc import Container, Iterator, Sequence

import numpy as np
import regex

from gritner.knowledge.lexicon import Lexicon
from gritner.repairing.shortlist import FIXED, FREE
from gritner.repairing.spacing import log_priors
from gritner.segment import ELIDED, ORDINARY_MARKS

_HYPHENS = frozenset("-¬‐⸗")
_ORDINARY_EDGES = frozenset([*ORDINARY_MARKS, "'s", "’s", "--", "..."])
_COMMON_LOG_PRIOR, RARE_LOG_PRIOR, _UNKNOWN_LOG_PRIOR = -6, -12.5, -19
_STRAY = regex.compile(r"[\p{S}«»*\[\]{}\\]")
_MAX_RUN = 7

Join = tuple[int, int, str]  # The first and last piece, and the spelling that they make.


def possible_joins(
    lexicon: Lexicon,
    text: str,
    words: np.ndarray,
    spelt: Sequence[tuple[str, int]],
    priors: np.ndarray,
    in_text: Container[tuple[str, int]],
    is_scanned: bool,
) -> Iterator[Join]:
    """`words` are slots in a row, `spelt` their spellings and modes, and `priors` their log priors."""
    spellings = [word for word, _ in spelt]
    is_free = np.array([mode != FIXED for _, mode in spelt])
    is_hyphen = np.array([word in _HYPHENS for word in spellings])
    is_small = np.array([word[:1].islower() for word in spellings])
    is_rare, length = priors < RARE_LOG_PRIOR, words["end"] - words["start"]
    apart = words["start"][1:] > words["end"][:-1]

    is_mark = ~is_free & (length == 1) & np.array([not word.isalnum() for word in spellings])

    def log_priors_joined(firsts: np.ndarray, step: int) -> np.ndarray:
        joined = [spellings[first] + spellings[first + step] for first in firsts.tolist()]
        gain = log_priors(lexicon.tables, lexicon.alphabet.encode(joined))
        gain[[(word, FREE) in in_text for word in joined]] += 7  # The text has it whole elsewhere.
        return gain

    spaced = np.flatnonzero(is_free[:-1] & is_free[1:] & apart)
    gain = log_priors_joined(spaced, 1)
    worthwhile = (gain > _UNKNOWN_LOG_PRIOR) & (gain - 1 > priors[spaced] + priors[spaced + 1])
    if is_scanned:  # Fragments may be one damaged word, or one name that no list has.
        is_piece = (priors < _COMMON_LOG_PRIOR) | (length == 1)
        is_fragment = (
            (is_rare & (length < 7)) | (priors < _UNKNOWN_LOG_PRIOR) | ((length < 3) & (priors < -8))
        )
        may_follow = is_piece & (is_small | (length < 3) | np.array([word.isupper() for word in spellings]))
        worthwhile |= (is_piece[:-1] & may_follow[1:] & (is_fragment[:-1] | is_fragment[1:]))[spaced]
        is_inside = is_free[:-2] & is_free[2:] & apart[:-1] & apart[1:] & (length[1:-1] < 4) & may_follow[2:]
        is_inside &= (is_free | (length == 1))[1:-1] & (
            is_fragment[:-2] * 1 + is_fragment[1:-1] + is_fragment[2:] > 1
        )
        for first in np.flatnonzero(is_inside & (words["spelling"][1:-1] > 0) & ~is_hyphen[1:-1]).tolist():
            yield first, first + 2, " ".join(spellings[first : first + 3])
        for step in (2, 3):  # A hyphen at a line's end is often read as some other mark, or as two.
            inner = is_mark[1 : 1 - step] & is_mark[step - 1 : -1] & (~is_hyphen[1 : 1 - step] | (step == 3))
            firsts = np.flatnonzero(is_free[:-step] & inner & (is_free & is_small)[step:] & apart[step - 1 :])
            gain = log_priors_joined(firsts, step)
            is_broken = (gain > _UNKNOWN_LOG_PRIOR) & (gain > priors[firsts] + priors[firsts + step])
            for first in firsts[is_broken].tolist():
                yield (
                    first,
                    first + step,
                    f"{''.join(spellings[first : first + step])} {spellings[first + step]}",
                )
    for first in spaced[worthwhile].tolist():
        yield first, first + 1, " ".join(spellings[first : first + 2])

    hyphenated = np.flatnonzero(is_free[:-2] & is_hyphen[1:-1] & is_free[2:] & ~apart[:-1])
    is_word = log_priors_joined(hyphenated, 2) > _UNKNOWN_LOG_PRIOR
    touching = set()
    for first, is_known in zip(hyphenated.tolist(), is_word.tolist(), strict=True):
        last = first + 2
        if apart[first + 1]:
            if is_known or is_small[last] or "\n" in text[words["end"][first] : words["start"][last]]:
                yield first, last, spellings[first] + spellings[last]
        elif is_known or (is_small[last] and (is_rare[first] or is_rare[last])):  # Left from a line's end.
            touching.add((first, last, "".join(spellings[first : last + 1])))

    by_hyphen = np.roll(is_hyphen, 1) | np.roll(is_hyphen, -1)
    is_doubtful = is_free & np.where(by_hyphen, priors < _UNKNOWN_LOG_PRIOR, is_rare | (length < 3))
    if is_scanned:
        is_doubtful |= np.array([_STRAY.fullmatch(word) is not None for word in spellings])
    has_text = words["spelling"] > 0
    touches = np.concatenate([[False], ~apart & has_text[1:] & has_text[:-1], [False]])
    touching.update(_touching(np.flatnonzero(np.diff(touches)).reshape(-1, 2).tolist(), spelt, is_doubtful))
    yield from sorted(touching)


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
        may_change &= any(mode != FIXED for _, mode in pieces)
        if len(pieces) == 2 and regex.fullmatch(ELIDED, pieces[0][0]):
            may_change &= len(pieces[1][0]) > 2 and is_doubtful[last]
        if 1 < len(pieces) <= _MAX_RUN and may_change and is_doubtful[first : last + 1].any():
            yield first, last, "".join(word for word, _ in pieces)
