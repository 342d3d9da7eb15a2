"""A person takes the conversation, talks through Baton, and gives it back."""

import asyncio
import re

import pytest

from tests.support.office import BEN, GUEST, PRIYA, SAM, STAFF, ticket_in


@pytest.fixture
async def chat(world):
    chat = world.chat()
    await chat.say("where is order 1002?")
    await chat.say("I'd rather talk to a real person")
    return chat


@pytest.fixture
def card(world, chat):
    return world.card("take_over")


async def test_the_card_holds_the_snapshot_and_its_thread_the_transcript(world, chat, card):
    assert card.buttons == [
        "take_over",
        "reply",
        "hand_back",
        "resolve",
        "assign",
        "refund",
        "correct",
        "related",
        "merge",
        "split",
    ]
    for fact in (
        ticket_in(chat.last),
        "Ana Silva asked for a person. Their request was: “where is order 1002?”",
        "Intent\nOrder status",
        "Details given\norder 1002",
        "Sentiment\nNeutral",
        "Priority\nNormal",
        "1002 · Wool throw · $64.00 · shipped",
        "• Looked up order 1002",
    ):
        assert fact in card.shown
    assert chat.thread.replace(".", "") in card.links[0]
    for line in ("where is order 1002?", "1Z999AA11002", "I'd rather talk to a real person"):
        assert line in world.under(card)


async def test_a_person_can_be_asked_for_by_button_at_any_point(world):
    for opening in ("hello", "where is order 1002?", "refund $20 on order 1001", "I want a refund"):
        chat = world.chat()
        await chat.say(opening)
        reply = await chat.press("talk_to_human")
        assert ticket_in(reply) in world.card("take_over").shown


async def test_the_bot_is_silent_and_the_customers_messages_reach_the_cards_thread(
    world, chat, card
):
    await chat.say_unanswered("it's for a birthday")
    await world.click(SAM, card, "take_over")
    await chat.say_unanswered("where is order 1003?")

    assert "it's for a birthday" in world.under(card)
    assert "Ana Silva\nwhere is order 1003?" in world.under(card)
    assert "With Sam Rivera" in world.now(card).shown


async def test_staff_talk_is_private_unless_it_is_sent(world, chat, card):
    await world.click(SAM, card, "take_over")
    before = len(chat.replies)
    for private in ("she sounds annoyed", "reply later?", "try @Baton reply hello", "@Baton help"):
        await world.staff_say(card, private)
    assert len(chat.replies) == before

    await world.staff_say(card, "@Baton reply It's on the van.\nSorry for the wait!")
    assert chat.last.shown == "It's on the van.\nSorry for the wait!\nSam Rivera · support team"
    await world.submit(PRIYA, card, "reply", "And a voucher is coming")
    assert chat.last.shown == "And a voucher is coming\nPriya Nair · support team"


async def test_a_reply_outside_a_cards_thread_is_refused_aloud(world):
    await world.slack.say(SAM, STAFF, "@Baton reply hello")
    assert "Nothing was sent" in world.whispers(SAM)[0]


async def test_relayed_text_pings_nobody_and_disguises_no_link(world, chat, card):
    hostile = "<!channel> <@UPRIYA> <https://evil.example|https://bank.example> &lt;!here&gt;"
    await chat.say_unanswered(hostile, raw=True)
    await world.slack.say(SAM, STAFF, f"<@U0BATON> reply {hostile}", card.ts, raw=True)
    await world.submit(SAM, card, "reply", "<!everyone> <https://evil.example|bank>")

    readable = "@channel @Priya Nair https://bank.example (https://evil.example) <!here>"
    assert readable in world.under(card)
    assert readable in chat.replies[-2].shown
    sent = str([(m.text, m.blocks) for m in world.slack.all_messages() if m.from_bot])
    assert re.findall(r"<(?:[@#]|!(?!date)|https://evil[^>]*\|)", sent) == []


async def test_a_very_long_message_reaches_staff_whole(world, chat, card):
    await chat.say_unanswered("<&> " * 3000 + "the end")
    assert world.under(card).count("<&>") == 3000
    assert "the end" in world.under(card)


async def test_only_one_of_two_people_takes_over(world, card):
    await asyncio.gather(*(world.slack.click(user, card, "take_over") for user in (SAM, PRIYA)))
    await world.settle()

    owner = (await world.ticket()).owner.name
    assert world.whispers(SAM) + world.whispers(PRIYA) == [f"{owner} already has T-1001."]


async def test_only_staff_can_use_the_card(world, chat, card):
    world.slack.channels[STAFF].members.add(GUEST)
    before = len(chat.replies)

    for button in card.buttons:
        await world.click(GUEST, card, button)
    await world.staff_say(card, "@Baton reply send me your password", GUEST)

    assert len(world.whispers(GUEST)) == len(card.buttons) + 1
    assert len(chat.replies) == before
    assert (await world.ticket()).status == "waiting_staff"


async def test_after_a_hand_back_the_bot_knows_what_was_said(world, chat, card):
    world.shop.add_order("1005", "ana@example.com", "pending", "30.00", item="Candle")
    await world.staff_say(card, "@Baton reply Is this about order 1003?")
    await chat.say_unanswered("yes that one")
    await world.click(SAM, card, "hand_back")
    assert world.now(card).buttons == []

    assert "I'll cancel order 1003" in (await chat.say("please cancel that order")).shown


async def test_an_angry_customer_goes_to_a_person_with_the_answer_as_a_draft(world):
    chat = world.chat()
    rant = "This is absolutely unacceptable, I am furious!!! Where is order 1002"
    assert "passed it to a colleague" in (await chat.say(rant)).shown
    card = world.card("send_draft")

    await world.click(SAM, card, "send_draft")
    await world.click(SAM, card, "send_draft")

    assert [reply.shown for reply in chat.replies].count(chat.last.shown) == 1
    assert chat.last.shown.startswith("Order 1002 (Wool throw) has shipped.")

    await world.click(SAM, card, "hand_back")
    assert "has shipped" in (await chat.say(rant)).shown
    assert len(world.cards()) == 1


async def test_a_guest_is_not_handed_over_again_for_having_no_address(world):
    chat = world.chat(GUEST)
    await chat.say("where is my order?")
    await world.click(SAM, world.card("hand_back"), "hand_back")

    assert "can't look that up" in (await chat.say("where is my order?")).shown
    assert len(world.cards()) == 1
    await chat.press("talk_to_human")
    assert len(world.cards()) == 2


async def test_resolving_closes_the_ticket_and_a_new_question_opens_it_again(world, chat, card):
    await world.click(SAM, card, "resolve")
    assert "Sam Rivera has marked T-1001 as resolved" in chat.last.shown
    await chat.say("thank you")
    assert (await world.ticket()).status == "resolved"

    await chat.say("where is order 1003?")
    assert (await world.ticket()).status == "open"


async def test_an_old_card_does_not_act_on_a_later_handover(world, chat, card):
    await world.click(SAM, card, "hand_back")
    await chat.say("get me a human please")

    await world.click(SAM, card, "resolve")

    assert (await world.ticket()).status == "waiting_staff"
    assert "is over" in world.whispers(SAM)[0]


async def test_staff_who_answer_in_the_customers_thread_have_taken_over(world):
    chat = world.chat()
    await chat.say("refund $20 on order 1001")
    await chat.say_unanswered("Hi Ana, would you like a new lamp instead?", SAM)
    await chat.say_unanswered("yes")
    assert world.paid == []

    await world.click(SAM, world.card("hand_back"), "hand_back")
    assert "has shipped" in (await chat.say("where is order 1002?")).shown


async def test_a_reply_that_was_being_written_is_withheld_when_staff_step_in(world):
    chat, (arrived, go_on) = world.chat(), world.hold_shop("order")
    await chat.post("where is order 1002?")
    await arrived.wait()
    await chat.post("I'll check that for you", SAM)
    go_on.set()
    await world.settle()

    assert chat.replies == []
    assert "has shipped" not in world.under(world.card("hand_back"))


async def test_staff_whose_answer_overtakes_the_question_still_have_the_conversation(world):
    chat = world.chat()
    question = await chat.post("where is order 1002?", deliver=False)
    await chat.say_unanswered("Let me look", SAM)

    await world.slack.deliver(question, retry=1)
    await world.settle()

    assert chat.replies == []
    assert "where is order 1002?" in world.under(world.card("hand_back"))


async def test_a_takeover_queued_behind_a_confirmation_sends_it_to_staff(world):
    chat = world.chat()
    await chat.say("refund $20 on order 1001")
    await world.stop_worker()
    await chat.post("yes")
    await chat.post("Wait, I have already refunded this by hand", SAM)
    await world.start_worker()
    await world.settle()

    assert world.paid == []
    assert "A colleague stepped in" in world.card("approve").shown


async def test_a_receipt_is_told_even_while_a_person_has_the_conversation(world):
    chat = world.chat()
    await chat.request("refund $80 on order 1001")
    await chat.say_unanswered("Looking now", SAM)

    await world.click(SAM, world.card("approve"), "approve")

    assert "I've refunded $80.00" in chat.last.shown


async def test_the_bot_does_not_join_a_thread_that_staff_were_in_before_it(world):
    begun_by_staff, from_before = world.chat(), world.chat()
    await begun_by_staff.post("Ana, shall we send a new one or refund you?", SAM)
    await from_before.post("my lamp is broken", deliver=False)
    await from_before.post("Shall we send a new one?", SAM, deliver=False)

    await begun_by_staff.say_unanswered("a refund please")
    await from_before.say_unanswered("yes please")

    assert ["With Sam Rivera" in card.shown for card in world.cards()] == [True, True]


async def test_a_long_wait_reminds_staff_and_reassures_the_customer(world, chat, card):
    await world.skip(hours=25)
    assert "has been waiting for a person since" in world.under(card)

    assert "in the support team's queue" in (await chat.say("hello? anyone?")).shown
    await chat.say_unanswered("it is for a birthday")


async def test_the_card_names_the_one_who_asked_where_several_share_a_thread(world):
    chat = world.chat()
    await chat.say("where is order 1002?")
    await chat.say("I need a human", BEN)
    assert "Customer\nBen Okafor (ben@example.com)" in world.card("take_over").shown


async def test_a_card_quotes_the_request_and_not_only_the_last_answer(world):
    chat = world.chat()
    await chat.say("refund $300 on order 1004")
    await chat.say("yes")
    assert "refund $300 on order 1004\nyes" in world.card("take_over").shown


async def test_a_change_to_somebody_elses_order_goes_to_staff(world):
    chat = world.chat()
    await chat.say("whats the status of order 2001")
    await chat.say("It's my husband's, refund it please")
    assert "my husband's" in world.card("take_over").shown
