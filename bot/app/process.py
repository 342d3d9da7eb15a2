"""`baton run`, `baton web` and `baton worker`: start the parts, wait for a signal, stop them."""

import asyncio
import gc
import signal
from collections.abc import Callable
from contextlib import AsyncExitStack

import structlog

from baton.clock import Clock
from bot.app.models import Models
from bot.app.validation import check_settings
from bot.app.web import health_routes, http_app, listen, serving
from bot.app.wiring import wire
from bot.config.baton_toml import Config
from bot.config.settings import Role, Settings
from bot.runtime.store.private_redis import redis_address

log = structlog.get_logger()


async def serve(
    role: Role,
    settings: Settings,
    port: int | None,
    on_ready: Callable[[], None] = lambda: None,
    clock: Clock | None = None,
) -> None:
    check_settings(settings, role)
    config = Config.load(settings.baton_config)
    async with AsyncExitStack() as stack:
        models = None if role == "web" else await Models.load(settings, at_once=True)
        stopped = stop_signal()
        url = await stack.enter_async_context(
            redis_address(settings.redis_url, settings.baton_data_dir, on_lost=stopped.set)
        )
        baton = await stack.enter_async_context(wire(settings, config, url, clock or Clock()))
        listener = None if port is None else stack.enter_context(listen(settings.baton_host, port))
        state = baton.process_state
        state.starting, state.stopping = True, stopped  # a worker that dies sets it too
        if listener:  # first in and last out, so that /healthz can say that it is stopping
            routes = [health_routes(baton), *(baton.routes() if role != "worker" else ())]
            await stack.enter_async_context(serving(http_app(*routes), listener))
        if role != "worker":
            await stack.enter_async_context(baton.listening())
        if models:
            await stack.enter_async_context(baton.worker(models))
            shared = baton.redis if settings.redis_url else None  # A private one has one worker.
            seconds = 60 * settings.baton_knowledge_refresh_minutes
            await stack.enter_async_context(
                models.knowledge.kept_fresh(shared, web_seconds=seconds)
            )
        state.starting = False
        _tune_the_collector()
        log.info("Baton is ready", role=role, port=listener and listener.getsockname()[1])
        on_ready()
        await stopped.wait()
        log.info("finishing the work in hand")


def _tune_the_collector() -> None:
    gc.freeze()  # or each full collection would walk all that was imported, and stall a request
    # Python puts off a full collection until it has a quarter more objects than the last one left.
    # Unless it counts again, without those that are frozen, the remains of finished turns pile up.
    gc.collect()
    gc.set_threshold(20_000, 2, 2)  # a turn makes thousands of objects, and leaves few


def stop_signal() -> asyncio.Event:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    return stopped
