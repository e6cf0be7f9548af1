"""The actions that say where names are: adding one, changing an extent, and confirming a passage."""

import re
from collections.abc import Iterator

from gritner.decisions.decision import Decision, Verdict, name_key
from gritner.errors import GritnerError
from gritner.reviewing import moves
from gritner.reviewing.entries import Mention
from gritner.reviewing.queues import Passage
from gritner.reviewing.register import Register, Text
from gritner.reviewing.requests import Outcome, Request, Selection, tidied, with_count

Stretch = tuple[Text, int, int]


def _stretch(register: Register, request: Request) -> Stretch:
    if 0 <= request.document < len(register.documents):
        document = register.documents[request.document]
        text = document.text[request.start : request.end]
        if 0 <= request.start < request.end <= len(document.text) and text == text.strip():
            return document, request.start, request.end
    raise GritnerError("Select the words of the name in the text.")


def _named(register: Register, stretches: list[Stretch], label: str) -> Iterator[Decision]:
    """These stretches, which are spelt alike, are names. Whatever overlaps them is rejected."""
    overlapped = [
        one
        for document, start, end in stretches
        for one in document.overlapping(start, end)
        if one.is_live and (one.start, one.end) != (start, end)
    ]
    yield from _rejected(overlapped)
    first = stretches[0][0].unseen(*stretches[0][1:], label)
    home = moves.home(register, [first.text, first.spelling], label, but=overlapped)
    group, decisions = (
        moves.entered(register, home, overlapped) if home else (moves.fresh_group(label, first.text), [])
    )
    yield from decisions
    is_new = not any((start, end) in document.found for document, start, end in stretches)
    places = [document.place(start, end) for document, start, end in stretches]
    yield Decision(places, Verdict(True, label, group=group, leads=is_new and home is None))


def _rejected(mentions: list[Mention]) -> Iterator[Decision]:
    if mentions:
        yield from moves.left_behind(mentions)
        yield Decision(moves.places(mentions), Verdict(False))


def add(register: Register, request: Request) -> Outcome:
    (document, start, end), label = _stretch(register, request), tidied(request.label, "type")
    stretches, words = [(document, start, end)], document.text[start:end].split()
    if request.scope != "mention":
        pattern = re.compile(r"\s+".join(map(re.escape, words)) + r"(?!\w)")
        stretches += [
            (other, *found.span())
            for other in register.documents
            for found in pattern.finditer(other.text)
            if not other.text[found.start() - 1 : found.start()].isalnum()
            and (other, *found.span()) != stretches[0]
            and not other.overlapping(*found.span())
        ]
    summary = with_count(f"Added “{' '.join(words)}” as {label}", len(stretches))
    return Outcome(summary, list(_named(register, stretches, label)), f"{document.number}-{start}-{end}")


def change_extent(register: Register, request: Request) -> Outcome:
    """Other mentions change only where the same words stand around them."""
    own, (document, start, end) = Selection(register, request), _stretch(register, request)
    if document is not own.first.document or not (start < own.first.end and own.first.start < end):
        raise GritnerError("The new extent must overlap the name. To mark other words, use Add.")
    text, left, right = document.text[start:end], start - own.first.start, end - own.first.end
    stretches = [(document, start, end)] + [
        (one.document, first, last)
        for one in own.mentions
        if one is not own.first and (first := one.start + left) >= 0
        if name_key(one.document.text[first : (last := one.end + right)]) == name_key(text)
        if _edges(one.document.text, first, last) <= _edges(document.text, start, end)
    ]
    summary = with_count(f"Changed “{own.name}” to “{' '.join(text.split())}”", len(stretches))
    return Outcome(summary, list(_named(register, stretches, own.label)), f"{document.number}-{start}-{end}")


def _edges(text: str, start: int, end: int) -> set[str]:
    """The sides on which these offsets cut through a word, or have white space inside them."""
    sides = {
        "left": (text[start - 1 : start], text[start]),
        "right": (text[end : end + 1], text[end - 1 : end]),
    }
    return {side for side, (outside, inside) in sides.items() if outside.isalnum() or not inside.strip()}


def confirm(register: Register, passage: Passage) -> Outcome:
    """Every name in the passage is right, and none is missing."""
    document = register.documents[passage.document]
    live = [one for one in document.overlapping(passage.start, passage.end) if one.is_live]
    decisions = list(moves.by_type(live, Verdict(True)))
    place = document.place(passage.start, passage.end)
    decisions.append(Decision([place], picked_by=passage.picked_by))
    return Outcome(f"Confirmed “{' '.join(place.text.split()[:6])} …”", decisions, "")


def take_suggestion(register: Register, passage: Passage, number: int) -> Outcome:
    if not 0 <= number < len(passage.suggestions):
        raise GritnerError("There is no suggestion here.")
    document, (start, end, names, *_) = register.documents[passage.document], passage.suggestions[number]
    kept = {name[:2] for name in names}
    live = [one for one in document.overlapping(start, end) if one.is_live]
    decisions = list(_rejected([one for one in live if (one.start, one.end) not in kept]))
    decisions += [
        Decision([document.place(first, last)], Verdict(True, label)) for first, last, label in names
    ]
    mention = f"{document.number}-{names[0].start}-{names[0].end}" if names else ""
    return Outcome(f"Took the suggestion for “{document.text[start:end]}”", decisions, mention)
