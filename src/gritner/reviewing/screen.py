"""All that the app shows at one moment. The browser holds only the query that asks for it."""

from dataclasses import replace
from typing import Any

from gritner.document import overlapping
from gritner.report.sheets import View, hue, mark_view, sheet_view
from gritner.reviewing.entries import Mention
from gritner.reviewing.lists import Listing, Names, Passages, Query, listing
from gritner.reviewing.queues import PAGE, Passage, Suggestion
from gritner.reviewing.register import Register, Text
from gritner.reviewing.shelf import Shelf

LINES = 30  # Of an entry's mentions, so many are listed on each side of the open one.
CONTEXT = 90


def screen(register: Register, shelf: Shelf, query: Query) -> View:
    rows = listing(register, query.view)
    item, mentions, mention = _opened(register, rows, query)
    items, total = rows.matching(query, item)
    if item is None and items:
        item, mentions, mention = _opened(
            register, rows, replace(query, row=rows.row(items[0])["id"], onward="")
        )
    view = {
        "rows": [rows.row(one) for one in items],
        "total": total,
        "types": [
            {"label": label, "hue": hue(label)} for label, count in register.types.most_common() if count
        ],
        "queues": [queue.name for queue in register.queues],
        "mentions": register.total,
        "checked": register.total - register.unchecked,
    }
    if item is None:
        return view
    passage, at = rows.passage(item), mentions.index(mention) if mention else 0
    first = max(at - LINES, 0)
    document = mention.document if mention else register.documents[passage.document if passage else 0]
    return view | {
        "row": rows.row(item),
        "lines": [_line(one) for one in mentions[first : at + LINES]],
        "position": [at + bool(mention), len(mentions)],
        "mention": mention and _about(register, mention),
        "suggestions": [_suggestion(document, one) for one in passage.suggestions] if passage else [],
        "sheet": _sheet(
            shelf, document, mention.start if mention else passage.start if passage else 0, passage
        ),
    }


def _opened(
    register: Register, rows: Listing[Any], query: Query
) -> tuple[Any, list[Mention], Mention | None]:
    """The row, its mentions, and the one of them that is in focus."""
    item, wanted = rows.find(query.row), register.mention(query.mention)
    if isinstance(rows, Names) and query.onward:
        item = (
            item if item and item.unchecked else rows.find(query.onward) or item or (wanted and wanted.entry)
        )
    elif isinstance(rows, Names) and wanted:
        item = wanted.entry
    elif isinstance(rows, Passages) and item is None and not query.search:
        item = rows.first_open()
    if item is None:
        return None, [], None
    mentions, passage = rows.mentions(item), rows.passage(item)
    at = mentions.index(wanted) if wanted and wanted in mentions else 0
    if wanted in mentions and not query.onward:
        return item, mentions, wanted
    if passage and passage.suggestions and not wanted:
        start, end, *_ = passage.suggestions[0]
        return item, mentions, next((one for one in mentions if one.start < end and start < one.end), None)
    ahead = mentions[at:] + mentions[:at]
    return item, mentions, next((one for one in ahead if not one.is_checked), ahead[0] if ahead else None)


def _state(mention: Mention) -> str:
    return {True: "accepted", False: "rejected", None: ""}[mention.verdict.is_name]


def _line(mention: Mention) -> View:
    document = mention.document
    return {
        "id": mention.id,
        "before": document.text[max(mention.start - CONTEXT, 0) : mention.start],
        "text": mention.text,
        "after": document.text[mention.end : mention.end + CONTEXT],
        "where": document.stored.sheets[document.sheet_at(mention.start)].title,
        "state": _state(mention),
        "hue": hue(mention.type),
        "confidence": mention.confidence,
    }


def _about(register: Register, mention: Mention) -> View:
    assert mention.entry
    alike, entry = len(register.alike_to(mention)), Names(register).row(mention.entry)
    return {
        "id": mention.id,
        "text": mention.text,
        "spelling": mention.spelling,
        "alike": alike,
        "entry": entry,
    }


def _suggestion(document: Text, suggestion: Suggestion) -> View:
    start, end, names, kind, score = suggestion
    now = [(one.start, one.end, one.type) for one in document.overlapping(start, end) if one.is_live]
    spans = [
        {"text": document.text[first:last], "label": label, "hue": hue(label)} for first, last, label in names
    ]
    return {
        "text": document.text[start:end],
        "names": spans,
        "kind": kind,
        "score": score,
        "taken": now == names,
    }


def _sheet(shelf: Shelf, document: Text, offset: int, passage: Passage | None) -> View:
    number = document.sheet_at(offset)
    sheet, words = document.stored.sheets[number], shelf.words(document.stored, number)
    if passage and passage.picked_by != PAGE:  # A sentence is shown whole.
        sheet = sheet._replace(start=min(sheet.start, passage.start), end=max(sheet.end, passage.end))
    marks = [
        mark_view(
            document.text,
            one.start,
            one.end,
            one.type,
            one.spelling,
            dict.fromkeys(word.boxes[0] for word in words[overlapping(words, one.start, one.end)]),
            id=one.id,
            state=_state(one),
            confidence=one.confidence,
        )
        for one in document.shown(sheet.start, sheet.end)
        if one.start >= sheet.start
    ]
    picture = f"{document.number}/{number}" if sheet.page and sheet.page.image else None
    view = sheet_view(sheet, document.text, document.stored.repairs, marks, picture) | {
        "document": document.number
    }
    if passage and passage.picked_by != PAGE:
        view["passage"] = {"start": passage.start, "end": passage.end, "state": "passage"}
    return view
