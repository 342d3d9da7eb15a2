import asyncio
import time

import pytest

from tools.calls.deadline import finish_by


def in_seconds(seconds):
    return asyncio.get_running_loop().time() + seconds


async def test_a_process_frozen_just_before_a_calls_next_step_never_takes_that_step():
    deadline, steps = in_seconds(0.2), []

    async def write():
        asyncio.get_running_loop().call_soon(time.sleep, 0.2)  # the freeze, in the same round
        try:
            await asyncio.sleep(0)
            steps.append("sent")
        finally:
            await asyncio.sleep(0)
            steps.append("closed")

    with pytest.raises(TimeoutError):
        await finish_by(deadline, write)
    assert steps == ["closed"]


async def test_a_call_is_not_begun_after_its_deadline():
    with pytest.raises(TimeoutError):
        await finish_by(in_seconds(-1), lambda: pytest.fail("it was begun"))


async def test_a_call_in_time_gives_its_result_or_its_error():
    async def fails():
        await asyncio.sleep(0)
        raise LookupError

    assert await finish_by(in_seconds(60), lambda: asyncio.sleep(0, "done")) == "done"
    with pytest.raises(LookupError):
        await finish_by(in_seconds(60), lambda: asyncio.create_task(fails()))
