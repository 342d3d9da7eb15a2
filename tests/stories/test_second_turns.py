"""What people say after the bot's first reply: with a reason, a count or another question."""

import pytest

from tests.stories.test_following import last_reply


@pytest.mark.parametrize(
    "refusal",
    [
        "hm no, leave it actually. my flatmate likes them",
        "wait, don't. I want to see them in daylight first",
        "oof, not right now",
        "Hold on, my client loves them. Keep the order.",
        "No. On reflection they will do for the spare room.",
        "hang on, my aunt will take them. leave the order as it is",
    ],
)
async def test_a_refusal_with_its_reason_takes_the_offer_away(world, chat, refusal):
    offer = await chat.say("please cancel 1003")
    await last_reply(chat, [refusal, "yes"])
    assert (world.shop.writes, world.cards(), world.now(offer).buttons) == ([], [], [])


async def test_a_refusal_that_names_another_sum_is_a_correction(chat):
    turns = ["refund order 1001", "wait, don't. refund $20 instead"]
    assert "I'll refund $20.00" in await last_reply(chat, turns)


@pytest.mark.parametrize(
    "turns",
    [
        ["refund order 1001", "actually only one of them, I'll keep the other for the hall"],
        ["one of my desk lamps arrived cracked", "refund please, just the one"],
    ],
)
async def test_a_count_is_read_beside_its_reason(world, chat, turns):
    lamps = {"id": "L1", "name": "Desk lamp", "quantity": 2, "price": "60.00"}
    world.shop.add_order("1001", "ana@example.com", items=[lamps])
    assert "I'll refund $60.00" in await last_reply(chat, turns)


async def test_the_country_is_written_whatever_follows_it(world, chat):
    await chat.request("send order 1003 to 9 Mill Road, Peoria, IL 61602, US instead")
    assert world.shop.writes[0].body["address"] == "9 Mill Road, Peoria, IL 61602, US"


async def test_asked_when_a_refund_will_show_the_bot_adds_the_teams_own_timing(chat):
    await chat.request("refund $20 on order 1001")
    reply = (await chat.say("how long until I see the money?")).shown
    assert "$20.00" in reply
    assert "5 to 10 business days" in reply


async def test_a_problem_that_goes_on_after_its_article_reaches_staff(world, chat):
    first = await chat.say("my coupon doesnt work")
    assert ("expired" in first.shown, world.cards()) == (True, [])
    await chat.say("I only got the code this morning and my cart is all full price")
    assert len(world.cards()) == 1


@pytest.mark.parametrize(
    ("said", "cards"),
    [
        ("that did it, cheers", 0),
        ("tried another browser and it works now :+1:", 0),
        ("codes that worked for years fail", 1),
    ],
)
async def test_only_a_report_that_it_is_mended_needs_nobody(world, chat, said, cards):
    await last_reply(chat, ["my coupon doesnt work", said])
    assert len(world.cards()) == cards


async def test_a_question_that_is_only_near_an_article_gets_its_link_and_staff(world, chat):
    reply = await chat.say("do you gift wrap?")
    assert "the closest I found" in reply.shown
    assert reply.links == ["https://help.example.com/gift-cards"]
    assert len(world.cards()) == 1


async def test_a_detail_that_is_twice_not_understood_reaches_staff_soon(world, chat):
    await last_reply(chat, ["refund the tax on order 1001", "whatever the tax was"])
    assert world.cards() == []
    await world.skip(minutes=11)
    assert len(world.cards()) == 1


@pytest.mark.parametrize(
    ("turns", "told"),
    [
        (["Out of interest, when you refund people, how many days does it take?"], "5 to 10"),
        (["cancel order 1003", "how long does the refund take?"], "business days"),
        (["we're away, so could order 1003 go to 6 Orchard Row, Madison, WI 53703"], "I'll change"),
        (["I no longer want what I ordered yesterday, please cancel it"], "cancel"),
        (["order 1004 is too big. It's still wrapped, and I would like my money back"], "refund $"),
    ],
)
async def test_a_stray_phrase_does_not_overrule_what_is_asked(world, chat, turns, told):
    assert told in await last_reply(chat, turns)
    assert world.cards() == []


async def test_the_address_that_is_asked_for_after_an_article_is_no_orders(chat):
    reply = await last_reply(chat, ["when is your showroom open?", "cool whats the street address"])
    assert "Opening hours" in reply
    assert "order" not in reply


@pytest.mark.parametrize("answer", ["the lamps for desk, the two", "the 2 desk lamps"])
async def test_a_count_beside_an_item_is_neither_a_place_in_the_list_nor_a_sum(world, chat, answer):
    lamps = {"id": "L1", "name": "Desk lamp", "quantity": 2, "price": "60.00"}
    world.shop.add_order("1001", "ana@example.com", items=[lamps])
    offer = await last_reply(chat, ["I want a refund", answer])
    assert "order 1001" in offer.lower()
    assert "$120.00" in offer


@pytest.mark.parametrize("slip", ["Typo. I meant 1003", "oops, 1003. I still want the throw"])
async def test_a_corrected_number_repeats_a_request_that_was_refused(chat, slip):
    assert "I'll cancel order 1003" in await last_reply(chat, ["cancel order 1002", slip])


async def test_the_faulty_one_of_two_is_one(world, chat):
    lamps = {"id": "L1", "name": "Desk lamp", "quantity": 2, "price": "60.00"}
    world.shop.add_order("1001", "ana@example.com", items=[lamps])
    turns = ["a lamp in order 1001 arrived chipped", "money back for the chipped one please"]
    assert "I'll refund $60.00" in await last_reply(chat, turns)


async def test_a_favour_for_an_order_goes_to_staff_and_gets_no_article(world, chat):
    reply = await chat.say("I forgot my discount code on 1003, can you apply it now?")
    assert not reply.links
    assert "1003" in world.cards()[0].shown


async def test_a_general_question_about_refunds_gets_the_article(world, chat):
    reply = await chat.say("Once a refund is issued, how long before it shows on a statement?")
    assert "5 to 10 business days" in reply.shown
    assert world.cards() == []
