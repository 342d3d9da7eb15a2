"""A report as tables of words, which the terminal and the page both show."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from baton.wording import Wording, counted
from handover.reports.report import Report, Scores, Times
from handover.reports.words import answer_name, cost, duration, label, saved_name, share, span

LISTED = 10


@dataclass(frozen=True)
class TableRow:
    cells: tuple[str, ...]
    size: float | None = None  # of its bar, from 0 to 1
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Section:
    title: str
    columns: tuple[str, ...] = ()
    lines: list[TableRow] = field(default_factory=list)
    note: str = ""
    text_columns: int = 1  # the rest hold numbers


def title(report: Report) -> str:
    return f"Support report: {span(report.since, report.until)} ({report.zone})"


def sections(report: Report, say: Wording) -> list[Section]:
    if not report.active_tickets:
        return [
            Section(
                "Nothing happened in these days",
                note="Choose others with --days, --since or --until.",
            )
        ]
    volume = report.volume
    found = [
        _volume(report),
        _resolved(report),
        _open_now(report, say),
        _ranking("What customers asked", "Tickets", _labelled(say, "intent", volume.intents)),
        _origins("Channels", volume.channels),
        _origins("Accounts", volume.accounts) if volume.accounts else None,
        _ranking("Handovers", "Times", _labelled(say, "reason", report.handover_reasons)),
        _times(report, say),
        _ratings(report),
        _money(report),
        _cost(report),
        _drafts(report),
        _unhelpful(report),
        _spared(report),
        _unanswered(report),
    ]
    return [section for section in found if section]


def _labelled(say: Wording, table: str, counts: Mapping[str, int]) -> dict[str, int]:
    return {label(say, table, name): count for name, count in counts.items()}


def _ranking(heading: str, unit: str, counts: Mapping[str, int]) -> Section:
    most = max(counts.values(), default=0)
    lines = [TableRow((name, f"{count:,}"), count / most) for name, count in counts.items()]
    return Section(heading, ("", unit), lines, "" if lines else "None.")


def _origins(heading: str, counts: Mapping[str, int]) -> Section:
    busiest = dict([*counts.items()][:LISTED])
    rest = f"--csv and --json list {len(counts) - LISTED:,} more." if busiest != counts else ""
    section = _ranking(heading, "Tickets opened", busiest)
    return replace(section, note=rest or section.note)


def _open_now(report: Report, say: Wording) -> Section:
    counts = {status: count for status, count in report.open_now.items() if count}
    section = _ranking("Open now", "Tickets", _labelled(say, "report_status", counts))
    return replace(section, note=section.note or "This includes tickets from before these days.")


def _shares(counts: Mapping[str, int]) -> list[TableRow]:
    whole = sum(counts.values())
    return [
        TableRow((name, f"{count:,}", share(count, whole)), count / whole)
        for name, count in counts.items()
        if whole
    ]


def _volume(report: Report) -> Section:
    volume = report.volume
    counts = {
        "Tickets opened": volume.opened,
        "Tickets reopened": volume.reopened,
        "Messages that the bot read": volume.messages,
    }
    notes = (
        f"{name}: {', '.join(f'{kind} {count:,}' for kind, count in by_kind.items())}."
        for name, by_kind in (("Category", volume.categories), ("Priority", volume.priorities))
        if by_kind
    )
    lines = [TableRow((name, f"{count:,}")) for name, count in counts.items()]
    return Section("Volume", ("", ""), lines, " ".join(notes))


def _resolved(report: Report) -> Section:
    resolved = report.resolved
    lines = _shares(
        {
            "By the bot, and the customer confirmed": resolved.bot_confirmed,
            "By the bot, and the customer left": resolved.bot_customer_left,
            "With staff": resolved.with_staff,
            "With no answer from the bot or staff": resolved.not_served,
            "Still open, and needs staff": resolved.open_with_staff,
            "Still open, with the bot": resolved.open_with_bot,
        }
    )
    base = f"Each share is of the {counted(resolved.requests, 'ticket')} that had a request."
    notes = [base, "A customer who left may not have been helped."] if lines else ["None."]
    if resolved.merged:
        notes.append(f"This leaves out {counted(resolved.merged, 'ticket')} that staff merged.")
    if resolved.no_request:
        notes.append(f"This leaves out {counted(resolved.no_request, 'ticket')} with no request.")
    return Section("How tickets ended", ("", "Tickets", "Share"), lines, " ".join(notes))


def _times(report: Report, say: Wording) -> Section:
    def line(name: str, times: Times) -> TableRow:
        spans = (times.median_seconds, times.p90_seconds)
        shown = ("–" if seconds is None else duration(seconds) for seconds in spans)
        return TableRow((name, f"{times.responses:,}", *shown, f"{times.breaches:,}"))

    lines = []
    for name, deadline in report.response_times.items():
        lines.append(line(label(say, "report_deadline", name), deadline))
        if len(deadline.priorities) > 1:
            lines += [line(f"· {level}", times) for level, times in deadline.priorities.items()]
    columns = ("", "Count", "Median", "90% within", "Breaches")
    note = "Only business hours are counted." if lines else "None."
    return Section("Response times", columns, lines, note)


def _ratings(report: Report) -> Section:
    def line(name: str, scores: Scores) -> TableRow:
        counts = (f"{count:,}" for count in (scores.good, scores.okay, scores.poor))
        return TableRow((name, *counts, share(scores.good, scores.count)))

    ratings = report.ratings
    groups = {"All": ratings, "The bot alone": ratings.bot_alone, "With staff": ratings.with_staff}
    lines = [line(name, scores) for name, scores in groups.items() if scores.count]
    columns = ("", "Good", "Okay", "Poor", "Share good")
    return Section(
        "Ratings", columns, lines, "Each share is of the ratings given." if lines else "None."
    )


def _money(report: Report) -> Section:
    lines = [
        TableRow(
            (currency, *(f"{n:,}" for n in (p.automatic, p.approved, p.started_by_staff, p.total)))
        )
        for currency, p in report.money_paid.items()
    ]
    payments = sum(paid.payments for paid in report.money_paid.values())
    note = f"This covers {counted(payments, 'payment')} with a receipt." if lines else "None."
    return Section("Money paid", ("", "Automatic", "Approved", "By staff", "Total"), lines, note)


def _cost(report: Report) -> Section:
    spent = report.model_cost
    lines = [
        TableRow((name, f"{u.tokens:,}", "–" if u.cost is None else cost(u.cost, spent.currency)))
        for name, u in spent.models.items()
    ]
    note = f"{cost(spent.total, spent.currency)} in all." if lines else "None."
    if spent.unpriced:
        note = f"Set a price for {', '.join(spent.unpriced)} under report.prices in baton.toml."
    return Section("Model cost", ("", "Tokens", "Cost"), lines, note)


def _drafts(report: Report) -> Section | None:
    drafts = report.drafts
    if not (drafts.offered or drafts.decided):
        return None
    lines = _shares(
        {
            "Sent unchanged": drafts.sent_unchanged,
            "Rewritten": drafts.rewritten,
            "Discarded": drafts.discarded,
        }
    )
    note = (
        f"Staff were offered {counted(drafts.offered, 'draft')}, and left {drafts.undecided:,} "
        f"undecided. Each share is of the {drafts.decided:,} that they decided."
    )
    return Section("Drafts in shadow mode", ("", "Drafts", "Share"), lines, note)


def _unhelpful(report: Report) -> Section:
    answers = report.answers
    lines = [
        TableRow(
            (
                answer_name(each.article, each.title),
                *(f"{count:,}" for count in (each.not_helpful, each.helpful, each.given)),
            )
        )
        for each in answers.unhelpful[:LISTED]
    ]
    note = (
        f"Of {counted(answers.given, 'answer')}, customers marked {answers.helpful:,} as helpful "
        f"and {answers.not_helpful:,} as not."
    )
    columns = ("", "Not helpful", "Helpful", "Given")
    return Section("Answers that did not help", columns, lines, note if answers.given else "None.")


def _spared(report: Report) -> Section | None:
    sparing = report.saved_answers
    if not (sparing.saved or sparing.answers):
        return None
    lines = [
        TableRow((saved_name(each.id, each.question), f"{each.spared:,}", f"{each.tickets:,}"))
        for each in sparing.answers[:LISTED]
    ]
    note = (
        f"{counted(sparing.tickets_spared, 'ticket')} got a saved answer and needed no person. "
        f"The bot now has {counted(sparing.saved, 'saved answer')}."
    )
    return Section("Tickets spared by saved answers", ("", "Spared", "Given in"), lines, note)


def _unanswered(report: Report) -> Section:
    unanswered = report.unanswered
    lines = [
        TableRow(
            (topic.examples[0], f"{topic.tickets:,}"),
            remarks=(*topic.examples[1:], ", ".join(topic.ticket_ids)),
        )
        for topic in unanswered.topics[:LISTED]
    ]
    note = f"No article answered {counted(unanswered.questions, 'question')}."
    if unanswered.grouped < unanswered.questions:
        note += f" The list is made from {unanswered.grouped:,} whose words are still stored."
    if unanswered.now_answered:
        note += f" The list leaves out {unanswered.now_answered:,} that saved answers now cover."
    return Section(
        "Questions that need an article",
        ("", "Tickets"),
        lines,
        note if unanswered.questions else "None.",
    )
