"""The policy: a table whose first matching row decides. Pure, and apart from any model."""

from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from typing import Literal, Self

from pydantic import Field, model_validator

from baton.actions import Decision, Ruling
from baton.model import Options
from baton.money import Money


@dataclass(frozen=True)
class Facts:
    currency: str
    # For a refund, all that the order would have had back; otherwise the order's total.
    amount: Decimal
    shipped: bool
    delivered: bool
    days_old: float  # since delivery, or since purchase where nothing is delivered
    automatic: Decimal  # the customer's automatic refunds in 30 days, this one included


class Row(Options):
    """Matches when every condition that it sets holds."""

    name: str
    decision: Decision
    reason: Literal["too_late", "shipped", "policy"] = "policy"
    currency: str | None = None
    over: Decimal | None = None
    at_least: Decimal | None = None
    automatic_over: Decimal | None = None
    older_than_days: int | None = None
    shipped: bool | None = None
    delivered: bool | None = None

    @model_validator(mode="after")
    def _amounts_have_a_currency(self) -> Self:
        amounts = (self.over, self.at_least, self.automatic_over)
        if self.currency is None and any(amount is not None for amount in amounts):
            raise ValueError('a row with an amount needs its currency, such as currency = "USD"')
        if self.reason == "too_late" and self.older_than_days is None:
            raise ValueError('reason = "too_late" needs older_than_days')
        return self

    def matches(self, facts: Facts) -> bool:
        return (
            self.currency in (None, facts.currency)
            and self.shipped in (None, facts.shipped)
            and self.delivered in (None, facts.delivered)
            and (self.over is None or facts.amount > self.over)
            and (self.at_least is None or facts.amount >= self.at_least)
            and (self.automatic_over is None or facts.automatic > self.automatic_over)
            and (self.older_than_days is None or facts.days_old > self.older_than_days)
        )


NO_ROW = Row(name="No row covers this request or its currency", decision="needs_approval")

REFUND_ROWS = (
    Row(name="Refund after 30 days", decision="deny", reason="too_late", older_than_days=30),
    Row(name="Refund over 200 USD", decision="escalate", currency="USD", over=Decimal(200)),
    Row(
        name="Refund of 50 to 200 USD",
        decision="needs_approval",
        currency="USD",
        at_least=Decimal(50),
    ),
    Row(name="Refund of goods not yet delivered", decision="needs_approval", delivered=False),
    Row(
        name="Automatic refunds past 100 USD in 30 days",
        decision="needs_approval",
        currency="USD",
        automatic_over=Decimal(100),
    ),
    Row(name="Refund under 50 USD", decision="auto_approve", currency="USD"),
)

CHANGE_ROWS = (
    Row(name="Already shipped", decision="deny", reason="shipped", shipped=True),
    Row(
        name="Unshipped order over 200 USD",
        decision="needs_approval",
        currency="USD",
        over=Decimal(200),
    ),
    Row(name="Unshipped order up to 200 USD", decision="auto_approve", currency="USD"),
)


class Policy(Options):
    refund: tuple[Row, ...] = REFUND_ROWS
    cancel: tuple[Row, ...] = CHANGE_ROWS
    change_address: tuple[Row, ...] = CHANGE_ROWS
    # What may be paid without staff in any 24 hours, by currency. A currency not listed has none.
    daily_cap: dict[str, Decimal] = Field(default_factory=lambda: {"USD": Decimal(5000)})

    @property
    def version(self) -> str:
        return sha256(self.model_dump_json().encode()).hexdigest()[:12]


def first_match(rows: tuple[Row, ...], facts: Facts) -> Row:
    return next((row for row in rows if row.matches(facts)), NO_ROW)


@dataclass(frozen=True)
class Autonomy:
    """The limits on acting without staff. They hold for every action, whatever its rows say."""

    allowed: bool
    daily_cap: dict[str, Decimal]

    def limit(
        self, ruling: Ruling, amount: Money | None, *, paused: bool, today: tuple[Money, ...]
    ) -> Ruling:
        if ruling.decision != "auto_approve":
            return ruling
        cap = self.daily_cap.get(amount.currency, 0) if amount else 0
        if not self.allowed:
            why = "Automatic approval is off"
        elif paused:
            why = "Automatic writes are paused"
        elif amount and total((*today, amount), amount.currency) > cap:
            why = "The daily cap on automatic payments"
        else:
            return ruling
        return ruling.model_copy(update={"decision": "needs_approval", "row": why})


def total(amounts: tuple[Money, ...], currency: str) -> Decimal:
    return sum((money.amount for money in amounts if money.currency == currency), Decimal(0))
