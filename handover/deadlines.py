"""The deadlines for a response or a decision, counted in business time.

They are brought level with the ticket after every event, so no rule has to start or stop one.
"""

from dataclasses import dataclass
from datetime import timedelta

from handover.cards import approval_name, handover_name
from handover.messages import Content, Outgoing, Row
from handover.options import DeadlineKind
from handover.ticket import Deadline, Ticket
from handover.work import Work


@dataclass(frozen=True)
class Owed:
    kind: DeadlineKind
    card: str
    paused: bool = False


def level(work: Work) -> None:
    ticket, hours = work.ticket, work.team.hours
    owed = _owed(ticket)
    for key in [key for key in ticket.deadlines if key not in owed]:
        ended = ticket.deadlines.pop(key)
        if work.actor and work.actor.is_staff and work.actor.id != ticket.customer.id:
            seconds = round(_spent(work, ended).total_seconds())
            work.record("response", deadline=ended.kind, priority=ticket.priority, seconds=seconds)
            if not ended.breached and ended.due and ended.due < work.now:
                work.record("breach", deadline=ended.kind, priority=ticket.priority)
    for key, debt in owed.items():
        deadline = ticket.deadlines.setdefault(key, Deadline(kind=debt.kind, card=debt.card))
        deadline.card = debt.card
        if debt.paused:
            deadline.spent, deadline.running_since = _spent(work, deadline), None
            deadline.due = deadline.warn_at = None
            continue
        deadline.running_since = since = deadline.running_since or work.now
        allowed = work.team.deadlines.allowed(debt.kind, ticket.priority)
        deadline.due, deadline.warn_at = (
            hours.after(since, max(length - deadline.spent, timedelta()))
            for length in (allowed, allowed * work.team.deadlines.warn_at)
        )


def sound_alarm(work: Work, deadline: Deadline) -> None:
    """After a long stop there is only the breach, since its warning would come too late."""
    ticket, say = work.ticket, work.say.to_staff
    deadline.warned, deadline.breached = True, bool(deadline.due and deadline.due <= work.now)
    told = [ticket.owner.id] if ticket.owner else []
    if deadline.breached:
        work.record("breach", deadline=deadline.kind, priority=ticket.priority)
        told += work.team.deadlines.escalate_to
    state = "breached" if deadline.breached else "near"
    content = Content(
        mentions=tuple(told),
        text=say(
            f"deadline.{state}",
            ticket=ticket.id,
            name=ticket.customer.name,
            deadline=say(f"deadline.{deadline.kind}"),
            priority=ticket.priority,
        ),
        rows=(Row(due=deadline.due, is_overdue=deadline.breached),),
    )
    # A thread alerts only those who are in it, and nobody is in the thread of an untouched card.
    loud = deadline.breached or ticket.owner is None
    work.send(Outgoing(content=content, under=deadline.card, loud=loud))


def _owed(ticket: Ticket) -> dict[str, Owed]:
    handover = ticket.handover
    owed: dict[str, Owed] = {}
    if handover and handover.awaited_since:
        kind: DeadlineKind = "next_response" if handover.answered else "first_response"
        owed[kind] = Owed(kind, handover_name(handover))
    for proposal in ticket.open_proposals:
        if proposal.stage == "approving":
            asked = handover and handover.asked_at and handover.asked_at >= proposal.since
            changing = any(other.replaces == proposal.id for other in ticket.open_proposals)
            owed[f"{proposal.id}:{proposal.progress.version}"] = Owed(
                "approval", approval_name(proposal), paused=bool(asked or changing)
            )
    return owed


def _spent(work: Work, deadline: Deadline) -> timedelta:
    since = deadline.running_since
    return deadline.spent + (work.team.hours.between(since, work.now) if since else timedelta())
