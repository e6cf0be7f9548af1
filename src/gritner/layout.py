"""Where the layout of plain text parts names: at the ends of list items, headings and signature lines, and
between the cells of a table. Wrapped prose has no such breaks.

A small network judges each line end from the shapes of the lines around it, and never from their words,
so it serves any language that is written with spaces. `scripts/learn_layout.py` fits it.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

from gritner.document import Document

if TYPE_CHECKING:
    import numpy as np

WEIGHTS = Path(__file__).with_name("layout.json")
_REACH = 4  # How many lines on either side show the width at which the text was wrapped.
_CHUNK = 2000  # Lines judged at once, which bounds the memory.
_STOPS = ".!?…。"
_CLOSERS = "\"'”’»)]"
_DIVIDED_WORD = re.compile(r"[^\W\d][-‐\u00ad¬⸗]|[ ][¬⸗]")
_FIGURE = re.compile(r"[-+$€£(]?[\d.,]*\d[%)]?")
_BULLET = re.compile(r"\W{1,2}|\(?(?:\d{1,3}|[a-z])[.)]")
_WIDE_GAP = re.compile(r"(?<=\S)(?:[ \t]++\|[ \t]++|[ \t]{2,}+|\t)(?=\S)")


def breaks_of(document: Document) -> list[int]:
    """The document's own breaks, and those that its text shows.

    Pages were laid out by their reader, which saw the real lines. So was a text whose breaks begin with 0.
    """
    if document.pages or document.breaks[:1] == [0]:
        return document.breaks
    return sorted({*document.breaks, *breaks_in(document.text)})


def breaks_in(text: str) -> list[int]:
    """The offsets of the lines and cells that do not continue what stands before them."""
    lines = text.splitlines(keepends=True)
    if len(lines) < 2 and not _gaps(text):
        return []
    starts = [0, *accumulate(map(len, lines))]
    cells = chain(_cells(lines), _tables_of_figures(lines), ((number, 0) for number in fresh_lines(lines)))
    return sorted({starts[number] + column for number, column in cells} - {0})


def fresh_lines(lines: Sequence[str]) -> Iterator[int]:
    """The numbers of the lines that begin afresh, though no blank line stands above them."""
    for first in range(0, len(lines) - 1, _CHUNK):
        above = range(first, min(first + _CHUNK, len(lines) - 1))
        ends = [one for one in above if lines[one].strip() and lines[one + 1].strip()]
        if ends := [one for one in ends if not _DIVIDED_WORD.fullmatch(lines[one].rstrip()[-2:])]:
            hidden, hidden_bias, output, bias = _network()
            scores = (evidence(lines, ends) @ hidden + hidden_bias).clip(0) @ output + bias
            yield from (end + 1 for end, score in zip(ends, scores, strict=True) if score > 0)


@cache
def _network() -> list["np.ndarray"]:
    import numpy as np

    return [np.array(layer) for layer in json.loads(WEIGHTS.read_bytes())]


def evidence(lines: Sequence[str], ends: Sequence[int]) -> "np.ndarray":
    """A row for each of these line ends: two lines on either side, and whether the next word had room."""
    import numpy as np

    first = ends[0] - _REACH
    near = [lines[one] if 0 <= one < len(lines) else "" for one in range(first, ends[-1] + _REACH + 2)]
    shapes, at = np.array([_shape(line) for line in near], float), np.array(ends) - first
    lengths = np.array([len(line.rstrip()) for line in near], float)
    needed = lengths[at] + [1 + len(lines[end + 1].split(maxsplit=1)[0]) for end in ends]
    window = lengths[at[:, None] + np.arange(-_REACH, _REACH + 2)]
    ranked = np.sort(window)[:, ::-1]
    count = (ranked > 0).sum(1)
    widths = [
        ranked[:, 0],
        ranked[np.arange(len(at)), (count - 1) // 2],
        np.maximum(lengths[at], lengths[at + 1]),
        np.maximum(lengths[at], lengths[at - 1]),
    ]
    around = shapes[at[:, None] + np.arange(-_REACH, _REACH + 2), 1:4].sum(1) / count[:, None]
    ahead = shapes[at[:, None] + np.arange(1, _REACH + 2)]
    stops = ahead[..., -1] * ahead[..., 0].cumprod(1)  # Prose comes to a full stop, and a list does not.
    return np.column_stack(
        [
            *(shapes[at + step] for step in (-1, 0, 1, 2)),
            *(np.log(needed / width).clip(-1.5, 0.5) * 3 for width in widths),
            np.log(ranked[:, 0].clip(8, 200) / 40),
            (window > 0.85 * ranked[:, :1]).sum(1) / _REACH,
            around,
            stops.cumsum(1) > 0,
        ]
    )


def _shape(line: str) -> list[float]:
    words = line.split()
    if not words:
        return [0.0] * 25
    first, last = words[0], words[-1]
    mark = last.rstrip(_CLOSERS)[-1:] or last[-1]
    initials = "".join([word[0] for word in words])
    return [
        1,
        sum(map(str.islower, initials)) / len(words),
        sum(map(str.isupper, initials)) / len(words),
        sum(map(str.isdigit, initials)) / len(words),
        math.log(min(len(line.strip()), 200) / 30),
        math.log(min(len(words), 30) / 5),
        line[0].isspace(),
        line.isupper(),
        ". " in line.rstrip(),
        min(line.rstrip().count(", "), 3) / 2,
        ": " in line.rstrip(),
        "\t" in line.strip(),
        first[0].islower(),
        first[0].isupper(),
        first[0].isdigit(),
        len(words) > 1 and bool(_BULLET.fullmatch(first)),
        math.log(min(len(first), 12) / 4),
        last[0].islower(),
        last[0].isupper(),
        math.log(min(len(last), 12) / 4),
        mark.isalpha(),
        mark.isdigit(),
        mark in ",;",
        mark == ":",
        mark in _STOPS,
    ]


def _cells(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The line and column at which each cell but a row's first begins."""
    below = _gaps(lines[0]) if lines else []
    own: list[re.Match[str]] = []
    for number, line in enumerate(lines):
        above, own, below = own, below, _gaps(lines[number + 1]) if number + 1 < len(lines) else []
        if not own:
            continue
        beside = above + below
        starts, ends = {gap.start() for gap in beside}, {gap.end() for gap in beside}
        marks = {_mark(gap) for gap in beside}
        is_sentence = line.rstrip().rstrip(_CLOSERS).endswith(tuple(_STOPS))
        is_row = _line_up(own, above) or _line_up(own, below)
        for gap in own:
            if _mark(gap):
                parts = _mark(gap) in marks or not is_sentence
            elif len(gap[0]) > 3:
                parts = gap.start() in starts or gap.end() in ends or not is_sentence
            else:  # Justified prose has such gaps too, but they line up only by chance.
                parts = gap.end() in ends and is_row
            if parts:
                yield number, gap.end()


def _figures(line: str) -> int:
    """How many numbers follow a label at the end of a line."""
    if not line.rstrip().rstrip("%)")[-1:].isdigit():
        return 0
    words = line.split()
    return next((count for count, word in enumerate(reversed(words)) if not _FIGURE.fullmatch(word)), 0)


def _tables_of_figures(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    """A table that was copied out of a page has single spaces, but each row ends in as many numbers."""
    number = 0
    for figures, group in groupby(lines, _figures):
        rows = list(group)
        if figures > 1 and len(rows) > 2:
            for at, row in enumerate(rows, number):
                label, first, *_ = row.rsplit(maxsplit=figures)
                yield from ((at, 0), (at, row.index(first, len(label))))
        number += len(rows)


def _gaps(line: str) -> list[re.Match[str]]:
    return list(_WIDE_GAP.finditer(line)) if "  " in line or "\t" in line or " | " in line else []


def _mark(gap: re.Match[str]) -> str:
    return "|" if "|" in gap[0] else "\t" if "\t" in gap[0] else ""


def _line_up(own: list[re.Match[str]], other: list[re.Match[str]]) -> bool:
    """Whether two lines have the same columns, either exactly or with gaps too wide for prose."""
    return (
        [gap.end() for gap in own] == [gap.end() for gap in other]
        and len(own[0].string.split()) <= 3 * (len(own) + 1)
    ) or (len(own) == len(other) and any(len(gap[0]) > 3 for gap in own + other))
