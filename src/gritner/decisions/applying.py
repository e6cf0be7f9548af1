"""The step that makes documents obey the decisions."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, starmap
from typing import TYPE_CHECKING

from gritner.decisions.anchors import Identity
from gritner.decisions.decision import UNDECIDED, Verdict
from gritner.decisions.file import DecisionsFile
from gritner.decisions.groups import Regrouping, leads_to
from gritner.decisions.rulings import DocumentRulings, Rulings
from gritner.document import DATE, Document, Entity, Repair, overlapping
from gritner.progress import log
from gritner.storage import StrPath

if TYPE_CHECKING:
    from gritner.linking.authority import Authority

_ENOUGH_TO_TELL = 1000  # Documents. The first few may have only dates, which get no group.

Ruled = tuple[Document, list[Verdict]]  # A corrected document, and the verdict on each of its entities.


class Decisions:
    def __init__(self, rulings: Rulings, name: str = "The decisions") -> None:
        self.rulings, self._name = rulings, name

    @classmethod
    def read(cls, path: StrPath) -> "Decisions":
        with closing(DecisionsFile(path)) as file:
            return cls(Rulings(file.decisions(file.in_force())), str(path))

    def corrected(self, documents: Iterable[Document]) -> Iterator[Document]:
        """With the decided names, types and spellings, and the program's groups and links. Lazy."""
        return (document for document, _ in self._ruled(documents))

    def applied(self, documents: Iterable[Document]) -> Iterator[Document]:
        """With every decision. If the documents or the decisions have groups, all are read first."""
        if any(one.verdict.group for one in self.rulings.decisions.values()):
            documents = grouped(documents)
        groups = Regrouping(self.rulings)
        ruled = self._ruled(map(groups.note_found, documents))
        for document, verdicts in ruled:
            if any(one.group for one in document.entities) or any(one.group for one in verdicts):
                yield from _regrouped(chain([(document, verdicts)], ruled), groups)
            else:
                yield document

    def linked(
        self, documents: Iterable[Document], authority: "Authority | None" = None
    ) -> Iterator[Document]:
        """Corrected, then linked with the chosen identifiers as evidence, then put in the decided groups."""
        from gritner.linking.linker import linked

        verdicts: list[list[Verdict]] = []
        groups = Regrouping(self.rulings)

        def with_choices() -> Iterator[Document]:
            for document, own in self._ruled(documents):
                verdicts.append(own)
                groups.note_chosen(document.entities, own)
                yield replace(document, entities=list(map(self._with_choice, document.entities, own)))

        def chosen_elsewhere() -> Iterator[tuple[str, str, str]]:
            seen = {verdict.group for own in verdicts for verdict in own}
            for one in self.rulings.decisions.values():
                label, link = one.verdict.label, self.rulings.link_of(one.verdict.group)
                if label and link and one.verdict.group not in seen:
                    yield from ((label, place.text, link.ref) for place in one.places)

        results = enumerate(linked(with_choices(), authority, chosen_elsewhere()))
        return _regrouped(((groups.note_found(one), verdicts[number]) for number, one in results), groups)

    def _with_choice(self, entity: Entity, verdict: Verdict) -> Entity:
        """The choice for a mention that was set apart is no evidence about those that it left."""
        chosen = self.rulings.link_of(leads_to(verdict))
        return replace(entity, ref=chosen.ref, ref_confidence=None) if chosen else entity

    def on(self, documents: Iterable[Document]) -> Iterator[tuple[Document, DocumentRulings]]:
        """Each document with what was decided in it. Ends by warning of decisions that found no place."""
        lost, is_used = 0, False
        for document in documents:
            found = {(entity.start, entity.end) for entity in document.entities}
            own = self.rulings.on(Identity.of(document), document.text, found)
            lost += len(own.lost)
            is_used |= bool(own.names or own.passages)
            yield document, own
        if lost:
            log.warning(f"{self._name}: decisions left out, because their text has changed: {lost:,}")
        elif self.rulings.decisions and not is_used:
            log.warning(f"{self._name}: none of the decisions was made on these documents.")

    def _ruled(self, documents: Iterable[Document]) -> Iterator[Ruled]:
        return starmap(ruled_by, self.on(documents))


def _regrouped(documents: Iterable[Ruled], groups: Regrouping) -> Iterator[Document]:
    with tempfile.TemporaryFile() as spool:
        for document, verdicts in documents:
            groups.note_decided(document.entities, verdicts)
            pickle.dump((document, verdicts), spool)
        size = spool.tell()
        spool.seek(0)
        while spool.tell() < size:
            document, verdicts = pickle.load(spool)
            yield replace(document, entities=list(map(groups.moved, document.entities, verdicts)))


def ruled_by(document: Document, rulings: DocumentRulings) -> Ruled:
    pairs = [(entity, rulings.verdict(entity)) for entity in document.entities]
    for (start, end), added in rulings.others().items():
        spelling = " ".join(document.repaired(start, end).split())
        pairs.append((document.entity(start, end, added.label or "", normalized=spelling), added))
    if all(verdict is UNDECIDED for _, verdict in pairs):
        return document, [UNDECIDED] * len(pairs)
    pairs.sort(key=lambda pair: (pair[0].start, -pair[0].end))
    kept = [(entity, verdict) for entity, verdict in pairs if verdict and verdict.is_name is not False]
    entities, repairs = list(starmap(_corrected, kept)), _respelt(document, kept)
    return replace(document, entities=entities, repairs=repairs), [verdict for _, verdict in kept]


def grouped(documents: Iterable[Document]) -> Iterator[Document]:
    """Documents that came linked keep their groups. Others are given some."""
    from gritner.linking.linker import linked

    documents, first = iter(documents), []
    for document in documents:
        first.append(document)
        if any(entity.group for entity in document.entities):
            yield from chain(first, documents)
            return
        if len(first) >= _ENOUGH_TO_TELL and document.entities:
            break
    yield from linked(chain(first, documents))


def _corrected(entity: Entity, verdict: Verdict) -> Entity:
    if verdict is UNDECIDED:
        return entity
    if verdict.label not in (None, entity.label):
        entity = replace(entity, group=None, ref=None, ref_confidence=None, candidates=())
    return replace(
        entity,
        label=verdict.label or entity.label,
        normalized=verdict.spelling or entity.normalized,
        confidence=1.0 if verdict.is_name else entity.confidence,
    )


def _respelt(document: Document, ruled: list[tuple[Entity, Verdict]]) -> list[Repair]:
    """A decided spelling takes the place of the repairs under it."""
    repairs = list(document.repairs)
    for entity, verdict in ruled:
        if verdict.spelling and (verdict.label or entity.label) != DATE:
            differs = verdict.spelling.split() != entity.text.split()
            own = [Repair(entity.start, entity.end, verdict.spelling, 1.0)] if differs else []
            repairs[overlapping(repairs, entity.start, entity.end)] = own
    return repairs
