"""When a timer may and must fire, as far as that can be told from outside.

Baton starts a timer at some moment between a person's action and its answer. So it may fire no
sooner than its length after the action, and is owed once its length has passed since the answer.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

from bot.lab.chaos.records import Post, UserAction

NEVER = inf


@dataclass(frozen=True)
class Timer:
    what: str
    fired: Sequence[Post]
    earliest: float  # NEVER, if nothing started it or it was stopped in time
    owed_from: float = NEVER
    answered: float = NEVER  # when it was shown that it was no longer needed
    warns_of: "Timer | None" = None  # a warning is left out once that is due as well


def stored(action: UserAction) -> float:
    """By when Baton surely had it."""
    return NEVER if action.acknowledged is None or action.may_be_found_late else action.acknowledged


def unless_stopped(due: float, stops: Iterable[UserAction]) -> float:
    return NEVER if any(stored(stop) < due for stop in stops) else due


def after_silence(length: float, since: float, actions: Iterable[UserAction]) -> float:
    """The earliest end of a wait that each of these actions begins afresh."""
    for action in sorted(actions, key=lambda action: action.at):
        if action.at > since and stored(action) < since + length:
            since = action.at
    return since + length


def first_after(moment: float, actions: Iterable[UserAction]) -> float:
    """When the first of these was done that Baton can have got after that moment."""
    return min((action.at for action in actions if stored(action) > moment), default=NEVER)
