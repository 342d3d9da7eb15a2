"""Stores waiting and finished work in today's format, for every later release to open.

Run once for each new format, and never again for a format that has been released:

    scripts/test tests/upgrades/record.py
"""

import gzip
import json
from pathlib import Path

from baton import keys
from handover.model.ticket import FORMAT
from tests.handover.saved.acts import saved
from tests.support.office import BEN, SAM
from tests.support.waiting import eventually
from tests.upgrades.snapshot import dump
from tools.packing import is_packed

STORED = Path(__file__).with_name("stored")


async def record_finished_work(world):
    """A saved answer, and a refund whose ticket and whose day's figures are compressed."""
    await saved(world)
    await world.click(SAM, world.card("resolve"), "resolve")
    chat = world.chat()
    await chat.request("refund $20 on order 1004")
    await chat.say("Thanks, that's all!")
    figures = keys.figures(world.clock.now().date())
    await world.skip(days=1, hours=1)

    async def is_compressed():
        ticket = await world.redis.get(keys.ticket("T-1002"))
        return is_packed(ticket) and is_packed(await world.redis.lindex(figures, -1))

    await eventually(is_compressed)


async def test_record_waiting_work(world):
    await record_finished_work(world)
    await world.chat().request("refund $80 on order 1001")
    await world.chat().say("cancel order 1003")
    handed_over = world.chat(BEN)
    await handed_over.say("where is order 2001?")
    await handed_over.say("I need a human")
    await world.click(SAM, world.card("take_over"), "take_over")
    await world.stop_worker()
    await world.chat().post("where is order 1002?")

    snapshot = await dump(world)

    assert len(snapshot["redis"]) > 20
    path = STORED / f"format-{FORMAT}-{world.saver}.json.gz"
    path.write_bytes(gzip.compress(json.dumps(snapshot).encode(), mtime=0))
