"""One decision, and what several say about a mention together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from gritner.decisions.anchors import Place
from gritner.document import Candidate


class Verdict(NamedTuple):
    """None leaves a matter to earlier decisions, or else to the program."""

    is_name: bool | None = None
    label: str | None = None
    spelling: str | None = None
    group: str | None = None
    leads: bool | None = None  # Whether the mentions that the program groups with it follow it to `group`.


UNDECIDED = Verdict()


@lru_cache(1024)
def combined(earlier: Verdict, later: Verdict) -> Verdict:
    return Verdict._make(old if new is None else new for old, new in zip(earlier, later, strict=True))


def name_key(text: str) -> str:
    """Mentions are alike if they have the same key and type."""
    return " ".join(text.split()).casefold()


@dataclass(eq=False, slots=True)
class Decision:
    places: Sequence[Place]
    verdict: Verdict = UNDECIDED
    alike: tuple[str, str] | None = None  # A key and a type. The verdict holds for such mentions anywhere.
    link: Candidate | None = None  # What the verdict's group refers to.
    picked_by: str | None = None  # If set, the places are sentences that have no names but the accepted.
    number: int = 0  # Its place in the file. A later decision outranks an earlier one.


class Action(NamedTuple):
    """What one key press did, and one undo takes back."""

    number: int
    summary: str
