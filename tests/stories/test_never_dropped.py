"""Whatever a customer asks for is served, declined, withdrawn, or in staff's queue."""

import pytest

from tests.support.office import BEN, SAM

ASK_FIRST = {"desk": {"ask_before_handover": True}}
UNANSWERABLE = "Do you sell electric scooters?"


@pytest.fixture
def chat(world):
    return world.chat()


@pytest.mark.parametrize(
    ("turns", "on_card"),
    [
        (["I was charged twice for order 1002"], ["1002 · Wool throw"]),
        (
            ["my lamp arrived broken", "replacement please, order 1001"],
            ["1001 · Desk lamp", "Item\nDesk lamp", "Their wish\nreplacement please"],
        ),
        (["tracking says my rug was delivered but there's nothing on my porch"], ["1004"]),
        (["how do I reset my password?", "tried that already"], ["The answer did not help"]),
        (["cancel half of order 1003"], ["part of an order"]),
        (["someone has hacked my account"], ["Urgent"]),
    ],
)
async def test_what_the_bot_cannot_serve_goes_to_staff_by_itself(world, chat, turns, on_card):
    for text in turns:
        reply = await chat.say(text)

    assert "T-1001" in reply.shown
    assert [part for part in on_card if part not in world.card("take_over").shown] == []


@pytest.mark.parametrize("text", ["my lamp arrived broken", "where is order 9999?", "asdf"])
async def test_a_question_of_the_bots_that_is_left_unanswered_ends_in_the_queue(world, chat, text):
    await chat.say(text)
    assert world.cards() == []

    await world.skip(minutes=11)
    assert "I haven't heard back" in chat.last.shown
    assert text in world.card("take_over").shown


async def test_a_half_made_request_is_queued_and_not_closed(world, chat):
    await chat.say("I need to change the address on order 1003")
    await world.skip(days=3)
    await world.skip(days=4)

    assert (await world.ticket()).status == "waiting_staff"


@pytest.mark.parametrize("then", [None, "thanks", "where is order 1002?"])
async def test_an_offer_that_nobody_answers_ends_in_the_queue(world, chat, then):
    await world.start(ASK_FIRST)
    assert "get you a person?" in (await chat.say(UNANSWERABLE)).shown
    if then:
        await chat.say(then)
    assert world.cards() == []

    await world.skip(minutes=11)
    assert "No answer found" in world.card("take_over").shown


@pytest.mark.parametrize(
    ("answer", "cards"),
    [("yeah, get someone to look please", 1), ("no thanks", 0), ("nah I'm good", 0)],
)
async def test_an_offer_can_be_taken_up_or_refused_in_any_words(world, chat, answer, cards):
    await world.start(ASK_FIRST)
    await chat.say(UNANSWERABLE)
    await chat.say(answer)
    assert len(world.cards()) == cards

    await world.skip(minutes=11)
    assert len(world.cards()) == cards


async def test_the_bot_serves_other_requests_until_someone_takes_over(world, chat):
    await chat.say(UNANSWERABLE)
    card = world.card("take_over")
    assert "has shipped" in (await chat.say("meanwhile, where is order 1002?")).shown
    await chat.request("refund $20 on order 1001")
    assert "aims to reply by" in (await chat.say("how long will I wait?")).shown
    await chat.say_unanswered("it would be a present for my nephew")

    assert world.paid == [("1001", "20.00")]
    assert "electric scooters" in world.now(card).shown
    assert "for my nephew" in world.now(card).shown
    offer = await chat.say("cancel order 1003")
    await world.click(SAM, card, "take_over")
    await chat.say_unanswered("yes")
    assert (len(world.paid), world.now(offer).buttons) == (1, [])


async def test_a_waiting_ticket_that_turns_urgent_alerts_staff(world, chat):
    await chat.say(UNANSWERABLE)
    assert "as urgent" in (await chat.say("the lamp just caught fire")).shown
    assert "has become urgent" in world.under(world.cards()[0])


async def test_one_message_can_be_served_in_part_and_queued_in_part(world, chat):
    reply = await chat.say(f"{UNANSWERABLE} Also, please cancel order 1003")
    assert "passed this to a colleague" in reply.shown

    await chat.press("confirm")
    assert world.paid == [("1003", "45.00")]
    assert (await world.ticket()).status == "waiting_staff"


async def test_a_second_clause_that_cannot_be_served_is_named_on_the_card(world, chat):
    wish = "I need a customs declaration for the throw by Friday"

    reply = await chat.say(f"Where is order 1002? {wish}")

    assert reply.shown.count("has shipped") == 1
    assert "passed the rest to a colleague" in reply.shown
    assert f"Also asked\n{wish}" in world.card("take_over").shown


async def test_a_second_clause_outlasts_an_outage(world, chat):
    world.break_shop()
    assert "isn't responding" in (await chat.say("Where is order 1002? Please gift wrap it.")).shown

    world.mend_shop()
    await world.hurry(lambda: any("has shipped" in reply.shown for reply in chat.replies))
    await world.settle()

    assert "Also asked\nPlease gift wrap it." in world.card("take_over").shown


async def test_a_second_clause_is_offered_to_staff_where_the_team_asks_first(world, chat):
    await world.start(ASK_FIRST)

    reply = await chat.say("Where is order 1002? Please gift wrap it.")
    assert "has shipped" in reply.shown
    assert "Shall I pass that part to a colleague?" in reply.shown
    assert world.cards() == []

    await world.skip(minutes=11)
    assert "gift wrap" in world.card("take_over").shown


async def test_a_request_that_is_withdrawn_leaves_the_queue(world, chat):
    await chat.say(UNANSWERABLE)
    await chat.say("never mind")
    assert (await world.ticket()).handover is None


async def test_talk_between_people_and_announcements_need_nobody(world, chat):
    await chat.say_unanswered(f"<@{BEN}> are you in on Thursday to sign for it?", raw=True)
    await chat.say_unanswered("yes, all day", BEN)
    await world.chat().say_unanswered("FYI the car park is closed on Friday")
    await world.skip(days=6)
    assert world.cards() == []

    assert (
        "has shipped" in (await world.chat().say(f"<@{SAM}> where is order 1002?", raw=True)).shown
    )


@pytest.mark.parametrize(
    "turns", [["thanks, I'll pass that on to my wife"], ["asdf", "nah I'm good"]]
)
async def test_talk_about_something_else_leaves_an_approval_waiting(world, chat, turns):
    await chat.request("refund $80 on order 1001")
    for text in turns:
        await chat.say(text)
    assert [each.stage for each in (await world.ticket()).open_proposals] == ["approving"]


async def test_never_mind_about_a_later_question_leaves_a_problem_in_the_queue(world, chat):
    await chat.say("I was charged twice for order 1002")
    await chat.say("do you ship to Canada?")
    await chat.post("never mind")
    await world.settle()
    assert (await world.ticket()).status == "waiting_staff"
