"""Who plays which story, and at what point of the upgrade they begin or go on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, cycle, islice
from random import Random
from typing import Literal

from benchmarks.upgrade.waiting import APPROVALS, CONFIRMATIONS, WAITS, Wait
from bot.lab.chaos import stories, timer_stories
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.records import PlatformName
from bot.lab.chaos.stories import Story

Moment = Literal["last minute", "midway", "afterwards"]
TIMED = (
    *(timer_stories.slow_to_confirm, timer_stories.approval_deadline, timer_stories.nudged),
    *(timer_stories.quiet_owner, timer_stories.first_response_deadline),
    timer_stories.left_with_staff,
)
PASSING = (
    *(stories.burst, stories.status, stories.question, stories.step_in_at_a_refund),
    *dict.fromkeys(story for wait in WAITS for story in wait.stories),
)
FEWEST = 16  # one round of `_rounds`


@dataclass(frozen=True)
class Part:
    """With `wait`, it is played until that waits and goes on at `moment`. Else it begins then."""

    story: Story
    moment: Moment | None  # None is just before the upgrade
    wait: Wait | None = None


def cast(plan: Plan) -> list[tuple[Part, PlatformName]]:
    rng, played = Random(f"{plan.seed} parts"), Counter[object]()
    dealt = []
    for part in islice(_rounds(rng), plan.conversations):
        able = [p for p in plan.platforms if p != "api" or part.story not in stories.IN_A_CHAT]
        kind = (part.wait and part.wait.name, part.moment)
        platform = min(able, key=lambda p: (played[kind, p], played[p], rng.random()))
        played.update([(kind, platform), platform])
        dealt.append((part, platform))
    return dealt


def _rounds(rng: Random) -> Iterator[Part]:
    own = {wait.name: cycle(rng.sample(wait.stories, len(wait.stories))) for wait in WAITS}
    timed, passing = cycle(TIMED), cycle(rng.sample(PASSING, len(PASSING)))
    for number in count():
        for wait in WAITS:
            yield Part(next(own[wait.name]), "afterwards", wait)
        # These two are sure to reach the shop while the release is being stopped.
        yield Part(stories.double_click, "last minute", APPROVALS)
        yield Part(stories.automatic_refund, "last minute", CONFIRMATIONS)
        for wait in (*WAITS[:2], WAITS[2 + number % len(WAITS[2:])]):
            yield Part(next(own[wait.name]), "midway", wait)
        yield from (Part(next(timed), None) for _ in range(2))
        yield Part(next(passing), "last minute")
        yield from (Part(next(passing), "midway") for _ in range(2))
