"""Times the queue, the Home tab and /ticket-status with many tickets stored.

    python -m benchmarks.queue [--tickets 100000]

One ticket is made by a real conversation and copied. A fifth of the copies wait for staff, some of
them overdue or held. Each time runs from the signed request to its answer, against a `baton web`
process. It exits with 1 if one takes 200 ms, or if Redis was asked to list its keys.
"""

import argparse
import asyncio
import gc
import statistics
import tempfile
from collections.abc import Awaitable, Callable
from datetime import timedelta
from itertools import chain, islice
from pathlib import Path
from time import perf_counter

from redis.asyncio import Redis

from baton.people import Person
from bot.admin.stored import write_all
from handover.model.ticket import PRIORITIES, Act, Ticket
from handover.storage import queue
from handover.storage.numbers import FIRST_NUMBER
from handover.storage.store import TicketStore, saving
from tests.support.office import ANA, SAM, SUPPORT, Office
from tests.support.process import BatonProcess
from tests.support.redis_server import RedisServer

LIMIT_MS = 200
TIMES = 100


def variant(model: Ticket, number: int) -> Ticket:
    ticket = model.model_copy(deep=True)
    ticket.id, ticket.conversation = f"T-{FIRST_NUMBER + number}", f"copy-{number}"
    ticket.priority = PRIORITIES[number % 4]
    ticket.opened_at -= timedelta(minutes=number)
    if number % 100:
        ticket.customer = Person(id=f"slack:U{number % 20_000}", name=f"Customer {number}")
    if number % 5:
        ticket.handover, ticket.deadlines, ticket.resolved_at = None, {}, ticket.active_at
    elif ticket.handover and number % 35 == 0:
        sam = Person(id=f"slack:{SAM}", name="Sam Rivera")
        ticket.handover.owner = Act(verb="take_over", by=sam, at=ticket.opened_at)
    for deadline in ticket.deadlines.values():
        deadline.breached = number % 15 == 0
    return ticket


async def fill(redis: Redis, count: int) -> None:
    store = TicketStore(redis)
    if (model := await store.get(f"T-{FIRST_NUMBER}")) is None:
        raise LookupError("the conversation opened no ticket")
    timeline, copies = await store.timeline(model), (variant(model, n) for n in range(1, count))
    while batch := list(islice(copies, 500)):
        own = ((*saving(ticket, timeline), *queue.listing(ticket, [])) for ticket in batch)
        await write_all(redis, chain.from_iterable(own))


async def timed(name: str, ask: Callable[[], Awaitable[object]]) -> float:
    times = []
    for _ in range(TIMES):
        began = perf_counter()
        await ask()
        times.append((perf_counter() - began) * 1000)
    print(f"{name:28} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")
    return max(times)


async def main(count: int) -> int:
    with tempfile.TemporaryDirectory() as folder, RedisServer(modules=False) as server:
        async with Office().open() as office, Redis.from_url(server.url) as redis:
            slack, environment = office.slack, office.environment | {"REDIS_URL": server.url}
            async with BatonProcess("run", Path(folder), **environment) as baton:
                slack.events_url = f"{baton.url}/slack/events"
                await slack.say(ANA, SUPPORT, "Order 1002 is late. I want to talk to a person")
                await slack.until(office.cards)
            await fill(redis, count)
            await redis.config_resetstat()
            async with BatonProcess("web", Path(folder), **environment) as baton:
                slack.events_url = f"{baton.url}/slack/events"

                def command(user: str, text: str = "") -> Callable[[], Awaitable[object]]:
                    return lambda: slack.command(user, SUPPORT, "/ticket-status", text)

                gc.freeze()  # this process's own pauses are not Baton's
                slowest = [
                    await timed("Home tab, staff", lambda: slack.open_home(SAM)),
                    await timed("Home tab, customer", lambda: slack.open_home(ANA)),
                    await timed("/ticket-status, the queue", command(SAM)),
                    await timed("/ticket-status, a timeline", command(SAM, "T-1501")),
                    await timed("/ticket-status, customer", command(ANA)),
                ]
            scans = {"cmdstat_keys", "cmdstat_scan"} & {*await redis.info("commandstats")}
            home = slack.home(SAM)
            print(home.shown.splitlines()[0] if home else "No Home tab", f"Scans: {len(scans)}")
    return int(max(slowest) >= LIMIT_MS or bool(scans) or home is None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tickets", type=int, default=100_000)
    raise SystemExit(asyncio.run(main(parser.parse_args().tickets)))
