"""The index of names: CSV with one row a name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from gritner.document import Document
from gritner.formats.base import Format, Notes
from gritner.formats.csv_rows import BYTE_ORDER_MARK, csv_lines

MAX_PLACES = 20


@dataclass
class _Name:
    repaired: Counter[str] = field(default_factory=Counter)
    spellings: Counter[str] = field(default_factory=Counter)
    places: dict[str, None] = field(default_factory=dict)


def write_names(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    names: dict[tuple[str, str], _Name] = defaultdict(_Name)
    for document in documents:
        for entity in document.entities:
            repaired = " ".join((entity.normalized or entity.text).split())
            name = names[entity.label, repaired.casefold()]
            name.repaired[repaired] += 1
            name.spellings[" ".join(entity.text.split())] += 1
            if len(name.places) <= MAX_PLACES:
                name.places[f"{document.id}" + (f" p. {entity.page}" if len(document.pages) > 1 else "")] = (
                    None
                )
    yield f"{BYTE_ORDER_MARK}name,type,count,spellings,places\r\n"
    for (label, _), name in sorted(names.items(), key=lambda item: (-item[1].spellings.total(), item[0])):
        spellings = "; ".join(f"{text} ({count})" for text, count in name.spellings.most_common())
        places = "; ".join([*name.places][:MAX_PLACES]) + ("; ..." if len(name.places) > MAX_PLACES else "")
        usual = max(name.repaired, key=lambda text: (not text.isupper(), name.repaired[text]))
        yield csv_lines([(usual, label, name.spellings.total(), spellings, places)])


FORMAT = Format("names", (".csv",), write=write_names)
