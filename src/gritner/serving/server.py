"""The HTTP interface."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field

from gritner.document import Document
from gritner.errors import GritnerError
from gritner.formats import jsonl, records
from gritner.report.entities import sheet_views
from gritner.report.pages import rendered
from gritner.serving.admission import Admission, Capacity
from gritner.serving.batching import Batcher
from gritner.serving.uploads import read_for_page, read_scan
from gritner.tagger import Tagger

MAX_TEXTS = 10_000


class Texts(BaseModel, extra="forbid"):
    texts: list[str] = Field(max_length=MAX_TEXTS, examples=[["Angela Merkel met Barack Obsma in Berlim."]])


def make_app(
    tagger: Tagger, language: str | None, max_bytes: int, max_scan_bytes: int, max_requests: int
) -> FastAPI:
    batcher = Batcher(tagger)
    scanner = ThreadPoolExecutor(1)  # PDFium must not be entered by two threads.
    page = "".join(rendered("report/try.html", "report/viewer.js", "report/browser.js", "report/try.js"))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        running = asyncio.create_task(batcher.run())
        yield
        running.cancel()
        await asyncio.wait([running])
        scanner.shutdown(cancel_futures=True)

    # FastAPI's viewers of the API would have the browser fetch their scripts from elsewhere.
    app = FastAPI(title="gritner", lifespan=lifespan, docs_url=None, redoc_url=None)
    capacity = Capacity({"/tag": max_bytes, "/scan": max_scan_bytes, "/view": max_scan_bytes}, max_requests)
    app.add_middleware(Admission, capacity)
    refusals: dict[int | str, Any] = {
        413: {"description": "Too large"},
        429: {"description": "Too many requests"},
    }

    async def answer(documents: list[Document]) -> Response:
        tagged = await batcher.tag(documents)
        return Response(await asyncio.to_thread(_as_json, tagged), media_type="application/json")

    @app.post("/tag", responses=refusals, dependencies=[Depends(_refuse_query)])
    async def tag(body: Texts) -> Response:
        """A record for each text, as `gritner tag` writes them. Its `id` is the text's place, from 0."""
        return await answer([Document(records.text_of(text), place) for place, text in enumerate(body.texts)])

    @app.post("/scan", responses=refusals, dependencies=[Depends(_refuse_query)])
    async def scan(request: Request) -> Response:
        """The body is a picture or a PDF. The answer is a list of one record, with pages and boxes."""
        content = await request.body()
        return await answer([await asyncio.wrap_future(scanner.submit(read_scan, content, language))])

    @app.post("/view", include_in_schema=False)
    async def view(request: Request, name: str) -> Response:
        """For the page at /. The body is a file, and the answer is its sheets."""
        reading = scanner.submit(read_for_page, await request.body(), name, language, max_bytes)
        documents, pictures = await asyncio.wrap_future(reading)
        sheets = sheet_views(await batcher.tag(documents), pictures)
        return Response(
            await asyncio.to_thread(lambda: json.dumps(list(sheets))), media_type="application/json"
        )

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "busy" if capacity.is_full else "ok"}

    @app.get("/", include_in_schema=False)
    async def home() -> HTMLResponse:
        return HTMLResponse(page)

    app.add_exception_handler(GritnerError, _explainer(str))
    app.add_exception_handler(RequestValidationError, _explainer(_first_problem))
    return app


def _as_json(documents: list[Document]) -> str:
    return json.dumps([jsonl.to_record(one) for one in documents])


async def _refuse_query(request: Request) -> None:
    for key in request.query_params:
        raise GritnerError(_not_an_option(key))


def _not_an_option(key: str) -> str:
    return f"{key!a:.60} is unknown. A request takes no options: give them when you start the server."


def _explainer(explain: Callable[[Any], str]) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def handle(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": explain(error)}, 422)

    return handle


def _first_problem(error: RequestValidationError) -> str:
    """FastAPI's own answer would repeat the whole input."""
    first = error.errors()[0]
    if first["type"] == "extra_forbidden":
        return _not_an_option(first["loc"][-1])
    place = ".".join(map(str, first["loc"]))
    return f'{place}: {first["msg"]}. Send {{"texts": ["..."]}} as application/json.'
