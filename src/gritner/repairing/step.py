"""Repair as steps of a tagger."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from gritner.document import Document
from gritner.parallel import batched, ordered_map, usable_cores
from gritner.rewriting import rewritten
from gritner.steps import Batch, Stretch, run_steps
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


def repaired(documents: Iterable[Document], repair: RepairFunction, scope: str) -> Iterator[Document]:
    """Each document with its text rewritten."""
    copies = (replace(document, repairs=[]) for document in documents)
    return (
        rewritten(one, one.repairs) for one in run_steps([RepairStep(repair)], copies, scope, "Repairing")
    )
