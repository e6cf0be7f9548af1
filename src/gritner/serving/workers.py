"""Tagging in several processes: in order, in bounded memory, and from where an earlier run stopped."""

import hashlib
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache, partial
from itertools import chain, tee
from multiprocessing.connection import Connection

from gritner import errors
from gritner.document import Document
from gritner.errors import GritnerError
from gritner.parallel import batched, ordered_map
from gritner.progress import counter
from gritner.serving.journal import Journal
from gritner.serving.pieces import Findings, Piece, assembled, findings_of, pieces_of
from gritner.tagger import Tagger

TASK_CHARACTERS = 16_000

_own_tagger: Callable[[], Tagger]  # In a worker.


class _Pool(ProcessPoolExecutor):
    """Its workers end when a pipe closes: if we are killed, or if one of them is and the pool loses track."""

    def __init__(self, load: Callable[[], Tagger], size: int) -> None:
        watched, self._lifeline = multiprocessing.Pipe(duplex=False)
        super().__init__(
            size, multiprocessing.get_context("spawn"), _start_worker, (load, watched, errors.is_command_line)
        )

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._lifeline.close()
        super().shutdown(wait, cancel_futures=cancel_futures)


def _start_worker(load: Callable[[], Tagger], lifeline: Connection, is_command_line: bool) -> None:
    global _own_tagger
    errors.is_command_line = is_command_line
    _own_tagger = cache(load)  # Loaded by the first task, so that an error reaches the user.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.getLogger("gritner").setLevel(logging.WARNING)
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Connection) -> None:
    with suppress(OSError):
        lifeline.poll(None)
    os._exit(0)


def _tag(excerpts: list[Document], tagger: Callable[[], Tagger] | None = None) -> list[Findings]:
    return [findings_of(one) for one in (tagger or _own_tagger)().pipe(excerpts)] if excerpts else []


def tag_in_workers(
    documents: Iterable[Document], load: Callable[[], Tagger], workers: int, job: str, journal: Journal | None
) -> Iterator[Document]:
    """`load` must be picklable. `job` changes whenever the same text might be tagged otherwise."""
    pieces = chain.from_iterable(map(pieces_of, documents))
    tasks = batched(pieces, TASK_CHARACTERS, lambda piece: len(piece.excerpt.text) + 20)
    return assembled(_results(tasks, load, workers, job, journal))


def _results(
    tasks: Iterable[list[Piece]], load: Callable[[], Tagger], workers: int, job: str, journal: Journal | None
) -> Iterator[tuple[Piece, Findings]]:
    def recalled(task: list[Piece]) -> tuple[list[Piece], str, list[Findings] | None]:
        key = hashlib.sha256(ascii([job, *(piece.excerpt for piece in task)]).encode()).hexdigest()
        return task, key, journal.recall(key) if journal else None

    ahead, behind = tee(map(recalled, tasks))
    work = ([] if known else [piece.excerpt for piece in task] for task, _, known in ahead)
    results = ordered_map(
        _tag if workers > 1 else partial(_tag, tagger=cache(load)), work, workers, partial(_Pool, load)
    )
    try:
        with counter("Tagging", "characters") as advance:
            for found, (task, key, known) in zip(results, behind, strict=True):
                if journal and not known:
                    journal.note(key, found)
                yield from zip(task, known or found, strict=True)
                advance(sum(len(piece.excerpt.text) for piece in task))
    except (BrokenProcessPool, BrokenPipeError) as error:
        raise GritnerError(
            "A worker was killed, perhaps for lack of memory. Run the command again to go on, if need be "
            f"with fewer {errors.option('workers')}. "
            "In a script, call gritner.tag under if __name__ == '__main__'."
        ) from error
