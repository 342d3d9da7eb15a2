"""What a run is to do. Its seed decides the scripts and the order of the faults."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from random import Random
from typing import TypeVar

from baton.errors import SetupError
from bot.config.settings import how_to_install
from bot.lab.chaos.connections import Connections
from bot.lab.chaos.faults import FAULTS, AnyFault, ScheduledFault, can_happen, platform_of
from bot.lab.chaos.records import PLATFORMS, PlatformName
from bot.lab.chaos.shops import FRONTS
from bot.lab.chaos.stories import BEYOND_REFUNDS, IN_A_CHAT, SLOW, WEIGHTS, WITH_FILES, Story
from bot.lab.chaos.timing import Timers

T = TypeVar("T")
NEEDS_THE_EXTRA = f"Teams needs Baton's teams extra. {how_to_install('teams')}"


def installed() -> list[PlatformName]:
    return [name for name in PLATFORMS if name != "teams" or find_spec("microsoft_teams")]


@dataclass(frozen=True)
class Plan:
    conversations: int
    seed: int
    workers: int = 3
    at_once: int = 50
    checkpointer: str = "core"
    redis_modules: Sequence[Path] = ()
    platforms: Sequence[PlatformName] = field(default_factory=installed)  # the customers'
    connections: Connections = field(default_factory=Connections)
    stories: Sequence[Story] = tuple(WEIGHTS)
    faults: Sequence[AnyFault] = FAULTS
    between_faults: float = 2  # seconds on average, once what was killed is back
    patience: float = 120  # how many seconds a person waits for any one thing
    # The silence that ends the run. It is longer than Baton waits to look at its work again.
    quiet: float = 12
    timers: Timers = field(default_factory=Timers)
    baton: Sequence[str] = (sys.executable, "-m", "bot")

    def __post_init__(self) -> None:
        if not set(self.platforms) <= set(installed()):
            raise SetupError(NEEDS_THE_EXTRA)
        if not any(map(self._able, self.stories)):
            raise SetupError(
                "None of these stories can be played. Some need a chat, or a shop that does more "
                "than refund. Add --platform slack, or choose another --shop."
            )

    @property
    def in_use(self) -> list[PlatformName]:
        """Cards need a chat, so with the API alone staff are on Slack."""
        return ["slack", "api"] if set(self.platforms) == {"api"} else list(self.platforms)

    @property
    def faults_in_play(self) -> list[AnyFault]:
        possible = (fault for fault in self.faults if can_happen(fault, self.connections))
        return [fault for fault in possible if platform_of(fault) in (None, *self.in_use)]

    @property
    def daily_cap(self) -> Decimal:
        """Such that a long run spends it shortly before its end."""
        return Decimal(max(500, 6 * self.conversations))

    @property
    def scripts(self) -> list[tuple[Story, PlatformName]]:
        """Drawn without replacement, so that a short run has every story and every platform too."""
        rng = Random(f"{self.seed} stories")
        playable = filter(self._able, self.stories)
        deck = [story for story in playable for _ in range(WEIGHTS.get(story, 1))]
        dealt: list[Story] = []
        while len(dealt) < self.conversations:
            hand = rng.sample(deck, len(deck))[: self.conversations - len(dealt)]
            # Slow ones first, so that their timers run out before the faults stop.
            dealt += sorted(hand, key=lambda story: story not in SLOW)
        return list(self._placed(dealt, rng))

    def schedule(self) -> Iterator[tuple[float, ScheduledFault, float]]:
        """Without end: how long to wait, the fault, and how long it lasts."""
        rng, faults, wait = Random(f"{self.seed} blows"), self.scheduled_faults, 0.0
        for number in count() if faults else ():
            for fault in rng.sample(faults, len(faults)):
                wait += self.between_faults * rng.uniform(0.5, 1.5)
                if number % fault.every == 0:
                    yield wait, fault, rng.uniform(*fault.seconds)
                    wait = 0

    @property
    def scheduled_faults(self) -> list[ScheduledFault]:
        return [fault for fault in self.faults_in_play if isinstance(fault, ScheduledFault)]

    def _placed(
        self, stories: Sequence[Story], rng: Random
    ) -> Iterator[tuple[Story, PlatformName]]:
        """Each goes where it has been played least, and then where least has been played."""
        times: defaultdict[Story, Counter[PlatformName]] = defaultdict(Counter)
        in_all: Counter[PlatformName] = Counter()
        for story in stories:
            ranks = {p: (times[story][p], in_all[p], rng.random()) for p in self._able(story)}
            platform = min(ranks, key=ranks.__getitem__)
            times[story][platform] += 1
            in_all[platform] += 1
            yield story, platform

    def _able(self, story: Story) -> list[PlatformName]:
        if story in BEYOND_REFUNDS and FRONTS[self.connections.shop].only_refunds:
            return []
        if story in WITH_FILES and "slack" not in self.platforms:
            return []  # Teams takes no file in a staff channel
        return [name for name in self.platforms if name != "api" or story not in IN_A_CHAT]


def chosen(what: str, names: Sequence[str], known: Mapping[str, T]) -> list[T]:
    """Those with these names, or all if none is given."""
    if unknown := [name for name in names if name not in known]:
        raise SetupError(f"There is no {what} {unknown[0]!r}. Choose from: {', '.join(known)}.")
    return [value for name, value in known.items() if name in names or not names]
