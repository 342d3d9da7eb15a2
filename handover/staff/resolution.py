"""How a ticket ends and reopens, and the one rating that each resolution asks for."""

from datetime import timedelta
from typing import Literal

from baton.people import Person
from handover.context.ticket_context import TicketContext
from handover.model.events import ButtonClicked
from handover.model.messages import Button, Content, Outgoing, Row
from handover.model.refusal import NotAllowed
from handover.model.ticket import DETAIL, OFFER, Rating
from handover.model.verbs import ButtonVerb
from handover.rules.routing import staff_channel
from handover.rules.service import was_served
from handover.views.cards import button, pick_up_button

SCORES = ("good", "okay", "poor")
# A rating is asked only while the conversation is this fresh.
FRESH = timedelta(days=1)


def resolve(
    ctx: TicketContext, how: Literal["staff", "confirmed", "left"], by: Person | None
) -> None:
    ticket = ctx.ticket
    ticket.resolved_at, ticket.handled_reasons, ticket.nudged_at = ctx.now, [], None
    ticket.closings, ticket.open_question = ticket.closings + 1, None
    # An open question would keep it waiting for the customer, with no timer to end that.
    ticket.asked = {person: asked for person, asked in ticket.asked.items() if asked != DETAIL}
    if how != "staff":
        ticket.asked, ticket.parked = {}, []
    ticket.unserved, ticket.details, ticket.channel, ticket.still_unread = {}, {}, None, []
    ctx.record(
        "resolve",
        by,
        how=how,
        had_staff=ticket.had_staff,
        had_request=ticket.had_request,
        served=was_served(ticket),
    )
    for follower in () if ctx.team.desk.shadow else ticket.followers:
        say = ctx.wording.in_language(follower.language)
        told = Content(text=say("merged.resolved", ticket=follower.ticket, into=ticket.id))
        if follower.place != ticket.place:
            ctx.send(Outgoing(content=told, to=follower.place))
    ticket.followers, ticket.forms = [], {}


def reopen(ctx: TicketContext) -> None:
    ticket = ctx.ticket
    if ticket.resolved_at:
        ticket.resolved_at, ticket.had_staff, ticket.merged_into = None, False, None
        ctx.record("reopened")


def farewell(ctx: TicketContext, text: str, *, bot_voice: bool = False) -> None:
    """The words that end a ticket. They carry the rating, so that it is no second message."""
    ticket, say, plain = ctx.ticket, ctx.say, Content(text=text)
    is_fresh = ctx.now - (ticket.spoken_at or ticket.opened_at) < FRESH
    if not (
        ctx.team.desk.ratings and ticket.had_request and is_fresh and not ticket.open_proposals
    ):
        (ctx.reply if bot_voice else ctx.notify)(plain)
        return
    number = ticket.rating.number + 1 if ticket.rating else 1
    ticket.rating = Rating(
        number=number,
        text=text,
        had_staff=ticket.had_staff,
        resolver=ctx.actor if ctx.actor and ctx.actor.id != ticket.customer.id else None,
    )
    buttons = (
        Button(verb=ButtonVerb.RATE, label=say(f"rating.{score}"), item=score, version=number)
        for score in SCORES
    )
    asking = Content(text=say.together([text, say("rating.ask")]), buttons=tuple(buttons))
    ctx.to_customer(
        Outgoing(content=asking, name=f"rating:{number}", when_late=plain, bot_voice=bot_voice)
    )


def rate(ctx: TicketContext, click: ButtonClicked, person: Person) -> None:
    ticket, say, rating, score = ctx.ticket, ctx.say, ctx.ticket.rating, click.item
    if rating is None or rating.number != click.version or score not in SCORES:
        raise NotAllowed(say("refusal.old_button"))
    if rating.score:
        raise NotAllowed(say("refusal.already_rated"))
    rating.score = score
    label = say.to_staff(f"rating.{score}")
    ctx.record("rating", person, label, score=score, had_staff=rating.had_staff)
    answered = Content(text=rating.text, footer=say("rating.given", score=say(f"rating.{score}")))
    name = f"rating:{rating.number}"
    ctx.send(Outgoing(content=answered, to=ticket.place, name=name, replace_only=True))
    if score != "poor":
        return
    _tell_staff(ctx, person, rating)
    if not ticket.handover:
        ctx.notify(
            Content(text=say("rating.sorry"), buttons=(button(ButtonVerb.TALK_TO_HUMAN, say),))
        )
        ticket.asked[person.id] = OFFER


def _tell_staff(ctx: TicketContext, customer: Person, rating: Rating) -> None:
    ticket, say = ctx.ticket, ctx.say.to_staff
    resolver = rating.resolver.name if rating.resolver else say("label.bot")
    row = Row(
        heading=say("poor_rating.title", ticket=ticket.id),
        text=say("poor_rating.text", name=customer.name, resolver=resolver),
        place=None if ticket.direct else ticket.place,
        link=say("label.conversation"),
        button=pick_up_button(ticket, say),
    )
    content = Content(mentions=(rating.resolver.id,) if rating.resolver else (), rows=(row,))
    ctx.send(Outgoing(content=content, channel=staff_channel(ticket, ctx.team.routes)))
