"""Which saver a Redis uses. It is recorded there: a change would hide waiting approvals."""

from typing import TYPE_CHECKING, Literal, TypeAlias

from redis.asyncio import Redis
from redis.exceptions import ResponseError

from baton import keys
from baton.errors import SetupError
from graph.checkpoints.core import CoreSaver
from tools.replies import text

if TYPE_CHECKING:
    from graph.checkpoints.search import SearchSaver

SaverName = Literal["search", "core"]
Saver: TypeAlias = "CoreSaver | SearchSaver"


async def open_saver(redis: Redis, wanted: SaverName | None) -> Saver:
    has_modules = await has_search_modules(redis)
    if wanted != "search" or has_modules:
        await redis.set(keys.SAVER, wanted or ("search" if has_modules else "core"), nx=True)
    recorded = text(await redis.get(keys.SAVER) or "search")
    if wanted not in (None, recorded):
        raise SetupError(
            f"BATON_CHECKPOINTER is {wanted}, but this Redis keeps its conversations in the "
            f"{recorded} saver. Unset BATON_CHECKPOINTER, or point REDIS_URL at an empty Redis."
        )
    if recorded == "core":
        return CoreSaver(redis)
    if not has_modules:
        raise SetupError(
            "The search saver needs Redis's JSON and Search modules, and database 0. Load them, "
            "or, on a Redis that holds no conversations yet, set BATON_CHECKPOINTER=core."
        )
    from graph.checkpoints.search import SearchSaver  # slow to import, and often not needed

    saver = SearchSaver(redis)
    await saver.asetup()
    return saver


async def has_search_modules(redis: Redis) -> bool:
    """Asks by trying, because hosted services often forbid MODULE LIST."""
    if redis.connection_pool.connection_kwargs.get("db"):
        return False  # Search indexes database 0 alone
    try:
        async with redis.pipeline(transaction=False) as ask:
            ask.execute_command("FT._LIST")
            ask.execute_command("JSON.TYPE", f"{keys.PREFIX}:no-such-key")
            await ask.execute()
    except ResponseError:
        return False
    return True
