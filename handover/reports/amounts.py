"""Amounts as figures hold them, and as reports give them."""

from collections.abc import Iterable
from decimal import Decimal

from baton.money import Money


def read_amount(written: str) -> tuple[Decimal, str]:
    """Read "20.00 USD"."""
    amount, currency = written.split(" ")
    return Decimal(amount), currency


def money(written: str) -> Money:
    amount, currency = read_amount(written)
    return Money(amount=amount, currency=currency)


def sum_in(amounts: Iterable[Decimal], currency: str) -> Decimal:
    """With the currency's usual decimal places."""
    return Decimal(Money(amount=sum(amounts, Decimal(0)), currency=currency).digits)


def total_in(amounts: Iterable[Money | None], currency: str) -> Decimal:
    """The sum of those that are in this currency."""
    return sum_in((each.amount for each in amounts if each and each.currency == currency), currency)
