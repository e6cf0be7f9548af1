"""From a PDF's words, in the order in which they are drawn, to paragraphs in the order of reading.

Lines that are drawn one below the other stay together. These blocks are then ordered by cutting the page
along its white space: columns of prose are read one after the other, and a table row by row.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from gritner.formats.pages.cells import Cell, Word, lines_of
from gritner.formats.pages.geometry import Edges, enclosing, on_one_line, one_above_other
from gritner.layout import fresh_lines

# Distances, in heights of a line.
_LEADING = 1.7  # From one line's top to the next one's, within a paragraph that is not double-spaced.
_DOUBLE_LEADING = 2.6
_GUTTER = 0.5
_PROSE_CHARACTERS = 14  # A column of shorter lines holds labels or figures.
_PROSE_SHARE = 0.25  # Of words that begin with a small letter. A column of names has fewer.
_MAX_DEPTH = 8


Paragraph = list[list[Cell]]  # Its lines.


@dataclass(slots=True)
class _Block:
    rank: int  # In the order of drawing.
    lines: list[Cell]
    edges: Edges


def _step(above: Cell, line: Cell) -> float:
    """How far a line lies below another in the same type, or infinity if it does not."""
    height, step = above.height, line.edges[3] - above.edges[3]
    is_below = step > 0 and one_above_other(above.edges, line.edges)
    return step / height if is_below and 0.8 * height < line.height < 1.25 * height else float("inf")


def _blocks(lines: list[list[Cell]]) -> list[_Block]:
    """A cell that has a neighbour in its line joins only the cell that is drawn next, straight below."""
    blocks: list[_Block] = []
    for line in lines:
        for cell in line:
            last = blocks[-1] if blocks else None
            is_free = cell is line[0] and (len(line) == 1 or (last and last.edges[2] < line[1].edges[0]))
            if last and is_free and _step(last.lines[-1], cell) < _LEADING:
                last.lines.append(cell)
                last.edges = enclosing([last.edges, cell.edges])
            else:
                blocks.append(_Block(len(blocks), [cell], cell.edges))
    return blocks


def _strips(blocks: list[_Block], axis: int, gap: float) -> list[list[_Block]]:
    """The groups that white space parts: side by side on axis 0, and one above the other on axis 1."""
    strips: list[list[_Block]] = []
    reach = float("-inf")
    for block in sorted(blocks, key=lambda block: block.edges[axis]):
        if block.edges[axis] - reach > gap:
            strips.append([])
        strips[-1].append(block)
        reach = max(reach, block.edges[axis + 2])
    return strips


def _is_column(strip: list[_Block], is_drawn_apart: bool) -> bool:
    """Whether prose runs down it. In a table that is drawn by rows, it runs only inside the cells."""
    strip = sorted(strip, key=lambda block: block.edges[1])
    lines = [line for block in strip for line in block.lines]
    texts = [line.text for line in lines]
    initials = [word.text[0] for line in lines for word in line.words]
    if median(map(len, texts)) < _PROSE_CHARACTERS or sum(
        one.isalpha() and not one.isupper() for one in initials
    ) < _PROSE_SHARE * len(initials):
        return False
    joints = range(1, len(lines)) if is_drawn_apart else [*accumulate(len(one.lines) for one in strip)][:-1]
    fresh = set(fresh_lines(texts))
    running = sum(at not in fresh and _step(lines[at - 1], lines[at]) < _DOUBLE_LEADING for at in joints)
    return running > len(joints) / 2 or (is_drawn_apart and len(lines) > 2 * len(strip))


def _columns(blocks: list[_Block], height: float) -> list[list[_Block]]:
    strips = _strips(blocks, 0, _GUTTER * height)
    columns = strips[:1]
    for left, right in pairwise(strips):
        ours, theirs = [block.rank for block in left], [block.rank for block in right]
        is_drawn_apart = max(ours) < min(theirs) or max(theirs) < min(ours)
        if _is_column(left, is_drawn_apart) or _is_column(right, is_drawn_apart):
            columns.append(right)
        else:
            columns[-1] = columns[-1] + right
    return columns


def _spans(spans: list[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    merged: list[tuple[float, float]] = []
    for left, right in sorted(spans):
        if merged and left - merged[-1][1] <= gap:
            merged[-1] = merged[-1][0], max(right, merged[-1][1])
        else:
            merged.append((left, right))
    return merged


def _sections(bands: list[list[_Block]], height: float) -> list[list[_Block]]:
    """Runs of bands that share their gutters, such as all that lies between a title and a footer."""
    sections: list[list[_Block]] = []
    taken: list[tuple[float, float]] = []
    bottom = 0.0
    for band in bands:
        own = _spans([(block.edges[0], block.edges[2]) for block in band], _GUTTER * height)
        both = _spans(taken + own, _GUTTER * height)
        is_near = band[0].edges[1] - bottom < _LEADING * height
        if sections and is_near and len(both) >= max(len(taken), len(own), 2):
            sections[-1] += band
            taken = both
        else:
            sections.append(list(band))
            taken = own
        bottom = max(block.edges[3] for block in band)
    return sections


def _ordered(blocks: list[_Block], height: float, is_leftward: bool, depth: int = 0) -> list[_Block]:
    bands = _strips(blocks, 1, -height / 3)  # The boxes of close-set lines overlap.
    if len(blocks) > 1 and depth < _MAX_DEPTH:
        parts = _sections(bands, height)
        if len(parts) == 1:
            parts = _columns(blocks, height)[:: -1 if is_leftward else 1]
        if len(parts) > 1:
            return [block for part in parts for block in _ordered(part, height, is_leftward, depth + 1)]
    return [
        block
        for band in bands
        for strip in _strips(band, 0, 0)[:: -1 if is_leftward else 1]
        for block in sorted(strip, key=lambda block: block.rank)
    ]


def paragraphs_of(words: Sequence[Word], fields: Sequence[list[Cell]] = ()) -> list[Paragraph]:
    """`fields` are the lines of each value in a form, which stand wherever their boxes do."""
    blocks = _blocks(list(lines_of(words)))
    blocks += [_Block(rank, lines, lines[0].edges) for rank, lines in enumerate(fields, len(blocks))]
    if not blocks:
        return []
    height = median(line.height for block in blocks for line in block.lines)
    is_leftward = (
        sum(unicodedata.bidirectional(one.text[0]) in ("R", "AL") for one in words[::8]) > len(words) / 16
    )
    blocks = _ordered(blocks, height, is_leftward)
    cells = [cell for block in blocks for cell in block.lines]
    usual = median([step for step in map(_step, cells, cells[1:]) if step < _DOUBLE_LEADING] or [0])
    paragraphs: list[Paragraph] = []
    for last, block in pairwise([None, *blocks]):
        assert block is not None
        lines = [[cell] for cell in block.lines]
        if last and len(last.lines) == len(lines) == 1 and on_one_line(last.edges, block.edges):
            paragraphs[-1][-1] += block.lines
        elif last and _step(paragraphs[-1][-1][0], block.lines[0]) < max(_LEADING, 1.1 * usual):
            paragraphs[-1] += lines
        else:
            paragraphs.append(lines)
    return paragraphs
