"""When a ticket next needs attention. Pure, so timers survive restarts and fire once."""

from datetime import datetime, timedelta

from handover.options import DeskOptions
from handover.ticket import Proposal, Ticket

FIRST_PAUSE = timedelta(seconds=2)
# Checks come close together at first, then thin out to a tenth of the time already waited.
SHORT_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(hours=1)


def after_pause(now: datetime, since: datetime, checks: int, retry_after: float | None) -> datetime:
    pause = min(max((now - since) / 10, SHORT_PAUSE if checks else FIRST_PAUSE), LONGEST_PAUSE)
    asked = timedelta(seconds=min(retry_after or 0, LONGEST_PAUSE.total_seconds()))
    return now + max(pause, asked)


def next_check(proposal: Proposal, now: datetime, options: DeskOptions) -> datetime | None:
    if not proposal.is_open:
        return None
    if proposal.stage not in ("confirming", "approving"):
        return after_pause(now, proposal.since, proposal.checks, proposal.progress.retry_after)
    due = proposal.expires_at or proposal.since + options.lifetime(proposal.stage) / 2
    # An approval is ruled on again each day, so that one that can no longer hold does not wait.
    return min(due, now + timedelta(days=1)) if proposal.stage == "approving" else due


def remind_at(ticket: Ticket) -> datetime | None:
    return ticket.handover.remind_at if ticket.handover and not ticket.owner else None


def idle_at(ticket: Ticket, options: DeskOptions) -> datetime | None:
    """When the bot resolves a ticket that waits for nothing but the customer."""
    if ticket.resolved_at or ticket.handover or ticket.open_proposals or ticket.next_parked:
        return None
    return ticket.active_at + timedelta(days=options.idle_days)


def erase_at(ticket: Ticket, options: DeskOptions) -> datetime | None:
    if ticket.status != "resolved":
        return None
    return ticket.active_at + timedelta(days=options.retention_days)


def next_due(ticket: Ticket, options: DeskOptions) -> datetime | None:
    times = [
        *(proposal.check_at for proposal in ticket.open_proposals),
        parked.check_at if (parked := ticket.next_parked) else None,
        remind_at(ticket),
        idle_at(ticket, options),
        erase_at(ticket, options),
    ]
    return min(filter(None, times), default=None)
