"""`baton ticket`."""

import json

from rich.console import Console
from rich.table import Table
from rich.text import Text

from baton.errors import SetupError
from bot.admin.stored import open_redis
from bot.admin.terminal import safe_text
from bot.config.settings import Settings
from handover.model.ticket import Ticket
from handover.model.timeline import TimelineEntry
from handover.rules.form_input import ticket_named
from handover.storage.store import TicketStore


async def print_ticket(settings: Settings, typed: str, *, as_json: bool) -> None:
    ticket_id = ticket_named(typed) or typed
    async with open_redis(settings) as redis:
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


def _print_timeline(ticket: Ticket, timeline: list[TimelineEntry]) -> None:
    console, customer = Console(highlight=False), ticket.customer
    facts = [ticket.status, ticket.priority, ticket.category, customer.name, customer.email]
    console.print(Text(ticket.id, "bold"), safe_text(" · ".join(filter(None, facts))))
    table = Table("When (UTC)", "What", "Who", box=None, pad_edge=False)
    table.add_column("Details", overflow="fold")
    for entry in timeline:
        table.add_row(
            f"{entry.at:%Y-%m-%d %H:%M:%S}", entry.kind, safe_text(entry.by), _details(entry)
        )
    console.print(table)


def _details(entry: TimelineEntry) -> Text:
    shown = ("intent", "decision", "policy", "receipt", "cause", "fault")
    notes = [f"{name}: {entry.details[name]}" for name in shown if entry.details.get(name)]
    notes += [" → ".join(path)] if (path := entry.details.get("path")) else []
    lines = [safe_text(entry.text), safe_text("; ".join(notes), "dim")]
    return Text("\n").join(line for line in lines if line)
