"""A backtest as tables of words."""

from collections import defaultdict

from baton.actions import Decision
from baton.wording import counted
from handover.reports.amounts import total_in
from handover.reports.backtest import Backtest, ComparedRequest, MoneyMoved
from handover.reports.sections import Section, TableRow
from handover.reports.words import span

LISTED = 20
DECISIONS: dict[Decision, str] = {
    "auto_approve": "automatic",
    "needs_approval": "approval",
    "escalate": "escalated",
    "deny": "denied",
}
OUTCOMES = {
    "approving": "waiting for staff",
    "confirming": "not confirmed",
    "shadow": "only drafted",
}


def title(result: Backtest) -> str:
    return f"Backtest against the policy in force: {span(result.since, result.until)}"


def sections(result: Backtest) -> list[Section]:
    if not result.requests:
        longer = "Choose a longer period with --days."
        return [Section("No request reached the policy in these days", note=longer)]
    notes = []
    if result.skipped:
        skipped = counted(result.skipped, "request")
        notes.append(f"This leaves out {skipped} that no row of the policy decides.")
    if result.same_policy:
        notes.append("This is the policy in force. Keep the proposal in a file of its own.")
    if dropped := sum(not change.counted for change in result.changes):
        notes.append(f"The sums leave out {counted(dropped, 'request')} that customers dropped.")
    summary = Section(
        f"Decisions that change: {result.changed:,} of {counted(result.requests, 'request')}",
        ("", "Requests", "Money"),
        _kinds_of_change(result.changes),
        " ".join(notes),
    )
    money = [_money(currency, moved) for currency, moved in result.money.items() if moved.changed]
    return [summary, *money, _changes(result.changes)] if result.changes else [summary]


def _move(change: ComparedRequest) -> str:
    return f"{DECISIONS[change.current.decision]} → {DECISIONS[change.proposed.decision]}"


def _kinds_of_change(changes: list[ComparedRequest]) -> list[TableRow]:
    by_move = defaultdict(list)
    for change in changes:
        by_move[_move(change)].append(change)
    lines = []
    for move, own in sorted(by_move.items(), key=lambda pair: -len(pair[1])):
        amounts = [change.amount for change in own if change.amount and change.counted]
        currencies = sorted({amount.currency for amount in amounts})
        sums = "\n".join(f"{total_in(amounts, currency):,} {currency}" for currency in currencies)
        lines.append(TableRow((move, f"{len(own):,}", sums or "–")))
    return lines


def _money(currency: str, moved: MoneyMoved) -> Section:
    lines = [
        TableRow(
            (DECISIONS[decision], f"{old:,}", f"{new:,}", f"{new - old:+,}" if new != old else "")
        )
        for decision, shift in moved.decisions.items()
        for old, new in [(shift.current, shift.proposed)]
    ]
    return Section(f"Money in {currency}", ("", "In force", "Proposed", "Change"), lines)


def _changes(changes: list[ComparedRequest]) -> Section:
    lines = [
        TableRow(
            (
                f"{change.at:%Y-%m-%d}",
                change.ticket,
                f"{change.action.replace('_', ' ')}: {_move(change)}",
                str(change.amount or "–"),
            ),
            remarks=(
                f"by “{change.proposed.row}”",
                f"what happened: {OUTCOMES.get(change.outcome, change.outcome)}",
            ),
        )
        for change in changes[-LISTED:]
    ]
    note = f"These are the latest {LISTED}. --json has them all." if len(changes) > LISTED else ""
    return Section("Changes", ("Day", "Ticket", "Decision", "Amount"), lines, note, text_columns=3)
