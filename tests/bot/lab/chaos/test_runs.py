"""Short seeded runs with real processes, and how a run is dealt."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from baton.errors import SetupError
from bot.lab.chaos import stories
from bot.lab.chaos.connections import Connections
from bot.lab.chaos.evidence import breaches
from bot.lab.chaos.faults import FAULTS, ScheduledFault, platform_of
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.records import PLATFORMS
from bot.lab.chaos.run import RunProgress, run
from bot.lab.chaos.stories import IN_A_CHAT, WEIGHTS
from bot.lab.chaos.timing import Timers
from tests.support.redis_server import _modules

ONE_DECK = sum(WEIGHTS.values())
EVERYTHING = Connections(socket_mode=True, llm=True)
MODULES = [Path(word) for word in _modules() if word != "--loadmodule"]
# These cost ten seconds each in a chat's time-outs, and the tests of sending have them.
TOO_SLOW = ("slack-reply-late", "slack-write-late", "teams-reply-late", "teams-write-late")
pytestmark = pytest.mark.timeout(400)


def faults_with(*schedule):
    """Each kill costs a start. The shortest pause still outlasts the lease."""
    chosen = (fault for fault in FAULTS if fault.name in schedule)
    return [
        *(replace(fault, seconds=(fault.seconds[0],) * 2) for fault in chosen),
        *(f for f in FAULTS if not isinstance(f, ScheduledFault) and f.name not in TOO_SLOW),
    ]


def checked(outcome):
    return {finding.promise.name for finding in outcome.findings if finding.checked}


async def run_cleanly(plan, folder):
    outcome = await run(plan, folder, RunProgress())

    assert list(breaches(outcome)) == []
    assert checked(outcome) >= {"lost", "double-paid", "untold", "stuck"}
    assert {fault.name for fault in plan.scheduled_faults if not fault.aimed_at} <= {
        name for _, name, _ in outcome.injected
    }
    return outcome


async def test_every_promise_holds_through_a_short_run_on_every_platform(folder):
    faults = faults_with(
        *("worker-killed-at-teams-post", "worker-paused-at-shop-write"),
        *("worker-paused-at-slack-post", "listener-killed-at-api-call", "redis-killed"),
        "slack-socket-cut",
    )
    timers = Timers(
        deadline=6, quiet_owner=8, nudge=8, close=6, offer=4, approver=8, confirmation=40
    )
    plan = Plan(
        ONE_DECK, seed=1, workers=2, faults=faults, between_faults=0.3, quiet=1, timers=timers
    )
    plan = replace(plan, connections=Connections(socket_mode=True))

    outcome = await run_cleanly(plan, folder)

    cases = outcome.records.cases
    assert {case.platform for case in cases if case.writes} == set(PLATFORMS)
    assert {card.post.platform for case in cases for card in case.cards} == {"slack", "teams"}
    assert any(
        action.by_api and action.by != case.customer for case in cases for action in case.actions
    )
    assert checked(outcome) >= {
        "missed",
        "mistimed",
        "talked over",
        "out of turn",
        "filed twice",
        "unsent",
        *("dropped", "file lost", "outdated", "wrongly approved"),
    }


async def test_every_promise_holds_on_the_search_saver_with_stripe_and_an_llm(folder):
    plan = Plan(
        6,
        seed=1,
        workers=1,
        checkpointer="search",
        redis_modules=MODULES,
        platforms=["api"],
        connections=Connections(shop="stripe", llm=True),
        stories=[stories.automatic_refund, stories.racing_approvers, stories.replaced],
        faults=[f for f in faults_with("worker-killed", "redis-killed") if not platform_of(f)],
        between_faults=0.3,
        quiet=1,
    )

    outcome = await run_cleanly(plan, folder)

    assert {write.receipt[:3] for case in outcome.records.cases for write in case.writes} == {"re_"}
    assert any(name.startswith("model-") for _, name, _ in outcome.injected)


def test_a_seed_gives_the_same_scripts_and_blows_each_time_and_another_seed_others():
    def dealt(seed):
        plan = Plan(100, seed)
        return plan.scripts, list(islice(plan.schedule(), 50))

    assert dealt(1) == dealt(1)
    assert all(ours != theirs for ours, theirs in zip(dealt(1), dealt(2), strict=True))


def test_the_first_round_deals_every_story_and_every_blow():
    plan, schedule = (
        Plan(ONE_DECK, seed=7, connections=EVERYTHING),
        {fault for fault in FAULTS if isinstance(fault, ScheduledFault)},
    )

    assert {story for story, _ in plan.scripts} == set(WEIGHTS)
    assert {fault for _, fault, _ in islice(plan.schedule(), len(schedule))} == schedule


def test_three_rounds_play_every_story_on_every_platform_that_can_have_it():
    every = {(story, platform) for story in WEIGHTS for platform in PLATFORMS}

    assert set(Plan(3 * ONE_DECK, seed=7).scripts) == every - {(s, "api") for s in IN_A_CHAT}


def test_a_run_has_no_story_or_fault_that_its_connections_rule_out():
    plan = Plan(ONE_DECK, seed=7, connections=Connections(shop="stripe"))

    assert set(WEIGHTS) - {story for story, _ in plan.scripts} == set(stories.BEYOND_REFUNDS)
    assert not [f.name for f in plan.faults_in_play if "model" in f.name or "socket" in f.name]


def test_a_run_on_one_platform_has_none_of_the_others_conversations_or_faults():
    plan = Plan(ONE_DECK, seed=7, platforms=["teams"], connections=EVERYTHING)
    names = {fault.name for fault in FAULTS}

    assert {platform for _, platform in plan.scripts} == {"teams"}
    assert names - {fault.name for fault in plan.faults_in_play} == {
        name for name in names if "slack" in name or "api" in name
    }


def test_without_the_teams_extra_a_run_has_the_other_two(monkeypatch):
    monkeypatch.setattr("bot.lab.chaos.plan.find_spec", lambda name: None)

    assert Plan(10, seed=1).platforms == ["slack", "api"]
    with pytest.raises(SetupError, match="--extra teams"):
        Plan(10, seed=1, platforms=["teams"])
