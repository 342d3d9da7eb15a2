"""Which repeats on Teams a fault explains.

Teams has no history and no idempotency, so Baton posts again when it cannot know that a post was
made. Each such post excuses one copy. Any other repeat stays a post of its own, for the checks.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from bot.lab.chaos.records import Downtime
from bot.lab.chaos.timing import LEASE

# For a call to travel, and for its worker to record the answer.
MARGIN = 1.0


@dataclass(frozen=True)
class SentPost:
    """A call that made a post."""

    id: str
    text: str
    caller: str
    began: float
    answered: float | None  # None if the answer was lost, or came after the time-out
    is_late: bool = False  # the post itself was made only after the time-out


@dataclass
class Copies:
    downtimes: Sequence[Downtime]
    _latest: dict[Hashable, SentPost] = field(default_factory=dict)
    _sends: dict[str, SentPost] = field(default_factory=dict)
    _firsts: dict[str, str] = field(default_factory=dict)

    def note(self, lane: Hashable, send: SentPost) -> None:
        """Baton sends a lane in order, so a copy comes next to its original."""
        before, self._latest[lane] = self._latest.get(lane), send
        self._sends[send.id] = send
        if not before or before.text != send.text:
            return
        if self.was_in_doubt(before.id):
            self._firsts[send.id] = self.first_of(before.id)
        elif send.is_late:  # its copy has overtaken it, and it excuses no other
            self._firsts[send.id], self._latest[lane] = self.first_of(before.id), before

    def first_of(self, id: str) -> str:
        return self._firsts.get(id, id)

    def was_in_doubt(self, id: str) -> bool:
        """A worker cannot record the answer without Redis, nor once downtime has cost its lease."""
        send = self._sends[id]
        return send.answered is None or any(
            downtime.process in (send.caller, "redis")
            and downtime.since < send.answered + MARGIN
            and downtime.until + LEASE > send.began - MARGIN
            for downtime in self.downtimes
        )
