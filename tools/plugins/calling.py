"""Calls a team's code, validates what it returns, and turns its errors into Baton's."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import structlog
from pydantic import TypeAdapter, ValidationError

from baton.actions import Receipt
from baton.errors import MalformedRecord, OutcomeUnknown, Refused, SetupError, Unavailable
from baton.orders import Backend, Change, Order
from baton.people import Person
from baton.plugins import Customer
from baton.wording import clip

log = structlog.get_logger()
T = TypeVar("T")
RECEIPT = TypeAdapter(Receipt)
MAYBE_RECEIPT: TypeAdapter[Receipt | None] = TypeAdapter(Receipt | None)
MAYBE_ORDER: TypeAdapter[Order | None] = TypeAdapter(Order | None)
ORDERS = TypeAdapter(list[Order])
LONGEST_CAUSE = 200


def as_customer(person: Person) -> Customer:
    return Customer(
        id=person.id,
        name=person.name,
        email=person.email or "",
        account=person.account,
        channel=person.channel,
    )


async def reading(method: Callable[..., Awaitable[Any]], shape: TypeAdapter[T], *given: Any) -> T:
    """Raises only Unavailable. An error's own text may hold a secret, so it is not passed on."""
    try:
        result = await method(*given)
    except Unavailable:
        raise
    except Exception as error:
        raise Unavailable(_raised(method, error)) from error
    try:
        return shape.validate_python(result)
    except ValidationError:
        raise MalformedRecord(_returned(method, result)) from None


async def writing(method: Callable[..., Awaitable[Any]], shape: TypeAdapter[T], *given: Any) -> T:
    try:
        result = await method(*given)
    except Refused as refusal:
        raise Refused(clip(str(refusal), LONGEST_CAUSE)) from refusal
    except (Unavailable, OutcomeUnknown):
        raise
    except Exception as error:
        raise OutcomeUnknown(_raised(method, error)) from error
    try:
        return shape.validate_python(result)
    except ValidationError:
        raise OutcomeUnknown(_returned(method, result), accepted=True) from None


class PluginBackend(Backend):
    def __init__(self, backend: type[Backend]) -> None:
        try:
            self._backend = backend()
        except Exception as error:
            raise SetupError(
                f"plugins.backend: {backend.__name__}() failed ({type(error).__name__}: {error}). "
                "Baton makes it with no arguments."
            ) from None
        self.can = frozenset(backend.can)
        self.refunds_can_fail_for_days = self._backend.refunds_can_fail_for_days

    async def order(self, order_id: str) -> Order | None:
        return await reading(self._backend.order, MAYBE_ORDER, order_id)

    async def orders_of(self, email: str) -> list[Order]:
        return await reading(self._backend.orders_of, ORDERS, email)

    async def execute(self, change: Change) -> Receipt:
        return await writing(self._backend.execute, RECEIPT, change)

    async def look_up(self, change: Change) -> Receipt | None:
        return await reading(self._backend.look_up, MAYBE_RECEIPT, change)

    async def check(self) -> None:
        await reading(self._backend.check, TypeAdapter(object))


def _raised(method: Callable[..., Any], error: Exception) -> str:
    log.error("a plugin failed", method=method.__qualname__, exc_info=error)
    return f"{method.__qualname__} raised {type(error).__name__}"


def _returned(method: Callable[..., Any], result: object) -> str:
    return f"{method.__qualname__} returned {type(result).__name__}, which Baton cannot use"
