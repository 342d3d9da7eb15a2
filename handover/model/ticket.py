"""The ticket: a conversation's business record. Nothing reads a checkpoint to answer a query."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Literal, get_args

from pydantic import BaseModel, Field

from baton.actions import Approver, Assessment
from baton.model import STORED_BY_ALIAS, Value
from baton.money import Money
from baton.people import Account, Person
from baton.vocabulary import Priority
from baton.wording import TEAM
from graph.action.state import Progress, Stage, Verb, Waiting
from graph.dialogue.values import FormOffer, HandoverReason, Utterance
from graph.understanding import CONFIDENT, Understanding
from handover.model.events import Event
from handover.model.issues import Filing, LinkedIssue
from handover.model.messages import Content
from handover.model.options import DeadlineKind
from handover.model.places import Channel, File, Place
from tools.trackers.tracker import Issue

FORMAT = 2
Status = Literal[
    "open", "waiting_customer", "waiting_approval", "waiting_staff", "with_staff", "resolved"
]
Reason = (
    HandoverReason
    | Literal["escalated", "stepped_in", "outage", "undelivered", "set_aside", "shadow"]
    | Literal["failed_late", "raised", "form", "email", "merged", "split", "issue_closed"]
)
# Staff get one request that the bot could not serve. The customer's others are left as they are.
ONE_REQUEST = (
    "unanswered",
    "not_helped",
    "problem",
    "topic",
    "unfinished",
    "judgement",
    "not_offered",
)
STILL_THE_BOTS = ("outage", "escalated")  # the bot goes on working until someone takes over
STATUSES: tuple[Status, ...] = get_args(Status)
PRIORITIES: tuple[Priority, ...] = get_args(Priority)
# What the bot has last asked a person, where that is not to confirm a proposal.
OFFER = "offer"  # of a person
QUEUED = "queued"  # nothing: it has said that staff have the request
IN_WORDS = "in_words"  # a question whose answer the graph reads, even a plain yes or no
DETAIL = "detail"  # such as an order number


class Act(Value):
    """Who did what, and when."""

    verb: Verb | Literal["take_over", "assign", "move", "merge", "hand_back", "resolve"]
    by: Person | None
    at: datetime


class Asking(BaseModel):
    """One link in a chain of approvers whom an action has named."""

    wanted: Approver
    since: datetime | None = None  # when their turn came
    check_at: datetime | None = None
    person: Person | None = None  # once they have been found and sent their card,
    place: Place | None = None  # which is here
    reminded: bool = False
    outcome: Literal["approved", "passed_over"] | None = None
    why: str = ""  # they were passed over


class Proposal(BaseModel):
    """A proposed write, as far as the action graph has taken it."""

    id: str
    kind: str
    subject: str
    customer: Person
    place: Place  # where the customer is told of its progress
    said: str  # the customer's words, for the card
    messages: list[str] = Field(default_factory=list)  # that asked for it, and confirmed it
    started_by: Person | None = None  # a member of staff, on the customer's behalf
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
    first_approval: Act | None = None  # where two are needed
    decision: Act | None = None
    reason: str = ""  # of a rejection, for the customer
    on_card: bool = False
    channel: str | None = None  # of its card
    is_unwanted: bool = False  # withdrawn while its outcome was unknown, so it is not sent again
    escalated: bool = False  # its handover has been made
    told: list[Stage] = Field(default_factory=list)
    chain: list[Asking] = Field(default_factory=list)
    chain_version: int = 0  # of the request, as the chain was asked about it
    # Why staff decide after the chain, if they do.
    staff_too: Literal["policy", "unanswered", "chosen"] | None = None

    @property
    def stage(self) -> Stage:
        return self.progress.stage

    @property
    def is_open(self) -> bool:
        return self.stage in get_args(Waiting)

    @property
    def is_watched(self) -> bool:
        """It is done, but is still checked daily, since the bank may yet send it back."""
        return self.progress.watch_until is not None

    @property
    def assessment(self) -> Assessment:
        if self.progress.assessment is None:
            raise LookupError(f"proposal {self.id} has not been assessed")
        return self.progress.assessment

    @property
    def is_known_to_customer(self) -> bool:
        """They know nothing of what staff began until it is really happening."""
        return not self.started_by or bool(self.told)

    @property
    def asking(self) -> Asking | None:
        """The link of its chain whose turn it is."""
        undecided = (link for link in self.chain if link.outcome is None)
        return next(undecided, None) if self.stage == "approving" else None

    @property
    def approvers(self) -> list[Person]:
        """Those in its chain who have approved it."""
        return [link.person for link in self.chain if link.person and link.outcome == "approved"]

    @property
    def is_for_staff(self) -> bool:
        """To decide, or to check in the back end."""
        return self.stage in ("approving", "unsure") and not self.asking

    @property
    def is_escalated(self) -> bool:
        is_asked = self.stage == "approving" and not self.asking
        return is_asked and self.assessment.ruling.decision == "escalate"


class Handover(BaseModel):
    model_config = STORED_BY_ALIAS

    number: int
    reason: Reason
    customer: Person  # whose request it is, where several write in one thread
    channel: str | None = None  # of its card
    at: datetime
    told_at: datetime  # when the customer last heard where they stand
    remind_at: datetime
    summary: str | None = None  # a model's, where there is one
    fault: str | None = None
    draft: str | None = None
    drafts: int = 0  # a button sends only the draft that its card showed
    details: dict[str, str] = {}  # sent along with the draft, each to that person alone
    would: str = ""  # in shadow mode, what the bot would have done
    # In shadow mode: the request that the latest draft asks a customer to confirm, and whose it is.
    draft_request: str = Field("", alias="rehearsed")
    draft_customer: str = Field("", alias="rehearsed_for")
    draft_was_sent: bool = False  # that draft, unchanged, is staff's last word to the customer
    said: str = ""
    needs_reply: bool = False  # the customer has written since, and the desk had no answer
    awaited_since: datetime | None = None  # while the customer waits for staff's reply
    answered: bool = False  # by staff, at least once
    asked_at: datetime | None = None  # while staff wait for the answer to a question
    owner: Act | None = None
    attended_at: datetime | None = None  # when its owner last did anything
    was_held: bool = False  # by anyone, even if it is back in the queue
    closed: Act | None = None

    @property
    def needs_only_a_decision(self) -> bool:
        """It is for an escalated request, and the customer waits for no reply."""
        return self.reason == "escalated" and not self.awaited_since

    def expect_reply(self, now: datetime) -> None:
        self.needs_reply, self.asked_at = True, None
        self.awaited_since = self.awaited_since or now


class Deadline(BaseModel):
    kind: DeadlineKind
    card: str  # the name of the card under which it is warned of
    spent: timedelta = timedelta()  # business time, up to its last pause
    running_since: datetime | None = None
    warn_at: datetime | None = None
    due: datetime | None = None  # None while it is paused
    warned: bool = False
    breached: bool = False


class Rating(BaseModel):
    number: int  # of the resolution that asked for it
    text: str  # of the message that carries it
    had_staff: bool
    resolver: Person | None
    score: str | None = None


class GivenAnswer(BaseModel):
    """One of the bot's answers from the articles, which its asker may mark."""

    id: str  # of its message
    asker: Person
    articles: dict[str, str]  # their titles, by id
    question: str  # the id of the event that it answers
    turn: int
    place: Place
    content: Content | None  # to draw again without the marks. None if it was sent with none
    helped: bool | None = None
    staff_replied: bool = False  # since it was given

    @property
    def can_be_marked(self) -> bool:
        return self.content is not None and self.helped is None


class AnswerToSave(BaseModel):
    """What staff answered to one question. Its words are without the customer's details."""

    card: str  # the name of the one that it is offered under
    asker: Person
    asked_in: str  # the id of a message,
    answered_in: list[str] = []  # as are these
    question: str = ""
    answer: str = ""
    saved_as: str | None = None

    @property
    def is_offered(self) -> bool:
        return bool(self.question and self.answer) and self.saved_as is None


class Attachment(Value):
    file: File
    by: Person
    message: str


class ParkedRequest(BaseModel):
    """A request to come back to: when the shop is back, or when the one before it is settled."""

    customer: Person
    text: str
    understanding: Understanding
    messages: list[str] = Field(default_factory=list)  # that asked for it
    place: Place | None = None  # where its answer was promised
    in_line: bool = False  # it waits for an earlier request, and not for the shop
    is_unread: bool = False  # it came while staff had the ticket, so the graph has yet to read it
    since: datetime
    check_at: datetime
    checks: int = 0
    tries_alone: int = 0  # failures in a row while the breaker was closed
    on_card: bool = False

    def repeats(self, other: "ParkedRequest") -> bool:
        if self.is_unread or other.is_unread:
            return False
        own, its = self.understanding, other.understanding
        return (self.customer.id, self.place, own.intent, own.slots, own.values) == (
            other.customer.id,
            other.place,
            its.intent,
            its.slots,
            its.values,
        )


class Unserved(Value):
    """A request that the bot has asked about. With no answer, it goes to staff."""

    customer: Person
    reason: HandoverReason
    due: datetime | None  # None waits until the idle ticket would close


class Follower(Value):
    """A ticket that was merged into another. Its thread is told when that one is resolved."""

    ticket: str
    place: Place
    language: str


class Ticket(BaseModel):
    model_config = STORED_BY_ALIAS

    format: int = FORMAT
    id: str
    conversation: str
    customer: Person
    place: Place
    direct: bool = False
    support_channel: Channel = Channel()
    account: Account | None = None
    confidential_to: str | None = None  # the staff channel whose members alone may read it
    moved: list[str] = Field(default_factory=list)  # messages that were taken from a channel
    merged_into: str | None = None
    followers: list[Follower] = Field(default_factory=list)
    others: list[str] = Field(default_factory=list)  # the other customers who have written here
    opened_at: datetime
    active_at: datetime
    spoken_at: datetime | None = None  # when anything was last said in the conversation
    nudged_at: datetime | None = None
    resolved_at: datetime | None = None
    # The customer has used its thread, so their next top-level message is a new matter.
    threaded: bool = False
    had_staff: bool = False  # since it last opened
    had_request: bool = False
    lacks_answer: bool = False  # the bot has answered no request, or has failed to since
    rating: Rating | None = None
    answers: dict[str, GivenAnswer] = Field(default_factory=dict)  # the latest few, by id
    open_question: str | None = None  # the message that a reply from staff would be answering
    to_save: dict[str, AnswerToSave] = Field(default_factory=dict)  # by `asked_in`
    answers_saved: int = 0
    had_topic: bool = False  # one that always goes to staff, so nothing in it is offered for saving
    archived: bool = False  # retention has left only the money's audit
    priority: Priority = "low"
    category: str = "other"
    category_is_staffs: bool = False
    language: str = TEAM
    turns: int = 0
    tokens: dict[str, int] = Field(default_factory=dict)  # by model

    proposals: dict[str, Proposal] = Field(default_factory=dict)
    handover: Handover | None = None
    handovers: int = 0
    # Counts ended handovers and resolutions. A Take over button in a list expires when it rises.
    closings: int = 0
    deadlines: dict[str, Deadline] = Field(default_factory=dict)
    drawn: dict[str, str] = Field(default_factory=dict)  # a digest of each card that can change
    files: list[Attachment] = Field(default_factory=list)  # that staff have yet to get
    # The messages that each post in a card's thread quotes, by the post's name.
    copies: dict[str, list[str]] = Field(default_factory=dict)
    # Staff have handed it back despite these, so they do not hand it over again.
    handled_reasons: list[HandoverReason] = Field(default_factory=list, alias="excused")
    parked: list[ParkedRequest] = Field(default_factory=list)
    still_unread: list[str] = Field(default_factory=list)  # messages from an earlier handover
    unserved: dict[str, Unserved] = Field(default_factory=dict)  # by the customer's id
    addressed: list[str] = Field(default_factory=list)  # whom a customer has spoken to here
    set_aside: list[Event] = Field(default_factory=list)
    # The bot's latest question to each person: a proposal's id, or OFFER, QUEUED and so on.
    asked: dict[str, str] = Field(default_factory=dict)
    forms: dict[str, FormOffer] = Field(default_factory=dict)  # that came with that question
    # What was said while the graph had no input. It gets these with its next turn.
    missed_by_graph: list[Utterance] = Field(default_factory=list, alias="unheard")
    topic: str | None = None  # the proposal that was last spoken of, until the talk moves on
    # Messages and edits that stopped a write while they were still queued.
    withdrawn_ahead: list[str] = Field(default_factory=list)
    moved_money: bool = False
    issues: dict[str, LinkedIssue] = Field(default_factory=dict)  # by the tracker's id
    filing: Filing | None = None
    webhooks: int = 0  # how many events have been written

    # The snapshot that a handover card shows
    understanding: Understanding | None = None
    request: str = ""  # the customer's last words that asked for something other than a person
    request_id: str | None = None
    request_messages: list[str] = Field(default_factory=list)  # it, and those that completed it
    order: str | None = None
    tried: dict[str, str] = Field(default_factory=dict)
    suggestion: str | None = None
    details: dict[str, str] = Field(default_factory=dict)  # that the customer gave, by label
    looked_up: dict[str, str] = Field(default_factory=dict)  # by each look-up's title
    looked_up_for: str | None = None  # which card and customer
    similar_issues: list[Issue] = Field(default_factory=list)
    channel: str | None = None  # for its cards, where its kind of request has one

    @property
    def owner(self) -> Person | None:
        return self.handover.owner.by if self.handover and self.handover.owner else None

    @property
    def is_with_staff(self) -> bool:
        """They owe the customer a reply, and not only a decision or a mended shop."""
        if self.handover is None or self.handover.reason == "shadow":
            return False
        return self.handover.needs_reply or self.handover.reason not in STILL_THE_BOTS

    @property
    def has_nothing_outstanding(self) -> bool:
        return self.status == "open" and not (self.open_proposals or self.parked or self.unserved)

    @property
    def waits_for_an_issue(self) -> bool:
        return bool(self.filing) or any(link.issue.is_open for link in self.issues.values())

    @property
    def subject(self) -> str:
        return " ".join((self.request or (self.handover.said if self.handover else "")).split())

    @property
    def intent(self) -> str | None:
        read = self.understanding
        return read.intent if read and read.confidence >= CONFIDENT else None

    @property
    def due(self) -> datetime | None:
        return min((d.due for d in self.deadlines.values() if d.due), default=None)

    @property
    def is_overdue(self) -> bool:
        return any(deadline.breached and deadline.due for deadline in self.deadlines.values())

    @property
    def open_proposals(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals.values() if proposal.is_open]

    @property
    def watched_proposals(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals.values() if proposal.is_watched]

    @property
    def held_up_proposals(self) -> list[Proposal]:
        return [p for p in self.proposals.values() if p.stage in ("delayed", "unsure", "pending")]

    @property
    def waits_for_a_back_end(self) -> bool:
        return bool(self.held_up_proposals) or any(not parked.in_line for parked in self.parked)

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

    def meets(self, person: Person) -> Person:
        """The person, with what this conversation says of them."""
        is_host = self.support_channel.is_shared and person.is_ours
        account = None if is_host else self.account
        own = {"is_host": is_host, "account": account, "channel": self.support_channel.id}
        return person.model_copy(update=own)

    def is_open_to(self, staff: Person) -> bool:
        return self.confidential_to is None or self.confidential_to in staff.staff_channels

    def latest(self, person: Person, *stages: Stage) -> Proposal | None:
        """The person's newest proposal at one of these stages, or at any."""
        own = (p for p in reversed(self.proposals.values()) if p.customer.id == person.id)
        return next((p for p in own if not stages or p.stage in stages), None)

    def confirming_at(self, person: Person, place: Place) -> Proposal | None:
        """What the person has been asked to confirm in that thread."""
        own = (p for p in reversed(self.open_proposals) if p.customer.id == person.id)
        return next((p for p in own if p.stage == "confirming" and p.place == place), None)

    @property
    def next_parked(self) -> ParkedRequest | None:
        """A person is asked one thing at a time, so their next request waits for their answer."""

        def is_free(person: Person) -> bool:
            return not self.latest(person, "confirming") and self.asked.get(person.id) != DETAIL

        return next((parked for parked in self.parked if is_free(parked.customer)), None)

    def leave_parked_to_staff(self) -> None:
        """What the bot has yet to read is served after all, if they hand back with no reply."""
        self.still_unread += [id for each in self.parked if each.is_unread for id in each.messages]
        self.parked = []

    def spend(self, tokens: Mapping[str, int]) -> None:
        self.tokens = dict(Counter(self.tokens) + Counter(tokens))

    def raise_priority(self, to: Priority) -> None:
        self.priority = max(self.priority, to, key=PRIORITIES.index)
