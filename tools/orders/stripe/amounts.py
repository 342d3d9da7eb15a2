"""Stripe's whole-number amounts. Its decimal places are not always the currency's own."""

from decimal import Decimal

from baton.errors import Refused
from baton.money import Money

# ISK and UGX have no decimals either, but Stripe still counts them in hundredths.
NO_DECIMALS = {
    *("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"),
    *("PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"),
}
THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}
STEPS = {"ISK": 100, "UGX": 100} | dict.fromkeys(THREE_DECIMALS, 10)


def from_minor(units: int, currency: str) -> Decimal:
    return Decimal(units).scaleb(-_places(currency))


def to_minor(money: Money) -> int:
    """Never rounded: what is paid is what the customer confirmed."""
    units, step = money.amount.scaleb(_places(money.currency)), STEPS.get(money.currency, 1)
    if units % step:
        least = from_minor(step, money.currency).normalize()
        raise Refused(f"Stripe refunds {money.currency} only in steps of {least:f}")
    return int(units)


def _places(currency: str) -> int:
    return 0 if currency in NO_DECIMALS else 3 if currency in THREE_DECIMALS else 2
