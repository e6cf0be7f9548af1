"""Repair as steps of a tagger."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from gritner.parallel import batched, ordered_map, usable_cores
from gritner.steps import Batch, Stretch
from gritner.words import Reading, RepairFunction

TASK_TOKENS = 500


def readings_of(stretches: list[Stretch], repair: RepairFunction, threads: int) -> Iterator[Reading]:
    def read_all(task: list[Stretch]) -> list[Reading]:
        return [repair(one.document, one.sentences) for one in task]

    tasks = list(batched(stretches, TASK_TOKENS, lambda stretch: stretch.size + 1))
    return chain.from_iterable(ordered_map(read_all, tasks, threads if tasks[1:] else 1))


@dataclass
class RepairStep:
    """Reads each stretch's words as they were meant, and notes the sure changes on its document."""

    repair: RepairFunction
    threads: int = field(default_factory=usable_cores)

    def __call__(self, batch: Batch) -> None:
        readings = readings_of(batch.stretches, self.repair, self.threads)
        for stretch, reading in zip(batch.stretches, readings, strict=True):
            stretch.reading = reading
            stretch.document.repairs += reading.repairs
