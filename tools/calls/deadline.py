"""A time-out that also holds for a process that has been frozen.

asyncio notices a deadline only between two rounds of its loop. A process that is frozen during a
round first runs whatever else was ready in it, and that could send a write long after another
worker has taken over. So the clock is read again each time that the call is about to go on.
"""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from types import coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def finish_by(deadline: float, call: Callable[[], Awaitable[T]]) -> T:
    """Raises TimeoutError at the deadline, which is in the loop's time."""
    now = asyncio.get_running_loop().time
    async with asyncio.timeout_at(deadline) as timeout:

        async def run() -> T:
            await asyncio.sleep(0)  # so that its first step is checked too
            return await call()

        return await _held_while(lambda: now() >= deadline and not timeout.expired(), run())


@coroutine
def _held_while(is_held: Callable[[], bool], call: Awaitable[T]) -> Generator[Any, None, T]:
    """Await the call, but give the loop another round before any step at which it is held."""
    steps, error = call.__await__(), None
    while True:
        try:
            awaited = steps.throw(error) if error else steps.send(None)
        except StopIteration as end:
            result: T = end.value
            return result
        try:
            error = None
            yield awaited
            while is_held():
                yield
        except BaseException as raised:  # it is meant for the call, as a cancellation is
            error = raised
