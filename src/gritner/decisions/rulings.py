"""What the decisions in force say about each mention of a document."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import reduce
from itertools import accumulate
from operator import attrgetter
from typing import Protocol

from gritner.decisions.anchors import Finder, Identity, Offsets, Place
from gritner.decisions.decision import UNDECIDED, Decision, Verdict, combined, name_key
from gritner.document import Candidate

_ORDER = attrgetter("number")


class Found(Protocol):
    """A mention as the program or the label file gave it."""

    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def text(self) -> str: ...
    @property
    def label(self) -> str: ...


class Rulings:
    """The decisions in force, by what they bear on."""

    def __init__(self, decisions: Iterable[Decision] = ()) -> None:
        self.decisions: dict[int, Decision] = {}
        self._places: dict[str, dict[Decision, list[Place]]] = defaultdict(dict)  # By a document's aliases.
        self._rules: dict[str, list[Decision]] = {}
        self._links: dict[str | None, list[Decision]] = {}
        for decision in decisions:
            self.add(decision)

    def add(self, decision: Decision) -> None:
        self.decisions[decision.number] = decision
        for place in decision.places:
            for alias in place.document.aliases():
                self._places[alias].setdefault(decision, []).append(place)
        for own in self._lists(decision):
            insort(own, decision, key=_ORDER)

    def remove(self, decision: Decision) -> None:
        del self.decisions[decision.number]
        for place in decision.places:
            for alias in place.document.aliases():
                self._places[alias].pop(decision, None)
        for own in self._lists(decision):
            own.remove(decision)

    def _lists(self, decision: Decision) -> Iterator[list[Decision]]:
        if decision.alike:
            yield self._rules.setdefault(decision.alike[0], [])
        if decision.link:
            yield self._links.setdefault(decision.verdict.group, [])

    def link_of(self, group: str | None) -> Candidate | None:
        own = self._links.get(group)
        return own[-1].link if own else None

    def on(self, identity: Identity, text: str, found: Container[Offsets]) -> "DocumentRulings":
        """`found` has the offsets of the mentions that the document came with."""
        own = DocumentRulings(self, Finder(identity, text), found)
        for alias in identity.aliases():
            for decision, places in self._places.get(alias, {}).items():
                for place in places:
                    own.add(decision, place)
        return own

    def for_alike(self, found: Found, own: Verdict) -> Verdict:
        """A decision for all alike reaches mentions that nobody has seen, but does not make them checked."""
        ruled = UNDECIDED
        for rule in self._rules.get(name_key(found.text), ()) if self._rules else ():
            if rule.alike and rule.alike[1] == (own.label or ruled.label or found.label):
                ruled = combined(ruled, rule.verdict)
        if ruled is UNDECIDED:
            return own
        verdict = combined(ruled, own)
        return verdict._replace(is_name=None) if verdict.is_name and not own.is_name else verdict


class DocumentRulings:
    def __init__(self, rulings: Rulings, finder: Finder, found: Container[Offsets]) -> None:
        self._rulings, self._finder, self._found = rulings, finder, found
        self.names: dict[Offsets, list[Decision]] = {}
        self.passages: dict[Offsets, list[Decision]] = {}  # Those that were checked as a whole.
        self.lost: set[Place] = set()  # Made in another version of this text, and not to be found in this.
        self._claims: tuple[_Spans, _Spans] | None = None

    def add(self, decision: Decision, place: Place) -> Offsets | None:
        if at := self._finder.find(place):
            own = (self.passages if decision.picked_by else self.names).setdefault(at, [])
            if decision not in own:
                insort(own, decision, key=_ORDER)
            self._claims = None
        else:
            self.lost.add(place)
        return at

    def remove(self, decision: Decision, place: Place) -> Offsets | None:
        placed = self.passages if decision.picked_by else self.names
        if (at := self._finder.find(place)) and decision in placed.get(at, ()):
            placed[at].remove(decision)
            if not placed[at]:
                del placed[at]
            self._claims = None
        return at

    def _own(self, at: Offsets) -> Verdict:
        decisions = self.names.get(at)
        return reduce(combined, [one.verdict for one in decisions]) if decisions else UNDECIDED

    def others(self) -> dict[Offsets, Verdict]:
        """The names that were accepted or rejected where the document has none."""
        verdicts = ((at, self._own(at)) for at in self.names if at not in self._found)
        return {at: verdict for at, verdict in verdicts if verdict.is_name is not None}

    def verdict(self, found: Found) -> Verdict | None:
        """None if the mention must give way to what was decided around it."""
        own = self._own((found.start, found.end))
        if own.is_name is None and (self.names or self.passages) and self._gives_way(found):
            return None
        return self._rulings.for_alike(found, own)

    def _gives_way(self, found: Found) -> bool:
        """Where the document has the decided span itself, whatever else it has there is nested on purpose."""
        if self._claims is None:
            others = self.others()
            self._claims = (
                _Spans([*self.passages, *(at for at, verdict in others.items() if verdict.is_name)]),
                _Spans([at for at, verdict in others.items() if not verdict.is_name]),
            )
        taken, rejected = self._claims
        return taken.reach(found.end) > found.start or rejected.reach(found.start + 1) >= found.end


class _Spans:
    """Spans that may overlap each other."""

    def __init__(self, spans: list[Offsets]) -> None:
        spans.sort()
        self._starts = [start for start, _ in spans]
        self._ends = list(accumulate((end for _, end in spans), max, initial=-1))

    def reach(self, before: int) -> int:
        """The furthest end of those that start before this offset."""
        return self._ends[bisect_left(self._starts, before)]
