"""The run's own action: a voucher from the shop, which a chain of approvers decides."""

import os
from dataclasses import dataclass
from decimal import Decimal

import httpx
from pydantic import Field

import baton

SHOP_VARIABLE, TOKEN_VARIABLE = "CHAOS_VOUCHER_SHOP", "CHAOS_VOUCHER_TOKEN"


@dataclass(frozen=True)
class Chain:
    """The addresses of one customer's approvers. The owner has no deputy, and so falls to staff."""

    manager: str
    deputy: str
    owner: str

    @classmethod
    def of(cls, customer_email: str | None) -> "Chain":
        handle = (customer_email or "").partition("@")[0]
        return cls(*(f"{role}.{handle}@example.org" for role in ("manager", "deputy", "owner")))


class Voucher(baton.Action):
    """Get a loyalty voucher"""

    examples = (
        "Please send me a loyalty voucher",
        "I'd like a $10 loyalty voucher for order 12345",
        "Can I have a loyalty voucher for my order?",
    )
    described_as = "a loyalty voucher of {amount} for order {order}"
    when_done = "Your loyalty voucher of {amount} for order {order} is issued."
    currency = "USD"

    order: baton.OrderId
    amount: Decimal = Field(gt=0, description="For how much?")

    async def policy(self, customer: baton.Customer) -> baton.Ruling:
        chain = Chain.of(customer.email)
        first = baton.Approver(who=chain.manager, deputy=chain.deputy)
        return baton.Ruling(
            decision="needs_approval", row="Vouchers", approver=[first, chain.owner]
        )

    async def execute(self, customer: baton.Customer, key: str) -> baton.Receipt:
        async with _shop() as shop:
            answer = await shop.post(
                f"/orders/{self.order}/vouchers",
                json={"amount": str(self.amount)},
                headers={"Idempotency-Key": key},
            )
        if answer.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise baton.Unavailable("the shop asks for a pause")
        return baton.Receipt(**answer.raise_for_status().json())

    async def look_up(self, customer: baton.Customer, key: str) -> baton.Receipt | None:
        async with _shop() as shop:
            answer = await shop.get(f"/operations/{key}")
        if answer.status_code == httpx.codes.NOT_FOUND:
            return None
        return baton.Receipt(**answer.raise_for_status().json())


def _shop() -> httpx.AsyncClient:
    """It is plain HTTP on loopback, so no time goes on loading certificates."""
    headers = {"Authorization": f"Bearer {os.environ[TOKEN_VARIABLE]}"}
    return httpx.AsyncClient(base_url=os.environ[SHOP_VARIABLE], headers=headers, verify=False)
