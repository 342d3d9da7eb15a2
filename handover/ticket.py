"""The ticket: a conversation's business record. Nothing reads a checkpoint to answer a query."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field

from baton.actions import Assessment
from baton.model import Value
from baton.money import Money
from baton.people import Person
from baton.vocabulary import Category, Priority
from baton.wording import TEAM
from graph.action.state import Progress, Stage, Verb, Waiting
from graph.conversation.values import HandoverReason, Said
from graph.understanding import Understanding
from handover.events import Event
from handover.messages import Content
from handover.places import Place

FORMAT = 1
Status = Literal[
    "open", "waiting_customer", "waiting_approval", "waiting_staff", "with_staff", "resolved"
]
Reason = HandoverReason | Literal["escalated", "stepped_in", "outage", "undelivered", "set_aside"]
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
OFFER = "offer"  # of a person
DETAIL = "detail"  # such as an order number


class Act(Value):
    """Who did what, and when."""

    verb: Verb | Literal["take_over", "hand_back", "resolve", "retry"]
    by: Person | None
    at: datetime


class Proposal(BaseModel):
    """A proposed write, as far as the action graph has taken it."""

    id: str
    kind: str
    subject: str
    customer: Person
    said: str  # the customer's words, for the card
    replaces: str | None = None
    progress: Progress
    since: datetime  # when it reached its stage
    check_at: datetime | None = None
    checks: int = 0
    expires_at: datetime | None = None  # set with its reminder
    asked_for: str = ""  # its name before any edit
    label: str = ""  # the same, in the team's language
    preface: Content | None = None  # the answer to another part of the same message
    lowered_to: Money | None = None
    decision: Act | None = None
    on_card: bool = False
    escalated: bool = False  # its handover has been made
    told: list[Stage] = Field(default_factory=list)

    @property
    def stage(self) -> Stage:
        return self.progress.stage

    @property
    def is_open(self) -> bool:
        return self.stage in get_args(Waiting)

    @property
    def assessment(self) -> Assessment:
        if self.progress.assessment is None:
            raise LookupError(f"proposal {self.id} has not been assessed")
        return self.progress.assessment

    @property
    def is_escalated(self) -> bool:
        return self.stage == "approving" and self.assessment.ruling.decision == "escalate"


class Handover(BaseModel):
    number: int
    reason: Reason
    customer: Person  # whose request it is, where several write in one thread
    at: datetime
    told_at: datetime  # when the customer last heard where they stand
    remind_at: datetime
    summary: str | None = None  # a model's, where there is one
    fault: str | None = None
    draft: str | None = None
    said: str = ""
    needs_reply: bool = False  # the customer has written since, and the desk had no answer
    owner: Act | None = None
    closed: Act | None = None


class Parked(BaseModel):
    """A request to come back to: when the shop is back, or when the one before it is settled."""

    customer: Person
    text: str
    understanding: Understanding
    in_line: bool = False  # it waits its turn, and not for the shop
    since: datetime
    check_at: datetime
    checks: int = 0
    tries_alone: int = 0  # failures in a row while the breaker was closed
    on_card: bool = False

    def repeats(self, other: "Parked") -> bool:
        own, its = self.understanding, other.understanding
        return (self.customer.id, own.intent, own.slots) == (
            other.customer.id,
            its.intent,
            its.slots,
        )


class Ticket(BaseModel):
    format: int = FORMAT
    id: str
    conversation: str
    customer: Person
    place: Place
    direct: bool = False
    others: list[str] = Field(default_factory=list)  # the other customers who have written here
    opened_at: datetime
    active_at: datetime
    resolved_at: datetime | None = None
    archived: bool = False  # retention has left only the money's audit
    priority: Priority = "low"
    category: Category = "other"
    language: str = TEAM
    turns: int = 0
    tokens: dict[str, int] = Field(default_factory=dict)  # by model

    proposals: dict[str, Proposal] = Field(default_factory=dict)
    handover: Handover | None = None
    handovers: int = 0
    excused: list[HandoverReason] = Field(default_factory=list)
    parked: list[Parked] = Field(default_factory=list)
    set_aside: list[Event] = Field(default_factory=list)
    # The bot's latest question to each person: a proposal's id, OFFER or DETAIL.
    asked: dict[str, str] = Field(default_factory=dict)
    unheard: list[Said] = Field(default_factory=list)  # by the graph
    topic: str | None = None  # the proposal that was last spoken of, until the talk moves on
    # Messages that stopped a write while they were still queued.
    withdrawn_ahead: list[str] = Field(default_factory=list)
    moved_money: bool = False

    # The snapshot that a handover card shows
    understanding: Understanding | None = None
    request: str = ""  # the customer's last words that asked for something other than a person
    order: str | None = None
    tried: dict[str, str] = Field(default_factory=dict)
    suggestion: str | None = None

    @property
    def owner(self) -> Person | None:
        return self.handover.owner.by if self.handover and self.handover.owner else None

    @property
    def open_proposals(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals.values() if proposal.is_open]

    @property
    def status(self) -> Status:
        stages = {proposal.stage for proposal in self.open_proposals}
        if self.handover:
            return "with_staff" if self.owner else "waiting_staff"
        if "approving" in stages:
            return "waiting_approval"
        if "unsure" in stages:
            return "waiting_staff"
        if "confirming" in stages or DETAIL in self.asked.values():
            return "waiting_customer"
        return "resolved" if self.resolved_at and not stages and not self.parked else "open"

    def latest(self, person: Person, *stages: Stage) -> Proposal | None:
        """The person's newest proposal at one of these stages, or at any."""
        own = (p for p in reversed(self.proposals.values()) if p.customer.id == person.id)
        return next((p for p in own if not stages or p.stage in stages), None)

    @property
    def next_parked(self) -> Parked | None:
        """A person is asked one thing at a time, so their next request waits for their answer."""

        def is_free(person: Person) -> bool:
            return not self.latest(person, "confirming") and self.asked.get(person.id) != DETAIL

        return next((parked for parked in self.parked if is_free(parked.customer)), None)

    def spend(self, tokens: Mapping[str, int]) -> None:
        self.tokens = dict(Counter(self.tokens) + Counter(tokens))

    def raise_priority(self, to: Priority) -> None:
        self.priority = max(self.priority, to, key=PRIORITIES.index)
