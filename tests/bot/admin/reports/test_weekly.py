"""Staff get each week's post once."""

from datetime import timedelta

from baton import keys
from tests.support.waiting import eventually

WEEKLY = {"report": {}}  # as by default


def posts(world):
    return [card for card in world.cards() if "The week in support" in card.shown]


async def dealt_with(world):
    """The week of the latest Monday at nine."""
    week = f"{world.clock.now() - timedelta(hours=9):%G-W%V}".encode()

    async def is_noted():
        return await world.redis.hget(keys.WEEKLY_POST, "week") == week

    await eventually(is_noted)
    await world.settle()


async def to_next_monday(world):
    now = world.clock.now()
    monday = now.replace(hour=10) + timedelta(days=7 - now.weekday())
    world.clock.skip(monday - now)
    await dealt_with(world)


async def test_the_weekly_post_comes_once_across_restarts_and_two_workers(world):
    await world.start(WEEKLY)
    await to_next_monday(world)
    assert posts(world) == []  # a week in which nothing happened
    await world.start_worker()
    await world.chat().request("Please refund $20 on order 1001")

    await to_next_monday(world)
    [post] = posts(world)
    assert "1 opened" in post.shown and "$20.00 paid automatically" in post.shown

    await world.redis.delete(*await world.redis.keys(keys.seen("weekly:*")))  # as after three days
    await world.start(WEEKLY)
    await world.start_worker()
    await world.chat().say("Where is order 1002?")
    await world.chat().say("Where is order 1003?")
    await to_next_monday(world)
    assert ["2 opened" in post.shown for post in posts(world)] == [False, True]


async def test_a_worker_that_dies_after_storing_the_post_brings_no_second_one(world):
    await world.start(WEEKLY)
    await to_next_monday(world)
    before = await world.redis.hgetall(keys.WEEKLY_POST)
    await world.chat().say("Where is order 1002?")
    await to_next_monday(world)

    await world.stop_worker()
    await world.redis.hset(keys.WEEKLY_POST, mapping=before)
    await world.start_worker()
    await dealt_with(world)
    assert len(posts(world)) == 1
