"""No request is dropped, and none is made in words that its customer has since changed."""

from collections.abc import Iterator

from bot.lab.chaos.checks.answers import paired
from bot.lab.chaos.checks.verdict import CheckResult, verdict
from bot.lab.chaos.reading import (
    ENDINGS,
    EXPIRED,
    QUESTIONS,
    asks_about,
    is_handover,
    kind_of,
    request_in,
    request_on,
    says,
)
from bot.lab.chaos.records import Conversation, Post, Records, UserAction


def dropped(records: Records) -> Iterator[CheckResult]:
    """An answer is not enough. A question of the bot's must lead to an ending, or to staff."""
    for case in records.cases:
        for action, answer in paired(case):
            if action.for_staff and action.acknowledged is not None:
                yield verdict(case, _is_with_staff(case, action), f"staff never got {action}")
            elif answer and kind_of(answer.text) in QUESTIONS:
                yield verdict(case, _has_ended(case, answer), f"{action} came to no end")


def _is_with_staff(case: Conversation, action: UserAction) -> bool:
    shown = (p for card in filter(is_handover, case.cards) for p in (card.post, *card.notes))
    return any(action.for_staff in post.text for post in shown)


def _has_ended(case: Conversation, question: Post) -> bool:
    asked = request_in(question.text, "question")
    if any(is_handover(card) or request_on(card) == asked for card in case.cards):
        return True
    for post in (post for post in case.posts if post.at > question.at):
        if says(post.text, "outcome.too_late_to_replace"):  # it names the earlier request
            return True
        if stopped := says(post.text, "outcome.edited"):
            if asks_about(question, stopped["request"]):
                return True
        elif kind_of(post.text) in (*ENDINGS, EXPIRED) and (
            asks_about(question, post.text) or request_in(post.text, "done") == asked
        ):
            return True
    return False


def outdated(records: Records) -> Iterator[CheckResult]:
    """An edit comes too late only if staff had pressed Approve before it was acknowledged."""
    for case in records.cases:
        for edit in (action for action in case.actions if action.verb == "reword"):
            old = edit.on and request_in(edit.on.text, "question")
            if old and edit.acknowledged is not None:
                approvals = (action for action in case.actions if action.verb == "approve")
                is_late = any(action.at < edit.acknowledged for action in approvals)
                made = any((w.order, w.amount) == (old.order, old.amount) for w in case.writes)
                yield verdict(case, is_late or not made, f"the old words were paid after {edit}")
