"""What Baton reads of Stripe's objects, and how a charge becomes an order."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AfterValidator, AliasPath, BaseModel, Field

from baton import orders
from baton.actions import Receipt
from baton.money import Money
from baton.wording import clip
from tools.orders.stripe.amounts import from_minor
from tools.orders.stripe.numbers import order_number

OUR_KEY = "baton_key"  # in a refund's metadata, which outlasts the idempotency key
ENDED: dict[str | None, Literal["succeeded", "failed"]] = {
    "succeeded": "succeeded",
    "failed": "failed",
    "canceled": "failed",
}


class Customer(BaseModel):
    id: str
    created: int = 0
    email: str | None = None


class Checkout(BaseModel):
    customer: str | None = None
    payment_intent: str | None = None


class Refund(BaseModel):
    id: str
    amount: int
    status: str | None
    key: str | None = Field(None, validation_alias=AliasPath("metadata", OUR_KEY))

    @property
    def receipt(self) -> Receipt:
        return Receipt(id=self.id, status=ENDED.get(self.status, "pending"))


class Charge(BaseModel):
    id: str
    created: int
    status: str
    currency: Annotated[str, AfterValidator(str.upper)]
    amount: int
    amount_captured: int
    captured: bool
    refunded: bool
    disputed: bool
    description: str | None = None
    customers_email: str | None = Field(None, validation_alias=AliasPath("customer", "email"))
    payers_email: str | None = Field(None, validation_alias=AliasPath("billing_details", "email"))
    receipt_email: str | None = None
    intent: str | None = Field(None, validation_alias=AliasPath("payment_intent", "status"))
    # Newest first. Required, since a charge that hid its refunds could be refunded twice.
    refunds: list[Refund] = Field(validation_alias=AliasPath("refunds", "data"))
    has_more_refunds: bool = Field(validation_alias=AliasPath("refunds", "has_more"))

    @property
    def number(self) -> str:
        return order_number(self.id, self.created)

    @property
    def email(self) -> str | None:
        return self.customers_email or self.payers_email or self.receipt_email

    def receipt_of(self, key: str) -> Receipt | None:
        return next((refund.receipt for refund in self.refunds if refund.key == key), None)

    def as_order(self) -> orders.Order:
        status: Literal["pending", "delivered", "cancelled"]
        if self.status == "failed" or (
            not self.captured and (self.refunded or self.intent == "canceled")
        ):
            status, units = "cancelled", 0
        elif self.captured and self.status == "succeeded":
            # Nothing more is to come, and a policy's days count from the payment.
            status, units = "delivered", self.amount_captured
        else:
            status, units = "pending", self.amount
        refunds = tuple(
            orders.Refund(id=r.id, amount=self._amount(r.amount), status=r.receipt.status)
            for r in reversed(self.refunds)
        )
        total, placed_at = self._amount(units), datetime.fromtimestamp(self.created, UTC)
        # One subscription's payments differ only in their dates.
        asked = Money(amount=total or self._amount(self.amount), currency=self.currency)
        facts = (clip(self.description or "", 60), str(asked), f"{placed_at:%Y-%m-%d}")
        name = " · ".join(filter(None, facts))
        return orders.Order(
            id=self.number,
            email=self.email,
            status=status,
            currency=self.currency,
            total=total,
            refunded=sum((r.amount for r in refunds if r.status == "succeeded"), Decimal(0)),
            placed_at=placed_at,
            items=(orders.Item(id=self.id, name=name, quantity=1, price=total),),
            refunds=refunds,
        )

    def _amount(self, units: int) -> Decimal:
        return from_minor(units, self.currency)
