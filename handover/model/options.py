"""The desk's tables of baton.toml."""

from collections import ChainMap
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, StringConstraints, field_validator, model_validator

from baton.model import Options, Value
from baton.people import Account
from baton.vocabulary import Category, Priority, Tier
from handover.model.accounts import AccountIndex, AccountOptions
from handover.model.hours import Hours
from handover.model.names import Named, OneOrMore, OnePerson, folded
from tools.plugins.fields import ValueKind

DeadlineKind = Literal["first_response", "next_response", "approval"]
Currency = Annotated[str, StringConstraints(to_upper=True, pattern=r"^[A-Za-z]{3}$")]
Minutes = Annotated[float, Field(gt=0, le=100_000)]
# Bounded, since a time that no calendar holds would fail every event of every ticket.
HoursLong = Annotated[float, Field(gt=0, le=100_000)]
Days = Annotated[float, Field(gt=0, le=36_500)]
Limit = Annotated[Decimal, Field(ge=0)]
CategoryName = Annotated[str, StringConstraints(min_length=1, max_length=40)]
MINUTES: dict[DeadlineKind, dict[Priority, float]] = {
    "first_response": {"urgent": 15, "high": 60, "normal": 240, "low": 480},
    "next_response": {"urgent": 30, "high": 120, "normal": 240, "low": 480},
    "approval": {"urgent": 60, "high": 240, "normal": 480, "low": 1440},
}
LINES_OF_A_LOG = 20
SAVED_REPLIES = {
    "Looking into it": "Hi {customer}, I've read everything so far and I'm looking into it now.",
    "Ask for a photo": "Hi {customer}, could you attach a photo here, so that I can take a look?",
    "Anything else?": "Is there anything else I can help you with, {customer}?",
}


class DeskOptions(Options):
    """The [desk] table. A confirmation or an approval is reminded halfway to its expiry."""

    shadow: bool = False  # the bot only drafts, and writes nothing to the shop
    only_when_mentioned: bool = False
    # Top-level messages of one person that follow each other this closely are one ticket.
    group_seconds: float = Field(120, ge=0, le=86_400)
    round_robin: bool = False
    # Staff react with it to make a ticket of a message.
    ticket_emoji: Annotated[str, AfterValidator(lambda name: name.strip(": "))] = "ticket"
    ratings: bool = True
    # Offer a person for what the bot cannot serve, and do not queue it at once.
    ask_before_handover: bool = False
    offer_minutes: Minutes = 10  # after which an unanswered offer is queued all the same
    confirmation_hours: HoursLong = 24
    approval_days: Days = 14
    # How long a conversation waits out an outage before staff get its card.
    outage_minutes: Minutes = 30
    nudge_hours: HoursLong = 48
    close_hours: HoursLong = 72  # after the nudge
    retention_days: Days = 90
    message_characters: int = Field(4000, gt=0)
    card_lookups: OneOrMore[str] = ()  # whose answers show on every card
    file_megabytes: float = Field(20, gt=0, le=200)

    @property
    def patience(self) -> timedelta:
        return timedelta(minutes=self.outage_minutes)

    @property
    def file_bytes(self) -> int:
        return int(self.file_megabytes * 1_000_000)

    def longest(self, text: str) -> int:
        """A pasted log or stack trace, which has many lines, may be longer than prose."""
        return self.message_characters * (3 if text.count("\n") >= LINES_OF_A_LOG else 1)

    def lifetime(self, stage: str) -> timedelta:
        if stage == "confirming":
            return timedelta(hours=self.confirmation_hours)
        return timedelta(days=self.approval_days)


class OwnDeadlines(Options):
    """Of an account or a tier. What it leaves out is as for everyone else."""

    first_response: dict[Priority, Minutes] = {}
    next_response: dict[Priority, Minutes] = {}
    approval: dict[Priority, Minutes] = {}


class DeadlineOptions(Options):
    """The [deadlines] table, in minutes of business time."""

    first_response: dict[Priority, Minutes] = MINUTES["first_response"]
    next_response: dict[Priority, Minutes] = MINUTES["next_response"]
    approval: dict[Priority, Minutes] = MINUTES["approval"]
    warn_at: float = Field(0.75, gt=0, lt=1)  # the share of the time that has been used
    escalate_to: Named = ()
    quiet_owner: Minutes = 120  # until a conversation whose customer waits returns to the queue
    tiers: dict[Tier, OwnDeadlines] = {}
    accounts: dict[str, OwnDeadlines] = {}

    def allowed(self, kind: DeadlineKind, priority: Priority, account: Account | None) -> timedelta:
        tables = (self.accounts.get(account.id), self.tiers.get(account.tier)) if account else ()
        minutes = ChainMap(*(getattr(t, kind) for t in (*tables, self) if t), MINUTES[kind])
        return timedelta(minutes=minutes[priority])


class CategoryOptions(Options):
    """One of the [categories] tables: what falls into it."""

    intents: OneOrMore[str] = ()
    words: OneOrMore[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = ()


class Route(Options):
    """One of [[routes]]. It matches when every condition that it sets holds."""

    channel: str
    intent: OneOrMore[str] = ()
    category: OneOrMore[str] = ()
    priority: OneOrMore[Priority] = ()
    support_channel: OneOrMore[str] = ()
    account: OneOrMore[str] = ()
    tier: OneOrMore[Tier] = ()
    assign_to: Named = ()  # who take its handovers in turn


class ApproverGroup(Options):
    name: str = Field(min_length=1)
    currency: Currency
    over: Limit
    members: Named = Field(min_length=1)


class ApprovalOptions(Options):
    """The [approvals] table. With nothing set, any one member of staff may decide anything."""

    seniors: Named = ()
    guests: Named = ()  # guests in a staff channel who are staff
    own_refunds: bool = False  # whoever starts a refund may also approve it
    groups: tuple[ApproverGroup, ...] = ()
    two_people_over: dict[Currency, Limit] = Field(default_factory=dict)
    # The business time that an approver named by an action has, before the next is asked.
    approver_hours: HoursLong = 24
    managers: dict[Annotated[OnePerson, AfterValidator(folded)], OnePerson] = {}

    @property
    def named(self) -> tuple[str, ...]:
        """A guest is staff only if among these."""
        members = (member for group in self.groups for member in group.members)
        return (*self.guests, *self.seniors, *members)

    @model_validator(mode="after")
    def _two_people_can_be_found(self) -> Self:
        highest = {group.currency: group for group in sorted(self.groups, key=lambda g: g.over)}
        circles = {g.name: {*g.members, *self.seniors} for g in highest.values()}
        circles |= {"seniors": {*self.seniors}} if self.seniors else {}
        alone = [name for name, people in circles.items() if len(people) < 2]
        if self.two_people_over and alone:
            raise ValueError(
                f"two_people_over needs two people who may approve, and {alone[0]} has one. "
                "Add another"
            )
        return self


class WebhookOptions(Options):
    text: bool = False  # events carry the customer's words
    backlog: int = Field(20_000, gt=0)  # tickets whose events may wait for the receiver
    timeout_seconds: float = Field(15, gt=0, le=60)


class DeskTables(Options):
    desk: DeskOptions = DeskOptions()
    hours: Hours = Hours()
    deadlines: DeadlineOptions = DeadlineOptions()
    routes: tuple[Route, ...] = ()
    approvals: ApprovalOptions = ApprovalOptions()
    saved_replies: dict[str, str] = Field(SAVED_REPLIES, max_length=50)
    accounts: dict[str, AccountOptions] = {}
    webhooks: WebhookOptions = WebhookOptions()
    categories: dict[CategoryName, CategoryOptions] = Field({}, max_length=50)

    @property
    def category_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*(self.categories or get_args(Category)), "other"]))

    @field_validator("accounts")
    @classmethod
    def _are_apart(cls, accounts: dict[str, AccountOptions]) -> dict[str, AccountOptions]:
        AccountIndex(accounts)
        return accounts

    @field_validator("saved_replies")
    @classmethod
    def _fit_a_form(cls, replies: dict[str, str]) -> dict[str, str]:
        for name, text in replies.items():
            if not name.strip() or not 0 < len(text.strip()) <= 2000:
                raise ValueError(f'"{name}" needs a name, and a text of 1 to 2,000 characters')
        return replies


class FormField(Value):
    """One field of a kind of request, as its form asks for it."""

    name: str
    question: str  # its key in the catalogue
    kind: ValueKind
    choices: tuple[str, ...] = ()
    optional: bool = False


class TeamOptions(DeskTables):
    """How a team runs its desk: its tables, and what it has connected."""

    intents: tuple[str, ...]  # the kinds of request that this desk knows
    has_shop: bool
    can_refund: bool
    has_tracker: bool = False
    sends_webhooks: bool = False
    runnable: tuple[str, ...] = ()  # the team's own actions and look-ups
    needs_addresses: bool  # something is looked up by a customer's e-mail address
    details_in_channels: bool  # tracking numbers and lists of orders may show in a thread
    forms: dict[str, tuple[FormField, ...]]  # by the kind of request
    confidential: dict[str, str]  # the channel of each confidential topic
    staff_channels: tuple[str, ...]  # other than the main one

    @cached_property
    def account_index(self) -> AccountIndex:
        return AccountIndex(self.accounts)
