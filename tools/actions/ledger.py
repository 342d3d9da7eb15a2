"""The ledger: every write that is waiting, under way or done, across all conversations, and
each request that staff have rejected.

Redis: a hash of entries for each target; sorted sets of automatic payments, by customer and for
the day; and a version that each reservation raises, so that two cannot pass the same limit.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from redis.asyncio import Redis

from baton import keys
from baton.actions import Claim, Receipt
from baton.clock import Clock
from baton.model import Value
from baton.money import Money
from tools.actions.request import Request
from tools.fence import Command, Fence

CUSTOMER_WINDOW = timedelta(days=30)
DAY = timedelta(hours=24)
MONEY_KEPT = timedelta(days=7 * 366)


class LedgerEntry(Value):
    id: str
    kind: str
    target: str
    customer: str
    amount: Money | None
    state: Literal["waiting", "under_way", "done", "rejected"]
    digest: str = ""  # of its parameters
    automatic: bool = False
    attempts: int = 0
    # Set while an attempt has no known outcome: the time until which it may still take effect.
    in_doubt_until: datetime | None = None
    was_in_doubt: bool = False  # an attempt got no answer, and the look-up never found it
    final_answer: str | None = None  # the shop's reply, if it had no receipt and rules out a retry
    receipt: Receipt | None = None
    reserved_at: datetime | None = None  # format 1 did not keep it
    rejected_at: datetime | None = None

    @property
    def history(self) -> dict[str, Any]:
        """What a new reservation of the same write must remember."""
        return self.model_dump(include={"attempts", "was_in_doubt", "final_answer"})

    @property
    def may_have_happened(self) -> bool:
        return self.in_doubt_until is not None or self.receipt is not None

    @property
    def claim(self) -> Claim:
        amount = self.amount.amount if self.amount else Decimal(0)
        receipt_id = self.receipt.id if self.receipt else None
        return Claim(self.kind, amount, self.state, receipt_id, self.digest, self.reserved_at)


@dataclass(frozen=True)
class LedgerSnapshot:
    """One consistent reading of all that limits an action."""

    version: int
    entries: tuple[LedgerEntry, ...]
    automatic: tuple[Money, ...]
    today: tuple[Money, ...]
    paused: bool


class Ledger:
    def __init__(self, redis: Redis, clock: Clock) -> None:
        self._redis = redis
        self._clock = clock

    async def entries(self, target: str) -> tuple[LedgerEntry, ...]:
        """What is reserved or paid."""
        entries = map(LedgerEntry.model_validate_json, await self._redis.hvals(keys.ledger(target)))
        return tuple(entry for entry in entries if entry.state != "rejected")

    async def entry(self, target: str, action_id: str) -> LedgerEntry | None:
        stored = await self._redis.hget(keys.ledger(target), action_id)
        return LedgerEntry.model_validate_json(stored) if stored else None

    async def snapshot(
        self, action_id: str, kind: str, target: str, customer: str
    ) -> LedgerSnapshot:
        """Read everything that counts towards an action's limits, except its own reservation."""
        now = self._clock.now()
        async with self._redis.pipeline() as read:
            read.get(keys.LEDGER_VERSION)
            read.hvals(keys.ledger(target))
            read.exists(keys.PAUSED)
            for key, window in _tallies(kind, customer):
                read.zrangebyscore(key, (now - window).timestamp(), "+inf")
            version, stored, paused, automatic, today = await read.execute()
        entries = map(LedgerEntry.model_validate_json, stored)
        return LedgerSnapshot(
            version=int(version or 0),
            entries=tuple(entry for entry in entries if entry.id != action_id),
            automatic=_amounts(automatic, action_id),
            today=_amounts(today, action_id),
            paused=bool(paused),
        )

    async def reserve(self, fence: Fence, entry: LedgerEntry, snapshot: LedgerSnapshot) -> bool:
        """Store the entry, unless another reservation was made since the snapshot was read."""
        earlier = await self.entry(entry.target, entry.id)
        history = earlier.history if earlier else {}
        entry = entry.model_copy(update=history | {"reserved_at": self._clock.now()})
        return await fence.write_if(
            ("GET", keys.LEDGER_VERSION),
            snapshot.version,
            ("INCR", keys.LEDGER_VERSION),
            *_untally(earlier),
            *self._tally(entry),
            *_store(entry),
        )

    async def update(self, fence: Fence, entry: LedgerEntry) -> None:
        await fence.write(*_store(entry))

    async def release(self, fence: Fence, target: str, action_id: str) -> None:
        entry = await self.entry(target, action_id)
        await fence.write(("HDEL", keys.ledger(target), action_id), *_untally(entry))

    async def note_rejection(self, fence: Fence, target: str, request: Request) -> None:
        """Record a rejection, which reserves no money but sends the next such request to staff."""
        entry = LedgerEntry(
            id=request.id,
            kind=request.kind,
            target=target,
            customer=request.handle,
            amount=None,
            state="rejected",
            rejected_at=self._clock.now(),
        )
        await self.update(fence, entry)

    async def set_paused(self, paused: bool) -> None:
        await (self._redis.set(keys.PAUSED, 1) if paused else self._redis.delete(keys.PAUSED))

    def _tally(self, entry: LedgerEntry) -> Iterable[Command]:
        if entry.automatic and entry.amount:
            now = self._clock.now()
            for key, window in _tallies(entry.kind, entry.customer):
                yield "ZREMRANGEBYSCORE", key, "-inf", (now - window).timestamp()
                yield "ZADD", key, now.timestamp(), f"{entry.id} {entry.amount}"
                yield "EXPIRE", key, int(window.total_seconds())


def _tallies(kind: str, customer: str) -> list[tuple[str, timedelta]]:
    return [(keys.automatic(kind, customer), CUSTOMER_WINDOW), (keys.AUTOMATIC_TODAY, DAY)]


def _untally(entry: LedgerEntry | None) -> Iterable[Command]:
    if entry and entry.automatic:
        for key, _ in _tallies(entry.kind, entry.customer):
            yield "ZREM", key, f"{entry.id} {entry.amount}"


def _store(entry: LedgerEntry) -> Iterable[Command]:
    yield "HSET", keys.ledger(entry.target), entry.id, entry.model_dump_json()
    yield "EXPIRE", keys.ledger(entry.target), int(MONEY_KEPT.total_seconds())


def _amounts(members: list[bytes], except_action: str) -> tuple[Money, ...]:
    payments = (member.decode().split(" ") for member in members)
    return tuple(
        Money(amount=Decimal(amount), currency=currency)
        for action_id, amount, currency in payments
        if action_id != except_action
    )
