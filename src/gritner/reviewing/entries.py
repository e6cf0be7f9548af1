"""Mentions, and the entries of the register that they fall into."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from gritner.decisions.decision import UNDECIDED, Verdict
from gritner.decisions.groups import Link
from gritner.linking.register import NO_LINK
from gritner.linking.register import Entry as Exported

if TYPE_CHECKING:
    from gritner.reviewing.register import Text

_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """For searching: without case and accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


@dataclass(slots=True, eq=False)
class Mention:
    """The first fields are as it was found. What holds now follows from them and the verdict."""

    document: "Text"
    text: str
    start: int
    end: int
    label: str
    confidence: float | None
    normalized: str | None
    group: str | None
    titles: str
    verdict: Verdict = UNDECIDED
    origin: str = ""  # The program's group, or what stands in for it.
    entry: "Entry | None" = None  # None while it gives way to a decision.

    @property
    def id(self) -> str:
        return f"{self.document.number}-{self.start}-{self.end}"

    @property
    def type(self) -> str:
        return self.verdict.label or self.label

    @property
    def own_group(self) -> str | None:
        """The program's group holds only for the type that it found."""
        return self.group if self.verdict.label in (None, self.label) else None

    @property
    def spelling(self) -> str:
        return self.verdict.spelling or self.normalized or " ".join(self.text.split())

    @property
    def is_live(self) -> bool:
        return self.entry is not None and self.verdict.is_name is not False

    @property
    def is_checked(self) -> bool:
        return self.verdict.is_name is not None

    @property
    def sureness(self) -> float:
        return 1.0 if self.confidence is None else self.confidence


# A mention's text, titles, spelling and type, and whether it is live.
Form = tuple[str, str, str, str, bool]


class Summary(NamedTuple):
    name: str
    key: str  # The name, folded.
    label: str
    link: Link
    doubt: float
    written: Counter[str]
    searched: str


@dataclass(slots=True, eq=False)
class Entry:
    """The counts change with each mention, so that an entry of thousands costs no more than one of two."""

    id: str
    mentions: dict[Mention, None] = field(default_factory=dict)
    forms: dict[Form, int] = field(default_factory=dict)
    live: int = 0
    unchecked: int = 0
    sureness: float = 0.0
    summary: Summary | None = None  # None after a change.

    def count(self, mention: Mention, step: int) -> None:
        is_name, label, spelling, _, _ = mention.verdict
        spelling = spelling or mention.normalized or mention.text
        form = mention.text, mention.titles, spelling, label or mention.label, is_name is not False
        self.forms[form] = self.forms.get(form, 0) + step
        self.live += step * (is_name is not False)
        self.unchecked += step * (is_name is None)
        self.sureness += step * mention.sureness
        self.summary = None

    def summarise(self, link: Link) -> Summary:
        """Rejected mentions count only if there are no others."""
        written: Counter[str] = Counter()
        meant: Counter[str] = Counter()
        types: Counter[str] = Counter()
        has_title = False
        for (text, titles, spelling, label, is_live), count in self.forms.items():
            if count and is_live == bool(self.live):
                written[" ".join(text.split())] += count
                meant[" ".join((titles + spelling).split())] += count
                types[label] += count
                has_title |= bool(titles)
        # To parse every name as the export does would be slow, and change few.
        name = Exported(self.id, types, meant).name if has_title or len(meant) > 1 else next(iter(meant))
        record = [one.name or "" for one in link.candidates if one.ref == link.ref]
        searched = folded("\n".join({name, *meant, *written, link.ref or "", *record}))
        doubt = round(1 - self.sureness / len(self.mentions) * _link_sureness(link), 6)
        return Summary(name, folded(name), max(types, key=types.__getitem__), link, doubt, written, searched)


def _link_sureness(link: Link) -> float:
    """To give no link is as doubtful as the best candidate is likely."""
    if link.ref:
        return 1.0 if link.confidence is None or link.ref == NO_LINK else link.confidence
    return 1 - max((one.confidence or 0.0 for one in link.candidates), default=0.0)
