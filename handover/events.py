"""What can happen to a conversation, in no platform's terms."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from baton.masking import mask, mask_with_passwords
from baton.model import Value
from handover.messages import Content
from handover.places import Place
from tools.breaker import OutageReport

Masked = Annotated[str, AfterValidator(mask)]


class Written(Value):
    """A message where customers write. Its author may turn out to be staff."""

    type: Literal["written"] = "written"
    id: str
    by: str
    place: Place
    text: Annotated[str, AfterValidator(mask_with_passwords)]
    sent_at: datetime  # by the platform's clock
    received_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    direct: bool = False
    to_bot: bool = False
    thread_author: str | None = None  # who began the thread that this replies in
    files: int = 0
    over_limit: int = 0  # how far past the rate limit its author was


class StaffTalk(Value):
    """A message in the thread of one of the conversation's cards."""

    type: Literal["staff_talk"] = "staff_talk"
    id: str
    by: str
    place: Place
    text: Masked
    to_bot: bool = False
    files: int = 0


class Clicked(Value):
    """A button, or the form that a button opened."""

    type: Literal["clicked"] = "clicked"
    id: str
    by: str
    place: Place
    verb: str
    item: str = ""  # the proposal, handover or order that the button was made for
    version: int = 0
    typed: Masked = ""


class Tick(Value):
    """Something on the ticket is due."""

    type: Literal["tick"] = "tick"
    id: str


class CardDeleted(Value):
    type: Literal["card_deleted"] = "card_deleted"
    id: str


class Undelivered(Value):
    """The platform has refused, for good, a message to the customer."""

    type: Literal["undelivered"] = "undelivered"
    id: str
    cause: str


class OutageChanged(Value):
    type: Literal["outage"] = "outage"
    id: str
    report: OutageReport


class Announcement(Value):
    """Something for the staff channel that belongs to no ticket."""

    type: Literal["announcement"] = "announcement"
    id: str
    content: Content


Event = Annotated[
    Written | StaffTalk | Clicked | Tick | CardDeleted | Undelivered | OutageChanged | Announcement,
    Field(discriminator="type"),
]
EVENTS: TypeAdapter[Event] = TypeAdapter(Event)
