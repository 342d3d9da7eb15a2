"""What the demo page is given: its cast, and a view behind the scenes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, Protocol

from pydantic import BaseModel


@dataclass(frozen=True)
class Suggestion:
    """A chip above the composer. Pressing it sends `text`, which may be a slash command.

    With `in_a_row`, each line of the text is a message of its own in the channel.
    """

    label: str
    text: str
    in_a_row: bool = False


@dataclass(frozen=True)
class Cast:
    """People are user ids, and the first of each list is who the visitor starts as."""

    support_channels: Sequence[str]
    staff_channel: str
    customers: Sequence[str]
    staff: Sequence[str]
    notes: Mapping[str, str] = field(default_factory=dict)
    suggestions: Mapping[str, Sequence[Suggestion]] = field(default_factory=dict)
    routed_channels: Sequence[str] = ()
    approvers: Sequence[str] = ()  # who are not staff
    desk: str = ""
    desks: Mapping[str, str] = field(default_factory=dict)  # the title of each one on offer


class TurnRow(BaseModel):
    ticket: str
    said: str
    graph: Literal["conversation", "action"]
    path: list[str]
    outcome: str


class OrderRow(BaseModel):
    """`customer` is a name or an address. The page hides `refunded` if it is empty or zero."""

    id: str
    customer: str
    items: str
    status: str
    address: str = ""
    total: str
    refunded: str


class PaymentRow(BaseModel):
    order: str
    kind: str
    amount: str
    at: datetime


class ChangeRow(BaseModel):
    what: str
    whose: str
    at: datetime


class IssueRow(BaseModel):
    number: int
    title: str
    state: str


class HeldRow(BaseModel):
    """A ticket that a person has taken over, so that the bot is silent in it."""

    ticket: str
    user: str
    owner: str
    thread: str | None


class BackstageView(BaseModel):
    """Amounts come formatted, and lists newest first. A desk with no shop has only `changes`."""

    system: str = "shop"
    turns: list[TurnRow]
    held: list[HeldRow] = []
    orders: list[OrderRow] = []
    payments: list[PaymentRow] = []
    paid_total: str = ""
    changes: list[ChangeRow] = []
    issues: list[IssueRow] | None = None  # None on a desk with no tracker
    shop_broken: bool = False
    worker_running: bool


class Backstage(Protocol):
    async def view(self) -> BackstageView:
        """Each open page asks about once a second."""

    async def report(self) -> str:
        """A page of HTML, with its styles inside it."""

    async def close_issue(self, number: int, *, fixed: bool) -> None: ...

    def change_desk(self, name: str) -> None:
        """The server stops, and comes back as that desk."""

    async def skip(self, by: timedelta) -> None:
        """Move the clock ahead, for the bot and for the stand-in."""

    async def set_shop_broken(self, broken: bool) -> None: ...

    async def set_worker_running(self, running: bool) -> None:
        """Stopping gives the worker no warning, as with `kill -9`."""
