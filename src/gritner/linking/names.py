"""A name, reduced to what decides whether it is the same as another."""

from functools import cache, lru_cache
from typing import NamedTuple

import regex

from gritner.linking.people import is_initial, parse_person
from gritner.linking.titles import forename_in_full, generation_of, is_feminine, title_of
from gritner.linking.words import folded, folded_words, is_numeral, unbroken

PERSON, PLACE, ORGANISATION, DATE = "per", "loc", "org", "date"
_LABELS = {
    PERSON: "per pers person people persname",
    PLACE: "loc location place placename gpe geo city country building street fac facility",
    ORGANISATION: "org organisation organization orgname corporation company",
    DATE: "date time",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
_ARTICLE = regex.compile(r"(?:[Tt]he|THE|de[rmns]|die|das|l[ae]s?) (?=\p{L})|l['’](?=\p{Lu})")
_TOWN_OR_STATE = regex.compile(
    r"(?i)(?:(?P<town>(?:city|town|village|parish|borough|island) of|stadt|gemeinde|(?:ville|commune) de)"
    r"|(?P<state>(?:state|province|territory|kingdom|colony) of|königreich|provinz|royaume de)) (?=\p{L})"
)
_SITUATED = frozenset(["under", "upon", "on", "am", "an", "im", "bei", "ob", "sur", "sous", "en"])
_LEGAL_FORMS = frozenset(["inc", "ltd", "plc", "llc", "corp", "gmbh"])
_WORDS_MEANT = {"saint": "st", "sankt": "st", "company": "co"}
NO_TITLES: frozenset[str] = frozenset()
MAX_NAME_CHARACTERS = 200  # A longer name is compared only as a whole.


class Name(NamedTuple):
    kind: str
    key: str  # Its letters. A person's titles are not among them.
    words: tuple[str, ...]
    marks: tuple[str, ...] = ()  # Numbers and initials, in which a difference is never noise.
    given: tuple[str, ...] = ()
    surname: str = ""  # Of a place, the part that may stand for it, as Stoke does for Stoke-on-Trent.
    number: str = ""
    titles: frozenset[str] = NO_TITLES  # Of a place, "town" or "state" if its name says which it is.
    gender: str = ""  # That of its titles.
    is_acronym: bool = False


@lru_cache(1024)
def kind_of(label: str) -> str:
    """PER, pers and PERSON are one kind. A type of the user's own is a kind by itself."""
    return _KINDS.get(label.lower(), label.lower())


def standard_kind(label: str) -> str | None:
    return _KINDS.get(label.lower())


@cache
def _countries() -> frozenset[str]:
    from country_list import countries_for_language

    names = (name for language in ("en", "de", "fr") for _, name in countries_for_language(language))
    return frozenset(_thing(PLACE, name).key for name in names)


def parse_name(kind: str, text: str) -> Name:
    text = unbroken(text)
    if kind in (PERSON, PLACE, ORGANISATION):
        text = text.partition("—")[0] or text
    if kind == ORGANISATION and _thing(kind, text[:MAX_NAME_CHARACTERS]).key in _countries():
        kind = PLACE  # A state that acts is still the same state.
    if (
        len(text) > MAX_NAME_CHARACTERS
        or not (name := _person(text) if kind == PERSON else _thing(kind, text)).key
    ):
        return Name(kind, text, (folded(text) or " ",))
    return name


def _thing(kind: str, text: str) -> Name:
    if article := _ARTICLE.match(text):
        text = text[article.end() :]
    titles = NO_TITLES
    if kind in (PLACE, "") and (opening := _TOWN_OR_STATE.match(text)):
        text, titles = text[opening.end() :], frozenset(["town" if opening["town"] else "state"])
    words = [_WORDS_MEANT.get(word, word) for word in folded_words(text.replace("&", " and "))]
    if len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    if kind == PLACE:  # Here a digit inside a word, or a letter alone at the start, is mostly a misreading.
        marks = [word for word in words[1:] if len(word) == 1 or is_numeral(word)]
        marks += [word for word in words[:1] if word[0].isdigit() and len(words) > 1]
    else:
        marks = [word for word in words if len(word) == 1 or not word.isalpha() or is_numeral(word)]
    key, head = "".join(words), ""
    if kind == PLACE and len(words) > 2:
        head = words[0] if words[1] in _SITUATED else "".join(words[:2]) if words[2] == "of" else ""
    return Name(
        kind, key, tuple(words), tuple(marks), (), head, "", titles, "", len(key) < 8 and text.isupper()
    )


def _person(text: str) -> Name:
    person = parse_person(text)
    titles = [title for title in map(title_of, person.titles) if title and title.identity]
    given = [forename_in_full(word) for written in person.given for word in folded_words(written)]
    surname = folded_words(" ".join(person.surname))
    number = person.number and (generation_of(person.number) or person.number.lower())
    initials = [word for word in given if len(word) == 1]
    letters = "".join([f"{word}." if len(word) == 1 else word for word in given] + surname)
    initials += [folded(word[0]) for word in person.surname if is_initial(word)]
    return Name(
        PERSON,
        f"{letters}/{number}" if number else letters,
        (*given, *surname),
        (*initials, number) if number else tuple(initials),
        tuple(given),
        "".join(surname),
        number,
        frozenset(title.identity for title in titles) or NO_TITLES,
        next((title.gender for title in titles if title.gender), ""),
    )


def titles_agree(one: Name, other: Name) -> bool:
    if one.titles and other.titles:
        return bool(one.titles & other.titles) and {one.gender, other.gender} != {"m", "f"}
    titled, plain = (one, other) if one.titles else (other, one)
    if not (titled.gender and plain.given) or (titled.gender == "m" and titled.given):
        return True
    # A wife is often called by her husband's forename, so a feminine title needs a feminine one.
    return (titled.gender == "f") == is_feminine(plain.given[0])


def is_short_for(short: Name, full: Name) -> bool:
    """Whether `full` says all that `short` does about a person's forenames and number."""
    if short.number not in ("", full.number) or (short.given and short.number != full.number):
        return False
    if not titles_agree(short, full) or len(short.given) > len(full.given):
        return False
    pairs = zip(short.given, full.given, strict=False)
    return all(word == other or (len(word) == 1 and other.startswith(word)) for word, other in pairs)
