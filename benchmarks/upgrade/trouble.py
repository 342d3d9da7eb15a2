"""The release's last minute, in which it is kept from finishing what it begins."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle
from math import inf

from bot.lab.chaos.callers import CALLER
from bot.lab.chaos.environment import Environment
from bot.lab.chaos.faults import SHOP_WRITES, SLACK_POSTS, TEAMS_POSTS
from bot.lab.chaos.processes import Process
from bot.lab.chaos.records import Downtime
from bot.lab.sandbox import Fault, LostReply, RateLimited, ServerError
from bot.lab.sandbox.model import Json


class Trouble:
    def __init__(self, env: Environment, workers: Sequence[Process]) -> None:
        """It touches only the calls of these workers, and only once `is_on`."""
        self.is_on = False
        self.has_killed = self._has_lost_a_reply = False
        self.injected: list[tuple[float, str, str]] = []
        self._downtimes = env.downtimes
        self._workers = {worker.name: worker for worker in workers}
        self._for_posts: Iterator[Fault] = cycle([ServerError(), LostReply(), RateLimited()])
        self._for_writes: Iterator[Fault] = cycle([ServerError(504), LostReply()])
        env.intercept_with(self._at_a_call, self._at_a_call)

    def has_hit_writes(self) -> bool:
        return self.has_killed and self._has_lost_a_reply

    async def _at_a_call(self, call: str, params: Json) -> Fault | None:
        worker = self._workers.get(CALLER.get())
        if not (self.is_on and worker):
            return None
        if call in (*SLACK_POSTS, *TEAMS_POSTS):
            return self._noted(next(self._for_posts), worker, call)
        if call not in SHOP_WRITES:
            return None
        if self.has_killed:
            self._has_lost_a_reply |= worker.is_up
            return self._noted(next(self._for_writes), worker, call)
        self.has_killed = True
        worker.end(down_for=inf)
        self._downtimes.append(Downtime(worker.name, time.time(), inf))
        self.injected.append((time.time(), "SIGKILL", f"{worker.name} at {call}"))
        return None  # so the shop makes the write, and nobody hears of it

    def _noted(self, fault: Fault, worker: Process, call: str) -> Fault:
        self.injected.append((time.time(), type(fault).__name__, f"{worker.name} at {call}"))
        return fault
