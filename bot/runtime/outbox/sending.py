"""Sends what the desk has committed: in order, and not twice where that can be known.

The customer's messages and staff's are two lanes, so that trouble in one never holds the other.

Redis: a list for each conversation. In the conversation's hash: `sending:<id>` while a post's
outcome is open, `echo:<id>` if the platform has shown it to us, `diverted:<id>` if its own staff
channel is closed, `tries:<id>` for a file, `gone:<thread>` for a thread that was deleted, and
`named:<name>` and `shown:<name>` for each message that may be replaced later.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple, TypeVar

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from baton import keys
from baton.clock import Clock
from baton.errors import BatonError, FenceLost, NotFound, OutcomeUnknown, Refused, Unavailable
from baton.wording import Wording
from bot.runtime.feed import feeding
from bot.runtime.inbox import naming
from bot.runtime.outbox.attachments import pass_file, retract_files
from bot.runtime.outbox.failures import AT_ONCE, GIVEN_UP_AFTER, Failed, Failures, Outcome, Wait
from bot.runtime.outbox.fallbacks import in_form
from bot.runtime.outbox.mentions import with_local_mentions
from bot.runtime.outbox.named import named, named_field
from bot.runtime.outbox.pace import NotYet, Pacer
from bot.runtime.outbox.platform import (
    Gone,
    Misconfigured,
    Platforms,
    ThreadGone,
    Unexplained,
    Unreachable,
    alias,
)
from bot.runtime.problems import Problems
from handover.context.lookahead import Lookahead
from handover.model.events import CardDeleted, ThreadOpened
from handover.model.messages import Outgoing, Row
from handover.model.places import Place
from handover.storage.people import People
from handover.storage.store import TicketStore
from tools.calls.deadline import finish_by
from tools.fence import Command, Fence
from tools.replies import text
from tools.scripts import run_script

log = structlog.get_logger()
T = TypeVar("T")

SEND_TIMEOUT = timedelta(seconds=8)
# After this long, a post that cannot be found was never made.
SETTLED_AFTER = SEND_TIMEOUT + timedelta(seconds=2)
SOON = timedelta(seconds=2)
WHILE_MISCONFIGURED = timedelta(seconds=20)
# The sweep runs too seldom to time a post, so a conversation is woken early and sleeps the rest.
WOKEN_EARLY = timedelta(seconds=0.6)
SHORTEST_SLEEP, LONGEST_SLEEP = timedelta(seconds=0.05), timedelta(seconds=1.1)
LATE_AFTER = timedelta(days=1)
MARKS = ("sending", "echo", "diverted", "tries", "failed")

_ECHO = """
if redis.call('HEXISTS', KEYS[1], 'sending:' .. ARGV[1]) == 1 then
  redis.call('HSET', KEYS[1], 'echo:' .. ARGV[1], ARGV[2])
end
"""


# When to try again. The key is True for staff's lane, False for the customer's, or a message's id.
Held = dict[bool | str, datetime]


class Attempt(NamedTuple):
    """What is known before a try at a message."""

    settled: bytes | None  # when an earlier post can no longer arrive
    echo: bytes | None  # where the platform has shown us that post
    failed: Failed | None
    root_is_deleted: bool  # the thread's first message; a thread with replies outlives it


@dataclass(frozen=True)
class Outbox:
    redis: Redis
    platforms: Platforms
    tickets: TicketStore
    people: People
    problems: Problems
    clock: Clock
    say: Wording
    wake: Callable[[str], Awaitable[None]]
    is_fed: Callable[[str], bool]  # only the API reads a conversation's feed

    async def flush(self, fence: Fence, queue: list[bytes], ahead: Lookahead, held: Held) -> None:
        """Send all that can be sent. `held` gains what cannot."""
        key, may_sleep = keys.outbox(fence.conversation), True
        for due in [due for due, until in held.items() if until <= self.clock.now()]:
            del held[due]
        passed: set[str | None] = set()  # their later versions and their threads must wait
        for stored in queue:
            outgoing = Outgoing.model_validate_json(stored)
            to_staff = outgoing.to is None
            if to_staff in held:
                continue
            if outgoing.id in held or passed & ({outgoing.name, outgoing.under} - {None}):
                passed.add(outgoing.name)
                continue
            result: Outcome = AT_ONCE
            while result is AT_ONCE:
                try:
                    result = await self._deliver(fence, outgoing, ahead)
                except NotYet as turn:
                    if may_sleep and turn.is_first and turn.wait <= LONGEST_SLEEP:
                        may_sleep = False  # only once, since the inbox waits meanwhile
                        await asyncio.sleep(max(turn.wait, SHORTEST_SLEEP).total_seconds())
                    else:
                        result = Wait(max(turn.wait - WOKEN_EARLY, SHORTEST_SLEEP))
            if isinstance(result, Wait):
                passed.add(outgoing.name)
                waiting = outgoing.id if result.lets_others_pass else to_staff
                held[waiting] = self.clock.now() + result.pause
            else:
                marks = (f"{mark}:{outgoing.id}" for mark in MARKS)
                is_shown = outgoing.to and not (outgoing.only_for or outgoing.replace_only)
                if is_shown and self.is_fed(fence.conversation):
                    result += feeding(fence.conversation, "message", id=outgoing.id)
                await fence.write(("LREM", key, 1, stored), ("HDEL", fence.key, *marks), *result)

    async def shown_at(self, conversation: str, name: str) -> datetime | None:
        """The earliest that anyone can have seen the message with this name."""
        stored = await self.redis.hget(keys.conversation(conversation), f"shown:{name}")
        return datetime.fromtimestamp(float(stored), UTC) if stored else None

    async def _deliver(self, fence: Fence, outgoing: Outgoing, ahead: Lookahead) -> Outcome:
        place = outgoing.to or await self._for_staff(fence, outgoing)
        marks = (f"{mark}:{outgoing.id}" for mark in ("sending", "echo", "failed"))
        (settled, echo, stored, is_gone), root_is_deleted = await fence.write(
            ("HMGET", fence.key, *marks, f"gone:{alias(place)}"),
            ("EXISTS", keys.deletion(alias(place))),
        )
        failed = Failed.model_validate_json(stored) if stored else None
        if failed and failed.retry_at > self.clock.now():
            return Wait(failed.retry_at - self.clock.now(), failed.is_stuck)
        failures = Failures(self.tickets, self.problems, self.clock, fence, outgoing, place, failed)
        attempt = Attempt(settled, echo, failed, bool(root_is_deleted))
        try:
            if is_gone:
                raise ThreadGone
            sent = await self._send(fence, outgoing, place, attempt, ahead)
        except (FenceLost, RedisError, NotYet):
            raise
        except Exception as fault:
            return await self._handle_fault(fault, fence, outgoing, place, failures)
        return await failures.withheld() if sent is None else sent

    async def _handle_fault(
        self, fault: Exception, fence: Fence, outgoing: Outgoing, place: Place, failures: Failures
    ) -> Outcome:
        match fault:
            case ThreadGone() if outgoing.to:
                await fence.write(("HSET", fence.key, f"gone:{alias(place)}", 1))
                return await failures.without_thread(self.say.to_staff("handover.thread_gone"))
            case ThreadGone() if place.thread and outgoing.under:
                await fence.write(*_losing_card(fence, outgoing.under, outgoing))
                return AT_ONCE
            case Unexplained():
                log.warning("a message was refused", cause=str(fault))
                return await failures.failed(str(fault), is_final=False)
            case Unavailable():
                log.warning("a message must wait", cause=str(fault))
                return Wait(timedelta(seconds=fault.retry_after) if fault.retry_after else SOON)
            case OutcomeUnknown():
                log.warning("a message may not have been sent", cause=str(fault))
                if fault.still_running:
                    return Wait(SOON / 2)
                return await failures.failed(str(fault), is_final=False)
            case Refused() | NotFound():
                return await failures.failed(str(fault), is_final=True)
            case Misconfigured() | Unreachable():
                await failures.report(str(fault))
                if isinstance(fault, Unreachable) and await self._divert(fence, outgoing, place):
                    return AT_ONCE
                # An operator can fix the staff channel, but perhaps never a customer's.
                can_be_fixed = isinstance(fault, Misconfigured) or outgoing.to is None
                if can_be_fixed and self.clock.now() - outgoing.written_at < GIVEN_UP_AFTER:
                    return Wait(WHILE_MISCONFIGURED)
                return await failures.undelivered(str(fault))
        log.exception("a message could not be sent")
        await failures.report(type(fault).__name__)  # its text may quote the message
        return await failures.failed(type(fault).__name__, is_final=False)

    async def _for_staff(self, fence: Fence, outgoing: Outgoing) -> Place:
        if await self.redis.hexists(fence.key, f"diverted:{outgoing.id}"):
            return self.platforms.staff_channel()
        routed = self.platforms.staff_channel(outgoing.channel)
        return await self._named(fence, outgoing, outgoing.under) or routed

    async def _named(self, fence: Fence, outgoing: Outgoing, name: str | None) -> Place | None:
        """A card from before a ticket became confidential is no place for its messages."""
        place = await named(self.redis, fence.conversation, name)
        is_elsewhere = place and outgoing.is_confidential and place.channel != outgoing.channel
        return None if is_elsewhere else place

    async def _divert(self, fence: Fence, outgoing: Outgoing, place: Place) -> bool:
        """If a route's channel is closed, send the message and its card to the main one."""
        main = self.platforms.staff_channel().channel
        card = outgoing.under or outgoing.name
        card_place = await named(self.redis, fence.conversation, card)
        if outgoing.to or outgoing.is_confidential or (card_place or place).channel == main:
            return False
        commands: list[Command] = [("HSET", fence.key, f"diverted:{outgoing.id}", 1)]
        if card and card_place:
            commands += _losing_card(fence, card, outgoing)
        await fence.write(*commands)
        return True

    async def _send(
        self, fence: Fence, outgoing: Outgoing, place: Place, attempt: Attempt, ahead: Lookahead
    ) -> list[Command] | None:
        """What to record, or None if it is withheld because staff have taken over."""
        if outgoing.retracts:
            return await retract_files(self.platforms, fence, outgoing)
        if outgoing.is_confidential and place.channel != outgoing.channel:
            raise Misconfigured(
                f"A confidential ticket waits for {outgoing.channel}, which baton.toml no longer "
                "names. Put its topic back."
            )
        if posted := await self._already_posted(outgoing, place, attempt):
            return self._remember(fence, outgoing, posted)
        rank = outgoing.asked_at or outgoing.written_at
        pacer = Pacer(self.redis, self.wake, place.channel, fence.conversation, rank)
        if file := outgoing.file:
            async with pacer.turn_to("file"):
                return await pass_file(self.platforms, fence, outgoing, file, place)
        if outgoing.when_late and self.clock.now() - outgoing.written_at > LATE_AFTER:
            outgoing = outgoing.model_copy(update={"content": outgoing.when_late})
        form = attempt.failed.form if attempt.failed else "whole"
        outgoing = in_form(outgoing, form, self.say)
        outgoing = await with_local_mentions(outgoing, place, self.platforms, self.people)
        if card := await named(self.redis, fence.conversation, outgoing.links_to):
            rows = {"rows": (Row(place=card, link=self.say("label.card")),)}
            outgoing = outgoing.model_copy(
                update={"content": outgoing.content.model_copy(update=rows)}
            )
        earlier = await self._named(fence, outgoing, outgoing.name)
        if earlier and form != "afresh":
            try:
                async with pacer.turn_to("change"):
                    return [await self._replace(fence, outgoing, earlier)]
            except Gone:
                await self.problems.report(f"A message in {place.channel} was deleted")
                await fence.write(("HDEL", fence.key, named_field(outgoing.name or "")))
        if outgoing.replace_only:
            return []
        async with pacer.turn_to("private" if outgoing.only_for else "post"):
            if outgoing.bot_voice:
                ticket = await self.tickets.of_conversation(fence.conversation)
                if ticket and await ahead.has_stepped_in(ticket):
                    return None
            posted = await self._post(fence, outgoing, place)
        # A private reply has no place of its own, and cannot be changed.
        return [] if posted == place else self._remember(fence, outgoing, posted)

    async def _post(self, fence: Fence, outgoing: Outgoing, place: Place) -> Place:
        mark, now = f"sending:{outgoing.id}", datetime.now(UTC)
        # The deadline is set before the mark, so that a worker paused here never posts late.
        deadline = _deadline()
        marks = {mark: (now + SETTLED_AFTER).timestamp()}
        if outgoing.name:
            marks[f"shown:{outgoing.name}"] = now.timestamp()
        await fence.write(*(("HSET", fence.key, field, at) for field, at in marks.items()))
        try:
            platform = self.platforms.of(place)
            return await _by(deadline, lambda: platform.post(place, outgoing, fence.conversation))
        except (Unavailable, Misconfigured, Unreachable, Refused, NotFound):
            await fence.write(("HDEL", fence.key, *marks))
            raise
        except Exception as doubt:
            if not (isinstance(doubt, OutcomeUnknown) and doubt.still_running):
                await fence.write(("HSET", fence.key, mark, datetime.now(UTC).timestamp()))
            raise

    async def _replace(self, fence: Fence, outgoing: Outgoing, message: Place) -> Command:
        """An edit that arrives late would undo a newer one, so the newer waits for it."""
        mark, now = f"replacing:{outgoing.name}", datetime.now(UTC)
        earlier = text(await self.redis.hget(fence.key, mark) or "")
        earlier_id, _, settled = earlier.partition(" ")
        in_doubt = bool(earlier) and now.timestamp() < float(settled)
        if in_doubt and earlier_id != outgoing.id:
            raise OutcomeUnknown("an earlier change may still arrive")
        over: Command = (
            ("HSET", fence.key, mark, earlier) if in_doubt else ("HDEL", fence.key, mark)
        )
        deadline, attempt = _deadline(), f"{outgoing.id} {(now + SETTLED_AFTER).timestamp()}"
        await fence.write(("HSET", fence.key, mark, attempt))
        try:
            platform = self.platforms.of(message)
            await _by(deadline, lambda: platform.replace(message, outgoing, fence.conversation))
        except BatonError as fault:
            if not (isinstance(fault, OutcomeUnknown) and fault.still_running):
                await fence.write(over)
            raise
        return over

    async def _already_posted(
        self, outgoing: Outgoing, place: Place, attempt: Attempt
    ) -> Place | None:
        if attempt.echo:
            return Place.model_validate_json(attempt.echo)
        # A private reply cannot be looked up, and a repeat of one does no harm.
        if outgoing.only_for or not (attempt.settled or attempt.root_is_deleted):
            return None
        asked_at = datetime.now(UTC)
        settled_at = (
            datetime.fromtimestamp(float(attempt.settled), UTC) if attempt.settled else asked_at
        )
        platform, posted = self.platforms.of(place), None
        try:
            since = settled_at - SETTLED_AFTER
            posted = await _by(_deadline(), lambda: platform.find(place, outgoing, since))
        except ThreadGone:
            if asked_at >= settled_at:
                raise
        except Unexplained:
            if not (attempt.failed and attempt.failed.is_stuck):  # then risk a duplicate
                raise
        if posted is None and asked_at < settled_at:
            raise OutcomeUnknown("the earlier attempt may still arrive")
        return posted

    def _remember(self, fence: Fence, outgoing: Outgoing, posted: Place) -> list[Command]:
        if outgoing.opens_thread:
            opened = ThreadOpened(id=f"opened:{outgoing.id}", place=posted)
            return [
                *naming(fence.conversation, alias(posted)),
                ("RPUSH", keys.inbox(fence.conversation), opened.model_dump_json()),
            ]
        if outgoing.name is None:
            return []
        is_card = outgoing.to is None and outgoing.under is None
        return [
            ("HSET", fence.key, named_field(outgoing.name), posted.model_dump_json()),
            *(naming(fence.conversation, alias(posted)) if is_card else []),
        ]


def _losing_card(fence: Fence, card: str, noticed_by: Outgoing) -> list[Command]:
    """The desk then posts again every card that still waits."""
    lost = CardDeleted(id=f"card-lost:{noticed_by.id}").model_dump_json()
    return [("HDEL", fence.key, named_field(card)), ("RPUSH", keys.inbox(fence.conversation), lost)]


async def note_echo(redis: Redis, conversation: str, outgoing_id: str, posted: Place) -> None:
    """The platform has shown us our own post, which settles any doubt about it."""
    key = keys.conversation(conversation)
    await run_script(redis, _ECHO, [key], outgoing_id, posted.model_dump_json())


def _deadline() -> float:
    return asyncio.get_running_loop().time() + SEND_TIMEOUT.total_seconds()


async def _by(deadline: float, call: Callable[[], Awaitable[T]]) -> T:
    try:
        return await finish_by(deadline, call)
    except TimeoutError:
        raise OutcomeUnknown("the platform did not answer in time") from None
