"""Refunds, cancellations and new addresses, up to the policy's decision."""

from bot.lab.sandbox import ApiError
from tests.support.office import ANA, BEN, SAM


async def test_a_small_refund_is_described_then_confirmed_then_paid(world):
    chat = world.chat()
    question = await chat.say("Please refund $20 on order 1001")
    assert "I'll refund $20.00 on order 1001 (Desk lamp)" in question.shown
    assert world.paid == []

    receipt = await chat.press("confirm")

    assert "I've refunded $20.00 on order 1001" in receipt.shown
    assert "Your reference is r_1" in receipt.shown
    assert world.paid == [("1001", "20.00")]
    assert world.shop.writes[0].body["currency"] == "USD"
    assert world.now(question).buttons == []
    assert world.cards() == []


async def test_a_typed_yes_confirms_and_a_typed_no_declines(world):
    chat = world.chat()
    await chat.say("refund 10 on order 1001")
    assert "won't go ahead" in (await chat.say("no")).shown
    await chat.say("yes")
    assert world.paid == []

    await chat.say("refund 15 on order 1001")
    await chat.say("Yes please")
    assert world.paid == [("1001", "15.00")]


async def test_yes_but_is_not_yes(world):
    chat = world.chat()
    first = await chat.say("refund 20 on order 1001")
    assert "haven't made that change yet" in (await chat.say("yes, but hold on a moment")).shown
    assert "I'll refund $30.00" in (await chat.say("yes, but make it 30")).shown

    await world.click(ANA, first, "confirm")
    assert world.paid == []
    assert "no longer open" in world.whispers(ANA)[0]

    await chat.say("yes")
    assert world.paid == [("1001", "30.00")]


async def test_an_ok_to_something_else_does_not_confirm(world):
    chat = world.chat()
    await chat.say("refund 20 on order 1001")
    await chat.say("How long does shipping take?")

    assert "haven't made that change yet" in (await chat.say("ok")).shown
    assert world.paid == []


async def test_a_yes_to_the_offer_of_a_person_does_not_confirm(world):
    await world.start({"desk": {"ask_before_handover": True}})
    chat = world.chat()
    await chat.say("refund 20 on order 1001")
    await chat.say("Do you sell electric scooters?")

    assert "to the team" in (await chat.say("yes")).shown
    assert world.paid == []


async def test_only_the_person_who_asked_can_confirm(world):
    chat = world.chat()
    question = await chat.say("refund 20 on order 1001")

    await world.click(BEN, question, "confirm")
    await world.click(SAM, question, "confirm")
    await chat.say("yes", BEN)

    assert world.paid == []
    assert world.whispers(BEN) == ["Only Ana Silva, who made this request, can answer it."]
    assert world.whispers(SAM) == world.whispers(BEN)


async def test_a_refund_with_no_amount_is_of_all_that_is_left(world):
    world.shop.orders["1001"]["refunded"] = "30.00"
    assert "I'll refund $90.00" in (await world.chat().say("I want a refund for order 1001")).shown


async def test_a_missing_or_impossible_amount_is_asked_for(world):
    chat = world.chat()
    assert "How much" in (await chat.say("can I get a partial refund on order 1001?")).shown
    assert "can't refund that amount" in (await chat.say("$0")).shown
    assert "was paid in USD" in (await chat.say("20 euros")).shown
    assert "I'll refund $110.00 on order 1001" in (await chat.say("110")).shown


async def test_a_limit_of_one_day_is_worded_in_the_singular(world):
    late = {"name": "Late", "decision": "deny", "reason": "too_late", "older_than_days": 1}
    await world.start({"policy": {"refund": [late, {"name": "Rest", "decision": "escalate"}]}})
    assert "for this is 1 day." in (await world.chat().say("refund $10 on order 1001")).shown


async def test_a_message_none_of_whose_sentences_asks_for_a_change_is_offered_none(world):
    world.shop.add_order("32920", "ana@example.com", "pending", "30.00", item="Chair")
    text = "Sorry to bother you, I'm still waiting for order 32920. "
    text += "The chair is a gift for my friend."
    assert "is being prepared" in (await world.chat().say(text)).shown


async def test_a_denial_gives_its_reason_and_offers_a_person(world):
    world.shop.add_order("1009", "ana@example.com", days_ago=31)
    for request, reason in [
        ("refund $500 on order 1001", "Order 1001 came to $120.00"),
        ("refund $10 on order 1009", "our limit for this is 30 days"),
        ("cancel order 1002", "Order 1002 has already shipped"),
        ("change the address on order 1002", "Order 1002 has already shipped"),
    ]:
        reply = await world.chat().say(request)
        assert reason in reply.shown
        assert reply.buttons == ["talk_to_human"]
    assert world.shop.writes == []


async def test_a_cancellation_returns_the_money_once(world):
    reply = await world.chat().request("cancel order 1003")
    assert "I've cancelled order 1003, and $45.00 is going back" in reply.shown

    world.shop.orders["1003"] |= {"status": "pending", "refunded": "0.00"}  # the shop lags behind
    assert "refunded in full" in (await world.chat().say("refund order 1003")).shown
    assert "already been cancelled" in (await world.chat().say("cancel order 1003")).shown
    assert world.paid == [("1003", "45.00")]


async def test_a_new_address_is_asked_for_then_read_back_then_set(world):
    chat = world.chat()
    assert (
        "What address should order 1003 go to?"
        in (await chat.say("I need to change my delivery address")).shown
    )

    question = await chat.say("12 Oak St, Apt 4\nAustin, TX 78701")
    assert "to: 12 Oak St, Apt 4, Austin, TX 78701" in question.shown
    assert "I've changed the address" in (await chat.say("yes")).shown
    assert world.shop.orders["1003"]["address"] == "12 Oak St, Apt 4, Austin, TX 78701"


async def test_a_real_shop_needs_staff_until_it_is_allowed_not_to(world):
    await world.start(BATON_AUTO_APPROVE=None)
    await world.chat().request("refund $5 on order 1001")

    assert world.paid == []
    assert "Automatic approval is off" in world.card("approve").shown


async def test_a_currency_with_no_row_needs_staff(world):
    world.shop.orders["1001"]["currency"] = "eur"
    await world.chat().request("refund 5 euros on order 1001")

    assert world.paid == []
    assert "€5.00" in world.card("approve").shown


async def test_a_refusal_by_the_shop_is_told_to_both_sides_and_not_retried(world):
    world.shop.fail_next("refund", ApiError("the card has expired"), times=5)

    reply = await world.chat().request("refund $20 on order 1001")

    assert "did not go through" in reply.shown
    assert "the card has expired" in world.cards()[0].shown
    assert [call.method for call in world.shop.calls].count("refund") == 1


async def test_a_yes_written_before_the_question_was_shown_confirms_nothing(world):
    chat = world.chat()
    await world.stop_worker()
    await chat.post("Can I cancel order 1003?")
    await chat.post("yes")
    await world.start_worker()
    await world.settle()
    assert world.paid == []
    assert "To be sure" in chat.last.shown

    await chat.say("yes")
    assert world.paid == [("1003", "45.00")]


async def test_a_further_refund_says_that_it_comes_on_top(world):
    chat = world.chat()
    await chat.request("refund $20 on order 1001")
    assert "on top of the $20.00" in (await chat.say("I want a $25 refund on it")).shown
