"""Works through one conversation's inbox: handle an event, commit it, send the replies, repeat."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from time import perf_counter

import structlog
from redis.exceptions import RedisError

from baton import keys
from baton.clock import Clock
from baton.errors import FenceLost, Unavailable
from baton.wording import Wording
from bot.runtime import metrics, unreadable
from bot.runtime.feed import FedTrace, feeding_changes
from bot.runtime.inbox import Inbox, dispatching, naming, readable
from bot.runtime.journal import log_committed
from bot.runtime.outbox.platform import Misconfigured, alias
from bot.runtime.outbox.sending import Held, Outbox
from bot.runtime.pending import Pending, Taken, finishing, take
from bot.runtime.problems import Problems
from bot.runtime.retention import erase
from bot.runtime.task_queue import next_epoch
from graph.checkpoints.saver import Saver
from graph.thread import NodeTrace
from handover.context.lookahead import Lookahead
from handover.context.ticket_context import Changes
from handover.desk import Desk
from handover.model.events import Event, OperatorCommand
from handover.storage.people import People
from handover.storage.store import saving
from handover.views.alerts import unreadable_notice
from tools.fence import Command, Fence

log = structlog.get_logger()

FAILURES_ALLOWED = 3
# A worker that dies on an event is seldom killed by that event, so this limit is higher.
STARTS_ALLOWED = 12
PAUSE_AFTER_FAILURE = timedelta(seconds=0.2)
PAUSE_FOR_PLATFORM = timedelta(seconds=3)
PAUSE_WHILE_HELD = timedelta(seconds=2)
PAUSE_AFTER_SET_ASIDE = timedelta(minutes=10)
KEPT_WITHOUT_TICKET = timedelta(days=7)
NEW_TICKET_AFTER = timedelta(days=1)

# These say nothing about the event, so it is tried again later and never set aside for them.
NOT_THE_EVENTS_FAULT = (FenceLost, RedisError, Unavailable, Misconfigured)

HoldsBack = Callable[[str], Awaitable[bool]]


@dataclass(frozen=True)
class _Backlog:
    conversation: str
    in_hand: Taken | None
    inbox: Inbox
    outbox: Outbox

    async def queued(self) -> list[Event]:
        return await self.inbox.queued(
            self.conversation, self.in_hand.stored if self.in_hand else None
        )

    async def shown_at(self, name: str) -> datetime | None:
        return await self.outbox.shown_at(self.conversation, name)


@dataclass(frozen=True)
class InboxProcessor:
    inbox: Inbox
    outbox: Outbox
    desk: Desk
    saver: Saver
    people: People
    problems: Problems
    clock: Clock
    say: Wording
    is_fed: Callable[[str], bool]  # whether a conversation has a feed
    is_watched: Callable[[str], bool]  # whether its feed shows each node, which costs a write each
    holds_back: HoldsBack | None  # whether its inbox may lack messages written during downtime

    async def run(self, fence: Fence, stopping: asyncio.Event) -> None:
        """Until nothing is left that can be done now. Raises FenceLost if another takes over."""
        id = fence.conversation
        held: Held = {}
        pending = await Pending.after(fence)
        while True:
            if pending.ticket_id:
                structlog.contextvars.bind_contextvars(ticket=pending.ticket_id)
            has_work = pending.events or pending.outgoing
            if has_work and self.holds_back and await self.holds_back(id):
                return await _leave_until(fence, self.clock.now() + PAUSE_WHILE_HELD)
            await self.outbox.flush(fence, pending.outgoing, self._lookahead(id), held)
            if stopping.is_set():
                return await _leave_until(fence, None)
            if not pending.events:
                if await self._leave_if_empty(fence, min(held.values(), default=None)):
                    return None
                pending = await Pending.after(fence)
                continue
            taken = await take(fence, pending)
            cause = self.is_watched(id) and readable(taken.stored)
            trace = FedTrace(fence, cause) if cause else NodeTrace()
            began = perf_counter()
            try:
                changes = await self._handle(fence, taken, trace)
            except (Unavailable, Misconfigured) as fault:
                return await self._postpone(fence, fault)
            if changes.erase and await erase(fence, self.saver, changes.ticket):
                return None
            pending = await Pending.after(
                fence,
                *finishing(fence, taken),
                *self._committing(fence, changes),
                *metrics.counting(changes, perf_counter() - began, trace.times),
            )
            log_committed(changes)

    async def _handle(self, fence: Fence, taken: Taken, trace: NodeTrace) -> Changes:
        ahead, cause = self._lookahead(fence.conversation, taken), "it stopped the worker each time"
        for _ in range(FAILURES_ALLOWED if taken.starts <= STARTS_ALLOWED else 0):
            try:
                return await self.desk.handle(taken.event, fence, ahead, trace)
            except NOT_THE_EVENTS_FAULT:
                raise
            except Exception as error:
                log.exception("an event failed")
                cause = type(error).__name__  # its text may quote a message
                await asyncio.sleep(PAUSE_AFTER_FAILURE.total_seconds())
        return await self._set_aside(fence, taken, cause, ahead)

    async def _set_aside(self, fence: Fence, taken: Taken, cause: str, ahead: Lookahead) -> Changes:
        try:
            changes = await self.desk.set_aside(taken.event, cause, fence, ahead, NodeTrace())
        except NOT_THE_EVENTS_FAULT:
            raise
        except Exception:
            log.exception("an event could not be put on its ticket")
            if isinstance(readable(taken.stored), OperatorCommand):
                return Changes(None)  # the command line reports that it had no effect
            kept = unreadable.keeping(taken.stored, fence.conversation, cause, self.clock.now())
            notice = unreadable_notice(fence.conversation, cause, self.say)
            return Changes(None, outgoing=[notice], writes=kept, set_aside_for=cause)
        changes.set_aside_for = cause
        if changes.due:  # the timer itself may be what keeps failing
            changes.due = max(changes.due, self.clock.now() + PAUSE_AFTER_SET_ASIDE)
        return changes

    def _committing(self, fence: Fence, changes: Changes) -> list[Command]:
        conversation, ticket, now = fence.conversation, changes.ticket, self.clock.now()
        commands: list[Command] = [
            ("ZADD", keys.INBOXES, now.timestamp(), conversation),  # its next event waits from now
            *changes.writes,
            *(saving(ticket, changes.entries, changes.was, changes.packed) if ticket else ()),
        ]
        if self.is_fed(conversation):
            commands += feeding_changes(conversation, changes)
        for outgoing in changes.outgoing:
            stamped = outgoing.model_copy(update={"written_at": now})
            commands.append(("RPUSH", keys.outbox(conversation), stamped.model_dump_json()))
        for event in changes.again:
            commands.append(("RPUSH", keys.inbox(conversation), event.model_dump_json()))
        if tick := changes.next_tick:
            commands.append(("LPUSH", keys.inbox(conversation), tick.model_dump_json()))
        for place in changes.aliases:
            commands += naming(conversation, alias(place))
        for dispatch in changes.elsewhere:
            commands += dispatching(dispatch, now)
        due = changes.due if ticket else now + KEPT_WITHOUT_TICKET
        if changes.erase:  # it could not be erased yet, so try again later
            due = now + PAUSE_AFTER_SET_ASIDE
        commands.append(
            ("ZADD", keys.TIMERS, due.timestamp(), conversation)
            if due
            else ("ZREM", keys.TIMERS, conversation)
        )
        over = ticket and ticket.direct and ticket.status == "resolved" and ticket.resolved_at
        commands.append(
            ("HSET", fence.key, "over_at", (over + NEW_TICKET_AFTER).timestamp())
            if over
            else ("HDEL", fence.key, "over_at")
        )
        # "apart" stops the customer's next top-level message from joining this conversation.
        if ticket is None or ticket.threaded or ticket.resolved_at or ticket.confidential_to:
            commands.append(("HSET", fence.key, "apart", 1))
        return commands

    async def _postpone(self, fence: Fence, fault: Unavailable | Misconfigured) -> None:
        """The platform cannot look the author up, so the event stays in the inbox for later."""
        pause = PAUSE_FOR_PLATFORM
        if isinstance(fault, Misconfigured):
            await self.problems.report(str(fault))
        else:
            log.warning("an event must wait", cause=str(fault))
            pause = timedelta(seconds=fault.retry_after) if fault.retry_after else pause
        await fence.write(("HINCRBY", fence.key, "starts", -1))  # this one is not held against it
        await _leave_until(fence, self.clock.now() + pause)

    async def _leave_if_empty(self, fence: Fence, wake_at: datetime | None) -> bool:
        """Leave the list of conversations with work, unless an event has just come in."""
        id = fence.conversation
        commands: list[Command] = [("ZREM", keys.WORK, id), ("ZREM", keys.OUTBOXES, id)]
        if wake_at:  # a message could not be sent
            commands = [
                ("ZADD", keys.WORK, wake_at.timestamp(), id),
                ("ZADD", keys.OUTBOXES, "NX", self.clock.now().timestamp(), id),
            ]
        commands += [("ZREM", keys.INBOXES, id), next_epoch(fence)]
        return await fence.write_if(("LLEN", keys.inbox(id)), 0, *commands)

    def _lookahead(self, conversation: str, taken: Taken | None = None) -> Lookahead:
        return Lookahead(_Backlog(conversation, taken, self.inbox, self.outbox), self.people)


async def _leave_until(fence: Fence, when: datetime | None) -> None:
    """Leave the rest of the work for the sweep to queue then, or with None at once."""
    due = when.timestamp() if when else 0
    await fence.write(("ZADD", keys.WORK, due, fence.conversation), next_epoch(fence))
