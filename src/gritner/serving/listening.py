"""Listening on a port, and running a web application there until interrupted."""

import asyncio
import ipaddress
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from gritner.errors import GritnerError, option
from gritner.progress import log

STALL_SECONDS = 10.0
STALL_BYTES = 10_000  # A client that we wait for must move so many in that time.


def _announce(address: str) -> None:
    log.info(f"Listening on {address}")


def run(
    make_app: Callable[[], ASGIApp], host: str, port: int, announce: Callable[[str], None] = _announce
) -> None:
    """The port is taken before `make_app` is called, which may be slow. With port 0, a free one is chosen."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise GritnerError(
            f"Cannot listen on {host}, port {port} ({error}). "
            f"Choose another {option('port')} or {option('host')}."
        ) from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = make_app()
        address, port = listener.getsockname()[:2]
        name = f"[{address}]" if ":" in address else address
        if ipaddress.ip_address(address).is_loopback:  # Or any web page could reach it, by DNS rebinding.
            app = TrustedHostMiddleware(app, allowed_hosts=["localhost", name, host])
        announce(f"http://{name}:{port}")
        with suppress(KeyboardInterrupt):  # Uvicorn raises it again once it has answered what was asked.
            uvicorn.Server(uvicorn.Config(app, http=_Connection, log_level="warning")).run([listener])


class _Connection(HttpToolsProtocol):
    """Uvicorn would wait for ever on a client that stops sending its request, or reading its answer."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._received = 0
        self._watch()

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        if self.cycle and self.cycle.more_body:
            self.transport.close()
        else:
            super().shutdown()

    def _stage(self) -> tuple[object, bool]:
        """The latest request, and whether the next move is the client's."""
        is_ours = self.cycle and not self.cycle.more_body and not self.cycle.response_complete
        return self.cycle, not is_ours or self.transport.get_write_buffer_size() > 0

    def _moved(self) -> int:
        return self._received - self.transport.get_write_buffer_size()

    def _watch(self) -> None:
        self._timer = self.loop.call_later(STALL_SECONDS, self._check, self._stage(), self._moved())

    def _check(self, stage: tuple[object, bool], moved: int) -> None:
        if stage == self._stage() == (self.cycle, True) and abs(self._moved() - moved) < STALL_BYTES:
            self.transport.abort()
        else:
            self._watch()
