"""What the browser asks for, and the mentions that it means."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gritner.decisions.decision import Decision, Verdict, name_key
from gritner.document import Candidate
from gritner.errors import GritnerError, check_choice
from gritner.reviewing import moves
from gritner.reviewing.entries import Entry
from gritner.reviewing.register import Register

SCOPES = ("mention", "alike", "entry")
GONE = "That is no longer there; it may have been changed in another tab."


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


class Selection:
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
        """The first {} in `summary` stands for the name."""
        before, _, after = summary.partition("{}")
        return Outcome(
            with_count(f"{before}“{self.name}”{after}", len(self.mentions)), list(decisions), self.first.id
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


def with_count(summary: str, count: int) -> str:
    return summary if count == 1 else f"{summary} ({count:,} mentions)"


def tidied(text: str, what: str) -> str:
    if not text.split():
        raise GritnerError(f"The {what} is empty.")
    return " ".join(text.split())
