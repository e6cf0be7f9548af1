"""Doing work on several cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    make_pool: Callable[[int], Executor] = ThreadPoolExecutor,
) -> Iterator[Result]:
    """Like `map`, reading a few items ahead. If `items` fails, the results before that come first."""
    if workers == 1:
        yield from map(work, items)
        return
    running: deque[Future[Result]] = deque()
    remaining, failure = iter(items), None
    pool = make_pool(workers)
    try:
        while True:
            try:
                running.append(pool.submit(work, next(remaining)))
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            if len(running) > 2 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
    if failure:
        raise failure


def batched(items: Iterable[Item], limit: float, size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Lists that end once their sizes reach the limit. If `items` fails, those before that come first."""
    batch, size = [], 0
    try:
        for item in items:
            batch.append(item)
            size += size_of(item)
            if size >= limit:
                yield batch
                batch, size = [], 0
    except Exception:
        if batch:
            yield batch
        raise
    if batch:
        yield batch
