"""Every acknowledged message and click is answered or handed over: once, and in order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from bot.lab.chaos.checks.verdict import CheckResult, verdict
from bot.lab.chaos.reading import (
    ASKED_AGAIN,
    EXPIRED,
    FILE_LOST,
    HANDED_OVER,
    HOLDING,
    NEWS,
    ORDER_STATUS,
    TIMED,
    TOO_LATE,
    fits,
    is_about,
    is_handover,
    kind_of,
    request_on,
    says,
    ticket_on,
    times_quoted,
)
from bot.lab.chaos.records import WRITTEN, Card, Conversation, Expected, Post, Records, UserAction
from bot.lab.chaos.roles import is_in_finance

SHOWN_AS = {"approve": "act.approve", "edit": "act.edit", "reject": "act.reject"}


def paired(case: Conversation) -> list[tuple[UserAction, Post | None]]:
    """Each action with the post that answers it. Only news of a request can answer two."""
    taken: set[str] = set()
    pairs = []
    for action in case.actions:
        thread, answer = case.threads[action.thread], action.answer
        if action.verb == "message" and action.on and _has_expired(action.on, thread):
            answer = Expected(TOO_LATE)
        if answer and action.text == "yes" and action.on and _was_doubled(action.on, thread):
            answer = replace(answer, kinds=(*answer.kinds, ASKED_AGAIN))
        later = (post for post in thread if post.at > action.at and post.id not in taken)
        post = next((post for post in later if answer and fits(post, answer)), None)
        taken |= {post.id} if post and kind_of(post.text) not in NEWS else set()
        pairs.append((action, post))
    return pairs


def _was_doubled(question: Post, thread: list[Post]) -> bool:
    """On Teams, Baton then cannot know that its first copy was seen."""
    return any(p.id == question.id and p.again and p.platform == "teams" for p in thread)


def _has_expired(question: Post, thread: list[Post]) -> bool:
    return any(kind_of(post.text) == EXPIRED and is_about(post, question) for post in thread)


def lost(records: Records) -> Iterator[CheckResult]:
    for case in records.cases:
        for action, post in paired(case):
            if action.acknowledged is not None and action.verb != "note":
                answered = post or _dealt_with(case, action)
                yield verdict(case, answered, f"nothing came of {action}")


def _dealt_with(case: Conversation, action: UserAction) -> bool:
    if action.verb in ("message", "reword", "step_in"):
        return any(times_quoted(card, action.text) for card in case.cards)
    if action.verb in WRITTEN or action.on is None:
        return False
    told = [
        post.text for post in case.ephemerals if post.only_for == action.by and post.at > action.at
    ]
    if any(not says(text, "refusal.try_again") for text in told):
        return True  # they were told why it did not count
    if any(says(c.post.text, "summary.set_aside") for c in case.cards if c.post.at > action.at):
        return True  # it kept failing, and staff have it
    if action.verb == "rate" and action.answer is None:
        return any(_is_rated(post) for post in case.posts if post.id == action.on.id)
    if own := next((post for post in case.asked if post.id == action.on.id), None):
        state = "approver.approved" if action.verb == "approve" else "approver.rejected"
        return bool(says(own.text, state))
    card = next((card for card in case.cards if card.post.id == action.on.id), None)
    if card and action.verb == "take_over":
        return any(says(note.text, "handover.how_to_reply", name=action.by) for note in card.notes)
    if card and action.verb in SHOWN_AS:
        # A withdrawal or a replacement may follow a decision, and take its place on the card.
        overtaken = says(card.post.text, "act.withdraw") or says(card.post.text, "act.replace")
        with_others = (case.asked or is_in_finance(action.by)) and action.by in card.post.text
        alone = says(card.post.text, SHOWN_AS[action.verb], name=action.by)
        return bool(overtaken or alone or with_others)
    return False


def _is_rated(farewell: Post) -> bool:
    """The API changes no message. It stops asking."""
    if farewell.platform == "api":
        return not farewell.buttons
    return bool(says(farewell.text, "rating.given"))


def repeated(records: Records) -> Iterator[CheckResult]:
    """Every post that a customer sees must have its own cause."""
    for post in records.strays:
        yield CheckResult(None, f"posted in no conversation: {post.text!r}")
    for case in records.cases:
        answers = {post.id for _, post in paired(case) if post}
        for number, thread in enumerate(case.threads):
            actions = sum(d.by == case.customer and d.thread == number for d in case.actions)
            seen: Counter[str] = Counter()
            for post in thread:
                kind = kind_of(post.text)
                if kind in TIMED:
                    continue  # the timers' check looks for its cause
                seen[post.text] += 1
                if post.files or kind == FILE_LOST:
                    caused = any(action.file for action in case.actions)
                elif kind in HOLDING:
                    caused = seen[post.text] <= actions
                elif kind in NEWS:
                    caused = seen[post.text] == 1
                elif kind in HANDED_OVER:
                    caused = seen[post.text] == 1 or post.id in answers
                else:
                    is_a_part = seen[post.text] == 1 and _is_served_in_part(case, post)
                    caused = post.id in answers or is_a_part
                yield verdict(case, caused, f"said again, or unasked: {post.text!r}")
        written = Counter(
            action.text for action in case.actions if action.verb in ("message", "step_in")
        )
        for card in case.cards:
            for words, times in written.items():
                if quoted := times_quoted(card, words):
                    yield verdict(case, quoted <= times, f"passed to staff again: {words!r}")
        yield from _repeated_to_staff(case)


def _is_served_in_part(case: Conversation, post: Post) -> bool:
    """After an outage, an order's status may come apart from the rest of its message's answer."""
    asked = " ".join(action.text for action in case.actions if action.for_staff)
    orders = (order for order in case.orders if order in asked)
    return any(fits(post, Expected(ORDER_STATUS, order)) for order in orders)


def _repeated_to_staff(case: Conversation) -> Iterator[CheckResult]:
    for position, card in enumerate(case.cards):
        again = any(_doubles(card, earlier) for earlier in case.cards[:position])
        yield verdict(case, not again, f"a second card for the same thing on {ticket_on(card)}")
        for before, note in pairwise(card.notes):
            # A write may fall into doubt twice, with nothing to say in between.
            if note.text == before.text and not says(note.text, "approval_news.unsure"):
                yield CheckResult(case, f"said again under a card: {note.text!r}")


def _doubles(card: Card, earlier: Card) -> bool:
    """A ticket has one handover at a time, and no story asks for the same write twice."""
    if ticket_on(card) != ticket_on(earlier) or request_on(card) != request_on(earlier):
        return False
    return not is_handover(card) or bool(earlier.post.buttons)


def out_of_order(records: Records) -> Iterator[CheckResult]:
    """A message that was delivered late, or that waited for the shop, may be overtaken."""
    for case in records.cases:
        if any(kind_of(post.text) in HOLDING for post in case.posts):
            continue
        answered = [(d, post) for d, post in paired(case) if post and d.verb == "message"]
        for (first, its_answer), (second, next_answer) in pairwise(answered):
            was_stored = first.acknowledged is not None and first.acknowledged < second.at
            if (
                was_stored
                and first.thread == second.thread
                and kind_of(its_answer.text) not in NEWS
            ):
                in_order = its_answer.at < next_answer.at
                yield verdict(case, in_order, f"{second} was answered before {first}")
