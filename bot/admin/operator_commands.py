"""`baton retry` and `baton settle`. Each is an event in the conversation's inbox, like a click."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from time import monotonic
from typing import Literal
from uuid import uuid4

from pydantic import ValidationError
from redis.asyncio import Redis

from baton import keys
from baton.clock import Clock
from baton.errors import SetupError
from baton.text import storable
from bot.admin.stored import open_redis
from bot.admin.stuck import SetAsideEvent, UnknownOutcome, set_aside, unknown_outcomes
from bot.config.settings import Settings
from bot.runtime import unreadable
from bot.runtime.burst import Burst
from bot.runtime.demo_clock import SharedClock
from bot.runtime.inbox import Inbox
from bot.runtime.task_queue import live_workers
from graph.action.nodes import BY_HAND
from handover.model.events import OperatorCommand
from handover.model.ticket import Proposal
from handover.reports.words import printable
from handover.rules.form_input import ticket_named
from handover.storage.store import TicketStore

TIMEOUT = timedelta(seconds=20)
POLL_EVERY = timedelta(seconds=0.05)
LONGEST_NAME = 80
SEE_LIST = "`baton stuck` lists the ids."
Outcome = Literal["done", "failed"]


async def retry(settings: Settings, typed_ids: Sequence[str], by: str) -> None:
    name, faults = _name(by), []
    async with open_redis(settings) as redis:
        operator, listed = Operator(redis), await set_aside(redis)
        chosen = {row.id: row for row in (_set_aside_as(typed, listed) for typed in typed_ids)}
        for row in chosen.values():
            try:
                print(await operator.retry(row, name))
            except SetupError as fault:
                faults.append(str(fault))
    if faults:
        raise SetupError("\n".join(faults))


async def settle(settings: Settings, typed_id: str, outcome: Outcome, by: str) -> None:
    name = _name(by)
    async with open_redis(settings) as redis:
        unknown = _unknown_as(typed_id, await unknown_outcomes(redis))
        print(printable(await Operator(redis).settle(unknown, outcome, name)))


@dataclass(frozen=True)
class Operator:
    redis: Redis

    async def retry(self, row: SetAsideEvent, name: str) -> str:
        for note, event in await unreadable.kept(self.redis):
            if note.id == row.id and not await unreadable.restore(self.redis, note, event):
                raise SetupError(f"{row.id} cannot be retried: its conversation has been removed.")
        instruction = OperatorCommand(id=_new_id(), name=name, verb="retry")
        if delay := await self._submit(row.conversation, instruction):
            return f"{row.id}: {delay}"
        ticket = None
        with suppress(ValidationError):  # which may be why the event was set aside
            ticket = await TicketStore(self.redis).of_conversation(row.conversation)
        for left in await set_aside(self.redis):
            if left.id in (row.id, ticket and ticket.id):
                raise SetupError(
                    f"{row.id} failed again ({left.cause}), and is set aside as {left.id}. "
                    "The worker's log has the stack."
                )
        with_staff = " The conversation is with staff." if ticket and ticket.handover else ""
        return f"{row.id}: retried, and handled.{with_staff}"

    async def settle(self, unknown: UnknownOutcome, outcome: Outcome, name: str) -> str:
        tickets, about = TicketStore(self.redis), f"{unknown.ticket}: {unknown.request}"
        if (ticket := await tickets.get(unknown.ticket)) is None:
            raise SetupError(f"{unknown.ticket} has been removed.")
        verb: Literal["mark_done", "mark_failed"] = (
            "mark_done" if outcome == "done" else "mark_failed"
        )
        instruction = OperatorCommand(id=_new_id(), name=name, verb=verb, item=unknown.id)
        if delay := await self._submit(ticket.conversation, instruction):
            return f"{unknown.ticket}: {delay}"
        after = await tickets.get(unknown.ticket)
        proposal = after.proposals.get(unknown.id) if after else None
        if proposal is None or proposal.stage == "unsure":
            raise SetupError(f"{about} could not be settled. `baton stuck` says why.")
        return f"{about} {_how_it_ended(proposal, instruction)}"

    async def _submit(self, conversation: str, instruction: OperatorCommand) -> str | None:
        """Wait until a worker has dealt with it and what it set off, or say why none has."""
        clock = SharedClock(self.redis, Clock())
        await clock.catch_up()
        inbox = Inbox(self.redis, clock.clock, self._wake, Burst())
        if not await inbox.add_to(conversation, instruction):
            raise SetupError("That conversation has been removed.")
        gives_up_at = monotonic() + TIMEOUT.total_seconds()
        while await self.redis.exists(keys.inbox(conversation)):
            if not await live_workers(self.redis):
                return "stored, but no worker is running. The first to start will take it."
            if monotonic() > gives_up_at:
                return "stored, but no worker has finished it yet. Look again with `baton stuck`."
            await asyncio.sleep(POLL_EVERY.total_seconds())
        return None

    async def _wake(self, conversation: str, _epoch: int) -> None:
        await self.redis.zadd(keys.WORK, {conversation: 0}, xx=True)  # for the next sweep


def _how_it_ended(proposal: Proposal, instruction: OperatorCommand) -> str:
    receipt, act, stage = proposal.progress.receipt, proposal.decision, proposal.stage
    if receipt and receipt.id != BY_HAND:
        return f"is {stage}, according to the back end's receipt {receipt.id}, which Baton goes by."
    if act and act.by == instruction.operator and act.verb == instruction.verb:
        return f"is settled as {stage}."
    first = f" by {act.by.name}" if act and act.by and receipt else ""
    raise SetupError(
        printable(f"Nothing was changed: {proposal.id} was settled first{first}, and is {stage}.")
    )


def _set_aside_as(typed: str, listed: Sequence[SetAsideEvent]) -> SetAsideEvent:
    for row in listed:
        if row.id in (typed.strip().upper(), ticket_named(typed)):
            return row
    raise SetupError(
        f'Nothing is set aside as "{_shown(typed)}", so nothing was retried. {SEE_LIST}'
    )


def _unknown_as(typed: str, listed: Sequence[UnknownOutcome]) -> UnknownOutcome:
    id, ticket = typed.strip().lower(), ticket_named(typed)
    match [row for row in listed if id == row.id or ticket == row.ticket]:
        case [row]:
            return row
        case []:
            raise SetupError(
                f'No unknown outcome has the id "{_shown(typed)}". It may be settled already. '
                + SEE_LIST
            )
        case several:
            ids = ", ".join(row.id for row in several)
            raise SetupError(f"{ticket} has more than one unknown outcome. Name one of: {ids}.")


def _name(typed: str) -> str:
    name = _shown(typed)
    if not 0 < len(name) <= LONGEST_NAME:
        raise SetupError(f"--by needs your name, in {LONGEST_NAME} characters at most.")
    return name


def _shown(typed: str) -> str:
    return " ".join(printable(storable(typed)).split())


def _new_id() -> str:
    return f"operator:{uuid4().hex}"
