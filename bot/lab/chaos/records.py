"""All that a run is judged by: what people did, what was shown, and what the shop did.

Times are seconds since the epoch. Nothing here comes from Redis.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from bot.lab.chaos.timing import Timers
from bot.lab.sandbox import Upload
from bot.lab.sandbox.model import Json
from bot.lab.sandbox.shop import ShopWrite

PlatformName = Literal["slack", "teams", "api"]
PLATFORMS: dict[PlatformName, str] = {"slack": "Slack", "teams": "Teams", "api": "The ticket API"}


@dataclass(frozen=True)
class Post:
    """One of Baton's messages, as its platform shows it now."""

    id: str
    text: str
    at: float
    began: float  # when the call that made it arrived
    buttons: tuple[str, ...] = ()
    only_for: str | None = None
    again: tuple[float, ...] = ()  # when each further copy came
    changed: float = 0  # when the last call to change it arrived
    closed: bool = False  # it now says that its ticket is closed, and `text` is the nudge it was
    platform: PlatformName = "slack"
    in_doubt: bool = False  # a fault kept Baton from learning where on Teams this question is
    read: float = 0  # when the API first gave it; there, `at` is when its event was taken up
    files: dict[str, bytes] = field(default_factory=dict, hash=False)  # by name


@dataclass(frozen=True)
class Card:
    post: Post
    notes: tuple[Post, ...] = ()  # Baton's messages in its thread


@dataclass(frozen=True)
class Expected:
    """What would answer a message: one of these sentences, in a post that holds these words."""

    kinds: tuple[str, ...]
    about: str = ""


@dataclass
class UserAction:
    """A person's message or click. A click that was not acknowledged may still have counted."""

    by: str
    verb: str  # a button's id, or one of WRITTEN
    at: float
    acknowledged: float | None = None
    text: str = ""  # what they typed, or the score that they gave
    thread: int = 0  # which of the customer's threads it concerns
    on: Post | None = None  # what they were answering, as they saw it
    answer: Expected | None = None
    refused: bool = False  # on the spot, so it may never have reached the ticket
    may_be_found_late: bool = False  # Slack never delivered it, and its ticket does not wait
    by_api: bool = False  # a press that was a call to the API
    for_staff: str = ""  # the words of a request in it that the bot cannot serve
    file: Upload | None = None

    def __str__(self) -> str:
        typed = f" {self.text!r}" if self.text else ""
        return f"{self.by}'s {self.verb}{typed}{' through the API' if self.by_api else ''}"


# A customer's message and their edit of one, staff's message in the customer's thread, staff's
# private talk, and `@Baton reply`.
WRITTEN = ("message", "reword", "step_in", "note", "reply_command")


@dataclass(frozen=True)
class InitialOrder:
    """As it stood before the conversation."""

    id: str
    status: str
    total: Decimal


@dataclass
class Conversation:
    """One customer's conversation, and all that came of it."""

    number: int
    story: str
    customer: str
    orders: dict[str, InitialOrder] = field(default_factory=dict)
    actions: list[UserAction] = field(default_factory=list)
    threads: list[list[Post]] = field(default_factory=list)
    cards: list[Card] = field(default_factory=list)
    asked: list[Post] = field(default_factory=list)  # approvers' cards, each `only_for` its reader
    ephemerals: list[Post] = field(default_factory=list)  # shown to one of its people alone
    poor_ratings: list[Post] = field(default_factory=list)  # as staff were told of them
    writes: list[ShopWrite] = field(default_factory=list)
    issues: int = 0  # in the tracker
    events: list[Json] | None = None  # that the webhook's receiver has, each once
    gave_up_on: str | None = None
    cut_short: bool = False  # by a timer that ran out while a fault held the story up
    platform: PlatformName = "slack"  # the customer's
    known_as: list[str] = field(default_factory=list)  # its ids in Baton's logs

    @property
    def posts(self) -> list[Post]:
        return [post for thread in self.threads for post in thread]


@dataclass(frozen=True)
class Downtime:
    """A time for which a process was dead or paused."""

    process: str
    since: float
    until: float


@dataclass
class Records:
    cases: list[Conversation]
    daily_cap: Decimal
    timers: Timers
    until: float  # when they were taken
    strays: list[Post] = field(default_factory=list)  # shown to customers, in no case's thread
    alerts: list[Card] = field(default_factory=list)  # shown to staff, about no customer
    pauses: list[tuple[float, float]] = field(default_factory=list)  # of a worker: from, until
    crashes: list[str] = field(default_factory=list)  # of processes that ended or hung unprompted
    errors: list[str] = field(default_factory=list)  # of the API, that no fault excuses
