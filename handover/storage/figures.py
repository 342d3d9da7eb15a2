"""The figures that reports are made from: what happened and when, with nobody's words or name.

They are stored with the timeline entries that they come from, and outlive them.

Redis: a list for each day, in UTC. Once the day is over, each element is a packed page of figures.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from pydantic_core import to_json
from redis.asyncio import Redis
from redis.exceptions import WatchError

from baton import keys
from handover.model.ticket import Ticket
from handover.model.timeline import Kind, TimelineEntry
from tools.fence import Command
from tools.packing import is_packed, pack, parse_records, unpack_list

KEPT = timedelta(days=400)
PAGE = 500
# The details that each kind of entry gives to its figure.
COUNTED: dict[Kind, tuple[str, ...]] = {
    # No channel for a direct message. The names are those of the day.
    "opened": ("channel", "channel_name", "account", "account_name"),
    "confidential": (),  # from then on; a report shows nothing but counts of such a ticket
    "merged": (),  # into another ticket, so it was neither resolved nor left open
    "reopened": (),
    "turn": ("intent", "category", "priority", "tokens", "unanswered"),
    "handover": ("reason", "tokens"),
    "corrected": ("category", "priority"),
    # How: "staff"; "confirmed" by the customer; or the customer "left".
    "resolve": ("how", "had_staff", "had_request", "served"),
    "response": ("deadline", "priority", "seconds"),  # of business time
    "breach": ("deadline", "priority"),
    "rating": ("score", "had_staff"),
    "answer": ("articles",),  # their titles, by id
    "feedback": ("helped", "articles"),
    "draft": ("fate",),  # "offered"; then "sent", "rewritten" or "discarded"
    "action": (
        *("action", "type", "stage", "amount", "automatic", "by_staff"),
        *("ruling", "policy", "basis", "payer"),
    ),
}
# These would say what a confidential ticket is about, or whose it is.
TELLING = (*COUNTED["opened"], "intent", "category", "unanswered", "reason")

Tracking = Callable[[Sequence[date]], Iterable[date]]  # may show how far a reading has got


class Figure(NamedTuple):
    at: datetime
    ticket: str
    kind: Kind
    message: str | None  # finds the words in the timeline, for as long as it has them
    details: dict[str, Any]

    def as_json(self) -> bytes:
        return to_json({name: value for name, value in self._asdict().items() if value})


def counting(ticket: Ticket, entry: TimelineEntry) -> Iterator[Command]:
    if (names := COUNTED.get(entry.kind)) is None:
        return
    if ticket.confidential_to:
        if entry.kind in ("answer", "feedback"):
            return
        names = tuple(name for name in names if name not in TELLING)
    details = {name: entry.details[name] for name in names if entry.details.get(name) is not None}
    details |= {"confidential": True} if ticket.confidential_to else {}
    figure = Figure(
        at=entry.at, ticket=ticket.id, kind=entry.kind, message=entry.message, details=details
    )
    key = keys.figures(entry.at.astimezone(UTC).date())
    yield "RPUSH", key, figure.as_json()
    yield "EXPIRE", key, int(KEPT.total_seconds())


async def figures(
    redis: Redis, since: datetime, until: datetime, tracking: Tracking = iter
) -> AsyncIterator[list[Figure]]:
    """In pages. It yields to other tasks after each, so that a worker goes on serving."""
    first, last = since.astimezone(UTC).date(), until.astimezone(UTC).date()
    for day in tracking([first + timedelta(days=n) for n in range((last - first).days + 1)]):
        # In one read, since the day may be packed at any moment.
        elements: Any = await redis.lrange(keys.figures(day), 0, -1)
        for page in _pages(unpack_list(elements)):
            yield [figure for figure in parse_figures(page) if since <= figure.at < until]
            await asyncio.sleep(0)


def parse_figures(stored: Iterable[bytes]) -> list[Figure]:
    """Without a model's validation, which would take most of a report's time."""
    when = datetime.fromisoformat
    return [
        Figure(when(f["at"]), f["ticket"], f["kind"], f.get("message"), f.get("details", {}))
        for f in parse_records(stored)
    ]


async def pack_days_before(redis: Redis, today: date) -> None:
    days = [keys.figures(today - timedelta(days=n + 1)) for n in range(KEPT.days)]
    async with redis.pipeline(transaction=False) as read:
        for key in days:
            read.lindex(key, -1)
        latest = await read.execute()
    for key, element in zip(days, latest, strict=True):
        if element and not is_packed(element):
            with suppress(WatchError):  # it has just been written to, so it waits for another day
                await _pack_day(redis, key)


async def _pack_day(redis: Redis, key: str) -> None:
    async with redis.pipeline() as change:
        await change.watch(key)
        elements: Any = await change.lrange(key, 0, -1)
        milliseconds = await change.pttl(key)
        pages = _pages(unpack_list(elements))
        if packed := await asyncio.to_thread(lambda: [pack(*page) for page in pages]):
            change.multi()  # type: ignore[no-untyped-call]
            change.delete(key)
            change.rpush(key, *packed)
            change.pexpire(key, milliseconds if milliseconds > 0 else KEPT)
            await change.execute()


def _pages(stored: list[bytes]) -> Iterator[list[bytes]]:
    return (stored[start : start + PAGE] for start in range(0, len(stored), PAGE))
