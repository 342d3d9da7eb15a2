"""Short seeded runs, with real processes and every kind of fault."""

from itertools import islice
from pathlib import Path

import pytest

from bot.chaos.evidence import breaches
from bot.chaos.faults import FAULTS, Blow
from bot.chaos.plan import Plan
from bot.chaos.run import Status, run
from bot.chaos.stories import WEIGHTS
from bot.chaos.timing import Timers
from tests.support.redis_server import _modules

ONE_DECK = sum(WEIGHTS.values())
MODULES = [Path(word) for word in _modules() if word != "--loadmodule"]


@pytest.mark.timeout(400)
async def test_every_promise_holds_through_a_short_storm(saver, folder):
    plan = Plan(
        ONE_DECK,
        seed=1,
        workers=2,
        checkpointer=saver,
        redis_modules=MODULES if saver == "search" else (),
        between_blows=0.4,
        quiet=2,
        timers=Timers(deadline=8, quiet_owner=12, nudge=12, close=10, confirmation=24),
    )

    outcome = await run(plan, folder, Status())

    assert list(breaches(outcome)) == []
    assert all(finding.checked for finding in outcome.findings if finding.promise.may_mend)
    assert {"redis-killed", "listener-killed"} <= {name for _, name, _ in outcome.struck}


def test_a_seed_gives_the_same_scripts_and_blows_each_time_and_another_seed_others():
    def dealt(seed):
        plan = Plan(100, seed)
        return plan.scripts, list(islice(plan.blows(), 50))

    assert dealt(1) == dealt(1)
    assert all(ours != theirs for ours, theirs in zip(dealt(1), dealt(2), strict=True))


def test_the_first_round_deals_every_story_and_every_blow():
    plan, blows = Plan(ONE_DECK, seed=7), {fault for fault in FAULTS if isinstance(fault, Blow)}

    assert set(plan.scripts) == set(WEIGHTS)
    assert {blow for _, blow, _ in islice(plan.blows(), len(blows))} == blows
