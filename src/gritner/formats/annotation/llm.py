"""Labels as language models give them: names as strings, with no offsets or with slightly wrong ones."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import regex
from rapidfuzz import fuzz

from gritner.document import Document, Token, overlapping
from gritner.formats import records
from gritner.formats.fields import Record, RecordError, text_of
from gritner.formats.notes import Notes
from gritner.formats.source import Source

UNALIGNED = "unaligned_entities"
LEAST_LIKENESS = 85  # Percent. A model often mends a typo in the name that it quotes.
_NAME_KEYS, _TYPE_KEYS = (
    ("text", "name", "entity", "mention", "word"),
    ("label", "type", "entity_type", "category"),
)
# In a script without spaces, a name may begin and end anywhere.
_IN_WORD = r"[[\w\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_EDGE = regex.compile(rf"(?V1)(?<!{_IN_WORD})|(?!{_IN_WORD})")


class _Quoted(NamedTuple):
    name: str
    label: str
    start: int | None = None  # Only a hint.


def _first(item: Record, keys: tuple[str, ...]) -> str | None:
    return next((item[key] for key in keys if isinstance(item.get(key), str)), None)


def _quoted(given: Any) -> Iterator[_Quoted]:
    """From a list of objects or of pairs, or from the names of each type."""
    if isinstance(given, dict):
        given = [
            [name, label]
            for label, some in given.items()
            for name in ([some] if isinstance(some, str) else some or ())
        ]
    for item in given or ():
        name, label, start = (
            (*item, None) if isinstance(item, list) and len(item) == 2 else (None, None, None)
        )
        if isinstance(item, dict):
            name, label, start = _first(item, _NAME_KEYS), _first(item, _TYPE_KEYS), item.get("start")
        if name is None or label is None:
            raise RecordError(f'an entity needs its "text" and its "label", but one is {item!r:.60}')
        yield _Quoted(
            " ".join(text_of(name).split()), records.label_of(label), start if type(start) is int else None
        )


def _places(text: str, name: str) -> tuple[list[Token], bool]:
    """Where the name stands as whole words, and whether it is spelt there as it was quoted."""
    pattern = r"\s+".join(map(regex.escape, name.split()))
    for flags in (0, regex.IGNORECASE):
        found = (Token(*match.span()) for match in regex.finditer(pattern, text, flags))
        if places := [one for one in found if all(_EDGE.match(text, edge) for edge in one)]:
            return places, not flags
    near = fuzz.partial_ratio_alignment(name, text, score_cutoff=LEAST_LIKENESS) if name else None
    if near is None:
        return [], False
    start, end = near.dest_start, near.dest_end
    start, end = (
        start + len(text[start:end]) - len(text[start:end].lstrip()),
        start + len(text[start:end].rstrip()),
    )
    while not _EDGE.match(text, start):
        start -= 1
    while not _EDGE.match(text, end):
        end += 1
    is_alike = fuzz.ratio(name, text[start:end]) >= LEAST_LIKENESS and name not in text[start:end]
    return [Token(start, end)] if is_alike else [], False


def _paired(quotes: list[_Quoted], free: list[Token]) -> list[tuple[_Quoted, Token]]:
    """For one name. With no offsets and one type, every mention of it is meant."""
    if all(one.start is not None for one in quotes):
        pairs, free = [], list(free)
        for quote in quotes[: len(free)]:
            free.remove(nearest := min(free, key=lambda place: abs(place.start - (quote.start or 0))))
            pairs.append((quote, nearest))
        return pairs
    if len({one.label for one in quotes}) == 1:
        return [(quotes[0], place) for place in free]
    return list(zip(quotes, free, strict=True)) if len(quotes) == len(free) else []


def _align(document: Document, quotes: list[_Quoted], notes: Notes) -> None:
    by_name: dict[str, list[_Quoted]] = defaultdict(list)
    for quote in quotes:
        by_name[quote.name].append(quote)
    taken: list[Token] = []
    failed: list[_Quoted] = []
    for name in sorted(by_name, key=len, reverse=True):  # York is not looked for inside New York.
        places, is_exact = _places(document.text, name) if name else ([], False)
        pairs = _paired(by_name[name], [one for one in places if not taken[overlapping(taken, *one)]])
        for quote, place in pairs:
            insort(taken, place)
            document.entities.append(document.entity(*place, quote.label))
        notes["names found in another spelling or letter case"] += 0 if is_exact else len(pairs)
        placed = {quote for quote, _ in pairs}
        lost = [one for one in dict.fromkeys(by_name[name]) if one not in placed]
        reason = "they have no clear place of their own" if places else "the text lacks them"
        notes[f"names left out, and kept as {UNALIGNED}, because {reason}"] += len(lost)
        failed += lost
    if failed:
        document.meta[UNALIGNED] = [{"text": one.name, "label": one.label} for one in failed]


def _matches(record: Record) -> bool:
    items = record.get("entities")
    return isinstance(items, list) and any(
        isinstance(one, dict) and _first(one, _NAME_KEYS) and _first(one, _TYPE_KEYS) and "start" not in one
        for one in items
    )


def _to_document(record: Record, source: Source) -> Document:
    document = records.start_document(record)
    if not source.options.ignore_labels:
        _align(document, list(_quoted(document.meta.pop("entities", None))), source.notes)
    return document


FORMAT = records.record_format("llm", (".jsonl",), _matches, _to_document, has_columns=True)
