"""A row of the policy, and which row of a table decides a request."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from baton.actions import Decision
from baton.model import Options
from baton.vocabulary import Tier


def _currency(typed: str) -> str:
    if not (len(typed) == 3 and typed.isascii() and typed.isalpha()):
        raise ValueError(f'"{typed}" is not a currency. Use its three letters, such as "USD"')
    return typed.upper()


CurrencyCode = Annotated[str, AfterValidator(_currency)]
AmountLimit = Annotated[Decimal, Field(ge=0, lt=10**15)]


@dataclass(frozen=True)
class Facts:
    currency: str
    # For a refund, all that the order would have had back; otherwise the order's total.
    amount: Decimal
    shipped: bool
    delivered: bool
    days_old: float  # since delivery, or since purchase where nothing is delivered
    automatic: Decimal  # the customer's automatic refunds in 30 days, this one included
    returned: bool = False  # the refund is for goods that the customer sends back
    account: str = ""
    tier: str = ""


class PolicyRow(Options):
    """Matches when every condition that it sets holds."""

    name: str = Field(min_length=1)
    decision: Decision
    reason: Literal["too_late", "shipped", "policy"] = "policy"
    currency: CurrencyCode | None = None
    over: AmountLimit | None = None
    at_least: AmountLimit | None = None
    automatic_over: AmountLimit | None = None
    older_than_days: int | None = Field(None, ge=0)
    shipped: bool | None = None
    delivered: bool | None = None
    returned: bool | None = None
    account: str | None = None
    tier: Tier | None = None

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
            and self.returned in (None, facts.returned)
            and self.account in (None, facts.account)
            and self.tier in (None, facts.tier)
            and (self.over is None or facts.amount > self.over)
            and (self.at_least is None or facts.amount >= self.at_least)
            and (self.automatic_over is None or facts.automatic > self.automatic_over)
            and (self.older_than_days is None or facts.days_old > self.older_than_days)
        )


NO_ROW = PolicyRow(name="No row covers this request or its currency", decision="needs_approval")
A_RETURN = PolicyRow(name="A return of goods", decision="needs_approval")
WITH_WAITING = PolicyRow(
    name="Denied if the refunds that are waiting are paid first", decision="needs_approval"
)


def first_match(rows: tuple[PolicyRow, ...], facts: Facts) -> PolicyRow:
    return next((row for row in rows if row.matches(facts)), NO_ROW)


def deciding_row(rows: tuple[PolicyRow, ...], facts: Facts) -> PolicyRow:
    """A refund for a return is automatic only if its row says `returned = true`."""
    row = first_match(rows, facts)
    is_unintended = facts.returned and row.decision == "auto_approve" and not row.returned
    return A_RETURN if is_unintended else row
