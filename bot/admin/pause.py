"""`baton pause` and `baton resume`."""

from baton.clock import Clock
from bot.admin.stored import open_redis
from bot.config.settings import Settings
from tools.actions.ledger import Ledger


async def set_paused(settings: Settings, paused: bool) -> None:
    async with open_redis(settings) as redis:
        await Ledger(redis, Clock()).set_paused(paused)
