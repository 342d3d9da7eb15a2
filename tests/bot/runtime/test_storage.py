"""Checkpoints, and the bound on all that Redis holds."""

from typing import TypedDict

import pytest
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.graph import START, StateGraph

from baton import keys
from baton.errors import FenceLost
from bot.runtime.inbox import dispatching
from bot.runtime.store.connection import connect
from bot.runtime.task_queue import TASK
from graph.checkpoints.choice import open_saver
from graph.checkpoints.core import CoreSaver
from graph.checkpoints.fenced import FencedSaver, SavingAtTheEnd
from graph.thread import NodeTrace, Thread
from handover.context.ticket_context import Dispatch
from handover.model.events import PersonChanged
from tests.support.office import SAM
from tests.support.waiting import eventually
from tools.fence import Fence


@pytest.fixture
def saver(each_saver):
    return each_saver


class Count(TypedDict):
    count: int


@pytest.fixture
async def redis(redis_url):
    async with connect(redis_url) as redis:
        await redis.hset(keys.conversation("c"), "fence", "")
        yield redis


def chain(*nodes):
    graph = StateGraph(Count).add_sequence([(f"n{at}", node) for at, node in enumerate(nodes)])
    return graph.add_edge(START, "n0").compile()


async def add_one(state):
    return {"count": state["count"] + 1}


async def test_the_core_saver_passes_the_conformance_suite(redis):
    @checkpointer_test(name="core")
    async def core():
        yield CoreSaver(redis)

    report = await validate(core)
    assert report.passed_all_base(), report.to_dict()


async def test_no_node_runs_after_a_checkpoint_was_refused(redis, saver):
    ran = []

    async def be_overtaken(state):
        await Fence.take(redis, "c")

    async def pay(state):
        ran.append("pay")

    thread = Thread(
        chain(be_overtaken, pay),
        FencedSaver(await open_saver(redis, saver), await Fence.take(redis, "c"), "c"),
    )
    with pytest.raises(FenceLost):
        await thread.run({"count": 0}, None, NodeTrace())
    assert ran == []


@pytest.mark.parametrize("saving", [FencedSaver, SavingAtTheEnd])
async def test_a_stale_newer_checkpoint_is_never_read_and_pruning_keeps_the_head(
    redis, saver, saving
):
    store, fence = await open_saver(redis, saver), await Fence.take(redis, "c")
    stale = empty_checkpoint() | {"id": "ffffffff-0000-6000-8000-000000000000"}
    await Thread(chain(add_one), saving(store, fence, "c")).run({"count": 0}, None, NodeTrace())
    address = {"configurable": {"thread_id": "c", "checkpoint_ns": ""}}
    await store.aput(address, stale | {"channel_values": {"count": 99}}, {}, {})

    await Thread(chain(add_one), saving(store, fence, "c")).run({}, None, NodeTrace())

    assert (await Thread(chain(add_one), saving(store, fence, "c")).position()).state == {
        "count": 2
    }


async def checkpoint_bytes(world):
    patterns = (keys.checkpoints("*"), f"{keys.PREFIX}:search-*", "*write_keys*")
    found = [key for pattern in patterns for key in await world.redis.keys(pattern)]
    return sum([await world.redis.memory_usage(key, samples=0) for key in found])


async def test_a_long_conversations_checkpoints_stop_growing(world):
    chat, sizes = world.chat(), []
    for _ in range(3):
        for turn in range(8):
            await chat.say(f"where is order {1001 + turn % 4}?")
        sizes.append(await checkpoint_bytes(world))

    assert 0 < sizes[-1] <= sizes[0] * 1.25


async def test_news_for_a_conversation_that_has_just_been_removed_leaves_nothing_behind(world):
    news = Dispatch("removed", PersonChanged(id="link", person="slack:UANA"))
    async with world.redis.pipeline() as commit:
        for command in dispatching(news, world.clock.now()):
            commit.execute_command(*command)
        await commit.execute()

    await world.settle()
    assert await world.redis.zcard(keys.INBOXES) == 0
    await world.skip(days=8)
    assert not await world.redis.exists(keys.inbox("removed"), keys.conversation("removed"))


async def test_retention_leaves_only_the_moneys_audit_and_every_key_has_a_bound(world):
    paid, asked = world.chat(), world.chat()
    await paid.request("my secret reason: refund $80 on order 1001")
    await world.click(SAM, world.card("approve"), "approve")
    await asked.say("I need a human")
    await world.click(SAM, world.card("resolve"), "resolve")
    await world.slack.say(SAM, "CSUPPORT", "An announcement")
    await world.settle()
    for days in (3, 86):  # the nudge comes between
        await world.skip(days=days)
    assert "secret reason" in str(await world.timeline())

    await world.skip(days=2)

    assert await world.ticket("T-1002") is None
    audit = await world.timeline()
    assert [(entry.by, entry.details["stage"]) for entry in audit] == [
        ("Ana Silva", "approving"),
        ("Sam Rivera", "done"),
    ]
    assert "secret reason" not in f"{audit} {await world.ticket()}"
    await eventually(world.has_no_tasks)
    for_ever = {
        key.decode() for key in await world.redis.keys() if await world.redis.ttl(key) == -1
    }
    one_of_each = {keys.FORMAT, keys.SAVER, keys.TICKET_COUNTER, keys.LEDGER_VERSION, keys.METRICS}
    queue = world.baton.queue
    dockets = {queue.stream_key, queue.workers_set, queue.task_workers_set(TASK)}
    assert for_ever == one_of_each | dockets | {
        keys.TICKETS,
        keys.TICKET_NUMBERING,
        keys.SLACK_CHANNELS,
    }
    assert "has shipped" in (await paid.say("where is order 1002?")).shown
