"""Sharing the tagger among requests: small ones are tagged together, and large ones a piece at a time."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import NamedTuple

from gritner.document import Document
from gritner.parallel import batched
from gritner.serving.pieces import Findings, Piece, assembled, findings_of, pieces_of
from gritner.tagger import Tagger

SMALL_CHARACTERS = 2000
BATCH_CHARACTERS = 20_000
TURN_CHARACTERS = 8000
LARGE_THREADS = 2  # With one, a request that is only just large would wait out another's whole turn.
GATHER_SECONDS = 0.004  # After a batch, its clients get this long to ask again and join the next.


class Request(NamedTuple):
    tagger: Tagger
    documents: list[Document]
    answer: asyncio.Future[list[Document]]


def _size(*documents: Document) -> int:
    return sum(len(document.text) + 20 for document in documents)


class Batcher:
    """Small requests have a thread of their own, and a batch is whatever came while the last one ran.

    Large ones take turns on other threads. A request that is cancelled gets no further turn.
    """

    def __init__(self) -> None:
        self._waiting: asyncio.Queue[Request] = asyncio.Queue()
        self._large = ThreadPoolExecutor(LARGE_THREADS)

    async def tag(self, tagger: Tagger, documents: list[Document]) -> list[Document]:
        if _size(*documents) > SMALL_CHARACTERS:
            return await self._tag_in_turns(tagger, documents)
        answer: asyncio.Future[list[Document]] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait(Request(tagger, documents, answer))
        return await answer

    async def _tag_in_turns(self, tagger: Tagger, documents: list[Document]) -> list[Document]:
        pieces = chain.from_iterable(map(pieces_of, documents))
        turns = batched(pieces, TURN_CHARACTERS, lambda piece: _size(piece.excerpt))
        results: list[tuple[Piece, Findings]] = []
        while found := await asyncio.wrap_future(self._large.submit(self._take_turn, tagger, turns)):
            results += found
        return await asyncio.to_thread(list, assembled(iter(results)))

    def _take_turn(self, tagger: Tagger, turns: Iterator[list[Piece]]) -> list[tuple[Piece, Findings]]:
        if not (pieces := next(turns, None)):
            return []
        tagged = tagger.pipe([piece.excerpt for piece in pieces])
        return list(zip(pieces, map(findings_of, tagged), strict=True))

    async def run(self) -> None:
        with self._large, ThreadPoolExecutor(1) as thread:
            while True:
                requests = await self._gathered()
                for tagger in {id(one.tagger): one.tagger for one in requests}.values():
                    await self._answer([one for one in requests if one.tagger is tagger], thread)
                if len(requests) > 1 or not self._waiting.empty():
                    await self._wait_for(len(requests) + self._waiting.qsize())

    async def _wait_for(self, clients: int) -> None:
        for _ in range(4):
            if self._waiting.qsize() < clients:
                await asyncio.sleep(GATHER_SECONDS)

    async def _gathered(self) -> list[Request]:
        requests: list[Request] = []
        size = 0
        while not requests or (size < BATCH_CHARACTERS and not self._waiting.empty()):
            request = await self._waiting.get()
            if not request.answer.cancelled():
                requests.append(request)
                size += _size(*request.documents)
        return requests

    async def _answer(
        self,
        requests: list[Request],
        thread: ThreadPoolExecutor,
    ) -> None:
        tagger, documents = requests[0].tagger, [one for request in requests for one in request.documents]
        try:
            tagged = iter(await asyncio.wrap_future(thread.submit(lambda: list(tagger.pipe(documents)))))
        except Exception as error:
            for request in requests:  # One bad request must not fail its neighbours.
                if len(requests) > 1:
                    await self._answer([request], thread)
                elif not request.answer.done():
                    request.answer.set_exception(error)
            return
        for _, own, answer in requests:
            results = [next(tagged) for _ in own]
            if not answer.done():
                answer.set_result(results)
