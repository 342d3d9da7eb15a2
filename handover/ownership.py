"""Who on the team has a handed-over conversation. The bot stays silent through every change."""

from typing import Literal

from baton.people import Person
from handover.cards import handover_card, handover_name
from handover.messages import Content, Outgoing
from handover.refusal import NotAllowed
from handover.ticket import Act, Handover
from handover.work import Work


def give(work: Work, handover: Handover, to: Person, verb: Literal["take_over", "assign"]) -> None:
    handover.owner = Act(verb=verb, by=to, at=work.now)
    handover.attended_at, handover.was_held = work.now, True
    work.ticket.parked = []


def assign(work: Work, handover: Handover, to: Person, by: Person | None) -> None:
    """With nobody assigning, it is their turn in the rotation."""
    ticket, say = work.ticket, work.say.to_staff
    if ticket.owner and ticket.owner.id == to.id:
        raise NotAllowed(say("refusal.already_taken", name=to.name, ticket=ticket.id))
    told = (to.id, *([ticket.owner.id] if ticket.owner else []))
    give(work, handover, to, "assign")
    work.record("assign", by, to.name, to=to.id)
    text = say(f"handover.{'assigned' if by else 'in_turn'}", name=by and by.name, owner=to.name)
    _announce(work, handover, Content(text=text, mentions=told))


def release(work: Work, handover: Handover, by: Person | None) -> None:
    """With nobody releasing, its owner has gone quiet."""
    if (owner := work.ticket.owner) is None:
        raise NotAllowed(work.say.to_staff("refusal.in_the_queue", ticket=work.ticket.id))
    handover.owner = None
    work.record("release", by)
    key = "handover.released" if by else "handover.owner_quiet"
    text = work.say.to_staff(key, name=(by or owner).name, ticket=work.ticket.id)
    told = () if by and by.id == owner.id else (owner.id,)
    _announce(work, handover, Content(text=text, mentions=told), loud=True)


def _announce(work: Work, handover: Handover, content: Content, *, loud: bool = False) -> None:
    work.send(handover_card(work.ticket, handover, work.team, work.say.to_staff))
    work.send(Outgoing(content=content, under=handover_name(handover), loud=loud))
