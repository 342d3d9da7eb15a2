"""How long a message waits while the people whom it mentions cannot be looked up."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from baton.errors import BatonError, Unavailable

WAITS = timedelta(minutes=1)
# A message may have spent that time in a queue, and one failure then shows nothing.
TRIES = 4


class MentionLookups:
    def __init__(self) -> None:
        self._failures: Counter[str] = Counter()  # in a row, by name

    @contextmanager
    def finding(self, name: str, waited: timedelta) -> Iterator[None]:
        """A passing fault is raised until the message has waited. Then it goes without them."""
        try:
            yield
        except Unavailable as fault:
            self._failures[name] += 1
            if waited < WAITS or self._failures[name] < TRIES:
                # Without its `retry_after`, which would be taken for the channel's limit on posts.
                raise Unavailable(str(fault)) from fault
        except BatonError:
            return
        else:
            del self._failures[name]
