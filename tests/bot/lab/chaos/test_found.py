"""Faults that chaos runs have found, each made to happen on purpose."""

import asyncio
from datetime import timedelta

import pytest

from baton.errors import FenceLost
from bot.lab.sandbox import Delay, ServerError
from bot.runtime.outbox import sending
from graph.checkpoints.fenced import FencedSaver
from handover.model.events import Tick
from tests.support.desk import Desk
from tests.support.office import ANA, PRIYA, SAM, STAFF
from tools.actions.write import Write
from tools.fence import Fence


async def test_a_listener_with_no_worker_in_its_process_acknowledges_and_wakes(world):
    await world.start(worker=False)
    chat = world.chat()
    message = await chat.post("where is order 1002?", deliver=False)

    assert await world.slack.deliver(message) == 200
    assert await world.redis.xlen(world.baton.queue.stream_key) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Where is my refund for order 100140?",
        "Where's the refund for order 1001",
        "when will I get the refund for order 100230",
    ],
)
async def test_asking_after_a_refund_does_not_propose_another(interpreter, text):
    assert (await interpreter.understand(text)).intent == "refund_status"


async def test_a_request_in_the_same_message_is_not_ruled_out(interpreter):
    text = "I want a refund for order 1001. When will I get the refund?"
    assert (await interpreter.understand(text)).intent == "refund_request"


async def approved_during_an_outage(world):
    await world.chat().request("refund $80 on order 1001")
    card = world.card("approve")
    world.shop.fail_next("order", ServerError(), times=3)
    await world.click(SAM, card, "approve")
    return card


async def test_a_reject_that_lost_the_race_does_not_undo_an_approval_that_waits_for_the_shop(world):
    card = await approved_during_an_outage(world)

    await world.click(PRIYA, card, "reject")
    await world.skip(seconds=10)

    assert world.paid == [("1001", "80.00")]
    assert "Approved by Sam Rivera first" in world.whispers(PRIYA)[0]


async def test_staff_who_see_that_an_approval_waits_for_the_shop_can_still_stop_it(world):
    card = await approved_during_an_outage(world)

    await world.click(PRIYA, world.now(card), "reject")
    await world.skip(seconds=10)

    assert world.paid == []
    assert "Rejected by Priya Nair" in world.now(card).shown


@pytest.mark.parametrize("saver", ["core", "search"])
async def test_a_worker_whose_checkpoint_a_successor_has_pruned_stops_and_does_not_start_afresh(
    world, monkeypatch
):
    chat, saver = world.chat(), world.baton.saver
    await chat.say("where is order 1002?")
    conversation = (await world.ticket()).conversation
    stale = FencedSaver(saver, await Fence.take(world.redis, conversation), conversation)
    read = saver.aget_tuple

    async def paused_before_reading(config):
        monkeypatch.setattr(saver, "aget_tuple", read)
        await chat.say("and order 1001?")
        return await read(config)

    monkeypatch.setattr(saver, "aget_tuple", paused_before_reading)
    with pytest.raises(FenceLost):
        await stale.aget_tuple({})


async def test_a_change_to_a_card_that_arrives_late_does_not_undo_a_newer_one(world, monkeypatch):
    await world.chat().request("refund $80 on order 1001")
    card, world.shop.receipt_status = world.card("approve"), "pending"
    monkeypatch.setattr(sending, "SEND_TIMEOUT", timedelta(seconds=0.5))
    monkeypatch.setattr(sending, "SETTLED_AFTER", timedelta(seconds=3))
    monkeypatch.setattr(sending, "SOON", timedelta(seconds=0.1))
    world.slack.fail_next("chat.update", Delay(before=1.5), channel=STAFF)

    def both_attempts_have_arrived():
        return sum("Being processed" in c.params.get("text", "") for c in world.slack.calls) >= 2

    await world.click(SAM, card, "approve")
    world.shop.settle(world.shop.writes[0], "succeeded")
    await world.skip(seconds=10)
    await world.slack.until(both_attempts_have_arrived)

    assert "Done" in world.now(card).shown.splitlines()[0]


async def test_staff_can_reply_under_a_card_that_is_not_yet_recorded(world, monkeypatch):
    platform, may_go_on = world.baton.outbox.platforms.by_name["slack"], asyncio.Event()
    post = type(platform).post

    async def slow_to_answer(self, place, *more):
        posted = await post(self, place, *more)
        if place.channel == STAFF:
            await may_go_on.wait()
        return posted

    monkeypatch.setattr(type(platform), "post", slow_to_answer)
    chat = world.chat()
    await chat.post("I want to talk to a person")
    [card] = await world.slack.until(world.cards)

    await world.slack.say(SAM, STAFF, "@Baton reply I am here", card.ts)
    may_go_on.set()
    await world.settle()

    assert "I am here" in chat.last.shown
    assert world.whispers(SAM) == []


async def test_whoever_clicks_after_a_decision_that_was_set_aside_is_told_that_it_stands(
    world, monkeypatch
):
    async def fails(self):
        raise RuntimeError

    await world.chat().request("refund $80 on order 1001")
    card = world.card("approve")
    with monkeypatch.context() as broken:
        broken.setattr(Write, "send", fails)
        await world.click(SAM, card, "approve")

    await world.click(PRIYA, card, "reject")

    assert world.paid == [("1001", "80.00")]
    assert world.whispers(PRIYA) == [
        "Approved by Sam Rivera first, so your click changed nothing. The request is done."
    ]


async def left_with_a_tick(world, chat, **duration):
    """As when a worker dies between queueing a timer's tick and dealing with it."""
    await world.stop_worker()
    world.clock.skip(timedelta(**duration))
    await world.baton.inbox.add_to(await world.conversation(chat), Tick(id="tick:left"))


async def test_a_yes_that_came_in_time_is_not_overtaken_by_the_expiry(world):
    chat = world.chat()
    await chat.say("refund $20 on order 1001")
    await left_with_a_tick(world, chat, hours=13)

    await chat.post("yes")
    world.clock.skip(timedelta(hours=12))
    await world.start_worker()
    await world.settle()

    assert world.paid == [("1001", "20.00")]


async def test_a_decision_that_came_in_time_is_not_escalated_as_overdue(world):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    card = world.card("approve")
    await left_with_a_tick(world, chat, hours=7)

    await world.slack.click(SAM, card, "approve")
    world.clock.skip(timedelta(hours=2))
    await world.start_worker()
    await world.settle()

    assert world.paid == [("1001", "80.00")]
    assert "overdue" not in world.under(card)


@pytest.fixture
async def desk(request, redis_url, models, monkeypatch):
    platform = getattr(request, "param", "teams")
    monkeypatch.setattr(sending, "SOON", timedelta(seconds=0.1))
    async with Desk(redis_url, models, platform, platform).open() as desk:
        await desk.begin()
        yield desk


async def overdue_after_a_restart(desk, failed_look_ups):
    await desk.customers.conversation().say("I want to talk to a person")
    card = desk.staff.card("take_over")
    await desk.start({"deadlines": {"escalate_to": "priya@example.com"}})
    desk.slack.fail_next("users.lookupByEmail", ServerError(), times=failed_look_ups)
    desk.teams.fail_next("members", ServerError(), times=failed_look_ups)
    desk.clock.skip(timedelta(hours=5))
    await desk.hurry(lambda: "is overdue" in desk.staff.under(card))


@pytest.mark.parametrize("desk", ["slack", "teams"], indirect=True)
async def test_an_escalation_still_alerts_the_lead_when_looking_them_up_fails_once(desk):
    await overdue_after_a_restart(desk, failed_look_ups=1)

    assert PRIYA in desk.staff.alerted()


@pytest.mark.parametrize("desk", ["slack", "teams"], indirect=True)
async def test_an_escalation_goes_without_its_mention_if_the_look_up_keeps_failing(desk):
    await overdue_after_a_restart(desk, failed_look_ups=1000)

    assert desk.staff.alerted() == set()


@pytest.mark.parametrize("meanwhile", [[], ["hello?"]], ids=["alone", "after a later one"])
async def test_staff_who_answer_in_teams_are_heard_though_the_first_message_is_late(
    desk, meanwhile
):
    chat = desk.customers.conversation(ANA)
    asked = await chat.post("where is order 1002?", deliver=False)
    await chat.say_unanswered("I will look at this one myself", user=SAM)
    for text in meanwhile:
        await chat.say_unanswered(text)

    assert await desk.teams.deliver(asked) == 200
    await desk.settle()

    assert chat.replies == []
    told = desk.staff.under(desk.staff.card("hand_back"))
    assert "I will look at this one myself" in told
    assert "where is order 1002?" in told
