"""A message that its author has edited or deleted."""

from collections.abc import Iterable
from dataclasses import dataclass

from baton.people import Person
from graph.conversation.graph import ConversationGraph
from graph.understanding import Interpreter, Slots
from handover.approvals.notifier import show_approval_card
from handover.context.ticket_context import TicketContext
from handover.conversation.memory import start_afresh
from handover.handlers.edited_requests import EditedRequests
from handover.model.events import (
    MergedMessageRevised,
    MessageDeleted,
    MessageEdited,
    MessageReceived,
)
from handover.rules.requests import as_they_stand
from handover.staff import confidential, relay, saving
from handover.staff.takeover import Takeover
from handover.storage.store import TicketStore, rewriting


@dataclass(frozen=True)
class RevisionHandler:
    store: TicketStore
    graph: ConversationGraph
    takeover: Takeover
    requests: EditedRequests
    interpreter: Interpreter

    async def edited(self, ctx: TicketContext, edit: MessageEdited) -> None:
        """Both texts are kept: what was asked for must not change behind an approver's back."""
        timeline = await self.store.timeline(ctx.ticket)
        versions = [e for e in timeline if e.message == edit.message and e.by_id == edit.by]
        if not versions or versions[-1].details.get("deleted"):
            return
        if versions[-1].text == edit.text and edit.id not in ctx.ticket.withdrawn_ahead:
            return
        first, before = versions[0], versions[-1].text
        if first.kind == "customer" and (topic := await self._topic_added(ctx, before, edit.text)):
            await self._move_to_own_ticket(ctx, edit, before, topic)
            return
        author = Person(id=first.by_id, name=first.by)
        entry = ctx.record(first.kind, author, edit.text, edit.message, edited=True)
        if first.kind != "note":
            relay.copy_to_card(ctx, [entry])
            await self._tell_merged_into(ctx, edit.message, [ctx.ticket.merged_into])
            saving.revise(ctx, edit.message, [*timeline, entry])
        if first.kind == "customer":
            texts = as_they_stand([*timeline, entry], edit.by)
            await self.requests.hold_and_ask_again(ctx, edit, before, texts)

    async def deleted(self, ctx: TicketContext, deletion: MessageDeleted) -> None:
        if deletion.message in ctx.ticket.moved:  # they were told that it is kept in private
            return
        timeline, mark = await self.store.timeline(ctx.ticket), ctx.say("label.deleted")
        gone = [e for e in timeline if e.message == deletion.message and e.by_id and e.text != mark]
        words = "\n".join(entry.text for entry in gone)
        for index, entry in enumerate(timeline):
            # A correction may quote part of a message, without knowing which.
            quoted_there = entry.kind == "corrected" and entry.text.removesuffix("…")
            if entry in gone or (quoted_there and quoted_there in words):
                details = entry.details | {"deleted": True}
                timeline[index] = entry.model_copy(update={"text": mark, "details": details})
        if not gone:
            return
        ctx.changes.writes += rewriting(ctx.ticket.id, timeline)
        relay.take_back(ctx, gone[0], timeline)
        # The copies stay under those tickets' cards even if this one has been reopened since.
        merges = (entry.text for entry in timeline if entry.kind == "merged")
        await self._tell_merged_into(ctx, deletion.message, merges)
        if gone[0].kind == "note":
            return
        self._take_out_of_ticket(ctx, deletion.message, words, gone[0].by_id)
        saving.revise(ctx, deletion.message, timeline)
        await start_afresh(ctx, self.graph, timeline)

    async def follow_merged(self, ctx: TicketContext, revised: MergedMessageRevised) -> None:
        if (source := await self.store.get(revised.source)) is None:
            return
        timeline = await self.store.timeline(source)
        versions = (e for e in reversed(timeline) if e.message == revised.message and e.by_id)
        if (latest := next(versions, None)) is None:
            return
        if latest.details.get("deleted"):
            relay.take_back(ctx, latest, timeline)
        elif source.confidential_to in (None, ctx.ticket.confidential_to):
            relay.copy_to_card(ctx, [latest])

    async def _tell_merged_into(
        self, ctx: TicketContext, message: str, tickets: Iterable[str | None]
    ) -> None:
        for id in dict.fromkeys(filter(None, tickets)):
            if (into := await self.store.get(id)) and not into.archived:
                revised = MergedMessageRevised(
                    id=f"{ctx.event_id}:{id}", source=ctx.ticket.id, message=message
                )
                ctx.dispatch(into.conversation, revised)

    async def _topic_added(self, ctx: TicketContext, before: str, after: str) -> str | None:
        topic = await confidential.topic_of(ctx, self.interpreter, after)
        is_new = topic and topic != await confidential.topic_of(ctx, self.interpreter, before)
        return topic if is_new else None

    async def _move_to_own_ticket(
        self, ctx: TicketContext, edit: MessageEdited, before: str, topic: str
    ) -> None:
        """Other staff may read this ticket, so here the message counts as deleted."""
        ticket = ctx.ticket
        message = MessageReceived(
            id=edit.message,
            by=edit.by,
            place=ticket.place,
            text=edit.text,
            sent_at=ctx.now,
            direct=ticket.direct,
            channel=ticket.support_channel,
            topic=topic,
        )
        ctx.dispatch(ctx.action_id, message)
        await self.requests.hold_and_ask_again(ctx, edit, before, {})
        await self.deleted(ctx, MessageDeleted(id=edit.id, message=edit.message))

    def _take_out_of_ticket(
        self, ctx: TicketContext, message: str, deleted: str, author: str
    ) -> None:
        ticket, mark = ctx.ticket, ctx.say("label.deleted")

        def without(quote: str) -> str:
            lines = (line.strip() for line in quote.splitlines() if line.strip())
            kept = [mark if line.removesuffix("…") in deleted else line for line in lines]
            return "\n".join(dict.fromkeys(kept)) if mark in kept else quote

        if without(ticket.request) != ticket.request:
            ticket.request, ticket.request_id = "", None
        if not ticket.request:  # with only an answer deleted, the request still goes to staff
            ticket.unserved.pop(author, None)
        ticket.details = {}
        if "@" in deleted:
            ticket.addressed = []
        if (read := ticket.understanding) and not ticket.request:
            ticket.understanding = read.model_copy(update={"slots": Slots()})
        ticket.parked = [parked for parked in ticket.parked if without(parked.text) == parked.text]
        ticket.set_aside = [event for event in ticket.set_aside if event.id != message]
        ticket.files = [kept for kept in ticket.files if kept.message != message]
        for proposal in ticket.proposals.values():
            if (said := without(proposal.said)) != proposal.said:
                proposal.said = said
                show_approval_card(ctx, proposal)
        if handover := ticket.handover:
            handover.said, handover.summary = without(handover.said), None
            self.takeover.show_card(ctx)
