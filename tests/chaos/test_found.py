"""Faults that chaos runs have found, each made to happen on purpose."""


async def test_a_listener_with_no_worker_in_its_process_acknowledges_and_wakes(world):
    await world.start(worker=False)
    chat = world.chat()
    message = await chat.post("where is order 1002?", deliver=False)

    assert await world.slack.deliver(message) == 200
    assert (await world.baton.docket.snapshot()).total_tasks == 1
