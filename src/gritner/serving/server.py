"""The HTTP interface."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gritner.document import Document
from gritner.errors import GritnerError, InputError
from gritner.formats import jsonl, records
from gritner.formats.pages import images, pdf
from gritner.formats.source import ReadOptions, Source
from gritner.report.pages import rendered
from gritner.serving.batching import Batcher
from gritner.tagger import Tagger

MAX_TEXTS = 10_000
MAX_SCAN_PAGES = 50


class Texts(BaseModel):
    texts: list[str] = Field(max_length=MAX_TEXTS, examples=[["Angela Merkel met Barack Obsma in Berlim."]])


class Limits:
    """Refuses a POST that is too large, or one too many, before its body is read."""

    def __init__(self, app: ASGIApp, max_bytes: dict[str, int], max_requests: int) -> None:
        self._app, self._max_bytes, self._free = app, max_bytes, max_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = self._max_bytes.get(scope.get("path", ""))
        if limit is None or scope.get("method") != "POST":
            return await self._app(scope, receive, send)
        too_large, size = f"A request may have up to {limit:,} bytes. Send less at a time.", 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > limit:
                raise HTTPException(413, too_large)
            return message

        if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
            return await JSONResponse({"detail": too_large}, 413)(scope, receive, send)
        if not self._free:
            busy = JSONResponse({"detail": "Too many requests are waiting."}, 429, {"Retry-After": "1"})
            return await busy(scope, receive, send)
        self._free -= 1
        try:
            await self._app(scope, counted, send)
        finally:
            self._free += 1


def make_app(
    tagger: Tagger, language: str, max_bytes: int, max_scan_bytes: int, max_requests: int
) -> FastAPI:
    batcher = Batcher(tagger)
    scanner = ThreadPoolExecutor(1)  # PDFium must not be entered by two threads.
    page = "".join(rendered("try.html", "try.js"))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        running = asyncio.create_task(batcher.run())
        yield
        running.cancel()
        scanner.shutdown(cancel_futures=True)

    app = FastAPI(title="gritner", lifespan=lifespan, redoc_url=None)
    app.add_middleware(Limits, {"/tag": max_bytes, "/scan": max_scan_bytes}, max_requests)
    refusals: dict[int | str, Any] = {
        413: {"description": "Too large"},
        429: {"description": "Too many requests"},
    }

    async def answer(documents: list[Document]) -> Response:
        tagged = await batcher.tag(documents)
        return Response(json.dumps([jsonl.to_record(one) for one in tagged]), media_type="application/json")

    @app.post("/tag", responses=refusals)
    async def tag(body: Texts) -> Response:
        """A record for each text, as `gritner tag` writes them. Its `id` is the text's place, from 0."""
        return await answer([Document(records.text_of(text), place) for place, text in enumerate(body.texts)])

    @app.post("/scan", responses=refusals)
    async def scan(request: Request) -> Response:
        """The body is a picture or a PDF. The answer is a list of one record, with pages and boxes."""
        content = await request.body()
        return await answer([await asyncio.wrap_future(scanner.submit(_read_scan, content, language))])

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        return HTMLResponse(page)

    app.add_exception_handler(GritnerError, _explainer(str))
    app.add_exception_handler(RequestValidationError, _explainer(_first_problem))
    return app


def _explainer(explain: Callable[[Any], str]) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def handle(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": explain(error)}, 422)

    return handle


def _first_problem(error: RequestValidationError) -> str:
    """FastAPI's own answer would repeat the whole input."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    return f'{place}: {first["msg"]}. Send {{"texts": ["..."]}} as application/json.'


def _read_scan(content: bytes, language: str) -> Document:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scan").write_bytes(content)
        source = Source(str(Path(folder, "scan")), ReadOptions(language=language))
        kind = pdf if pdf.is_pdf(source) else images
        try:
            if (pages := kind.page_count(source)) > MAX_SCAN_PAGES:
                raise HTTPException(413, f"A scan may have up to {MAX_SCAN_PAGES} pages, not {pages:,}.")
            [document] = kind.read(source)
        except InputError as error:
            raise GritnerError(error.problem.replace(folder, "")) from error
    document.id, document.source = 0, None
    document.pages = [page._replace(image=None) for page in document.pages]
    return document
