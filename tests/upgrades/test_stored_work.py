"""What any release stored opens whole in this one."""

import gzip
import json
from datetime import datetime, timedelta

import pytest

from baton import keys
from handover.model.ticket import FORMAT
from handover.storage.figures import figures
from tests.handover.saved.acts import ANSWER, REWORDED
from tests.support.office import ANA, BEN, SAM, SUPPORT
from tests.support.waiting import eventually
from tests.upgrades.record import STORED
from tests.upgrades.snapshot import load


async def opened(world, stored_format):
    """Gives the first message of each thread. Those with waiting work are the last four."""
    path = STORED / f"format-{stored_format}-{world.saver}.json.gz"
    snapshot = json.loads(gzip.decompress(path.read_bytes()))
    await world.stop_worker()
    await load(world, snapshot)
    world.clock.skip(datetime.fromisoformat(snapshot["now"]) - world.clock.now())
    await world.start()
    await world.skip(minutes=1)
    return world.slack.messages(SUPPORT)


@pytest.mark.parametrize("stored_format", range(1, FORMAT + 1))
async def test_waiting_work_from_an_earlier_release_is_finished(world, stored_format):
    roots = await opened(world, stored_format)
    approved, confirmed, handed_back, queued = chats = [world.chat(u) for u in (ANA, ANA, BEN, ANA)]
    for chat, root in zip(chats, roots[-4:], strict=True):
        chat.thread = root.ts

    assert "has shipped" in queued.last.shown
    await world.click(SAM, world.card("approve"), "approve")
    assert "I've refunded $80.00" in approved.last.shown
    await confirmed.say("yes")
    assert world.paid == [("1001", "80.00"), ("1003", "45.00")]
    await world.click(SAM, world.card("hand_back"), "hand_back")
    assert "I'll cancel order 2001" in (await handed_back.say("cancel that order")).shown


@pytest.mark.parametrize("stored_format", range(2, FORMAT + 1))
async def test_saved_answers_and_what_an_earlier_release_compressed_are_read(world, stored_format):
    refunded = world.chat()
    refunded.thread = (await opened(world, stored_format))[1].ts

    assert ANSWER in (await world.chat(BEN).say(REWORDED)).shown
    assert "Order 1004" in (await refunded.say("Was that order delivered?")).shown
    timeline, now = await world.baton.tickets.timeline_of("T-1002"), world.clock.now()
    assert "refund $20 on order 1004" in [entry.text for entry in timeline]
    pages = figures(world.redis, now - timedelta(days=2), now - timedelta(days=1))
    assert {figure.ticket async for page in pages for figure in page} == {"T-1001", "T-1002"}


async def test_work_in_the_first_releases_own_queue_is_picked_up_and_that_queue_removed(world):
    await world.stop_worker()
    chats = [world.chat(), world.chat()]
    for chat in chats:
        await chat.post("where is order 1002?")
    queued, in_hand = [await world.conversation(chat) for chat in chats]
    await world.redis.delete(*await world.redis.keys(f"{keys.DOCKET}:*"))
    await world.redis.zadd("baton:wake-ups", {queued: 1})
    await world.redis.set(f"baton:lease:{in_hand}", "of a worker that was killed", ex=60)

    await world.start()
    await world.skip(seconds=5)

    assert ["has shipped" in chat.last.shown for chat in chats] == [True, True]

    async def is_removed():
        return not await world.redis.exists("baton:wake-ups")

    await eventually(is_removed)
