"""The one HTTP server, and its routes."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from redis.exceptions import RedisError
from slack_bolt.adapter.starlette.async_handler import to_starlette_response
from slack_bolt.async_app import AsyncApp
from slack_bolt.request.async_request import AsyncBoltRequest
from slack_sdk.signature import SignatureVerifier

from baton import keys
from baton.errors import SetupError
from bot.runtime import metrics
from bot.wiring import Baton

LARGEST_REQUEST = 1024 * 1024


def http_app(*routers: APIRouter) -> FastAPI:
    app = FastAPI(openapi_url=None)
    for router in routers:
        app.include_router(router)
    return app


def slack_routes(bolt: AsyncApp, signing_secret: str) -> APIRouter:
    router, verifier = APIRouter(), SignatureVerifier(signing_secret)

    @router.post("/slack/events")
    async def slack_events(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_REQUEST:
                return JSONResponse({"error": "A request may be 1 MiB at most."}, 413)
        # Bolt parses the body before it checks the signature, and fails on what it cannot parse.
        try:
            signed = verifier.is_valid_request(bytes(body), dict(request.headers))
        except (ValueError, TypeError):
            signed = False
        if not signed:
            return JSONResponse({"error": "The signature is wrong or too old."}, 401)
        try:
            parsed = AsyncBoltRequest(body=body.decode(), headers=dict(request.headers))
        except (ValueError, AttributeError, TypeError):
            return JSONResponse({"error": "The body is not a Slack payload."}, 400)
        return to_starlette_response(await bolt.async_dispatch(parsed))

    return router


def health_routes(baton: Baton) -> APIRouter:
    router = APIRouter()

    @router.get("/healthz")
    async def healthz() -> Response:
        try:
            return JSONResponse({"status": "ok", "problems": await baton.problems.current()})
        except RedisError:
            return JSONResponse({"status": "down", "problems": ["Redis cannot be reached"]}, 503)

    @router.get("/metrics")
    async def prometheus() -> Response:
        with suppress(RedisError):
            metrics.WITH_WORK.set(await baton.redis.zcard(keys.WORK))
            metrics.PROBLEMS.set(len(await baton.problems.current()))
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return router


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), backlog=2048)
    except OSError as error:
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
