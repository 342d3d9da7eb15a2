"""The run's times, in seconds, and its way of waiting."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

# The run's baton.toml shortens these, so that faults outlast them quickly.
LEASE = 2.0
SHOP_TIMEOUT = 1.5
SHOP_SETTLES = 5.0
MODEL_TIMEOUT = 3.0

LOOK_EVERY = 0.15


@dataclass(frozen=True)
class Timers:
    """The desk's timers, cut from hours to what a run can wait for."""

    deadline: float = 16  # of a first response and of an approval, at high priority only
    quiet_owner: float = 20
    nudge: float = 20
    close: float = 20  # after the nudge
    offer: float = 12  # until a question that the customer ignores sends their request to staff
    approver: float = 16  # until one who is silent is passed over
    confirmation: float = 40  # with its reminder halfway

    @property
    def warning(self) -> float:
        return self.deadline / 2


async def until(condition: Callable[[], bool], at_most: float = inf) -> None:
    deadline = time.monotonic() + at_most
    while not condition() and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(LOOK_EVERY)
