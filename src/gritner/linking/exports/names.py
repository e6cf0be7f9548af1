"""The register as CSV, with one row a name."""

from collections.abc import Iterable, Iterator

from gritner.document import Document
from gritner.formats.csv_rows import BYTE_ORDER_MARK, csv_lines
from gritner.formats.notes import Notes
from gritner.linking.register import Entry, build_register

_HEADINGS = "name,type,count,spellings,places,sort_name,title,"
_HEADINGS += "confidence,identifier,identifier_confidence,candidates,group"
_MAX_CELL = 32_000  # Excel breaks the row of a longer one.


def _listed(items: Iterable[str]) -> str:
    text = "; ".join(items)
    return text if len(text) <= _MAX_CELL else f"{text[:_MAX_CELL].rpartition('; ')[0]}; ..."


def _row(entry: Entry) -> list[object]:
    spellings = _listed(f"{text} ({count})" for text, count in entry.spellings.most_common())
    others = (one for one in entry.candidates if one.ref != entry.ref)
    candidates = _listed(f"{one.ref} {one.name or ''} ({one.confidence})" for one in others)
    name, sort_name, title = entry.forms()
    found = [
        name,
        entry.label,
        entry.count,
        spellings,
        _listed(entry.pages),
        sort_name,
        title,
        entry.confidence,
    ]
    return [*found, entry.ref, entry.ref_confidence, candidates, entry.group]


def write(documents: Iterable[Document], notes: Notes, everything: bool = False) -> Iterator[str]:
    entries = build_register(documents, everything=True)
    yield f"{BYTE_ORDER_MARK}{_HEADINGS}\r\n"
    for entry in entries:
        if entry.is_minor and not everything:
            notes["names left out as MISC or weak guesses, which the format all-names keeps"] += 1
        else:
            yield csv_lines([_row(entry)])
