"""The identifiers that each name may have, from the authority lists and from earlier decisions."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gritner.linking.authority import Authority, Record
from gritner.linking.familiarity import Familiarity
from gritner.linking.lookup import Fit, Lookup, Match
from gritner.linking.mentions import NO_LINK, Mentions
from gritner.linking.names import PERSON, PLACE, Name, parse_name
from gritner.linking.spelling import DIFFERENCE_FEATURES
from gritner.linking.words import has_debris, unbroken

_MAX_CANDIDATES = 30
_NO_DIFFERENCE = [0.0] * len(DIFFERENCE_FEATURES)
_UNKNOWN = -1.0
_WIKIDATA = re.compile(r"(?:^|/)Q([0-9]{1,10})$")
_USUAL_NUMBER = 5.0  # As a power of ten, for any other identifier.

NAME_FEATURES = {
    **dict.fromkeys(DIFFERENCE_FEATURES, 0),
    "cost": -1,
    "cost_a_letter": -1,
    "fit": 1,
    "fit_behind_best": -1,
    "rivals": -1,
    "is_beginning": 0,
    "is_listed": 0,
    "population": 1,
    "population_share": 1,
    "population_for_fame": 0,
    "aliases": 1,
    "wikidata_number": -1,
    "wikidata_behind_first": -1,
    "earlier_count": 1,
    "earlier_share": 1,
    "earlier_against": -1,
    "earlier_against_share": -1,
    "earlier_cost": -1,
    "zipf": 0,
    "letters": 1,
    "words": 0,
    "is_person": 0,
    "is_place": 0,
    "is_building": 0,
    "has_debris": 0,
    "gazetteer_size": -1,
}


class Precedents:
    """How often people gave each name each identifier."""

    def __init__(self, decided: Iterable[tuple[str, str, str]]) -> None:
        """From the kind, the name as written and the identifier."""
        counts: Counter[tuple[str, str, str]] = Counter()
        for (kind, text, ref), count in Counter(decided).items():
            counts[parse_name(kind, text).kind, text, ref] += count
        self._decided, self._counts = list(counts), list(counts.values())

    def lookup(self, of_people: bool) -> Lookup:
        entries = (
            (text, at, Fit.NAME)
            for at, (kind, text, _) in enumerate(self._decided)
            if (kind == PERSON) == of_people
        )
        return Lookup(entries, of_people=of_people)

    def votes(self, name: Name, matches: list[Match]) -> tuple[Counter[str], Match | None]:
        """The decisions on the likest name that has any, and how that name matches."""
        matches = [match for match in matches if self._decided[match.target][0] == name.kind]
        best = max(matches, key=_closeness, default=None)
        votes: Counter[str] = Counter()
        for match in matches:
            if best and _closeness(match) == _closeness(best):
                votes[self._decided[match.target][2]] += self._counts[match.target]
        return votes, best


class Options(NamedTuple):
    """A row for each pair of a name and an identifier. The rows of one name are together."""

    name: np.ndarray
    records: list[Record]
    features: np.ndarray  # NAME_FEATURES
    is_bare_surname: np.ndarray  # Never enough for a link, though worth a look.

    @property
    def earlier_support(self) -> np.ndarray:
        """A half, and up to three for the decisions on this very name, so context can outweigh them."""
        columns = [
            list(NAME_FEATURES).index(name) for name in ("earlier_count", "earlier_share", "earlier_cost")
        ]
        count, share, cost = self.features[:, columns].T
        return 0.5 + np.minimum(count, 3 * share) * (cost == 0)


def _closeness(match: Match) -> tuple[int, float]:
    return match.fit, -match.difference[0] if match.difference else 0.0


def _log_population(record: Record) -> float:
    return math.log10(record.population) if record.population else _UNKNOWN


def _wikidata_number(record: Record) -> float:
    """Wikidata numbered the best-known places first, and a town before the district named after it."""
    found = _WIKIDATA.search(record.ref) if record.kind == PLACE else None
    return math.log10(max(int(found[1]), 1000)) if found else _USUAL_NUMBER


def _listed(name: Name, matches: list[Match], authority: Authority) -> dict[str, tuple[Record, Match]]:
    records = authority.records
    fitting = [match for match in matches if records[match.target].kind in (None, name.kind)]
    fitting.sort(
        key=lambda one: (
            min(one.fit, Fit.ALIAS),
            _closeness(one)[1],
            records[one.target].population or 0,
            one.fit,
        ),
        reverse=True,
    )
    found: dict[str, tuple[Record, Match]] = {}
    for match in fitting[:_MAX_CANDIDATES]:
        found.setdefault(records[match.target].ref, (records[match.target], match))
    return found


def _rows(
    listed: Mapping[str, tuple[Record, Match]],
    votes: Counter[str],
    precedent: Match | None,
    zipf: float,
    authority: Authority,
) -> Iterator[tuple[Record, Match, list[float]]]:
    """The features that differ between one name's candidates."""
    levels = {ref: min(match.fit, Fit.ALIAS) for ref, (_, match) in listed.items()}
    rivals, best = Counter(levels.values()), max((match.fit for _, match in listed.values()), default=0)
    people: dict[int, float] = defaultdict(float)
    for ref, (record, _) in listed.items():
        people[levels[ref]] += record.population or 1
    numbers = {ref: _wikidata_number(record) for ref, (record, _) in listed.items()}
    first = min((numbers[ref] for ref in listed if levels[ref] == min(best, Fit.ALIAS)), default=0)
    earlier_cost = precedent.difference[1] if precedent and precedent.difference else 0.0
    for ref in {**listed, **votes}:
        if ref in listed:
            (record, match), level = listed[ref], levels[ref]
            standing: list[float] = [match.fit, best - match.fit, rivals[level] - 1]
            share = (record.population or 1) / people[level]
        elif ref != NO_LINK and precedent:
            record, match = authority.get(ref) or Record(ref, ""), precedent
            standing, share = [match.fit, max(best - match.fit, 0), rivals[Fit.ALIAS]], 0.0
        else:
            continue
        standing += [match.fit == Fit.BEGINNING, ref in listed]
        population = _log_population(record)
        size = [population, share, population - zipf if record.population else -9, len(record.aliases)]
        size += [numbers.get(ref, _USUAL_NUMBER), max(numbers.get(ref, first) - first, 0)]
        against, total = votes.total() - votes[ref], votes.total() or 1
        earlier = [votes[ref], votes[ref] / total, against, against / total, earlier_cost]
        if votes[ref] and precedent and precedent.fit > match.fit:
            match = precedent
        yield record, match, [*(match.difference or _NO_DIFFERENCE), *standing, *size, *earlier]


def find_options(
    numbers: Sequence[int],
    mentions: Mentions,
    authority: Authority,
    precedents: Precedents,
    edit_costs: np.ndarray,
    familiarity: Familiarity,
) -> Options:
    owners, features, is_bare = array("i"), array("f"), array("b")
    records = []
    located = sum(
        record.latitude is not None or record.population is not None for record in authority.records
    )
    for of_people in (False, True):
        chosen = [number for number in numbers if (mentions.names[number].kind == PERSON) == of_people]
        if not (names := [mentions.names[number] for number in chosen]):
            continue
        in_lists = authority.lookup(of_people).matches(names, edit_costs, familiarity)
        decided = precedents.lookup(of_people).matches(names, edit_costs, familiarity)
        for number, name, matches, earlier in zip(chosen, names, in_lists, decided, strict=True):
            if not (matches or earlier):
                continue
            zipf, is_place = familiarity.of(name.words), name.kind == PLACE
            shared = [zipf, len(name.key), len(name.words), of_people, is_place, number in mentions.specific]
            shared += [has_debris(unbroken(mentions.text_of(number))), math.log10(1 + located * is_place)]
            listed = _listed(name, matches, authority)
            for record, match, row in _rows(listed, *precedents.votes(name, earlier), zipf, authority):
                owners.append(number)
                records.append(record)
                features.extend(row + shared)
                is_bare.append(match.fit == Fit.SURNAME)
    return Options(
        np.array(owners), records, np.array(features).reshape(-1, len(NAME_FEATURES)), np.array(is_bare, bool)
    )
