"""What can happen to a conversation, in no platform's terms."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, TypeAdapter

from baton.masking import mask, mask_with_passwords
from baton.model import Value
from baton.people import Person
from handover.model.issues import LinkedIssue
from handover.model.messages import TYPED, Content
from handover.model.places import Channel, File, Place
from handover.model.verbs import ButtonVerb
from tools.calls.breaker import OutageReport
from tools.trackers.tracker import Issue

Masked = Annotated[str, AfterValidator(mask)]
CustomersText = Annotated[str, AfterValidator(mask_with_passwords)]


class MessageReceived(Value):
    """A message where customers write. Its author may turn out to be staff."""

    type: Literal["written"] = "written"
    id: str
    by: str
    place: Place
    text: CustomersText
    sent_at: datetime  # by the platform's clock
    received_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    direct: bool = False
    channel: Channel = Channel()
    # A form's or an e-mail's post. Then `by` is no person, and nothing vouches for `sender`.
    posted_by: Literal["form", "email"] | None = None
    sender: str = ""
    to_bot: bool = False
    addressee: str | None = None  # the person, other than the bot, whose mention it opens with
    thread_author: str | None = None  # who began the thread that this replies in
    starts_thread: bool = False  # it is a top-level message in a channel
    files: tuple[File, ...] = ()
    ticket: str | None = None  # the number that its sender has already been given
    over_limit: int = 0  # how far past the rate limit its author was
    topic: str | None = None  # the confidential one that another ticket has read in it

    @property
    def poster(self) -> Person:
        """Stands for the author of a form's or an e-mail's post."""
        return Person(id=self.by, name=self.sender)

    @property
    def waited(self) -> timedelta:
        """In the inbox."""
        return datetime.now(UTC) - self.received_at


class TicketRaised(Value):
    """Someone has asked for a ticket to be made of a message. The desk checks that they may."""

    type: Literal["raised"] = "raised"
    id: str
    by: str
    message: MessageReceived

    @property
    def place(self) -> Place:
        return self.message.place


class MessageEdited(Value):
    type: Literal["edited"] = "edited"
    id: str
    by: str
    message: str  # the id of the event that brought it
    text: CustomersText


class MessageDeleted(Value):
    type: Literal["deleted"] = "deleted"
    id: str
    message: str


class StaffMessage(Value):
    """A message in the thread of one of the conversation's cards, or one that names its ticket."""

    type: Literal["staff_talk"] = "staff_talk"
    id: str
    by: str
    place: Place
    text: Masked
    to_bot: bool = False
    direct: bool = False
    files: tuple[File, ...] = ()


class ButtonClicked(Value):
    """A button, or the form that a button opened."""

    type: Literal["clicked"] = "clicked"
    id: str
    by: str
    place: Place
    verb: ButtonVerb
    item: str = ""  # the proposal, handover or order that the button was made for
    version: int = 0
    values: dict[str, Masked] = Field(default_factory=dict)  # of the form, by input

    @property
    def typed(self) -> str:
        return self.values.get(TYPED, "")


class OperatorCommand(Value):
    """An operator's command. Only the command line makes one, and never a listener."""

    type: Literal["instructed"] = "instructed"
    id: str
    name: str  # the operator's, as they gave it
    verb: Literal["retry", "mark_done", "mark_failed"]
    item: str = ""  # the proposal

    @property
    def operator(self) -> Person:
        return Person(id=f"operator:{self.name}", name=self.name, is_staff=True)


class Tick(Value):
    """Something on the ticket is due."""

    type: Literal["tick"] = "tick"
    id: str
    outage_ended: bool = False  # so whatever waits for a back end is due now
    goes_first: bool = False  # it is for a message that is older than all that is in the inbox


class CardDeleted(Value):
    type: Literal["card_deleted"] = "card_deleted"
    id: str


class PersonChanged(Value):
    """Someone on the ticket may have left the team, or been linked to other records."""

    type: Literal["person_changed"] = "person_changed"
    id: str
    person: str
    is_gone: bool = False  # their account is deactivated, or cannot be written to


class TicketMerged(Value):
    """Another ticket has been merged into this one, or its customer has written there since."""

    type: Literal["merged"] = "merged"
    id: str
    source: str
    message: str | None = None  # that they have written since
    issues: tuple[LinkedIssue, ...] = ()


class MergedMessageRevised(Value):
    """A message of a ticket that was merged into this one has been edited or deleted."""

    type: Literal["merged_revised"] = "merged_revised"
    id: str
    source: str
    message: str


class TicketSplit(Value):
    """Opens a ticket for a matter that was raised in another."""

    type: Literal["split"] = "split"
    id: str
    by: str
    source: str
    subject: Masked
    ticket: str  # its number


class ThreadOpened(Value):
    """The platform has said where the message that begins a ticket's thread is."""

    type: Literal["thread_opened"] = "thread_opened"
    id: str
    place: Place


class IssueChanged(Value):
    """The tracker says this of an issue that the ticket is linked to."""

    type: Literal["issue_changed"] = "issue_changed"
    id: str
    issue: Issue


class DeliveryFailed(Value):
    """The platform has refused, for good, a message to the customer."""

    type: Literal["undelivered"] = "undelivered"
    id: str
    cause: str


class FileCopyFailed(Value):
    type: Literal["file_not_passed"] = "file_not_passed"
    id: str
    file: File
    cause: str
    card: str | None  # under which it was to go; None if it was for the customer


class OutageChanged(Value):
    type: Literal["outage"] = "outage"
    id: str
    report: OutageReport


class Announcement(Value):
    """Something to say that belongs to no ticket."""

    type: Literal["announcement"] = "announcement"
    id: str
    content: Content
    to: Place | None = None  # None is the staff channel
    only_for: str | None = None


Event = Annotated[
    MessageReceived
    | StaffMessage
    | TicketRaised
    | TicketMerged
    | MergedMessageRevised
    | TicketSplit
    | ThreadOpened
    | PersonChanged
    | IssueChanged
    | ButtonClicked
    | OperatorCommand
    | MessageEdited
    | MessageDeleted
    | FileCopyFailed
    | Tick
    | CardDeleted
    | DeliveryFailed
    | OutageChanged
    | Announcement,
    Field(discriminator="type"),
]
EVENTS: TypeAdapter[Event] = TypeAdapter(Event)
