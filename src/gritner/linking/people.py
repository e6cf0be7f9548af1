"""The parts of a person's name as it is written."""

from typing import NamedTuple

import regex

from gritner.linking.titles import generation_of, is_particle, is_plain, is_suffix, title_of
from gritner.linking.words import folded, is_numeral

_WORD = regex.compile(r"[\p{L}\p{N}][^\s.]*(?:\.-[^\s.]+|(?<=\p{Ll}{2})\.\p{Ll}[^\s.]*)*\.?")
_ASIDE = regex.compile(r"\s\([^()]*\)|['’]s$")
_OF = ("of", "the")  # What follows is a realm or a byname, not a surname.
_AFTER_A_NAME = ("pasha", "pascha", "paschas", "pacha", "bey", "effendi")
_WORDS_OF_NOTE = frozenset(_OF + _AFTER_A_NAME)


class Person(NamedTuple):
    titles: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    surname: tuple[str, ...] = ()  # With its particles. A name of one word counts as a surname.
    number: str = ""  # A regnal number, or Jr.

    @property
    def surname_first(self) -> str:
        parts = [" ".join(self.surname), " ".join(self.given)]
        if not self.given:
            return f"{parts[0]} {self.number}".strip()
        return ", ".join(filter(None, [*parts, self.number]))


def is_initial(word: str) -> bool:
    return len(word.rstrip(".")) == 1 and word[0].isalpha()


def _is_title(word: str) -> bool:
    title = title_of(word)
    return title is not None and (bool(title.identity) or not title.is_also_a_name or word.endswith("."))


def _after_titles(words: list[str]) -> int:
    """Where the name itself starts, after titles and, as in "the late Mr. Hume", words in small letters."""
    has_capitals = any(word[0].isupper() for word in words)
    start = 0
    while start < len(words) - 1 and words[start].lower() != "of":
        word = words[start]
        is_small = has_capitals and word.islower() and not is_particle(word)
        if not (is_small or word.lower() == "the" or _is_title(word)):
            break
        start += 1
    return start


def _parts(words: list[str]) -> Person:
    start = _after_titles(words)
    titles, words = tuple(filter(_is_title, words[:start])), words[start:]
    number = ""
    while len(words) > 1:
        last = words[-1].rstrip(".")
        if generation_of(last) or (last.isupper() and is_numeral(last) and last != "L"):
            number = words[-1] if generation_of(last) else last
        elif folded(last) in _AFTER_A_NAME:
            titles += (last,)
        elif not (
            len(words) > 2 and is_suffix(last) and (words[-1].endswith(".") or last.lower() == "esquire")
        ):
            break
        words = words[:-1]
    if any(word.lower() in _OF for word in words) or is_initial(words[-1]):
        return Person(titles, (), tuple(words), number)
    first = len(words) - 1
    while first and is_particle(words[first - 1]) and not is_initial(words[first - 1]):
        first -= 1
    return Person(titles, tuple(words[:first]), (*words[first:-1], words[-1].rstrip(".")), number)


def _is_description(words: list[str]) -> bool:
    """As in "Mayor of Poole" or "président", where the name stands on the other side of a comma."""
    rest = words[_after_titles(words) :]
    if words[0].islower() and not any(map(_is_title, words)) and not is_particle(words[0]):
        return True
    return rest[0].lower() in ("of", "von") or _is_title(rest[-1]) or rest[-1].islower()


def parse_person(text: str) -> Person:
    plain = text.split()
    if plain and all(map(is_plain, plain)) and _WORDS_OF_NOTE.isdisjoint(text.lower().split()):
        return Person((), tuple(plain[:-1]), (plain[-1],))
    clauses = [words for clause in _ASIDE.sub("", text).split(",") if (words := _WORD.findall(clause))]
    if not clauses:
        return Person(surname=(text,))
    numbers = [words[0] for words in clauses[1:] if len(words) == 1 and generation_of(words[0])]
    clauses = [words for words in clauses if words[0] not in numbers and not words[0][0].isdigit()] or clauses
    if len(clauses) > 1 and _is_inverted(*clauses[:2]):
        person = _parts(clauses[1] + clauses[0])
    elif len(clauses) == 1:
        person = _parts(clauses[0])
    else:
        person = _parts(next((words for words in clauses if not _is_description(words)), clauses[0]))
    return person._replace(number=numbers[0]) if numbers else person


def _is_inverted(surname: list[str], given: list[str]) -> bool:
    """As a catalogue writes it: "Hume, David"."""
    if not all(map(is_particle, surname[:-1])) or (
        len(given) == 1 and is_suffix(given[0]) and "." in given[0][2:]
    ):
        return False
    if (title := title_of(surname[-1])) and not title.is_also_a_name:
        return False
    return not _is_title(given[-1]) and all(word[0].isupper() or is_particle(word) for word in given)
