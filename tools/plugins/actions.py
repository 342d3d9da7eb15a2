"""A team's own action, as one more instance of the one action definition."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from functools import partial
from typing import Annotated, NoReturn

import structlog
from pydantic import ConfigDict, Field, InstanceOf, TypeAdapter, ValidationError

from baton.actions import ActionKind, AnyAction, Assessment, Call, Exposure, Ruling, digest
from baton.errors import NotFound, Unavailable
from baton.model import Value
from baton.money import Money
from baton.orders import Order
from baton.people import Person, pseudonym
from baton.plugins import Action, Customer, Step
from baton.wording import Wording, clip
from tools.actions.ledger import CUSTOMER_WINDOW
from tools.calls.dependency import Dependency
from tools.orders.access import Orders
from tools.orders.words import describe, summarise
from tools.plugins.calling import MAYBE_RECEIPT, RECEIPT, as_customer, reading, writing
from tools.plugins.fields import as_stored, filled, order_field, parameters_of, reason_of
from tools.plugins.loading import defines

log = structlog.get_logger()
RULING, ANYTHING = TypeAdapter(Ruling), TypeAdapter(object)
STEPS: TypeAdapter[list[Step]] = TypeAdapter(Annotated[list[InstanceOf[Step]], Field(min_length=1)])
OWN = "own:"  # the prefix of plugins' targets in the ledger
SHOWN = 500  # characters of a text that are repeated in a sentence


class InvalidParameters(NotFound):
    """The action will not take these values as they stand. Its text is for the customer."""


class StoredParams(Value):
    """Parameters as they were stored, perhaps for an earlier version of the action."""

    model_config = ConfigDict(extra="allow")


RuledAction = tuple[Action, Ruling, Order | None]


class MissingAction(ActionKind[StoredParams, RuledAction]):
    """An action that is not configured. Its requests wait, since a deployment may bring it."""

    params = StoredParams

    def __init__(self, kind: str) -> None:
        self.kind = self.dependency = kind

    def target(self, customer: Person, params: StoredParams) -> str:
        return _target(self.kind, customer)

    async def load(self, customer: Person, params: StoredParams) -> RuledAction:
        raise self._error

    def assess(self, *_: object, **__: object) -> NoReturn:
        raise self._error

    def calls(self, customer: Person, params: StoredParams) -> Sequence[Call]:
        return [_failing_call(self.kind, self._error)]

    @property
    def _error(self) -> Unavailable:
        return Unavailable(f"nothing in Baton's settings can make {self.kind} any more")


class ActionRegistry(dict[str, AnyAction]):
    def __missing__(self, kind: str) -> AnyAction:
        return MissingAction(kind)


@dataclass
class PluginAction(ActionKind[StoredParams, RuledAction]):
    kind: str
    plugin: type[Action]
    system: Dependency
    say: Wording
    orders: Orders | None
    params = StoredParams
    # Not for ever, since the target is the customer and not an order.
    rejection_lasts = CUSTOMER_WINDOW

    def __post_init__(self) -> None:
        self.dependency = self.system.breaker.dependency

    def target(self, customer: Person, params: StoredParams) -> str:
        return _target(self.kind, customer)

    async def load(self, customer: Person, params: StoredParams) -> RuledAction:
        action = self._instance(params)
        order = await self._own_order(customer, action)  # before any of the team's code sees it
        asking = partial(reading, action.policy, RULING, as_customer(customer))
        return action, await self.system.read(asking), order

    def assess(
        self, params: StoredParams, subject: RuledAction, exposure: Exposure, asked_at: datetime
    ) -> Assessment:
        (action, ruling, order), say, staff = subject, self.say, self.say.to_staff
        exact, values = as_stored(action), _values(action)
        amount = values["amount"] if action.currency else None
        assert amount is None or isinstance(amount, Money)
        labels = {parameter.name: parameter.label for parameter in parameters_of(self.plugin)}
        given = {name: value for name, value in values.items() if value is not None}
        values = dict.fromkeys(values, "") | {
            name: clip(value, SHOWN) if isinstance(value, str) else value
            for name, value in given.items()
        }
        for_staff, values = _with_weekdays(values, staff), _with_weekdays(values, say)
        name = say(f"{self.kind}.described_as", **values)
        # The customer confirms every value, so those that the sentence omits are listed after it.
        # To find them in any rewording or translation, it is rendered with a marker in each blank.
        marked = say(f"{self.kind}.described_as", **{field: f"\0{field}\0" for field in values})
        details = [
            say("own.detail", label=labels[field], value=values[field])
            for field in given
            if f"\0{field}\0" not in marked
        ]
        facts = {
            labels[field]: value if isinstance(value, str) else staff.show(for_staff[field])
            for field, value in given.items()
            if value is not amount
        }
        if order and (field := order_field(self.plugin)):
            details.append(say("own.order", order=order.id, items=describe(order, say)))
            facts[field.label] = summarise(order, staff)
        recent = _recent(exposure, asked_at)
        if amount and recent:
            earlier = Money(amount=recent, currency=amount.currency)
            facts[staff("own.recent", days=CUSTOMER_WINDOW.days)] = staff.show(earlier)
        return Assessment(
            ruling=self._with_safeguards(ruling, amount, digest(exact), exposure),
            params=exact,
            amount=amount,
            at_stake=amount and Money(amount=amount.amount + recent, currency=amount.currency),
            editable=amount is not None,
            name=name,
            label=staff(f"{self.kind}.described_as", **for_staff),
            question=say.together([say("own.question", request=name), *details]),
            done=say(f"{self.kind}.when_done", **values),
            facts=facts,
        )

    def calls(self, customer: Person, params: StoredParams) -> Sequence[Call]:
        try:
            return [_call(step, as_customer(customer)) for step in self._steps(params)]
        except (Unavailable, InvalidParameters) as fault:
            return [_failing_call(self.kind, Unavailable(str(fault)))]

    async def _own_order(self, customer: Person, action: Action) -> Order | None:
        """Raises NotFound unless the order that it names is this customer's."""
        field = order_field(self.plugin)
        if field is None or (order_id := getattr(action, field.name)) is None:
            return None
        if self.orders is None:
            raise Unavailable("no shop is connected to say whose the order is")
        return await self.orders.one(customer, order_id)

    def _steps(self, params: StoredParams) -> Sequence[Step]:
        action = self._instance(params)
        try:
            return STEPS.validate_python(action.steps())
        except Exception as error:
            log.error("a plugin failed", method=action.steps.__qualname__, exc_info=error)
            raise Unavailable(f"{action.steps.__qualname__} gave no list of baton.Step") from error

    def _instance(self, params: StoredParams) -> Action:
        stored = params.model_dump(mode="json")
        try:
            action = filled(self.plugin, stored)
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] != "missing":  # a date has passed, say, or staff went below a minimum
                raise InvalidParameters(
                    self.say("own.no_longer_fits", reason=reason_of(fault))
                ) from None
            raise Unavailable(
                f"{self.plugin.__name__} needs {fault['loc'][0]}, which this request lacks"
            ) from None
        for name, value in as_stored(action).items():
            before, exact = stored.get(name, value), getattr(action, name)
            is_a_sum = isinstance(exact, Decimal) and before is not None
            if before != value and not (is_a_sum and Decimal(str(before)) == exact):
                log.error("a validator changed a checked value", action=self.kind, field=name)
                raise InvalidParameters(self.say("own.changed"))
        return action

    def _with_safeguards(
        self, ruling: Ruling, amount: Money | None, own_digest: str, exposure: Exposure
    ) -> Ruling:
        say = self.say
        unfinished = [claim for claim in exposure.claims if claim.state != "done"]
        if ruling.decision == "deny":
            return ruling.model_copy(update={"reason": ruling.reason or say("own.denied")})
        if any(claim.digest == own_digest for claim in unfinished):
            return Ruling(decision="deny", row=say("own.twin_row"), reason=say("own.twin"))
        if amount and not amount.payable:
            return Ruling(
                decision="deny", row=say("impossible.not_payable"), reason=say("own.denied")
            )
        # The policy cannot see a write that is under way, so together they might exceed a limit.
        if ruling.decision == "auto_approve" and any(c.state == "under_way" for c in unfinished):
            return Ruling(decision="needs_approval", row=say("own.racing_row"))
        # Nor does the policy see a payment that waits, which staff may be about to reject.
        if ruling.decision == "auto_approve" and amount and unfinished:
            return Ruling(decision="needs_approval", row=say("own.waiting_row"))
        return ruling


def _target(kind: str, customer: Person) -> str:
    return f"{OWN}{kind}:{pseudonym(customer)}"


def _recent(exposure: Exposure, asked_at: datetime) -> Decimal:
    """What else the customer has had or asked for, so that a sum cannot be split to pass."""
    since = asked_at - CUSTOMER_WINDOW
    amounts = (
        claim.amount
        for claim in exposure.claims
        if claim.state != "done" or (claim.reserved_at and claim.reserved_at > since)
    )
    return sum(amounts, Decimal(0))


def _values(action: Action) -> dict[str, object]:
    values = {name: value.value if isinstance(value, Enum) else value for name, value in action}
    if action.currency:
        values["amount"] = Money(amount=values["amount"], currency=action.currency)
    return values


def _with_weekdays(values: dict[str, object], say: Wording) -> dict[str, object]:
    """Someone who wrote "next Friday" can then see at once whether they were understood."""
    return {name: say.with_weekday(v) if isinstance(v, date) else v for name, v in values.items()}


def _call(step: Step, customer: Customer) -> Call:
    async def undo(key: str) -> None:
        await writing(step.undo, ANYTHING, customer, key)

    look_up = partial(reading, step.look_up, MAYBE_RECEIPT, customer)
    return Call(
        name=type(step).__name__,
        execute=partial(writing, step.execute, RECEIPT, customer),
        look_up=look_up if defines(type(step), "look_up") else None,
        undo=undo if defines(type(step), "undo") else None,
    )


def _failing_call(name: str, fault: Unavailable) -> Call:
    async def fail(key: str) -> NoReturn:
        raise fault

    return Call(name, execute=fail, look_up=fail)
