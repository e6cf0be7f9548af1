"""Which neighbouring pieces of text may be one word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gritner.knowledge.alphabet import MAX_LENGTH, WIDTH
from gritner.knowledge.compiling import helper, kernel, leaf
from gritner.knowledge.lexicon_tables import EMPTY_KEY, Tables, extended_key, slot_of
from gritner.repairing.shortlist import FIXED, FREE
from gritner.repairing.spacing import log_prior
from gritner.repairing.spellings import Spelling

_COMMON_LOG_PRIOR, RARE_LOG_PRIOR, _UNKNOWN_LOG_PRIOR = -6, -12.5, -19
_MAX_RUN = 7
# The pieces have spaces between them; marks and a space; a hyphen and a space; or nothing.
_SPACED, _MARKED, _WRAPPED, _WRAPPED_IF_LINE_ENDS, _TOUCHING = range(5)

_PIECE = np.dtype(
    [
        ("spelling", "i8"),
        ("length", "i8"),
        ("prior", "f8"),
        ("is_free", "?"),
        ("is_small", "?"),
        ("is_hyphen", "?"),
        ("is_mark", "?"),
        ("is_apart", "?"),  # From the next.
        ("may_be_part", "?"),
        ("is_fragment", "?"),
        ("may_follow", "?"),
    ],
    align=True,
)
Join = tuple[int, int, str]  # The first and last piece, and the spelling that they make.


class _Text(NamedTuple):
    pieces: np.ndarray
    spelt: np.ndarray
    whole_words: np.ndarray  # A table of the hashes of its free spellings, letter case and all.
    joined: np.ndarray  # [WIDTH], to work in.
    joins: np.ndarray  # Rows of first, last and manner. Row 0 counts them.


def possible_joins(
    tables: Tables,
    text: str,
    words: np.ndarray,
    spellings: Sequence[Spelling],
    spelt: np.ndarray,
    is_scanned: bool,
) -> Iterator[Join]:
    """`words` are slots in a row, and `spelt` has a SPELLING for each of the text's `spellings`."""
    touching, numbers = set(), words["spelling"]
    for first, last, manner in _find(tables, words, spelt, is_scanned).tolist():
        pieces = [spellings[number][0] for number in numbers[first : last + 1].tolist()]
        if manner == _SPACED:
            yield first, last, " ".join(pieces)
        elif manner == _MARKED:
            yield first, last, f"{''.join(pieces[:-1])} {pieces[-1]}"
        elif manner == _TOUCHING:
            touching.add((first, last, "".join(pieces)))
        elif manner == _WRAPPED or "\n" in text[words["end"][first] : words["start"][last]]:
            yield first, last, pieces[0] + pieces[-1]
    yield from sorted(touching)


@kernel
def _find(tables: Tables, words: np.ndarray, spelt: np.ndarray, is_scanned: bool) -> np.ndarray:
    whole_words = np.zeros(2 * len(spelt) + 1, np.uint64)
    for one in spelt:
        if one.mode == FREE:
            key = _exact_key(one.codes, np.int64(one.length))
            whole_words[slot_of(whole_words, key)] = key
    joins = np.empty((6 * len(words) + 1, 3), np.int64)  # Each of six searches finds one a word at most.
    joins[0, 0] = 0
    text = _Text(_pieces(tables, words, spelt), spelt, whole_words, np.empty(WIDTH, np.uint8), joins)
    if is_scanned:
        _three_fragments(text)
        _across_marks(tables, text)
    _across_spaces(tables, text, is_scanned)
    _across_hyphens(tables, text)
    _touching(text, is_scanned)
    return joins[1 : joins[0, 0] + 1]


@helper
def _pieces(tables: Tables, words: np.ndarray, spelt: np.ndarray) -> np.ndarray:
    pieces = np.empty(len(words), _PIECE)
    for at in range(len(words)):
        word, piece, spelling = words[at], pieces[at], spelt[words[at].spelling]
        prior, length = log_prior(tables, spelling.codes, 0, np.int64(spelling.length)), word.end - word.start
        piece.spelling, piece.length, piece.prior = word.spelling, length, prior
        piece.is_free, piece.is_small = spelling.mode != FIXED, spelling.is_small
        piece.is_hyphen = spelling.is_hyphen
        piece.is_mark = spelling.mode == FIXED and length == 1 and spelling.has_marks
        piece.is_apart = at + 1 < len(words) and words[at + 1].start > word.end
        piece.may_be_part = prior < _COMMON_LOG_PRIOR or length == 1
        piece.is_fragment = prior < (
            -8 if length < 3 else RARE_LOG_PRIOR if length < 7 else _UNKNOWN_LOG_PRIOR
        )
        piece.may_follow = piece.may_be_part and (spelling.is_small or length < 3 or spelling.is_upper)
    return pieces


@leaf
def _exact_key(codes: np.ndarray, length: int) -> np.uint64:
    key = EMPTY_KEY
    for position in range(length):
        key = extended_key(key, codes[position])
    return key | np.uint64(1)


@leaf
def _add(joins: np.ndarray, first: int, last: int, manner: int) -> None:
    joins[0, 0] += 1
    row = joins[0, 0]
    joins[row, 0], joins[row, 1], joins[row, 2] = first, last, manner


@leaf
def _joined_prior(tables: Tables, text: _Text, first: int, last: int) -> float:
    """Of these two pieces as one word. It is higher if the text has that word whole elsewhere."""
    length = np.int64(0)
    for at in (first, last):
        spelling = text.spelt[text.pieces[at].spelling]
        for position in range(min(np.int64(spelling.length), MAX_LENGTH - length)):
            text.joined[length] = spelling.codes[position]
            length += 1
    is_in_text = text.whole_words[slot_of(text.whole_words, _exact_key(text.joined, length))] != 0
    return log_prior(tables, text.joined, 0, length) + 7 * is_in_text


@leaf
def _three_fragments(text: _Text) -> None:
    for at in range(len(text.pieces) - 2):
        first, inner, last = text.pieces[at], text.pieces[at + 1], text.pieces[at + 2]
        if (
            (first.is_free and first.is_apart and inner.is_apart and last.is_free and last.may_follow)
            and (inner.length < 4 and (inner.is_free or inner.length == 1) and not inner.is_hyphen)
            and np.int64(first.is_fragment) + inner.is_fragment + last.is_fragment > 1
        ):
            _add(text.joins, at, at + 2, _SPACED)


@leaf
def _across_marks(tables: Tables, text: _Text) -> None:
    """A hyphen at a line's end is often read as some other mark, or as two."""
    pieces = text.pieces
    for step in (2, 3):
        for at in range(len(pieces) - step):
            first, mark, last_mark, last = (
                pieces[at],
                pieces[at + 1],
                pieces[at + step - 1],
                pieces[at + step],
            )
            if (
                (first.is_free and last.is_free and last.is_small)
                and (mark.is_mark and last_mark.is_mark and last_mark.is_apart)
                and (step == 3 or not mark.is_hyphen)
                and _joined_prior(tables, text, at, at + step)
                > max(_UNKNOWN_LOG_PRIOR, first.prior + last.prior)
            ):
                _add(text.joins, at, at + step, _MARKED)


@leaf
def _across_spaces(tables: Tables, text: _Text, is_scanned: bool) -> None:
    for at in range(len(text.pieces) - 1):
        first, last = text.pieces[at], text.pieces[at + 1]
        if first.is_free and last.is_free and first.is_apart:
            prior = _joined_prior(tables, text, at, at + 1)
            # In a scan, fragments may be one damaged word, or one name that no list has.
            if (prior > _UNKNOWN_LOG_PRIOR and prior - 1 > first.prior + last.prior) or (
                is_scanned
                and first.may_be_part
                and last.may_follow
                and (first.is_fragment or last.is_fragment)
            ):
                _add(text.joins, at, at + 1, _SPACED)


@leaf
def _across_hyphens(tables: Tables, text: _Text) -> None:
    for at in range(len(text.pieces) - 2):
        first, hyphen, last = text.pieces[at], text.pieces[at + 1], text.pieces[at + 2]
        if hyphen.is_hyphen and first.is_free and last.is_free and not first.is_apart:
            is_known = _joined_prior(tables, text, at, at + 2) > _UNKNOWN_LOG_PRIOR
            if hyphen.is_apart:
                _add(text.joins, at, at + 2, _WRAPPED if is_known or last.is_small else _WRAPPED_IF_LINE_ENDS)
            elif is_known or (last.is_small and min(first.prior, last.prior) < RARE_LOG_PRIOR):
                _add(text.joins, at, at + 2, _TOUCHING)  # Left from a line's end.


@leaf
def _touching(text: _Text, is_scanned: bool) -> None:
    """OCR reads letters as marks, which then divide the word: "bow/ed"."""
    pieces, spelt, following = text.pieces, text.spelt, 0
    while following < len(pieces):
        first = last = following
        while pieces[last].spelling and pieces[last + 1].spelling and not pieces[last].is_apart:
            last += 1
        following = last + 1
        while first < last and spelt[pieces[first].spelling].is_ordinary_edge:
            first += 1
        while first < last and spelt[pieces[last].spelling].is_ordinary_edge:
            last -= 1
        if not 0 < last - first < _MAX_RUN:
            continue
        may_change, has_free, has_doubtful = True, False, False
        for at in range(first, last + 1):
            # A longer piece that is fixed is a number, an address or a word to keep.
            may_change &= pieces[at].is_free or spelt[pieces[at].spelling].length == 1
            has_free |= pieces[at].is_free
            has_doubtful |= _is_doubtful(text, at, is_scanned)
        if last == first + 1 and spelt[pieces[first].spelling].is_elided:
            may_change &= spelt[pieces[last].spelling].length > 2 and _is_doubtful(text, last, is_scanned)
        if may_change and has_free and has_doubtful:
            _add(text.joins, first, last, _TOUCHING)


@leaf
def _is_doubtful(text: _Text, at: int, is_scanned: bool) -> bool:
    piece = text.pieces[at]
    if is_scanned and text.spelt[piece.spelling].is_stray:
        return True
    if text.pieces[at - 1].is_hyphen or text.pieces[at + 1].is_hyphen:
        return piece.is_free and piece.prior < _UNKNOWN_LOG_PRIOR
    return piece.is_free and (piece.prior < RARE_LOG_PRIOR or piece.length < 3)
