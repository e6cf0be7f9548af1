"""The HTTP interface."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, NamedTuple, get_type_hints
from urllib.parse import quote

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel, Field, StrictInt, StrictStr, create_model

from gritner.document import Document
from gritner.errors import GritnerError
from gritner.formats import jsonl, records
from gritner.report.entities import sheet_views
from gritner.report.pages import rendered
from gritner.serving.admission import Admission, Capacity
from gritner.serving.batching import Batcher
from gritner.serving.monitoring import Figures, Timing
from gritner.serving.uploads import read_for_page, read_scan
from gritner.serving.variants import REQUEST_OPTIONS, Variants
from gritner.settings import TagSettings
from gritner.tagger import Tagger

MAX_TEXTS = 10_000


class Text(BaseModel, extra="forbid"):
    id: StrictStr | StrictInt
    text: str


_declared = get_type_hints(TagSettings)
Options = create_model(  # type: ignore[call-overload]
    "Options",
    __config__={"extra": "forbid", "strict": True},
    **{name: (_declared[name] | None, None) for name in REQUEST_OPTIONS},
)


class Texts(Options):  # type: ignore[misc, valid-type]
    texts: list[str | Text] = Field(
        max_length=MAX_TEXTS, examples=[["Angela Merkel met Barack Obsma in Berlim."]]
    )

    def documents(self) -> list[Document]:
        named = (
            Text(id=place, text=one) if isinstance(one, str) else one for place, one in enumerate(self.texts)
        )
        return [Document(records.text_of(one.text), one.id) for one in named]


class Limits(NamedTuple):
    max_bytes: int
    max_scan_bytes: int
    max_requests: int


def make_app(taggers: Variants, model: str, language: str | None, limits: Limits) -> FastAPI:
    batcher, (max_bytes, max_scan_bytes, max_requests) = Batcher(), limits
    scanner = ThreadPoolExecutor(1)  # PDFium must not be entered by two threads.
    builder = ThreadPoolExecutor(1)  # A tagger for new options may have to open a lexicon.
    page = "".join(rendered("report/try.html", "report/viewer.js", "report/browser.js", "report/try.js"))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        running = asyncio.create_task(batcher.run())
        yield
        running.cancel()
        await asyncio.wait([running])
        scanner.shutdown(cancel_futures=True)
        builder.shutdown(cancel_futures=True)

    # FastAPI's viewers of the API would have the browser fetch their scripts from elsewhere.
    app = FastAPI(title="gritner", lifespan=lifespan, docs_url=None, redoc_url=None)
    capacity = Capacity({"/tag": max_bytes, "/scan": max_scan_bytes, "/view": max_scan_bytes}, max_requests)
    figures = Figures(model, capacity)
    app.add_middleware(Admission, capacity)
    app.add_middleware(Timing, figures, capacity.max_bytes.keys())
    refusals: dict[int | str, Any] = {
        413: {"description": "Too large"},
        429: {"description": "Too many requests"},
    }

    async def answer(tagger: Tagger, documents: list[Document]) -> Response:
        figures.count(tagged := await batcher.tag(tagger, documents))
        content = await asyncio.to_thread(_as_json, tagged)
        return Response(content, headers={"Gritner-Model": quote(model, "/@")}, media_type="application/json")

    @app.post("/tag", responses=refusals, dependencies=[Depends(_refuse_query)])
    async def tag(body: Texts) -> Response:
        """A record for each text, as `gritner tag` writes them. A bare text's `id` is its place, from 0."""
        options = body.model_dump(include=set(REQUEST_OPTIONS), exclude_none=True)
        tagger = await asyncio.wrap_future(builder.submit(taggers.of, options)) if options else taggers.usual
        return await answer(tagger, body.documents())

    @app.post("/scan", responses=refusals, dependencies=[Depends(_refuse_query)])
    async def scan(request: Request) -> Response:
        """The body is a picture or a PDF. The answer is a list of one record, with pages and boxes."""
        content = await request.body()
        document = await asyncio.wrap_future(scanner.submit(read_scan, content, language))
        return await answer(taggers.usual, [document])

    @app.post("/view", include_in_schema=False)
    async def view(request: Request, name: str) -> Response:
        """For the page at /. The body is a file, and the answer is its sheets."""
        reading = scanner.submit(read_for_page, await request.body(), name, language, max_bytes)
        documents, pictures = await asyncio.wrap_future(reading)
        sheets = sheet_views(await batcher.tag(taggers.usual, documents), pictures)
        return Response(
            await asyncio.to_thread(lambda: json.dumps(list(sheets))), media_type="application/json"
        )

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "busy" if capacity.is_full else "ok"}

    @app.get("/model")
    async def about() -> dict[str, str]:
        return {"model": model, "gritner": version("gritner")}

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(figures.registry), media_type=CONTENT_TYPE_LATEST)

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
    return (
        f"{key!a:.60} is unknown here. The body of a request to /tag may have {', '.join(REQUEST_OPTIONS)}. "
        "Give other options when you start the server."
    )


def _explainer(explain: Callable[[Any], str]) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def handle(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": explain(error)}, 422)

    return handle


def _first_problem(error: RequestValidationError) -> str:
    """FastAPI's own answer would repeat the whole input."""
    first = max(error.errors(), key=lambda one: len(one["loc"]))  # Of a union's, the most exact.
    if first["type"] == "extra_forbidden":
        return _not_an_option(first["loc"][-1])
    place = ".".join(map(str, first["loc"]))
    return f'{place}: {first["msg"]}. Send {{"texts": ["..."]}} as application/json.'
