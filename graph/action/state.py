"""What an action's thread holds, and what it is told."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from baton.actions import Assessment, Receipt
from baton.model import Value
from baton.wording import Wording
from graph.trail import Trail, extend_trail
from tools.fence import Fence

if TYPE_CHECKING:  # or reading a ticket would import all of LangGraph
    from graph.thread import NodeTrace

Waiting = Literal[
    "confirming",  # for the customer
    "approving",  # for staff
    "delayed",  # for the back end, with nothing sent
    "unsure",  # for the outcome of something sent
    "pending",  # for a receipt to settle
]
Ended = Literal[
    "done",
    "failed",
    "denied",  # by the policy, before confirmation
    "void",  # by the policy or the order, afterwards
    "declined",
    "rejected",
    "withdrawn",
    "replaced",
    "expired",
    "lapsed",  # a confirmation that the conversation moved on from
]
Stage = Waiting | Ended
Verb = Literal[
    "confirm",
    "decline",
    "lapse",
    "approve",
    "edit",
    "reject",
    "withdraw",
    "replace",
    "expire",
    "check",
    "mark_done",
    "mark_failed",
]
Objection = Literal["withdrawn", "edited", "unlinked", "shadow", "taken_over"]

ENDINGS: dict[Verb, Ended] = {
    "decline": "declined",
    "lapse": "lapsed",
    "reject": "rejected",
    "withdraw": "withdrawn",
    "replace": "replaced",
    "expire": "expired",
}
VERBS_AT: dict[Stage, tuple[Verb, ...]] = {
    "confirming": ("confirm", "decline", "lapse", "withdraw", "expire"),
    "approving": (
        *("approve", "edit", "reject", "withdraw", "replace", "expire", "check", "mark_done"),
    ),
    "delayed": ("check", "reject", "withdraw", "replace", "expire"),
    "unsure": ("check", "mark_done", "mark_failed"),
    "pending": ("check",),
}


class Resume(Value):
    """A decision. It is validated before it is sent: one that raised in a node would jam it."""

    event_id: str
    verb: Verb
    amount: Decimal | None = None


class Progress(Value):
    """How far an action has come. The desk words its messages from this alone."""

    stage: Stage
    assessment: Assessment | None = None  # None until the target could first be read
    # Raised each time staff are asked, and when they approve. A card decides only the
    # version that it shows.
    version: int = 0
    confirmed: bool = False
    needs_staff: bool = False
    approved: bool = False
    receipt: Receipt | None = None
    cause: str = ""  # why it is delayed, unsure, failed, denied or void
    partly_done: bool = False  # unsure, because steps were made that could not be undone
    watch_until: datetime | None = None  # done, but its receipt can still fail
    failed_late: bool = False  # after it was done
    outage: bool = False
    retry_after: float | None = None

    @property
    def position(self) -> tuple[Stage, int, bool]:
        """When this changes, the customer and staff are told."""
        return self.stage, self.version, self.partly_done


class ActionState(TypedDict, total=False):
    # Input. Values are plain JSON, so that stored threads depend on no class.
    event_id: str
    request: dict[str, Any]
    # Derived
    progress: dict[str, Any]
    # Control
    verb: Verb
    # Audit
    path: Annotated[Trail, extend_trail]


@dataclass(frozen=True)
class ActionContext:
    fence: Fence
    trace: "NodeTrace"
    say: Wording  # in the customer's language
    objection: Objection | None = None  # a reason not to write, which the desk has just found
