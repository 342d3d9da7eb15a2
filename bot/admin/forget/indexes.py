"""The commands that take a customer out of what belongs to no one conversation.

Some of this outlives their tickets.
"""

from collections.abc import AsyncIterator, Collection
from hashlib import sha256
from typing import Any

from redis.asyncio import Redis

from baton import keys
from bot.admin.forget.subject import FORGOTTEN, DataSubject
from bot.admin.forget.traces import PersonalData
from bot.admin.stored import batches, names_under
from bot.platforms.registry import PLATFORMS
from handover.storage.figures import Figure, parse_figures
from tools.actions.ledger import LedgerEntry
from tools.actions.steps import STEPS
from tools.fence import Command
from tools.packing import is_packed, pack, unpack, unpack_list
from tools.plugins.actions import OWN
from tools.replies import text

FIGURES = f"{keys.PREFIX}:figures:"
AUTOMATIC = f"{keys.PREFIX}:automatic:"
DIGEST = 6
# By value, since packing a day moves its figures.
_REPLACE = """
local at = redis.call('LPOS', KEYS[1], ARGV[1])
if at then redis.call('LSET', KEYS[1], at, ARGV[2]) end
"""


async def index_erasures(
    redis: Redis, subject: DataSubject, tickets: Collection[str]
) -> list[Command]:
    parts = (_ledger(redis, subject), _figures(redis, subject, tickets), _lists(redis, subject))
    return [command for part in parts async for command in part]


async def link_erasures(redis: Redis, subject: DataSubject) -> list[Command]:
    return [("HDEL", keys.LINKS, id) for id in subject.ids if await redis.hexists(keys.LINKS, id)]


async def _ledger(redis: Redis, subject: DataSubject) -> AsyncIterator[Command]:
    """The amounts stay, or an order could be refunded twice. A worker owns what is under way."""
    for targets in batches(await names_under(redis, keys.ledger(""))):
        async with redis.pipeline(transaction=False) as read:
            for target in targets:
                read.hvals(keys.ledger(target))
            pages = await read.execute()
        for entry in (LedgerEntry.model_validate_json(stored) for page in pages for stored in page):
            if entry.customer not in subject.handles or entry.state not in ("done", "rejected"):
                continue
            if entry.target.startswith((OWN, STEPS)):  # it may name them, and limits no order
                yield "HDEL", keys.ledger(entry.target), entry.id
            else:
                anonymous = entry.model_copy(update={"customer": FORGOTTEN.id})
                yield "HSET", keys.ledger(entry.target), entry.id, anonymous.model_dump_json()
    for name in await names_under(redis, AUTOMATIC):
        if name.partition(":")[2] in subject.handles:
            yield "DEL", AUTOMATIC + name


async def _figures(
    redis: Redis, subject: DataSubject, tickets: Collection[str]
) -> AsyncIterator[Command]:
    """They are made anonymous, and not removed, so that reports still count them."""
    signs = [f'"{sign}"'.encode() for sign in (*subject.pseudonyms, *tickets)]
    for key in [FIGURES + day for day in await names_under(redis, FIGURES)]:
        elements: Any = await redis.lrange(key, 0, -1)
        for element in elements:
            if any(map(unpack(element).__contains__, signs)):
                before = parse_figures(unpack_list([element]))
                if (after := [_anonymous(each, subject, tickets) for each in before]) != before:
                    page = [figure.as_json() for figure in after]
                    edited = pack(*page) if is_packed(element) else page[0]
                    yield "EVAL", _REPLACE, 1, key, element, edited


async def _lists(redis: Redis, subject: DataSubject) -> AsyncIterator[Command]:
    traces = PersonalData(subject, None)
    for stored in map(text, await redis.lrange(keys.UNREADABLE, 0, -1)):
        if traces.event(stored) != stored:
            yield "LREM", keys.UNREADABLE, 0, stored
    for key in (named(id) for id in subject.ids for named in (keys.tickets_of, keys.rate)):
        if await redis.exists(key):
            yield "DEL", key
    for name in await names_under(redis, keys.run("")):
        if name.partition(" ")[2] in subject.ids:
            yield "DEL", keys.run(name)
    for platform in PLATFORMS:
        for command in await platform.erasures(redis, subject.ids):
            yield command


def _anonymous(figure: Figure, subject: DataSubject, tickets: Collection[str]) -> Figure:
    details, message = dict(figure.details), figure.message
    if details.get("payer") in subject.pseudonyms:
        del details["payer"]
    if message and len(message) > DIGEST and figure.ticket in tickets:
        # A message's id leads to it on the platform. This one only tells it from others.
        message = sha256(message.encode()).hexdigest()[:DIGEST]
    return figure._replace(details=details, message=message)
