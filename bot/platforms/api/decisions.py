"""Turns a decision into a click, so that it is queued in order with clicks on the card."""

import re
from dataclasses import dataclass

from fastapi import HTTPException

from baton.text import storable
from bot.platforms.adapter import Services
from bot.platforms.api.access import SETTINGS, TokenRole
from bot.platforms.api.idempotency import IdempotentRequest
from bot.platforms.api.people import CALLER, staff_id
from bot.platforms.api.reader import TicketReader
from bot.platforms.api.schemas import Decision
from bot.platforms.api.verdicts import took_effect
from bot.platforms.api.waiting import WaitingItem, items
from handover.model.events import ButtonClicked
from handover.model.messages import TYPED
from handover.model.options import ApprovalOptions
from handover.model.refusal import NotAllowed
from handover.model.ticket import Ticket
from handover.model.verbs import CONFIRMATION_VERBS, FORM_VERBS
from handover.rules.form_input import E_MAIL
from handover.rules.presses import check_form, check_permitted

# The fields that each action takes besides `id` and `by`. The first is its form's main input.
TAKES = {
    "edit": ("amount",),
    "reject": ("text",),
    "reply": ("text",),
    "assign": ("to",),
    "link": ("email",),
    "merge": ("into",),
    "refund": ("amount", "order"),
    "correct": ("intent", "category", "priority"),
}


@dataclass(frozen=True)
class DecisionHandler:
    reader: TicketReader
    services: Services

    async def decide(
        self, call: IdempotentRequest, ticket_id: str, decision: Decision, role: TokenRole
    ) -> bool:
        """True once it has taken effect; False if it is stored and still waits for a worker."""
        needed = "customer" if decision.action in CONFIRMATION_VERBS else "staff"
        if role != needed:
            raise HTTPException(403, f"`{decision.action}` needs the token in {SETTINGS[needed]}.")
        if (ticket := (await self.reader.find(ticket_id, role)).ticket) is None:
            raise _not_waiting()
        await call.earlier_ticket(self.services.redis)
        if not await self.services.inbox.has_seen(call.event_id):
            click = await self._checked(call, ticket, decision)
            await call.claim(self.services.redis, ticket_id)
            if not await self.services.inbox.add_to(ticket.conversation, click):
                raise _not_waiting()
        return await took_effect(self.services, ticket, call.event_id)

    async def _checked(
        self, call: IdempotentRequest, ticket: Ticket, decision: Decision
    ) -> ButtonClicked:
        team, say = self.services.team, self.services.say
        item = next((i for i in items(ticket, team, say) if _is_meant(i, decision)), None)
        if item is None:
            raise _not_waiting()
        if decision.action not in item.actions:
            raise HTTPException(409, f"That item takes only: {', '.join(item.actions)}.")
        if _takes_two(item, decision, team.approvals) and not re.fullmatch(E_MAIL, decision.by):
            cause = "by: Give an e-mail address here, so that two people can be told apart."
            raise HTTPException(422, cause)
        click = _click(call, item, decision)
        try:
            check_permitted(ticket, click, await self.services.people.person(click.by), team, say)
        except NotAllowed as refusal:
            raise HTTPException(403, str(refusal)) from None
        try:
            if click.verb in FORM_VERBS:
                check_form(ticket, click, team, say)
        except NotAllowed as refusal:
            raise HTTPException(422, str(refusal)) from None
        if item.proposal and not team.approvals.two_people_over:
            queued = await self.services.inbox.queued(ticket.conversation)
            if any(_comes_first(event, click) for event in queued):
                raise _not_waiting()
        return click


def _is_meant(item: WaitingItem, decision: Decision) -> bool:
    """A handover's id ends with its draft's number, which matters only to the draft."""
    if item.kind == "handover" and decision.action not in ("send_draft", "discard"):
        return item.id.rpartition("-")[0] == decision.id.rpartition("-")[0]
    return item.id == decision.id


def _takes_two(item: WaitingItem, decision: Decision, rules: ApprovalOptions) -> bool:
    """One person could otherwise pass for two, by a name here and their address elsewhere."""
    if decision.action == "refund":
        return not rules.own_refunds
    if item.proposal is None or decision.action not in ("approve", "edit"):
        return False
    return bool(rules.two_people_over or (item.proposal.started_by and not rules.own_refunds))


def _comes_first(queued: object, click: ButtonClicked) -> bool:
    """Another decision through the API, which has passed these checks already."""
    if not isinstance(queued, ButtonClicked) or queued.id == click.id:
        return False
    return (queued.place, queued.item) == (CALLER, click.item)


def _click(call: IdempotentRequest, item: WaitingItem, decision: Decision) -> ButtonClicked:
    given = decision.model_dump(exclude={"id", "action", "by"}, exclude_none=True)
    takes = TAKES.get(decision.action, ())
    if unused := given.keys() - set(takes):
        raise HTTPException(422, f"{min(unused)}: `{decision.action}` does not take this.")
    values = {name: storable(value).strip() for name, value in given.items()}
    verb: str = decision.action
    main = takes[0] if takes and verb != "correct" else None
    if main and main in values:
        typed = values.pop(main)
        values[TYPED] = staff_id(typed) if verb == "assign" else typed
    elif main and verb != "reject":
        raise HTTPException(422, f"{main}: `{verb}` needs this.")
    button = next(button for button in item.card.buttons if button.verb == verb)
    customer = item.proposal.customer if item.proposal and item.role == "customer" else None
    return ButtonClicked(
        id=call.event_id,
        by=customer.id if customer else staff_id(decision.by),
        place=CALLER,
        verb="reject_with_reason" if verb == "reject" and values.get(TYPED) else verb,
        item=button.item,
        version=button.version,
        values=values,
    )


def _not_waiting() -> HTTPException:
    return HTTPException(409, "That item is not waiting. Read the ticket again to see what is.")
