"""Stories in which a message is edited, carries a file, or asks for what the bot cannot do."""

from random import Random

from bot.lab.chaos import steps
from bot.lab.chaos.checks.files import has_ended
from bot.lab.chaos.context import StoryContext
from bot.lab.chaos.model import UNANSWERABLE
from bot.lab.chaos.people import Colleague, Shopper, together
from bot.lab.chaos.reading import HANDED_OVER, NEWS, OTHER, QUESTIONS, TO_AN_EDIT
from bot.lab.chaos.records import Expected, UserAction
from bot.lab.sandbox import Upload


async def edited_request(ctx: StoryContext) -> None:
    """The amount changes before it is confirmed, while staff decide, or just as they approve."""
    customer, order = Shopper(ctx), ctx.order()
    old = await customer.ask(f"Please refund $70 on order {order}", Expected(QUESTIONS, order))
    when, card = ctx.pick("edits", ("at once", "while it waits", "in a race")), None
    if when != "at once":
        consent = await customer.press(old, "confirm", Expected(NEWS, order))
        first = steps.Confirmed(customer, order, old, consent)
        if (card := await first.await_card()) is None:
            return

    async def reword() -> UserAction:
        await steps.hesitate(ctx, "editing")
        words = f"Please refund $25 on order {order}"
        return await customer.reword(old, words, Expected(TO_AN_EDIT, order))

    rivals = [steps.approve(ctx, card)] if card and when == "in a race" else []
    answer = await customer.await_answer((await together(reword(), *rivals))[0])
    if "confirm" in answer.buttons:
        await (await steps.agree(customer, order, answer)).see_through()
    elif card:
        await first.await_ending()


async def files(ctx: StoryContext) -> None:
    """In direct messages, since Teams carries no file in a channel."""
    customer, sam = Shopper(ctx, in_public=False), Colleague(ctx, 0)
    ctx.expects_handover = True
    words = "I want to talk to a person"
    sent = [await customer.send_file(words, _file(ctx, "invoice"), Expected(HANDED_OVER))]
    await customer.await_answer(sent[0])
    card = await steps.await_handover(ctx)
    signed = Expected(("handover.signature",), "Here is your label")
    # On Teams the customer would first have to accept it.
    label = _file(ctx, "label") if ctx.case.platform == "slack" else None
    sent += [await sam.reply_by_command(card, signed.about, signed, label)]
    await sam.await_answer(sent[1])
    await ctx.until(
        "the files to arrive",
        lambda: all(has_ended(a.file, ctx.posts(0), ctx.cards) for a in sent if a.file),
    )
    await steps.give_back(ctx, "resolve")


async def unanswerable(ctx: StoryContext) -> None:
    """No article answers it. It may share its message with a request that the bot can serve."""
    customer, (status, _) = Shopper(ctx), steps.about_status(ctx, ctx.order("shipped"))
    words = ctx.pick("words", (UNANSWERABLE, f"{UNANSWERABLE} Also: {status}"))
    await _until_staff_have(customer, words, Expected(HANDED_OVER), UNANSWERABLE)


async def ignored_question(ctx: StoryContext) -> None:
    """The bot asks what they want done, or for which order, and they never say."""
    words = ctx.pick("words", ("my lamp arrived broken", "I want a refund"))
    for _ in range(1 if "lamp" in words else 2):
        ctx.order()
    await _until_staff_have(Shopper(ctx), words, Expected((OTHER,)), words)


async def _until_staff_have(customer: Shopper, words: str, answer: Expected, request: str) -> None:
    ctx = customer.ctx
    ctx.expects_handover = True
    (await customer.write(words, answer)).for_staff = request
    await steps.reply(ctx, await steps.await_handover(ctx), "I will see to that")
    await steps.give_back(ctx, "resolve")


def _file(ctx: StoryContext, name: str) -> Upload:
    own = f"{name}{ctx.case.number}x.pdf"  # Teams gives a picture no name
    return Upload(own, Random(own).randbytes(2000))
