"""Shows staff a customer's other tickets, merges two, and splits one."""

from dataclasses import dataclass

from baton.people import Person
from baton.wording import clip
from graph.understanding import read_courtesy
from handover.context.ticket_context import TicketContext
from handover.model.events import ButtonClicked, MessageReceived, TicketMerged, TicketSplit
from handover.model.messages import Content, Outgoing, Row
from handover.model.refusal import NotAllowed
from handover.model.ticket import Follower, Handover, Ticket
from handover.model.timeline import with_notes
from handover.rules.form_input import read_ticket
from handover.rules.permissions import check_colleague
from handover.staff import relay
from handover.staff.takeover import TRANSCRIPT_ENTRIES, Takeover
from handover.storage import indexes
from handover.storage.issues import unwatching
from handover.storage.store import TicketStore
from handover.views.cards import QUOTED, can_be_split, handover_name, live_card, standing
from handover.views.status import status_line

LISTED = 10
FOLLOWERS_KEPT = 50


@dataclass(frozen=True)
class RelatedTickets:
    takeover: Takeover
    store: TicketStore

    async def show(self, ctx: TicketContext, person: Person) -> None:
        ticket, say = ctx.ticket, ctx.say.to_staff
        check_colleague(ticket, person, say)
        if (card := live_card(ticket)) is None:
            raise NotAllowed(say("refusal.old_button"))
        held_in = indexes.of_person(ticket.customer)
        held_in += [indexes.of_account(ticket.account)] if ticket.account else []
        rows = [
            Row(
                heading=f"{other.id} · {other.customer.name}",
                text=f"{clip(other.subject, 120)}\n{status_line(other, say)}".strip(),
                note=standing(other),
                place=None if other.direct else other.place,
                link=say("label.conversation"),
            )
            for other in await self.store.indexed(held_in, 2 * LISTED)
            if other.id != ticket.id and other.confidential_to in (None, ticket.confidential_to)
        ][:LISTED]
        name = ticket.account.name if ticket.account else ticket.customer.name
        text = say("related.list" if rows else "related.none", name=name)
        ctx.send(Outgoing(content=Content(text=text, rows=tuple(rows)), under=card))

    async def merge(
        self, ctx: TicketContext, handover: Handover, click: ButtonClicked, by: Person
    ) -> None:
        """This ticket ends, and the one that they named takes its transcript."""
        ticket, say = ctx.ticket, ctx.say.to_staff
        named = read_ticket(click, say)
        into = await self.store.get(named)
        if into is None or into.archived or not into.is_open_to(by):
            raise NotAllowed(say("queue.not_found", ticket=named))
        if why := _why_not_merged(ticket, into):
            raise NotAllowed(say(f"related.{why}", ticket=ticket.id, into=into.id))
        ctx.note(handover_name(handover), say("related.merged_into", name=by.name, into=into.id))
        await self.takeover.close(ctx, "merge", by)
        ticket.resolved_at, ticket.merged_into = ctx.now, into.id
        ticket.asked, ticket.parked, ticket.unserved, ticket.forms = {}, [], {}, {}
        ctx.record("merged", by, into.id)
        told = ctx.say("merged.told", name=by.name, ticket=ticket.id, into=into.id)
        ctx.notify(Content(text=told, conversation=None if into.direct else into.place))
        links, ticket.issues = tuple(ticket.issues.values()), {}
        ctx.changes.writes += [unwatching(ticket, link.issue) for link in links]
        merged = TicketMerged(id=f"{click.id}:merged", source=ticket.id, issues=links)
        ctx.dispatch(into.conversation, merged)

    async def pass_on(self, ctx: TicketContext, person: Person, message: MessageReceived) -> bool:
        """A message in a merged ticket's thread goes to staff, while they have the other one."""
        into = await self.store.get(ctx.ticket.merged_into or "")
        if not (into and into.handover and into.confidential_to == ctx.ticket.confidential_to):
            return False
        relay.take_in(ctx, "customer", person, message)
        if message.files or not read_courtesy(message.text):
            more = TicketMerged(id=f"{message.id}:merged", source=ctx.ticket.id, message=message.id)
            ctx.dispatch(into.conversation, more)
        return True

    async def take_in(self, ctx: TicketContext, merge: TicketMerged) -> None:
        ticket, say = ctx.ticket, ctx.say.to_staff
        if (source := await self.store.get(merge.source)) is None:
            return  # its customer has been forgotten meanwhile
        ticket.raise_priority(source.priority)
        ticket.issues = {link.issue.id: link for link in merge.issues} | ticket.issues
        handover = await self.takeover.hand_over(ctx, "merged")
        lines = with_notes(await self.store.timeline(source, TRANSCRIPT_ENTRIES))
        own = Follower(ticket=source.id, place=source.place, language=source.language)
        followers = dict.fromkeys([*ticket.followers, *source.followers, own])
        ticket.followers = [*followers][-FOLLOWERS_KEPT:]
        key = "related.written_there" if merge.message else "related.merged_here"
        text = say(key, ticket=source.id, name=source.customer.name)
        ctx.record("related", text=text)
        ctx.note(handover_name(handover), text)
        relay.copy_to_card(ctx, (line for line in lines if merge.message in (None, line.message)))
        ticket.files += [kept for kept in source.files if kept.message == merge.message]

    async def split(
        self, ctx: TicketContext, handover: Handover, click: ButtonClicked, by: Person
    ) -> None:
        ticket, say = ctx.ticket, ctx.say.to_staff
        if not can_be_split(ticket) or ctx.team.desk.shadow:
            raise NotAllowed(say("refusal.old_button"))
        number = await self.store.next_number()
        text = say("related.split_off", name=by.name, ticket=number)
        ctx.record("related", text=text)
        ctx.note(handover_name(handover), text)
        split = TicketSplit(
            id=f"{click.id}:split", by=by.id, source=ticket.id, subject=click.typed, ticket=number
        )
        ctx.dispatch(ctx.action_id, split)

    async def begin(self, ctx: TicketContext, split: TicketSplit) -> None:
        """The first event of a ticket that was split off."""
        ticket, by = ctx.ticket, await ctx.people.person(split.by)
        ticket.request, ticket.had_request = clip(split.subject, QUOTED), True
        text = ctx.say(
            "merged.split",
            name=by.name,
            ticket=ticket.id,
            customer=ticket.customer.name,
            subject=split.subject,
        )
        is_new_thread = not (ticket.direct or ticket.place.thread)
        ctx.to_customer(Outgoing(content=Content(text=text), opens_thread=is_new_thread))
        handover = await self.takeover.hand_over(ctx, "split")
        text = ctx.say.to_staff("related.split_from", name=by.name, ticket=split.source)
        ctx.record("related", text=text)
        ctx.note(handover_name(handover), text)


def _why_not_merged(ticket: Ticket, into: Ticket) -> str | None:
    if into.id == ticket.id:
        return "itself"
    if into.status == "resolved":
        return "resolved"
    if into.confidential_to != ticket.confidential_to:
        return "other_readers"
    if ticket.open_proposals or ticket.filing or ticket.set_aside:
        return "undecided"
    # Its customer has to be able to read where the answer will be given.
    is_beside = not (ticket.direct or into.direct) and ticket.place.channel == into.place.channel
    return None if is_beside or ticket.customer.is_same(into.customer) else "out_of_sight"
