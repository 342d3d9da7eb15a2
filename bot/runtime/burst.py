"""Notices when a process is storing many events at once, so that its worker can make way.

A platform waits only seconds for an acknowledgement, whereas a stored event can wait for its turn.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic

MANY = 16
# Requests come in waves, and the moment between two is not the end of the burst.
LULL_SECONDS = 0.25
# A slow Redis also leaves many events in hand, and must not hold the worker back for long.
LONGEST_SECONDS = 5


class Burst:
    def __init__(self) -> None:
        self._in_hand = 0
        self._began = self._last_seen = -inf

    @property
    def is_on(self) -> bool:
        now = monotonic()
        return self._goes_on(now) and now - self._began < LONGEST_SECONDS

    @contextmanager
    def storing(self) -> Iterator[None]:
        if self._in_hand + 1 == MANY and not self._goes_on(monotonic()):
            self._began = monotonic()
        self._in_hand += 1
        try:
            yield
        finally:
            if self._in_hand >= MANY:
                self._last_seen = monotonic()
            self._in_hand -= 1

    def _goes_on(self, now: float) -> bool:
        return self._in_hand >= MANY or now - self._last_seen < LULL_SECONDS
