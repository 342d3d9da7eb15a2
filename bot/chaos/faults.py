"""Every kind of fault. The storm decides when each one strikes."""

from dataclasses import dataclass
from typing import Literal

from bot.chaos.timing import SHOP_TIMEOUT
from bot.runtime.outbox import SEND_TIMEOUT
from bot.sandbox import ApiError, Delay, Fault, LostReply, RateLimited, ServerError

SHOP_READS = ("order", "orders", "operation")
SHOP_WRITES = ("refund", "cancel", "address")
SLACK_READS = (
    *("users.info", "conversations.members", "conversations.replies", "conversations.history"),
    "chat.getPermalink",
)
SLACK_POSTS = ("chat.postMessage",)
SLACK_WRITES = (*SLACK_POSTS, "chat.update", "chat.postEphemeral")


@dataclass(frozen=True)
class Blow:
    """Befalls a process, or the whole shop. A round deals each of them once."""

    name: str
    target: Literal["worker", "listener", "redis", "shop"]
    effect: Literal["kill", "stop", "pause", "break"]
    seconds: tuple[float, float] = (0.3, 0.3)  # the least and the most that it lasts
    # It waits for one of these calls to arrive, and strikes the worker that made it.
    aimed_at: tuple[str, ...] = ()
    every: int = 1  # rounds


@dataclass(frozen=True)
class CallFault:
    """Befalls a share of Baton's calls to the shop or to Slack."""

    name: str
    calls: tuple[str, ...]
    chance: float
    fault: Fault


@dataclass(frozen=True)
class EventFault:
    """Befalls a share of the messages that Slack delivers."""

    name: str
    effect: Literal["repeat", "mention", "delay"]
    chance: float


AnyFault = Blow | CallFault | EventFault

# From past the lease, to past the time for which a write's outcome stays in doubt.
PAUSE = (3.0, 8.0)
SHOP_LATE = SHOP_TIMEOUT + 0.7
SLACK_LATE = SEND_TIMEOUT.total_seconds() + 0.5

FAULTS: tuple[AnyFault, ...] = (
    Blow("worker-killed", "worker", "kill"),
    Blow("worker-killed-at-shop-write", "worker", "kill", aimed_at=SHOP_WRITES),
    Blow("worker-killed-at-slack-post", "worker", "kill", aimed_at=SLACK_POSTS),
    Blow("worker-paused", "worker", "pause", PAUSE),
    Blow("worker-paused-at-shop-read", "worker", "pause", PAUSE, SHOP_READS),
    Blow("worker-paused-at-shop-write", "worker", "pause", PAUSE, SHOP_WRITES),
    Blow("worker-paused-at-slack-post", "worker", "pause", PAUSE, SLACK_POSTS),
    Blow("worker-terminated", "worker", "stop"),
    Blow("listener-killed", "listener", "kill"),
    Blow("listener-paused", "listener", "pause", (3.2, 4.0)),  # Slack waits three seconds
    Blow("redis-killed", "redis", "kill", (0.3, 3.0)),
    # Rarer, since no write is sent, and so none can go wrong, while the breaker is open.
    Blow("shop-down", "shop", "break", (2.0, 6.0), every=3),
    CallFault("shop-reply-lost", SHOP_WRITES, 0.10, LostReply()),
    CallFault("shop-reply-late", SHOP_WRITES, 0.05, Delay(after=SHOP_LATE)),
    CallFault("shop-write-late", SHOP_WRITES, 0.05, Delay(before=SHOP_LATE)),
    CallFault("shop-write-504", SHOP_WRITES, 0.03, ServerError(504)),
    CallFault("shop-read-lost", SHOP_READS, 0.02, LostReply()),
    CallFault("shop-read-late", SHOP_READS, 0.01, Delay(after=SHOP_LATE)),
    CallFault("shop-500", SHOP_READS + SHOP_WRITES, 0.03, ServerError(500)),
    CallFault("shop-429", SHOP_READS + SHOP_WRITES, 0.02, RateLimited()),
    CallFault("slack-reply-lost", (*SLACK_READS, *SLACK_WRITES, "views.open"), 0.02, LostReply()),
    CallFault("slack-slow", SLACK_READS + SLACK_WRITES, 0.02, Delay(before=0.6, after=0.6)),
    CallFault("slack-reply-late", SLACK_WRITES, 0.003, Delay(after=SLACK_LATE)),
    CallFault("slack-write-late", SLACK_WRITES, 0.005, Delay(before=SLACK_LATE)),
    CallFault("slack-503", (*SLACK_READS, *SLACK_WRITES, "views.open"), 0.02, ServerError()),
    CallFault("slack-internal-error", SLACK_WRITES, 0.01, ApiError("internal_error")),
    CallFault("slack-429", SLACK_READS + SLACK_WRITES, 0.01, RateLimited()),
    EventFault("event-repeated", "repeat", 0.15),
    EventFault("event-also-as-mention", "mention", 0.05),
    EventFault("event-delayed", "delay", 0.10),
)
