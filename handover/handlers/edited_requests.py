"""A customer edits a message that asked for something. The old words must not be acted on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from baton.people import Person
from baton.wording import clip
from graph.dialogue.values import Draft
from graph.understanding import Interpreter, read_answer
from handover.approvals.proposals import Proposals
from handover.context.ticket_context import TicketContext
from handover.conversation.shadow import ShadowMode
from handover.conversation.turns import TurnRunner
from handover.model.events import MessageEdited
from handover.model.messages import Content
from handover.model.ticket import DETAIL, ONE_REQUEST, STILL_THE_BOTS, ParkedRequest, Proposal
from handover.rules.requests import SENT
from handover.rules.withdrawals import STOPPABLE
from handover.views.cards import QUOTED, approval_name


@dataclass(frozen=True)
class EditedRequests:
    proposals: Proposals
    turns: TurnRunner
    shadow: ShadowMode
    interpreter: Interpreter

    async def hold_and_ask_again(
        self, ctx: TicketContext, edit: MessageEdited, before: str, texts: Mapping[str, str]
    ) -> None:
        """`texts` are its author's messages as they now stand, and `before` is what it said."""
        ticket = ctx.ticket
        asked = [p for p in ticket.proposals.values() if _came_from(p, edit, before)]
        was_stopped = edit.id in ticket.withdrawn_ahead  # while this edit was still queued
        held = [p for p in asked if p.stage in STOPPABLE or (was_stopped and p.stage == "replaced")]
        parked = [each for each in ticket.parked if edit.message in each.messages]
        for proposal in asked:
            if proposal in held:
                await self._stop(ctx, proposal)
            elif proposal.stage in SENT and self._changes_a_value(before, edit.text):
                await self._too_late(ctx, proposal)
        ticket.parked = [each for each in ticket.parked if each not in parked]

        stopped: list[Proposal | ParkedRequest] = [*held, *parked]
        messages = {edit.message}.union(*(each.messages for each in stopped))
        is_in_hand = ticket.asked.get(edit.by) == DETAIL or (
            ticket.handover is not None and bool(ticket.handover.draft_request)
        )
        if is_in_hand and edit.message in ticket.request_messages:
            messages.update(ticket.request_messages)
        elif not stopped:
            return
        ticket.place = next((each.place for each in stopped if each.place), ticket.place)
        words = {id: text for id, text in texts.items() if id in messages}
        await self._ask_again(ctx, await ctx.people.person(edit.by), held, words)

    async def _stop(self, ctx: TicketContext, proposal: Proposal) -> None:
        if proposal.stage == "confirming":
            await self.proposals.decide(ctx, proposal, "lapse", proposal.customer)
        elif proposal.stage in STOPPABLE:
            await self.proposals.decide(ctx, proposal, "replace", proposal.customer)
        if proposal.on_card:
            note = ctx.say("approval.edited", name=proposal.customer.name)
            ctx.note(approval_name(proposal), note)

    async def _too_late(self, ctx: TicketContext, proposal: Proposal) -> None:
        await self.proposals.withdraw(ctx, proposal)
        if proposal.on_card:
            note = ctx.say("approval.edited_too_late", name=proposal.customer.name)
            ctx.note(approval_name(proposal), note)

    async def _ask_again(
        self, ctx: TicketContext, customer: Person, held: list[Proposal], words: Mapping[str, str]
    ) -> None:
        say, handover = ctx.say, ctx.ticket.handover
        text = "\n".join(line for line in words.values() if not read_answer(line))
        requests = (p.asked_for or say("outcome.your_request") for p in held)
        notice = say.together([say("outcome.edited", request=request) for request in requests])
        ctx.actor = customer
        ctx.note_activity()
        if not words:  # they have gone to a confidential ticket
            if notice:
                ctx.notify(Content(text=notice))
        elif ctx.team.desk.shadow:
            await self.shadow.draft(ctx, customer, text, messages=tuple(words))
        elif handover and (
            handover.was_held or handover.reason not in (*STILL_THE_BOTS, *ONE_REQUEST)
        ):
            handover.expect_reply(ctx.now)
            ctx.notify(Content(text=say.together([notice, say("outcome.edited_for_staff")])))
        else:
            text = clip(text, ctx.team.desk.longest(text))
            result = await self.turns.run(ctx, customer, text, None)
            if notice and result.hand_over:
                ctx.notify(Content(text=notice))
            elif notice:
                result = replace(result, draft=Draft(text=notice).followed_by(result.draft))
            await self.turns.act_on(ctx, customer, text, result, tuple(words))

    def _changes_a_value(self, before: str, after: str) -> bool:
        read_slots = self.interpreter.read_slots
        return read_slots(before) != read_slots(after)


def _came_from(proposal: Proposal, edit: MessageEdited, before: str) -> bool:
    if proposal.messages:
        return edit.message in proposal.messages
    # An older stored proposal has no message ids, only its quotation.
    return proposal.customer.id == edit.by and clip(before, QUOTED) in proposal.said
