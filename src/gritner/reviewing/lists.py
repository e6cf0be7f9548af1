"""The lists at the side of the app. A row is an entry, a page or a sentence of a queue."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from rapidfuzz import fuzz, process

from gritner.linking.register import NO_LINK
from gritner.report.sheets import View, hue
from gritner.reviewing.entries import Entry, Mention, folded
from gritner.reviewing.queues import PAGE, Passage
from gritner.reviewing.register import Register

NEARLY = 75  # Percent. A search that finds nothing gives the names that are this like it.

Item = TypeVar("Item")


@dataclass(frozen=True)
class Query:
    view: str = "names"
    search: str = ""
    type: str = ""
    order: str = "doubt"
    limit: int = 100
    row: str = ""
    mention: str = ""
    onward: str = ""  # After an action: go on to what is unchecked, and to this row if nothing is.


class Listing(Protocol[Item]):
    def matching(self, query: Query, opened: Item | None) -> tuple[Sequence[Item], int]:
        """The first rows, and how many there are."""

    def find(self, row: str) -> Item | None: ...
    def row(self, item: Item) -> View: ...
    def mentions(self, item: Item) -> list[Mention]: ...
    def passage(self, item: Item) -> Passage | None: ...


class Names:
    def __init__(self, register: Register) -> None:
        self._register = register

    def matching(self, query: Query, opened: Entry | None = None) -> tuple[Sequence[Entry], int]:
        summary, words = self._register.summary, folded(" ".join(query.search.split()))
        found = [(entry.summary or summary(entry), entry) for entry in self._register.entries.values()]
        if query.type:
            found = [pair for pair in found if pair[0].label == query.type]
        if words and not (exact := [pair for pair in found if words in pair[0].searched]):
            names = [one.key for one, _ in found]
            near = process.extract(words, names, scorer=fuzz.ratio, limit=20, score_cutoff=NEARLY)
            return [found[at][1] for _, _, at in near], len(near)
        found = exact if words else found
        order: dict[str, Callable[[Any], Any]] = {
            "doubt": lambda pair: (not pair[1].unchecked, -pair[0].doubt, -pair[1].live, pair[0].key),
            "count": lambda pair: (-pair[1].live, pair[0].key),
            "name": lambda pair: pair[0].key,
        }
        first = heapq.nsmallest(query.limit, found, key=order.get(query.order, order["doubt"]))
        named = [pair for pair in found if pair[0].key == words] if words else []
        return list(dict.fromkeys(entry for _, entry in named + first)), len(found)

    def to_merge_with(self, query: Query) -> list[View]:
        """The entries that a search finds, or else those whose names are most like the open one's."""
        own, summary = self.find(query.row), self._register.summary
        if query.search or own is None:
            found = self.matching(replace(query, order="count", limit=20))[0]
        else:
            live = [one for one in self._register.entries.values() if one.live]
            names, key = [summary(one).key for one in live], summary(own).key
            near = [
                at for _, _, at in process.extract(key, names, scorer=fuzz.ratio, limit=10, score_cutoff=60)
            ]
            last = key.rpartition(" ")[2]
            sharing = [at for at, name in enumerate(names) if last in name and last in name.split()]
            found = [live[at] for at in dict.fromkeys(near + sharing[:10])]
        return [self.row(one) for one in found if one is not own]

    def find(self, row: str) -> Entry | None:
        return self._register.entries.get(row)

    def row(self, entry: Entry) -> View:
        name, _, label, link, _, written, _ = self._register.summary(entry)
        record = next((one.name for one in link.candidates if one.ref == link.ref and one.name != name), None)
        return {
            "id": entry.id,
            "title": name,
            "label": label,
            "hue": hue(label),
            "count": entry.live,
            "state": "rejected" if not entry.live else "" if entry.unchecked else "accepted",
            "note": None if link.ref in (None, NO_LINK) else " · ".join(filter(None, [link.ref, record])),
            "spellings": written.most_common(12),
            "ref": link.ref,
            "candidates": [one._asdict() for one in link.candidates],
        }

    def mentions(self, entry: Entry) -> list[Mention]:
        """The doubtful first, and of those that are equally sure, the rare spellings."""
        counts = self._register.summary(entry).written
        return sorted(
            entry.mentions,
            key=lambda one: (one.sureness, counts.get(one.text, 0), one.document.number, one.start),
        )

    def passage(self, entry: Entry) -> None:
        return None


class Passages:
    """Pages, or a queue. A row's id is its place in the list."""

    def __init__(self, register: Register, passages: list[Passage]) -> None:
        self._documents, self._passages = register.documents, passages

    def matching(self, query: Query, opened: int | None) -> tuple[Sequence[int], int]:
        words = folded(" ".join(query.search.split()))
        found = [at for at, one in enumerate(self._passages) if not words or words in self._searched(one)]
        # A long list is given from a little before the open row, so that it can be worked through.
        first = max(bisect_left(found, opened or 0) - query.limit // 2, 0)
        return found[first : first + query.limit], len(found)

    def first_open(self) -> int | None:
        return next((at for at, one in enumerate(self._passages) if not self._is_confirmed(one)), None)

    def _searched(self, passage: Passage) -> str:
        document = self._documents[passage.document]
        if passage.picked_by == PAGE:
            return document.searched[document.sheet_at(passage.start)]
        return folded(document.text[passage.start : passage.end])

    def _is_confirmed(self, passage: Passage) -> bool:
        confirmed = self._documents[passage.document].rulings.passages
        holding = (start <= passage.start and passage.end <= end for start, end in confirmed)
        return (passage.start, passage.end) in confirmed or any(holding)

    def find(self, row: str) -> int | None:
        return int(row) if row.isdecimal() and int(row) < len(self._passages) else None

    def row(self, at: int) -> View:
        passage = self._passages[at]
        document = self._documents[passage.document]
        title, note = document.stored.sheets[document.sheet_at(passage.start)].title, None
        if passage.picked_by != PAGE:
            title = document.text[passage.start : min(passage.end, passage.start + 70)]
        if passage.suggestions:
            start, end, _, kind, score = passage.suggestions[0]
            title, note = document.text[start:end], f"{kind} · {score:.0%}"
        state = "accepted" if self._is_confirmed(passage) else ""
        count = sum(one.is_live for one in self.mentions(at))
        return {"id": str(at), "title": title, "note": note, "count": count, "state": state}

    def mentions(self, at: int) -> list[Mention]:
        passage = self._passages[at]
        own = self._documents[passage.document].shown(passage.start, passage.end)
        return [one for one in own if one.start >= passage.start]

    def passage(self, at: int) -> Passage:
        return self._passages[at]


def listing(register: Register, view: str) -> Listing[Any]:
    """`view` is "names", "pages" or the number of a queue."""
    if view.isdecimal() and int(view) < len(register.queues):
        return Passages(register, register.queues[int(view)].passages)
    return Passages(register, register.pages) if view == "pages" else Names(register)
