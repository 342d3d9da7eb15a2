"""A run notices when a safeguard is taken out of the real processes."""

import asyncio
import re
import sys
import tempfile
from dataclasses import replace

import pytest

from bot.lab.chaos import steps, stories
from bot.lab.chaos.command import run_chaos
from bot.lab.chaos.faults import FAULTS, SHOP_READS, ScheduledFault
from bot.lab.chaos.people import Shopper
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.records import PLATFORMS
from bot.lab.chaos.run import RunProgress, run

pytestmark = pytest.mark.timeout(180)


def without(safeguard, story, faults, **more):
    launcher = (sys.executable, "-m", "tests.bot.lab.chaos.sabotage", safeguard)
    plan = Plan(1, seed=1, workers=1, stories=[story], faults=faults, baton=launcher, quiet=1)
    return replace(plan, **{"platforms": ["slack"]} | more)


def always(name):
    return replace(next(fault for fault in FAULTS if fault.name == name), chance=1)


async def test_without_the_fence_an_answer_comes_twice_and_without_the_look_up_a_payment(folder):
    """In one run, since starting the processes is most of its time."""

    async def asks_and_then_wants_a_refund(scene):
        await asyncio.sleep(2 * plan.between_faults)  # until the pause is aimed
        await stories.status(scene)
        await steps.request_refund(Shopper(scene), scene.order(), 20)
        await scene.until("a receipt", lambda: "I've refunded" in scene.posts(1)[-1].text)
        await scene.until("the paused worker's answer", lambda: scene.posts(0)[1:])

    pause = ScheduledFault("pause", "worker", "pause", (6, 6), aimed_at=SHOP_READS, every=1000)
    faults = [pause, always("shop-reply-lost")]
    plan = without(
        "fence,look_up", asks_and_then_wants_a_refund, faults, workers=2, between_faults=0.1
    )
    outcome = await run(plan, folder, RunProgress())

    assert outcome.broken["repeated"] == 1
    assert "double-paid" in outcome.broken


def test_without_deduplication_the_command_fails_and_keeps_the_evidence(
    folder, monkeypatch, capsys
):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr("bot.lab.chaos.command.set_up_logs", lambda *_, **__: None)
    repeats = [always(fault.name) for fault in FAULTS if fault.name.endswith("-repeated")]
    everywhere = {"conversations": 3, "platforms": list(PLATFORMS)}
    plan = without("deduplication", stories.status, repeats, **everywhere)

    assert run_chaos(plan, keep=False) == 1

    said, [kept] = capsys.readouterr().out, folder.iterdir()
    for platform, name in PLATFORMS.items():
        assert re.search(rf"repeated: conversation \d \(status, {platform}\)", said)
        assert re.search(rf"{name} +1 ", said)
    assert "seed 1" in said
    assert str(kept) in said
    assert "event-repeated" in (kept / "faults.txt").read_text()
    assert "Baton is ready" in (kept / "worker-1.log").read_text()
    assert "Customer 1's message" in (kept / "conversations.txt").read_text()
