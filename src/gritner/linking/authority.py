"""The user's authority lists: an identifier for each person, place or thing, with its names."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gritner.document import Candidate
from gritner.linking.lookup import Fit, Lookup
from gritner.linking.names import PERSON, Name
from gritner.linking.weights import shipped_weights
from gritner.storage import StrPath


class Record(NamedTuple):
    ref: str
    name: str
    aliases: tuple[str, ...] = ()
    kind: str | None = None  # Without one, a mention of any kind may be linked to it.
    latitude: float | None = None
    longitude: float | None = None
    population: float | None = None

    def candidate(self, confidence: float | None = None) -> Candidate:
        return Candidate(self.ref, confidence, self.name, self.latitude, self.longitude)


def _merged(first: Record, second: Record) -> Record:
    """Two rows with one identifier. The more populous gives the position."""
    main, other = (second, first) if (second.population or 0) > (first.population or 0) else (first, second)
    placed = other if main.latitude is None else main
    aliases = tuple(
        name for name in dict.fromkeys([*first.aliases, second.name, *second.aliases]) if name != first.name
    )
    return first._replace(
        aliases=aliases, latitude=placed.latitude, longitude=placed.longitude, population=main.population
    )


class Authority:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records: list[Record] = []
        self._positions: dict[str, int] = {}
        for record in records:
            if (at := self._positions.setdefault(record.ref, len(self.records))) == len(self.records):
                self.records.append(record)
            else:
                self.records[at] = _merged(self.records[at], record)
        self._lookups: dict[bool, Lookup] = {}

    @classmethod
    def load(cls, paths: StrPath | Iterable[StrPath], id_column: str | None = None) -> "Authority":
        from gritner.linking.authority_files import read_records

        return cls(read_records(paths, id_column))

    def __len__(self) -> int:
        return len(self.records)

    def get(self, ref: str) -> Record | None:
        return self.records[self._positions[ref]] if ref in self._positions else None

    def _entries(self, of_people: bool) -> Iterator[tuple[str, int, Fit]]:
        for at, record in enumerate(self.records):
            if record.kind is None or (record.kind == PERSON) == of_people:
                yield record.name, at, Fit.NAME
                yield from ((alias, at, Fit.ALIAS) for alias in record.aliases)

    def lookup(self, of_people: bool) -> Lookup:
        if of_people not in self._lookups:
            self._lookups[of_people] = Lookup(self._entries(of_people), of_people=of_people)
        return self._lookups[of_people]

    def has(self, name: Name) -> bool:
        return name in self.lookup(name.kind == PERSON)

    def search(self, text: str, limit: int = 10) -> list[Candidate]:
        """The record with this identifier, or those with a name like this, best first."""
        if record := self.get(text.strip()):
            return [record.candidate()]
        costs = shipped_weights().edit_costs
        found = [
            pair for of_people in (False, True) for pair in self.lookup(of_people).browse(text, costs, limit)
        ]
        found.sort(key=lambda pair: (pair[0], -(self.records[pair[1]].population or 0)))
        return [self.records[at].candidate() for at in dict.fromkeys(at for _, at in found)][:limit]
