"""The demo's worker. It is a process of its own, so that the page can really kill it."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress

from baton.clock import Clock
from baton.errors import SetupError

READY = b"ready\n"


class WorkerProcess:
    def __init__(self, api_url: str, redis_url: str) -> None:
        self._command = [sys.executable, "-m", __name__, api_url, redis_url]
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
                raise SetupError("The demo's worker did not start. Its reason is printed above.")

    async def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.send_signal(how)
            await self._process.wait()


def _die_with_the_demo() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the demo's end of the pipe closes
    os.kill(os.getpid(), signal.SIGKILL)


def main(api_url: str, redis_url: str) -> None:
    threading.Thread(target=_die_with_the_demo, daemon=True).start()
    from bot.cli.running import run_command
    from bot.demo.cast import demo_settings
    from bot.demo.clock import SharedClock
    from bot.process import serve
    from bot.runtime.connection import connect
    from bot.settings import Settings

    def say_ready() -> None:
        os.write(sys.stdout.fileno(), READY)

    async def work(own: Settings) -> None:
        settings, clock = demo_settings(own, api_url, redis_url), Clock()
        async with connect(redis_url) as redis, SharedClock(redis, clock).following():
            await serve("worker", settings, None, say_ready, clock)

    run_command(work, quiet=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
