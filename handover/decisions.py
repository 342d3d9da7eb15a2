"""The buttons of an approval card."""

from dataclasses import dataclass
from typing import cast

from baton.money import Money
from baton.people import Person
from graph.action.state import Verb
from handover.approvers import deciders, needs_two
from handover.cards import approval_name
from handover.events import Clicked
from handover.messages import Content, Outgoing
from handover.permissions import check_approver, check_lowered
from handover.proposals import Proposals
from handover.refusal import NotAllowed
from handover.ticket import Act, Proposal
from handover.work import Work


@dataclass(frozen=True)
class Decisions:
    proposals: Proposals

    async def handle(self, work: Work, click: Clicked, person: Person) -> None:
        say = work.say.to_staff
        proposal = check_approver(work.ticket, click, person, work.team, say)
        if click.verb in ("approve", "edit"):
            typed = check_lowered(proposal, click.typed, say) if click.verb == "edit" else None
            lowered = typed or (proposal.lowered_to if proposal.first_approval else None)
            lowered = None if lowered == proposal.assessment.amount else lowered
            if not proposal.first_approval and needs_two(proposal, lowered, work.team.approvals):
                self._ask_for_a_second(work, proposal, person, lowered)
                return
            verb: Verb = "edit" if lowered else "approve"
            counted = await self.proposals.decide(work, proposal, verb, person, lowered)
        elif click.verb == "reject_with_reason":
            proposal.reason = click.typed
            counted = await self.proposals.decide(work, proposal, "reject", person)
        else:
            counted = await self.proposals.decide(work, proposal, cast(Verb, click.verb), person)
        if not counted:  # an earlier decision was set aside after it had taken effect
            raise NotAllowed(say("refusal.not_waiting", stage=say(f"stage.{proposal.stage}")))

    def _ask_for_a_second(
        self, work: Work, proposal: Proposal, person: Person, lowered: Money | None
    ) -> None:
        say, amount = work.say.to_staff, lowered or proposal.assessment.amount
        proposal.first_approval = Act(verb="approve", by=person, at=work.now)
        proposal.lowered_to = lowered
        text = say("approval.needs_second", name=person.name, amount=amount)
        work.record(
            "action",
            person,
            text,
            action=proposal.id,
            type=proposal.kind,
            subject=proposal.subject,
            decision="first_approval",
            stage=proposal.stage,
            confirmed=True,
            amount=str(amount),
        )
        self.proposals.news.show_card(work, proposal)
        circle = deciders(proposal, work.team.approvals)
        others = tuple(
            name for name in (circle.first if circle else ()) if not person.goes_by(name)
        )
        work.send(
            Outgoing(content=Content(text=text, mentions=others), under=approval_name(proposal))
        )
