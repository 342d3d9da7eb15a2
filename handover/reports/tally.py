"""Adds up a period's figures, one at a time, into a report."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from math import ceil
from statistics import median
from typing import Any

from handover.reports.amounts import read_amount, sum_in
from handover.reports.answers import AnswerTally
from handover.reports.options import ReportOptions
from handover.reports.period import Period
from handover.reports.report import (
    Day,
    DeadlineTimes,
    Drafts,
    ModelCost,
    Paid,
    Ratings,
    Report,
    Resolved,
    Scores,
    Times,
    Unanswered,
    Usage,
    Volume,
)
from handover.storage.figures import Figure
from tools.knowledge.saved.answer import SavedAnswer
from tools.language.minilm import MODEL as LOCAL_MODEL

DIRECT, CONFIDENTIAL = "direct", "confidential"
DEADLINES = ("first_response", "next_response", "approval")
PRIORITIES = ("urgent", "high", "normal", "low")
MILLION = 1_000_000
COST_PLACES = Decimal("0.0001")  # a week's cost can be less than a cent


class Tally:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._tickets: set[str] = set()
        self._kinds: defaultdict[str, int] = defaultdict(int)
        self._daily: Counter[tuple[str, date]] = Counter()
        self._origins: dict[str, dict[str, str | None]] = {"channel": {}, "account": {}}
        self._names: dict[str, str] = {}  # the latest of each channel and account, by id
        self._confidential: set[str] = set()
        self._intents: defaultdict[str, set[str]] = defaultdict(set)
        self._latest: dict[str, dict[str, str]] = {"category": {}, "priority": {}}
        self._endings: dict[str, tuple[str, date]] = {}
        self._open: dict[str, str] = {}  # as what each counts unless it ends
        self._reasons: Counter[str] = Counter()
        self._seconds: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
        self._breaches: Counter[tuple[str, str]] = Counter()
        self._scores: dict[bool, Counter[str]] = {False: Counter(), True: Counter()}
        self._payments: dict[str, tuple[str, str]] = {}  # who allowed each, and its amount
        self._tokens: defaultdict[str, int] = defaultdict(int)
        self._draft_outcomes: Counter[str] = Counter()
        self._answers = AnswerTally()
        # The ticket and message of each question that no article answered, the oldest first.
        self.unanswered: dict[tuple[str, str | None], None] = {}

    def add(self, figure: Figure) -> None:
        at, ticket, kind, _, details = figure
        self._tickets.add(ticket)
        self._kinds[kind] += 1
        if "tokens" in details:
            for model, used in details["tokens"].items():
                self._tokens[model] += used
        if details.get("confidential"):
            self._confidential.add(ticket)
        if kind == "handover" or details.get("had_staff"):
            self._answers.had_staff.add(ticket)
        match kind:
            case "turn" | "corrected":
                self._add_turn(figure)
            case "action":
                self._add_step(ticket, details)
            case "opened":
                self._daily[kind, self._period.day_of(at)] += 1
                self._add_opening(ticket, details)
            case "resolve":
                self._add_ending(ticket, details, self._period.day_of(at))
            case "reopened":
                self._open[ticket] = "open_with_bot"
            case "merged":
                self._endings[ticket] = "merged", self._period.day_of(at)
                self._open.pop(ticket, None)
            case "handover":
                self._daily[kind, self._period.day_of(at)] += 1
                self._reasons[details.get("reason", CONFIDENTIAL)] += 1
                self._open[ticket] = "open_with_staff"
            case "answer" | "feedback":
                self._answers.add(figure)
            case "response":
                self._seconds[_deadline_of(details)].append(details["seconds"])
            case "breach":
                self._breaches[_deadline_of(details)] += 1
            case "rating":
                self._scores[bool(details.get("had_staff"))][details["score"]] += 1
            case "draft":
                self._draft_outcomes[details["fate"]] += 1

    def report(
        self,
        options: ReportOptions,
        unanswered: Unanswered,
        saved: Sequence[SavedAnswer],
        open_now: dict[str, int],
    ) -> Report:
        period = self._period
        endings = [end for ticket, end in self._endings.items() if ticket not in self._open]
        ended = Counter(how for how, _ in endings) + Counter(self._open.values())
        alone, helped = self._scores[False], self._scores[True]
        return Report(
            since=period.first,
            until=period.last,
            zone=period.zone.key,
            active_tickets=len(self._tickets),
            volume=self._volume(Counter(endings)),
            resolved=Resolved(**{how: ended[how] for how in Resolved.model_fields}),
            open_now=open_now,
            handover_reasons=_ranked(self._reasons),
            response_times=self._response_times(),
            ratings=Ratings(
                **alone + helped, bot_alone=Scores(**alone), with_staff=Scores(**helped)
            ),
            money_paid=self._money_paid(),
            model_cost=_model_cost(self._tokens, options),
            drafts=_drafts(self._draft_outcomes),
            answers=self._answers.answers(saved),
            saved_answers=self._answers.sparing(saved),
            unanswered=unanswered,
        )

    def _add_opening(self, ticket: str, details: Mapping[str, Any]) -> None:
        self._open[ticket] = "no_request"
        self._origins["channel"][ticket] = details.get("channel", DIRECT)
        self._origins["account"][ticket] = details.get("account")
        if name := details.get("channel_name"):
            self._names[f"channel {details['channel']}"] = f"#{name}"
        if name := details.get("account_name"):
            self._names[f"account {details['account']}"] = name

    def _add_turn(self, figure: Figure) -> None:
        _, ticket, _, message, details = figure
        # A closing "thanks" is no request, and must not relabel the ticket.
        is_aside = (intent := details.get("intent")) == "smalltalk"
        if intent and not is_aside:
            self._intents[intent].add(ticket)
        if not is_aside and self._open.get(ticket) == "no_request":
            self._open[ticket] = "open_with_bot"
        for name, by_ticket in self._latest.items():
            if name in details and not (is_aside and ticket in by_ticket):
                by_ticket[ticket] = details[name]
        if details.get("unanswered"):
            self.unanswered[ticket, message] = None

    def _add_step(self, ticket: str, details: Mapping[str, Any]) -> None:
        match details.get("stage"):
            case "approving":
                self._open[ticket] = "open_with_staff"
            case "done" if "amount" in details:
                # By id, since a late click on a finished action records its stage again.
                self._payments[details["action"]] = _authorised_by(details), details["amount"]
            case "failed":
                self._payments.pop(details["action"], None)

    def _add_ending(self, ticket: str, details: Mapping[str, Any], day: date) -> None:
        earlier, _ = self._endings.get(ticket, ("no_request", day))
        # The bot gets no credit for a ticket that needed a person at any point.
        if details.get("had_staff") or details.get("how") == "staff" or earlier == "with_staff":
            how = "with_staff"
        elif not details.get("had_request"):
            how = "no_request" if earlier == "merged" else earlier
        elif details.get("served") is False:  # older figures do not say
            how = "not_served"
        else:
            how = "bot_confirmed" if details.get("how") == "confirmed" else "bot_customer_left"
        self._endings[ticket] = how, day
        self._open.pop(ticket, None)

    def _volume(self, endings: Counter[tuple[str, date]]) -> Volume:
        days = [
            Day(
                day=day,
                opened=self._daily["opened", day],
                resolved_by_bot=endings["bot_confirmed", day] + endings["bot_customer_left", day],
                resolved_with_staff=endings["with_staff", day],
                handovers=self._daily["handover", day],
            )
            for day in self._period.days
        ]
        hidden, categories = self._confidential, self._latest["category"]
        intents = {intent: len(tickets - hidden) for intent, tickets in self._intents.items()}
        return Volume(
            opened=self._kinds["opened"],
            reopened=self._kinds["reopened"],
            messages=self._kinds["turn"],
            days=days,
            channels=self._opened_by("channel"),
            accounts=self._opened_by("account"),
            intents=_ranked(intents | {CONFIDENTIAL: len(hidden)}),
            categories=_ranked(Counter(c for t, c in categories.items() if t not in hidden)),
            priorities=_ranked(Counter(self._latest["priority"].values())),
        )

    def _opened_by(self, kind: str) -> dict[str, int]:
        """Nothing says where a confidential ticket came from."""
        ids = (id for ticket, id in self._origins[kind].items() if ticket not in self._confidential)
        return _ranked(Counter(self._names.get(f"{kind} {id}", id) for id in ids if id))

    def _response_times(self) -> dict[str, DeadlineTimes]:
        seen = self._seconds.keys() | self._breaches.keys()
        found = {}
        for deadline in DEADLINES:
            if own := [key for priority in PRIORITIES if (key := (deadline, priority)) in seen]:
                priorities = {key[1]: self._times([key]) for key in own}
                found[deadline] = DeadlineTimes(**dict(self._times(own)), priorities=priorities)
        return found

    def _times(self, among: list[tuple[str, str]]) -> Times:
        seconds = sorted(each for key in among for each in self._seconds.get(key, ()))
        return Times(
            responses=len(seconds),
            median_seconds=round(median(seconds)) if seconds else None,
            p90_seconds=round(seconds[ceil(len(seconds) * 9 / 10) - 1]) if seconds else None,
            breaches=sum(self._breaches[key] for key in among),
        )

    def _money_paid(self) -> dict[str, Paid]:
        payments = defaultdict(list)
        for how, written in self._payments.values():
            amount, currency = read_amount(written)
            payments[currency].append((how, amount))
        return {currency: _paid(payments[currency], currency) for currency in sorted(payments)}


def _deadline_of(details: Mapping[str, Any]) -> tuple[str, str]:
    return details["deadline"], details.get("priority", "normal")


def _authorised_by(details: Mapping[str, Any]) -> str:
    if details.get("by_staff"):
        return "started_by_staff"
    return "automatic" if details.get("automatic") else "approved"


def _paid(payments: list[tuple[str, Decimal]], currency: str) -> Paid:
    sums = {
        authority: sum_in((amount for how, amount in payments if how == authority), currency)
        for authority in ("automatic", "approved", "started_by_staff")
    }
    return Paid(**sums, total=sum(sums.values(), Decimal(0)), payments=len(payments))


def _model_cost(tokens: Mapping[str, int], options: ReportOptions) -> ModelCost:
    models = {}
    for name, used in _ranked(tokens).items():
        without_provider = name.partition(":")[2]
        price = options.prices.get(name, options.prices.get(without_provider))
        if price is None and name.startswith(LOCAL_MODEL):
            price = Decimal(0)
        cost = None if price is None else (price * used / MILLION).quantize(COST_PLACES)
        models[name] = Usage(tokens=used, cost=cost)
    total = sum((usage.cost for usage in models.values() if usage.cost), Decimal(0))
    return ModelCost(currency=options.currency, total=total, models=models)


def _drafts(outcomes: Counter[str]) -> Drafts:
    decided = outcomes["sent"] + outcomes["rewritten"] + outcomes["discarded"]
    return Drafts(
        offered=outcomes["offered"],
        sent_unchanged=outcomes["sent"],
        rewritten=outcomes["rewritten"],
        discarded=outcomes["discarded"],
        undecided=max(0, outcomes["offered"] - decided),  # some were offered before the period
        unchanged_share=round(outcomes["sent"] / decided, 4) if decided else None,
    )


def _ranked(counts: Mapping[str, int]) -> dict[str, int]:
    counted = ((name, count) for name, count in counts.items() if count)
    return dict(sorted(counted, key=lambda pair: (-pair[1], pair[0])))
