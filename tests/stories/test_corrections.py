"""What is proposed in the end is what the customer meant in the end."""

import pytest

BASKET = [
    {"id": "L1", "name": "Lamp", "quantity": 2, "price": "20.00"},
    {"id": "L2", "name": "Blanket", "quantity": 1, "price": "110.00"},
    {"id": "L3", "name": "Vase", "quantity": 1, "price": "30.00"},
]
ADDRESS = "change the address on order 1003 to 12 Oak St Apt 4, Portland, OR 97205"

CONVERSATIONS = [
    (["cancel 1003", "sorry, 70013"], "I'll cancel order 70013"),
    (["cancel 1003", "no, not 1003, 70013"], "I'll cancel order 70013"),
    (["cancel 1003", "sorry I meant 70013 not 1003"], "I'll cancel order 70013"),
    (["refund order 1004", "sorry, 1001"], "I'll refund $120.00 on order 1001"),
    (["refund order 70012", "just half"], "I'll refund $90.00"),
    (["refund the lamps on 70012", "just one"], "$20.00 for Lamp"),
    (["refund the lamps on 70012", "1"], "$20.00 for Lamp"),
    (["refund the vase from 70012", "and the blanket too"], "$140.00 for Blanket, Vase"),
    (["refund the vase from 70012", "no not the vase, the blanket"], "$110.00 for Blanket"),
    (["I want a refund", "70012, just the vase"], "$30.00 for Vase"),
    (["can I get 20% back on order 70012, bit scratched"], "I'll refund $36.00"),
    (["can I get the shipping fee refunded on 70012?"], "How much"),
    (["refund the toaster on order 70012"], "Which items"),
    (["refund the toaster on order 70012", "everything"], "I'll refund $180.00"),
    (["refund the $30 vase and one $20 lamp on 70012"], "I'll refund $50.00"),
    (["please cancel just the vase from order 5005"], "only cancel the whole of order 5005"),
    (["cancel 1003", "will I get my money back?"], "I'll cancel order 1003 (Cushion) and return"),
    ([ADDRESS, "sorry apt 5 not 4"], "What address should order 1003 go to?"),
    (["refund $20 on 70012", "yes please refund it"], "I've refunded $20.00"),
    (["refund $20 on 70012", "yes, $20 is fine"], "I've refunded $20.00"),
    (["refund $20 on 70012", "yes, $30 is fine"], "I'll refund $30.00"),
    (["cancel 1003", "yes cancel 70013"], "I'll cancel order 70013"),
    (["cancel 1003", "where is 1002?", "ok yes cancel it"], "I've cancelled order 1003"),
    (["cancel 1003 and 70013", "never mind"], "I won't go ahead"),
]


@pytest.fixture(autouse=True)
def orders(world):
    for order, status in [("70012", "delivered"), ("5005", "pending")]:
        lines = [dict(line) for line in BASKET]
        world.shop.add_order(order, "ana@example.com", status, "180.00", items=lines)
    world.shop.add_order("70013", "ana@example.com", "pending", "38.00", item="Mug")


@pytest.mark.parametrize(
    ("messages", "in_the_end"), CONVERSATIONS, ids=lambda value: str(value)[:60]
)
async def test_a_conversation_ends_in_what_was_meant(world, messages, in_the_end):
    chat = world.chat()
    for message in messages:
        reply = await chat.say(message)
    assert in_the_end in reply.shown


async def test_an_order_that_is_only_mentioned_is_not_queued_for_cancelling(world):
    await world.chat().say("cancel 70013 because I already ordered the same in 1003")
    assert (await world.ticket()).parked == []


async def test_another_order_and_an_address_follow_a_refused_change_of_address(world):
    chat = world.chat()
    await chat.say("where is order 1002?")
    assert "already shipped" in (await chat.say("I need to change my delivery address")).shown

    question = await chat.say("1003, 5 Oak Road, Salem, OR 97301")
    assert "order 1003 (Cushion) to: 5 Oak Road, Salem, OR 97301" in question.shown
