"""Sends a turn's draft to the customer, or starts its proposal."""

from baton.people import Person
from baton.wording import clip
from graph.conversation.graph import TurnResult
from graph.dialogue.values import LONGEST_OPENING, Draft
from handover.approvals.proposals import Proposals
from handover.context import privacy
from handover.context.ticket_context import TicketContext
from handover.conversation import feedback, parking
from handover.model.messages import Button, Content
from handover.model.ticket import DETAIL, OFFER
from handover.model.verbs import ButtonVerb
from handover.views.cards import button


async def send(
    ctx: TicketContext,
    proposals: Proposals,
    person: Person,
    text: str,
    result: TurnResult,
    draft: Draft,
) -> None:
    draft, private = privacy.divide(ctx, draft)
    if proposed := draft.proposal:
        request, understood = ctx.ticket.request, result.understanding
        if understood and understood.continues and not proposed.opening and request != text:
            proposed = proposed.model_copy(update={"opening": clip(request, LONGEST_OPENING)})
        preface = Content.of(draft)
        await proposals.start(ctx, person, proposed, text, preface)
        feedback.note_answer(ctx, person, draft)
    elif draft.text:
        reply(ctx, person, draft)
    privacy.send_privately(ctx, person, private)
    parking.park(ctx, person, draft.later, in_line=True)


def reply(ctx: TicketContext, person: Person, draft: Draft) -> None:
    say, ticket = ctx.say, ctx.ticket
    buttons = privacy.choice_buttons(draft, say)
    buttons += [
        Button(
            verb=ButtonVerb.MEAN,
            item=intent,
            label=say(f"meaning.{intent}"),
            version=ticket.turns,
        )
        for intent in draft.meanings
        if say.has(f"meaning.{intent}")
    ]
    buttons += form_button(ctx, person, draft)
    if not draft.closes and not ticket.is_with_staff:
        buttons.append(button(ButtonVerb.TALK_TO_HUMAN, say))
    content = Content.of(draft, buttons)
    # Beside a question, the marks would be taken for its answers.
    if draft.articles and not (draft.asks or draft.offers_person or draft.choices):
        feedback.give_answer(ctx, person, draft, content)
    else:
        ctx.reply(content)
        feedback.note_answer(ctx, person, draft)
    if draft.offers_person:
        ticket.asked[person.id] = OFFER
    elif draft.asks or draft.meanings:
        ticket.asked[person.id] = DETAIL
    elif draft.repeats_confirmation and (confirming := ticket.latest(person, "confirming")):
        ticket.asked[person.id] = confirming.id


def form_button(ctx: TicketContext, person: Person, draft: Draft) -> list[Button]:
    if draft.form is None:
        return []
    ctx.ticket.forms[person.id] = draft.form
    return [button(ButtonVerb.FILL_IN, ctx.say, draft.form.intent)]
