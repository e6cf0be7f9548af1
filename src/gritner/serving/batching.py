"""Gathering the texts of concurrent requests, so that the tagger sees them together."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from gritner.document import Document
from gritner.tagger import Tagger

BATCH_CHARACTERS = 50_000
GATHER_SECONDS = 0.004  # After a batch, its clients get this long to ask again and join the next.

Request = tuple[list[Document], asyncio.Future[list[Document]]]


class Batcher:
    """No request waits for a batch to fill: a batch is whatever came while the last one ran."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._waiting: asyncio.Queue[Request] = asyncio.Queue()

    async def tag(self, documents: list[Document]) -> list[Document]:
        answer: asyncio.Future[list[Document]] = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((documents, answer))
        return await answer

    async def run(self) -> None:
        with ThreadPoolExecutor(1) as thread:
            while True:
                requests = await self._gathered()
                await self._answer(requests, thread)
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
            requests.append(await self._waiting.get())
            size += sum(len(document.text) + 20 for document in requests[-1][0])
        return requests

    async def _answer(
        self,
        requests: list[Request],
        thread: ThreadPoolExecutor,
    ) -> None:
        documents = [document for own, _ in requests for document in own]
        try:
            tagged = iter(
                await asyncio.wrap_future(thread.submit(lambda: list(self._tagger.pipe(documents))))
            )
        except Exception as error:
            for request in requests:  # One bad request must not fail its neighbours.
                if len(requests) > 1:
                    await self._answer([request], thread)
                elif not request[1].done():
                    request[1].set_exception(error)
            return
        for own, answer in requests:
            results = [next(tagged) for _ in own]
            if not answer.done():
                answer.set_result(results)
