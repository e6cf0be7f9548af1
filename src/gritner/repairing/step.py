"""Repair as steps of a tagger."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, starmap

from gritner.parallel import batched, ordered_map, usable_cores
from gritner.steps import Batch, Stretch
from gritner.words import Passage, Reading, RepairFunction

TASK_TOKENS = 1000
ReadAll = Callable[[Sequence[Passage]], list[Reading]]


def readings_of(
    stretches: list[Stretch], repair: RepairFunction, threads: int, read_all: ReadAll | None = None
) -> Iterator[Reading]:
    def read(task: list[Stretch]) -> list[Reading]:
        passages = [(one.document, one.sentences) for one in task]
        return read_all(passages) if read_all else list(starmap(repair, passages))

    tasks = list(batched(stretches, TASK_TOKENS, lambda stretch: stretch.size + 1))
    return chain.from_iterable(ordered_map(read, tasks, threads if tasks[1:] else 1))


@dataclass
class RepairStep:
    """Reads each stretch's words as they were meant, and notes the sure changes on its document."""

    repair: RepairFunction
    threads: int = field(default_factory=usable_cores)
    read_all: ReadAll | None = None  # Does what `repair` does, for several at once.

    def __call__(self, batch: Batch) -> None:
        readings = readings_of(batch.stretches, self.repair, self.threads, self.read_all)
        for stretch, reading in zip(batch.stretches, readings, strict=True):
            stretch.reading = reading
            stretch.document.repairs += reading.repairs
