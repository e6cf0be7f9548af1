"""Gathering the mentions of one name: its spellings first, then its short forms."""

from collections import defaultdict
from collections.abc import Collection
from itertools import groupby

from gritner.linking.familiarity import Familiarity, Noise
from gritner.linking.mentions import NO_NAME, Mentions
from gritner.linking.names import NO_TITLES, ORGANISATION, PERSON, PLACE, Name, is_short_for
from gritner.linking.spelling import Spellings
from gritner.linking.weights import Weights
from gritner.linking.words import is_numeral

_MAX_NAMESAKES = 60  # Among more than this, a short form is taken to be ambiguous.
_RARE_SURNAME = 3.3  # On the Zipf scale. A commoner one is completed only inside its own document.
_SMALL_WORDS = frozenset(["of", "the", "and", "for", "de", "des", "du", "la", "der", "fur", "und", "et"])


def _fullness(name: Name) -> tuple[int, int, int, int, list[str], str]:
    letters = sum(map(len, name.given))
    return len(name.words), letters, len(name.number), len(name.titles), sorted(name.titles), name.key


def _initials(name: Name) -> str:
    return "".join(word[0] for word in name.words if word not in _SMALL_WORDS)


def _handles(name: Name) -> set[tuple[str, str]]:
    """What a shorter form of this name may be made of."""
    if name.kind != PERSON:
        handles = {(f"{name.kind} head", name.surname)} if name.surname else set()
        return (
            handles | {(name.kind, _initials(name))} if 1 < len(_initials(name)) < len(name.key) else handles
        )
    handles = {("", word) for word in name.words[len(name.given) :] if len(word) > 3} | {("", name.surname)}
    if name.given:
        handles |= {(name.given[0], name.surname), (name.given[0][0], name.surname), (name.given[0], "")}
    return handles


def _abbreviates(short: Name, full: Name) -> bool:
    if len(short.words) != len(full.words) or short.key == full.key:
        return False
    pairs = zip(short.words, full.words, strict=True)
    return all(word == other or (word == other[0] and not is_numeral(other)) for word, other in pairs)


class _Scope:
    """The names of one document, or of the whole collection, where a short form needs more to go on."""

    def __init__(self, names: Collection[Name], familiarity: Familiarity | None = None) -> None:
        self._names, self._familiarity = names, familiarity
        self._is_document = familiarity is None
        self._by_handle = defaultdict(list)
        for name in names:
            for handle in _handles(name):
                self._by_handle[handle].append(name)

    def _with(self, *handle: str) -> list[Name]:
        found = self._by_handle.get(handle, [])  # type: ignore[arg-type]
        return found if len(found) <= _MAX_NAMESAKES else []

    def _is_telling(self, name: Name) -> bool:
        return self._familiarity is None or self._familiarity.of(name.words) < _RARE_SURNAME

    def _fuller_people(self, name: Name) -> list[Name]:
        if not name.surname:
            return []
        others = self._with(name.given[0] if name.given else "", name.surname)
        fuller = [one for one in others if _fullness(one) > _fullness(name) and is_short_for(name, one)]
        if fuller and not name.given and not self._is_telling(name):
            return [one for one in fuller if name.number and one.key == name.key]
        if self._is_document and not (name.given or name.number or name.titles):
            return fuller + self._with(name.surname, "")  # One word may also be a forename.
        return fuller

    def _fuller_things(self, name: Name) -> list[Name]:
        if not (self._is_document or name.kind == PLACE) or name.kind not in (PLACE, ORGANISATION):
            return []
        if name.is_acronym and (spelt_out := self._with(name.kind, name.key)):
            return spelt_out if self._is_document or len(name.words) > 1 else []
        if name.marks or len(name.words[0]) == 1:  # As N. Carolina is.
            return [one for one in self._with(name.kind, _initials(name)) if _abbreviates(name, one)]
        longer = self._with(f"{name.kind} head", name.key)
        return longer if longer and (len(name.words) > 1 or self._is_telling(name)) else []

    def completions(self) -> dict[Name, Name]:
        """For each short form, the one fuller name that it can stand for."""
        found = {}
        for name in self._names:
            fuller = self._fuller_people(name) if name.kind == PERSON else self._fuller_things(name)
            if fuller and (full := _only(fuller)):
                found[name] = full
        return _without_rivals({short: _last(found, full) for short, full in found.items()})


def _only(fuller: list[Name]) -> Name | None:
    """The fullest of these names, if all the others are short for it."""
    fullest = max(fuller, key=_fullness)
    if fullest.kind != PERSON:
        return (
            fullest
            if all(fullest.key == name.key or fullest.surname == name.key for name in fuller)
            else None
        )
    return (
        fullest
        if all(fullest.surname.endswith(name.surname) and is_short_for(name, fullest) for name in fuller)
        else None
    )


def _last(found: dict[Name, Name], name: Name) -> Name:
    while name in found:  # This ends, since each step leads to a fuller name.
        name = found[name]
    return name


def _without_rivals(found: dict[Name, Name]) -> dict[Name, Name]:
    """If two titles claim one untitled name, as a mother's and a daughter's may, neither gets it."""
    titles: dict[Name, list[frozenset[str]]] = defaultdict(list)
    for short, full in found.items():
        if short.titles and not full.titles and short.kind == PERSON:
            titles[full].append(short.titles)
    return {
        short: full
        for short, full in found.items()
        if not short.titles or full not in titles or frozenset.intersection(*titles[full])
    }


def _respelt(mentions: Mentions, meant: dict[tuple[str, str], Name]) -> list[int]:
    """People keep their titles. "State of X" keeps its own only if there is a "City of X" too."""
    pairs = [(name, meant.get((name.kind, name.key), name)) for name in mentions.names]
    towns = {right.key for name, right in pairs if name.kind == PLACE and "town" in name.titles}
    numbers = []
    for name, right in pairs:
        keeps_titles = name.kind == PERSON or ("state" in name.titles and right.key in towns)
        numbers.append(
            mentions.number(
                right._replace(titles=name.titles if keeps_titles else NO_TITLES, gender=name.gender)
            )
        )
    return numbers


def _completed(numbers: list[int], mentions: Mentions, familiarity: Familiarity | None = None) -> list[int]:
    present = [mentions.names[number] for number in dict.fromkeys(numbers) if number != NO_NAME]
    found = _Scope(present, familiarity).completions() if len(present) > 1 else {}
    completed = {mentions.number(short): mentions.number(full) for short, full in found.items()}
    return [completed.get(number, number) for number in numbers]


def group_names(mentions: Mentions, familiarity: Familiarity, noise: Noise, weights: Weights) -> list[int]:
    """For each mention, the number of the name that stands for its group."""
    respelt = _respelt(mentions, Spellings(mentions, familiarity, noise).meant(weights))
    grouped = []
    for _, members in groupby(zip(mentions.document, mentions.name, strict=True), lambda pair: pair[0]):
        grouped += _completed(
            [NO_NAME if number == NO_NAME else respelt[number] for _, number in members], mentions
        )
    return _completed(grouped, mentions, familiarity)
