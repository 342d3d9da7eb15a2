"""Who on the team has a handed-over conversation. The bot stays silent through every change."""

from collections.abc import Sequence
from typing import Literal

from baton.people import Person
from handover.context.ticket_context import TicketContext
from handover.model.messages import Content, Outgoing
from handover.model.refusal import NotAllowed
from handover.model.ticket import Act, Handover
from handover.rules.routing import route_of
from handover.views.cards import handover_name
from handover.views.handover_card import handover_card


def give(
    ctx: TicketContext, handover: Handover, to: Person, verb: Literal["take_over", "assign"]
) -> None:
    handover.owner = Act(verb=verb, by=to, at=ctx.now)
    handover.attended_at, handover.was_held = ctx.now, True
    ctx.ticket.leave_parked_to_staff()
    ctx.ticket.unserved = {}
    for link in ctx.ticket.issues.values():
        link.owner = to


def assign(
    ctx: TicketContext, handover: Handover, to: Person, by: Person | None, why: str = "assigned"
) -> None:
    ticket, say = ctx.ticket, ctx.say.to_staff
    if ticket.owner and ticket.owner.id == to.id:
        raise NotAllowed(say("refusal.already_taken", name=to.name, ticket=ticket.id))
    told = (to.id, *([ticket.owner.id] if ticket.owner else []))
    give(ctx, handover, to, "assign")
    ctx.record("assign", by, to.name, to=to.id)
    text = say(f"handover.{why}", name=by and by.name, owner=to.name)
    _announce(ctx, handover, Content(text=text, mentions=told))


def release(ctx: TicketContext, handover: Handover, by: Person | None) -> None:
    """With nobody releasing, its owner has gone quiet."""
    if (owner := ctx.ticket.owner) is None:
        raise NotAllowed(ctx.say.to_staff("refusal.in_the_queue", ticket=ctx.ticket.id))
    handover.owner = None
    ctx.record("release", by)
    key = "handover.released" if by else "handover.owner_quiet"
    text = ctx.say.to_staff(key, name=(by or owner).name, ticket=ctx.ticket.id)
    told = () if by and by.id == owner.id else (owner.id,)
    _announce(ctx, handover, Content(text=text, mentions=told), loud=True)


def release_from_one_who_left(ctx: TicketContext, handover: Handover, owner: Person) -> None:
    handover.owner = None
    ctx.record("release")
    text = ctx.say.to_staff("handover.owner_left", name=owner.name, ticket=ctx.ticket.id)
    _announce(ctx, handover, Content(text=text), loud=True)


async def assign_by_rule(ctx: TicketContext, handover: Handover) -> bool:
    """To the account's owner, else to those whom its route names, else by the rotation."""
    ticket, team = ctx.ticket, ctx.team
    route = route_of(ticket, team.routes)
    circles: list[tuple[Sequence[str], str]] = []
    if ticket.account and ticket.account.owner:
        circles.append(([ticket.account.owner], "account_owner"))
    if route and route.assign_to and route.channel == handover.channel:
        circles.append((route.assign_to, "in_turn"))
    if team.desk.round_robin:
        circles.append(((), "in_turn"))
    for among, why in circles:
        if person := await ctx.people.next_on_duty(handover.channel, ticket.customer, among):
            assign(ctx, handover, person, None, why)
            return True
    return False


def may_assign_by_rule(ctx: TicketContext) -> bool:
    account, route = ctx.ticket.account, route_of(ctx.ticket, ctx.team.routes)
    is_named = (account and account.owner) or (route and route.assign_to)
    return ctx.team.desk.round_robin or bool(is_named)


def _announce(
    ctx: TicketContext, handover: Handover, content: Content, *, loud: bool = False
) -> None:
    ctx.send(handover_card(ctx.ticket, handover, ctx.team, ctx.say.to_staff))
    ctx.send(Outgoing(content=content, under=handover_name(handover), loud=loud))
