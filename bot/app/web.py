"""The one HTTP server, and its routes."""

import asyncio
import errno
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from baton.errors import SetupError
from bot.app.health import Health
from bot.app.metrics import Exposition
from bot.app.wiring import Baton
from bot.platforms.api.errors import as_problem


def http_app(*routers: APIRouter) -> FastAPI:
    app = FastAPI(openapi_url=None, exception_handlers={HTTPException: as_problem})
    app.add_exception_handler(ClientDisconnect, _hung_up)
    for router in routers:
        app.include_router(router)
    return app


async def _hung_up(request: Request, error: Exception) -> Response:
    """A caller that tires of waiting will send it again. That is no error of Baton's to log."""
    return Response(status_code=400)


def health_routes(baton: Baton) -> APIRouter:
    router, health = APIRouter(), Health(baton)

    @router.get("/healthz")
    async def healthz() -> Response:
        report = await health.report()
        status, code = ("down", 503) if report.reasons else ("ok", 200)
        body = {"status": status, "reasons": report.reasons, "problems": report.problems}
        return JSONResponse(body, code)

    @router.get("/metrics")
    async def metrics() -> Response:
        served = generate_latest(Exposition(await health.report()))
        return Response(served, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    return router


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=2048)
    except OSError as error:
        if error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise SetupError(
                f"Cannot listen on {host}. Set BATON_HOST to an IPv4 address of this machine."
            ) from None
        raise SetupError(
            f"Cannot listen on port {port} ({os.strerror(error.errno or 0)}). Stop what is using "
            "it, or set PORT to another."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Baton stops its parts in order itself


@asynccontextmanager
async def serving(app: FastAPI, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=3
    )
    server = _Server(config)
    running = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await running
