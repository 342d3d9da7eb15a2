"""Staff put the bot right, and it goes on from there."""

import pytest

from tests.handover.conftest import handed_over
from tests.support.office import BILLING, GUEST, PRIYA, SAM


async def linked(world, chat, address):
    card = world.card("link")
    await world.submit(SAM, card, "link", address)
    await world.click(SAM, world.now(card), "retry")
    return chat.last


async def test_a_guest_is_linked_to_their_orders_and_the_bot_tries_again(world):
    chat = world.chat(GUEST)
    await chat.say("where is order 2001?")

    assert "Floor lamp" in (await linked(world, chat, "Ben@Example.com")).shown
    assert "Floor lamp" in (await world.chat(GUEST).say("where is order 2001?")).shown


async def test_correcting_a_wrong_link_stops_what_was_asked_under_it(world):
    chat = world.chat(GUEST)
    await chat.say("refund $80 on order 1001")
    await linked(world, chat, "ana@example.com")
    await chat.press("confirm")
    approval = world.card("approve")

    other = world.chat(GUEST)
    await handed_over(world, other)
    await world.submit(SAM, world.card("link"), "link", "ben@example.com")
    await world.click(SAM, approval, "approve")

    assert world.paid == []
    assert "can't find" in (await world.chat(GUEST).say("where is order 1002?")).shown


async def test_a_request_kept_through_an_outage_is_not_answered_under_a_wrong_link(world):
    other, chat = world.chat(GUEST), world.chat(GUEST)
    await other.say("where is order 1002?")
    await world.submit(SAM, world.card("link"), "link", "ana@example.com")
    world.break_shop()
    await chat.say("where is order 1002?")

    await world.submit(SAM, world.card("link"), "link", "ben@example.com")
    world.mend_shop()
    await world.skip(minutes=5)

    assert "can't find order 1002" in chat.last.shown


async def test_an_approval_asked_under_a_wrong_link_leaves_the_queue_by_itself(world):
    await world.chat(GUEST).say("where is order 1002?")
    await world.submit(SAM, world.card("link"), "link", "ana@example.com")
    await world.chat(GUEST).request("refund $80 on order 1001")
    approval = world.card("approve")

    await world.submit(SAM, world.card("link"), "link", "")
    await world.skip(hours=25)

    assert world.now(approval).buttons == []


async def test_a_link_can_be_removed(world):
    await world.chat(GUEST).say("where is order 2001?")
    for address in ("ben@example.com", ""):
        await world.submit(SAM, world.card("link"), "link", address)

    assert "can't find your records" in (await world.chat(GUEST).say("where is order 2001?")).shown


async def test_a_customer_with_an_address_of_their_own_cannot_be_linked(world, chat):
    assert "link" not in (await handed_over(world, chat)).buttons


async def test_the_graph_goes_on_from_a_corrected_intent(world, chat):
    await chat.say("about 1003, I have had second thoughts regarding that cushion")
    card = await handed_over(world, chat)
    await world.submit(SAM, card, "correct", intent="cancel_order")

    assert "I'll cancel order 1003" in chat.last.shown
    await chat.press("confirm")
    assert world.paid == [("1003", "45.00")]


async def test_a_corrected_priority_moves_the_deadline(world, chat):
    card = await handed_over(world, chat)
    await world.submit(SAM, card, "correct", priority="urgent")
    await world.skip(minutes=16)

    assert "is overdue" in world.under(card)


async def test_a_corrected_category_moves_the_card_with_its_transcript(world, chat):
    await world.start({"routes": [{"channel": BILLING, "category": "billing"}]})
    card = await handed_over(world, chat)
    await world.submit(SAM, card, "correct", category="billing")

    [moved] = world.cards(BILLING)
    assert world.now(card).buttons == []
    assert "talk to a person" in world.under(moved)


@pytest.mark.parametrize(
    "said",
    [
        ["I want $20 back for the rug in order 1004"],
        ["the rug in order 1004 has a stain", "I want $20 back", "hello?", "so can you refund it?"],
        ["where is order 1002?", "I want $20 back for the rug in order 1004"],
    ],
)
async def test_a_correction_counts_all_that_was_said_to_staff(world, chat, said):
    card = await handed_over(world, chat)
    await world.click(SAM, card, "take_over")
    for text in said:
        await chat.say_unanswered(text)
    await world.submit(SAM, card, "correct", intent="refund_request")

    assert "I'll refund $20.00" in chat.last.shown
    await world.click(chat.user, chat.last, "confirm")
    assert world.paid == [("1004", "20.00")]
    assert ("has shipped" in chat.last.shown) == ("where is order 1002?" in said)


@pytest.mark.parametrize(
    "opening", ["I want to talk to a person", "I want a refund for order 1004"]
)
async def test_trying_again_counts_all_that_was_said_and_the_card_quotes_it(world, opening):
    chat = world.chat(GUEST)
    await chat.say(opening)
    await chat.say_unanswered("I want $60 back for the rug in order 1004")

    assert "I'll refund $60.00" in (await linked(world, chat, "ana@example.com")).shown
    await chat.press("confirm")
    assert "I want $60 back for the rug" in world.card("approve").shown
    assert "talk to a person" not in world.card("approve").shown


async def test_trying_again_serves_each_request_that_was_made(world):
    chat = world.chat(GUEST)
    await chat.say("where is order 1002?")
    await chat.say_unanswered("also please cancel order 1003")
    await linked(world, chat, "ana@example.com")

    status, question = chat.replies[-2:]
    assert "Wool throw" in status.shown
    assert "I'll cancel order 1003" in question.shown


async def test_a_refund_that_was_paid_is_no_part_of_a_later_correction(world, chat):
    await chat.request("refund $30 on order 1001")
    card = await handed_over(world, chat, "this is about something else, get me a person")
    await world.click(SAM, card, "take_over")
    await chat.say_unanswered("where is order 1002?")
    await world.submit(SAM, card, "correct", intent="order_status")

    assert "1002" in chat.last.shown
    assert "1001" not in chat.last.shown


async def test_a_card_quotes_the_request_and_not_just_the_answer_that_completed_it(world, chat):
    await chat.say("I'd like $80 back please")
    await chat.request("1001")

    assert "I'd like $80 back please" in world.card("approve").shown


async def test_a_link_form_left_open_does_not_undo_a_colleagues_link(world):
    await world.chat(GUEST).say("where is order 2001?")
    await world.submit(SAM, world.card("link"), "link", "ana@example.com")
    await world.click(PRIYA, world.card("link"), "link")
    await world.submit(SAM, world.card("link"), "link", "ben@example.com")
    await world.slack.submit(PRIYA, {})
    await world.settle()

    assert (await world.ticket()).customer.email == "ben@example.com"
    assert "changed this link" in world.whispers(PRIYA)[-1]
