"""A channel that limits posts gets them at its pace, oldest first. Any other gets them at once."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from baton import keys
from baton.errors import Unavailable
from bot.lab.sandbox import RateLimited
from bot.runtime.outbox.pace import NotYet, Pacer
from tests.bot.lab.sandbox.post_limit import PostLimit
from tests.support.office import SUPPORT
from tests.support.waiting import eventually


def refusals(world):
    return sum(call.error == "ratelimited" for call in world.slack.calls)


async def ask(world, count):
    chats = [world.chat() for _ in range(count)]
    for chat in chats:
        await chat.post("hello")
    return chats


async def answered_in_order(chats):
    await eventually(lambda: all(chat.replies for chat in chats))
    times = [chat.last.ts for chat in chats]
    return times == sorted(times)


async def call(world, conversation, age=0, fault=None):
    rank = datetime.now(UTC) - timedelta(minutes=age)
    pacer = Pacer(world.redis, world.baton.queue.wake, SUPPORT, conversation, rank)
    async with pacer.turn_to("post"):
        if fault:
            raise fault


async def test_replies_under_one_post_a_second_go_oldest_first_with_few_refusals(world):
    await world.start_worker()
    world.slack.intercept = PostLimit()
    await world.chat().say("hello")
    first = await ask(world, 1)
    await world.slack.until(lambda: refusals(world))
    chats = first + await ask(world, 4)

    assert await answered_in_order(chats)
    assert refusals(world) <= 3  # unpaced, it is 11 or more


async def test_a_lone_refusal_keeps_the_order_and_slows_nothing_after_it(world):
    world.slack.fail_next("chat.postMessage", RateLimited(60))
    first = await ask(world, 1)
    await eventually(lambda: world.redis.exists(keys.channel_hold(SUPPORT)))
    chats = first + await ask(world, 9)

    async def all_wait():
        return await world.redis.zcard(keys.OUTBOXES) == len(chats)

    await eventually(all_wait)
    await world.redis.delete(keys.channel_hold(SUPPORT))
    world.clock.skip(timedelta(minutes=1))

    assert await answered_in_order(chats)
    assert not await world.redis.exists(keys.channel_hold(SUPPORT))


async def test_a_pace_is_forgotten_once_the_channel_takes_full_speed(world):
    redis, hold = world.redis, keys.channel_hold(SUPPORT)
    for _ in range(2):
        with pytest.raises(NotYet):
            await call(world, "a", fault=Unavailable("too fast", retry_after=60))
        await redis.delete(hold)
    paced = []
    for _ in range(30):
        await call(world, "a")
        paced.append(await redis.delete(hold))

    assert paced == [1] * 3 + [0] * 27
    assert not await redis.exists(keys.pace(SUPPORT), keys.pace_queue(SUPPORT))


async def test_the_next_in_a_channels_queue_is_woken_without_waiting_for_the_sweep(world):
    await world.stop_worker()
    for conversation, age in (("first", 2), ("second", 1)):
        with pytest.raises(NotYet):
            await call(world, conversation, age, Unavailable("too fast", retry_after=60))
    await world.redis.delete(keys.channel_hold(SUPPORT))

    await call(world, "first", age=2)

    assert [task.args[0] for task in (await world.baton.queue.snapshot()).future] == ["second"]


async def test_a_conversation_that_never_takes_its_turn_is_passed_over(world):
    with pytest.raises(NotYet):
        await call(world, "dead", age=5, fault=Unavailable("too fast", retry_after=0.001))
    with pytest.raises(NotYet):
        await call(world, "alive")

    async def gets_its_turn():
        [outcome] = await asyncio.gather(call(world, "alive"), return_exceptions=True)
        return outcome is None

    await eventually(gets_its_turn, every=0.1)


async def test_a_limit_on_changes_holds_no_post(world):
    world.slack.fail_next("chat.update", RateLimited(60), channel=SUPPORT)
    chat = world.chat()
    await chat.say("cancel order 1003")
    await chat.post("no")
    await world.slack.until(lambda: refusals(world))

    assert await answered_in_order(await ask(world, 1))


async def test_a_queue_that_moves_slowly_ends_once_the_channel_has_long_refused_nothing(world):
    with pytest.raises(NotYet):
        await call(world, "busy", age=1, fault=Unavailable("429", retry_after=1))
    await world.redis.delete(keys.channel_hold(SUPPORT))
    with pytest.raises(NotYet):
        await call(world, "next")

    await world.redis.hincrby(keys.pace(SUPPORT), "calm_since", -8000)
    await call(world, "next")
    assert not await world.redis.exists(keys.pace_queue(SUPPORT))


async def test_a_stray_refusal_while_a_channel_is_paced_does_not_prolong_the_pacing(world):
    for _ in range(4):
        with pytest.raises(NotYet):
            await call(world, "only", fault=Unavailable("429", retry_after=60))
        await world.redis.delete(keys.channel_hold(SUPPORT))

    assert await world.redis.hget(keys.pace(SUPPORT), "paced") == b"3"


async def test_the_end_of_a_long_queue_asks_again_by_the_time_that_the_pacing_ends(world):
    for _ in range(2):
        with pytest.raises(NotYet):
            await call(world, "first", age=1, fault=Unavailable("429", retry_after=60))
        await world.redis.delete(keys.channel_hold(SUPPORT))
    await world.redis.zadd(keys.pace_queue(SUPPORT), {f"other {n}": n for n in range(100)})

    with pytest.raises(NotYet) as turn:
        await call(world, "last")
    assert turn.value.wait == timedelta(seconds=3)
