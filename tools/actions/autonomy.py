"""The limits on acting without staff. They hold for every action, whatever its policy says."""

from dataclasses import dataclass
from decimal import Decimal

from baton.actions import Ruling
from baton.money import Money


@dataclass(frozen=True)
class Autonomy:
    allowed: frozenset[str]  # the kinds of action that may go ahead by themselves
    daily_cap: dict[str, Decimal]

    def limit(
        self,
        kind: str,
        ruling: Ruling,
        amount: Money | None,
        *,
        paused: bool,
        today: tuple[Money, ...],
    ) -> Ruling:
        if ruling.decision != "auto_approve":
            return ruling
        cap = self.daily_cap.get(amount.currency, 0) if amount else 0
        if kind not in self.allowed:
            why = "Automatic approval is off"
        elif paused:
            why = "Automatic changes are paused"
        elif amount and total((*today, amount), amount.currency) > cap:
            why = "The daily cap on automatic payments"
        else:
            return ruling
        return ruling.model_copy(update={"decision": "needs_approval", "row": why})


def total(amounts: tuple[Money, ...], currency: str) -> Decimal:
    return sum((money.amount for money in amounts if money.currency == currency), Decimal(0))
