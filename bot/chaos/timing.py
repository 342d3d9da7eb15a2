"""The run's times, in seconds, and its way of waiting."""

import asyncio
import time
from collections.abc import Callable
from math import inf

# The run's baton.toml shortens these, so that faults outlast them quickly.
LEASE = 2.0
SHOP_TIMEOUT = 1.5
SHOP_SETTLES = 5.0

LOOK_EVERY = 0.15


async def until(condition: Callable[[], bool], at_most: float = inf) -> None:
    deadline = time.monotonic() + at_most
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(LOOK_EVERY)
