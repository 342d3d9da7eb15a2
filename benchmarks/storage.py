"""Measures the memory that Redis needs for a resolved ticket, from real conversations.

    python -m benchmarks.storage [--tickets 200] [--saver core] [--refund]

Each customer is new, asks about an order twice, and says goodbye. With --refund they ask for a
refund and confirm it instead. The figures are the growth of `used_memory`, and then `MEMORY USAGE`
for each kind of key.
"""

import argparse
import asyncio
import logging
from collections import Counter
from typing import Any

from redis.asyncio import Redis

from baton import keys
from benchmarks.turns.customers import PHRASINGS
from bot.app.logs import set_up_logs
from bot.app.models import SAMPLE_HELP, Models, load_interpreter
from bot.lab.sandbox.model import Member
from bot.runtime.inbox import SEEN_FOR
from handover.rules.schedule import PACKED_AFTER
from tests.support.office import SUPPORT
from tests.support.redis_server import RedisServer
from tests.support.waiting import eventually
from tests.support.world import World
from tools.knowledge import Knowledge
from tools.language.embeddings import Embedder
from tools.packing import is_packed
from tools.replies import text

FIRST = 20  # tickets that are not counted, so that what Redis makes only once is left out


async def resolve_one(world: World, number: int, *, refund: bool) -> None:
    user, order = f"U{number:010}", str(70_000 + number)
    email = f"customer{number}@example.com"
    world.slack.members[user] = Member(user, f"Customer {number}", email)
    world.slack.channels[SUPPORT].members.add(user)
    world.shop.add_order(order, email)
    questions = [PHRASINGS[2 * number + turn].format(order) for turn in range(2)]
    chat = world.chat(user)
    for said in [f"Please refund $2 on order {order}", "yes"] if refund else questions:
        await chat.say(said)
    await chat.say("Thanks, that's all!")


async def let_days_pass(world: World) -> None:
    """Until the day's figures are packed, and what is kept only briefly has expired."""
    redis, today = world.redis, keys.figures(world.clock.now().date())

    async def figures_are_packed() -> bool:
        latest: Any = await redis.lindex(today, -1)
        return is_packed(latest)

    await world.skip(days=SEEN_FOR.days)
    await eventually(figures_are_packed)
    for key in await redis.keys():  # Redis's own clock has not moved
        is_brief = 0 < await redis.ttl(key) <= SEEN_FOR.total_seconds()
        if is_brief and not text(key).startswith(keys.DOCKET):
            await redis.delete(key)


async def sizes(redis: Redis) -> Counter[str]:
    found = Counter[str]()
    for key in map(text, await redis.keys()):
        kind = key.removeprefix(f"{keys.PREFIX}:").partition(":")[0]
        found[kind] += await redis.memory_usage(key, samples=0) or 0
    memory = await redis.info("memory")
    found["used_memory"] = memory["used_memory"] - memory["mem_clients_normal"]
    return found


async def show(when: str, world: World, before: Counter[str], count: int) -> None:
    await eventually(world.has_no_tasks)
    grown = await sizes(world.redis) - before
    print(f"{when}: {grown.pop('used_memory') / count / 1024:.1f} KiB a ticket")
    kinds = (f"{kind} {size // count}" for kind, size in grown.most_common() if size >= 20 * count)
    print("  bytes:", ", ".join(kinds))


async def main(count: int, saver: str, *, refund: bool) -> None:
    set_up_logs(logging.WARNING)
    embedder = Embedder.load()
    models = Models(load_interpreter(embedder), Knowledge.load(SAMPLE_HELP, embedder), embedder)
    with RedisServer(modules=saver == "search") as server:
        async with World(server.url, models, saver).open() as world:
            await world.start()
            for number in range(FIRST):
                await resolve_one(world, number, refund=refund)
            await let_days_pass(world)
            before = await sizes(world.redis)
            for number in range(FIRST, FIRST + count):
                await resolve_one(world, number, refund=refund)
            if await world.redis.zcard(keys.with_status("resolved")) != FIRST + count:
                raise RuntimeError("a conversation did not end with its ticket resolved")
            await show("Just resolved", world, before, count)
            await world.skip(seconds=PACKED_AFTER.total_seconds())
            await show("An hour later", world, before, count)
            await let_days_pass(world)
            await show(f"{SEEN_FOR.days} days later", world, before, count)
            await world.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tickets", type=int, default=200)
    parser.add_argument("--saver", choices=["core", "search"], default="core")
    parser.add_argument("--refund", action="store_true")
    given = parser.parse_args()
    asyncio.run(main(given.tickets, given.saver, refund=given.refund))
