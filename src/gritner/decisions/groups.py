"""How a person's groups and the program's fit together.

A decision puts mentions in a group of its own. If they lead, the rest of the program's group follows them, so
a merge also holds for mentions that a later model finds. Mentions that were set apart do not lead.
"""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from gritner.decisions.decision import UNDECIDED, Verdict, name_key
from gritner.decisions.rulings import Rulings
from gritner.document import Candidate, Document, Entity
from gritner.linking.register import NO_LINK


class Link(NamedTuple):
    ref: str | None = None
    confidence: float | None = None
    candidates: tuple[Candidate, ...] = ()

    @classmethod
    def of(cls, entity: Entity) -> "Link":
        return cls(entity.ref, entity.ref_confidence, entity.candidates)


def spelling_group(label: str, spelling: str) -> str:
    """Stands in for the group of a mention that the program did not find, or found with another type."""
    return f"{label}\t{name_key(spelling)}"


def leads_to(verdict: Verdict) -> str | None:
    return verdict.group if verdict.leads and verdict.is_name is not False else None


def leader(votes: Counter[str]) -> str | None:
    """The group that the undecided mentions of one of the program's groups join."""
    return max(sorted(votes), key=votes.__getitem__, default=None)


def group_link(chosen: Candidate | None, inherited: Iterable[Link]) -> Link:
    """A decided group has the link that was chosen, or else the surest of the groups that it took in."""

    def sureness(link: Link) -> tuple[bool, float, str]:
        return link.ref is not None, 1.0 if link.confidence is None else link.confidence, link.ref or ""

    best = max(inherited, key=sureness, default=Link())
    if chosen is None:
        return best
    others = tuple(one for one in best.candidates if one.ref != chosen.ref)
    return Link(chosen.ref, 1.0, others if chosen.ref == NO_LINK else (chosen, *others))


def new_group(label: str, name: str, suffix: str) -> str:
    """Readable, and valid as an xml:id."""
    return "-".join([*re.findall(r"[a-z]+", f"{label} {name}".lower())[:6], f"x{suffix}"])


class Regrouping:
    """Every document must pass `note_found` and `note_decided` before any entity is `moved`."""

    def __init__(self, rulings: Rulings) -> None:
        self._rulings = rulings
        self._homes: dict[str, str] = {}  # The first of the program's groups to have each spelling.
        self._links: dict[str, Link] = {}
        self._having: dict[tuple[str, str | None], str] = {}  # The decided group of each type and identifier.
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)
        self._led: dict[str, set[str]] = defaultdict(set)

    def note_found(self, document: Document) -> Document:
        for entity in document.entities:
            if entity.group:
                self._homes.setdefault(_by_spelling(entity), entity.group)
                self._links.setdefault(entity.group, Link.of(entity))
        return document

    def note_decided(self, entities: list[Entity], verdicts: list[Verdict]) -> None:
        for entity, verdict in zip(entities, verdicts, strict=True):
            if group := leads_to(verdict):
                origin = entity.group or _by_spelling(entity)
                self._votes[origin][group] += 1
                self._led[group].add(origin)

    def note_chosen(self, entities: list[Entity], verdicts: list[Verdict]) -> None:
        """For a new run of linking: what it gives a chosen identifier joins the group that has it."""
        for entity, verdict in zip(entities, verdicts, strict=True):
            if verdict.group and (chosen := self._rulings.link_of(verdict.group)) and chosen.ref != NO_LINK:
                self._having.setdefault((entity.label, chosen.ref), verdict.group)

    def moved(self, entity: Entity, verdict: Verdict) -> Entity:
        origin = entity.group or self._homes.get(_by_spelling(entity), _by_spelling(entity))
        led_to = leader(self._votes[origin]) if origin in self._votes else None
        if group := verdict.group or led_to or self._having.get((entity.label, entity.ref)):
            inherited = (self._links.get(one, Link()) for one in self._led.get(group, ()))
            link = group_link(self._rulings.link_of(group), inherited)
        elif entity.group or verdict is UNDECIDED:
            return entity
        elif origin in self._links:
            group, link = origin, self._links[origin]
        else:
            suffix = f"{zlib.crc32(origin.encode()):08x}"
            group, link = new_group(entity.label, name_key(entity.normalized or entity.text), suffix), Link()
        return replace(
            entity, group=group, ref=link.ref, ref_confidence=link.confidence, candidates=link.candidates
        )


def _by_spelling(entity: Entity) -> str:
    return spelling_group(entity.label, entity.normalized or entity.text)
