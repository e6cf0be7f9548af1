"""CSV for people: one row a mention, or one row a name."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gritner.document import Box, Document, Entity
from gritner.formats.base import Format, Notes

CONTEXT_CHARACTERS = 60
MAX_PLACES = 20
# A spelling joins a name one letter away if both are this long, and the name is this many times as common.
MIN_VARIANT_LENGTH, MIN_LEAD = 7, 3
_MARK = "\ufeff"  # Without it, Excel does not read UTF-8.


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = " ".join(value.replace("\0", " ").split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def _lines(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    # Quoted, so that a program that divides at semicolons finds no formula inside a cell.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def boxes_by_line(boxes: Iterable[Box]) -> list[Box]:
    merged: list[Box] = []
    for box in boxes:
        if (
            merged
            and (last := merged[-1]).page == box.page
            and last.top < (box.top + box.bottom) / 2 < last.bottom
        ):
            box = Box(box.page, *map(min, last[1:3], box[1:3]), *map(max, last[3:], box[3:]))
            merged.pop()
        merged.append(box)
    return merged


def _mention(document: Document, entity: Entity) -> Sequence[object]:
    box = "; ".join(" ".join(f"{edge:g}" for edge in box[1:]) for box in boxes_by_line(entity.boxes))
    first, last = max(entity.start - CONTEXT_CHARACTERS, 0), entity.end + CONTEXT_CHARACTERS
    before, after = document.text[first : entity.start], document.text[entity.end : last]
    before = before.partition(" ")[2] if first else before
    after = after.rpartition(" ")[0] if last < len(document.text) else after
    spelling = entity.normalized or entity.text
    found = entity.text, spelling, entity.label, entity.confidence, before + entity.text + after
    return document.source or document.id, entity.page, box, *found, document.id, entity.start, entity.end


def write_mentions(documents: Iterable[Document], notes: Notes) -> Iterator[str]:
    yield f"{_MARK}file,page,box,text,normalized,type,confidence,context,document,start,end\r\n"
    for document in documents:
        yield _lines(_mention(document, entity) for entity in document.entities)


@dataclass
class _Name:
    repaired: Counter[str] = field(default_factory=Counter)
    spellings: Counter[str] = field(default_factory=Counter)
    places: dict[str, None] = field(default_factory=dict)


def _gather_variants(names: dict[tuple[str, str], _Name]) -> list[tuple[str, _Name]]:
    """Commonest first. Two spellings are one letter apart if dropping a letter or none makes them equal."""
    kept: list[tuple[str, _Name]] = []
    by_shortening: dict[tuple[str, int, str], _Name] = {}
    for (label, key), name in sorted(names.items(), key=lambda item: (-item[1].spellings.total(), item[0])):
        is_long = MIN_VARIANT_LENGTH <= len(key) <= 100 and not any(map(str.isdigit, key))
        shortenings = [(label, at, key[:at] + key[at + 1 :]) for at in range(len(key) * is_long)]
        longer = [(label, at, key) for at in range((len(key) + 1) * is_long)]
        shorter = [(label, -1, short) for _, _, short in shortenings]
        near = (by_shortening.get(one) for one in shortenings + longer + shorter)
        main = next(
            (one for one in near if one and one.spellings.total() >= MIN_LEAD * name.spellings.total()), None
        )
        if main:
            main.spellings += name.spellings
            main.places |= name.places
        else:
            kept.append((label, name))
            for one in (*shortenings, (label, -1, key)) if name.spellings.total() >= MIN_LEAD else ():
                by_shortening.setdefault(one, name)
    return sorted(kept, key=lambda pair: -pair[1].spellings.total())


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
    yield f"{_MARK}name,type,count,spellings,places\r\n"
    for label, name in _gather_variants(names):
        spellings = "; ".join(f"{text} ({count})" for text, count in name.spellings.most_common())
        places = "; ".join([*name.places][:MAX_PLACES]) + ("; ..." if len(name.places) > MAX_PLACES else "")
        usual = max(name.repaired, key=lambda text: (not text.isupper(), name.repaired[text]))
        yield _lines([(usual, label, name.spellings.total(), spellings, places)])


NAMES_FORMAT = Format("names", (".csv",), write=write_names)
FORMAT = Format("csv", (".csv",), write=write_mentions)
