"""Past requests, put together from the figures of their steps."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from pydantic import TypeAdapter

from baton.money import Money
from handover.reports.amounts import money
from handover.storage.figures import Figure
from tools.actions.rows import Facts

FACTS = TypeAdapter(Facts)
NOT_YET_DECIDED = ("confirming", "delayed")
TAKEN_BACK = ("confirming", "declined", "lapsed", "withdrawn", "replaced")
NEVER_ASKED = ("denied", "shadow")  # the customer was never asked to confirm these


@dataclass(frozen=True)
class PastRequest:
    ticket: str
    at: datetime
    kind: str
    amount: Money | None
    facts: Facts | None  # None where no row was tried, as for more than was left to refund
    payer: str | None  # None once the customer is forgotten
    outcome: str  # its last stage
    not_dropped: bool  # the customer wanted it to the end, so a policy could have paid it


def past_requests(figures: Iterable[Figure]) -> list[PastRequest]:
    """Oldest first."""
    steps = defaultdict(list)
    for figure in figures:
        steps[figure.details["action"]].append(figure)
    found: dict[object, PastRequest] = {}
    for action, own in steps.items():
        request = _request(own)
        # A request that was denied or only drafted counts once, however often it was repeated.
        same = (request.ticket, request.payer, request.kind, str(request.amount))
        found.setdefault(same if request.outcome in NEVER_ASKED else action, request)
    return sorted(found.values(), key=lambda request: request.at)


def _request(steps: list[Figure]) -> PastRequest:
    stages = [step.details["stage"] for step in steps]
    ruled = [step for step in steps if "basis" in step.details]
    # The ruling that counted is the one after the confirmation, before any edit by staff.
    decisive = (step for step in ruled if step.details["stage"] not in NOT_YET_DECIDED)
    step = next(decisive, ruled[-1] if ruled else steps[0])
    details = step.details
    unanswered = stages[-2:] == ["confirming", "expired"]
    return PastRequest(
        ticket=step.ticket,
        at=step.at,
        kind=details["type"],
        amount=money(details["amount"]) if "amount" in details else None,
        facts=FACTS.validate_python(details["basis"]) if ruled else None,
        payer=details.get("payer"),
        outcome=stages[-1],
        not_dropped=stages[-1] not in TAKEN_BACK and not unanswered,
    )
