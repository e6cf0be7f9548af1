"""Grouping and linking a whole collection, and writing the result on its entities."""

import pickle
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gritner.document import Candidate, Document, Entity
from gritner.linking.authority import Authority
from gritner.linking.candidates import Options, Precedents, find_options
from gritner.linking.context import Readings, read_in_context
from gritner.linking.familiarity import Familiarity, Noise
from gritner.linking.grouping import group_names
from gritner.linking.mentions import NO_LINK, NO_NAME, Mentions
from gritner.linking.names import Name, kind_of
from gritner.linking.weights import Weights, shipped_weights

Earlier = Iterable[tuple[str, str, str]]  # A label, a name, and the identifier that a person gave it.

_SUREST = 0.99  # Only a person's choice has a confidence of 1.
_SHOWN, _WORTH_SHOWING = 5, 0.01


class Link(NamedTuple):
    ref: str | None = None
    confidence: float | None = None
    candidates: tuple[Candidate, ...] = ()


class Collection:
    """The mentions of a collection, grouped by name. A use is one group in one document."""

    def __init__(self, mentions: Mentions, authority: Authority, weights: Weights) -> None:
        self.mentions, self.authority, self.weights = mentions, authority, weights
        self.familiarity = Familiarity(mentions.main_languages())
        self.groups = group_names(
            mentions, self.familiarity, Noise(mentions.samples, self.familiarity), weights
        )
        pairs = np.array(mentions.document, np.int64) << 32 | np.array(self.groups, np.int64) + 1
        uses, self.use_of = np.unique(pairs, return_inverse=True)
        self.use_documents, self.use_names = uses >> 32, (uses & 0xFFFFFFFF) - 1

    def options(self, earlier: Earlier) -> Options:
        mentions = self.mentions
        decided = [(kind_of(label), text, ref) for label, text, ref in earlier]
        for mention in sorted(mentions.decided):
            number = self.groups[mention]
            decided.append((mentions.names[number].kind, mentions.text_of(number), mentions.refs[mention]))
        numbers = sorted(set(self.groups) - {NO_NAME}) if decided or self.authority else []
        return find_options(
            numbers, mentions, self.authority, Precedents(decided), self.weights.edit_costs, self.familiarity
        )

    def readings(self, options: Options, by_name: np.ndarray) -> Readings:
        return read_in_context(options, by_name, self.use_documents, self.use_names)

    def _chances(self, readings: Readings, options: Options) -> np.ndarray:
        """Each candidate is scored alone. A use then shares out its chance, heeding people's choices."""
        chances = self.weights.in_context.chances(readings.features)
        total = np.minimum(np.bincount(readings.use, chances), 1)
        chances *= options.earlier_support[readings.option]
        return chances * total[readings.use] / np.bincount(readings.use, chances)[readings.use]

    def links(self, earlier: Earlier) -> list[Link]:
        """One for each use."""
        links = [Link()] * len(self.use_names)
        options = self.options(earlier)
        if options.records:
            readings = self.readings(options, self.weights.by_name.chances(options.features))
            chances = self._chances(readings, options)
            chances = np.minimum(chances, np.where(options.is_bare_surname[readings.option], 0.5, _SUREST))
            order = np.argsort(self.use_names[readings.use], kind="stable")
            for rows in np.split(order, np.flatnonzero(np.diff(self.use_names[readings.use[order]])) + 1):
                uses = readings.use[rows]
                width = np.count_nonzero(uses == uses[0])
                found = self._choose(chances[rows].reshape(-1, width), readings.option[rows[:width]], options)
                for use, link in zip(uses[::width].tolist(), found, strict=True):
                    links[use] = link
        self._follow_decisions(links)
        return links

    def _is_sure(self, chances: np.ndarray) -> np.ndarray:
        """Along the last axis: whether the best is likely, and twice as likely as the rest together."""
        best = chances.max(axis=-1)
        return (best > self.weights.link_above) & (3 * best >= 2 * chances.sum(axis=-1))

    def _choose(self, chances: np.ndarray, columns: np.ndarray, options: Options) -> Iterator[Link]:
        """The uses of one name are linked as one, except where a document is sure of something else."""

        def link(chance: np.ndarray) -> Link:
            best = np.argsort(-chance, kind="stable")[:_SHOWN]
            ranked = zip(chance[best].tolist(), columns[best].tolist(), strict=True)
            candidates = tuple(
                options.records[at].candidate(round(one, 3)) for one, at in ranked if one >= _WORTH_SHOWING
            )
            if self._is_sure(chance):
                return Link(candidates[0].ref, candidates[0].confidence, candidates)
            return Link(candidates=candidates)

        if len(chances) == 1:
            return iter([link(chances[0])])
        is_sure = self._is_sure(chances)
        is_apart = is_sure & (chances.argmax(axis=1) != chances.sum(axis=0).argmax())
        together = link(chances[~is_apart].mean(axis=0)) if not is_apart.all() else Link()
        is_apart = is_apart if together.ref else is_sure
        return (link(chances[at]) if apart else together for at, apart in enumerate(is_apart.tolist()))

    def _follow_decisions(self, links: list[Link]) -> None:
        """A person's choice for one mention holds for the same name in the rest of its document."""
        chosen = defaultdict(set)
        for mention in self.mentions.decided:
            chosen[self.use_of[mention]].add(self.mentions.refs[mention])
        for use, refs in chosen.items():
            ref = refs.pop() if len(refs) == 1 else NO_LINK
            chosen_link = Link() if ref == NO_LINK else Link(ref, _SUREST)
            links[use] = chosen_link._replace(candidates=links[use].candidates)


def _slug(name: Name) -> str:
    words = [name.kind, *sorted(name.titles), *name.words, name.number]
    return re.sub(r"\W+", "-", " ".join(words)[:60]).strip("-")


class _Outcome:
    """Hands out groups and links to the documents, which must come in the order in which they were read."""

    def __init__(self, collection: Collection, earlier: Earlier) -> None:
        mentions, self._authority = collection.mentions, collection.authority
        links = collection.links(earlier)
        self._links = [links[use] for use in collection.use_of.tolist()]
        # Without a list to check them against, the links of an earlier run stay.
        self._kept = mentions.decided if self._authority else set(mentions.refs)
        refs = [mentions.refs[at] if at in self._kept else link.ref for at, link in enumerate(self._links)]
        members = [
            (number if ref in (None, NO_LINK) else ref, number)
            for number, ref in zip(collection.groups, refs, strict=True)
        ]
        slugs: dict[object, str] = {}
        taken: Counter[str] = Counter()
        for (group, number), _ in Counter(members).most_common():
            if number != NO_NAME and group not in slugs:
                slug = _slug(mentions.names[number])
                taken[slug] += 1
                slugs[group] = slug if taken[slug] == 1 else f"{slug}.{taken[slug]}"
        self._groups = [slugs.get(group) for group, _ in members]
        self._next = 0

    def _linked(self, entity: Entity, mention: int) -> Entity:
        if (group := self._groups[mention]) is None:
            return entity
        ref, confidence, candidates = self._links[mention]
        if mention in self._kept:
            ref, confidence = entity.ref, entity.ref_confidence
        if not self._authority:
            candidates = entity.candidates or candidates
        if ref and all(one.ref != ref for one in candidates) and (record := self._authority.get(ref)):
            candidates = (record.candidate(confidence), *candidates)
        return replace(entity, group=group, ref=ref, ref_confidence=confidence, candidates=candidates)

    def apply(self, document: Document) -> Document:
        document.entities = [
            self._linked(entity, at) for at, entity in enumerate(document.entities, self._next)
        ]
        self._next += len(document.entities)
        return document


def collect(
    documents: Iterable[Document], authority: Authority | None, weights: Weights | None = None
) -> Collection:
    authority = authority or Authority()
    mentions = Mentions(authority.has)
    for document in documents:
        mentions.add(document)
    return Collection(mentions, authority, weights or shipped_weights())


def link_documents(
    documents: list[Document], authority: Authority | None = None, earlier: Earlier = ()
) -> None:
    """Give every entity but a date its `group`, and a `ref` where one is sure enough."""
    outcome = _Outcome(collect(documents, authority), earlier)
    for document in documents:
        outcome.apply(document)


def linked(
    documents: Iterable[Document], authority: Authority | None = None, earlier: Earlier = ()
) -> Iterator[Document]:
    """The same for a stream, which waits in a nameless temporary file. `earlier` is read after it."""
    with tempfile.TemporaryFile() as waiting:

        def stored() -> Iterator[Document]:
            for document in documents:
                pickle.dump(document, waiting, pickle.HIGHEST_PROTOCOL)
                yield document

        outcome = _Outcome(collect(stored(), authority), earlier)
        size = waiting.tell()
        waiting.seek(0)
        while waiting.tell() < size:
            yield outcome.apply(pickle.load(waiting))
