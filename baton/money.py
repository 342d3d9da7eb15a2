"""Money: always decimal, always with its currency."""

from decimal import Decimal

from babel.numbers import get_currency_precision

from baton.model import Value


class Money(Value):
    amount: Decimal
    currency: str

    @property
    def smallest_unit(self) -> Decimal:
        return Decimal(1).scaleb(-get_currency_precision(self.currency))

    @property
    def payable(self) -> bool:
        """Positive, and a whole number of the currency's smallest unit."""
        units = self.amount / self.smallest_unit
        return units > 0 and units == units.to_integral_value()

    @property
    def digits(self) -> str:
        """The amount as APIs and forms take it, such as 20.00."""
        return f"{self.amount:.{get_currency_precision(self.currency)}f}"

    def __str__(self) -> str:
        return f"{self.digits} {self.currency}"
