"""Starts the demo: a private Redis, the stand-in for Slack, a listener, a worker and the page."""

import asyncio
import socket
import sys
import webbrowser
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any

from fastapi import Depends
from fastapi.responses import PlainTextResponse

from baton.clock import Clock
from bot.app.process import stop_signal
from bot.app.web import health_routes, http_app, listen, serving
from bot.app.wiring import wire
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from bot.demo.backstage import DemoBackstage
from bot.demo.company import Company
from bot.demo.desk import DemoDesk
from bot.demo.desks import DESKS
from bot.demo.settings import desk_settings, remember, running_settings
from bot.demo.system import SampleSystem
from bot.demo.tracker import DemoTracker
from bot.demo.worker import WorkerProcess
from bot.lab.sandbox import SlackSandbox
from bot.lab.sandbox.page.app import page_router
from bot.lab.sandbox.page.guard import refuse_strangers
from bot.runtime.demo_clock import SharedClock
from bot.runtime.store.connection import connect
from bot.runtime.store.private_redis import private_redis
from handover.storage.numbers import TicketNumbers
from tools.orders.sample import SampleShop

LOOPBACK = "127.0.0.1"
STARTING = "The demo is starting. This page will open it in a moment."


async def run_demo(
    own: Settings, first: str, on_ready: Callable[[], None], *, fresh: bool, browser: bool
) -> None:
    """One desk runs at a time, until the page asks for another."""
    with listen(LOOPBACK, own.port) as listener:
        demo, opened = Demo(own, listener, stop_signal()), set[str]()

        def announce() -> None:
            if opened:
                return
            print(f"The demo is at {demo.address}/ and Ctrl+C stops it.", flush=True)
            on_ready()
            if browser and sys.stdout.isatty():
                asyncio.get_running_loop().run_in_executor(None, webbrowser.open, demo.address)

        print("Starting the demo. The first start may download a 23 MB model.", flush=True)
        name: str | None = first
        while name:
            following = await demo.show(DESKS[name], announce, fresh=fresh and name not in opened)
            opened.add(name)
            name = following


@dataclass(frozen=True)
class Demo:
    own: Settings
    listener: socket.socket
    stopped: asyncio.Event

    @property
    def address(self) -> str:
        return f"http://{LOOPBACK}:{self.listener.getsockname()[1]}"

    async def show(
        self, desk: DemoDesk, on_ready: Callable[[], None], *, fresh: bool
    ) -> str | None:
        """Gives the desk that the visitor has chosen next, or None if the demo is stopped."""
        stored, clock = desk_settings(self.own, desk), Clock()
        config = Config.load(stored.baton_config)
        async with AsyncExitStack() as stack:
            redis_url = await stack.enter_async_context(
                private_redis(stored.baton_data_dir, on_lost=self.stopped.set)
            )
            remember(self.own, desk)
            redis = await stack.enter_async_context(connect(redis_url))
            if fresh:
                await redis.flushall()
            # The demo's Slack is in this Redis too, so nobody can hold a number that it has lost.
            await TicketNumbers(redis).trust()
            shared_clock = SharedClock(redis, clock)
            await shared_clock.catch_up()

            company = Company(config, desk)
            slack = SlackSandbox(company.members, company.channels(), redis=redis, clock=clock)
            slack.base_url, slack.events_url = self.address, f"{self.address}/slack/events"
            await stack.enter_async_context(slack)
            app, tracker = http_app(slack.router), DemoTracker(self.address)
            # The stand-in for Slack must be served before the page can be built.
            not_found = app.router.default
            app.router.default = PlainTextResponse(STARTING, 503, {"Refresh": "1"})
            await tracker.keep_in(redis)
            app.include_router(tracker.router, dependencies=[Depends(refuse_strangers)])
            await stack.enter_async_context(serving(app, stack.enter_context(self.listener.dup())))

            settings = running_settings(self.own, desk, slack.api_url, redis_url)
            baton = await stack.enter_async_context(wire(settings, config, redis_url, clock))
            worker = WorkerProcess(desk.name, slack.api_url, redis_url)
            system = SampleSystem(redis, clock) if desk.folder else SampleShop(redis, clock)
            backstage = DemoBackstage(baton, desk, system, tracker, worker, shared_clock)
            for router in baton.routes():
                app.include_router(router)
            await stack.enter_async_context(baton.listening())
            app.include_router(page_router(slack, company.scene(), backstage))
            app.router.default = not_found
            stack.push_async_callback(worker.stop)
            starting, stopping = map(asyncio.create_task, (worker.start(), self.stopped.wait()))
            stack.callback(starting.cancel)
            stack.callback(stopping.cancel)
            await asyncio.wait([starting, stopping], return_when=asyncio.FIRST_COMPLETED)
            if self.stopped.is_set():  # Ctrl+C need not wait for the model's download
                return None
            starting.result()
            app.include_router(health_routes(baton))

            on_ready()
            ends: list[asyncio.Future[Any]] = [backstage.next_desk, stopping]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        return None if self.stopped.is_set() else backstage.next_desk.result()
