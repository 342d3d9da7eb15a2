"""The commands that work on what is stored, with no need of Slack or a model."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis.asyncio import Redis
from rich.console import Console
from rich.table import Table
from rich.text import Text

from baton.clock import Clock
from baton.errors import SetupError
from bot.runtime.connection import connect
from bot.runtime.private_redis import ADDRESS, redis_address
from bot.settings import Settings
from handover.store import TicketStore
from handover.ticket import Ticket
from handover.timeline import Entry
from tools.ledger import Ledger


async def print_ticket(settings: Settings, typed: str, *, as_json: bool) -> None:
    ticket_id = "T-" + typed.upper().lstrip("#T-")
    async with _stored(settings) as redis:
        store = TicketStore(redis)
        if (ticket := await store.get(ticket_id)) is None:
            raise SetupError(
                f"There is no ticket {ticket_id}. Check the number, and that REDIS_URL or "
                "BATON_DATA_DIR is as it is for the bot."
            )
        timeline = await store.timeline(ticket)
    if as_json:
        record = {"status": ticket.status, **ticket.model_dump(mode="json")}
        entries = [entry.model_dump(mode="json") for entry in timeline]
        print(json.dumps(record | {"timeline": entries}, indent=2))
    else:
        _print_timeline(ticket, timeline)


async def set_paused(settings: Settings, paused: bool) -> None:
    async with _stored(settings) as redis:
        await Ledger(redis, Clock()).set_paused(paused)


@asynccontextmanager
async def _stored(settings: Settings) -> AsyncIterator[Redis]:
    if not settings.redis_url and not (settings.baton_data_dir / ADDRESS).exists():
        raise SetupError(
            f"Baton has stored nothing in {settings.baton_data_dir}. Set REDIS_URL or "
            "BATON_DATA_DIR as it is for the bot; for the demo, add --demo."
        )
    address = redis_address(settings.redis_url, settings.baton_data_dir, as_guest=True)
    async with address as url, connect(url) as redis:
        yield redis


def _print_timeline(ticket: Ticket, timeline: list[Entry]) -> None:
    console, customer = Console(highlight=False), ticket.customer
    facts = [ticket.status, ticket.priority, ticket.category, customer.name, customer.email]
    console.print(Text(ticket.id, "bold"), _inert(" · ".join(filter(None, facts))))
    table = Table("When (UTC)", "What", "Who", box=None, pad_edge=False)
    table.add_column("Details", overflow="fold")
    for entry in timeline:
        table.add_row(
            f"{entry.at:%Y-%m-%d %H:%M:%S}", entry.kind, _inert(entry.by), _details(entry)
        )
    console.print(table)


def _details(entry: Entry) -> Text:
    shown = ("intent", "decision", "policy", "receipt", "cause", "fault")
    notes = [f"{name}: {entry.details[name]}" for name in shown if entry.details.get(name)]
    notes += [" → ".join(path)] if (path := entry.details.get("path")) else []
    lines = [_inert(entry.text), _inert("; ".join(notes), "dim")]
    return Text("\n").join(line for line in lines if line)


def _inert(text: str, style: str = "") -> Text:
    """What people wrote must not steer the terminal."""
    return Text("".join(c if c.isprintable() or c == "\n" else " " for c in text), style)
