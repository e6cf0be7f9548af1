"""What linking needs to know of a collection, in far less memory than its documents take."""

from array import array
from collections import Counter
from collections.abc import Callable

import regex

from gritner.document import Document, Entity
from gritner.language_id import detected_language
from gritner.linking.names import DATE, PERSON, Name, kind_of, parse_name
from gritner.linking.titles import title_of

NO_LINK = "NIL"  # As `ref`: a person decided that there is no identifier.
NO_NAME = -1
_SAMPLE_CHARACTERS, _TELLING_CHARACTERS = 1000, 200
_WORD_BEFORE = regex.compile(r"(?r)(?<![\p{L}\p{N}])(\p{L}+\.?)[ \t]*\r?\n?[ \t]*\Z")
_SPECIFIC_PLACES = ("building", "street", "fac", "facility")


def is_decided(entity: Entity) -> bool:
    """Whether a person chose its identifier. The program's own confidence stays below 1."""
    return entity.ref is not None and entity.ref_confidence in (None, 1.0)


def titles_before(text: str, start: int) -> str:
    """Most taggers leave a title outside the name."""
    first = start
    while found := _WORD_BEFORE.search(text, max(first - 30, 0), first):
        word = found[1]
        title = title_of(word)
        ends_sentence = word.endswith(".") and title is not None and word[:-1].lower() == title.identity
        if not (title and title.identity and word[0].isupper()) or (ends_sentence and len(word) > 4):
            break
        if (ends_sentence and title.is_also_a_name) or start - first > 60:
            break
        first = found.start()
    return text[first:start]


def written_name(document: Document, entity: Entity, *, is_repaired: bool = True) -> str:
    """The name as it was meant, with a person's titles."""
    text = (is_repaired and entity.normalized) or entity.text
    if kind_of(entity.label) != PERSON:
        return text
    if document.language == "fr" and text.startswith("M. "):  # Elsewhere it is an initial.
        return f"Monsieur {text[3:]}"
    return titles_before(document.text, entity.start) + text


class Mentions:
    """Mentions are numbered in the order in which they were added, and so are documents and names."""

    def __init__(self, is_listed: Callable[[Name], bool] = lambda name: False) -> None:
        self.is_listed = is_listed
        self.names: list[Name] = []
        self.name, self.document = array("i"), array("i")  # Of each mention.
        self.refs: dict[int, str] = {}  # The identifiers that mentions came with.
        self.decided: set[int] = set()
        self.specific: set[int] = set()  # The names that were labelled as a building or a street.
        self.samples: list[str] = []  # Some text of each document, which shows how noisy it is.
        self.languages: list[str] = []
        self._numbers: dict[Name, int] = {}
        self._by_text: dict[tuple[str, str], int] = {}
        self._texts: dict[int, str] = {}

    def text_of(self, number: int) -> str:
        """One way to write the name."""
        name = self.names[number]
        return self._texts.get(number) or " ".join([*name.titles, *name.words, name.number.upper()])

    def number(self, name: Name) -> int:
        if (number := self._numbers.setdefault(name, len(self.names))) == len(self.names):
            self.names.append(name)
        return number

    def _parsed(self, label: str, text: str) -> int:
        if (number := self._by_text.get((label, text))) is None:
            number = self._by_text[label, text] = self.number(parse_name(kind_of(label), text))
            self._texts.setdefault(number, text)
            if label.lower() in _SPECIFIC_PLACES:
                self.specific.add(number)
        return number

    def _name_of(self, document: Document, entity: Entity) -> int:
        if kind_of(entity.label) == DATE:
            return NO_NAME
        if entity.correction and entity.confidence not in (None, 1.0):
            unrepaired = self._parsed(entity.label, written_name(document, entity, is_repaired=False))
            if self.is_listed(self.names[unrepaired]):  # The user's list knows better than repair does.
                return unrepaired
        return self._parsed(entity.label, written_name(document, entity))

    def add(self, document: Document) -> None:
        for entity in document.entities:
            number = self._name_of(document, entity)
            if entity.ref is not None and number != NO_NAME:
                self.refs[len(self.name)] = entity.ref
                if is_decided(entity):
                    self.decided.add(len(self.name))
            self.name.append(number)
            self.document.append(len(self.samples))
        start = max(len(document.text) - _SAMPLE_CHARACTERS, 0) // 2
        self.samples.append(document.text[start : start + _SAMPLE_CHARACTERS] if document.entities else "")
        is_telling = not document.language and len(self.samples[-1]) >= _TELLING_CHARACTERS
        self.languages.append(
            detected_language(self.samples[-1]) if is_telling else document.language or "en"
        )

    def main_languages(self) -> list[str]:
        return [language for language, _ in Counter(self.languages).most_common(3)]
