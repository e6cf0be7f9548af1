"""Finding the entries of a list of names that a mention may stand for."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from gritner.linking.familiarity import Familiarity
from gritner.linking.names import PERSON, PLACE, Name, is_short_for, parse_name, titles_agree
from gritner.linking.near import NearIndex
from gritner.linking.spelling import COST_A_LETTER, difference

_NEIGHBOURS = 4
_MAX_NAMESAKES, _MAX_LONGER = 200, 8
_QUALIFIER = regex.compile(r"\s*\([^()]*\)\s*$")
_DIVISIONS = (("county", "of"), ("canton", "de"), ("kanton",), ("kantons",), ("river",))
_parsed = lru_cache(1 << 16)(parse_name)


class Fit(IntEnum):
    """How a mention matches an entry, from worst to best."""

    SURNAME = 0
    BEGINNING = 1  # The first word of a place's name.
    NEAR = 2
    PART = 3  # Initials for forenames, or the name without "County of".
    ALIAS = 4
    NAME = 5


class Match(NamedTuple):
    target: int
    fit: Fit
    difference: list[float] | None = None  # For a near match.


class Lookup:
    """Either for people or for everything else, since their names are read in different ways."""

    def __init__(self, entries: Iterable[tuple[str, int, Fit]], *, of_people: bool) -> None:
        self._kind = PERSON if of_people else ""
        self._by_key: dict[str, list[tuple[str, int, Fit]]] = {}
        self._by_part: dict[str, list[tuple[str, int, Fit]]] = {}  # By surname, or else by first word.
        for entry in entries:
            text, target, _ = entry
            name = parse_name(self._kind, text)
            if (
                name.titles and not of_people
            ):  # The City of London is not what London means, if both are listed.
                entry = text, target, Fit.PART
            self._by_key.setdefault(name.key, []).append(entry)
            if name.given or (len(name.words) > 1 and entry[2] == Fit.NAME and not of_people):
                self._by_part.setdefault(name.surname or name.words[0], []).append(entry)
            if text.endswith(")") and not of_people and (plain := _QUALIFIER.sub("", text)):
                self._by_key.setdefault(parse_name("", plain).key, []).append((plain, target, Fit.ALIAS))

    def __contains__(self, name: Name) -> bool:
        return name.key in self._by_key

    @cached_property
    def _near(self) -> tuple[list[str], NearIndex]:
        keys = list(self._by_key)
        return keys, NearIndex(keys)

    def _parts_of_places(self, name: Name) -> Iterator[Match]:
        for key in {
            "".join(name.words[len(words) :]) for words in _DIVISIONS if name.words[: len(words)] == words
        }:
            yield from (
                Match(target, Fit.PART) for _, target, _ in self._by_key.get(key, [])[:_MAX_NAMESAKES]
            )
        if name.key.endswith("shire") and name not in self:
            yield from (
                Match(target, Fit.PART)
                for _, target, _ in self._by_key.get(name.key[:-5], [])[:_MAX_NAMESAKES]
            )
        if len(longer := self._by_part.get(name.key, ())) <= _MAX_LONGER:
            yield from (Match(target, Fit.BEGINNING) for _, target, _ in longer)

    def _exact(self, name: Name) -> Iterator[Match]:
        entries = self._by_key.get(name.key, [])[:_MAX_NAMESAKES]
        if name.kind != PERSON:
            yield from (Match(target, fit) for _, target, fit in entries)
            if name.kind == PLACE:
                yield from self._parts_of_places(name)
            return
        for text, target, fit in entries:
            if is_short_for(name, listed := _parsed(PERSON, text)):
                yield Match(
                    target, fit if name.given or name.number or name.titles == listed.titles else Fit.SURNAME
                )
        if len(namesakes := self._by_part.get(name.surname, ())) <= _MAX_NAMESAKES:
            for text, target, _ in namesakes:
                if (listed := _parsed(PERSON, text)).key == name.key:
                    continue
                if is_short_for(name, listed):
                    yield Match(target, Fit.PART if name.given else Fit.SURNAME)
                elif is_short_for(listed, name):  # The list lacks a middle name, or has only initials.
                    yield Match(target, Fit.PART if len(listed.given[0]) > 1 else Fit.SURNAME)

    def matches(
        self, names: Sequence[Name], edit_costs: np.ndarray, familiarity: Familiarity
    ) -> list[list[Match]]:
        found = [list(self._exact(name)) for name in names]
        if not (self._by_key and names):
            return found
        keys, index = self._near
        for query, at, cost in index.search(
            [name.key for name in names], edit_costs, _NEIGHBOURS, COST_A_LETTER
        ):
            name, entries = names[query], self._by_key[keys[at]][:_MAX_NAMESAKES]
            listed = _parsed(name.kind, entries[0][0])
            if row := difference(name, listed, cost, familiarity):
                found[query] += [
                    Match(target, Fit.NEAR, row)
                    for text, target, _ in entries
                    if name.kind != PERSON or titles_agree(name, _parsed(PERSON, text))
                ]
        return found

    def browse(self, text: str, edit_costs: np.ndarray, limit: int) -> Iterator[tuple[float, int]]:
        """For a search: entries of this name or surname, or spelt like it, each after its cost."""
        key = parse_name(self._kind, text).key
        for table in (self._by_key, self._by_part):
            yield from ((0.0, target) for _, target, _ in table.get(key, ()))
        keys, index = self._near
        for _, at, cost in index.search([key], edit_costs, limit, 2 * COST_A_LETTER):
            yield from ((cost, target) for _, target, _ in self._by_key[keys[at]])
