"""Starts an action from a turn's proposal, resumes it, and tells both sides what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256

from baton.money import Money
from baton.people import Person
from baton.wording import clip
from graph.action.graph import ActionGraph, ActionRun
from graph.action.state import Progress, Resume, Verb
from graph.conversation.values import Proposed
from handover.cards import QUOTED, approval_card, approval_name, button
from handover.messages import Content, Outgoing
from handover.options import DeskOptions
from handover.outcomes import confirmation, confirmation_name, offers_person, outcome, prefaced
from handover.schedule import next_check
from handover.ticket import OFFER, Act, Proposal
from handover.work import Work
from tools.request import Request

ENDED_KEPT = 10
LONG_PENDING = timedelta(days=10)
STAFF_SEE = ("approving", "unsure", "failed")


@dataclass(frozen=True)
class Proposals:
    graph: ActionGraph
    options: DeskOptions
    versions: Mapping[str, str]

    async def start(
        self, work: Work, customer: Person, proposed: Proposed, said: str, preface: Content
    ) -> None:
        ticket = work.ticket
        corrected = ticket.latest(customer, "confirming")
        await self.lapse_confirmations(work, customer)
        # Made from the event's id, so that a replay finds the thread that it began.
        action_id = sha256(f"{ticket.conversation} {work.event_id}".encode()).hexdigest()[:24]
        rivals = [
            proposal.id
            for proposal in ticket.open_proposals
            if (proposal.kind, proposal.subject) == (proposed.kind, proposed.subject)
            and proposal.customer.id == customer.id
            and proposal.stage in ("approving", "delayed")
        ]
        if corrected and (corrected.kind, corrected.subject) == (proposed.kind, proposed.subject):
            said = f"{corrected.said}\n{said}"
        proposal = Proposal(
            id=action_id,
            kind=proposed.kind,
            subject=proposed.subject,
            customer=customer,
            said=clip(said, QUOTED),
            preface=preface if preface.text else None,
            replaces=rivals[-1] if rivals and not proposed.additional else None,
            progress=Progress(stage="delayed"),
            since=work.now,
        )
        request = Request(
            id=action_id,
            kind=proposed.kind,
            params=proposed.params,
            customer=customer,
            asked_at=work.now,
            replaces=proposal.replaces,
        )
        run = await self.graph.start(request, work.event_id, work.action_context(proposal))
        ended = [id for id, earlier in ticket.proposals.items() if not earlier.is_open]
        for forgotten in ended[:-ENDED_KEPT]:
            del ticket.proposals[forgotten]
        ticket.proposals[action_id] = proposal
        self._follow(work, proposal, run, None, is_new=True)

    async def decide(
        self,
        work: Work,
        proposal: Proposal,
        verb: Verb,
        by: Person | None = None,
        amount: Money | None = None,
    ) -> None:
        """Resume with a decision whose decider has been checked."""
        decision = Resume(event_id=work.event_id, verb=verb, amount=amount and amount.amount)
        run = await self.graph.resume(proposal.id, decision, work.action_context(proposal))
        act = Act(verb=verb, by=by, at=work.now) if run.applied and verb != "check" else None
        stopped_ahead = run.progress.stage == "withdrawn" and verb != "withdraw"
        if stopped_ahead and (message := await work.ahead.withdrawal(work.ticket, proposal)):
            work.ticket.withdrawn_ahead = [*work.ticket.withdrawn_ahead, message.id][-ENDED_KEPT:]
        if act and verb != "confirm":
            proposal.decision = act
            proposal.lowered_to = amount or proposal.lowered_to
        self._follow(work, proposal, run, act)

    async def confirm(self, work: Work, proposal: Proposal) -> None:
        replaced = work.ticket.proposals.get(proposal.replaces or "")
        if replaced and replaced.stage in ("approving", "delayed"):
            await self.decide(work, replaced, "replace", proposal.customer)
        if replaced and replaced.stage in ("unsure", "pending", "done"):
            # They agreed to one instead of the other, never to both.
            await self.decide(work, proposal, "lapse")
            text = work.say("outcome.too_late_to_replace", request=replaced.assessment.name)
            work.notify(Content(text=text))
        else:
            await self.decide(work, proposal, "confirm", proposal.customer)

    async def withdraw(self, work: Work, proposal: Proposal) -> None:
        """Stop what has not started, and say honestly what has."""
        if proposal.stage == "confirming":
            await self.decide(work, proposal, "decline", proposal.customer)
        elif proposal.stage in ("approving", "delayed"):
            await self.decide(work, proposal, "withdraw", proposal.customer)
        elif proposal.stage in ("unsure", "pending", "done"):
            key = f"outcome.too_late_{'done' if proposal.stage == 'done' else 'sent'}"
            text = work.say(key, request=proposal.assessment.name)
            work.notify(Content(text=text, buttons=(button("talk_to_human", work.say),)))
        else:
            work.notify(Content(text=work.say("outcome.nothing_to_stop")))

    async def lapse_confirmations(self, work: Work, of: Person | None = None) -> None:
        """Close open questions, so that a later "yes" cannot be taken for their answer."""
        for proposal in work.ticket.open_proposals:
            if proposal.stage == "confirming" and (of is None or of.id == proposal.customer.id):
                await self.decide(work, proposal, "lapse")

    def show_card(self, work: Work, proposal: Proposal) -> None:
        if proposal.on_card:
            work.send(approval_card(work.ticket, proposal, work.say.to_staff))

    def _follow(
        self, work: Work, proposal: Proposal, run: ActionRun, act: Act | None, is_new: bool = False
    ) -> None:
        """Bring the ticket level with the thread, whatever brought the thread here."""
        before, progress = proposal.progress, run.progress
        proposal.progress = progress
        moved = is_new or (before.stage, before.version) != (progress.stage, progress.version)
        if progress.assessment and not proposal.asked_for:
            proposal.asked_for, proposal.label = progress.assessment.name, progress.assessment.label
        if moved:
            # Time runs on through a flip between these two, so that they still expire.
            if {before.stage, progress.stage} != {"delayed", "unsure"}:
                proposal.since, proposal.checks, proposal.expires_at = work.now, 0, None
            if progress.stage == "approving":
                proposal.decision = None
            self._tell_customer(work, proposal, before)
        if moved or act:
            self._audit(work, proposal, run, act)
        proposal.check_at = next_check(proposal, work.now, self.options)
        proposal.checks += 1
        if progress.assessment and (moved or act or not proposal.on_card):
            self._tell_staff(work, proposal, moved)

    def _tell_staff(self, work: Work, proposal: Proposal, moved: bool) -> None:
        was_on_card = proposal.on_card
        proposal.on_card |= self._concerns_staff(work, proposal)
        self.show_card(work, proposal)
        # A changed card alerts nobody, so what staff did not expect also goes in its thread.
        news = f"approval_news.{proposal.stage}"
        if was_on_card and moved and work.say.has(news):
            work.note(approval_name(proposal), work.say(news, cause=proposal.progress.cause))

    def _concerns_staff(self, work: Work, proposal: Proposal) -> bool:
        if proposal.stage == "delayed":
            # An outage has its own notice, one for everybody.
            overdue = work.now - proposal.since > self.options.patience
            return overdue or (proposal.checks > 1 and not proposal.progress.outage)
        if proposal.stage == "pending":
            return work.now - proposal.since > LONG_PENDING
        return proposal.stage in STAFF_SEE

    def _tell_customer(self, work: Work, proposal: Proposal, before: Progress) -> None:
        ticket, say, stage = work.ticket, work.say, proposal.stage
        name, ticket.topic = confirmation_name(proposal), proposal.id
        if before.stage == "confirming":
            answered = confirmation(ticket, proposal, say)
            work.send(Outgoing(content=answered, to=ticket.place, name=name, replace_only=True))
        if ticket.asked.get(proposal.customer.id) == proposal.id:
            del ticket.asked[proposal.customer.id]
        if stage == "confirming":
            work.reply(confirmation(ticket, proposal, say), name)
            ticket.asked[proposal.customer.id] = proposal.id
            return
        repeats = stage in ("delayed", "unsure", "pending") and stage in proposal.told
        proposal.told = [*dict.fromkeys([*proposal.told, stage])]
        if not repeats and (content := outcome(ticket, proposal, say)):
            is_first = len(proposal.told) == 1 and not proposal.progress.confirmed
            content = (
                prefaced(proposal, content)
                if is_first and before.stage != "confirming"
                else content
            )
            (work.reply if stage == "denied" else work.notify)(content)
        if offers_person(ticket, proposal) and not ticket.latest(proposal.customer, "confirming"):
            ticket.asked[proposal.customer.id] = OFFER

    def _audit(self, work: Work, proposal: Proposal, run: ActionRun, act: Act | None) -> None:
        progress, assessment = run.progress, run.progress.assessment
        request = assessment.label if assessment else proposal.kind
        summary = work.say(
            "tried.action", request=request, stage=work.say(f"stage.{progress.stage}")
        )
        work.tried(summary, about=proposal.id)
        work.ticket.moved_money |= bool(progress.confirmed and assessment and assessment.amount)
        work.record(
            "action",
            act.by if act else None,
            summary,
            action=proposal.id,
            type=proposal.kind,
            subject=proposal.subject,
            decision=act.verb if act else None,
            stage=progress.stage,
            confirmed=progress.confirmed,
            amount=str(assessment.amount) if assessment and assessment.amount else None,
            policy=assessment.ruling.row if assessment else None,
            receipt=progress.receipt.id if progress.receipt else None,
            cause=progress.cause or None,
            path=run.path,
            versions=dict(self.versions),
        )
