"""One run: fill the release with waiting work, upgrade it, let people go on, and judge."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path

from redis.asyncio import Redis

from baton.errors import SetupError
from benchmarks.upgrade import waiting
from benchmarks.upgrade.deployment import Deployment
from benchmarks.upgrade.parts import Moment, Part, cast
from benchmarks.upgrade.release import CHECKOUT, Version
from benchmarks.upgrade.trouble import Trouble
from bot.lab.chaos.environment import Environment
from bot.lab.chaos.fleet import Fleet, redis_address
from bot.lab.chaos.injector import FaultInjector
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.records import PlatformName, Records
from bot.lab.chaos.run import Runner, RunProgress, RunResult
from bot.lab.chaos.timing import until

# Of those that are left waiting. Many more would starve the stand-ins, which share this process.
AT_ONCE = 12
FINISHES_WITHIN = 45  # seconds, once the last story has ended
WRITES_WITHIN = 30  # seconds, which is more than a killed worker's lease
# In seconds: how long the release works on after the kill, and then only listens.
IN_TROUBLE, LISTENER_ALONE = 1, 3


@dataclass(frozen=True)
class Choices:
    with_a_gap: bool = False
    wipe: str | None = None


@dataclass(frozen=True)
class Outcome:
    result: RunResult
    crossed: dict[str, int]


async def run(
    plan: Plan, release: Version, choices: Choices, folder: Path, say: Callable[[str], None]
) -> Outcome:
    env = Environment(plan.conversations, plan.conversations, plan.in_use, (), plan.connections)
    async with env.open(), aclosing(Deployment(plan, env, folder)) as deployment:
        return await Upgrade(plan, env, deployment, release, choices, folder, say).run()


@dataclass(frozen=True, kw_only=True)
class UpgradeRunner(Runner):
    old: Fleet

    async def _records(self) -> Records:
        records = await super()._records()
        crashes = [crash for p in (self.old.listener, *self.old.workers) for crash in p.crashes]
        cases = [replace(case, events=None) for case in records.cases]  # it has no webhooks
        return replace(records, cases=cases, crashes=[*crashes, *records.crashes])


class Upgrade:
    def __init__(
        self,
        plan: Plan,
        env: Environment,
        deployment: Deployment,
        release: Version,
        choices: Choices,
        folder: Path,
        say: Callable[[str], None],
    ) -> None:
        self._plan, self._env, self._deployment = plan, env, deployment
        self._choices, self._folder, self._say = choices, folder, say
        self._old, self._new = deployment.fleet(release), deployment.fleet(CHECKOUT)
        self._trouble = Trouble(env, self._old.workers)
        idle = FaultInjector(plan, self._new, env)
        self._runner = UpgradeRunner(plan, env, self._new, idle, RunProgress(), old=self._old)
        self._cast = cast(plan)
        self._moments: defaultdict[Moment | None, asyncio.Event] = defaultdict(asyncio.Event)
        self._on_their_way: set[int] = set()  # conversations that have yet to reach their wait
        self._gone_on: set[int] = set()  # after the upgrade, and have yet to end
        self._crossed: dict[str, int] = {}
        self._switched_at = 0.0

    async def run(self) -> Outcome:
        began, deployment, old = time.monotonic(), self._deployment, self._old
        async with asyncio.TaskGroup() as outer:
            balancing = outer.create_task(deployment.balance())
            self._say("Starting the release")
            await deployment.start(old.redis)
            await deployment.start(old.listener, *old.workers)
            await self._install()
            async with asyncio.TaskGroup() as people:
                await self._fill(people)
                await self._switch(people)
                self._say("People go on, and timers run out")
                await self._reach("afterwards", people)
            self._say("Letting Baton finish")
            last = replace(self._runner, plan=replace(self._plan, patience=FINISHES_WITHIN))
            records, findings = await last.judge_when_quiet()
            balancing.cancel()
        self._crossed |= waiting.count_taken_up(records, self._switched_at)
        took = time.monotonic() - began
        return Outcome(RunResult(records, findings, self._trouble.injected, took), self._crossed)

    async def _install(self) -> None:
        await until(lambda: all(c.observer.app.events_url for c in self._env.chats.values()))
        await self._env.install()

    async def _fill(self, people: asyncio.TaskGroup) -> None:
        self._say("Running the new `baton doctor` beside it")
        try:
            await self._deployment.doctor(CHECKOUT)
        except SetupError:
            self._say("Running it again, since a check can time out on a busy machine")
            await self._deployment.doctor(CHECKOUT)
        self._say("Playing conversations until they wait")
        for part, platform in self._cast:
            if part.wait:
                await until(lambda: len(self._on_their_way) < AT_ONCE)
                await self._begin(part, platform, people)
        await until(lambda: not self._on_their_way)
        await self._reach(None, people)
        contexts = self._runner.contexts
        await until(
            lambda: all(ctx.cards or (ctx.threads and ctx.posts(0)) for ctx in contexts),
            self._plan.patience,
        )

    async def _switch(self, people: asyncio.TaskGroup) -> None:
        """In the order that CHANGELOG.md gives."""
        deployment, old, new = self._deployment, self._old, self._new
        self._say("Killing one old worker as it pays, and stopping the others")
        self._trouble.is_on = True
        await self._reach("last minute", people)
        await until(self._trouble.has_hit_writes, WRITES_WITHIN)
        await asyncio.sleep(IN_TROUBLE)
        await deployment.stop(*old.workers)
        self._switched_at = time.time()
        await self._reach("midway", people)
        await asyncio.sleep(LISTENER_ALONE)
        if self._choices.with_a_gap:
            await deployment.stop(old.listener)
        await self._take_stock()
        self._say("Replacing the listener, and starting the new workers")
        if self._choices.with_a_gap:
            await deployment.start(new.listener, *new.workers)
        else:
            await deployment.start(new.listener)
            await deployment.stop(old.listener)
            await deployment.start(*new.workers)

    async def _take_stock(self) -> None:
        async with Redis.from_url(redis_address(self._folder)) as redis:
            self._crossed = await waiting.count_waiting(self._runner.contexts, redis)
            self._crossed["Workers killed as they paid"] = int(self._trouble.has_killed)
            if self._choices.wipe:
                await waiting.wipe(redis, self._choices.wipe)

    async def _reach(self, moment: Moment | None, people: asyncio.TaskGroup) -> None:
        self._moments[moment].set()
        for part, platform in self._cast:
            if part.moment == moment and not part.wait:
                await self._begin(part, platform, people)

    async def _begin(self, part: Part, platform: PlatformName, people: asyncio.TaskGroup) -> None:
        ctx = await self._runner._context(part.story, platform, people)
        moment, number = self._moments[part.moment], ctx.case.number

        async def stay_away() -> None:
            if part.wait and not moment.is_set() and part.wait.count(ctx):
                self._on_their_way.discard(number)
                await moment.wait()
                if part.moment == "afterwards":
                    await until(lambda: number in self._gone_on or len(self._gone_on) < AT_ONCE)
                    self._gone_on.add(number)

        ctx.after_waiting = stay_away
        if part.wait:
            self._on_their_way.add(number)
        playing = people.create_task(self._runner._play(part.story, ctx))
        playing.add_done_callback(lambda _: self._on_their_way.discard(number))
        playing.add_done_callback(lambda _: self._gone_on.discard(number))
