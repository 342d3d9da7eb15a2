"""What one story is played with: its customer, staff and orders, and its ways to wait and send."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from random import Random
from typing import TypeVar

from bot.lab.chaos.environment import Environment
from bot.lab.chaos.faults import EventFault
from bot.lab.chaos.platforms.chat import ChatThread
from bot.lab.chaos.platforms.driver import CustomerThread, Delivery
from bot.lab.chaos.reading import EXPIRED, closed_by_baton, is_handover, is_to_an_approver, kind_of
from bot.lab.chaos.records import Card, Conversation, InitialOrder, PlatformName, Post, UserAction
from bot.lab.chaos.timing import LOOK_EVERY, Timers
from bot.lab.sandbox import Member
from bot.lab.sandbox.shop import ShopWrite

T = TypeVar("T")
TRY_AGAIN_AFTER = 0.7
LATE_BY = 1.0


class GaveUp(Exception):
    """Someone has waited too long, for what the message names."""


class HandedOver(Exception):
    """Baton has passed the conversation to staff where the story did not ask for that."""


class Lapsed(Exception):
    """Faults have held the story up until its question expired, or its handover was closed."""


@dataclass
class StoryContext:
    seed: int
    case: Conversation
    customer: Member
    team: list[Member]
    env: Environment
    at_delivery: Callable[[PlatformName, str], list[EventFault]]
    give_up: Callable[[EventFault, str], Awaitable[None]]
    background: asyncio.TaskGroup
    patience: float
    timers: Timers
    expects_handover: bool = False
    past_handovers: int = 0  # that the story asked for, and has handed back
    expects_to_lapse: bool = False
    threads: list[CustomerThread] = field(default_factory=list)
    began: float = field(default_factory=time.time)
    after_waiting: Callable[[], Awaitable[None]] | None = None  # may keep its people away a while

    def pick(self, what: str, options: Sequence[T]) -> T:
        """Each choice is seeded by itself, so that timing never changes a later one."""
        return Random(f"{self.seed} {self.case.number} {what}").choice(options)

    def order(self, status: str = "delivered", total: int = 180, *, slow: bool = False) -> str:
        """Give the customer an order. A slow one's receipts are pending until they are settled."""
        id = self.env.front.order_id(100_000 + 10 * self.case.number + len(self.case.orders))
        if self.env.front.only_refunds:
            status = "delivered"  # as Baton reads a payment
        self.case.orders[id] = InitialOrder(id, status, Decimal(total))
        self.env.shop.add_order(id, self.customer.email, status, f"{total}.00")
        if slow:
            self.env.shop.slow_orders.add(id)
        return id

    @property
    def writes(self) -> list[ShopWrite]:
        own = (write for order in self.case.orders for write in self.env.shop.writes_on[order])
        return sorted(own, key=lambda write: write.time)

    def settle(self, status: str) -> None:
        for write in self.writes:
            if write.status == "pending":
                self.env.shop.settle(write, status)

    def open_thread(self, *, in_public: bool | None) -> None:
        """With None, either in a channel or in direct messages."""
        if self.env.api and self.case.platform == "api":
            self.threads.append(self.env.api.ticket(self.customer))
            return
        chat = self.env.chats[self.case.platform]
        direct = [] if in_public else [chat.observer.app.dm(self.customer.id)]
        places = [*(() if in_public is False else chat.support), *direct]
        # In one channel, a second top-level message would join the ticket of the first.
        used = [thread.channel for thread in self.threads if isinstance(thread, ChatThread)]
        unused = [place for place in places if place not in used]
        self.threads.append(ChatThread(chat, self.pick(f"channel {len(self.threads)}", unused)))

    def posts(self, thread: int) -> list[Post]:
        return self.threads[thread].posts()

    @property
    def cards(self) -> list[Card]:
        return self.env.cards(self.customer.email)

    @property
    def handovers(self) -> int:
        return sum(map(is_handover, self.cards))

    @property
    def issue_title(self) -> str:
        return f"It fails with fault{self.case.number}x"

    @property
    def asked(self) -> list[Post]:
        return [
            post for post in self.env.to_approvers(self.customer) if is_to_an_approver(post.text)
        ]

    def ephemerals(self, person: Member) -> list[Post]:
        return [post for post in self.env.ephemerals(person) if post.at > self.began]

    async def until(self, what: str, found: Callable[[], T | None]) -> T:
        deadline = time.monotonic() + self.patience
        while not (value := found()):
            if not self.expects_handover and self.handovers > self.past_handovers:
                raise HandedOver
            if not self.expects_to_lapse and self._has_lapsed():
                raise Lapsed
            if time.monotonic() > deadline:
                raise GaveUp(what)
            await asyncio.sleep(LOOK_EVERY)
        if self.after_waiting:
            await self.after_waiting()
        return value

    def _has_lapsed(self) -> bool:
        posts = (post for number in range(len(self.threads)) for post in self.posts(number))
        expired = any(kind_of(post.text) == EXPIRED for post in posts)
        return expired or any(map(closed_by_baton, self.cards))

    def deliver(
        self, platform: PlatformName, delivery: Delivery, action: UserAction
    ) -> asyncio.Task[None]:
        """Again and again until it is acknowledged, and sometimes after that.

        One that the platform gives up on counts as acknowledged once Baton is back.
        """
        name = f"conversation {self.case.number}: {action.text}"
        effects = {fault.effect: fault for fault in self.at_delivery(platform, name)}

        async def until_acknowledged(delay: float, *, as_mention: bool = False) -> None:
            await asyncio.sleep(delay)
            deadline, retry = time.monotonic() + self.patience, 0
            while not await delivery(retry, as_mention=as_mention):
                if fault := effects.get("give_up"):
                    await self.give_up(fault, name)
                    action.may_be_found_late = self.case.platform != platform
                    break
                if time.monotonic() > deadline:
                    self.case.gave_up_on = f"the acknowledgement of {action}"
                    return
                retry += 1
                await asyncio.sleep(TRY_AGAIN_AFTER)
            action.acknowledged = action.acknowledged or time.time()

        if "repeat" in effects:
            self.background.create_task(until_acknowledged(self.pick(action.text, (0, 0.1, 2))))
        if "mention" in effects:
            self.background.create_task(until_acknowledged(0, as_mention=True))
        return self.background.create_task(until_acknowledged(LATE_BY if "delay" in effects else 0))
