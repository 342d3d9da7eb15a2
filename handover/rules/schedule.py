"""When a ticket next needs attention. Pure, so timers survive restarts and fire once."""

from datetime import datetime, timedelta

from handover.model.options import DeskOptions, TeamOptions
from handover.model.ticket import Deadline, Proposal, Ticket

REMIND_EVERY = timedelta(days=1)
WATCH_EVERY = timedelta(days=1)
PACKED_AFTER = timedelta(hours=1)  # by when most ratings and afterthoughts have come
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
        return now + WATCH_EVERY if proposal.is_watched else None
    if proposal.stage not in ("confirming", "approving"):
        return after_pause(now, proposal.since, proposal.checks, proposal.progress.retry_after)
    due = proposal.expires_at or proposal.since + options.lifetime(proposal.stage) / 2
    # An approval is ruled on again each day, so that one that can no longer hold does not wait.
    return min(due, now + timedelta(days=1)) if proposal.stage == "approving" else due


def remind_at(ticket: Ticket, team: TeamOptions) -> datetime | None:
    handover = ticket.handover
    if handover is None or ticket.owner or (handover.was_held and not handover.awaited_since):
        return None
    due = max(handover.remind_at, (handover.awaited_since or handover.at) + REMIND_EVERY)
    return team.hours.next_open(due)


def owner_quiet_at(ticket: Ticket, team: TeamOptions) -> datetime | None:
    handover = ticket.handover
    if not (handover and handover.owner and handover.awaited_since and handover.attended_at):
        return None
    since = max(handover.awaited_since, handover.attended_at)
    return team.hours.after(since, timedelta(minutes=team.deadlines.quiet_owner))


def nudge_at(ticket: Ticket, team: TeamOptions) -> datetime | None:
    if not _is_idle(ticket) or not _deserves_a_nudge(ticket, team) or ticket.nudged_at:
        return None
    return team.hours.next_open(ticket.active_at + timedelta(hours=team.desk.nudge_hours))


def close_at(ticket: Ticket, team: TeamOptions) -> datetime | None:
    """Counted from the nudge, so that a long stop never closes a ticket unannounced."""
    if not _is_idle(ticket) or (_deserves_a_nudge(ticket, team) and not ticket.nudged_at):
        return None
    nudged_at = ticket.nudged_at or ticket.active_at + timedelta(hours=team.desk.nudge_hours)
    return nudged_at + timedelta(hours=team.desk.close_hours)


def erase_at(ticket: Ticket, options: DeskOptions) -> datetime | None:
    if ticket.status != "resolved" or ticket.watched_proposals or ticket.waits_for_an_issue:
        return None
    return ticket.active_at + timedelta(days=options.retention_days)


def filing_at(ticket: Ticket, team: TeamOptions) -> datetime | None:
    return ticket.filing.check_at if ticket.filing and team.has_tracker else None


def alarm_at(deadline: Deadline) -> datetime | None:
    if deadline.breached:
        return None
    return deadline.due if deadline.warned else deadline.warn_at


def next_due(ticket: Ticket, team: TeamOptions, now: datetime, *, packed: bool) -> datetime | None:
    times = [
        *(proposal.check_at for proposal in ticket.open_proposals + ticket.watched_proposals),
        *(proposal.asking.check_at for proposal in ticket.open_proposals if proposal.asking),
        *map(alarm_at, ticket.deadlines.values()),
        parked.check_at if (parked := ticket.next_parked) else None,
        *(at(ticket, team) for at in (remind_at, owner_quiet_at, nudge_at, close_at)),
        *(unserved.due for unserved in ticket.unserved.values()),
        now + PACKED_AFTER if ticket.status == "resolved" and not packed else None,
        erase_at(ticket, team.desk),
        filing_at(ticket, team),
    ]
    return min(filter(None, times), default=None)


def _is_idle(ticket: Ticket) -> bool:
    """It waits for nothing but the customer."""
    is_waiting = ticket.open_proposals or ticket.next_parked or ticket.waits_for_an_issue
    if ticket.resolved_at or is_waiting:
        return False
    handover = ticket.handover
    return handover is None or (handover.was_held and handover.awaited_since is None)


def _deserves_a_nudge(ticket: Ticket, team: TeamOptions) -> bool:
    return ticket.had_request and not team.desk.shadow
