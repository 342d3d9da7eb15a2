"""A ticket on a confidential topic: only one channel's members read it, and it is held in private.

A ticket that other staff or customers already share is left to them, and the confidential message
begins a ticket of its own.
"""

from collections.abc import Iterable, Iterator, Sequence

from baton.people import Person, is_a_post
from graph.conversation.graph import TurnResult
from graph.understanding import CONFIDENT, Interpreter, Understanding
from handover.approvals.notifier import show_approval_card
from handover.context.ticket_context import TicketContext
from handover.model.events import MessageReceived
from handover.model.messages import Content, Outgoing
from handover.model.ticket import Ticket
from handover.rules.requests import Line
from handover.staff.takeover import Takeover
from handover.storage import webhooks
from handover.views.cards import approval_name, can_be_split, handover_numbered

MOVED_KEPT = 20
PLAINLY_FITS = 0.1  # the margin of a near miss that counts as meant


class NeedsOwnTicket(Exception):
    """Nothing that the message has changed so far may be committed."""

    def __init__(self, topic: str) -> None:
        self.topic = topic


def topic_in(ctx: TicketContext, result: TurnResult) -> str | None:
    """Even the bot's best guess counts, since asking about it would say it aloud."""
    parts = (*result.parts, *result.draft.later)
    named = [*(request.intent for request in result.open_requests), *result.draft.meanings[:1]]
    return topic_among(ctx, (part.understanding for part in parts), named)


async def topic_of(ctx: TicketContext, interpreter: Interpreter, text: str) -> str | None:
    """For words that the graph does not read."""
    if not (ctx.team.confidential and text):
        return None
    text = text[: ctx.team.desk.message_characters]
    pieces = dict.fromkeys([text, *await interpreter.split(text)])
    return topic_among(ctx, [await interpreter.understand(piece) for piece in pieces])


def topic_among(
    ctx: TicketContext, reads: Iterable[Understanding], named: Iterable[str] = ()
) -> str | None:
    """A confidential topic whose readers are not yet this ticket's."""
    topics, own = ctx.team.confidential, ctx.ticket.confidential_to
    intents = [*(intent for read in reads for intent in _meant(read)), *named]
    return next((intent for intent in intents if topics.get(intent, own) != own), None)


def _meant(read: Understanding) -> Iterator[str]:
    """What sounds urgent is read as an incident, even where it plainly fits a topic too."""
    if read.confidence >= CONFIDENT:
        yield read.intent
    yield from (name for name, margin in read.near_misses.items() if margin >= PLAINLY_FITS)


def is_shared_already(ticket: Ticket, author: Person) -> bool:
    has_company = ticket.others or author.id != ticket.customer.id
    has_a_past = ticket.handovers or ticket.proposals or ticket.resolved_at
    return bool(has_company or has_a_past or ticket.confidential_to) and can_be_split(ticket)


def move_out(
    ctx: TicketContext, author: Person, topic: str, text: str = "", messages: Sequence[str] = ()
) -> list[str]:
    """Gives someone whose ticket this is not a confidential one. Returns the messages that moved.

    Whatever they wrote that still waits may be about the same matter, so it goes too.
    """
    ticket = ctx.ticket
    waiting = [
        parked
        for parked in ticket.parked
        if parked.customer.id == author.id
        and parked.messages != [*messages]
        and not Line(None, parked.text, parked.understanding).request
    ]
    ticket.parked = [parked for parked in ticket.parked if parked not in waiting]
    moved = [*messages, *(id for parked in waiting for id in parked.messages)]
    if said := "\n".join(filter(None, [text, *(parked.text for parked in waiting)])):
        _begin_own_ticket(ctx, author, said, moved, topic)
    return moved


def _begin_own_ticket(
    ctx: TicketContext, author: Person, text: str, messages: Sequence[str], topic: str | None
) -> None:
    message = MessageReceived(
        id=messages[0] if messages else ctx.event_id,
        by=author.id,
        place=ctx.ticket.place,
        text=text,
        sent_at=ctx.now,
        channel=ctx.ticket.support_channel,
        to_bot=True,
        topic=topic,
    )
    ctx.dispatch(f"{ctx.action_id}-{len(ctx.changes.elsewhere)}", message)


async def seal(ctx: TicketContext, topic: str, takeover: Takeover) -> None:
    ticket = ctx.ticket
    ticket.confidential_to, ticket.had_topic = ctx.team.confidential[topic], True
    ticket.others, ticket.followers = [], []
    ctx.record("confidential")
    ctx.changes.writes += webhooks.discarding(ticket.id)
    ticket.similar_issues = []
    _part_from_others(ctx, topic)
    _blank_cards(ctx)
    if not ticket.direct:
        await _move_to_direct_chat(ctx, takeover)
    for proposal in ticket.proposals.values():
        proposal.channel = ticket.confidential_to
        proposal.on_card &= proposal.is_open
        show_approval_card(ctx, proposal)
    if handover := ticket.handover:
        if ticket.owner and not ticket.is_open_to(await ctx.people.person(ticket.owner.id)):
            handover.owner = None
        await takeover.post_anew(ctx, handover)


def keep_private(ctx: TicketContext) -> None:
    """The last check of all that an event sends."""
    ticket = ctx.ticket

    def private(outgoing: Outgoing) -> Outgoing:
        if outgoing.replace_only or outgoing.retracts or outgoing.approver:
            return outgoing
        if outgoing.to is None:
            own = {"channel": ticket.confidential_to, "is_confidential": True}
            return outgoing.model_copy(update=own)
        if ticket.direct or outgoing.only_for:
            return outgoing
        for_them = {"only_for": ticket.customer.id, "secret": True, "file": None}
        return outgoing.model_copy(update=for_them)

    if ticket.confidential_to:
        sent = map(private, ctx.changes.outgoing)
        ctx.changes.outgoing = [each for each in sent if not is_a_post(each.only_for or "")]


def _part_from_others(ctx: TicketContext, topic: str) -> None:
    """Only a plain look-up or change of theirs begins an ordinary ticket."""
    ticket = ctx.ticket
    for parked in [each for each in ticket.parked if each.customer.id != ticket.customer.id]:
        move_out(ctx, parked.customer, topic)
        if parked in ticket.parked:
            ticket.parked.remove(parked)
            _begin_own_ticket(ctx, parked.customer, parked.text, parked.messages, None)


def _blank_cards(ctx: TicketContext) -> None:
    """Those that other staff can see, with the transcript under them."""
    ticket, changes = ctx.ticket, ctx.changes
    changes.outgoing = [outgoing for outgoing in changes.outgoing if outgoing.to]
    names = [
        *map(handover_numbered, range(1, ticket.handovers + 1)),
        *(approval_name(proposal) for proposal in ticket.proposals.values() if proposal.on_card),
    ]
    for name in (*names, *ticket.copies):
        key = "confidential.card_moved" if name in names else "confidential.copy_moved"
        blank = Content(text=ctx.say.to_staff(key, ticket=ticket.id))
        ctx.send(Outgoing(content=blank, name=name, replace_only=True))
    ticket.copies = {}


async def _move_to_direct_chat(ctx: TicketContext, takeover: Takeover) -> None:
    ticket = ctx.ticket
    if (chat := await ctx.people.directory.direct_chat(ticket.customer.id)) is None:
        ticket.details[ctx.say.to_staff("label.confidential")] = ctx.say("confidential.no_chat")
        return
    ctx.reply(Content(text=ctx.say("confidential.moved")))
    timeline = [*await takeover.store.timeline(ticket), *ctx.changes.entries]
    written = (entry.message for entry in timeline if entry.kind == "customer" and entry.message)
    ticket.moved = [*written][-MOVED_KEPT:]
    ticket.place, ticket.direct, ticket.threaded = chat, True, False
    for proposal in ticket.open_proposals:
        if proposal.customer.id == ticket.customer.id:
            proposal.place = chat
    for parked in ticket.parked:
        parked.place = chat
    ctx.changes.aliases.append(chat)
    ctx.reply(Content(text=ctx.say("confidential.continued")))
