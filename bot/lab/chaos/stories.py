"""What people do in a conversation. To add a story, write it here and give it a weight.

A story may rely only on what Baton promises, so it allows for either side winning each race. It
never asks for the same write twice: the checks take that for a repeat.
"""

import asyncio
from collections.abc import Awaitable, Callable

from bot.lab.chaos import chain_stories, message_stories, steps, timer_stories
from bot.lab.chaos.context import StoryContext
from bot.lab.chaos.people import Colleague, Shopper, together
from bot.lab.chaos.reading import HANDED_OVER, QUESTIONS, REFUND_STATUS, TO_A_WITHDRAWAL, saying
from bot.lab.chaos.records import Card, Expected, UserAction

Story = Callable[[StoryContext], Awaitable[None]]
SMALL, LARGE = range(5, 50), range(60, 121)  # refunds that are automatic, and that need staff


async def status(ctx: StoryContext) -> None:
    order = ctx.order(ctx.pick("state", ("pending", "shipped", "delivered")))
    await Shopper(ctx).ask(*steps.about_status(ctx, order))


async def question(ctx: StoryContext) -> None:
    await Shopper(ctx).ask(*steps.about_help(ctx))


async def burst(ctx: StoryContext) -> None:
    customer, actions = Shopper(ctx), []
    for _ in range(ctx.pick("messages", (3, 4, 5))):
        order = ctx.order("shipped")
        actions.append(await customer.write(*steps.about_status(ctx, order)))
        await steps.hesitate(ctx, order)
    for action in actions:
        await customer.await_answer(action)


async def automatic_refund(ctx: StoryContext) -> None:
    customer, order = Shopper(ctx), ctx.order()
    await (await steps.request_refund(customer, order, ctx.pick("amount", SMALL))).see_through()
    await customer.ask(f"Where is my refund for order {order}?", Expected(REFUND_STATUS, order))


async def refunds_up_to_a_limit(ctx: StoryContext) -> None:
    """Each is small, and together they pass the order's limit or the customer's."""
    customer, first = Shopper(ctx), ctx.order()
    one_order = ctx.pick("one order", (True, False))
    for amount in (45, 44, 43):
        order = first if one_order else ctx.order()
        await (await steps.request_refund(customer, order, amount)).see_through()


async def declined(ctx: StoryContext) -> None:
    customer, order = Shopper(ctx), ctx.order()
    asked = await customer.ask(steps.for_a_refund(ctx, order, 20), Expected(QUESTIONS, order))
    await customer.await_answer(
        await customer.write("no", Expected(("outcome.declined",), order), asked)
    )


async def racing_approvers(ctx: StoryContext) -> None:
    asked = await steps.request_refund(Shopper(ctx), ctx.order(), ctx.pick("amount", LARGE))
    verbs = ctx.pick(
        "race",
        [
            ("approve", "approve"),
            ("approve", "approve", "reject"),
            ("reject", "approve", "approve"),
        ],
    )
    await asked.see_through(lambda ctx, card: steps.race(ctx, card, *verbs))


async def double_click(ctx: StoryContext) -> None:
    asked = await steps.request_refund(Shopper(ctx), ctx.order(), ctx.pick("amount", LARGE))
    await asked.see_through(
        lambda ctx, card: together(steps.approve(ctx, card), steps.approve(ctx, card))
    )


async def edit(ctx: StoryContext) -> None:
    asked = await steps.request_refund(Shopper(ctx), ctx.order(), ctx.pick("amount", LARGE))

    async def lower(ctx: StoryContext, card: Card) -> None:
        lowering = Colleague(ctx, 1).fill_in(card, "edit", ctx.pick("to", ("55.50", "30")))
        rivals = [steps.approve(ctx, card)] if ctx.pick("raced", (True, False, False)) else []
        await together(lowering, *rivals)

    await asked.see_through(lower)


async def chat_while_waiting(ctx: StoryContext) -> None:
    customer = Shopper(ctx)
    asked = await steps.request_refund(customer, ctx.order(), ctx.pick("amount", LARGE))
    await asked.await_card()
    await customer.ask(*steps.about_status(ctx, ctx.order("shipped")))
    await customer.ask(*steps.about_help(ctx))
    await asked.see_through()


async def replaced(ctx: StoryContext) -> None:
    """Sometimes staff approve the first request as the customer confirms the second."""
    customer, order = Shopper(ctx), ctx.order(total=300)
    old_card = await (await steps.request_refund(customer, order, 70)).await_card()
    again = await customer.ask(steps.for_a_refund(ctx, order, 90), Expected(QUESTIONS, order))
    if old_card and ctx.pick("raced", (True, False)):
        await together(steps.approve(ctx, old_card), customer.confirm(again, order))
        consent = next(d for d in ctx.case.actions if d.on == again)
    else:
        consent = await customer.confirm(again, order)
    await steps.Confirmed(customer, order, again, consent).see_through()


async def withdrawn(ctx: StoryContext) -> None:
    """Sometimes just as staff approve."""
    customer = Shopper(ctx)
    asked = await steps.request_refund(customer, ctx.order(), ctx.pick("amount", LARGE))
    card = await asked.await_card()

    async def withdraw() -> UserAction:
        await steps.hesitate(ctx, "withdrawing")
        return await customer.write(
            "never mind, cancel my refund request", Expected(TO_A_WITHDRAWAL)
        )

    rivals = [steps.approve(ctx, card)] if card and ctx.pick("raced", (True, False)) else []
    await customer.await_answer((await together(withdraw(), *rivals))[0])
    await asked.await_ending()


async def one_order_twice(ctx: StoryContext) -> None:
    """Two threads at once: for more than is automatic, or for more than the order came to."""
    order = ctx.order(total=120)
    amounts = ctx.pick("amounts", [(40, 35), (80, 70)])
    threads = [Shopper(ctx, in_public=True), Shopper(ctx, in_public=True)]
    asking = [
        await customer.write(steps.for_a_refund(ctx, order, amount), steps.to_a_request(order))
        for customer, amount in zip(threads, amounts, strict=True)
    ]
    questions = [await c.await_answer(action) for c, action in zip(threads, asking, strict=True)]
    offered = [(c, q) for c, q in zip(threads, questions, strict=True) if "confirm" in q.buttons]
    consents = await together(*(customer.confirm(asked, order) for customer, asked in offered))
    for (customer, asked), consent in zip(offered, consents, strict=True):
        await steps.Confirmed(customer, order, asked, consent).see_through()


async def escalated(ctx: StoryContext) -> None:
    ctx.expects_handover = True
    await (await steps.request_refund(Shopper(ctx), ctx.order(total=349), 250)).see_through()
    await ctx.until("the handover to close", lambda: not steps.open_handover(ctx))


async def cancellation(ctx: StoryContext) -> None:
    order = ctx.order("pending", ctx.pick("total", (45, 45, 240)))
    await (await steps.request(Shopper(ctx), order, f"Please cancel order {order}")).see_through()


async def new_address(ctx: StoryContext) -> None:
    order = ctx.order("pending", ctx.pick("total", (45, 45, 240)))
    words = f"Change the address of order {order} to 12 Oak St, Austin, TX 78701"
    await (await steps.request(Shopper(ctx), order, words)).see_through()


async def pending_receipt(ctx: StoryContext) -> None:
    customer, order = Shopper(ctx), ctx.order(slow=True)
    asked = await steps.request_refund(customer, order, ctx.pick("amount", (25, 75)))
    pending = Expected(("outcome.pending",), order)

    def is_pending() -> bool:
        return customer.answer_to(asked.consent, pending) is not None

    await ctx.until("a card or a pending receipt", lambda: asked.card or is_pending())
    if card := asked.card:
        await steps.approve(ctx, card)
    await ctx.until("news of the pending receipt", is_pending)
    await asyncio.sleep(ctx.pick("settles after", (0, 1, 3)))
    ctx.settle(ctx.pick("settles as", ("succeeded", "failed")))
    await asked.await_ending()


async def handover(ctx: StoryContext) -> None:
    customer, sam, priya = Shopper(ctx), Colleague(ctx, 0), Colleague(ctx, 1)
    ctx.expects_handover = True
    await customer.ask("I want to talk to a person", Expected(HANDED_OVER))
    card = await steps.await_handover(ctx)
    await steps.race(ctx, card, *["take_over"] * ctx.pick("takers", (1, 2)))
    await priya.talk_privately(card, f"Careful, this one is flagged private{ctx.case.number}x")
    await steps.reply(ctx, card, "I am looking into it")
    await customer.await_staff_seeing(
        await customer.write(*steps.about_status(ctx, ctx.order("shipped")))
    )
    signed = Expected(("handover.signature",), "It left us this morning")
    await sam.await_answer(await sam.fill_in(card, "reply", "It left us this morning", signed))
    await steps.give_back(ctx, ctx.pick("ending", ("hand_back", "resolve")))
    await customer.ask(*steps.about_help(ctx))


async def filed_issue(ctx: StoryContext) -> None:
    """Sometimes two colleagues file it at once."""
    ctx.expects_handover = True
    await Shopper(ctx).ask("I want to talk to a person", Expected(HANDED_OVER))
    card, tracker = await steps.await_handover(ctx), ctx.env.tracker
    await steps.race(ctx, card, "take_over")
    for number in range(ctx.pick("filers", (1, 2))):
        await Colleague(ctx, number).file(card, ctx.issue_title)

    def is_noted(key: str) -> bool:
        return any(saying(each.notes, key) for each in ctx.cards)

    await ctx.until("the issue to be filed", lambda: is_noted("issue.filed"))
    tracker.move(next(each for each in tracker.issues if each.title == ctx.issue_title), "done")
    await ctx.until("news of the issue", lambda: is_noted("issue.has_draft"))
    await steps.give_back(ctx, "resolve")


async def staff_step_in(ctx: StoryContext) -> None:
    """A colleague answers in the customer's thread while the bot is about to."""
    customer, sam = Shopper(ctx, in_public=True), Colleague(ctx, 0)
    ctx.expects_handover = True
    await customer.write(*steps.about_status(ctx, ctx.order("shipped")))
    await steps.hesitate(ctx, "stepping in")
    await sam.step_in("Hello, I will look at this one myself")
    await customer.await_staff_seeing(
        await customer.write(*steps.about_status(ctx, ctx.order("shipped")))
    )
    for action in list(ctx.case.actions):
        await customer.await_staff_seeing(action)
    await steps.give_back(ctx, "hand_back")
    await customer.ask(*steps.about_help(ctx))


async def step_in_at_a_refund(ctx: StoryContext) -> None:
    """The same, just as the customer confirms. The receipt is still told."""
    customer, order = Shopper(ctx, in_public=True), ctx.order()
    asked = await steps.request_refund(customer, order, ctx.pick("amount", SMALL))
    await ctx.until("the confirmation to be acknowledged", lambda: asked.consent.acknowledged)
    ctx.expects_handover = True
    await Colleague(ctx, 0).step_in("Let me check that for you")
    await asked.see_through()
    await steps.give_back(ctx, "resolve")


WITH_FILES: tuple[Story, ...] = (message_stories.files,)
# The API has no thread for staff to answer in, no edits and no files.
IN_A_CHAT: tuple[Story, ...] = (
    staff_step_in,
    step_in_at_a_refund,
    message_stories.edited_request,
    *WITH_FILES,
)
BEYOND_REFUNDS: tuple[Story, ...] = (cancellation, new_address)
CHAINED: tuple[Story, ...] = (chain_stories.chain_of_approvers, chain_stories.silent_approver)
SLOW: tuple[Story, ...] = (
    chain_stories.silent_approver,
    timer_stories.first_response_deadline,
    timer_stories.approval_deadline,
    timer_stories.quiet_owner,
    timer_stories.left_with_staff,
    timer_stories.nudged,
    timer_stories.slow_to_confirm,
    message_stories.ignored_question,
)
WEIGHTS: dict[Story, int] = {
    status: 1,
    question: 1,
    burst: 2,
    automatic_refund: 2,
    refunds_up_to_a_limit: 1,
    declined: 1,
    racing_approvers: 2,
    double_click: 1,
    edit: 1,
    chat_while_waiting: 1,
    replaced: 1,
    withdrawn: 1,
    one_order_twice: 2,
    escalated: 1,
    cancellation: 1,
    new_address: 1,
    pending_receipt: 2,
    chain_stories.chain_of_approvers: 1,
    chain_stories.approver_group: 1,
    message_stories.edited_request: 1,
    message_stories.files: 1,
    message_stories.unanswerable: 1,
    handover: 1,
    filed_issue: 1,
    staff_step_in: 1,
    step_in_at_a_refund: 1,
    timer_stories.resolved_twice: 1,
    **dict.fromkeys(SLOW, 1),
}
STORIES = {story.__name__: story for story in WEIGHTS}
