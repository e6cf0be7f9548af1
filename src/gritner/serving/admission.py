"""Deciding which requests the server works on."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUSY = JSONResponse({"detail": "Too many requests are waiting."}, 429, {"Retry-After": "1"})


@dataclass
class Capacity:
    """A request takes a place once it has all arrived. Until then it takes only the bytes that it sent."""

    max_bytes: dict[str, int]  # For each path that takes a POST.
    max_requests: int
    requests: int = 0
    arriving: Counter[str] = field(default_factory=Counter)

    @property
    def is_full(self) -> bool:
        return self.requests >= self.max_requests


class Admission:
    """Refuses a POST that is too large, or one too many, and drops one whose client has left."""

    def __init__(self, app: ASGIApp, capacity: Capacity) -> None:
        self._app, self._capacity = app, capacity

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        capacity = self._capacity
        if scope.get("method") != "POST" or scope["path"] not in capacity.max_bytes:
            return await self._app(scope, receive, send)
        try:
            body = await self._body(Request(scope, receive))
        except ClientDisconnect:
            return
        if isinstance(body, Response):
            return await body(scope, receive, send)
        capacity.requests += 1
        try:
            await self._answer(scope, body, receive, send)
        finally:
            capacity.requests -= 1

    async def _body(self, request: Request) -> bytes | Response:
        """Or the refusal."""
        capacity, path = self._capacity, request.scope["path"]
        limit, body = capacity.max_bytes[path], bytearray()
        too_large = JSONResponse(
            {"detail": f"A request may have up to {limit:,} bytes. Send less at a time."}, 413
        )
        if int(request.headers.get("content-length", 0)) > limit:
            return too_large
        try:
            async for chunk in request.stream():
                body += chunk
                capacity.arriving[path] += len(chunk)
                if len(body) > limit:
                    return too_large
                # With room for one more, as many stalled clients as there are places still stop nobody.
                if capacity.is_full or capacity.arriving[path] > limit * (capacity.max_requests + 1):
                    return _BUSY
        finally:
            capacity.arriving[path] -= len(body)
        return bytes(body)

    async def _answer(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        replayed: asyncio.Queue[Message] = asyncio.Queue()
        replayed.put_nowait({"type": "http.request", "body": body})
        answering = asyncio.ensure_future(self._app(scope, replayed.get, send))
        leaving = asyncio.ensure_future(receive())  # After the body, the only message is a disconnection.
        try:
            await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
            if answering.done():
                answering.result()
        finally:
            answering.cancel()
            leaving.cancel()
