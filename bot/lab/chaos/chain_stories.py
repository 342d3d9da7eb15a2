"""Stories in which named people decide: approvers one after another, or an approver group."""

from bot.lab.chaos import steps
from bot.lab.chaos.context import StoryContext
from bot.lab.chaos.people import Colleague, ScriptedPerson, Shopper, together
from bot.lab.chaos.reading import says
from bot.lab.chaos.records import Card, Post
from bot.lab.chaos.roles import FINANCE, GROUP_OVER, TWO_OVER


async def chain_of_approvers(ctx: StoryContext) -> None:
    await _see_through(ctx, manager="approve", owner=ctx.pick("owner", ("approve", "reject")))


async def silent_approver(ctx: StoryContext) -> None:
    silent = ctx.pick("silent", ("manager", "owner"))
    await _see_through(ctx, **{"manager": "approve", "owner": "approve"} | {silent: ""})


async def approver_group(ctx: StoryContext) -> None:
    """An outsider tries first. Where two must approve, the first sometimes tries again."""
    ctx.expects_handover = True
    amount = 50 + ctx.pick("over", (GROUP_OVER, TWO_OVER))
    asked = await steps.request_refund(Shopper(ctx), ctx.order(total=600), amount)
    outsider, first, second = (ScriptedPerson(ctx, each, 0) for each in (ctx.team[0], *FINANCE))

    def waits_for_a_second() -> Card | None:
        card = asked.card
        return card if card and says(card.post.text, "approval.needs_second") else None

    async def decide(ctx: StoryContext, card: Card) -> None:
        await outsider.press(card.post, "approve")
        await ctx.until("a refusal", lambda: ctx.ephemerals(outsider.member) or asked.ending)
        if not asked.ending:
            await first.press(card.post, "approve")
        await ctx.until("the first approval", lambda: asked.ending or waits_for_a_second())
        if changed := waits_for_a_second():
            again = [first] if ctx.pick("again", (True, False)) else []
            await together(*(each.press(changed.post, "approve") for each in (*again, second)))

    await asked.see_through(decide)
    await ctx.until("the handover to close", lambda: not steps.open_handover(ctx))


async def _see_through(ctx: StoryContext, **verbs: str) -> None:
    """Whoever is asked does as `verbs` says. A fault can make anyone too late for their turn."""
    order, amount = ctx.order(), ctx.pick("amount", range(10, 40))
    words = f"I'd like a ${amount} loyalty voucher for order {order}"
    asked = await steps.request(Shopper(ctx), order, words)
    answered: set[str] = set()
    people = {
        member.name: (ScriptedPerson(ctx, member, 0), verbs.get(role, "approve"))
        for role, member in ctx.env.approvers[ctx.customer.id].items()
    }

    def next_to_answer() -> Post | None:
        waiting = (card for card in ctx.asked if card.buttons and card.id not in answered)
        offered = [card for card in waiting if people[str(card.only_for)][1]]
        staffs = [asked.card.post] if asked.card and asked.card.post.id not in answered else []
        return next(iter([*offered, *staffs]), None)

    while True:
        card = await ctx.until("an approver's turn", lambda: asked.ending or next_to_answer())
        if asked.ending:
            return
        answered.add(card.id)
        person, verb = people[card.only_for] if card.only_for else (Colleague(ctx, 0), "approve")
        clicks = ctx.pick(f"clicks {card.only_for}", (1, 1, 2))
        await together(*(person.press(card, verb) for _ in range(clicks)))
