"""What an operator asks for from the command line. Access to Redis is their authority."""

from handover.events import Instructed
from handover.takeover import Takeover
from handover.work import Work


async def follow(work: Work, takeover: Takeover, instruction: Instructed) -> None:
    ticket, operator, say = work.ticket, instruction.operator, work.say.to_staff
    if instruction.verb == "retry":
        await _retry(work, takeover, instruction)
    elif proposal := ticket.proposals.get(instruction.item):
        was_unsure = proposal.stage == "unsure"
        if not (
            was_unsure
            and await takeover.proposals.decide(work, proposal, instruction.verb, operator)
        ):
            too_late = say("refusal.not_waiting", stage=say(f"stage.{proposal.stage}"))
            work.record("refused", operator, too_late, refused=instruction.id)


async def _retry(work: Work, takeover: Takeover, instruction: Instructed) -> None:
    """An operator has not read the thread, so staff keep whatever else they have it for."""
    ticket, handover = work.ticket, work.ticket.handover
    work.record("retry", instruction.operator)
    if not ticket.set_aside:
        return
    work.changes.again += ticket.set_aside
    ticket.set_aside = []
    is_for_nothing_else = handover and handover.reason == "set_aside" and not handover.needs_reply
    if handover and is_for_nothing_else and not (handover.owner or handover.was_held):
        await takeover.close(work, "hand_back", instruction.operator)
    else:
        takeover.show_card(work)
