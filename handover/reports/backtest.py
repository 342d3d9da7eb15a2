"""Runs two policies over the same past requests, and says where they differ."""

from collections import defaultdict, deque
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import get_args

from baton.actions import Decision, Ruling
from baton.model import Value
from baton.money import Money
from handover.reports.amounts import total_in
from handover.reports.period import Period
from handover.reports.requests import PastRequest
from tools.actions.autonomy import Autonomy
from tools.actions.ledger import CUSTOMER_WINDOW, DAY
from tools.actions.policy import Policy
from tools.actions.rows import Facts, deciding_row

DECISIONS: tuple[Decision, ...] = get_args(Decision)


class RowDecision(Value):
    decision: Decision
    row: str


class ComparedRequest(Value):
    ticket: str
    at: datetime
    action: str
    amount: Money | None
    outcome: str  # what really became of it
    counted: bool  # in the money; a request that the customer dropped is not
    current: RowDecision
    proposed: RowDecision


class MoneyByPolicy(Value):
    """The money that gets one decision."""

    current: Decimal
    proposed: Decimal


class MoneyMoved(Value):
    """In one currency."""

    changed: Decimal  # in the requests whose decision changes
    decisions: dict[Decision, MoneyByPolicy]


class Backtest(Value):
    """`baton backtest --json` prints exactly this."""

    since: date
    until: date
    same_policy: bool
    warnings: list[str]
    requests: int
    skipped: int  # that no policy could have allowed, or that never reached it
    changed: int
    money: dict[str, MoneyMoved]
    changes: list[ComparedRequest]


def backtest(
    requests: list[PastRequest], current: Policy, proposed: Policy, period: Period
) -> Backtest:
    old, new, compared, skipped = _Replay(current), _Replay(proposed), [], 0
    for request in requests:
        is_in_period = period.since <= request.at < period.until
        if request.facts is None or request.kind not in current.tables:
            skipped += is_in_period
            continue
        both = ComparedRequest(
            ticket=request.ticket,
            at=request.at.astimezone(period.zone),
            action=request.kind,
            amount=request.amount,
            outcome=request.outcome,
            counted=request.not_dropped,
            current=old.rule(request, request.facts),
            proposed=new.rule(request, request.facts),
        )
        if is_in_period:
            compared.append(both)
    changes = [each for each in compared if each.current.decision != each.proposed.decision]
    currencies = sorted({each.amount.currency for each in compared if each.amount})
    return Backtest(
        since=period.first,
        until=period.last,
        same_policy=current == proposed,
        warnings=proposed.warnings,
        requests=len(compared),
        skipped=skipped,
        changed=len(changes),
        money={currency: _moved(compared, changes, currency) for currency in currencies},
        changes=changes,
    )


def _moved(
    compared: list[ComparedRequest], changes: list[ComparedRequest], currency: str
) -> MoneyMoved:
    paying = [each for each in compared if each.counted]
    return MoneyMoved(
        changed=total_in((each.amount for each in changes if each.counted), currency),
        decisions={
            decision: MoneyByPolicy(
                current=total_in(
                    (e.amount for e in paying if e.current.decision == decision), currency
                ),
                proposed=total_in(
                    (e.amount for e in paying if e.proposed.decision == decision), currency
                ),
            )
            for decision in DECISIONS
        },
    )


class _Window:
    """A sum over a length of time."""

    def __init__(self, length: timedelta) -> None:
        self._length = length
        self._payments: deque[tuple[datetime, Decimal]] = deque()
        self._sum = Decimal(0)

    def add(self, at: datetime, amount: Decimal) -> None:
        self._payments.append((at, amount))
        self._sum += amount

    def sum_at(self, now: datetime) -> Decimal:
        while self._payments and self._payments[0][0] < now - self._length:
            self._sum -= self._payments.popleft()[1]
        return self._sum


class _Replay:
    """Runs one policy over the requests. Its automatic payments count towards its later limits."""

    def __init__(self, policy: Policy) -> None:
        self._tables = policy.tables
        self._autonomy = Autonomy(allowed=frozenset(policy.tables), daily_cap=policy.daily_cap)
        self._days: dict[str, _Window] = defaultdict(lambda: _Window(DAY))
        self._refunds: dict[tuple[str, str], _Window] = defaultdict(
            lambda: _Window(CUSTOMER_WINDOW)
        )

    def rule(self, request: PastRequest, facts: Facts) -> RowDecision:
        at, currency = request.at, facts.currency
        amount = request.amount.amount if request.amount else Decimal(0)
        windows = [day := self._days[currency]]
        if request.kind == "refund" and request.payer:
            windows.append(own := self._refunds[request.payer, currency])
            facts = replace(facts, automatic=own.sum_at(at) + amount)
        row = deciding_row(self._tables[request.kind], facts)
        ruling = self._autonomy.limit(
            request.kind,
            Ruling(decision=row.decision, row=row.name),
            request.amount,
            paused=False,
            today=(Money(amount=day.sum_at(at), currency=currency),),
        )
        if ruling.decision == "auto_approve" and request.not_dropped:
            for window in windows:
                window.add(at, amount)
        return RowDecision(decision=ruling.decision, row=ruling.row)
