"""The HTTP interface."""

import asyncio
import json
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field

from gritner.document import Document
from gritner.errors import GritnerError, InputError
from gritner.formats import jsonl, records
from gritner.formats.pages import images, pdf
from gritner.formats.source import ReadOptions, Source
from gritner.report.pages import rendered
from gritner.serving.admission import Admission, Capacity
from gritner.serving.batching import Batcher
from gritner.tagger import Tagger

MAX_TEXTS = 10_000
MAX_SCAN_PAGES = 50


class Texts(BaseModel, extra="forbid"):
    texts: list[str] = Field(max_length=MAX_TEXTS, examples=[["Angela Merkel met Barack Obsma in Berlim."]])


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
        await asyncio.wait([running])
        scanner.shutdown(cancel_futures=True)

    # FastAPI's viewers of the API would have the browser fetch their scripts from elsewhere.
    app = FastAPI(title="gritner", lifespan=lifespan, docs_url=None, redoc_url=None)
    capacity = Capacity({"/tag": max_bytes, "/scan": max_scan_bytes}, max_requests)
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
        return await answer([await asyncio.wrap_future(scanner.submit(_read_scan, content, language))])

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


def _read_scan(content: bytes, language: str) -> Document:
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Source(str(Path(folder, "scan")), ReadOptions(language=language))) as source,
    ):
        Path(folder, "scan").write_bytes(content)
        source.is_pipe = True  # So its text stays out of the cache.
        kind = pdf if pdf.is_pdf(source) else images
        try:
            if (pages := kind.page_count(source)) > MAX_SCAN_PAGES:
                raise HTTPException(413, f"A scan may have up to {MAX_SCAN_PAGES} pages, not {pages:,}.")
            [document] = kind.read(source)
        except InputError as error:
            raise GritnerError(error.problem.replace(str(source.path()), "scan")) from error
    document.id, document.source = 0, None
    document.pages = [page._replace(image=None) for page in document.pages]
    return document
