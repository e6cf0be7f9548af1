"""Dividing the lines of a PDF where a gutter or a table's column parts their words."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gritner.formats.pages.geometry import NARROW_GAP, Edges, cell_starts, enclosing, gap_size, on_one_line

_NEAR, _FAR = 6, 100  # Lines above and below in which a gutter is recognised, and then followed.
_ALIGNED = 0.3  # Points within which two edges are at one place.


class Word(NamedTuple):
    text: str
    edges: Edges


class Cell(NamedTuple):
    """A line, or the part of one between wide gaps."""

    words: Sequence[Word]
    edges: Edges

    @property
    def text(self) -> str:
        return " ".join([word.text for word in self.words])

    @property
    def height(self) -> float:
        _, top, _, bottom = self.words[len(self.words) // 2].edges
        return bottom - top


def _parts(words: Sequence[Word], starts: Sequence[int]) -> list[Sequence[Word]]:
    return [words[start:end] for start, end in pairwise([0, *starts, len(words)])]


def _measures(line: Sequence[Word]) -> tuple[list[Edges], int]:
    return [word.edges for word in line], sum([len(word.text) for word in line])


def _gaps(line: Sequence[Word]) -> list[float]:
    return [word.edges[0] - last.edges[2] for last, word in pairwise(line)]


def _gutters(lines: list[Sequence[Word]]) -> list[set[int]]:
    """For each line, the words that stand after a gutter.

    That may be no wider than a stretched space. But it is unlike the spaces beside it, it runs down the page,
    and three lines start at its edge.
    """
    starts: list[set[int]] = [set() for _ in lines]

    def channel(start: int, reach: int, left: float, right: float) -> Iterator[tuple[int, int]]:
        """The lines around one that leave this space clear, each with its first word beyond it."""
        up = range(start - 1, max(start - reach, 0) - 1, -1)
        for numbers in (up, range(start, min(start + reach + 1, len(lines)))):
            for number in numbers:
                at = bisect_left(lines[number], (left + right) / 2, key=lambda word: word.edges[0])
                if at and lines[number][at - 1].edges[2] > left:
                    break
                if at < len(lines[number]):
                    yield number, at

    for number, line in enumerate(lines):
        width, gaps = gap_size(*_measures(line), NARROW_GAP), [0, *_gaps(line), 0]
        for at in range(1, len(line)):
            is_space = min(abs(gaps[at] - gaps[at - 1]), abs(gaps[at] - gaps[at + 1])) < _ALIGNED
            if gaps[at] > width and not is_space and at not in starts[number]:
                edge = line[at].edges[0]
                near = (lines[row][word] for row, word in channel(number, _NEAR, edge - width, edge))
                if sum(abs(word.edges[0] - edge) < _ALIGNED for word in near) > 2:
                    for row, word in channel(number, _FAR, edge - width, edge):
                        starts[row].add(word)
    return [one - {0} for one in starts]


def _is_even(line: Sequence[Word]) -> bool:
    return len(line) > 1 and max(gaps := _gaps(line)) < 1.2 * min(gaps)


def _is_justified(part: Sequence[Word], others: list[Sequence[Word]]) -> bool:
    """However wide its spaces, they are all alike, and it ends where a line of prose near it does."""
    right = part[-1].edges[2]
    return _is_even(part) and any(
        len(one) > 2 and abs(one[-1].edges[2] - right) < _ALIGNED and one is not part and _is_even(one)
        for one in others
    )


def lines_of(words: Sequence[Word]) -> Iterator[list[Cell]]:
    """Each run of words that are drawn on one line, as its cells."""
    if not words:
        return
    lines = _parts(
        words, [at for at, (a, b) in enumerate(pairwise(words), 1) if not on_one_line(a.edges, b.edges)]
    )
    rows = [_parts(line, sorted(starts)) for line, starts in zip(lines, _gutters(lines), strict=True)]
    for number, row in enumerate(rows):
        near = [part for one in rows[max(number - 2, 0) : number + 3] for part in one[:20]]
        cells = []
        for part in row:
            starts = cell_starts(*_measures(part), is_exact=True)
            cells += _parts(part, starts) if starts and not _is_justified(part, near) else [part]
        yield [Cell(cell, enclosing([word.edges for word in cell])) for cell in cells]
