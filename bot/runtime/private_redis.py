"""A Redis of Baton's own, for when REDIS_URL is not set."""

import asyncio
import shutil
import subprocess
import tempfile
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import SecretStr
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import BusyLoadingError, RedisError

from baton.errors import SetupError

ADDRESS = "redis.url"
HOW_TO_INSTALL = (
    "Install one with `sudo apt install redis-server`, `sudo dnf install valkey`, "
    "`brew install redis` or `conda install -c conda-forge redis-server`."
)


def redis_address(
    given: SecretStr, data_dir: Path, *, as_guest: bool = False
) -> AbstractAsyncContextManager[str]:
    if given:
        return nullcontext(given.get_secret_value())
    return private_redis(data_dir, as_guest=as_guest)


@asynccontextmanager
async def private_redis(data_dir: Path, *, as_guest: bool = False) -> AsyncIterator[str]:
    """Yield its URL. A guest may use the server of a running Baton, and leaves that running."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(data_dir / "baton.lock").acquire(blocking=False)
    except Timeout:
        if as_guest and (url := await _running(data_dir)):
            yield url
            return
        raise SetupError(
            f"Another Baton is using {data_dir}. Stop it, or set BATON_DATA_DIR to another folder."
        ) from None
    except OSError as error:
        raise SetupError(
            f"Cannot write to {data_dir} ({error.strerror}). Set BATON_DATA_DIR to a folder "
            "that Baton may write to."
        ) from None
    with lock:
        # A Baton that was killed leaves its server running, and the next one adopts it.
        url = await _running(data_dir) or await _start(data_dir.resolve())
        try:
            yield url
        finally:
            await _stop(url)


def server_program() -> str:
    if program := shutil.which("redis-server") or shutil.which("valkey-server"):
        return program
    raise SetupError(
        f"There is no redis-server or valkey-server on PATH to start. {HOW_TO_INSTALL} "
        "Except for the demo, you may instead set REDIS_URL to a server that you have."
    )


async def _start(data_dir: Path) -> str:
    program = server_program()
    # Not in the data folder, whose path may be too long for a socket.
    socket = Path(tempfile.mkdtemp(prefix="baton-")) / "redis.sock"
    url, log = f"unix://{socket}", data_dir / "redis.log"
    (data_dir / ADDRESS).write_text(url)
    settings = {
        "port": 0,
        "unixsocket": socket,
        "dir": data_dir,
        "logfile": log,
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "repl-diskless-sync-delay": 0,  # or a back-up would wait for replicas to join it
    }
    arguments = [str(word) for name, value in settings.items() for word in (f"--{name}", value)]
    # In its own session, so that Ctrl+C stops Baton first and the server after it.
    server = await asyncio.to_thread(
        subprocess.Popen,
        [program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while not await _answers(url):
        if server.poll() is not None:
            raise SetupError(f"The private Redis did not start. Its reason is at the end of {log}.")
        await asyncio.sleep(0.02)
    return url


async def _running(data_dir: Path) -> str | None:
    address = data_dir / ADDRESS
    return url if address.exists() and await _answers(url := address.read_text()) else None


async def _answers(url: str) -> bool:
    async with _client(url) as redis:
        while True:
            try:
                return bool(await redis.ping())
            except BusyLoadingError:
                await asyncio.sleep(0.1)
            except RedisError:
                return False


async def _stop(url: str) -> None:
    async with _client(url) as redis:
        with suppress(RedisError):
            await redis.shutdown()
    socket = Path(url.removeprefix("unix://"))
    with suppress(OSError):
        socket.unlink(missing_ok=True)
        socket.parent.rmdir()


def _client(url: str) -> Redis:
    return Redis.from_url(url, retry=Retry(NoBackoff(), 0))
