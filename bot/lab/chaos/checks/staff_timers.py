"""The timers that wait for staff: deadlines, and an owner who has gone quiet."""

from collections.abc import Iterator

from bot.lab.chaos.checks.clocks import (
    NEVER,
    Timer,
    after_silence,
    first_after,
    stored,
    unless_stopped,
)
from bot.lab.chaos.checks.voice import GIVES_BACK, TAKES_OVER
from bot.lab.chaos.reading import (
    HANDED_OVER,
    URGENT_WORD,
    is_handover,
    kind_of,
    request_in,
    request_on,
    saying,
    says,
    state_of,
    words,
)
from bot.lab.chaos.records import Card, Conversation, UserAction
from bot.lab.chaos.roles import GROUP_OVER, TWO_OVER, is_in_finance
from bot.lab.chaos.timing import Timers

REPLIES = ("step_in", "reply", "reply_command")
DECIDES = ("approve", "edit", "reject")


def deadlines(case: Conversation, timers: Timers) -> Iterator[Timer]:
    """Only a ticket of high priority has deadlines that a run can reach."""
    kinds = {kind_of(post.text) for post in case.posts}
    if not (
        "outcome.escalated" in kinds or any(URGENT_WORD in action.text for action in case.actions)
    ):
        return
    for card in case.cards:
        if is_handover(card):
            kind, starts = "first_response", [d for d in case.actions if d.by == case.customer]
            stops = [action for action in case.actions if action.verb in (*REPLIES, *GIVES_BACK)]
            runs = bool(card.post.buttons) and not kinds.isdisjoint(HANDED_OVER)
            shown = [note.at for note in saying(card.notes, "handover.sent")]
        else:
            kind, starts = "approval", _consents(case, card)
            on_it = [
                action for action in case.actions if action.on and action.on.id == card.post.id
            ]
            stops = _deciding(card, [action for action in on_it if action.verb in DECIDES])
            runs, shown = "approve" in card.post.buttons, []
        began, name = first_after(-NEVER, starts), words(f"deadline.{kind}")
        answered = min([*shown, NEVER if card.post.buttons else card.post.changed])
        # A card may have waited for the shop before it waited for a decision.
        since = max(card.post.at, card.post.changed) if runs and not stops else NEVER
        breach = Timer(
            f"the escalation of a late {name}",
            saying(card.notes, "deadline.breached", deadline=name),
            unless_stopped(began + timers.deadline, stops),
            since + timers.deadline,
            answered,
        )
        yield breach
        yield Timer(
            f"the warning of a {name}'s deadline",
            saying(card.notes, "deadline.near", deadline=name),
            unless_stopped(began + timers.warning, stops),
            since + timers.warning,
            min([answered, *(note.at for note in breach.fired)]),
            warns_of=breach,
        )


def _deciding(card: Card, presses: list[UserAction]) -> list[UserAction]:
    """For the approver group, an outsider's press decides nothing, nor does the first of two."""
    asked = request_on(card)
    if asked is None or asked.amount <= GROUP_OVER:
        return presses
    own = [action for action in presses if is_in_finance(action.by)]
    return [action for action in own if asked.amount <= TWO_OVER or action.by != own[0].by]


def _consents(case: Conversation, card: Card) -> list[UserAction]:
    asked = request_on(card)
    return [d for d in case.actions if d.on and request_in(d.on.text, "question") == asked]


def quiet_owners(case: Conversation, timers: Timers) -> Iterator[Timer]:
    what, length = "the return to the queue", timers.quiet_owner
    replies = [action for action in case.actions if action.verb in REPLIES]
    for card in filter(is_handover, case.cards):
        answered = NEVER if card.post.buttons else card.post.changed
        earliest = released = -NEVER
        returns = saying(card.notes, "issue.has_draft")
        for note in saying(card.notes, "handover.owner_quiet"):
            own = [d for d in case.actions if says(note.text, "handover.owner_quiet", name=d.by)]
            taken = first_after(earliest, (action for action in own if action.verb in TAKES_OVER))
            if released > -NEVER and any(released < each.at < note.at for each in returns):
                taken = earliest  # a closed issue gave it back to its last owner
            earliest, released = after_silence(length, taken, own), note.at
            if given := [reply.at for reply in replies if stored(reply) < earliest]:
                written = (action for action in case.actions if action.verb == "message")
                earliest = max(earliest, first_after(max(given), written) + length)
            yield Timer(what, [note], earliest, answered=answered)
        taken_over = saying(card.notes, "handover.how_to_reply")
        if taken_over and not replies and state_of(card) == "handover_title.take_over":
            yield Timer(what, [], NEVER, owed_from=taken_over[-1].at + length)
