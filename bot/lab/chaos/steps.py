"""The steps that stories share."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.lab.chaos.context import StoryContext
from bot.lab.chaos.model import HELP
from bot.lab.chaos.people import Colleague, Shopper, together
from bot.lab.chaos.reading import (
    ENDINGS,
    ORDER_STATUS,
    OTHER,
    QUESTIONS,
    is_handover,
    request_in,
    request_on,
)
from bot.lab.chaos.records import Card, Expected, Post, UserAction

STATUS_WORDS = ("Where is my order {}?", "What's the status of order {}?", "track order {}")
REFUND_WORDS = ("Please refund ${} on order {}", "It arrived scratched, refund ${} on order {}")
Decide = Callable[[StoryContext, Card], Awaitable[object]]


@dataclass(frozen=True)
class Confirmed:
    """A request that the customer has agreed to."""

    customer: Shopper
    order: str
    question: Post
    consent: UserAction

    @property
    def ending(self) -> Post | None:
        return self.customer.answer_to(self.consent, Expected(ENDINGS, self.order))

    @property
    def card(self) -> Card | None:
        """Its card, while that waits for a decision."""
        asked, cards = request_in(self.question.text, "question"), self.customer.ctx.cards
        return next(
            (c for c in cards if "approve" in c.post.buttons and request_on(c) == asked), None
        )

    async def await_card(self) -> Card | None:
        """None if it ends without staff."""
        await self.customer.ctx.until(
            f"an outcome or a card for {self.question.text!r}", lambda: self.ending or self.card
        )
        return None if self.ending else self.card

    async def await_ending(self) -> Post:
        what = f"the outcome of {self.question.text!r}"
        return await self.customer.ctx.until(what, lambda: self.ending)

    async def see_through(self, decide: Decide | None = None) -> None:
        """Any request may come to staff: the day's cap may be spent, or someone has stepped in."""
        if card := await self.await_card():
            await (decide or approve)(self.customer.ctx, card)
        await self.await_ending()


def about_status(ctx: StoryContext, order: str) -> tuple[str, Expected]:
    return ctx.pick(f"status {order}", STATUS_WORDS).format(order), Expected(ORDER_STATUS, order)


def about_help(ctx: StoryContext) -> tuple[str, Expected]:
    question, passage = ctx.pick("help", HELP)
    return question, Expected((OTHER,), passage)


def to_a_request(order: str) -> Expected:
    return Expected((*QUESTIONS, "outcome.denied"), order)


def for_a_refund(ctx: StoryContext, order: str, amount: int) -> str:
    return ctx.pick(f"refund {order} {amount}", REFUND_WORDS).format(amount, order)


async def request(customer: Shopper, order: str, words: str) -> Confirmed:
    question = await customer.ask(words, Expected(QUESTIONS, order))
    return await agree(customer, order, question)


async def request_refund(customer: Shopper, order: str, amount: int) -> Confirmed:
    return await request(customer, order, for_a_refund(customer.ctx, order, amount))


async def agree(customer: Shopper, order: str, question: Post) -> Confirmed:
    return Confirmed(customer, order, question, await customer.confirm(question, order))


async def approve(ctx: StoryContext, card: Card) -> UserAction:
    return await Colleague(ctx, 0).press(card.post, "approve")


async def race(ctx: StoryContext, card: Card, *verbs: str) -> None:
    """Colleagues press at the same moment, and all but one wait to be told who was first."""
    staff = [Colleague(ctx, number) for number in range(len(verbs))]
    began = time.time()

    async def press(colleague: Colleague, verb: str) -> UserAction:
        # The back office reads the ticket first, and would always lose.
        if not colleague.api and any(rival.api for rival in staff):
            await hesitate(ctx, "racing the API")
        return await colleague.press(card.post, verb)

    await together(*map(press, staff, verbs))

    def losers_are_told() -> bool:
        told = [any(post.at > began for post in ctx.ephemerals(c.member)) for c in staff]
        return told.count(False) <= 1

    await ctx.until("the slower colleagues to be told who was first", losers_are_told)


async def await_handover(ctx: StoryContext) -> Card:
    return await ctx.until("a handover card", lambda: open_handover(ctx))


def open_handover(ctx: StoryContext) -> Card | None:
    return next((c for c in reversed(ctx.cards) if is_handover(c) and c.post.buttons), None)


async def reply(ctx: StoryContext, card: Card, words: str) -> None:
    sam, signed = Colleague(ctx, 0), Expected(("handover.signature",), words)
    await sam.await_answer(await sam.reply_by_command(card, words, signed))


async def give_back(ctx: StoryContext, verb: str) -> Post:
    colleague = Colleague(ctx, 0)
    answer = Expected(("handover.handed_back" if verb == "hand_back" else "handover.resolved",))
    card, so_far = await await_handover(ctx), ctx.handovers
    told = await colleague.await_answer(await colleague.press(card.post, verb, answer))
    ctx.expects_handover, ctx.past_handovers = False, so_far  # a fault may cause another
    return told


async def hesitate(ctx: StoryContext, before: str) -> None:
    """For about as long as a turn takes, so that either side may win a race."""
    await asyncio.sleep(ctx.pick(f"hesitate {before}", (0, 0.01, 0.03, 0.06, 0.1, 0.3)))
