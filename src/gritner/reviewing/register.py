"""A collection as the decisions leave it. A decision costs as much as the mentions that it touches."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter

from gritner.decisions.anchors import Offsets, Place
from gritner.decisions.decision import Decision, Verdict, name_key
from gritner.decisions.groups import Link, group_link, leader, leads_to, spelling_group
from gritner.decisions.rulings import Rulings
from gritner.document import Document
from gritner.reviewing.entries import Entry, Mention, Summary, folded
from gritner.reviewing.queues import PAGE, Passage, Queue
from gritner.reviewing.shelf import Stored, titles_at


class Text:
    """One document."""

    def __init__(self, number: int, stored: Stored, rulings: Rulings) -> None:
        self.number, self.stored, self.text = number, stored, stored.text
        self.found = {one[:2]: Mention(self, stored.text[one[0] : one[1]], *one) for one in stored.mentions}
        self._in_order = sorted(self.found)
        self._longest = max((end - start for start, end in self.found), default=0)
        self.added: dict[Offsets, Mention] = {}
        self.rulings = rulings.on(stored.identity, stored.text, self.found)
        self.searched = [
            folded(f"{one.title} {stored.text[one.start : one.end]}").replace("\n", " ")
            for one in stored.sheets
        ]

    def place(self, start: int, end: int) -> Place:
        return Place.of(self.stored.identity, self.text, start, end)

    def sheet_at(self, offset: int) -> int:
        return bisect_right(self.stored.sheets, offset, key=attrgetter("start")) - 1

    def found_near(self, start: int, end: int) -> list[Mention]:
        """Those that overlap these offsets, and a few before them."""
        first, last = (bisect_left(self._in_order, (edge,)) for edge in (start - self._longest, end))
        return [self.found[at] for at in self._in_order[first:last]]

    def overlapping(self, start: int, end: int) -> list[Mention]:
        every = (*self.found_near(start, end), *self.added.values())
        own = [one for one in every if one.start < end and start < one.end and one.entry]
        return sorted(own, key=lambda one: (one.start, -one.end))

    def shown(self, start: int, end: int) -> list[Mention]:
        """A rejected mention stays in view, so that it can be accepted, unless a name has taken its place."""
        own = self.overlapping(start, end)
        live = [one for one in own if one.is_live]
        return [
            one
            for one in own
            if one.is_live or not any(it.start < one.end and one.start < it.end for it in live)
        ]

    def unseen(self, start: int, end: int, label: str) -> Mention:
        spelling = " ".join(Document(self.text, repairs=self.stored.repairs).repaired(start, end).split())
        return Mention(
            self,
            self.text[start:end],
            start,
            end,
            label,
            None,
            spelling,
            None,
            titles_at(self.text, start, label),
        )


class Register:
    def __init__(self, links: dict[str, Link], queues: list[Queue]) -> None:
        self.links, self.queues = links, queues
        self.rulings = Rulings()
        self.documents: list[Text] = []
        self.pages: list[Passage] = []
        self.entries: dict[str, Entry] = {}
        self.alike: dict[str, dict[Mention, None]] = defaultdict(dict)  # By `name_key`.
        self.types: Counter[str] = Counter()
        self.total = self.unchecked = 0
        self._by_alias: dict[str, list[Text]] = defaultdict(list)
        self._homes: dict[str, str] = {}  # The first of the program's groups to have each spelling.
        self._homeless: dict[Mention, None] = {}
        self._votes: dict[str, Counter[str]] = defaultdict(Counter)
        self._led: dict[str, Counter[str]] = defaultdict(Counter)  # The same, the other way round.
        self._leaders: dict[str, str] = {}
        self._unsettled: set[str] = set()

    def add(self, stored: Stored) -> None:
        """Call `settle` before the next question."""
        self.documents.append(document := Text(len(self.documents), stored, self.rulings))
        for alias in stored.identity.aliases():
            self._by_alias[alias].append(document)
        for _, start, end, _ in stored.sheets:
            if text := stored.text[start:end].lstrip():
                self.pages.append(
                    Passage(document.number, end - len(text), end - len(text) + len(text.rstrip()), PAGE, [])
                )
        for mention in document.found.values():
            self.alike[name_key(mention.text)][mention] = None
            if mention.group:
                self._homes.setdefault(spelling_group(mention.label, mention.spelling), mention.group)
            self._set(mention, document.rulings.verdict(mention))
        self._refresh_added(document)

    def change(self, added: Iterable[Decision], removed: Iterable[Decision] = ()) -> None:
        mentions: dict[Mention, None] = {}
        documents: dict[Text, None] = {}  # In these, a name may have been added or taken back.
        for decision, is_added in [*((one, False) for one in removed), *((one, True) for one in added)]:
            (self.rulings.add if is_added else self.rulings.remove)(decision)
            for place in decision.places:
                for document in {
                    one for alias in place.document.aliases() for one in self._by_alias.get(alias, ())
                }:
                    at = (document.rulings.add if is_added else document.rulings.remove)(decision, place)
                    if at and at in document.found and not decision.picked_by:
                        mentions[document.found[at]] = None
                    elif at:
                        documents[document] = None
                        mentions |= dict.fromkeys(document.found_near(*at))  # They may have to give way.
            if decision.alike:
                mentions |= self.alike.get(decision.alike[0], {})
            if entry := self.entries.get(decision.verdict.group or ""):
                entry.summary = None
        for mention in mentions:
            if (mention.start, mention.end) in mention.document.found:
                self._set(mention, mention.document.rulings.verdict(mention))
        for document in documents:
            self._refresh_added(document)
        self.settle()

    def _refresh_added(self, document: Text) -> None:
        others = document.rulings.others()
        for at in document.added.keys() - others.keys():
            self._set(gone := document.added.pop(at), None)
            del self.alike[name_key(gone.text)][gone]
        for at, verdict in others.items():
            if at not in document.added:
                document.added[at] = new = document.unseen(*at, verdict.label or "")
                self.alike[name_key(new.text)][new] = None
            self._set(document.added[at], verdict if verdict.label else None)

    def _set(self, mention: Mention, verdict: Verdict | None) -> None:
        if mention.entry and verdict == mention.verdict:
            return
        if mention.entry:
            self._leave(mention, mention.entry)
        if verdict is not None:
            mention.verdict = verdict
            self._join(mention)

    def _join(self, mention: Mention) -> None:
        mention.origin = mention.own_group or spelling_group(mention.type, mention.spelling)
        if not (mention.own_group or mention.verdict.group):
            if mention.origin in self._homes:
                mention.origin = self._homes[mention.origin]
            elif mention.is_checked:
                self._homeless[mention] = None
        group = mention.verdict.group or self._leaders.get(mention.origin, mention.origin)
        mention.entry = entry = self.entries.get(group) or self.entries.setdefault(group, Entry(group))
        entry.mentions[mention] = None
        self._count(mention, entry, 1)

    def _leave(self, mention: Mention, entry: Entry) -> None:
        self._count(mention, entry, -1)
        self._homeless.pop(mention, None)
        mention.entry = None
        del entry.mentions[mention]
        if not entry.mentions:
            del self.entries[entry.id]

    def _count(self, mention: Mention, entry: Entry, step: int) -> None:
        entry.count(mention, step)
        self.types[mention.type] += step
        self.total += step
        self.unchecked += step * (not mention.is_checked)
        if group := leads_to(mention.verdict):
            self._votes[mention.origin][group] += step
            self._led[group][mention.origin] += step
            self._unsettled.add(mention.origin)

    def _rejoin(self, mentions: list[Mention]) -> None:
        for mention in mentions:
            if mention.entry:
                self._leave(mention, mention.entry)
                self._join(mention)

    def settle(self) -> None:
        """Move the mentions whose home has been read since, and those that now follow another leader."""
        self._rejoin([one for one in self._homeless if one.origin in self._homes])
        unsettled, self._unsettled = self._unsettled, set()
        for origin in unsettled:
            before, now = self._leaders.get(origin, origin), leader(+self._votes[origin]) or origin
            self._leaders[origin] = now
            if now != before and (entry := self.entries.get(before)):
                self._rejoin(
                    [one for one in entry.mentions if one.origin == origin and not one.verdict.group]
                )

    def summarise(self) -> None:
        """Ahead of the first question."""
        self.settle()
        for entry in self.entries.values():
            self.summary(entry)

    def summary(self, entry: Entry) -> Summary:
        if entry.summary is None:
            origins = +self._led[entry.id] if entry.id in self._led else [entry.id]
            inherited = [self.links[one] for one in origins if one in self.links]
            entry.summary = entry.summarise(group_link(self.rulings.link_of(entry.id), inherited))
        return entry.summary

    def mention(self, id: str) -> Mention | None:
        try:
            number, start, end = map(int, id.split("-"))
            document = self.documents[number]
        except (ValueError, IndexError):
            return None
        mention = document.found.get((start, end)) or document.added.get((start, end))
        return mention if mention and mention.entry else None

    def alike_to(self, mention: Mention) -> list[Mention]:
        """Rejected mentions are left alone, unless this is one of them."""
        label, is_live = mention.type, mention.is_live
        same = self.alike[name_key(mention.text)]
        return [one for one in same if one.entry and one.type == label and (one.is_live or not is_live)]
