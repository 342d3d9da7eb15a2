"""A write happens once, only as approved, and within the limits."""

import asyncio

from bot.lab.sandbox import LostReply, RateLimited, ServerError
from tests.support.office import SAM
from tests.support.process import run_baton
from tools.actions.ledger import Ledger

TWENTY = [("1001", "20.00")]


async def test_limits_count_what_is_paid_and_waiting_across_conversations(world):
    world.shop.add_order("1001", "ana@example.com", total="150.00")
    for amount in (45, 44, 43):
        await world.chat().request(f"refund ${amount} on order 1001")

    assert world.paid == [("1001", "45.00")]
    assert len(world.cards()) == 2
    assert "Only $18.00 is left" in (await world.chat().say("refund $19 on order 1001")).shown


async def test_requests_confirmed_at_the_same_moment_cannot_share_one_limit(world):
    chats = [world.chat() for _ in range(6)]
    for chat in chats:
        await chat.say("refund $45 on order 1001")

    await asyncio.gather(*(chat.post("yes") for chat in chats))
    await world.settle()

    assert world.paid == [("1001", "45.00")]
    assert len(world.cards()) == 1


async def test_a_customers_automatic_refunds_stop_at_100_in_30_days(world):
    async def refund(order, amount):
        world.shop.add_order(order, "ana@example.com", days_ago=-30)
        await world.chat().request(f"refund ${amount} on order {order}")

    for order, amount in [("5001", 49), ("5002", 49), ("5003", 3), ("5004", 2)]:
        await refund(order, amount)
    assert [order for order, _ in world.paid] == ["5001", "5002", "5004"]
    assert "past 100 USD in 30 days" in world.card("approve").shown

    await world.skip(days=31)
    await refund("5005", 49)
    assert world.paid[-1] == ("5005", "49.00")


async def test_the_daily_cap_sends_the_rest_to_staff(world):
    await world.start({"policy": {"daily_cap": {"USD": 30}}})
    await world.chat().request("refund $20 on order 1001")
    await world.chat().request("refund $11 on order 1004")
    assert world.paid == TWENTY
    assert "daily cap" in world.card("approve").shown

    await world.skip(hours=25)
    await world.chat().request("refund $11 on order 1001")
    assert len(world.paid) == 2


async def test_the_pause_stops_even_what_was_already_offered(world, tmp_path):
    chat = world.chat()
    await chat.say("refund $20 on order 1001")
    await run_baton("pause", folder=tmp_path, REDIS_URL=world.redis_url)
    await chat.say("yes")
    assert world.paid == []
    assert "Automatic changes are paused" in world.card("approve").shown

    await Ledger(world.redis, world.clock).set_paused(False)
    await world.chat().request("cancel order 1003")
    assert world.paid == [("1003", "45.00")]


async def test_a_refund_whose_answer_is_lost_is_looked_up_and_paid_once(world):
    world.shop.fail_next("refund", LostReply())

    reply = await world.chat().request("refund $20 on order 1001")

    assert "I've refunded $20.00" in reply.shown
    assert world.shop_calls("refund", "operation") == ["operation", "refund", "operation"]


async def test_a_refund_that_failed_is_looked_up_before_it_is_sent_again(world):
    world.shop.fail_next("refund", ServerError(500))
    world.shop.fail_next("refund", RateLimited(0))

    await world.chat().request("refund $20 on order 1001")
    assert world.shop_calls("refund") == ["refund"]
    await world.skip(seconds=21)

    assert world.shop_calls("refund", "operation")[-3:] == ["operation", "refund", "refund"]
    assert world.paid == TWENTY


async def test_a_refund_that_lands_after_its_time_out_is_not_sent_again(world):
    await world.start({"shop": {"timeout_seconds": 0.5, "backoff_seconds": 0}})
    chat, (_, let_it_land) = world.chat(), world.hold_shop("refund")

    reply = await chat.request("refund $20 on order 1001")
    await world.skip(seconds=6)
    assert "hasn't told me whether it went through" in reply.shown
    assert "refunded" not in reply.shown

    let_it_land.set()
    await world.hurry(lambda: "I've refunded $20.00" in chat.last.shown, step=1)
    await world.settle()
    assert world.paid == TWENTY
    assert not [card for card in world.cards() if card.buttons]


async def test_a_refund_that_never_arrived_is_sent_again_once_that_is_certain(world):
    world.shop.fail_next("refund", ServerError(504))
    chat = world.chat()
    await chat.request("refund $20 on order 1001")
    assert world.shop_calls("refund") == ["refund"]

    await world.skip(seconds=21)

    assert world.paid == TWENTY
    assert "I've refunded $20.00" in chat.last.shown


async def test_an_outcome_that_cannot_be_learnt_goes_to_staff_with_its_amount_held(world):
    world.shop.fail_next("refund", LostReply())
    world.break_shop("operation")
    chat = world.chat()
    await chat.request("refund $20 on order 1001")
    await world.skip(days=20)
    card = world.card("mark_done")
    assert world.shop.writes[0].key in card.shown
    assert (await world.ticket()).status == "waiting_staff"
    [held] = await Ledger(world.redis, world.clock).entries("order:1001")
    assert (held.state, str(held.amount)) == ("under_way", "20.00 USD")

    await world.click(SAM, card, "mark_done")

    assert "Sam Rivera has checked that it went through" in chat.last.shown
    assert world.paid == TWENTY


async def test_a_receipt_outranks_a_persons_word(world):
    world.shop.fail_next("refund", LostReply())
    world.shop.fail_next("operation", ServerError(), times=4)
    chat = world.chat()
    await chat.request("refund $20 on order 1001")

    await world.click(SAM, world.card("mark_failed"), "mark_failed")

    assert "I've refunded $20.00" in chat.last.shown


async def test_an_approval_during_an_outage_is_paid_when_the_shop_is_back(world):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    world.break_shop()
    await world.click(SAM, world.card("approve"), "approve")
    assert "nothing has been changed yet" in chat.last.shown

    world.mend_shop()
    await world.hurry(lambda: "I've refunded $80.00" in chat.last.shown)
    assert world.paid == [("1001", "80.00")]


async def test_a_write_that_keeps_failing_is_shown_to_staff_and_can_be_withdrawn(world):
    world.break_shop("refund")
    chat = world.chat()
    await chat.request("refund $20 on order 1001")
    await world.hurry(world.cards)
    await world.settle()

    await chat.post("never mind")
    await world.settle()
    world.mend_shop()
    await world.skip(hours=1)
    assert "I've withdrawn" in chat.last.shown
    assert world.paid == []


async def test_a_pending_receipt_is_followed_until_it_succeeds(world):
    world.shop.receipt_status = "pending"
    chat = world.chat()
    assert "still being processed" in (await chat.request("refund $20 on order 1001")).shown
    assert "can't stop it" in (await chat.say("cancel my refund request")).shown
    await world.skip(days=2)
    assert not any("refunded" in reply.shown for reply in chat.replies)

    world.shop.settle(world.shop.writes[0], "succeeded")
    await world.skip(hours=2)

    assert "I've refunded $20.00" in chat.last.shown
    assert world.paid == TWENTY


async def test_a_pending_refund_that_the_shop_has_lost_sight_of_is_left_to_staff(world):
    world.shop.receipt_status = "pending"
    chat = world.chat()
    await chat.request("refund $20 on order 1001")
    world.shop.writes.clear()
    await world.skip(days=31)
    await world.click(SAM, world.card("mark_done"), "mark_done")
    assert "I've refunded $20.00" in chat.last.shown
    assert world.shop_calls("refund") == ["refund"]


async def test_a_receipt_that_fails_days_later_is_told_to_both_sides_and_released(world):
    world.shop.receipt_status = "pending"
    chat = world.chat()
    await chat.request("refund $20 on order 1001")
    assert "Only $100.00 is left" in (await world.chat().say("refund $101 on order 1001")).shown
    await world.skip(days=9)

    world.shop.settle(world.shop.writes[0], "failed")
    await world.skip(hours=2)

    assert "did not go through" in chat.last.shown
    assert "Failed" in world.cards()[0].shown
    assert "I'll refund $120.00" in (await chat.say("refund all of order 1001")).shown


async def test_a_release_that_itself_fails_goes_to_a_person(world, monkeypatch):
    async def stuck(*_):
        raise RuntimeError

    await world.chat().request("refund $80 on order 1001")
    with monkeypatch.context() as patch:
        patch.setattr(Ledger, "release", stuck)
        await world.click(SAM, world.card("reject"), "reject")

    await world.click(SAM, world.card("retry"), "retry")

    assert await Ledger(world.redis, world.clock).entries("order:1001") == ()
    assert "Rejected by Sam Rivera" in world.cards()[0].shown


async def test_a_cancellation_and_a_waiting_refund_never_pay_more_than_the_order(world):
    await world.chat().request("refund $30 on order 1003")
    await world.chat().request("cancel order 1003")

    await world.click(SAM, world.card("approve"), "approve")

    assert world.paid == [("1003", "45.00")]
