"""Starts what is timed, as a process of its own on a Redis of its own."""

import asyncio
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

import psutil
from redis.asyncio import Redis

from benchmarks.turns.outside import Outside, outside
from bot.runtime.store.private_server import ADDRESS
from tests.deployment.wheel import UV
from tests.support.process import free_port
from tests.support.redis_server import RedisServer
from tests.support.waiting import eventually

BASELINE = str(Path(__file__).with_name("baseline.py"))


def _command_line(command: str) -> list[str]:
    if command != "baseline":
        return [sys.executable, "-m", "bot", command]
    # In an environment of its own, since fastembed needs an older tokenizers than Baton does.
    script = ["--script", BASELINE]
    subprocess.run([UV, "sync", "--quiet", "--compile-bytecode", *script], check=True)
    return [subprocess.check_output([UV, "python", "find", *script], text=True).strip(), BASELINE]


@dataclass
class Build:
    world: Outside
    folder: Path
    environment: dict[str, str]
    stack: AsyncExitStack
    started_in: float = 0
    process: psutil.Process = field(init=False)  # the last one started

    async def start(self, command: str) -> None:
        log = self.folder / f"{len(list(self.folder.iterdir()))}.log"
        arguments, began = _command_line(command), perf_counter()
        with log.open("w") as output:
            process = await asyncio.create_subprocess_exec(
                *arguments,
                cwd=self.folder,
                env=os.environ | self.environment,
                stdout=output,
                stderr=output,
            )
        self.stack.push_async_callback(_stop, process)

        def is_ready() -> bool:
            assert process.returncode is None, log.read_text()
            return "ready" in log.read_text()

        await eventually(is_ready, seconds=120, every=0.02)
        self.started_in = perf_counter() - began
        self.process = psutil.Process(process.pid)

    def cpu_seconds(self) -> float:
        return float(sum(self.process.cpu_times()[:2]))

    def redis(self) -> Redis:
        private = self.folder / ".baton" / ADDRESS
        return Redis.from_url(self.environment.get("REDIS_URL") or private.read_text())

    async def redis_info(self, field: str) -> float:
        async with self.redis() as redis:
            return float((await redis.info())[field])

    async def redis_bytes(self) -> float:
        """What is stored, without the connections' buffers."""
        await self.world.quiet()
        await asyncio.sleep(1)
        return await self.redis_info("used_memory") - await self.redis_info("mem_clients_normal")


async def _stop(process: asyncio.subprocess.Process) -> None:
    if process.returncode is None:
        process.terminate()
    await process.wait()


@asynccontextmanager
async def running(name: str, config: str = "", **more: str) -> AsyncIterator[Build]:
    """The baseline; or Baton on `core`, on `search`, or on its `private` Redis."""
    async with AsyncExitStack() as stack:
        world, port = await stack.enter_async_context(outside()), free_port()
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "baton.toml").write_text(config)
        world.events_url = f"http://127.0.0.1:{port}/slack/events"
        environment = world.environment | {
            "PORT": str(port),
            "BATON_HOST": "127.0.0.1",
            "BATON_RATE_LIMIT": "1000",
            "BATON_DETAILS_IN_CHANNELS": "true",  # one post a turn, as the baseline makes
            "BATON_ALLOW_VOLATILE_REDIS": "true",
        }
        if name != "private":
            redis_port = str(free_port())
            stack.enter_context(
                RedisServer("--save", "", "--port", redis_port, "--bind", "127.0.0.1")
            )
            environment["REDIS_URL"] = f"redis://127.0.0.1:{redis_port}"
            environment["BATON_CHECKPOINTER"] = "search" if name == "search" else "core"
        build = Build(world, folder, environment | more, stack)
        await build.start("baseline" if name == "baseline" else "run")
        yield build
        await world.quiet()
        if world.unread:
            raise RuntimeError(f"{world.unread} replies came that nobody asked for")
