"""`baton stuck`: events that were set aside, writes whose outcome is unknown, and late webhooks."""

import json
import sys
from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic import ValidationError
from redis.asyncio import Redis
from rich.console import Console
from rich.table import Table

from baton import keys
from baton.model import Value
from bot.admin.stored import open_redis
from bot.admin.terminal import safe_text
from bot.config.settings import Settings
from bot.runtime import unreadable
from bot.runtime.inbox import readable
from handover.model.events import ButtonClicked, Event, OperatorCommand
from handover.model.ticket import Ticket
from handover.storage.store import TicketStore
from handover.storage.waits import ticket_of
from tools.replies import text


class SetAsideEvent(Value):
    id: str  # for `baton retry`: the ticket's, or where there is none, its own
    conversation: str
    event: str  # its kind; its text is private
    since: datetime
    cause: str


class UnknownOutcome(Value):
    id: str  # for `baton settle`; the back end knows it as the idempotency key
    ticket: str
    request: str
    since: datetime
    cause: str


class WebhookBacklog(Value):
    tickets: int  # whose events wait
    since: datetime | None
    given_up: int
    cause: str


async def print_stuck(settings: Settings, *, as_json: bool) -> None:
    async with open_redis(settings) as redis:
        events, outcomes = await set_aside(redis), await unknown_outcomes(redis)
        backlog = await webhook_backlog(redis)
    if as_json:
        lists: dict[str, Sequence[Value]] = {"set_aside": events, "unknown_outcomes": outcomes}
        dumped = {name: [r.model_dump(mode="json") for r in rows] for name, rows in lists.items()}
        late = {"webhooks": backlog.model_dump(mode="json")} if backlog else {}
        print(json.dumps({**dumped, **late}, indent=2))
        return
    if events:
        rows = [(e.id, e.event, _when(e.since), e.cause) for e in events]
        _print("Set aside", ("ID", "Event", "Since (UTC)", "Cause"), rows)
        print("Once the cause is fixed: baton retry ID --by NAME\n")
    if outcomes:
        rows = [(o.id, f"{o.ticket}: {o.request}", _when(o.since), o.cause) for o in outcomes]
        _print("Unknown outcomes", ("ID", "Request", "Since (UTC)", "Cause"), rows)
        print("Look in the back end, then: baton settle ID done|failed --by NAME")
    if backlog:
        since = _when(backlog.since) if backlog.since else ""
        row = str(backlog.tickets), since, str(backlog.given_up), backlog.cause
        _print("Webhooks", ("Tickets waiting", "Since (UTC)", "Given up", "Cause"), [row])
        print("Waiting events are sent as soon as the receiver accepts them.")
    if not (events or outcomes or backlog):
        print("Nothing is set aside, and no outcome is unknown.")


async def set_aside(redis: Redis) -> list[SetAsideEvent]:
    found = []
    for ticket in await _listed(redis, keys.SET_ASIDE):
        timeline = await TicketStore(redis).timeline(ticket)
        entries = {e.details.get("event"): e for e in timeline if e.kind == "set_aside"}
        for event in ticket.set_aside:
            entry = entries.get(event.id)
            found.append(
                SetAsideEvent(
                    id=ticket.id,
                    conversation=ticket.conversation,
                    event=_kind(event),
                    since=entry.at if entry else ticket.active_at,
                    cause=entry.text if entry else "",
                )
            )
    return found + [
        SetAsideEvent(
            id=note.id,
            conversation=note.conversation,
            event=_kind(readable(kept)),
            since=note.at,
            cause=note.cause,
        )
        for note, kept in await unreadable.kept(redis)
    ]


async def unknown_outcomes(redis: Redis) -> list[UnknownOutcome]:
    return [
        UnknownOutcome(
            id=proposal.id,
            ticket=ticket.id,
            request=proposal.assessment.label,
            since=proposal.since,
            cause=proposal.progress.cause,
        )
        for ticket in await _listed(redis, keys.UNKNOWN_OUTCOMES)
        for proposal in ticket.open_proposals
        if proposal.stage == "unsure"
    ]


async def webhook_backlog(redis: Redis) -> WebhookBacklog | None:
    async with redis.pipeline() as read:
        read.zcard(keys.WEBHOOKS_SINCE)
        read.zrange(keys.WEBHOOKS_SINCE, 0, 0, withscores=True)
        read.mget(keys.WEBHOOKS_LOST, keys.WEBHOOK_FAULT)
        tickets, oldest, (lost, cause) = await read.execute()
    if not (tickets or lost):
        return None
    since = datetime.fromtimestamp(oldest[0][1], UTC) if oldest else None
    return WebhookBacklog(
        tickets=tickets, since=since, given_up=int(lost or 0), cause=text(cause or "")
    )


async def _listed(redis: Redis, key: str) -> list[Ticket]:
    members: list[bytes] = await redis.zrange(key, 0, -1)  # type: ignore[assignment]
    ids = dict.fromkeys(ticket_of(text(member)) for member in members)
    tickets = []
    for id in ids:
        try:
            tickets.append(await TicketStore(redis).get(id))
        except ValidationError:  # one bad record must not hide the rest
            print(f"{id} is left out, as this version of Baton cannot read it.", file=sys.stderr)
    return [ticket for ticket in tickets if ticket]


def _kind(event: Event | None) -> str:
    if isinstance(event, ButtonClicked | OperatorCommand):
        return event.verb
    return "unreadable" if event is None else {"written": "message"}.get(event.type, event.type)


def _when(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M}"


def _print(title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:  # an id must stay whole, to be copied
        table.add_column(heading, overflow="fold", no_wrap=heading == "ID")
    for row in rows:
        table.add_row(*map(safe_text, row))
    Console(highlight=False).print(safe_text(title, "bold"), table, sep="\n")
