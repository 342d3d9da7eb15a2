"""A burst is stored before it is answered, and never stops the worker for long."""

import asyncio
from contextlib import ExitStack

import pytest

from bot.runtime import burst
from bot.runtime.task_queue import DURING_A_BURST
from tests.support.waiting import eventually


@pytest.fixture
def now(monkeypatch):
    seconds = [0.0]
    monkeypatch.setattr(burst, "monotonic", lambda: seconds[0])
    return seconds


def storing(watch, events):
    stack = ExitStack()
    for _ in range(events):
        stack.enter_context(watch.storing())
    return stack


def test_a_burst_takes_many_events_at_once_and_outlasts_a_lull(now):
    watch = burst.Burst()
    with storing(watch, burst.MANY - 1):
        assert not watch.is_on
    with storing(watch, burst.MANY):
        assert watch.is_on
    now[0] += burst.LULL_SECONDS / 2
    assert watch.is_on
    now[0] += burst.LULL_SECONDS
    assert not watch.is_on


def test_a_burst_that_never_ends_holds_the_worker_back_only_at_first(now):
    watch = burst.Burst()
    with storing(watch, burst.MANY):
        now[0] += burst.LONGEST_SECONDS
        assert not watch.is_on
    with storing(watch, burst.MANY):
        assert not watch.is_on
    now[0] += 2 * burst.LULL_SECONDS
    with storing(watch, burst.MANY):
        assert watch.is_on


async def test_in_a_burst_the_worker_takes_few_conversations_and_the_rest_after_it(world, now):
    queue, chats = world.baton.queue, [world.chat() for _ in range(DURING_A_BURST + 2)]
    await world.stop_worker()
    for chat in chats:
        await chat.post("where is order 1002?")
    go_on = asyncio.Event()

    async def held(called, params):
        await go_on.wait()

    world.shop.intercept = held

    with storing(queue.burst, burst.MANY):
        await world.start_worker()
        await eventually(lambda: len(world.shop_calls("order")) >= DURING_A_BURST)
        taken = await world.redis.xpending(queue.stream_key, queue.worker_group_name)
        assert taken["pending"] == DURING_A_BURST
    now[0] += 2 * burst.LULL_SECONDS

    await eventually(lambda: len(world.shop_calls("order")) == len(chats))
    go_on.set()
    await eventually(lambda: all(chat.replies for chat in chats))
