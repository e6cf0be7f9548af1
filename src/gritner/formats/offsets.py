"""Offsets as other tools save them. Those that run in a browser may count UTF-16 units."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from gritner.errors import option
from gritner.formats.fields import RecordError, text_of

_WIDE = re.compile("[\U00010000-\U0010ffff]")


@lru_cache(maxsize=1)
def from_utf16(text: str) -> Callable[[int], int]:
    """A function from this text's offsets in UTF-16 units to those in code points."""
    ends = [match.end() + before + 1 for before, match in enumerate(_WIDE.finditer(text))]
    return lambda units: units - bisect_right(ends, units)


def whole_offsets(start: Any, end: Any) -> tuple[int, int]:
    start, end = _whole(start), _whole(end)
    if not (type(start) is int and type(end) is int and 0 <= start < end):
        raise RecordError(f"a span needs whole-number offsets with start < end, not {start!r} and {end!r}")
    return start, end


def _whole(offset: Any) -> Any:
    """Tables that pass through a spreadsheet or a data frame have 7.0 or "7" for 7."""
    is_whole = isinstance(offset, float | str) and re.fullmatch(r"[0-9]{1,12}(\.0)?", str(offset))
    return int(float(offset)) if is_whole else offset


def checked_offsets(text: str, start: Any, end: Any, quoted: Any = None) -> tuple[int, int]:
    """A span's offsets in code points. Its quoted text, if any, shows whether they count UTF-16 units."""
    start, end = whole_offsets(start, end)
    if end <= len(text) and (quoted is None or text[start:end].split() == text_of(quoted).split()):
        return start, end
    if quoted is None:
        raise RecordError(f"the span {start}-{end} ends after the text, which has {len(text)} characters")
    first, last = map(from_utf16(text), (start, end))
    if first == last or last > len(text) or text[first:last].split() != text_of(quoted).split():
        raise RecordError(
            f"the span {start}-{end} should be {quoted[:60]!r} but the text has {text[start:end][:60]!r}; "
            "was the text edited after labelling? "
            f"If a language model gave the offsets, use {option('from_', 'llm')}"
        )
    return first, last


def _misfit(text: str, start: int, end: int) -> float:
    """How badly a span sits on the words: an edge inside a word is worse than a caught space or mark."""
    if not start < end <= len(text):
        return float("inf")
    cuts = sum(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in (start, end))
    return 3 * cuts + sum(text[at].isspace() + (not text[at].isalnum()) for at in (start, end - 1)) / 2


def utf16_evidence(text: str, spans: Iterable[tuple[int, int]]) -> float | None:
    """For spans that quote nothing: above 0 if they fit better as UTF-16 units, and None if it is all one."""
    moved = from_utf16(text)
    doubtful = [(start, end) for start, end in spans if moved(end) != end]
    as_points = sum(_misfit(text, start, end) for start, end in doubtful)
    as_units = sum(_misfit(text, moved(start), moved(end)) for start, end in doubtful)
    return None if not doubtful else 0 if as_points == as_units else as_points - as_units
