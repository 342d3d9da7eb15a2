"""The demo's worker. It is a process of its own, so that the page can really kill it."""

import asyncio
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from baton.clock import Clock
from baton.errors import SetupError
from bot.app.starting import Ready, serve_until_stopped

if TYPE_CHECKING:
    from bot.config.settings import Settings

READY = b"ready\n"


class WorkerProcess:
    def __init__(self, desk: str, api_url: str, redis_url: str) -> None:
        self._command = [sys.executable, "-m", __name__, desk, api_url, redis_url]
        self._process: asyncio.subprocess.Process | None = None
        self._switching = asyncio.Lock()

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.returncode is None

    async def start(self) -> None:
        async with self._switching:
            if self.is_running:
                return
            pipe = asyncio.subprocess.PIPE
            self._process = process = await asyncio.create_subprocess_exec(
                *self._command, stdin=pipe, stdout=pipe, start_new_session=True
            )
            said = await process.stdout.readline() if process.stdout else b""
            if said != READY:
                said += await process.stdout.read() if process.stdout else b""
                ended = f"The demo's worker ended at its start, with code {await process.wait()}."
                raise SetupError(said.decode() or ended)

    async def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.send_signal(how)
            await self._process.wait()


def _die_with_the_demo() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the demo's end of the pipe closes
    os.kill(os.getpid(), signal.SIGKILL)


def main(desk: str, api_url: str, redis_url: str) -> None:
    threading.Thread(target=_die_with_the_demo, daemon=True).start()
    # The demo reads READY or an error from stdout, so what a plugin prints goes to stderr.
    to_the_demo = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def say_why_not(message: str) -> None:
        os.write(to_the_demo, message.encode(errors="replace"))

    async def work(own: "Settings", on_ready: Ready) -> None:
        from bot.app.process import serve
        from bot.demo.desks import DESKS
        from bot.demo.settings import running_settings
        from bot.demo.system import SYSTEM, SampleSystem
        from bot.runtime.demo_clock import SharedClock
        from bot.runtime.store.connection import connect

        def say_ready() -> None:
            on_ready()
            os.write(to_the_demo, READY)

        settings, clock = running_settings(own, DESKS[desk], api_url, redis_url), Clock()
        async with connect(redis_url) as redis, SharedClock(redis, clock).following():
            SYSTEM.set(SampleSystem(redis, clock))
            await serve("worker", settings, None, say_ready, clock)

    serve_until_stopped(work, level=logging.WARNING, before_ready=say_why_not)


if __name__ == "__main__":
    main(*sys.argv[1:])
