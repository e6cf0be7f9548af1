"""The register: each person, place and organisation once."""

import unicodedata
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import regex

from gritner.document import Candidate, Document, Entity
from gritner.formats.provenance import name_of
from gritner.linking.mentions import NO_LINK, written_name
from gritner.linking.names import DATE, MAX_NAME_CHARACTERS, PERSON, kind_of
from gritner.linking.people import Person, parse_person
from gritner.linking.words import has_debris, unbroken

__all__ = [
    "NO_LINK",
    "Entry",
    "MentionId",
    "Register",
    "build_register",
    "grouped",
    "is_address",
    "ref_of",
    "usual_name",
]

WEAK_BELOW = 0.5


class MentionId(NamedTuple):
    document: int  # Its position in the collection.
    start: int
    end: int


def usual_name(spellings: Counter[str]) -> str:
    """The commonest spelling, but a clean one in small letters before any other."""
    return max(
        spellings,
        key=lambda text: (not has_debris(text), not text.isupper(), not text.islower(), spellings[text]),
    )


@dataclass(slots=True)
class Entry:
    group: str
    labels: Counter[str] = field(default_factory=Counter)
    meant: Counter[str] = field(default_factory=Counter)  # The spellings after repair, with any titles.
    spellings: Counter[str] = field(default_factory=Counter)  # As they stand in the text.
    confidence: float | None = None  # That of its surest mention. A labelled mention has none, and is sure.
    is_sure: bool = False
    ref: str | None = None
    ref_confidence: float | None = None
    candidates: tuple[Candidate, ...] = ()
    pages: list[str] = field(default_factory=list)
    mentions: list[MentionId] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.labels.most_common(1)[0][0]

    @property
    def count(self) -> int:
        return len(self.mentions)

    @property
    def record(self) -> Candidate | None:
        """What the authority list says of the identifier."""
        return next((one for one in self.candidates if one.ref == self.ref), None)

    @property
    def is_minor(self) -> bool:
        is_weak = not self.is_sure and (self.confidence or 0) < WEAK_BELOW
        return not self.ref and (kind_of(self.label) == "misc" or (is_weak and not self.title))

    def person(self) -> Person | None:
        """The fullest form of a person's name."""
        if kind_of(self.label) != PERSON or len(usual_name(self.meant)) > MAX_NAME_CHARACTERS:
            return None
        forms = {text: parse_person(text.partition("—")[0] or text) for text in self.meant}
        fullness = {
            text: (
                bool(one.number),
                any(len(word) > 1 and word[-1] != "." for word in one.given[:1]),
                bool(one.given),
            )
            for text, one in forms.items()
        }
        most = max(fullness.values())
        fullest = forms[
            usual_name(Counter({text: count for text, count in self.meant.items() if fullness[text] == most}))
        ]
        titles = (forms[text].titles for text, _ in self.meant.most_common())
        return fullest._replace(titles=next(filter(None, titles), ()))

    def forms(self) -> tuple[str, str, str]:
        """The name as it is read, the name as it is filed, and a person's titles."""
        if not (person := self.person()):
            name = usual_name(self.meant)
            return name, name, ""
        titles = () if person.given else person.titles  # A surname alone does not tell a man from his wife.
        name = " ".join([*titles, *person.given, *person.surname, person.number]).strip()
        return name, person.surname_first, " ".join(person.titles)

    @property
    def name(self) -> str:
        return self.forms()[0]

    @property
    def sort_name(self) -> str:
        return self.forms()[1]

    @property
    def title(self) -> str:
        return self.forms()[2]

    def add(self, position: int, document: Document, entity: Entity) -> None:
        self.labels[entity.label] += 1
        self.meant[unbroken(written_name(document, entity))] += 1
        self.spellings[unicodedata.normalize("NFC", " ".join(entity.text.split()))] += 1
        self.mentions.append(MentionId(position, entity.start, entity.end))
        if entity.confidence is None:
            self.is_sure = True
        else:
            self.confidence = max(self.confidence or 0, entity.confidence)
        has_number = any(page.number > 1 for page in document.pages[-1:])  # Not a scan of one page.
        page = name_of(document) + (f" p. {entity.page}" if has_number else "")
        if self.pages[-1:] != [page]:
            self.pages.append(page)
        if ref_of(entity) and (not self.ref or (entity.ref_confidence or 1) > (self.ref_confidence or 1)):
            self.ref, self.ref_confidence = entity.ref, entity.ref_confidence
            self.candidates = entity.candidates or self.candidates
        self.candidates = self.candidates or entity.candidates


def ref_of(entity: Entity) -> str | None:
    return None if entity.ref == NO_LINK else entity.ref


def is_address(ref: str) -> bool:
    return bool(regex.fullmatch(r"https?://[^\s<>]+", ref))


class Register:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._documents = 0

    def add(self, document: Document) -> None:
        for entity in document.entities:
            if entity.group is not None:
                if entity.group not in self._entries:
                    self._entries[entity.group] = Entry(entity.group)
                self._entries[entity.group].add(self._documents, document, entity)
        self._documents += 1

    def entries(self) -> list[Entry]:
        """Commonest first."""
        return sorted(self._entries.values(), key=lambda entry: (-entry.count, entry.group))


def _keeping_groups(documents: Iterable[Document]) -> Iterator[Document]:
    from gritner.linking.linker import linked  # It loads Numba, which linked documents do not need.

    before: deque[list[str | None]] = deque()

    def noted() -> Iterator[Document]:
        for document in documents:
            before.append([entity.group for entity in document.entities])
            yield document

    for document in linked(noted()):
        pairs = zip(document.entities, before.popleft(), strict=True)
        document.entities = [replace(entity, group=group) if group else entity for entity, group in pairs]
        yield document


def grouped(documents: Iterable[Document]) -> Iterator[Document]:
    """The documents, with a group for each entity that lacks one."""
    stream = iter(documents)
    for document in stream:
        if any(entity.group is None and kind_of(entity.label) != DATE for entity in document.entities):
            yield from _keeping_groups(chain([document], stream))
        else:
            yield document


def build_register(documents: Iterable[Document], everything: bool = False) -> list[Entry]:
    """Without `everything`, MISC and weak guesses are left out unless they have an identifier."""
    register = Register()
    for document in grouped(documents):
        register.add(document)
    return [entry for entry in register.entries() if everything or not entry.is_minor]
