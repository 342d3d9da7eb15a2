"""What a team writes to teach Baton something new (docs/guides/own-actions.md)."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import BaseModel, ConfigDict, WithJsonSchema

from baton.actions import Receipt, Ruling
from baton.model import Value
from baton.people import Account

# The type of a field that is one of the customer's own orders. Baton finds it, and checks whose.
OrderId = Annotated[str, WithJsonSchema({"type": "string", "format": "order"})]


class Customer(Value):
    """Who is asking. The address comes from the platform or from staff, never from the chat."""

    id: str
    name: str
    email: str
    account: Account | None = None  # the company that they write for
    channel: str = ""  # the id of the channel that they wrote in, if they wrote in one


class Step(BaseModel):
    """One write to another system. Each method makes one attempt."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    async def execute(self, customer: Customer, key: str) -> Receipt:
        """Raise Refused or Unavailable where nothing happened. Other errors mean "unknown"."""
        raise NotImplementedError

    async def look_up(self, customer: Customer, key: str) -> Receipt | None:
        """The receipt of the write with this key, or None if it was never made. Optional."""
        raise NotImplementedError

    async def undo(self, customer: Customer, key: str) -> None:
        """Take back the write with this key, because a later step has failed. Optional."""
        raise NotImplementedError


class Action(Step):
    """Something that a customer can have done. Its fields are its parameters."""

    examples: ClassVar[Sequence[str]] = ()
    described_as: ClassVar[str] = ""  # "{days} more days of trial"
    when_done: ClassVar[str] = ""  # told to the customer, but only once there is a receipt
    currency: ClassVar[str | None] = None  # of a field named amount, which is then paid out

    async def policy(self, customer: Customer) -> Ruling:
        """Only reads. It is asked before the confirmation, and again before the write."""
        return Ruling(decision="needs_approval", row="It has no policy of its own")

    def steps(self) -> Sequence[Step]:
        return (self,)


class Lookup(BaseModel):
    """Something that a customer can ask, which changes nothing. Its fields are its parameters."""

    model_config = ConfigDict(frozen=True)

    examples: ClassVar[Sequence[str]] = ()
    private: ClassVar[bool] = False  # in a channel, only the customer sees the answer

    async def answer(self, customer: Customer) -> str:
        raise NotImplementedError
