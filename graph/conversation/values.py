"""The typed values that the agents pass to each other and to the desk."""

from typing import Any, Literal

from baton.model import Value
from baton.vocabulary import Intent
from graph.understanding import Slots, Understanding

HandoverReason = Literal[
    "asked",
    "angry",
    "urgent",
    "circles",
    "no_email",
    "no_orders",
    "failed_draft",
    "budget",
    "fault",
]


class Said(Value):
    role: Literal["customer", "bot", "staff"]
    text: str


class Choice(Value):
    order_id: str
    items: str


class Errand(Value):
    """A request of the customer's, with what is known of it so far."""

    intent: Intent
    slots: Slots
    missing: Literal["order", "amount", "address"] | None = None
    choices: tuple[Choice, ...] = ()


class Focus(Value):
    """What one person and the bot are talking about."""

    order_id: str | None = None
    errand: Errand | None = None  # waiting for an answer, or last proposed


class Link(Value):
    label: str
    url: str


class Proposed(Value):
    kind: str
    params: dict[str, Any]
    subject: str  # a later request of the same kind and subject replaces a waiting one,
    additional: bool = False  # unless the customer asked for it as well


class Draft(Value):
    """What the bot would do with this turn. The desk words proposals and tickets itself."""

    text: str = ""
    link: Link | None = None
    choices: tuple[Choice, ...] = ()
    offers_person: bool = False  # in words, so that a yes asks for one
    closes: bool = False  # a parting word, which needs no button
    asks: bool = False  # for a missing detail
    repeats_confirmation: bool = False
    proposal: Proposed | None = None
    about_tickets: bool = False
    needs_person: HandoverReason | None = None
    miss: bool = False  # the customer is no further on
    note: str = ""  # for staff: what the bot did
    order: str | None = None  # for staff: the order under discussion
    for_staff: str | None = None  # a reply too doubtful to send unread
    evidence: tuple[str, ...] = ()  # the tool results that the text may quote


class Fault(Value):
    kind: Literal["unclear", "unavailable", "error"]
    cause: str = ""
    outage: bool = False
    retry_after: float | None = None


class Turn(Value):
    """One input to the graph."""

    text: str
    # Given when the words need no reading: a button, or a turn that is being tried again.
    understanding: Understanding | None = None
    meanwhile: tuple[Said, ...] = ()  # what was said while the graph was given no input
    has_open_request: bool = False
    confirming: bool = False
    excused: tuple[HandoverReason, ...] = ()  # reasons that staff have already handed back
