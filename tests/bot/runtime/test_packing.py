"""A resolved ticket is compressed after an hour, and can then do all that it could before."""

import zlib
from datetime import timedelta

import pytest

from baton import keys
from graph.checkpoints.fenced import FencedSaver
from tests.support.office import SAM
from tools.packing import is_packed
from tools.packing.dictionary import DICTIONARY

on_both_savers = pytest.mark.parametrize("saver", ["core", "search"])


async def resolved(world, *messages):
    chat = world.chat()
    for text in (*messages, "Thanks, that's all!"):
        await chat.say(text)
    assert (await world.ticket()).status == "resolved"
    return chat


async def is_all_packed(world):
    timeline = await world.redis.lrange(keys.timeline("T-1001"), 0, -1)
    stored = [await world.redis.get(keys.ticket("T-1001")), *timeline]
    return all(map(is_packed, stored)) and not await world.redis.keys("*checkpoint*")


def test_the_dictionary_is_the_one_that_stored_tickets_were_packed_with():
    assert zlib.adler32(DICTIONARY) == 2164457386


@on_both_savers
async def test_a_packed_ticket_is_read_whole_rated_and_reopened_with_its_context(world):
    chat = await resolved(world, "Where is order 1002?", "And where is order 1003?")
    before, farewell = (await world.ticket(), await world.timeline()), chat.last
    assert not await is_all_packed(world)

    await world.skip(hours=1)
    assert await is_all_packed(world)
    assert (await world.ticket(), await world.timeline()) == before
    assert await world.baton.tickets.timeline(before[0], 2) == before[1][-2:]

    await world.click(chat.user, farewell, "rate:0")
    await world.skip(hours=1)
    assert await is_all_packed(world)
    assert [entry.kind for entry in await world.timeline()][len(before[1]) :] == ["rating"]

    assert "I'll cancel order 1003" in (await chat.say("Actually, please cancel that order")).shown
    await chat.press("confirm")
    assert world.paid == [("1003", "45.00")]


@on_both_savers
async def test_a_late_click_on_a_packed_refund_pays_nothing_more(world, chat):
    question = await chat.say("Please refund $80 on order 1001")
    await chat.press("confirm")
    card = world.card("approve")
    await world.click(SAM, card, "approve")
    await chat.say("Thanks, that's all!")
    await world.skip(hours=1)
    assert await is_all_packed(world)

    await world.click(SAM, card, "approve")
    await world.click(chat.user, question, "confirm")

    assert world.paid == [("1001", "80.00")]
    assert (await world.ticket()).status == "resolved"


async def test_a_message_that_is_deleted_later_leaves_a_packed_ticket(world, chat):
    message = await chat.post("Where is order 1002? It is for my ocarina")
    await world.settle()
    await chat.say("Thanks, that's all!")
    await world.skip(hours=1)
    kinds = [entry.kind for entry in await world.timeline()]
    assert "ocarina" in await world.stored()

    await world.slack.remove(message)
    await world.settle()

    assert "ocarina" not in await world.stored()
    assert [entry.kind for entry in await world.timeline()] == kinds


async def test_packing_that_is_cut_short_is_finished_and_loses_nothing(world, monkeypatch):
    chat, pack, packed = await resolved(world, "Where is order 1003?"), FencedSaver.pack, []

    async def pack_and_be_replaced(saver, state):
        await pack(saver, state)
        if not packed:
            packed.append(state)
            await world.redis.hset(keys.conversation(saver.thread), "fence", "another's")

    monkeypatch.setattr(FencedSaver, "pack", pack_and_be_replaced)
    world.clock.skip(timedelta(hours=1))
    await world.hurry(lambda: packed)
    await world.skip(minutes=1)

    assert await is_all_packed(world)
    assert "I'll cancel order 1003" in (await chat.say("Please cancel that order")).shown
