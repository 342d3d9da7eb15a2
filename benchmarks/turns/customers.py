"""Customers who ask where their orders are, never twice in the same words, and check each reply."""

import asyncio
import random
from itertools import count, cycle, product
from time import perf_counter

from benchmarks.turns.outside import Json, Outside, tracking

OPENINGS = ("", "Hi, ", "Hello! ", "Good morning, ", "Hey, ", "Sorry to bother you, ")
QUESTIONS = (
    "where is order {}?",
    "has order {} shipped yet?",
    "can you track order {} for me?",
    "what's the status of order {}?",
    "when will order {} arrive?",
    "any news on my order {}?",
    "I'm still waiting for order {}.",
    "could you check on the delivery of order {}?",
)
THINGS = "lamp rug vase chair mirror kettle blanket clock shelf desk cushion basket".split()  # noqa: SIM905
PEOPLE = "mother father sister brother neighbour daughter son aunt uncle friend".split()  # noqa: SIM905
# In half of them the second clause asks too, and so is read by itself.
CLOSINGS = (
    " It's the {} for my {}.",
    " The {} is a gift for my {}.",
    " I need the lamp for my {1} by Friday, to go with a {0}.",
    " I want to give the lamp to my {1} soon, with a {0}.",
)
# Far more of them than any cache holds, and in an order that repeats none before the last.
PHRASINGS = [
    opening + question + closing.format(thing, person)
    for opening, question, closing, thing, person in product(
        OPENINGS, QUESTIONS, CLOSINGS, THINGS, PEOPLE
    )
]
random.Random(1).shuffle(PHRASINGS)

_phrasings = cycle(PHRASINGS)
_customers = count(1000)


class WrongReply(RuntimeError):
    pass


class Customer:
    """One conversation, in one thread."""

    def __init__(self, world: Outside) -> None:
        self._world, self._number, self._turn = world, next(_customers), 0
        self._thread: str | None = None

    async def turn(self) -> float:
        """Seconds from the signed request to the reply's arrival."""
        began = perf_counter()
        order = await self.ask()
        return await self.check(order) - began

    async def ask(self) -> int:
        order = self._number * 10 + self._turn % 10
        self._turn += 1
        await self.write(next(_phrasings).format(order))
        return order

    async def check(self, order: int) -> float:
        return await self.expect(tracking(order))

    async def leave_an_approval_waiting(self) -> None:
        await self.write(f"Please refund $80 on order {self._number * 10}")
        await self.expect("Shall I go ahead?")
        await self.write("yes")
        await self.expect("asked a colleague to approve")

    async def write(self, text: str) -> None:
        message: Json = {"user": f"U{self._number}", "text": text, "ts": self._world.new_ts()}
        if self._thread:
            message |= {"thread_ts": self._thread, "parent_user_id": message["user"]}
        self._thread = self._thread or message["ts"]
        if (status := await self._world.deliver(message)) != 200:
            raise RuntimeError(f"a message was answered with {status}")

    async def expect(self, words: str) -> float:
        arrived, reply = await self._world.reply_in(self._thread or "")
        if words not in reply:
            raise WrongReply(f"the reply lacks {words!r}: {reply}")
        return arrived


async def one_at_a_time(world: Outside, conversations: int, turns: int = 3) -> list[list[float]]:
    """Each conversation's times. A pause lets each turn begin with nothing left to do."""
    times = []
    for _ in range(conversations):
        customer, own = Customer(world), []
        for _ in range(turns):
            own.append(await customer.turn())
            await asyncio.sleep(0.02)
        times.append(own)
    return times


async def turns_a_second(
    world: Outside, at_once: int, each: int, turns: int = 3, wrong: list[str] | None = None
) -> float:
    """A wrong reply ends the trial, unless there is a list of the `wrong` to add it to."""

    async def keep_talking() -> None:
        for _ in range(each):
            customer = Customer(world)
            for _ in range(turns):
                try:
                    await customer.turn()
                except WrongReply as reply:
                    if wrong is None:
                        raise
                    wrong.append(str(reply))

    began = perf_counter()
    await asyncio.gather(*(keep_talking() for _ in range(at_once)))
    return at_once * each * turns / (perf_counter() - began)
