"""A message that its author has edited or deleted."""

from dataclasses import dataclass

from baton.people import Person
from baton.wording import clip
from graph.conversation.graph import ConversationGraph
from graph.understanding import Slots
from handover.approvals.notifier import show_approval_card
from handover.context.ticket_context import TicketContext
from handover.conversation.memory import start_afresh
from handover.handlers.edited_requests import EditedRequests
from handover.model.events import MessageDeleted, MessageEdited
from handover.model.messages import MESSAGE_LENGTH, Content, Outgoing
from handover.model.timeline import TimelineEntry, with_notes
from handover.rules.requests import as_they_stand
from handover.staff import saving
from handover.staff.relay import copy_to_card, quoted
from handover.staff.takeover import Takeover
from handover.storage.store import TicketStore, rewriting
from handover.views.cards import live_card


@dataclass(frozen=True)
class RevisionHandler:
    store: TicketStore
    graph: ConversationGraph
    takeover: Takeover
    requests: EditedRequests

    async def edited(self, ctx: TicketContext, edit: MessageEdited) -> None:
        """Both texts are kept: what was asked for must not change behind an approver's back."""
        timeline = await self.store.timeline(ctx.ticket)
        versions = [e for e in timeline if e.message == edit.message and e.by_id == edit.by]
        if not versions or versions[-1].details.get("deleted"):
            return
        if versions[-1].text == edit.text and edit.id not in ctx.ticket.withdrawn_ahead:
            return
        first = versions[0]
        author = Person(id=first.by_id, name=first.by)
        entry = ctx.record(first.kind, author, edit.text, edit.message, edited=True)
        if first.kind != "note":
            copy_to_card(ctx, [entry])
            saving.revise(ctx, edit.message, [*timeline, entry])
        if first.kind == "customer":
            texts = as_they_stand([*timeline, entry], edit.by)
            await self.requests.hold_and_ask_again(ctx, edit, versions[-1].text, texts)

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
        if gone:
            ctx.changes.writes += rewriting(ctx.ticket.id, timeline)
            self._take_out_of_copies(ctx, deletion.message, timeline)
        if not gone or gone[0].kind == "note":
            return
        self._take_out_of_ticket(ctx, deletion.message, words, gone[0].by_id)
        saving.revise(ctx, deletion.message, timeline)
        ctx.send(Outgoing(content=Content(), source=deletion.message, retracts=True))
        await start_afresh(ctx, self.graph, timeline)
        if card := live_card(ctx.ticket):
            ctx.note(card, ctx.say("handover.deleted", name=gone[0].by))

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

    def _take_out_of_copies(
        self, ctx: TicketContext, message: str, timeline: list[TimelineEntry]
    ) -> None:
        latest = {entry.message: entry for entry in with_notes(timeline)}
        for name, held in ctx.ticket.copies.items():
            if message in held:
                lines = [latest[id] for id in dict.fromkeys(held) if id in latest]
                fitting = (
                    e.model_copy(update={"text": clip(e.text, MESSAGE_LENGTH)}) for e in lines
                )
                content = quoted(fitting, ctx.say)
                ctx.send(Outgoing(content=content, name=name, replace_only=True))
