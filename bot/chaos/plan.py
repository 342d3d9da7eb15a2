"""What a run is to do. Its seed decides the scripts and the order of the faults."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from pathlib import Path
from random import Random
from typing import TypeVar

from baton.errors import SetupError
from bot.chaos.faults import FAULTS, AnyFault, Blow
from bot.chaos.stories import SLOW, WEIGHTS, Story
from bot.chaos.timing import Timers

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    conversations: int
    seed: int
    workers: int = 3
    at_once: int = 50
    checkpointer: str = "core"
    redis_modules: Sequence[Path] = ()
    stories: Sequence[Story] = tuple(WEIGHTS)
    faults: Sequence[AnyFault] = FAULTS
    between_blows: float = 2  # seconds on average, once what was killed is back
    patience: float = 120  # how many seconds a person waits for any one thing
    # The silence that ends the run. It is longer than Baton waits to look at its work again.
    quiet: float = 12
    timers: Timers = field(default_factory=Timers)
    baton: Sequence[str] = (sys.executable, "-m", "bot")

    @property
    def daily_cap(self) -> Decimal:
        """Such that a long run spends it shortly before its end."""
        return Decimal(max(500, 6 * self.conversations))

    @property
    def scripts(self) -> list[Story]:
        """Dealt from a deck, so that a short run has every story too."""
        dice = Random(f"{self.seed} stories")
        deck = [story for story in self.stories for _ in range(WEIGHTS.get(story, 1))]
        dealt: list[Story] = []
        while len(dealt) < self.conversations:
            hand = dice.sample(deck, len(deck))[: self.conversations - len(dealt)]
            # Slow ones first, so that their timers run out before the storm does.
            dealt += sorted(hand, key=lambda story: story not in SLOW)
        return dealt

    def blows(self) -> Iterator[tuple[float, Blow, float]]:
        """Without end: how long to wait, the blow, and how long it lasts."""
        dice, deck, wait = Random(f"{self.seed} blows"), self.deck, 0.0
        for number in count() if deck else ():
            for blow in dice.sample(deck, len(deck)):
                wait += self.between_blows * dice.uniform(0.5, 1.5)
                if number % blow.every == 0:
                    yield wait, blow, dice.uniform(*blow.seconds)
                    wait = 0

    @property
    def deck(self) -> list[Blow]:
        return [fault for fault in self.faults if isinstance(fault, Blow)]


def chosen(what: str, names: Sequence[str], known: Mapping[str, T]) -> list[T]:
    """Those with these names, or all if none is given."""
    if unknown := [name for name in names if name not in known]:
        raise SetupError(f"There is no {what} {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return [value for name, value in known.items() if name in names or not names]
