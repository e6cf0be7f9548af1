"""What a person can do, as the decisions that record it."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gritner.decisions.decision import Decision, Verdict, name_key
from gritner.document import Candidate
from gritner.errors import GritnerError, check_choice
from gritner.linking.register import NO_LINK
from gritner.reviewing import moves
from gritner.reviewing.entries import Entry, Mention
from gritner.reviewing.queues import Passage
from gritner.reviewing.register import Register, Text

SCOPES = ("mention", "alike", "entry")
GONE = "That is no longer there; it may have been changed in another tab."

Stretch = tuple[Text, int, int]


@dataclass(frozen=True)
class Request:
    action: str
    mention: str = ""
    scope: str = "mention"
    label: str = ""
    spelling: str = ""
    entry: str = ""
    ref: str = ""
    document: int = 0
    start: int = 0
    end: int = 0
    view: str = ""
    row: str = ""
    suggestion: int = 0


class Outcome(NamedTuple):
    summary: str
    decisions: list[Decision]
    mention: str  # The one to show next.


class _Selection:
    def __init__(self, register: Register, request: Request) -> None:
        check_choice("The scope", request.scope, SCOPES)
        mention = register.mention(request.mention)
        if mention is None or mention.entry is None:
            raise GritnerError(GONE)
        self.register, self.first, self.entry = register, mention, mention.entry
        self.alike = (name_key(mention.text), mention.type) if request.scope == "alike" else None
        self.mentions = [mention]
        if request.scope == "alike":
            self.mentions = register.alike_to(mention)
        elif request.scope == "entry":
            self.mentions = [one for one in self.entry.mentions if one.is_live == bool(self.entry.live)]
        self.name, self.label = " ".join(mention.text.split()), mention.type
        if request.scope == "entry":
            self.name, _, self.label, *_ = register.summary(self.entry)
        self.accepted = Verdict(True, self.label)

    def outcome(self, summary: str, decisions: Iterable[Decision]) -> Outcome:
        """`summary` has {} for the name, and is never a user's text itself."""
        before, _, after = summary.partition("{}")
        return Outcome(
            _counted(f"{before}“{self.name}”{after}", len(self.mentions)), list(decisions), self.first.id
        )

    def in_place(self, verdict: Verdict) -> list[Decision]:
        return [Decision(moves.places(self.mentions), verdict, self.alike)]

    def into(self, entry: Entry | None, verdict: Verdict, link: Candidate | None = None) -> list[Decision]:
        """With no entry, into a new one."""
        fresh = moves.fresh_group(verdict.label or "", verdict.spelling or self.name)
        group, decisions = moves.entered(self.register, entry, self.mentions) if entry else (fresh, [])
        return [
            *decisions,
            *moves.moved(
                self.register,
                self.mentions,
                verdict._replace(group=group),
                self.alike,
                link,
                is_new=entry is None,
            ),
        ]


def _counted(summary: str, count: int) -> str:
    return summary if count == 1 else f"{summary} ({count:,} mentions)"


def _words(text: str, what: str) -> str:
    if not text.split():
        raise GritnerError(f"The {what} is empty.")
    return " ".join(text.split())


def _record(register: Register, entry: Entry) -> Candidate | None:
    link = register.summary(entry).link
    known = (one for one in link.candidates if one.ref == link.ref)
    return next(known, Candidate(link.ref))._replace(confidence=1.0) if link.ref else None


def _accept(register: Register, request: Request) -> Outcome:
    """To accept an entry is also to accept that it is one, and its identifier."""
    own = _Selection(register, request)
    if request.scope == "entry":
        return own.outcome("Accepted {}", own.into(own.entry, own.accepted, _record(register, own.entry)))
    return own.outcome("Accepted {}", own.in_place(own.accepted))


def _reject(register: Register, request: Request) -> Outcome:
    own = _Selection(register, request)
    return own.outcome("Rejected {}", [*moves.left_behind(own.mentions), *own.in_place(Verdict(False))])


def _retype(register: Register, request: Request) -> Outcome:
    own, label = _Selection(register, request), _words(request.label, "type")
    verdict = Verdict(True, label)
    if label == own.label:
        return own.outcome("Accepted {}", own.in_place(verdict))
    home = moves.home(register, own.name, label) or moves.home(register, own.first.spelling, label)
    return own.outcome(f"Changed {{}} to {label}", own.into(home, verdict))


def _respell(register: Register, request: Request) -> Outcome:
    own, spelling = _Selection(register, request), _words(request.spelling, "spelling")
    verdict = own.accepted._replace(spelling=spelling)
    home = moves.home(register, spelling, own.label, but=own.mentions)
    stays = home is None or all(one.entry is home for one in own.mentions)
    return own.outcome(
        f"Corrected {{}} to “{spelling}”", own.in_place(verdict) if stays else own.into(home, verdict)
    )


def _merge(register: Register, request: Request) -> Outcome:
    own, target = _Selection(register, request), register.entries.get(request.entry)
    if target is None:
        raise GritnerError(GONE)
    summary = register.summary(target)
    # The entry that is joined keeps its identifier, and takes the other's only if it has none.
    theirs = _record(register, own.entry) if moves.is_whole(own.mentions) else None
    link = theirs and (_record(register, target) or theirs)
    return own.outcome(
        f"Merged {{}} into “{summary.name}”", own.into(target, Verdict(True, summary.label), link)
    )


def _keep_apart(register: Register, request: Request) -> Outcome:
    own = _Selection(register, request)
    if moves.is_whole(own.mentions):
        raise GritnerError(f"“{own.name}” is an entry of its own already.")
    return own.outcome("Made {} an entry of its own", own.into(None, own.accepted))


def _identify(register: Register, request: Request, record: Candidate) -> Outcome:
    """One identifier is one entry, so mentions join the entry that has it, or leave one that does not."""
    own = _Selection(register, request)
    entries = (own.entry, *register.entries.values()) if record.ref != NO_LINK else ()
    having = (
        one
        for one in entries
        if (it := register.summary(one)).link.ref == record.ref and it.label == own.label
    )
    target = next(having, own.entry if moves.is_whole(own.mentions) else None)
    summary = "Gave {} no identifier" if record.ref == NO_LINK else f"Linked {{}} to {record.ref}"
    return own.outcome(summary, own.into(target, own.accepted, record))


def _stretch(register: Register, request: Request) -> Stretch:
    if 0 <= request.document < len(register.documents):
        document = register.documents[request.document]
        text = document.text[request.start : request.end]
        if 0 <= request.start < request.end <= len(document.text) and text == text.strip():
            return document, request.start, request.end
    raise GritnerError("Select the words of the name in the text.")


def _named(
    register: Register, stretches: list[Stretch], label: str, spelling: str | None = None
) -> Iterator[Decision]:
    """These stretches, which are spelt alike, are names. Whatever overlaps them is rejected."""
    overlapped = [
        one
        for document, start, end in stretches
        for one in document.overlapping(start, end)
        if one.is_live and (one.start, one.end) != (start, end)
    ]
    yield from _rejected(overlapped)
    first = stretches[0][0].unseen(*stretches[0][1:], label)
    home = moves.home(register, first.text, label, overlapped) or moves.home(
        register, first.spelling, label, overlapped
    )
    group, decisions = (
        moves.entered(register, home, overlapped) if home else (moves.fresh_group(label, first.text), [])
    )
    yield from decisions
    is_new = not any((start, end) in document.found for document, start, end in stretches)
    places = [document.place(start, end) for document, start, end in stretches]
    yield Decision(places, Verdict(True, label, spelling, group, leads=is_new and home is None))


def _rejected(mentions: list[Mention]) -> Iterator[Decision]:
    if mentions:
        yield from moves.left_behind(mentions)
        yield Decision(moves.places(mentions), Verdict(False))


def _add(register: Register, request: Request) -> Outcome:
    (document, start, end), label = _stretch(register, request), _words(request.label, "type")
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
    summary = _counted(f"Added “{' '.join(words)}” as {label}", len(stretches))
    return Outcome(summary, list(_named(register, stretches, label)), f"{document.number}-{start}-{end}")


def _change_extent(register: Register, request: Request) -> Outcome:
    """Other mentions change only where the same words stand around them."""
    own, (document, start, end) = _Selection(register, request), _stretch(register, request)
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
    summary = _counted(f"Changed “{own.name}” to “{' '.join(text.split())}”", len(stretches))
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
    decisions = list(
        _rejected(
            [
                one
                for one in document.overlapping(start, end)
                if one.is_live and (one.start, one.end) not in kept
            ]
        )
    )
    decisions += [
        Decision([document.place(first, last)], Verdict(True, label)) for first, last, label in names
    ]
    mention = f"{document.number}-{names[0].start}-{names[0].end}" if names else ""
    return Outcome(f"Took the suggestion for “{document.text[start:end]}”", decisions, mention)


_ON_MENTIONS: dict[str, Callable[[Register, Request], Outcome]] = {
    "accept": _accept,
    "reject": _reject,
    "type": _retype,
    "extent": _change_extent,
    "add": _add,
    "spelling": _respell,
    "merge": _merge,
    "apart": _keep_apart,
}


def outcome_of(
    register: Register, request: Request, passage: Passage | None, look_up: Callable[[str], Candidate | None]
) -> Outcome:
    """`passage` is the page or sentence that is open, and `look_up` finds an identifier's record."""
    check_choice("The action", request.action, [*_ON_MENTIONS, "identifier", "confirm", "suggestion"])
    if request.action in _ON_MENTIONS:
        return _ON_MENTIONS[request.action](register, request)
    if request.action == "identifier":
        ref = _words(request.ref, "identifier")
        offered = register.summary(_Selection(register, request).entry).link.candidates
        record = look_up(ref) or next((one for one in offered if one.ref == ref), Candidate(ref))
        return _identify(register, request, record._replace(confidence=1.0))
    if passage is None:
        raise GritnerError(GONE)
    return (
        confirm(register, passage)
        if request.action == "confirm"
        else take_suggestion(register, passage, request.suggestion)
    )
