"""Baton beside the obvious build, in one run."""

from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from statistics import median

from benchmarks.turns.builds import Build, running
from benchmarks.turns.customers import one_at_a_time, turns_a_second

AT_ONCE, EACH, TURNS = 24, 4, 3


@dataclass
class Figures:
    turns: list[float] = field(default_factory=list)
    rates: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)
    sizes: list[float] = field(default_factory=list)
    long_talks: list[list[float]] = field(default_factory=list)

    async def add_round(self, build: Build) -> None:
        self.turns += [time for talk in await one_at_a_time(build.world, 20) for time in talk]
        before, cpu = await build.redis_bytes(), build.cpu_seconds()
        self.rates.append(await turns_a_second(build.world, AT_ONCE, EACH, TURNS))
        self.cpu.append((build.cpu_seconds() - cpu) / (AT_ONCE * EACH * TURNS))
        self.sizes.append((await build.redis_bytes() - before) / (AT_ONCE * EACH))

    def turn(self, number: int) -> float:
        """With its neighbours, since a few conversations give too few of any one turn."""
        return median(time for talk in self.long_talks for time in talk[number - 2 : number + 1])


async def compare(names: list[str], rounds: int) -> bool:
    """The builds take turns, so that a slow spell of the machine's falls on all alike."""
    results = {name: Figures() for name in names}
    async with AsyncExitStack() as stack:
        builds = {name: await stack.enter_async_context(running(name)) for name in names}
        for build in builds.values():
            await turns_a_second(build.world, AT_ONCE, 1)  # to warm up
        for _ in range(rounds):
            for name, build in builds.items():
                await results[name].add_round(build)
                results[name].long_talks += await one_at_a_time(build.world, 1, turns=101)
    for name, own in results.items():
        print(
            f"{name:9} median turn {median(own.turns) * 1000:5.1f} ms;"
            f" {median(own.rates):5.1f} turns a second ({min(own.rates):.0f}-{max(own.rates):.0f});"
            f" {median(own.cpu) * 1000:5.1f} ms of processor time a turn;"
            f" {median(own.sizes) / 1024:6.1f} KiB a conversation;"
            f" turn 100 takes {own.turn(100) / own.turn(3):.2f} of turn 3"
        )
    if not {"baseline", "core"} <= results.keys():
        return True
    obvious, baton = results["baseline"], results["core"]
    quicker = median(obvious.turns) / median(baton.turns)
    more = median(baton.rates) / median(obvious.rates)
    smaller = median(obvious.sizes) / median(baton.sizes)
    print(f"core: {quicker:.2f}x as quick, {more:.2f}x the turns, 1/{smaller:.0f} of the memory")
    return baton.turn(100) <= 1.25 * baton.turn(3)
