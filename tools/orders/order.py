"""An order, as the order API describes it, and what a back end must be able to do."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Literal, Protocol

from pydantic import AfterValidator, BeforeValidator, ConfigDict

from baton.actions import Receipt
from baton.model import Value
from baton.money import Money

Time = Annotated[datetime, AfterValidator(lambda at: at if at.tzinfo else at.replace(tzinfo=UTC))]
NullIsEmpty = BeforeValidator(lambda value: value or ())


class ShopRecord(Value):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Item(ShopRecord):
    id: str
    name: str
    quantity: int
    price: Decimal
    refunded_quantity: int = 0

    @property
    def counted(self) -> str:
        return self.name if self.quantity == 1 else f"{self.quantity} × {self.name}"


class Refund(ShopRecord):
    id: str
    amount: Decimal
    status: str


class Order(ShopRecord):
    id: str
    email: str | None
    status: Literal["pending", "shipped", "delivered", "cancelled"]
    currency: Annotated[str, AfterValidator(str.upper)]
    total: Decimal
    refunded: Decimal
    placed_at: Time
    delivered_at: Time | None = None
    eta: Time | None = None
    tracking: str | None = None
    address: str | None = None
    items: Annotated[tuple[Item, ...], NullIsEmpty] = ()
    refunds: Annotated[tuple[Refund, ...], NullIsEmpty] = ()

    def money(self, amount: Decimal) -> Money:
        return Money(amount=amount, currency=self.currency)

    @property
    def contents(self) -> str:
        names = [item.counted for item in self.items]
        return ", ".join(names if len(names) <= 3 else [*names[:3], "…"])


class Backend(Protocol):
    """Each method makes one attempt, and raises only Baton's errors."""

    async def order(self, order_id: str) -> Order | None: ...

    async def orders_of(self, email: str) -> list[Order]: ...

    async def refund(
        self, order_id: str, amount: Money, items: dict[str, int], reason: str, key: str
    ) -> Receipt: ...

    async def cancel(self, order_id: str, reason: str, key: str) -> Receipt: ...

    async def change_address(self, order_id: str, address: str, key: str) -> Receipt: ...

    async def operation(self, key: str) -> Receipt | None: ...
