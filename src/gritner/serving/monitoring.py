"""A server's figures, for Prometheus. They hold nothing of the texts."""

import time
from collections.abc import Collection

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gritner.document import Document
from gritner.serving.admission import Capacity


class Figures:
    def __init__(self, model: str, capacity: Capacity) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        Info("gritner_model", "The model that tags.", registry=registry).info({"name": model})
        in_progress = Gauge("gritner_requests_in_progress", "Requests being worked on.", registry=registry)
        in_progress.set_function(lambda: capacity.requests)
        self.requests = Counter(
            "gritner_requests", "Requests answered.", ["path", "status"], registry=registry
        )
        self.seconds = Histogram("gritner_request_seconds", "Time to answer.", ["path"], registry=registry)
        self._texts = Counter("gritner_texts", "Texts tagged.", registry=registry)
        self._characters = Counter("gritner_characters", "Characters tagged.", registry=registry)
        self._entities = Counter("gritner_entities", "Entities found.", ["label"], registry=registry)

    def count(self, tagged: list[Document]) -> None:
        self._texts.inc(len(tagged))
        for document in tagged:
            self._characters.inc(len(document.text))
            for entity in document.entities:
                self._entities.labels(entity.label).inc()


class Timing:
    """Counts and times the requests to these paths. Any other path is a caller's text, and makes no label."""

    def __init__(self, app: ASGIApp, figures: Figures, paths: Collection[str]) -> None:
        self._app, self._figures, self._paths = app, figures, paths

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (path := scope.get("path")) not in self._paths:
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), "499"  # As nginx has it, for a client that left.

        async def noting(message: Message) -> None:
            nonlocal status
            status = str(message.get("status", status))
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except Exception:
            status = "500"
            raise
        finally:
            self._figures.requests.labels(path, status).inc()
            self._figures.seconds.labels(path).observe(time.perf_counter() - started)
