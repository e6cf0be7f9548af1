"""Notices and progress. Both go to standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")
log = logging.getLogger("gritner")

QUIET_SECONDS = 2.0  # Work shorter than this shows nothing.
LOG_SECONDS = 30.0


@contextmanager
def counter(action: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A function to call with each amount of work done.

    A terminal gets one line that is redrawn and then erased; anything else gets a log record now and then.
    """
    started = time.monotonic()
    redraws = sys.stderr.isatty() and log.isEnabledFor(logging.INFO)
    done, due, drawn = 0, started + (QUIET_SECONDS if redraws else LOG_SECONDS), False

    def advance(amount: int) -> None:
        nonlocal done, due, drawn
        done += amount
        if (now := time.monotonic()) < due:
            return
        out_of = "" if total is None else f" of {total:,}"
        status = f"{action}: {done:,}{out_of} {unit}, {done / (now - started):,.0f} a second"
        due = now + (0.2 if redraws else LOG_SECONDS)
        if redraws:
            drawn = True
            print(f"\x1b[K{status}\r", end="", file=sys.stderr, flush=True)
        else:
            log.info(status)

    try:
        yield advance
    finally:
        if drawn:
            print("\x1b[K", end="", file=sys.stderr, flush=True)


def track(items: Iterable[Item], action: str, unit: str, total: int | None = None) -> Iterator[Item]:
    with counter(action, unit, total) as advance:
        for item in items:
            yield item
            advance(1)
