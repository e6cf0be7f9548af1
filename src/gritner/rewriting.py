"""Changing pieces of a document's text, and moving its offsets along."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from typing import Any

from gritner.document import Document, PageWord, Repair, Token, overlapping


def rewritten(document: Document, repairs: list[Repair]) -> Document:
    if document.sentences is not None:
        repairs = list(_within_tokens(repairs, [token for tokens in document.sentences for token in tokens]))
    ends = [repair.end for repair in repairs]
    shifts = list(accumulate((len(one.text) - (one.end - one.start) for one in repairs), initial=0))

    def moved(offset: int, is_end: bool = False) -> int:
        passed = bisect_right(ends, offset)
        if passed < len(repairs) and repairs[passed].start < offset:  # Inside a repair: take in all of it.
            passed, offset = (passed + 1, ends[passed]) if is_end else (passed, repairs[passed].start)
        return offset + shifts[passed]

    text = replace(document, repairs=repairs).repaired()
    entities = []
    for entity in document.entities:
        start, end = moved(entity.start), moved(entity.end, True)
        start += text[start : start + 1] == " "  # A space that repair put back.
        entities.append(replace(entity, start=start, end=end, text=text[start:end]))
    sentences = document.sentences and [
        [Token(moved(start), moved(end, True)) for start, end in tokens] for tokens in document.sentences
    ]
    words: list[PageWord] = []
    for word in document.words:
        word = word._replace(start=moved(word.start), end=moved(word.end, True))
        if words and word.start < words[-1].end:  # Two pieces became one word.
            first = words.pop()
            word = word._replace(start=first.start, boxes=first.boxes + word.boxes)
        words.append(word)
    pages = [page._replace(start=moved(page.start)) for page in document.pages]
    breaks = sorted(set(map(moved, document.breaks)))
    lines = [(moved(offset), line) for offset, line in document.lines]
    moved_along: dict[str, Any] = {
        "entities": entities,
        "sentences": sentences,
        "words": words,
        "pages": pages,
    }
    return replace(document, text=text, repairs=[], breaks=breaks, lines=lines, **moved_along)


def _within_tokens(repairs: list[Repair], tokens: list[Token]) -> Iterator[Repair]:
    """Those that neither join tokens nor divide them."""
    for repair in repairs:
        if len(tokens[overlapping(tokens, repair.start, repair.end)]) == 1:
            yield repair._replace(text=repair.text.lstrip(" "))
