"""The decisions that put mentions in another entry. decisions/groups.py explains leading."""

import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from gritner.decisions.anchors import Place
from gritner.decisions.decision import Decision, Verdict, name_key
from gritner.decisions.groups import new_group
from gritner.document import Candidate
from gritner.reviewing.entries import Entry, Mention
from gritner.reviewing.register import Register

LEADERS = 20  # Enough that a later model finds some of them again.


def places(mentions: Iterable[Mention]) -> list[Place]:
    """A place holds for every document with the same text, so it is given once."""
    distinct = {(one.document.stored.identity.text_digest, one.start, one.end): one for one in mentions}
    return [one.document.place(one.start, one.end) for one in distinct.values()]


def by_type(mentions: list[Mention], verdict: Verdict) -> Iterator[Decision]:
    """The verdict on these mentions, each with the type that it has now."""
    for label in sorted({one.type for one in mentions}):
        yield Decision(places(one for one in mentions if one.type == label), verdict._replace(label=label))


def fresh_group(label: str, name: str) -> str:
    return new_group(label, name, secrets.token_hex(4))


def decided_group(entry: Entry) -> str | None:
    return entry.id if any(one.verdict.group for one in entry.mentions) else None


def is_whole(mentions: list[Mention]) -> bool:
    """Whether these are all that their entry has."""
    entry = mentions[0].entry
    return entry is not None and len(mentions) >= entry.live and all(one.entry is entry for one in mentions)


def home(register: Register, names: list[str], label: str, but: Iterable[Mention] = ()) -> Entry | None:
    """The entry that has one of these names already, if there is just one."""
    moving = set(but)
    same = (one for key in set(map(name_key, names)) for one in register.alike.get(key, ()))
    entries = {one.entry for one in same if one.is_live and one.type == label and one not in moving}
    return entries.pop() if len(entries) == 1 else None


def held(entry: Entry, group: str, leaving: Iterable[Mention] = ()) -> Iterator[Decision]:
    """Makes sure that the entry's undecided mentions have leaders, so that they stay in `group`."""
    gone, undecided, led = set(leaving), defaultdict(list), set()
    for one in entry.mentions:
        if one.verdict.is_name is not False and one not in gone:
            if one.verdict.leads:
                led.add(one.origin)
            elif not one.verdict.group:
                undecided[one.own_group or one.id].append(one)
    leaders = [one for origin, own in undecided.items() if origin not in led for one in own[:LEADERS]]
    yield from by_type(leaders, Verdict(group=group, leads=True))


def left_behind(leaving: list[Mention]) -> Iterator[Decision]:
    for entry in {one.entry for one in leaving if one.verdict.leads}:
        yield from held(entry, entry.id, leaving) if entry else ()


def entered(register: Register, entry: Entry, leaving: Iterable[Mention] = ()) -> tuple[str, list[Decision]]:
    """The group by which mentions can join this entry, and the decisions that set it up."""
    summary = register.summary(entry)
    group = decided_group(entry) or fresh_group(summary.label, summary.name)
    return group, list(held(entry, group, leaving))


def moved(
    register: Register,
    mentions: list[Mention],
    verdict: Verdict,
    alike: tuple[str, str] | None,
    link: Candidate | None,
    is_new: bool,
) -> Iterator[Decision]:
    """`verdict.group` is where they go. They lead only if none of their own group stays behind."""
    moving, entries = set(mentions), {one.entry for one in mentions if one.entry}
    staying = {
        one.origin
        for entry in entries
        for one in entry.mentions
        if one not in moving and one.verdict.is_name is not False and one.verdict.leads is not False
    }

    def leads(mention: Mention) -> bool:
        if verdict.label != mention.type:  # Under a new type and in a new entry, it is open to linking again.
            return verdict.label != mention.label and is_new
        return mention.origin not in staying and mention.verdict.leads is not False

    leading, others = list(filter(leads, mentions)), list(filterfalse(leads, mentions))
    yield from left_behind([one for one in mentions if one.entry and one.entry.id != verdict.group])
    if leading:
        yield Decision(places(leading), verdict._replace(leads=True))
    if others or alike or link:
        yield Decision(places(others), verdict._replace(leads=False), alike, link)
    emptied = {
        entry.id for entry in entries if all(one in moving or not one.is_live for one in entry.mentions)
    }
    for rule in register.rulings.decisions.values():
        if rule.alike and rule.verdict.group in emptied - {verdict.group}:
            key, label = rule.alike
            yield Decision([], Verdict(group=verdict.group, leads=False), (key, rule.verdict.label or label))
