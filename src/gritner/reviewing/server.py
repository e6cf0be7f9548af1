"""The app's HTTP interface. All of it lies under a secret path, which no other site or user can know."""

import json
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, fields
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from gritner.decisions.file import DecisionsFile
from gritner.errors import GritnerError
from gritner.formats.fields import text_of
from gritner.report.pages import rendered
from gritner.report.pictures import large_picture
from gritner.reviewing import requests
from gritner.reviewing.collection import Collection
from gritner.reviewing.lists import Query
from gritner.reviewing.session import Session
from gritner.serving import listening
from gritner.storage import StrPath

MAX_BYTES = 10_000  # Of a request.
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_WRONG_ADDRESS = "Open the whole address that `gritner review` printed. It is new at each start."

Asked = TypeVar("Asked")


@dataclass(frozen=True)
class _Undo:
    number: int = 0  # 0 for the latest action.
    redo: bool = False


def serve(collection: Collection, decisions: StrPath, port: int, browser: bool) -> None:
    """Until interrupted."""
    secret = secrets.token_urlsafe(12)

    def announce(address: str) -> None:
        print(f"Review at {address}/{secret}/ and stop with Ctrl+C.", file=sys.stderr, flush=True)
        if browser:  # A browser that runs in the terminal would hold this thread.
            threading.Thread(target=webbrowser.open, args=[f"{address}/{secret}/"], daemon=True).start()

    with closing(Session(collection, DecisionsFile(decisions, create=True))) as session:

        def started() -> Starlette:
            app = make_app(session, secret, Path(decisions).name)
            session.start()
            return app

        listening.run(started, "127.0.0.1", port, announce)


def make_app(session: Session, secret: str, title: str) -> Starlette:
    scripts = "report/viewer.js", "reviewing/picker.js", "reviewing/actions.js", "reviewing/app.js"
    page = "".join(rendered("reviewing/app.html", *scripts, name=title)).encode(errors="replace")
    cached_picture = lru_cache(16)(large_picture)

    def picture(request: Request) -> Response:
        scanned = session.page(**request.path_params)
        if not (scanned and scanned.image):
            raise HTTPException(404)
        return Response(cached_picture(scanned), headers=_HEADERS, media_type="image/jpeg")

    def call(name: str, kind: type[Asked], answer: Callable[[Asked], object]) -> Route:
        async def endpoint(request: Request) -> Response:
            return _json(await run_in_threadpool(answer, _parsed(kind, await _body(request))))

        return Route(f"/{secret}/{name}", endpoint, methods=["POST"])

    routes = [
        Route(f"/{secret}/", lambda _: HTMLResponse(page, headers=_HEADERS)),
        Route(f"/{secret}/picture/{{document:int}}/{{sheet:int}}", picture),
        call("screen", Query, session.screen),
        call("entries", Query, session.entries),
        call("records", Query, lambda query: session.records(query.search)),
        call("act", requests.Request, session.act),
        call("undo", _Undo, lambda undo: session.set_undone(undo.number or None, not undo.redo)._asdict()),
    ]
    return Starlette(routes=routes, exception_handlers={GritnerError: _refusal, HTTPException: _refusal})


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content), status, _HEADERS, "application/json")


def _refusal(request: Request, error: Exception) -> Response:
    if not isinstance(error, HTTPException):
        return _json({"detail": str(error)}, 422)
    detail = _WRONG_ADDRESS if error.status_code == 404 else error.detail
    if request.method == "GET":
        return PlainTextResponse(detail, error.status_code, _HEADERS)
    return _json({"detail": detail}, error.status_code)


async def _body(request: Request) -> bytes:
    if request.headers.get("origin", own := f"http://{request.url.netloc}") != own:
        raise HTTPException(403, "Only the app's own page may ask this.")
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BYTES:
            raise HTTPException(413, f"A request may have up to {MAX_BYTES:,} bytes.")
    return body


def _parsed(kind: type[Asked], body: bytes) -> Asked:
    types: Mapping[str, Any] = {one.name: one.type for one in fields(kind)}  # type: ignore[arg-type]
    try:
        given = json.loads(body)
        if any(
            type(value) is not types[key] or (types[key] is int and not 0 <= value < 2**53)
            for key, value in given.items()
        ):
            raise TypeError
        return kind(**{key: text_of(value) if types[key] is str else value for key, value in given.items()})
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise HTTPException(400, f"Send a JSON object with keys among {', '.join(types)}.") from error
