"""What an action is: a write that is confirmed, ruled on, perhaps approved, and made once."""

import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from hashlib import sha256
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from baton.model import Value
from baton.money import Money
from baton.people import Account, Person
from baton.wording import Wording

Params = TypeVar("Params", bound=BaseModel)
Subject = TypeVar("Subject")
Decision = Literal["auto_approve", "needs_approval", "escalate", "deny"]
MANAGER = "manager"
ApproverName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Receipt(Value):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    status: Literal["succeeded", "pending", "failed"]


class Approver(Value):
    """Each name is an e-mail address, a member id, or "manager" for the requester's own."""

    model_config = ConfigDict(extra="forbid")

    who: ApproverName
    deputy: ApproverName | None = None  # asked if the first has left or stays silent


def _as_chain(named: object) -> object:
    links = named if isinstance(named, list | tuple) else [] if named is None else [named]
    return [Approver(who=link) if isinstance(link, str) else link for link in links]


class Ruling(Value):
    # A misspelt field must not leave a request with fewer checks than its author meant.
    model_config = ConfigDict(extra="forbid")

    decision: Decision
    row: str
    reason: str = ""  # of a denial, in words for the customer
    basis: dict[str, Any] | None = None  # the facts that the rows were tried on, for a backtest
    provisional: bool = False  # a denial that rests on another write, which may yet fail
    # Who decides in place of staff: one, or several who are asked in turn.
    approver: Annotated[Sequence[Approver], BeforeValidator(_as_chain)] = Field([], max_length=10)

    @model_validator(mode="after")
    def _asks_its_approver(self) -> Self:
        if self.approver and self.decision == "auto_approve":
            raise ValueError('Nobody is asked for "auto_approve". Use "needs_approval"')
        return self


class Assessment(Value):
    """An action as it would be made now, and what the policy says of it."""

    ruling: Ruling
    params: dict[str, Any]  # with every default filled in, so the customer confirms exact values
    amount: Money | None = None  # the money that it moves
    at_stake: Money | None = None  # including earlier payments on the target; picks the approvers
    editable: bool = False
    # Paid by other means. If this rises, an approval was given on old facts and is asked again.
    paid_elsewhere: Decimal = Decimal(0)
    name: str  # "a refund of $20.00 on order 1001"
    label: str  # the same, in the team's language
    question: str  # asks the customer to confirm
    done: str  # told to the customer, but only once there is a receipt
    facts: dict[str, str] = {}  # for staff's cards


@dataclass(frozen=True)
class Claim:
    """Another action on the same target, from any conversation."""

    kind: str
    amount: Decimal
    state: Literal["waiting", "under_way", "done", "rejected"]
    receipt_id: str | None = None
    digest: str = ""  # of its parameters
    reserved_at: datetime | None = None


@dataclass(frozen=True)
class Exposure:
    """What the ledger holds against a target and a customer, apart from this action."""

    claims: tuple[Claim, ...] = ()
    automatic: tuple[Money, ...] = ()  # this customer's, of this kind, in the last 30 days
    is_reserved: bool = False  # this action already has an entry in the ledger


@dataclass(frozen=True)
class Call:
    """One outside effect. Each function takes its idempotency key, and makes one attempt."""

    name: str
    # Raises Refused, Unavailable or OutcomeUnknown.
    execute: Callable[[str], Awaitable[Receipt]]
    # Gives None if it was never made. Without one, a call in doubt is left to a person.
    look_up: Callable[[str], Awaitable[Receipt | None]] | None = None
    undo: Callable[[str], Awaitable[None]] | None = None


class ActionKind(ABC, Generic[Params, Subject]):
    kind: str
    params: type[Params]
    say: Wording
    dependency: str  # names the breaker that its calls go through
    # How long staff's rejection sends the next request on its target to staff. None is for ever.
    rejection_lasts: timedelta | None = None
    account: Account | None = None

    def serving(self, customer: Person, say: Wording) -> Self:
        """The same action, which rules for that customer's account and in their language."""
        own = copy(self)
        own.say, own.account = say, customer.account
        return own

    @abstractmethod
    def target(self, customer: Person, params: Params) -> str:
        """Name what is changed. Actions on one target share a ledger."""

    @abstractmethod
    async def load(self, customer: Person, params: Params) -> Subject:
        """Read the target as it is now. Raise NotFound unless it is this customer's."""

    @abstractmethod
    def assess(
        self, params: Params, subject: Subject, exposure: Exposure, asked_at: datetime
    ) -> Assessment:
        """Rule on the request. Pure: it is called again whenever the ledger has moved."""

    @abstractmethod
    def calls(self, customer: Person, params: Params) -> Sequence[Call]:
        """What makes it happen, in order."""

    @property
    def can_fail_for_days(self) -> int:
        """How long a success can still turn into a failure, as when a bank returns a refund."""
        return 0

    def lowered(self, params: Params, amount: Decimal) -> Params:
        """The same request for less. Called only where the assessment was editable."""
        return params.model_copy(update={"amount": amount})


def digest(params: Mapping[str, Any]) -> str:
    return sha256(json.dumps(params, sort_keys=True).encode()).hexdigest()[:12]


AnyAction = ActionKind[Any, Any]
