"""Every kind of fault. The injector decides when each one happens."""

from dataclasses import dataclass
from typing import Literal

from bot.lab.chaos.connections import Connections
from bot.lab.chaos.model import CutOff, Lies
from bot.lab.chaos.records import PlatformName
from bot.lab.chaos.timing import MODEL_TIMEOUT, SHOP_TIMEOUT
from bot.lab.sandbox import ApiError, Delay, Fault, LostReply, RateLimited, ServerError
from bot.lab.sandbox.shop import FinishesLate
from bot.runtime.outbox.sending import SEND_TIMEOUT

SHOP_READS = ("order", "orders", "operation")
SHOP_WRITES = ("refund", "cancel", "address", "voucher")
FILING = ("file",)
SLACK_READS = (
    *("users.info", "conversations.members", "conversations.replies", "conversations.history"),
    *("chat.getPermalink", "users.lookupByEmail"),
)
SLACK_POSTS = ("chat.postMessage",)
SLACK_WRITES = (*SLACK_POSTS, "chat.update", "chat.postEphemeral")
SLACK_CALLS = SLACK_READS + SLACK_WRITES
FILE_POSTS = ("files.completeUploadExternal",)
FILE_CALLS = ("files.info", "url_private", "files.getUploadURLExternal", "upload_url", *FILE_POSTS)
SOCKET_CALLS = ("apps.connections.open",)
MODEL_CALLS = ("read", "draft", "summarise")
TEAMS_POSTS = ("send",)
TEAMS_WRITES = (*TEAMS_POSTS, "update")
TEAMS_CALLS = (*TEAMS_WRITES, "member", "members")
API_POSTS = ("api",)  # these come to Baton, and meet their fault once it has answered
_CALLS: dict[PlatformName, tuple[str, ...]] = {
    "slack": (*SLACK_CALLS, *FILE_CALLS, *SOCKET_CALLS),
    "teams": TEAMS_CALLS,
    "api": API_POSTS,
}


@dataclass(frozen=True)
class ScheduledFault:
    """Affects a process, a socket or a service. Each happens once in a round, in a random order."""

    name: str
    target: Literal["worker", "listener", "redis", "socket", "shop", "model"]
    effect: Literal["kill", "stop", "pause", "break"]
    seconds: tuple[float, float] = (0.3, 0.3)  # the least and the most that it lasts
    # It waits for one of these calls to arrive, and hits the process at its other end.
    aimed_at: tuple[str, ...] = ()
    every: int = 1  # rounds


@dataclass(frozen=True)
class CallFault:
    """Affects a share of the calls to the shop, to a chat or to the API."""

    name: str
    calls: tuple[str, ...]
    chance: float
    fault: Fault


@dataclass(frozen=True)
class EventFault:
    """Affects a share of the messages that reach Baton from one platform."""

    name: str
    effect: Literal["repeat", "mention", "delay", "give_up"]
    chance: float
    platform: PlatformName


AnyFault = ScheduledFault | CallFault | EventFault

# From past the lease, to past the time for which a write's outcome stays in doubt.
PAUSE = (3.0, 8.0)
SHOP_LATE = SHOP_TIMEOUT + 0.7
FINISHES_AFTER = 2.0  # from a proxy's error to the write behind it
CHAT_LATE = SEND_TIMEOUT.total_seconds() + 0.5

FAULTS: tuple[AnyFault, ...] = (
    ScheduledFault("worker-killed", "worker", "kill"),
    ScheduledFault("worker-killed-at-shop-write", "worker", "kill", aimed_at=SHOP_WRITES),
    ScheduledFault("worker-killed-at-slack-post", "worker", "kill", aimed_at=SLACK_POSTS),
    ScheduledFault("worker-killed-at-teams-post", "worker", "kill", aimed_at=TEAMS_POSTS),
    ScheduledFault("worker-paused", "worker", "pause", PAUSE),
    ScheduledFault("worker-paused-at-shop-read", "worker", "pause", PAUSE, SHOP_READS),
    ScheduledFault("worker-paused-at-shop-write", "worker", "pause", PAUSE, SHOP_WRITES),
    ScheduledFault("worker-paused-at-slack-post", "worker", "pause", PAUSE, SLACK_POSTS),
    ScheduledFault("worker-paused-at-teams-post", "worker", "pause", PAUSE, TEAMS_POSTS),
    ScheduledFault("worker-terminated", "worker", "stop"),
    ScheduledFault("listener-killed", "listener", "kill"),
    ScheduledFault("listener-killed-at-api-call", "listener", "kill", aimed_at=API_POSTS),
    ScheduledFault("listener-paused", "listener", "pause", (3.2, 4.0)),  # Slack waits three seconds
    ScheduledFault("redis-killed", "redis", "kill", (0.3, 3.0)),
    # Rarer, since no write is sent, and so none can go wrong, while the breaker is open.
    ScheduledFault("shop-down", "shop", "break", (2.0, 6.0), every=3),
    CallFault("shop-reply-lost", SHOP_WRITES, 0.10, LostReply()),
    CallFault("shop-reply-late", SHOP_WRITES, 0.05, Delay(after=SHOP_LATE)),
    CallFault("shop-write-late", SHOP_WRITES, 0.05, Delay(before=SHOP_LATE)),
    CallFault("shop-write-504", SHOP_WRITES, 0.03, ServerError(504)),
    CallFault("shop-500-then-write", SHOP_WRITES, 0.04, FinishesLate(500, FINISHES_AFTER)),
    CallFault("shop-503-then-write", SHOP_WRITES, 0.04, FinishesLate(503, FINISHES_AFTER)),
    CallFault("shop-read-lost", SHOP_READS, 0.02, LostReply()),
    CallFault("shop-read-late", SHOP_READS, 0.01, Delay(after=SHOP_LATE)),
    CallFault("shop-500", SHOP_READS + SHOP_WRITES, 0.03, ServerError(500)),
    CallFault("shop-429", SHOP_READS + SHOP_WRITES, 0.02, RateLimited()),
    ScheduledFault("worker-killed-at-filing", "worker", "kill", aimed_at=FILING),
    CallFault("tracker-reply-lost", FILING, 0.20, LostReply()),
    CallFault("tracker-reply-late", FILING, 0.10, Delay(after=SHOP_LATE)),
    CallFault("tracker-write-late", FILING, 0.15, Delay(before=SHOP_LATE)),
    CallFault("tracker-502", (*FILING, "tracker_read"), 0.08, ServerError(502)),
    CallFault("tracker-rate-limited", (*FILING, "tracker_read"), 0.03, RateLimited()),
    CallFault("webhook-reply-lost", ("webhook",), 0.05, LostReply()),
    CallFault("webhook-reply-late", ("webhook",), 0.01, Delay(after=SHOP_LATE)),
    CallFault("webhook-503", ("webhook",), 0.05, ServerError()),
    CallFault("slack-reply-lost", (*SLACK_CALLS, "views.open"), 0.02, LostReply()),
    CallFault("slack-slow", SLACK_CALLS, 0.02, Delay(before=0.6, after=0.6)),
    CallFault("slack-reply-late", SLACK_WRITES, 0.003, Delay(after=CHAT_LATE)),
    CallFault("slack-write-late", SLACK_WRITES, 0.005, Delay(before=CHAT_LATE)),
    CallFault("slack-503", (*SLACK_CALLS, "views.open"), 0.02, ServerError()),
    CallFault("slack-internal-error", SLACK_WRITES, 0.01, ApiError("internal_error")),
    CallFault("slack-rate-limited-as-200", SLACK_CALLS, 0.01, ApiError("rate_limited")),
    CallFault("slack-unlisted-error", SLACK_CALLS, 0.01, ApiError("team_added_to_org")),
    CallFault("slack-429", SLACK_CALLS, 0.01, RateLimited()),
    EventFault("slack-event-repeated", "repeat", 0.15, "slack"),
    EventFault("slack-event-also-as-mention", "mention", 0.05, "slack"),
    EventFault("slack-event-delayed", "delay", 0.10, "slack"),
    # It affects only a message that is not acknowledged at the first try.
    EventFault("slack-event-undelivered", "give_up", 0.7, "slack"),
    ScheduledFault("slack-socket-cut", "socket", "kill"),
    ScheduledFault("slack-socket-refreshed", "socket", "stop"),
    CallFault("slack-socket-refused", SOCKET_CALLS, 0.15, ServerError()),
    ScheduledFault("worker-killed-at-slack-file", "worker", "kill", aimed_at=FILE_POSTS, every=3),
    CallFault("slack-file-reply-lost", FILE_CALLS, 0.04, LostReply()),
    CallFault("slack-file-503", FILE_CALLS, 0.04, ServerError()),
    ScheduledFault("worker-killed-at-model-call", "worker", "kill", aimed_at=MODEL_CALLS),
    ScheduledFault("model-down", "model", "break", (2.0, 8.0), every=2),
    CallFault("model-slow", MODEL_CALLS, 0.15, Delay(before=1.0)),
    CallFault("model-late", MODEL_CALLS, 0.02, Delay(before=MODEL_TIMEOUT + 0.5)),
    CallFault("model-reply-lost", MODEL_CALLS, 0.02, LostReply()),
    CallFault("model-500", MODEL_CALLS, 0.02, ServerError(500)),
    CallFault("model-429", MODEL_CALLS, 0.02, RateLimited()),
    CallFault("model-cut-off", MODEL_CALLS, 0.02, CutOff()),
    CallFault("model-lies", ("draft",), 0.15, Lies()),
    CallFault("teams-reply-lost", TEAMS_CALLS, 0.02, LostReply()),
    CallFault("teams-slow", TEAMS_CALLS, 0.02, Delay(before=0.6, after=0.6)),
    CallFault("teams-reply-late", TEAMS_WRITES, 0.003, Delay(after=CHAT_LATE)),
    CallFault("teams-write-late", TEAMS_WRITES, 0.005, Delay(before=CHAT_LATE)),
    CallFault("teams-412", TEAMS_WRITES, 0.01, ApiError("PreconditionFailed")),
    CallFault("teams-429", TEAMS_CALLS, 0.01, RateLimited()),
    CallFault("teams-502", TEAMS_CALLS, 0.01, ServerError(502)),
    CallFault("teams-503", TEAMS_CALLS, 0.01, ServerError(503)),
    CallFault("teams-504", TEAMS_CALLS, 0.005, ServerError(504)),
    EventFault("teams-activity-repeated", "repeat", 0.15, "teams"),
    EventFault("teams-activity-delayed", "delay", 0.10, "teams"),
    CallFault("api-reply-lost", API_POSTS, 0.10, LostReply()),
    EventFault("api-message-repeated", "repeat", 0.15, "api"),
    EventFault("api-message-delayed", "delay", 0.10, "api"),
)


def platform_of(fault: AnyFault) -> PlatformName | None:
    """The platform that a run must include for this fault to happen."""
    if isinstance(fault, EventFault):
        return fault.platform
    return next((name for name, own in _CALLS.items() if _calls(fault) & set(own)), None)


def can_happen(fault: AnyFault, connections: Connections) -> bool:
    if _calls(fault) & set(SOCKET_CALLS):
        return connections.socket_mode
    return connections.llm or not _calls(fault) & set(MODEL_CALLS)


def _calls(fault: AnyFault) -> set[str]:
    if isinstance(fault, ScheduledFault):
        return {*{"socket": SOCKET_CALLS, "model": MODEL_CALLS}.get(fault.target, fault.aimed_at)}
    return set(fault.calls if isinstance(fault, CallFault) else ())
