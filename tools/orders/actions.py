"""Refund, cancellation and address change: three instances of the one action definition."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import TypeVar

from pydantic_core import to_jsonable_python

from baton.actions import ActionKind, Assessment, Call, Exposure, Ruling
from baton.model import Value
from baton.money import Money
from baton.orders import Backend, Change, Order
from baton.people import Person
from baton.wording import Wording, clip
from tools.actions.autonomy import total
from tools.actions.policy import Policy
from tools.actions.rows import WITH_WAITING, Facts, PolicyRow, deciding_row
from tools.orders.access import SHOP, Orders, ledger_target
from tools.orders.balance import Balance, balance
from tools.orders.words import LONGEST_LIST, describe, summarise


class OrderParams(Value):
    order_id: str


class PaymentParams(OrderParams):
    currency: str | None = None  # None is the order's own; assessing fills it in
    amount: Decimal | None = None  # None asks for all that is left; assessing fills it in
    items: dict[str, int] = {}  # quantities by line, where the customer named any
    returned: bool = False  # the goods of a refund are to be sent back
    how_to_return: str = ""  # from the team's help articles
    paid: Decimal | None = None  # on the order, when its cancellation was first assessed

    @property
    def money(self) -> Money:
        return Money.model_validate(self.model_dump())


class AddressParams(OrderParams):
    address: str
    shown: str = ""  # said in its place, where it holds the stored one and others can read


P = TypeVar("P", bound=OrderParams)
_PROVISIONAL = {"provisional": True}


@dataclass
class OrderAction(ActionKind[P, Order]):
    orders: Orders
    backend: Backend
    policy: Policy
    say: Wording
    dependency = SHOP

    def target(self, customer: Person, params: P) -> str:
        return ledger_target(params.order_id)

    async def load(self, customer: Person, params: P) -> Order:
        return await self.orders.one(customer, params.order_id)

    def calls(self, customer: Person, params: P) -> list[Call]:
        def change(key: str) -> Change:
            amount = params.money if isinstance(params, PaymentParams) else None
            given = params.model_dump() | {"kind": self.kind, "key": key, "amount": amount}
            return Change.model_validate(given)

        execute, look_up = self.backend.execute, self.backend.look_up
        return [Call(self.kind, lambda key: execute(change(key)), lambda key: look_up(change(key)))]

    def _rule(
        self,
        rows: tuple[PolicyRow, ...],
        order: Order,
        asked_at: datetime,
        amount: Decimal,
        automatic: Decimal = Decimal(0),
        *,
        returned: bool = False,
    ) -> Ruling:
        since = order.delivered_at or order.placed_at
        facts = Facts(
            currency=order.currency,
            amount=amount,
            shipped=order.status in ("shipped", "delivered"),
            delivered=order.status == "delivered",
            days_old=(asked_at - since) / timedelta(days=1),
            automatic=automatic,
            returned=returned,
            account=self.account.id if self.account else "",
            tier=self.account.tier if self.account else "",
        )
        row = deciding_row(rows, facts)
        if order.booked and order.total and row.decision != "deny":
            # Paying in another currency must not lift a limit that is set in the shop's.
            own = amount * order.booked.amount / order.total
            limit = deciding_row(rows, replace(facts, currency=order.booked.currency, amount=own))
            row = limit if limit.decision in ("deny", "escalate") else row
        basis = to_jsonable_python(facts)
        if row.decision != "deny":
            return Ruling(decision=row.decision, row=row.name, basis=basis)
        reason = self.say(
            f"denied.{row.reason}",
            order=order.id,
            days=row.older_than_days,
            unit=self.say("order.day" if row.older_than_days == 1 else "order.days"),
            date=since,
            event=self.say("order.was_delivered" if order.delivered_at else "order.was_placed"),
            state=self.say(f"order_state.{order.progress}"),
        )
        return Ruling(decision="deny", row=row.name, reason=reason, basis=basis)

    def _impossible(self, why: str, order: Order, **values: object) -> Ruling:
        """A denial that no policy can lift."""
        reason = self.say(f"denied.{why}", order=order.id, **values)
        return Ruling(decision="deny", row=self.say(f"impossible.{why}"), reason=reason)

    def _closed(self, order: Order, exposure: Exposure) -> Ruling | None:
        cancelling = _cancellations(exposure)
        if order.status == "cancelled" or "done" in cancelling:
            return self._impossible("cancelled", order)
        if "under_way" in cancelling:
            return self._impossible("being_cancelled", order).model_copy(update=_PROVISIONAL)
        return None

    def _assessment(
        self,
        table: str,
        params: P,
        order: Order,
        held: Balance,
        ruling: Ruling,
        amount: Money | None = None,
        *,
        on_return: str = "",
        **values: object,
    ) -> Assessment:
        values |= {"order": order.id, "amount": amount, "items": describe(order, self.say)}
        staff = self.say.to_staff
        facts = {staff("label.order"): summarise(order, staff)}
        if on_return:
            facts[staff("label.return")] = staff("label.goods_come_back")
        if held.taken:
            facts[staff("label.taken")] = staff.show(order.money(held.taken))
        before = order.money(held.taken)
        on_top = (
            self.say("confirm.on_top", taken=before) if held.taken and self.kind == "refund" else ""
        )
        return Assessment(
            ruling=ruling,
            # The shop's own spelling of the id, so that one order has one ledger.
            params=params.model_dump(mode="json") | {"order_id": order.id},
            amount=amount,
            at_stake=amount and order.money(amount.amount + held.taken),
            paid_elsewhere=held.elsewhere,
            editable=self.kind == "refund",
            name=self.say(f"{table}.name", **values),
            label=staff(f"{table}.name", **values),
            question=self.say.together(
                [self.say(f"{table}.question", **values), on_top, on_return]
            ),
            done=self.say(f"{table}.done", **values),
            facts=facts,
        )


class RefundAction(OrderAction[PaymentParams]):
    kind = "refund"
    params = PaymentParams

    @property
    def can_fail_for_days(self) -> int:
        return self.backend.refunds_can_fail_for_days

    def assess(
        self, params: PaymentParams, subject: Order, exposure: Exposure, asked_at: datetime
    ) -> Assessment:
        # A cancellation awaiting approval reserves nothing: it will repay whatever is left then.
        claims = tuple(c for c in exposure.claims if (c.kind, c.state) != ("cancel", "waiting"))
        order, held = subject, balance(subject, claims)
        amount = held.left if params.amount is None else params.amount
        # Once this refund is reserved, others that still await approval cannot displace it.
        committed = balance(order, tuple(claim for claim in claims if claim.state != "waiting"))
        available = committed if exposure.is_reserved else held
        if params.currency not in (None, order.currency):
            ruling = self._impossible("changed", order)
        elif params.amount is not None and not order.money(amount).payable:
            ruling = self._impossible("not_payable", order, currency=order.currency)
        elif not _are_left(order, params.items):
            # A shop may count items as refunded although their money never arrived.
            has_failed = any(refund.status == "failed" for refund in order.refunds)
            ruling = self._impossible("items_in_doubt" if has_failed else "items_refunded", order)
        elif amount > available.left or not available.left:
            ruling = self._more_than_left(order, available, amount)
            if "under_way" in _cancellations(exposure):
                ruling = ruling.model_copy(update=_PROVISIONAL)
        else:
            automatic = total(exposure.automatic, order.currency) + amount
            rule = partial(
                self._rule, self.policy.refund, order, asked_at, returned=params.returned
            )
            ruling = rule(held.taken + amount, automatic)
            if ruling.decision == "deny" and held.waiting:
                ruling = _unless_for_those_waiting(
                    ruling, rule(committed.taken + amount, automatic)
                )
        exact = params.model_copy(
            update={"amount": amount, "currency": params.currency or order.currency}
        )
        named = [
            item.model_copy(update={"quantity": params.items[item.id]})
            for item in order.items
            if item.id in params.items
        ]
        goods = clip(", ".join(item.counted for item in named), LONGEST_LIST)
        table = "item_refund" if named else "refund"
        on_return = self._on_return(params, order) if params.returned else ""
        return self._assessment(
            table, exact, order, held, ruling, exact.money, on_return=on_return, goods=goods
        )

    def _on_return(self, params: PaymentParams, order: Order) -> str:
        if order.status == "pending":
            return self.say("return.unshipped")
        return params.how_to_return or self.say("return.how")

    def _more_than_left(self, order: Order, held: Balance, amount: Decimal) -> Ruling:
        if order.paid <= 0:
            why = "unpaid"
        elif held.left and held.taken:
            why = "more_than_left"
        elif held.left:
            why = "more_than_paid" if order.unpaid else "more_than_total"
        else:
            why = "all_requested" if held.refunded < order.paid else "all_refunded"
        ruling = self._impossible(
            why, order, left=order.money(held.left), taken=order.money(held.taken)
        )
        if held.waiting and amount <= held.left + held.waiting:
            reason = self.say.together([ruling.reason, self.say("denied.while_waiting")])
            return ruling.model_copy(update={"reason": reason})
        return ruling


class CancelAction(OrderAction[PaymentParams]):
    kind = "cancel"
    params = PaymentParams

    def assess(
        self, params: PaymentParams, subject: Order, exposure: Exposure, asked_at: datetime
    ) -> Assessment:
        order, held = subject, balance(subject, exposure.claims)
        # Cancelling repays all that is left, which voids any refund that still awaits approval.
        amount = max(order.paid - held.refunded - held.under_way, Decimal(0))
        ruling = self._closed(order, exposure)
        if not ruling and "waiting" in _cancellations(exposure) and not exposure.is_reserved:
            ruling = self._impossible("being_cancelled", order)
        ruling = ruling or self._rule(self.policy.cancel, order, asked_at, order.total)
        # A refund since then changes what is left, but not what the customer has back in all.
        is_as_agreed = params.amount in (None, amount) or params.paid == order.paid
        if ruling.decision != "deny" and not is_as_agreed:
            ruling = self._impossible("changed", order)
        is_settled = params.amount and ruling.decision == "deny"
        exact = (
            params
            if is_settled
            else params.model_copy(update={"amount": amount, "paid": order.paid})
        )
        if not exact.amount:
            return self._assessment("cancel_unpaid", exact, order, held, ruling)
        return self._assessment("cancel", exact, order, held, ruling, exact.money)


class AddressAction(OrderAction[AddressParams]):
    kind = "change_address"
    params = AddressParams

    def assess(
        self, params: AddressParams, subject: Order, exposure: Exposure, asked_at: datetime
    ) -> Assessment:
        ruling = self._closed(subject, exposure) or self._rule(
            self.policy.change_address, subject, asked_at, subject.total
        )
        held = balance(subject, exposure.claims)
        said = params.shown or params.address
        assessment = self._assessment(self.kind, params, subject, held, ruling, address=said)
        facts = assessment.facts | {self.say.to_staff("label.new_address"): params.address}
        return assessment.model_copy(update={"facts": facts})


def _cancellations(exposure: Exposure) -> set[str]:
    return {claim.state for claim in exposure.claims if claim.kind == "cancel"}


def _unless_for_those_waiting(denial: Ruling, alone: Ruling) -> Ruling:
    """Staff choose between refunds that the policy would allow singly, but not together."""
    if alone.decision in ("deny", "escalate"):
        return alone
    return Ruling(decision=WITH_WAITING.decision, row=WITH_WAITING.name, basis=denial.basis)


def _are_left(order: Order, quantities: dict[str, int]) -> bool:
    left = {item.id: item.quantity - item.refunded_quantity for item in order.items}
    return all(quantity <= left.get(line, 0) for line, quantity in quantities.items())


ORDER_ACTIONS = (RefundAction, CancelAction, AddressAction)
ORDER_KINDS = tuple(action.kind for action in ORDER_ACTIONS)
