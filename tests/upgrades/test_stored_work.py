"""What any release stored opens whole in this one."""

import gzip
import json
from datetime import datetime

import pytest

from baton import keys
from handover.model.ticket import FORMAT
from tests.support.office import ANA, BEN, SAM, SUPPORT
from tests.support.waiting import eventually
from tests.upgrades.record import STORED
from tests.upgrades.snapshot import load


@pytest.mark.parametrize("stored_format", range(1, FORMAT))
async def test_waiting_work_from_an_earlier_release_is_finished(world, stored_format):
    path = STORED / f"format-{stored_format}-{world.saver}.json.gz"
    snapshot = json.loads(gzip.decompress(path.read_bytes()))
    await world.stop_worker()
    await load(world, snapshot)
    world.clock.skip(datetime.fromisoformat(snapshot["now"]) - world.clock.now())
    approved, confirmed, handed_back, queued = chats = [world.chat(u) for u in (ANA, ANA, BEN, ANA)]
    for chat, root in zip(chats, world.slack.messages(SUPPORT), strict=True):
        chat.thread = root.ts
    await world.start()
    await world.skip(minutes=1)

    assert "has shipped" in queued.last.shown
    await world.click(SAM, world.card("approve"), "approve")
    assert "I've refunded $80.00" in approved.last.shown
    await confirmed.say("yes")
    assert world.paid == [("1001", "80.00"), ("1003", "45.00")]
    await world.click(SAM, world.card("hand_back"), "hand_back")
    assert "I'll cancel order 2001" in (await handed_back.say("cancel that order")).shown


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
