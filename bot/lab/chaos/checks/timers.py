"""Every timer fires once: never twice, early or after its answer, and it is never lost."""

from collections.abc import Iterator

from bot.lab.chaos.checks import customer_timers, ratings, staff_timers
from bot.lab.chaos.checks.clocks import NEVER, Timer
from bot.lab.chaos.checks.verdict import CheckResult, verdict
from bot.lab.chaos.reading import TIMED, asks_for_a_rating, kind_of, saying, says
from bot.lab.chaos.records import Conversation, Post, Records
from bot.lab.chaos.roles import LEAD

KINDS = (
    staff_timers.deadlines,
    staff_timers.quiet_owners,
    customer_timers.idle_tickets,
    customer_timers.idle_handovers,
    customer_timers.confirmations,
    ratings.rating_requests,
    ratings.poor_ratings,
)
TIMED_NOTES = ("deadline.near", "deadline.breached", "handover.owner_quiet", "handover.nudged")
# Downtime can make a warning be skipped. If all are, of at least this many, that is a bug.
TOO_MANY_UNWARNED = 5
# What fell due this shortly before the records were taken may still be on its way.
JUST_DUE = 2.0


def mistimed(records: Records) -> Iterator[CheckResult]:
    for case in records.cases:
        timers = _timers(records, case)
        for timer in timers:
            for number, post in enumerate(timer.fired):
                fault = "came twice" if number else _fault(timer, post)
                yield verdict(case, fault is None, f"{timer.what} {fault}")
        claimed = {post.id for timer in timers for post in timer.fired}
        for post in _timed(case):
            if post.id not in claimed:
                yield CheckResult(case, f"no timer was running for {post.text!r}")


def _fault(timer: Timer, post: Post) -> str | None:
    if timer.earliest == NEVER:
        return "came again, or though it was not or no longer needed"
    if post.at < timer.earliest:
        return f"came {timer.earliest - post.at:.1f} s early"
    return "came after the answer" if post.at > timer.answered else None


def missed(records: Records) -> Iterator[CheckResult]:
    warnings: dict[str, list[Timer]] = {}
    for case in records.cases:
        for timer in _timers(records, case):
            if timer.warns_of and timer.warns_of.fired:
                warnings.setdefault(timer.what, []).append(timer)
            is_owed = timer.owed_from + JUST_DUE < records.until and not _was_overtaken(timer)
            if timer.fired or is_owed:
                yield verdict(case, timer.fired, f"{timer.what} never came")
        for card in case.cards:
            for note in saying(card.notes, "deadline.breached"):
                if LEAD.name not in note.text:
                    yield CheckResult(case, f"{LEAD.name} was not alerted to {note.text!r}")
    for what, alike in warnings.items():
        if len(alike) >= TOO_MANY_UNWARNED and all(map(_was_overtaken, alike)):
            yield CheckResult(None, f"{what} never came, in {len(alike)} cases of {len(alike)}")


def overtaken(records: Records) -> int:
    """The warnings that were left out because what they warn of was due already."""
    return sum(_was_overtaken(timer) for case in records.cases for timer in _timers(records, case))


def _was_overtaken(timer: Timer) -> bool:
    return bool(timer.warns_of and timer.warns_of.fired and not timer.fired)


def _timers(records: Records, case: Conversation) -> list[Timer]:
    return [timer for kind in KINDS for timer in kind(case, records.timers)]


def _timed(case: Conversation) -> list[Post]:
    notes = [note for card in case.cards for note in card.notes]
    return [
        *(post for post in case.posts if kind_of(post.text) in TIMED or asks_for_a_rating(post)),
        *(note for note in notes if any(says(note.text, key) for key in TIMED_NOTES)),
        *case.poor_ratings,
    ]
