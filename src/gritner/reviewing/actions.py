"""What a person can do, as the decisions that record it."""

from collections.abc import Callable

from gritner.decisions.decision import Verdict
from gritner.document import Candidate
from gritner.errors import GritnerError, check_choice
from gritner.linking.register import NO_LINK
from gritner.reviewing import moves
from gritner.reviewing.entries import Entry
from gritner.reviewing.marking import add, change_extent, confirm, take_suggestion
from gritner.reviewing.queues import Passage
from gritner.reviewing.register import Register
from gritner.reviewing.requests import GONE, Outcome, Request, Selection, tidied


def _record(register: Register, entry: Entry) -> Candidate | None:
    link = register.summary(entry).link
    known = (one for one in link.candidates if one.ref == link.ref)
    return next(known, Candidate(link.ref))._replace(confidence=1.0) if link.ref else None


def _accept(register: Register, request: Request) -> Outcome:
    """To accept an entry is also to accept that it is one, and its identifier."""
    own = Selection(register, request)
    if request.scope == "entry":
        return own.outcome("Accepted {}", own.into(own.entry, own.accepted, _record(register, own.entry)))
    return own.outcome("Accepted {}", own.in_place(own.accepted))


def _reject(register: Register, request: Request) -> Outcome:
    own = Selection(register, request)
    return own.outcome("Rejected {}", [*moves.left_behind(own.mentions), *own.in_place(Verdict(False))])


def _retype(register: Register, request: Request) -> Outcome:
    own, label = Selection(register, request), tidied(request.label, "type")
    verdict = Verdict(True, label)
    if label == own.label:
        return own.outcome("Accepted {}", own.in_place(verdict))
    home = moves.home(register, [own.name, own.first.spelling], label)
    return own.outcome(f"Changed {{}} to {label}", own.into(home, verdict))


def _respell(register: Register, request: Request) -> Outcome:
    own, spelling = Selection(register, request), tidied(request.spelling, "spelling")
    verdict = own.accepted._replace(spelling=spelling)
    home = moves.home(register, [spelling], own.label, but=own.mentions)
    stays = home is None or all(one.entry is home for one in own.mentions)
    return own.outcome(
        f"Corrected {{}} to “{spelling}”", own.in_place(verdict) if stays else own.into(home, verdict)
    )


def _merge(register: Register, request: Request) -> Outcome:
    own, target = Selection(register, request), register.entries.get(request.entry)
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
    own = Selection(register, request)
    if moves.is_whole(own.mentions):
        raise GritnerError(f"“{own.name}” is an entry of its own already.")
    return own.outcome("Made {} an entry of its own", own.into(None, own.accepted))


def _identify(register: Register, request: Request, record: Candidate) -> Outcome:
    """One identifier is one entry, so mentions join the entry that has it, or leave one that does not."""
    own = Selection(register, request)
    entries = (own.entry, *register.entries.values()) if record.ref != NO_LINK else ()
    having = (
        one
        for one in entries
        if (it := register.summary(one)).link.ref == record.ref and it.label == own.label
    )
    target = next(having, own.entry if moves.is_whole(own.mentions) else None)
    summary = "Gave {} no identifier" if record.ref == NO_LINK else f"Linked {{}} to {record.ref}"
    return own.outcome(summary, own.into(target, own.accepted, record))


_ON_MENTIONS: dict[str, Callable[[Register, Request], Outcome]] = {
    "accept": _accept,
    "reject": _reject,
    "type": _retype,
    "extent": change_extent,
    "add": add,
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
        ref = tidied(request.ref, "identifier")
        offered = register.summary(Selection(register, request).entry).link.candidates
        record = look_up(ref) or next((one for one in offered if one.ref == ref), Candidate(ref))
        return _identify(register, request, record._replace(confidence=1.0))
    if passage is None:
        raise GritnerError(GONE)
    return (
        confirm(register, passage)
        if request.action == "confirm"
        else take_suggestion(register, passage, request.suggestion)
    )
