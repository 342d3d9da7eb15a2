"""The kinds of work that can wait across an upgrade, and the stories that leave each waiting."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from redis.asyncio import Redis

from baton import keys
from bot.lab.chaos import stories, timer_stories
from bot.lab.chaos.checks.timers import TIMED_NOTES
from bot.lab.chaos.context import StoryContext
from bot.lab.chaos.reading import TIMED, kind_of, says, state_of
from bot.lab.chaos.records import Conversation, Post, Records
from bot.lab.chaos.stories import Story


@dataclass(frozen=True)
class Wait:
    """Work that waits for someone outside Baton, and so can be seen from there."""

    name: str
    count: Callable[[StoryContext], int]
    stories: Sequence[Story]  # that pass through it


def _offering(button: str) -> Callable[[StoryContext], int]:
    return lambda ctx: sum(button in p.buttons for thread in ctx.threads for p in thread.posts())


def _titled(*titles: str) -> Callable[[StoryContext], int]:
    return lambda ctx: sum(state_of(card) in titles for card in ctx.cards)


def _pending(ctx: StoryContext) -> int:
    return sum(write.status == "pending" for write in ctx.writes)


CONFIRMATIONS = Wait(
    "Confirmations",
    _offering("confirm"),
    (
        *(stories.automatic_refund, stories.cancellation, stories.new_address, stories.declined),
        *(stories.edit, stories.one_order_twice, stories.refunds_up_to_a_limit),
    ),
)
APPROVALS = Wait(
    "Approval cards",
    _titled("approval_title.approving", "approval_title.escalated"),
    (
        *(stories.double_click, stories.edit, stories.racing_approvers, stories.escalated),
        *(stories.withdrawn, stories.replaced, stories.chat_while_waiting),
    ),
)
WAITS = (
    CONFIRMATIONS,
    APPROVALS,
    Wait("Handovers in the queue", _titled("handover_title.waiting"), [stories.handover]),
    Wait(
        "Handovers taken over",
        _titled("handover_title.take_over"),
        (stories.handover, stories.staff_step_in),
    ),
    Wait("Writes that the shop has yet to settle", _pending, [stories.pending_receipt]),
    Wait("Requests for a rating", _offering("rate"), [timer_stories.resolved_twice]),
)
# For --wipe. Each loss must break a promise.
STORED = {
    "inboxes": keys.inbox("*"),
    "outboxes": keys.outbox("*"),
    "timers": keys.TIMERS,
    "checkpoints": keys.checkpoints("*"),
}


async def count_waiting(contexts: Sequence[StoryContext], redis: Redis) -> dict[str, int]:
    """Redis is read only to show that the run had something to lose, and never to judge it."""

    async def queued(pattern: str) -> int:
        return sum([await redis.llen(key) for key in await redis.keys(pattern)])

    return {
        **{wait.name: sum(map(wait.count, contexts)) for wait in WAITS},
        "Events in inboxes": await queued(STORED["inboxes"]),
        "Unsent messages": await queued(STORED["outboxes"]),
        "Writes of unknown outcome": await redis.zcard(keys.UNKNOWN_OUTCOMES),
        "Timers": await redis.zcard(STORED["timers"]),
    }


async def wipe(redis: Redis, kind: str) -> None:
    for key in await redis.keys(STORED[kind]):
        await redis.delete(key)


def count_taken_up(records: Records, switched_at: float) -> dict[str, int]:
    """What the release began, and was gone on with after its last worker had ended."""
    presses = sum(
        action.on.at < switched_at < action.at
        for case in records.cases
        for action in case.actions
        if action.on and action.verb != "message" and not action.by_api
    )
    fired = sum(
        switched_at < post.at and not any(switched_at < a.at < post.at for a in case.actions)
        for case in records.cases
        for post in _timed(case)
    )
    return {"Presses of the release's buttons": presses, "Its timers that fired": fired}


def _timed(case: Conversation) -> Iterator[Post]:
    yield from (post for post in case.posts if kind_of(post.text) in TIMED)
    notes = (note for card in case.cards for note in card.notes)
    yield from (note for note in notes if any(says(note.text, key) for key in TIMED_NOTES))
