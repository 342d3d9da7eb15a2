"""What a customer wrote while staff had the ticket is not lost when they hand it back."""

import pytest

from baton.errors import FenceLost
from bot.runtime.processor import InboxProcessor
from tests.support.office import GUEST, SAM

NOTICE = "has handed this conversation back to me"


@pytest.fixture
async def chat(world):
    chat = world.chat()
    await chat.say("I want to talk to a person")
    await world.click(SAM, world.card("take_over"), "take_over")
    return chat


async def handed_back(world, chat, *texts):
    """Gives what the bot says after its notice."""
    for text in texts:
        await chat.say_unanswered(text)
    before = len(chat.replies)
    await world.click(SAM, world.card("hand_back"), "hand_back")
    await world.skip(seconds=1)
    notice, *others = (reply.shown for reply in chat.replies[before:])
    assert NOTICE in notice
    return others


async def test_an_unanswered_request_is_served_once_even_if_the_press_is_replayed(
    world, chat, monkeypatch
):
    await chat.say_unanswered("Please cancel order 1003")
    committing, lost = InboxProcessor._committing, []

    def lose_the_first(self, fence, changes):
        if not lost:
            lost.append(changes)
            raise FenceLost
        return committing(self, fence, changes)

    monkeypatch.setattr(InboxProcessor, "_committing", lose_the_first)
    [question] = await handed_back(world, chat)

    assert lost
    assert "I'll cancel order 1003" in question
    assert world.shop_calls("cancel") == []
    assert "cancelled" in (await chat.press("confirm")).shown


async def test_several_are_served_in_order_and_a_later_detail_counts(world, chat):
    status, refund = await handed_back(
        world,
        chat,
        "where is order 1002?",
        "I want a real person. Please refund order 1001",
        "only $20",
        "do you ship to Canada?",
    )
    assert "has shipped" in status
    assert "$20.00" in refund

    await world.click(chat.user, chat.last, "confirm")
    await world.skip(seconds=1)
    assert world.paid == [("1001", "20.00")]
    assert "Canada" in chat.last.shown


@pytest.mark.parametrize("after_downtime", [False, True])
async def test_a_new_message_does_not_overtake_those_from_the_handover(
    world, chat, monkeypatch, after_downtime
):
    for order in (1001, 1002, 1003):
        await chat.say_unanswered(f"where is order {order}?")
    before, committing = len(chat.replies), InboxProcessor._committing

    def as_catching_up_does(self, fence, changes):
        return [*committing(self, fence, changes), ("HSET", fence.key, "unsorted", 1)]

    if after_downtime:
        monkeypatch.setattr(InboxProcessor, "_committing", as_catching_up_does)
    await world.stop_worker()
    await world.slack.click(SAM, world.card("hand_back"), "hand_back")
    await chat.post("do you ship to Canada?")
    await world.start_worker()
    await world.settle()

    expected = [NOTICE, "1001", "1002", "1003", "Canada"]
    replies = chat.replies[before:]
    assert all(words in reply.shown for words, reply in zip(expected, replies, strict=True))


async def test_chat_a_wish_for_a_person_and_what_was_taken_back_need_nothing(world, chat):
    said = ["hello?", "I want a real person", "Please cancel order 1003", "never mind", "thanks"]
    assert await handed_back(world, chat, *said) == []
    assert (await world.ticket()).status == "open"


async def test_what_staff_answered_in_words_or_with_a_refund_is_left_alone(world, chat):
    card = world.card("hand_back")
    await chat.say_unanswered("Please cancel order 1003")
    await world.staff_say(card, "@Baton reply That one is better kept.")
    await chat.say_unanswered("refund $20 on order 1001")
    await chat.say_unanswered("where is order 1002?")
    await world.submit(SAM, card, "refund", "20", order="1001")
    assert world.paid == [("1001", "20.00")]

    [status] = await handed_back(world, chat)
    assert "has shipped" in status


async def test_a_request_that_is_repeated_and_then_approved_is_not_offered_again(world):
    chat = world.chat()
    await chat.request("refund $60 on order 1001")
    await chat.say_unanswered("I'll look at this", SAM)
    await chat.say_unanswered("Please refund $60 on order 1001")
    await world.click(SAM, world.card("approve"), "approve")

    assert await handed_back(world, chat) == []
    assert world.paid == [("1001", "60.00")]


async def test_an_edit_counts_and_a_deleted_message_does_not(world, chat):
    edited, deleted = await chat.post("where is order 1003?"), await chat.post("refund order 1001")
    await world.settle()
    await world.slack.edit(edited, "where is order 1002?")
    await world.slack.remove(deleted)
    await world.settle()

    [status] = await handed_back(world, chat)
    assert "Order 1002" in status


async def test_what_the_bot_cannot_serve_goes_back_to_staff_once(world, chat):
    [told] = await handed_back(world, chat, "I was charged twice for order 1001")
    assert "colleague" in told
    assert "charged twice" in world.card("take_over").shown

    assert await handed_back(world, chat) == []


async def corrected_to(intent, world, first, *texts):
    """Staff say what the first message meant, after the customer has written more."""
    chat = world.chat()
    await chat.say(first)
    await world.click(SAM, world.card("take_over"), "take_over")
    for text in texts:
        await chat.say_unanswered(text)
    await world.submit(SAM, world.card("correct"), "correct", intent=intent)
    return chat


async def corrected(world, *texts):
    """To a refund, which the customer confirms."""
    chat = await corrected_to("refund_request", world, "Do you sell electric scooters?", *texts)
    await world.click(chat.user, chat.last, "confirm")
    await world.skip(seconds=1)
    return chat


async def test_correcting_one_request_does_not_drop_the_others(world):
    chat = await corrected(world, "refund $20 on order 1001", "do you ship to Canada?")

    assert world.paid == [("1001", "20.00")]
    assert "Canada" in chat.last.shown


async def test_a_detail_or_a_reason_for_a_corrected_request_is_no_request_of_its_own(world):
    chat = await corrected(world, "order 1001", "only $20", "the lamp arrived with a cracked base")

    assert world.paid == [("1001", "20.00")]
    assert "refunded $20.00" in chat.last.shown
    assert (await world.ticket()).handover is None


async def test_a_new_message_does_not_overtake_one_that_waited_behind_a_confirmation(world, chat):
    [question] = await handed_back(world, chat, "Please cancel order 1003", "where is order 1002?")
    await world.stop_worker()
    await world.slack.click(chat.user, chat.last, "confirm")
    await chat.post("do you ship to Canada?")
    await world.start_worker()
    await world.settle()

    status, answer = chat.replies[-2:]
    assert "cancel order 1003" in question
    assert "Order 1002" in status.shown
    assert "Canada" in answer.shown


@pytest.mark.parametrize("staff_reply", [False, True])
async def test_a_request_behind_one_that_goes_back_to_staff_waits_for_the_next_hand_back(
    world, chat, staff_reply
):
    await handed_back(world, chat, "The lamp caught fire", "Please cancel order 1003")
    card = world.card("take_over")
    await world.click(SAM, card, "take_over")
    if staff_reply:
        await world.staff_say(card, "@Baton reply I have dealt with both.")

    served = await handed_back(world, chat)

    assert ["cancel order 1003" in each for each in served] == ([] if staff_reply else [True])


async def test_nothing_is_proposed_while_a_corrected_request_is_with_staff_again(world):
    await world.start({"desk": {"round_robin": True}})
    chat = world.chat()
    await chat.say("I want to talk to a person")
    for text in ("Please cancel order 1003", "Do you sell electric scooters?"):
        await chat.say_unanswered(text)
    await world.submit(SAM, world.card("correct"), "correct", intent="question")
    ticket = await world.ticket()
    assert ticket.owner and not ticket.proposals

    [question] = await handed_back(world, chat)
    assert "cancel order 1003" in question


async def test_the_message_that_a_correction_serves_is_not_served_again(world, chat):
    await chat.say_unanswered("do you ship to Canada?")
    await world.submit(SAM, world.card("correct"), "correct", intent="question")
    await world.skip(seconds=1)

    assert "Canada" in chat.last.shown
    assert (await world.ticket()).handover is None


@pytest.mark.parametrize(
    ("other", "reply"),
    [
        ("refund $10 on order 1004", "I'll refund $10.00 on order 1004"),
        ("I was charged twice for order 1002", "colleague"),
    ],
)
async def test_what_is_about_another_order_is_no_part_of_a_corrected_request(world, other, reply):
    chat = await corrected(world, "refund $20 on order 1001", other)

    assert world.paid == [("1001", "20.00")]
    assert reply in chat.last.shown


async def test_a_sum_stays_with_its_refund_when_another_question_comes_between(world, chat):
    said = ["refund order 1001", "where is order 1002?", "only $20"]
    [question] = await handed_back(world, chat, *said)
    assert "$20.00" in question


async def test_so_it_does_when_staff_correct_the_request(world):
    chat = await corrected(world, "refund order 1001", "where is order 1002?", "only $20")

    assert world.paid == [("1001", "20.00")]
    assert "Order 1002" in chat.last.shown


async def test_a_correction_to_a_complaint_does_not_swallow_a_later_request(world):
    said = ["Do you sell electric scooters?", "Please cancel order 1003"]
    await corrected_to("complaint", world, *said)

    ticket = await world.ticket()
    assert "scooters" in ticket.request
    assert [proposal.subject for proposal in ticket.open_proposals] == ["1003"]


async def test_try_again_proposes_a_later_request_for_its_own_order_only(world):
    chat = world.chat(GUEST)
    await chat.say("where is order 1001?")
    card = world.card("take_over")
    await world.click(SAM, card, "take_over")
    await chat.say_unanswered("refund $10 on order 1004")
    await world.submit(SAM, card, "link", "ana@example.com")
    await world.click(SAM, world.card("retry"), "retry")
    await world.skip(seconds=1)
    await world.click(chat.user, chat.last, "confirm")
    await world.skip(seconds=1)

    ticket = await world.ticket()
    assert [proposal.subject for proposal in ticket.proposals.values()] == ["1004"]
    assert not ticket.parked


async def sent_on(world, way, *texts):
    """The customer confirms all that is proposed, once staff have sent the bot on in that way."""
    chat = world.chat(GUEST) if way == "retry" else world.chat()
    opening = {"hand_back": "I want to talk to a person", "correct": "Do you sell scooters?"}
    first, *others = [opening[way], *texts] if way in opening else texts
    await chat.say(first)
    card = world.card("take_over")
    await world.click(SAM, card, "take_over")
    for text in others:
        await chat.say_unanswered(text)
    if way == "correct":
        await world.submit(SAM, card, "correct", intent="refund_request")
    else:
        if way == "retry":
            await world.submit(SAM, card, "link", "ana@example.com")
        await world.click(SAM, world.card(way), way)
    await world.skip(seconds=1)
    while "confirm" in world.now(chat.last).buttons:
        await world.click(chat.user, chat.last, "confirm")
        await world.skip(seconds=1)
    return chat


async def proposed(world):
    return [proposal.asked_for for proposal in (await world.ticket()).proposals.values()]


EACH_WAY = pytest.mark.parametrize("way", ["hand_back", "correct", "retry"])
LOOK_UP = "where is order 1002?"


@EACH_WAY
async def test_a_sum_counts_for_one_order_only(world, way):
    await sent_on(world, way, "refund order 1001", "refund order 1004", "only $20")

    whole, part = await proposed(world)
    assert "$120.00" in whole
    assert "$20.00 on order 1004" in part


@EACH_WAY
async def test_a_sum_for_a_complaint_is_not_paid_on_an_earlier_refunds_order(world, way):
    stain = "Also the rug from order 1004 arrived with a stain"
    await sent_on(world, way, "Please refund order 1001", stain, "$30 would be fair")

    assert "$120.00" in (await proposed(world))[0]
    assert ("1001", "30.00") not in world.paid


@EACH_WAY
async def test_a_sum_that_names_its_order_keeps_the_whole_from_being_proposed(world, way):
    await sent_on(world, way, "refund order 1001", LOOK_UP, "only $20 for order 1001")

    assert "$120.00" not in str(await proposed(world))


@EACH_WAY
async def test_a_request_that_is_repeated_after_another_is_paid_once(world, way):
    refund = "Please refund $20 on order 1001"
    chat = await sent_on(world, way, refund, LOOK_UP, f"Hello? {refund}")

    assert world.paid == [("1001", "20.00")]
    assert "Order 1002" in chat.last.shown


@EACH_WAY
@pytest.mark.parametrize(
    "said",
    [
        ["Please cancel order 1003", "never mind", LOOK_UP],
        ["Please cancel order 1003", LOOK_UP, "actually don't cancel the order"],
        ["refund order 1004", LOOK_UP, "only $20", "never mind"],
    ],
)
async def test_only_what_was_taken_back_is_left_out(world, way, said):
    chat = await sent_on(world, way, "refund $10 on order 1001", *said)

    assert world.paid == [("1001", "10.00")]
    assert len(await proposed(world)) == 1
    assert "Order 1002" in chat.last.shown


async def test_a_request_is_served_once_though_try_again_sends_the_first_back_to_staff(world):
    chat = await sent_on(world, "retry", "I was charged twice for order 1002", "cancel order 1003")
    assert "cancelled order 1003" in chat.last.shown

    await world.click(SAM, world.card("take_over"), "take_over")
    assert await handed_back(world, chat) == []
    assert (await world.ticket()).handover is None


async def test_a_later_question_does_not_take_the_place_of_the_corrected_one(world):
    said = ["I was charged twice for order 1002", "do you ship to Canada?"]
    chat = await corrected_to("question", world, *said)
    await world.skip(seconds=1)

    *_, corrected, later = [entry for entry in await world.timeline() if entry.kind == "turn"]
    assert (corrected.message.split(":")[0], later.message.split(":")[0]) == ("slack", "unread")
    assert "Canada" in chat.last.shown


async def test_the_new_card_quotes_the_request_that_goes_back_and_no_other(world, chat):
    problem = ["I was overcharged for shipping on order 1002", "it was $8"]
    await handed_back(world, chat, *problem, "do you ship to Canada?")

    assert (await world.ticket()).handover.said == "\n".join(problem)
