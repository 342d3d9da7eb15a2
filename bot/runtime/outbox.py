"""Sends what the desk has committed: in order, and not twice where that can be known.

The customer's messages and staff's are two lanes, so that trouble in one never holds the other.

Redis: a list for each conversation. In the conversation's hash: `sending:<id>` while a post's
outcome is open, `echo:<id>` if the platform has shown it to us, `diverted:<id>` if its own staff
channel is closed, `tries:<id>` for a file, and `named:<name>` and `shown:<name>` for each message
that may be replaced later.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from baton import keys
from baton.clock import Clock
from baton.errors import BatonError, FenceLost, OutcomeUnknown, Refused, Unavailable
from bot.runtime.attachments import pass_file, retract_files
from bot.runtime.feed import feeding
from bot.runtime.inbox import naming
from bot.runtime.mentions import named_for
from bot.runtime.named import named, named_field
from bot.runtime.platform import Gone, Misconfigured, Platforms, Unreachable, alias
from bot.runtime.problems import Problems
from handover.events import CardDeleted, Undelivered
from handover.lookahead import Lookahead
from handover.messages import Outgoing
from handover.people import People
from handover.places import Place
from handover.store import TicketStore, appending
from handover.ticket import Ticket
from handover.timeline import Entry, Kind
from tools.fence import Command, Fence
from tools.replies import text

log = structlog.get_logger()

SEND_TIMEOUT = timedelta(seconds=8)
# After this long, a post that cannot be found was never made.
SETTLED_AFTER = SEND_TIMEOUT + timedelta(seconds=2)
SOON = timedelta(seconds=2)
WHEN_MENDED = timedelta(seconds=20)
GIVEN_UP_AFTER = timedelta(days=30)
LATE_AFTER = timedelta(days=1)
MARKS = ("sending", "echo", "diverted", "tries")

_ECHO = """
if redis.call('HEXISTS', KEYS[1], 'sending:' .. ARGV[1]) == 1 then
  redis.call('HSET', KEYS[1], 'echo:' .. ARGV[1], ARGV[2])
end
"""


Asking = Callable[[], Awaitable[bool]]


class Attempt(NamedTuple):
    """What is known of an earlier try at a post."""

    settled: bytes | None
    echo: bytes | None


@dataclass(frozen=True)
class Outbox:
    redis: Redis
    platforms: Platforms
    tickets: TicketStore
    problems: Problems
    clock: Clock
    is_fed: Callable[[str], bool]  # only the API reads a conversation's feed

    async def flush(
        self,
        fence: Fence,
        queue: list[bytes],
        ticket: Ticket | None,
        ahead: Lookahead,
        held: dict[bool, datetime],
    ) -> None:
        """Send all that can be sent. `held` gains, for each lane that cannot, when to try again."""
        key = keys.outbox(fence.conversation)

        async def has_stepped_in() -> bool:
            known = ticket or await self.tickets.of_conversation(fence.conversation)
            return known is not None and await ahead.has_stepped_in(known)

        for lane in [lane for lane, until in held.items() if until <= self.clock.now()]:
            del held[lane]
        for stored in queue:
            outgoing = Outgoing.model_validate_json(stored)
            to_staff = outgoing.to is None
            if to_staff in held:
                continue
            result = await self._deliver(fence, outgoing, ahead.people, has_stepped_in)
            if isinstance(result, timedelta):
                held[to_staff] = self.clock.now() + result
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

    async def _deliver(
        self, fence: Fence, outgoing: Outgoing, people: People, has_stepped_in: Asking
    ) -> list[Command] | timedelta:
        """What to record now that the message is dealt with, or how long to wait."""
        place = outgoing.to or await self._for_staff(fence, outgoing)
        hold = keys.channel_hold(place.channel)
        marks = ("HMGET", fence.key, f"sending:{outgoing.id}", f"echo:{outgoing.id}")
        held_for, attempt = await fence.write(("PTTL", hold), marks)
        if held_for > 0:
            return timedelta(milliseconds=held_for)
        try:
            return await self._send(
                fence, outgoing, place, Attempt(*attempt), people, has_stepped_in
            )
        except Unavailable as fault:
            log.warning("a message must wait", cause=str(fault))
            if fault.retry_after:
                await self.redis.set(hold, 1, px=int(fault.retry_after * 1000) + 1)
            return timedelta(seconds=fault.retry_after) if fault.retry_after else SOON
        except OutcomeUnknown as doubt:
            log.warning("a message may not have been sent", cause=str(doubt))
            return SOON / 2
        except (Misconfigured, Unreachable, Refused) as refusal:
            await self.problems.report(f"Cannot post in {place.channel}: {refusal}")
            if isinstance(refusal, Unreachable) and await self._divert(fence, outgoing, place):
                return timedelta()
            # Cards wait for the staff channel to be mended. A customer's channel may never be.
            mendable = isinstance(refusal, Misconfigured) or (
                isinstance(refusal, Unreachable) and outgoing.to is None
            )
            if mendable and self.clock.now() - outgoing.written_at < GIVEN_UP_AFTER:
                return WHEN_MENDED
            return await self._undelivered(fence, outgoing, str(refusal))
        except (FenceLost, RedisError):
            raise
        except Exception as error:  # one message that cannot be sent must not hold up the rest
            log.exception("a message could not be sent")
            await self.problems.report(f"Cannot post in {place.channel}: {type(error).__name__}")
            return await self._undelivered(fence, outgoing, type(error).__name__)

    async def _for_staff(self, fence: Fence, outgoing: Outgoing) -> Place:
        if await self.redis.hexists(fence.key, f"diverted:{outgoing.id}"):
            return self.platforms.staff_channel()
        routed = self.platforms.staff_channel(outgoing.channel)
        return await self._named(fence, outgoing.under) or routed

    async def _divert(self, fence: Fence, outgoing: Outgoing, place: Place) -> bool:
        """What a routed channel will not take goes to the main one, and its card follows."""
        main = self.platforms.staff_channel().channel
        card = outgoing.under or outgoing.name
        card_place = await self._named(fence, card)
        if outgoing.to or (card_place or place).channel == main:
            return False
        commands: list[Command] = [("HSET", fence.key, f"diverted:{outgoing.id}", 1)]
        if card and card_place:
            gone = CardDeleted(id=f"diverted:{outgoing.id}").model_dump_json()
            commands.append(("HDEL", fence.key, named_field(card)))
            commands.append(("RPUSH", keys.inbox(fence.conversation), gone))
        await fence.write(*commands)
        return True

    async def _send(
        self,
        fence: Fence,
        outgoing: Outgoing,
        place: Place,
        attempt: Attempt,
        people: People,
        has_stepped_in: Asking,
    ) -> list[Command]:
        if outgoing.retracts:
            return await retract_files(self.platforms, fence, outgoing)
        if outgoing.file:
            return await pass_file(self.platforms.of(place), fence, outgoing, outgoing.file, place)
        if outgoing.when_late and self.clock.now() - outgoing.written_at > LATE_AFTER:
            outgoing = outgoing.model_copy(update={"content": outgoing.when_late})
        outgoing = await named_for(place, outgoing, self.platforms, people)
        if posted := await self._already_posted(outgoing, place, attempt):
            return self._remember(fence, outgoing, posted)
        if earlier := await self._named(fence, outgoing.name):
            try:
                return [await self._replace(fence, outgoing, earlier)]
            except Gone:
                await self.problems.report(f"A message in {place.channel} was deleted")
        if outgoing.replace_only:
            return []
        if outgoing.bot_voice and await has_stepped_in():
            return await self._record(fence, "withheld", outgoing)
        return self._remember(fence, outgoing, await self._post(fence, outgoing, place))

    async def _post(self, fence: Fence, outgoing: Outgoing, place: Place) -> Place:
        mark, now = f"sending:{outgoing.id}", datetime.now(UTC)
        # The clock starts before the mark is made, so that a worker paused here never posts late.
        deadline = _deadline()
        marks = {mark: (now + SETTLED_AFTER).timestamp()}
        if outgoing.name:
            marks[f"shown:{outgoing.name}"] = now.timestamp()
        await fence.write(*(("HSET", fence.key, field, at) for field, at in marks.items()))
        try:
            async with _by(deadline):
                return await self.platforms.of(place).post(place, outgoing, fence.conversation)
        except (Unavailable, Misconfigured, Unreachable):
            await fence.write(("HDEL", fence.key, *marks))
            raise
        except OutcomeUnknown as doubt:
            if not doubt.still_running:
                await fence.write(("HSET", fence.key, mark, datetime.now(UTC).timestamp()))
            raise

    async def _replace(self, fence: Fence, outgoing: Outgoing, message: Place) -> Command:
        """A change that arrives late would undo a newer one, so the newer waits until it cannot."""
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
            async with _by(deadline):
                await self.platforms.of(message).replace(message, outgoing, fence.conversation)
        except BatonError as fault:
            if not (isinstance(fault, OutcomeUnknown) and fault.still_running):
                await fence.write(over)
            raise
        return over

    async def _already_posted(
        self, outgoing: Outgoing, place: Place, attempt: Attempt
    ) -> Place | None:
        settled, echo = attempt
        if echo:
            return Place.model_validate_json(echo)
        # A private reply cannot be looked up, and a repeat of one does no harm.
        if settled is None or outgoing.only_for:
            return None
        settled_at, asked_at = datetime.fromtimestamp(float(settled), UTC), datetime.now(UTC)
        async with _by(_deadline()):
            posted = await self.platforms.of(place).find(
                place, outgoing, settled_at - SETTLED_AFTER
            )
        if posted is None and asked_at < settled_at:
            raise OutcomeUnknown("the earlier attempt may still arrive")
        return posted

    async def _named(self, fence: Fence, name: str | None) -> Place | None:
        return await named(self.redis, fence.conversation, name)

    def _remember(self, fence: Fence, outgoing: Outgoing, posted: Place) -> list[Command]:
        if outgoing.name is None:
            return []
        is_card = outgoing.to is None and outgoing.under is None
        return [
            ("HSET", fence.key, named_field(outgoing.name), posted.model_dump_json()),
            *(naming(fence.conversation, alias(posted)) if is_card else []),
        ]

    async def _undelivered(self, fence: Fence, outgoing: Outgoing, cause: str) -> list[Command]:
        if outgoing.to is None or outgoing.only_for or outgoing.replace_only:
            return []
        event = Undelivered(id=f"undelivered:{outgoing.id}", cause=cause)
        tell_staff: Command = ("RPUSH", keys.inbox(fence.conversation), event.model_dump_json())
        return [tell_staff, *await self._record(fence, "undelivered", outgoing)]

    async def _record(self, fence: Fence, kind: Kind, outgoing: Outgoing) -> list[Command]:
        ticket = await self.tickets.of_conversation(fence.conversation)
        entry = Entry(at=self.clock.now(), kind=kind, message=outgoing.id)
        return list(appending(ticket.id, entry)) if ticket else []


async def note_echo(redis: Redis, conversation: str, outgoing_id: str, posted: Place) -> None:
    """The platform has shown us our own post, which settles any doubt about it."""
    script = redis.register_script(_ECHO)
    await script([keys.conversation(conversation)], [outgoing_id, posted.model_dump_json()])


def _deadline() -> float:
    return asyncio.get_running_loop().time() + SEND_TIMEOUT.total_seconds()


@asynccontextmanager
async def _by(deadline: float) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout_at(deadline):
            await asyncio.sleep(0)  # lets a deadline that has already passed take effect
            yield
    except TimeoutError:
        raise OutcomeUnknown("the platform did not answer in time") from None
