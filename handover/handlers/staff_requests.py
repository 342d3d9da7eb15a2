"""What staff start for a customer from a card: a refund, or an action or look-up of the team's."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from pydantic import ValidationError

from baton.actions import Assessment, digest
from baton.errors import NotFound, Unavailable
from baton.people import Person
from baton.plugins import Action, Lookup
from baton.wording import Wording
from graph.dialogue.values import Proposed
from graph.requests.own import OwnRequest
from handover.approvals.proposals import Proposals
from handover.context.ticket_context import TicketContext
from handover.model.events import ButtonClicked
from handover.model.messages import Content, Outgoing, Quote, in_pieces
from handover.model.refusal import NotAllowed
from handover.model.ticket import Handover
from handover.model.verbs import ButtonVerb
from handover.rules.approvers import deciders, needs_two
from handover.rules.form_input import read_refund, read_runnable
from handover.views.cards import button, handover_name
from tools.orders.access import Orders
from tools.plugins.fields import as_stored, reason_of

REPEAT_AFTER = timedelta(minutes=10)


@dataclass(frozen=True)
class StaffRequests:
    proposals: Proposals
    own: Mapping[str, OwnRequest]
    orders: Orders | None

    async def refund(
        self, ctx: TicketContext, handover: Handover, click: ButtonClicked, by: Person
    ) -> None:
        order, amount = read_refund(click, ctx.say.to_staff)
        proposed = Proposed(
            kind="refund",
            params={"order_id": order, "amount": str(amount)},
            subject=order,
            additional=True,
        )
        await self._start(ctx, proposed, await _customer(ctx, handover, by), by, amount)

    async def run(
        self, ctx: TicketContext, handover: Handover, click: ButtonClicked, by: Person
    ) -> None:
        say, card = ctx.say.to_staff, handover_name(handover)
        request = self.own[read_runnable(click, ctx.team, say)]
        customer, title = await _customer(ctx, handover, by), say.intent(request.name)
        if not customer.email:
            raise NotAllowed(say("run.no_address", name=customer.name))
        if request.action and ctx.team.desk.shadow:
            raise NotAllowed(say("refusal.shadow"))
        if request.fields and click.verb == ButtonVerb.RUN:  # one form cannot open another
            fill = button(ButtonVerb.RUN_WITH, say, request.name, handover.number, primary=True)
            asking = Content(text=say("run.needs_details", title=title), buttons=(fill,))
            ctx.send(Outgoing(content=asking, under=card))
            return
        complete = _filled(request, click, say)
        if isinstance(complete, Lookup):
            answer = await self._look_up(request, complete, customer, say)
            ctx.record("lookup", by, title, type=request.name)
            heading = say("run.answer", name=by.name, title=title)
            for piece in in_pieces(answer or say("run.no_answer")):
                content = Content(quotes=(Quote(heading=heading, text=piece),))
                ctx.send(Outgoing(content=content, under=card))
        else:
            params = as_stored(complete)
            subject = request.order_in(complete) or digest(params)
            proposed = Proposed(kind=request.name, params=params, subject=subject, additional=True)
            await self._start(ctx, proposed, customer, by, getattr(complete, "amount", None))

    async def _look_up(
        self, request: OwnRequest, lookup: Lookup, customer: Person, say: Wording
    ) -> str:
        order = request.order_in(lookup)
        try:
            if order and self.orders:
                await self.orders.one(customer, order)
            return await request.answer_for(lookup, customer)
        except NotFound:
            raise NotAllowed(say("run.not_their_order", name=customer.name, order=order)) from None
        except Unavailable as fault:
            raise NotAllowed(say("run.failed", cause=str(fault))) from None

    async def _start(
        self, ctx: TicketContext, proposed: Proposed, customer: Person, by: Person, amount: object
    ) -> None:
        table, order = _sentences(proposed), proposed.subject
        _check_not_repeated(ctx, proposed, amount)
        await self._check_can_be_approved(ctx, proposed, customer, by)
        is_billing = proposed.kind == "refund" and "billing" in ctx.team.category_names
        if is_billing and not ctx.ticket.category_is_staffs:
            ctx.ticket.category = "billing"
        proposal = await self.proposals.start(ctx, customer, proposed, started_by=by)
        if proposal.stage == "failed" and not proposal.progress.confirmed:
            raise NotAllowed(ctx.say(f"{table}.shop_down", cause=proposal.progress.cause))
        if proposal.stage == "denied":
            assessment = proposal.progress.assessment
            key = "refused" if assessment else "not_their_order"
            row = assessment.ruling.row if assessment else ""
            told = ctx.say(
                f"{table}.{key}",
                row=row,
                cause=proposal.progress.cause,
                order=order,
                name=customer.name,
            )
            raise NotAllowed(told)

    async def _check_can_be_approved(
        self, ctx: TicketContext, proposed: Proposed, customer: Person, by: Person
    ) -> None:
        with suppress(Unavailable, NotFound):  # starting it gives the reason
            assessment = await self.proposals.dry_run(ctx, customer, proposed, by_staff=True)
            ruling = assessment.ruling
            if ruling.approver or ruling.decision not in ("needs_approval", "escalate"):
                return
            needed = 2 if needs_two(assessment, None, ctx.team.approvals) else 1
            barred = [customer] if ctx.team.approvals.own_refunds else [customer, by]
            found = await _approvers(ctx, assessment, barred)
            if found is not None and found < needed:
                key = "needs_two" if needed == 2 else "needs_one"
                raise NotAllowed(
                    ctx.say.to_staff(f"{_sentences(proposed)}.{key}", request=assessment.label)
                )


async def _customer(ctx: TicketContext, handover: Handover, by: Person) -> Person:
    customer = await ctx.people.person(handover.customer.id)
    if by.is_same(customer):
        raise NotAllowed(ctx.say.to_staff("refusal.own_request"))
    return customer


def _sentences(proposed: Proposed) -> str:
    return "staff_refund" if proposed.kind == "refund" else "run"


def _filled(request: OwnRequest, click: ButtonClicked, say: Wording) -> Action | Lookup:
    try:
        return request.filled_in(click.values if click.verb == ButtonVerb.RUN_WITH else {})
    except ValidationError as error:
        fault = error.errors()[0]
        field = "".join(map(str, fault["loc"][:1])).replace("_", " ")
        raise NotAllowed(say("run.unfit", label=field, reason=reason_of(fault))) from None


async def _approvers(
    ctx: TicketContext, assessment: Assessment, barred: list[Person]
) -> int | None:
    """How many could approve it. None where that may be any of the API's callers."""
    if circle := deciders(assessment, ctx.team.approvals):
        names = {name.lower(): name for name in (*circle.first, *circle.above)}.values()
        return sum(not any(person.goes_by(name) for person in barred) for name in names)
    staff = await ctx.people.staff_in([None, *ctx.team.staff_channels])
    if not any(map(barred[-1].is_same, staff)) and not ctx.team.approvals.own_refunds:
        return None
    able = [
        one for one in staff if ctx.ticket.is_open_to(one) and not any(map(one.is_same, barred))
    ]
    return len(able) if staff else None


def _check_not_repeated(ctx: TicketContext, proposed: Proposed, amount: object) -> None:
    """Two colleagues may fill in the form for one complaint, and the ledger would pay both."""
    for earlier in ctx.ticket.proposals.values():
        asked = earlier.progress.assessment and earlier.assessment.amount
        is_same = earlier.subject.upper() == proposed.subject.upper() and (
            asked.amount == amount if asked else earlier.kind == proposed.kind
        )
        just_paid = earlier.stage == "done" and ctx.now - earlier.since < REPEAT_AFTER
        if is_same and earlier.progress.confirmed and (earlier.is_open or just_paid):
            key, minutes = "just_paid" if just_paid else "under_way", REPEAT_AFTER.seconds // 60
            request = earlier.assessment.label
            raise NotAllowed(
                ctx.say(f"{_sentences(proposed)}.{key}", request=request, minutes=minutes)
            )
