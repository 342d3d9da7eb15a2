"""A run notices when a safeguard is taken out of the real processes."""

import asyncio
import sys
import tempfile
from dataclasses import replace

import pytest

from bot.chaos import stories
from bot.chaos.command import run_chaos
from bot.chaos.faults import FAULTS, SHOP_READS, Blow
from bot.chaos.plan import Plan
from bot.chaos.run import Status, run

pytestmark = pytest.mark.timeout(180)


def without(safeguard, story, fault, **more):
    launcher = (sys.executable, "-m", "tests.chaos.sabotage", safeguard)
    plan = Plan(1, seed=1, workers=1, stories=[story], faults=[fault], baton=launcher, quiet=1)
    return replace(plan, **more)


def always(name):
    return replace(next(fault for fault in FAULTS if fault.name == name), chance=1)


async def test_without_the_fence_a_paused_worker_answers_beside_its_successor(folder):
    async def asks_once_the_pause_is_aimed(scene):
        await asyncio.sleep(2 * plan.between_blows)
        await stories.status(scene)

    pause = Blow("pause", "worker", "pause", (8, 8), aimed_at=SHOP_READS, every=1000)
    plan = without("fence", asks_once_the_pause_is_aimed, pause, workers=2, between_blows=0.1)
    outcome = await run(plan, folder, Status())

    assert outcome.broken == {"repeated": 1}


async def test_without_the_look_up_a_lost_reply_is_paid_twice(folder):
    plan = without("look_up", stories.automatic_refund, always("shop-reply-lost"))
    outcome = await run(plan, folder, Status())

    assert "double-paid" in outcome.broken


def test_without_deduplication_the_command_fails_and_keeps_the_evidence(
    folder, monkeypatch, capsys
):
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr("bot.chaos.command.set_up_logs", lambda level: None)
    plan = without("deduplication", stories.status, always("event-repeated"))

    assert run_chaos(plan, keep=False) == 1

    said, [kept] = capsys.readouterr().out, folder.iterdir()
    assert "repeated: conversation 1 (status)" in said
    assert "seed 1" in said
    assert str(kept) in said
    assert "event-repeated" in (kept / "faults.txt").read_text()
    assert "Baton is ready" in (kept / "worker-1.log").read_text()
    assert "Customer 1's message" in (kept / "conversations.txt").read_text()
