"""Which repeats on Teams a fault explains.

Teams has no history and no idempotency, so Baton posts again when it cannot know that a post was
made. Each such post excuses one copy. Any other repeat stays a post of its own, for the checks.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from bot.chaos.records import Halt

# For a call to travel, and for its worker to record the answer.
MARGIN = 1.0


@dataclass(frozen=True)
class Send:
    """A call that made a post."""

    id: str
    text: str
    caller: str
    began: float
    answered: float | None  # None if the answer was lost, or came after the time-out


@dataclass
class Copies:
    halts: Sequence[Halt]
    _latest: dict[Hashable, Send] = field(default_factory=dict)
    _firsts: dict[str, str] = field(default_factory=dict)

    def note(self, lane: Hashable, send: Send) -> None:
        """Baton sends a lane in order, so a copy comes straight after its original."""
        before, self._latest[lane] = self._latest.get(lane), send
        if before and before.text == send.text and self._was_in_doubt(before):
            self._firsts[send.id] = self.first_of(before.id)

    def first_of(self, id: str) -> str:
        return self._firsts.get(id, id)

    def _was_in_doubt(self, send: Send) -> bool:
        """Without Redis, too, a worker cannot record the answer."""
        return send.answered is None or any(
            halt.process in (send.caller, "redis")
            and halt.since < send.answered + MARGIN
            and halt.until > send.began - MARGIN
            for halt in self.halts
        )
