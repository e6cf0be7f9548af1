"""Where two sets of spans disagree, and in what way."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gritner.document import Span

KINDS = ("missed", "spurious", "wrong type", "wrong boundary")


class Disagreement(NamedTuple):
    """A run of overlapping spans, each of which only one side has."""

    start: int
    end: int
    right: list[Span]
    wrong: list[Span]

    @property
    def kind(self) -> str:
        if not self.right or not self.wrong:
            return "spurious" if self.wrong else "missed"
        is_alike = [span[:2] for span in self.right] == [span[:2] for span in self.wrong]
        return "wrong type" if is_alike else "wrong boundary"


def disagreements(right: Iterable[Span], wrong: Iterable[Span]) -> Iterator[Disagreement]:
    right, run = set(right), None
    for span in sorted(right.symmetric_difference(wrong)):
        if run and span.start >= run.end:
            yield run
            run = None
        run = run._replace(end=max(run.end, span.end)) if run else Disagreement(span.start, span.end, [], [])
        (run.right if span in right else run.wrong).append(span)
    if run:
        yield run
