"""`baton export`."""

import json
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pydantic_core import to_json

from baton.wording import clip
from bot.admin.dates import Dates
from bot.admin.stored import now, open_redis
from bot.admin.stored_tickets import StoredTicket, all_tickets
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from handover.model.timeline import TimelineEntry
from handover.views.cards import QUOTED
from tools.packing import parse_records

SAID = ("customer", "bot", "staff", "note")
QUOTING = ("draft", "corrected")  # steps whose text is what somebody said
ALL_DAYS = 100 * 365
_IS_SAID = re.compile(f'{{"at":"[^"]*","kind":"(?:{"|".join(SAID)})"'.encode())
# Every field, in order. Those that hold their defaults are not stored.
_BLANK = TimelineEntry(at=datetime.now(UTC), kind="note").model_dump()


async def print_audit(settings: Settings, dates: Dates, *, transcripts: bool) -> None:
    zone = Config.load(settings.baton_config).hours.zone
    async with open_redis(settings) as redis:
        period = dates.period(await now(redis), zone, ALL_DAYS)
        since, until = period.since, period.until
        async for record in all_tickets(redis, progress=not sys.stdout.isatty()):
            lines = (
                _audit_line(record.id, entry, transcripts)
                for entry in _entries(record, transcripts)
                if since <= datetime.fromisoformat(entry["at"]) < until
            )
            sys.stdout.write(b"".join(lines).decode())


def _entries(record: StoredTicket, transcripts: bool) -> list[dict[str, Any]]:
    """As plain JSON, since making a model of each would double the time."""
    stored = record.stored_entries
    if not transcripts:  # to pass over most of them unparsed
        stored = [entry for entry in stored if not _IS_SAID.match(entry)]
    return [entry for entry in parse_records(stored) if transcripts or entry["kind"] not in SAID]


def _audit_line(ticket_id: str, entry: dict[str, Any], transcripts: bool) -> bytes:
    shown = {"ticket": ticket_id, **_BLANK, **entry}
    if entry["kind"] in QUOTING and not transcripts:
        shown["text"] = ""
    return to_json(shown, ensure_ascii=True) + b"\n"


async def print_corrections(settings: Settings) -> None:
    found = False
    async with open_redis(settings) as redis:
        async for record in all_tickets(redis):
            for case in _cases(record):
                found = True
                print(json.dumps(case))
    if not found:
        print("Staff have corrected no intent in the tickets that are stored.", file=sys.stderr)


def _cases(record: StoredTicket) -> Iterator[dict[str, object]]:
    """Only messages that are still in the transcript, each with staff's latest correction."""
    is_corrected = any(b'"corrected"' in stored for stored in record.stored_timeline)
    if not is_corrected or record.ticket.confidential_to:
        return
    # A correction quotes only the start of a long message.
    in_full = {
        clip(entry.text, QUOTED): entry.text
        for entry in record.timeline
        if entry.kind == "customer" and entry.text and not entry.details.get("deleted")
    }
    meant = {
        in_full.get(entry.text, entry.text): intent
        for entry in record.timeline
        if entry.kind == "corrected" and entry.text and (intent := entry.details.get("intent"))
        # A request is quoted without its attachments' names, and may be part of a message.
        if entry.text in in_full or any(entry.text in text for text in in_full.values())
    }
    for text, intent in meant.items():
        yield {"text": text, "intents": [intent], "ticket": record.ticket.id}
