"""Faults that chaos runs have found, each made to happen on purpose."""

import pytest


async def test_a_listener_with_no_worker_in_its_process_acknowledges_and_wakes(world):
    await world.start(worker=False)
    chat = world.chat()
    message = await chat.post("where is order 1002?", deliver=False)

    assert await world.slack.deliver(message) == 200
    assert (await world.baton.docket.snapshot()).total_tasks == 1


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("Where is my refund for order 100140?", "refund_status"),
        ("Where's the refund for order 1001", "refund_status"),
        ("when will I get the refund for order 100230", "refund_status"),
        ("I want a refund for order 1001. When will I get the refund?", "refund_request"),
    ],
)
async def test_asking_after_a_refund_does_not_propose_another(interpreter, text, intent):
    assert (await interpreter.understand(text)).intent == intent
