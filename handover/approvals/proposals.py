"""Starts an action from a turn's proposal, and resumes it with each decision."""

from collections.abc import Mapping
from dataclasses import dataclass

from baton.actions import Assessment
from baton.money import Money
from baton.people import Person
from baton.wording import clip
from graph.action.graph import ActionGraph, ActionRun
from graph.action.state import ENDINGS, ActionContext, Progress, Resume, Stage, Verb
from graph.dialogue.values import Proposed
from handover.approvals import audit, chains, notifier
from handover.context.ticket_context import TicketContext
from handover.model.events import MessageEdited, MessageReceived
from handover.model.messages import Content
from handover.model.ticket import Act, Proposal
from handover.model.verbs import ButtonVerb
from handover.rules.requests import SENT
from handover.rules.schedule import next_check
from handover.views.cards import QUOTED, button
from tools.actions.request import Request

ENDED_KEPT = 10
CONFIRMED_UNSENT = ("approving", "delayed")


@dataclass(frozen=True)
class Proposals:
    graph: ActionGraph
    versions: Mapping[str, str]  # of the graph, policy and so on, for the audit

    async def start(
        self,
        ctx: TicketContext,
        customer: Person,
        proposed: Proposed,
        said: str = "",
        preface: Content | None = None,
        started_by: Person | None = None,
    ) -> Proposal:
        ticket = ctx.ticket
        corrected = None
        for earlier in ticket.open_proposals:
            if earlier.stage != "confirming" or earlier.customer.id != customer.id:
                continue
            # About another order and in a thread of its own, it is a second request.
            if (
                ticket.direct
                or earlier.place == ticket.place
                or earlier.subject == proposed.subject
            ):
                corrected = earlier
                await self.decide(ctx, earlier, "lapse")
        action_id = ctx.action_id
        rivals = [
            proposal.id
            for proposal in ticket.open_proposals
            if (proposal.kind, proposal.subject) == (proposed.kind, proposed.subject)
            and proposal.customer.id == customer.id
            and proposal.stage in CONFIRMED_UNSENT
        ]
        messages = [] if started_by else ticket.request_messages
        if corrected and (corrected.kind, corrected.subject) == (proposed.kind, proposed.subject):
            said, messages = f"{corrected.said}\n{said}", [*corrected.messages, *messages]
        elif proposed.opening:
            said = f"{proposed.opening}\n{said}"
        proposal = Proposal(
            id=action_id,
            kind=proposed.kind,
            subject=proposed.subject,
            customer=customer,
            place=ticket.place,
            said=clip(said, QUOTED),
            messages=[*dict.fromkeys(messages)],
            started_by=started_by,
            preface=preface if preface and preface.text else None,
            replaces=rivals[-1] if rivals and not proposed.additional else None,
            progress=Progress(stage="delayed"),
            since=ctx.now,
        )
        request = _request(ctx, customer, proposed, started_by is not None, proposal.replaces)
        run = await self.graph.start(request, ctx.event_id, _context(ctx))
        run = await self._write_if_ready(ctx, proposal, run, ctx.event_id)
        ended = [id for id, p in ticket.proposals.items() if not (p.is_open or p.is_watched)]
        for forgotten in ended[:-ENDED_KEPT]:
            del ticket.proposals[forgotten]
        ticket.proposals[action_id] = proposal
        act = Act(verb="confirm", by=started_by, at=ctx.now) if started_by else None
        self.apply(ctx, proposal, run, act, is_new=True)
        return proposal

    async def decide(
        self,
        ctx: TicketContext,
        proposal: Proposal,
        verb: Verb,
        by: Person | None = None,
        amount: Money | None = None,
    ) -> bool:
        """Resume with a decision whose decider has been checked. Say whether it counted."""
        decision = Resume(event_id=ctx.event_id, verb=verb, amount=amount and amount.amount)
        run = await self.resume(ctx, proposal, decision)
        act = Act(verb=verb, by=by, at=ctx.now) if run.applied and verb != "check" else None
        if run.progress.stage != ENDINGS.get(verb):
            await _note_what_stopped_it(ctx, proposal, run.progress.stage)
        if act and verb != "confirm":
            proposal.decision = act
            proposal.lowered_to = amount or proposal.lowered_to
        self.apply(ctx, proposal, run, act)
        return run.applied

    async def confirm(self, ctx: TicketContext, proposal: Proposal) -> None:
        replaced = ctx.ticket.proposals.get(proposal.replaces or "")
        if replaced and replaced.stage in CONFIRMED_UNSENT:
            await self.decide(ctx, replaced, "replace", proposal.customer)
        if replaced and replaced.stage in SENT:
            # They agreed to one instead of the other, never to both.
            await self.decide(ctx, proposal, "lapse")
            text = ctx.say("outcome.too_late_to_replace", request=replaced.assessment.name)
            ctx.notify(Content(text=text))
        else:
            await self.decide(ctx, proposal, "confirm", proposal.customer)

    async def withdraw(self, ctx: TicketContext, proposal: Proposal) -> None:
        """Stop it if it has not been sent yet, or else tell them that it is too late."""
        if proposal.stage == "confirming":
            await self.decide(ctx, proposal, "decline", proposal.customer)
        elif proposal.stage in CONFIRMED_UNSENT:
            await self.decide(ctx, proposal, "withdraw", proposal.customer)
        elif proposal.stage in SENT:
            proposal.is_unwanted = True
            key = f"outcome.too_late_{'done' if proposal.stage == 'done' else 'sent'}"
            text = ctx.say(key, request=proposal.assessment.name)
            ctx.notify(Content(text=text, buttons=(button(ButtonVerb.TALK_TO_HUMAN, ctx.say),)))
        else:
            ctx.notify(Content(text=ctx.say("outcome.nothing_to_stop")))

    async def lapse_confirmations(self, ctx: TicketContext) -> None:
        """Close open questions, so that a later "yes" cannot be taken for their answer."""
        for proposal in ctx.ticket.open_proposals:
            if proposal.stage == "confirming":
                await self.decide(ctx, proposal, "lapse")

    async def dry_run(
        self, ctx: TicketContext, customer: Person, proposed: Proposed, *, by_staff: bool = False
    ) -> Assessment:
        """What the policy would rule. Nothing is started or reserved."""
        return await self.graph.dry_run(_request(ctx, customer, proposed, by_staff), _context(ctx))

    async def resume(self, ctx: TicketContext, proposal: Proposal, decision: Resume) -> ActionRun:
        run = await self.graph.resume(proposal.id, decision, _context(ctx))
        return await self._write_if_ready(ctx, proposal, run, decision.event_id)

    def apply(
        self,
        ctx: TicketContext,
        proposal: Proposal,
        run: ActionRun,
        act: Act | None,
        is_new: bool = False,
    ) -> None:
        """Copy the run's result to the ticket, then record it and tell those concerned."""
        before, progress = proposal.progress, run.progress
        moved = is_new or before.position != progress.position
        proposal.progress = progress
        if progress.assessment and not proposal.asked_for:
            proposal.asked_for, proposal.label = progress.assessment.name, progress.assessment.label
        if moved and progress.failed_late:
            audit.record_late_failure(ctx, proposal)
        if moved:
            _enter_stage(ctx, proposal, before.stage, by_its_customer=is_new or _is_answer(act))
        proposal.check_at = next_check(proposal, ctx.now, ctx.team.desk)
        proposal.checks += 1
        if moved or act:
            audit.record_step(ctx, proposal, run, act, self.versions, moved)
        if moved and (proposal.is_known_to_customer or progress.stage in ("pending", "done")):
            notifier.tell_customer(ctx, proposal, before)
        if progress.assessment and (moved or act or not proposal.on_card):
            notifier.tell_staff(ctx, proposal, moved)

    async def _write_if_ready(
        self, ctx: TicketContext, proposal: Proposal, run: ActionRun, event_id: str
    ) -> ActionRun:
        """The inbox is read as late as possible, since reading the order may have taken long."""
        while run.is_about_to_write:
            objection = await ctx.ahead.objection(ctx.ticket, proposal)
            if ctx.team.desk.shadow and objection in (None, "taken_over"):
                objection = "shadow"
            context = ActionContext(ctx.fence, ctx.trace, ctx.say, objection)
            run = await self.graph.execute(proposal.id, event_id, context)
        return run


def _request(
    ctx: TicketContext,
    customer: Person,
    proposed: Proposed,
    by_staff: bool,
    replaces: str | None = None,
) -> Request:
    return Request(
        id=ctx.action_id,
        kind=proposed.kind,
        params=proposed.params,
        customer=customer,
        asked_at=ctx.now,
        replaces=replaces,
        by_staff=by_staff,
    )


def _context(ctx: TicketContext) -> ActionContext:
    return ActionContext(ctx.fence, ctx.trace, ctx.say)


def _enter_stage(
    ctx: TicketContext, proposal: Proposal, before: Stage, *, by_its_customer: bool
) -> None:
    ctx.note_activity()
    # The clock is not restarted by a change between these two, or they would never expire.
    if {before, proposal.stage} != {"delayed", "unsure"}:
        proposal.since, proposal.checks, proposal.expires_at = ctx.now, 0, None
    if proposal.stage == "approving":
        proposal.decision = proposal.first_approval = proposal.lowered_to = None
        chains.begin(ctx, proposal)
    if by_its_customer and ctx.actor and ctx.actor.id == proposal.customer.id:
        proposal.place = ctx.ticket.place


def _is_answer(act: Act | None) -> bool:
    return act is not None and act.verb in ("confirm", "decline", "withdraw")


async def _note_what_stopped_it(ctx: TicketContext, proposal: Proposal, stage: Stage) -> None:
    """Remember the queued message that stopped it, so that it does not stop a second one."""
    cause: MessageReceived | MessageEdited | None = None
    if stage == "withdrawn":
        cause = await ctx.ahead.withdrawal(ctx.ticket, proposal)
    elif stage == "replaced":
        cause = await ctx.ahead.edit(proposal)
    if cause:
        ctx.ticket.withdrawn_ahead = [*ctx.ticket.withdrawn_ahead, cause.id][-ENDED_KEPT:]
