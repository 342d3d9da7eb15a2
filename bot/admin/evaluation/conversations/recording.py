"""Stands between the desk and a team's systems: reads go through, and writes are only recorded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from redis.asyncio import Redis

from baton.actions import Receipt
from baton.clock import Clock
from baton.orders import Backend, Change, Order, Refund
from baton.plugins import Action, Customer, Step
from bot.admin.evaluation.case_file import Writable
from bot.admin.evaluation.cases import Write
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from tools.orders.sample import SampleShop
from tools.plugins.fields import as_stored

SHOP_WRITES = {
    "refund": ("order_id", "amount", "items"),
    "cancel": ("order_id", "amount"),
    "change_address": ("order_id", "address"),
}


@dataclass
class Recording:
    """Of the conversation in hand, by idempotency key."""

    writes: dict[str, Write] = field(default_factory=dict)
    changes: dict[str, Change] = field(default_factory=dict)  # those of them that are the shop's

    def add(self, change: Change) -> None:
        amount = str(change.amount.amount if change.amount else 0)
        values = change.model_dump() | {"amount": amount}
        params = {name: values[name] for name in SHOP_WRITES[change.kind]}
        self.writes[change.key] = Write(kind=change.kind, **params)
        self.changes[change.key] = change

    def clear(self) -> None:
        self.writes.clear()
        self.changes.clear()


def writable(settings: Settings, config: Config) -> Writable:
    own = {name: tuple(action.model_fields) for name, action in config.plugins.actions.items()}
    return {**(SHOP_WRITES if config.has_shop(settings) else {}), **own}


def recording_shop(shop: Backend, recording: Recording, redis: Redis, clock: Clock) -> Backend:
    if not isinstance(shop, SampleShop):
        return _RecordingShop(shop, recording)
    return _RecordingSampleShop(redis, clock, recording)


def with_recording_actions(config: Config, recording: Recording) -> Config:
    actions = {
        name: _recorded(name, action, recording) for name, action in config.plugins.actions.items()
    }
    plugins = config.plugins.model_copy(update={"actions": actions})
    return config.model_copy(update={"plugins": plugins})


class _RecordingShop(Backend):
    """It shows each order as this conversation's writes would have left it."""

    def __init__(self, shop: Backend, recording: Recording) -> None:
        self.can, self._recording = shop.can, recording
        self._order, self._orders_of = shop.order, shop.orders_of

    async def order(self, order_id: str) -> Order | None:
        order = await self._order(order_id)
        return order and self._as_changed(order)

    async def orders_of(self, email: str) -> list[Order]:
        return [self._as_changed(order) for order in await self._orders_of(email)]

    async def execute(self, change: Change) -> Receipt:
        self._recording.add(change)
        return _receipt(change.key)

    async def look_up(self, change: Change) -> Receipt | None:
        return _receipt(change.key) if change.key in self._recording.changes else None

    def _as_changed(self, order: Order) -> Order:
        for change in self._recording.changes.values():
            if change.order_id == order.id:
                order = order.model_copy(update=_effect(change, order))
        return order


class _RecordingSampleShop(SampleShop):
    """It lives in the conversation's own database, and keeps the sample shop's default policy."""

    def __init__(self, redis: Redis, clock: Clock, recording: Recording) -> None:
        super().__init__(redis, clock)
        self._recording = recording

    async def execute(self, change: Change) -> Receipt:
        self._recording.add(change)
        return await super().execute(change)


def _effect(change: Change, order: Order) -> dict[str, object]:
    if change.kind == "change_address":
        return {"address": change.address}
    amount = change.amount.amount if change.amount else Decimal(0)
    refund = Refund(id=_receipt(change.key).id, amount=amount, status="succeeded")
    repaid = {"refunded": order.refunded + amount, "refunds": (*order.refunds, refund)}
    if change.kind == "cancel":
        return {**(repaid if amount else {}), "status": "cancelled", "eta": None}
    items = tuple(
        item.model_copy(
            update={"refunded_quantity": item.refunded_quantity + change.items.get(item.id, 0)}
        )
        for item in order.items
    )
    return {**repaid, "items": items}


def _recorded(kind: str, action: type[Action], recording: Recording) -> type[Action]:
    """The desk writes only through an action's steps, so none of the team's own is ever run."""

    class Record(Step):
        write: Write

        async def execute(self, customer: Customer, key: str) -> Receipt:
            recording.writes[key] = self.write
            return _receipt(key)

    def steps(self: Action) -> Sequence[Step]:
        return [Record(write=Write.model_validate(as_stored(self) | {"kind": kind}))]

    same = {"__doc__": action.__doc__, "__module__": action.__module__}
    return type(action.__name__, (action,), same | {"steps": steps})


def _receipt(key: str) -> Receipt:
    return Receipt(id=f"R-{key[-6:].upper()}", status="succeeded")
