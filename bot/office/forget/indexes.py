"""Takes a customer out of what belongs to no one conversation."""

from collections.abc import Collection
from hashlib import sha256

from redis.asyncio import Redis

from baton import keys
from bot.office.forget.subject import NOBODY, Subject
from bot.office.forget.traces import Traces
from bot.office.stored import batches, names_under
from handover.figures import PAGE, Figure
from tools.ledger import Entry
from tools.replies import text

FIGURES = f"{keys.PREFIX}:figures:"
AUTOMATIC = f"{keys.PREFIX}:automatic:"


async def clear_ledger(redis: Redis, subject: Subject) -> None:
    """The amounts stay, or an order could be refunded twice. A worker owns what is under way."""
    for targets in batches(await names_under(redis, keys.ledger(""))):
        async with redis.pipeline(transaction=False) as read:
            for target in targets:
                read.hvals(keys.ledger(target))
            pages = await read.execute()
        for entry in (Entry.model_validate_json(stored) for page in pages for stored in page):
            if entry.customer in subject.handles and entry.state == "done":
                anonymous = entry.model_copy(update={"customer": NOBODY.id})
                await redis.hset(keys.ledger(entry.target), entry.id, anonymous.model_dump_json())
    for name in await names_under(redis, AUTOMATIC):
        if name.partition(":")[2] in subject.handles:
            await redis.delete(AUTOMATIC + name)


async def clear_figures(redis: Redis, subject: Subject, tickets: Collection[str]) -> None:
    """They still count. A day's list only grows at its end, so positions hold."""
    signs = [sign.encode() for sign in subject.pseudonyms]
    own = {f'"{ticket}"'.encode() for ticket in tickets}
    for key in (FIGURES + day for day in await names_under(redis, FIGURES)):
        for start in range(0, await redis.llen(key), PAGE):
            page = await redis.lrange(key, start, start + PAGE - 1)
            for index, stored in enumerate(page, start):
                if any(sign in stored for sign in (*signs, *own)):
                    figure = _anonymous(Figure.model_validate_json(stored), subject, tickets)
                    await redis.lset(key, index, figure.model_dump_json(exclude_defaults=True))


async def clear_lists(redis: Redis, subject: Subject) -> None:
    traces = Traces(subject, None)
    for stored in map(text, await redis.lrange(keys.UNREADABLE, 0, -1)):
        if traces.event(stored) != stored:
            await redis.lrem(keys.UNREADABLE, 0, stored)
    for id in subject.ids:
        await redis.delete(keys.tickets_of(id), keys.rate(id))
        await redis.hdel(keys.LINKS, id)
    for name in await names_under(redis, keys.run("")):
        if subject.accounts & {*name.split(":")}:
            await redis.delete(keys.run(name))


def _anonymous(figure: Figure, subject: Subject, tickets: Collection[str]) -> Figure:
    details, message = dict(figure.details), figure.message
    if details.get("payer") in subject.pseudonyms:
        del details["payer"]
    if message and figure.ticket in tickets:
        # A message's id leads to it on the platform. This one only tells it from others.
        message = sha256(message.encode()).hexdigest()[:6]
    return figure.model_copy(update={"details": details, "message": message})
