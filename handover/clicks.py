"""A button press: checked on the server, then carried out."""

from dataclasses import dataclass
from typing import cast

from baton.people import Person
from graph.action.state import Verb
from graph.understanding import Understanding
from handover.events import Clicked
from handover.permissions import (
    APPROVAL_VERBS,
    CUSTOMER_VERBS,
    HANDOVER_VERBS,
    NotAllowed,
    check_approver,
    check_confirmer,
    check_handler,
    check_lowered,
)
from handover.proposals import Proposals
from handover.takeover import Takeover
from handover.turns import Turns
from handover.work import Work


@dataclass(frozen=True)
class Clicks:
    turns: Turns
    proposals: Proposals
    takeover: Takeover

    async def handle(self, work: Work, click: Clicked, person: Person) -> None:
        if click.verb in CUSTOMER_VERBS:
            await self._confirmation(work, click, person)
        elif click.verb in APPROVAL_VERBS:
            proposal = check_approver(work.ticket, click, person, work.say.to_staff)
            edits = click.verb == "edit"
            amount = check_lowered(proposal, click.typed, work.say) if edits else None
            unchanged = edits and amount == proposal.assessment.amount
            verb = "approve" if unchanged else cast(Verb, click.verb)
            lowered = None if unchanged else amount
            if not await self.proposals.decide(work, proposal, verb, person, lowered):
                # An earlier decision was set aside after it had taken effect.
                stage = work.say.to_staff(f"stage.{proposal.stage}")
                raise NotAllowed(work.say.to_staff("refusal.not_waiting", stage=stage))
        elif click.verb in HANDOVER_VERBS:
            await self._handover(work, click, person)
        elif click.verb in ("talk_to_human", "choose", "mean"):
            await self._in_place_of_words(work, click, person)
        else:
            raise NotAllowed(work.say("refusal.old_button"))

    async def _confirmation(self, work: Work, click: Clicked, person: Person) -> None:
        proposal = check_confirmer(work.ticket, click, person, work.say)
        work.record("customer", person, _pressed(work, work.say(f"button.{click.verb}")))
        if click.verb == "confirm":
            await self.proposals.confirm(work, proposal)
        else:
            await self.proposals.decide(work, proposal, "decline", person)

    async def _handover(self, work: Work, click: Clicked, person: Person) -> None:
        ticket, takeover = work.ticket, self.takeover
        handover = check_handler(ticket, click, person, work.say.to_staff)
        match click.verb:
            case "take_over":
                await takeover.claim(work, person)
            case "reply":
                await takeover.send(work, person, click.typed)
            case "send_draft":
                await takeover.send_draft(work, person, handover)
            case "retry":
                work.changes.again += ticket.set_aside
                work.record("retry", person)
                await takeover.close(work, "hand_back", person)
            case "hand_back":
                await takeover.hand_back(work, person)
            case "resolve":
                await takeover.resolve(work, person)

    async def _in_place_of_words(self, work: Work, click: Clicked, person: Person) -> None:
        ticket, say = work.ticket, work.say
        if person.id != ticket.customer.id and person.id not in ticket.others:
            raise NotAllowed(say("refusal.not_your_conversation", name=ticket.customer.name))
        if ticket.handover:
            ticket.handover.needs_reply = True
            raise NotAllowed(self.turns.status.line(ticket))
        if click.verb == "choose":
            text = say("button.choose", order=click.item)
            work.record("customer", person, text)
            await self.turns.take_turn(work, person, text)
        elif click.verb == "mean":
            await self._meaning(work, click, person)
        else:
            text = _pressed(work, say("button.talk_to_human"))
            work.record("customer", person, text)
            await self.turns.ask_for_person(work, person, text)

    async def _meaning(self, work: Work, click: Clicked, person: Person) -> None:
        """Read the unclear message again, as what the customer says that it meant."""
        ticket, label = work.ticket, f"meaning.{click.item}"
        if not work.say.has(label):
            raise NotAllowed(work.say("refusal.old_button"))
        work.record("customer", person, _pressed(work, work.say(label)))
        unclear = ticket.understanding if click.version == ticket.turns else None
        read = unclear.model_dump() if unclear else {}
        meant = Understanding.model_validate(read | {"intent": click.item, "confidence": 1.0})
        text = ticket.request if unclear else work.say(label)
        await self.turns.take_turn(work, person, text, meant)


def _pressed(work: Work, label: str) -> str:
    return work.say("label.pressed", button=label)
