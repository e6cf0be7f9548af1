"""Rectangles on a page, measured from its top left corner."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

Edges = tuple[float, float, float, float]  # Left, top, right, bottom.
Size = tuple[float, float]  # Width and height.

# No space between words is wider than the first gap, even in justified type, and no plain space is wider
# than the second. Each is given in heights of a line and in widths of a character, and the larger counts.
_CELL_GAP, NARROW_GAP = (2.5, 4.0), (0.6, 1.4)
_UNEVEN = 2.5  # A line's spaces are stretched alike, so a gap this many times the usual one is no space.


def enclosing(boxes: Iterable[Edges]) -> Edges:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def turned_size(size: Size, quarters: int) -> Size:
    return (size[1], size[0]) if quarters % 2 else size


def turned(edges: Edges, size: Size, quarters: int) -> Edges:
    """Where a rectangle lies once its page, of this size, is turned clockwise."""
    width, height = size
    for _ in range(quarters % 4):
        edges = height - edges[3], edges[0], height - edges[1], edges[2]
        width, height = height, width
    return edges


def tilted(edges: Edges, size: Size, degrees: float, new_size: Size) -> Edges:
    """The rectangle around one whose page is turned clockwise about its middle, and given a new size."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners = [(x - size[0] / 2, y - size[1] / 2) for x in edges[::2] for y in edges[1::2]]
    xs = [x * cosine - y * sine + new_size[0] / 2 for x, y in corners]
    ys = [x * sine + y * cosine + new_size[1] / 2 for x, y in corners]
    return min(xs), min(ys), max(xs), max(ys)


def on_one_line(one: Edges, other: Edges) -> bool:
    return min(one[3], other[3]) - max(one[1], other[1]) >= min(one[3] - one[1], other[3] - other[1]) / 2


def one_above_other(one: Edges, other: Edges) -> bool:
    """Whether they share some of the page's width."""
    return one[0] < other[2] and other[0] < one[2]


def gap_size(words: Sequence[Edges], characters: int, gap: tuple[float, float]) -> float:
    height = max([word[3] - word[1] for word in words])
    return max(gap[0] * height, gap[1] * sum([word[2] - word[0] for word in words]) / characters)


def cell_starts(words: Sequence[Edges], characters: int, is_exact: bool) -> list[int]:
    """Which words of a line, of so many characters in all, stand too far from the last to belong with it.

    An OCR engine's boxes are not exact: they hug the ink, and leave out what it could not read.
    """
    gaps = [max(word[0] - last[2], last[0] - word[2]) for last, word in pairwise(words)]
    if not gaps or not 0 < (narrow := gap_size(words, characters, NARROW_GAP)) < max(gaps):
        return []
    limit = gap_size(words, characters, _CELL_GAP)
    if is_exact and len(gaps) > 1:
        limit = min(limit, max(narrow, _UNEVEN * sorted(gaps)[len(gaps) // 4]))
    starts = [at for at, gap in enumerate(gaps, 1) if gap > limit]
    if is_exact and starts:  # A table's row, then, and a run of so few words is not justified prose.
        runs = [
            range(first + 1, last) for first, last in pairwise([0, *starts, len(words)]) if last - first < 5
        ]
        starts += [at for run in runs for at in run if gaps[at - 1] > narrow]
    return sorted(starts)
