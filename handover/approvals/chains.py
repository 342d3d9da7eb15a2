"""Asks the approvers whom an action has named, one after another, each in a direct message.

Whoever cannot decide is passed over for their deputy, or else staff decide at the end.
"""

import json
from datetime import timedelta

from baton.actions import MANAGER, Approver
from baton.errors import Unavailable
from baton.people import Person
from handover.approvals import audit
from handover.context.ticket_context import TicketContext
from handover.model.messages import Content, Outgoing
from handover.model.ticket import Asking, Proposal
from handover.rules.approvers import deciders, needs_two
from handover.views.approver_cards import approver_cards
from handover.views.cards import approval_name

# If the platform cannot look an approver up, the pause before the next try is between these.
SOON, LATER = timedelta(seconds=1), timedelta(minutes=1)


def begin(ctx: TicketContext, proposal: Proposal) -> None:
    """Whenever a proposal is put up for approval. A change of facts starts its chain again."""
    for link in proposal.chain:
        link.outcome = "passed_over"
    for card in approver_cards(ctx.ticket, proposal, ctx.say.to_staff):
        ctx.send(card)
    assessment, rules = proposal.assessment, ctx.team.approvals
    proposal.chain = [Asking(wanted=approver) for approver in assessment.ruling.approver]
    proposal.chain_version = proposal.progress.version
    is_large = deciders(assessment, rules) or needs_two(assessment, None, rules)
    proposal.staff_too = "policy" if is_large or assessment.ruling.decision == "escalate" else None


async def advance(ctx: TicketContext, proposal: Proposal, gone: str | None = None) -> None:
    """Go on to someone who can be waited for. `gone` is the id of one who has just left."""
    if proposal.asking is None:
        return
    while link := proposal.asking:
        link.since = link.since or ctx.now
        if why := await _try(ctx, proposal, link, gone):
            _pass_over(ctx, proposal, link, why)
        elif link.outcome is None:
            return
    tell_staff_of_their_turn(ctx, proposal)


def approve(ctx: TicketContext, proposal: Proposal, link: Asking, person: Person) -> None:
    link.outcome = "approved"
    text = ctx.say.to_staff("chain.approved", name=person.name)
    audit.record_interim(ctx, proposal, person, text, "chain_approval")
    if proposal.asking is None:
        tell_staff_of_their_turn(ctx, proposal)


def tell_staff_of_their_turn(ctx: TicketContext, proposal: Proposal) -> None:
    """In the card's thread, since a change to the card itself alerts nobody."""
    if proposal.staff_too:
        circle = deciders(proposal.assessment, ctx.team.approvals)
        text = ctx.say.to_staff("chain.staffs_turn", ticket=ctx.ticket.id, request=proposal.label)
        content = Content(text=text, mentions=circle.first if circle else ())
        ctx.send(Outgoing(content=content, under=approval_name(proposal), loud=True))


async def _try(ctx: TicketContext, proposal: Proposal, link: Asking, gone: str | None) -> str:
    """Ask, remind or go on waiting. Gives the reason if they have to be passed over."""
    hours, allowed = ctx.team.hours, timedelta(hours=ctx.team.approvals.approver_hours)
    halfway, end = (hours.after(link.since or ctx.now, span) for span in (allowed / 2, allowed))
    is_due = link.check_at is None or link.check_at <= ctx.now
    if link.person and link.person.id == gone:
        return "gone"
    # An answer that came in time may be waiting behind a timer.
    if not is_due or (link.person and await ctx.ahead.has_more_than_ticks()):
        return ""
    if end <= ctx.now and (link.reminded or link.person is None):
        return "silent" if link.person else "unknown"
    try:
        if link.person is None:
            link.check_at = halfway
            return await _ask(ctx, proposal, link)
        if (await ctx.people.person(link.person.id)).has_left:
            return "gone"
    except Unavailable:
        link.check_at = ctx.now + min(max(ctx.now - (link.since or ctx.now), SOON), LATER)
        return ""
    if not link.reminded:
        text = ctx.say.to_staff("approver.reminder", ticket=ctx.ticket.id, request=proposal.label)
        ctx.send(Outgoing(content=Content(text=text), to=link.place, approver=link.person.id))
    # After a long stop they still get some time from the reminder.
    link.reminded, link.check_at = True, max(end, hours.after(ctx.now, allowed / 4))
    return ""


async def _ask(ctx: TicketContext, proposal: Proposal, link: Asking) -> str:
    person, is_their_choice = await _find(ctx, proposal, link.wanted.who)
    if person is None or person.is_bot:
        return "unknown"
    if person.has_left:
        return "gone"
    if any(person.is_same(own) for own in (proposal.customer, proposal.started_by) if own):
        return "own"
    if ctx.actor and ctx.actor.id == person.id and person.id in (p.id for p in proposal.approvers):
        proposal.chain = [each for each in proposal.chain if each is not link]
        link.outcome = "approved"  # just now, in their other role
        return ""
    if (place := await ctx.people.directory.direct_chat(person.id)) is None:
        return "unreachable"
    link.person, link.place = person, place
    proposal.staff_too = "chosen" if is_their_choice else proposal.staff_too
    return ""


async def _find(ctx: TicketContext, proposal: Proposal, name: str) -> tuple[Person | None, bool]:
    """Who it is, and whether the requester could have chosen them."""
    people, requester, managers = ctx.people, proposal.customer, ctx.team.approvals.managers
    if name != MANAGER:
        typed = json.dumps(proposal.assessment.params, ensure_ascii=False)
        return await people.named(name, requester), name.lower() in typed.lower()
    address = "" if requester.linked else (requester.email or "").lower()
    if listed := managers.get(address) or managers.get(requester.id.rpartition(":")[2]):
        return await people.named(listed, requester), False
    if manager := await people.directory.manager_of(requester.id):
        return await people.person(manager.id), manager.is_self_declared
    return None, False


def _pass_over(ctx: TicketContext, proposal: Proposal, link: Asking, why: str) -> None:
    say = ctx.say.to_staff
    link.outcome, link.why = "passed_over", say(f"chain.why_{why}")
    if deputy := link.wanted.deputy:
        position = next(n for n, each in enumerate(proposal.chain) if each is link)
        proposal.chain.insert(position + 1, Asking(wanted=Approver(who=deputy)))
    else:
        proposal.staff_too = "chosen" if proposal.staff_too == "chosen" else "unanswered"
    name = link.person.name if link.person else link.wanted.who
    audit.record_interim(
        ctx, proposal, None, say("chain.passed_over", name=name, why=link.why), "passed_over"
    )
