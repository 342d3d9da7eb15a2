"""One run: start everything, play the stories under faults, let Baton finish, and judge."""

import asyncio
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.lab.chaos import steps, stories
from bot.lab.chaos.checks import PromiseResult, judge
from bot.lab.chaos.context import GaveUp, HandedOver, Lapsed, StoryContext
from bot.lab.chaos.environment import Environment
from bot.lab.chaos.fleet import Fleet, running_fleet
from bot.lab.chaos.injector import FaultInjector
from bot.lab.chaos.people import Colleague
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.records import Conversation, Expected, PlatformName, Records
from bot.lab.chaos.roles import FINANCE
from bot.lab.chaos.timing import until

# For how long faults go on after the last conversation has begun, at most.
TAIL = 6.0


@dataclass
class RunProgress:
    """For the display of progress."""

    phase: str = "Starting Redis, the listener and the workers"
    finished: int = 0
    injected: list[tuple[float, str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class RunResult:
    records: Records
    findings: list[PromiseResult]
    injected: list[tuple[float, str, str]]
    seconds: float

    @property
    def broken(self) -> dict[str, int]:
        return {f.promise.name: len(f.breaches) for f in self.findings if f.breaches}


async def run(plan: Plan, folder: Path, status: RunProgress) -> RunResult:
    began = time.monotonic()
    # Twice the teams that can be busy, so that late replies arrive before a team is reused.
    customers = plan.conversations + len(plan.platforms)
    chained = [n for n, (story, _) in enumerate(plan.scripts) if story in stories.CHAINED]
    env = Environment(
        customers, min(2 * plan.at_once, customers), plan.in_use, chained, plan.connections
    )
    async with env.open(), running_fleet(plan, env, folder) as fleet:
        injector = FaultInjector(plan, fleet, env)
        env.intercept_with(injector.at_the_shop, injector.at_a_platform)
        status.injected = injector.injected
        runner = Runner(plan, env, fleet, injector, status)
        await runner.play()
        records, findings = await runner.judge_when_quiet()
    return RunResult(records, findings, injector.injected, time.monotonic() - began)


@dataclass(frozen=True)
class Runner:
    plan: Plan
    env: Environment
    fleet: Fleet
    injector: FaultInjector
    status: RunProgress
    contexts: list[StoryContext] = field(default_factory=list)

    async def play(self) -> None:
        plan, status = self.plan, self.status
        async with asyncio.TaskGroup() as group:
            status.phase = "Playing conversations under faults"
            injecting = group.create_task(self.injector.run())
            # A short run is spread out, so that it meets a whole round of faults.
            faults_each = len(plan.scheduled_faults) / plan.conversations
            for story, platform in plan.scripts:
                await until(lambda: len(self.contexts) - status.finished < plan.at_once)
                group.create_task(self._play(story, await self._context(story, platform, group)))
                await asyncio.sleep(faults_each * plan.between_faults)
                await until(
                    lambda: self.injector.started >= round(faults_each * len(self.contexts))
                )
            await until(lambda: status.finished == plan.conversations, TAIL)
            injecting.cancel()
            status.phase = "Letting Baton finish, with no more faults"
            await until(lambda: all(p.is_up for p in self.fleet.processes), plan.patience)
            # One more customer on each shows that Baton has recovered, and that the shop is back.
            for platform in plan.platforms:
                last = await self._context(stories.status, platform, group)
                group.create_task(self._play(stories.status, last))

    async def judge_when_quiet(self) -> tuple[Records, list[PromiseResult]]:
        """Wait until Baton is idle, so that late duplicates show and unfinished work can finish."""
        deadline = time.monotonic() + self.plan.patience
        while True:
            before = self.env.activity()
            await asyncio.sleep(self.plan.quiet)
            records = await self._records()
            findings = judge(records)
            broken = [finding.promise for finding in findings if finding.breaches]
            unfinished = broken and all(promise.may_be_unfinished for promise in broken)
            is_quiet = self.env.activity() == before
            if (is_quiet and not unfinished) or time.monotonic() > deadline:
                return records, findings

    async def _context(
        self, story: stories.Story, platform: PlatformName, group: asyncio.TaskGroup
    ) -> StoryContext:
        team, customer = await self.env.free_teams.get(), self.env.customers[len(self.contexts)]
        ctx = StoryContext(
            seed=self.plan.seed,
            case=Conversation(
                len(self.contexts) + 1, story.__name__, customer.name, platform=platform
            ),
            customer=customer,
            team=team,
            env=self.env,
            at_delivery=self.injector.at_delivery,
            give_up=self.injector.give_up,
            background=group,
            patience=self.plan.patience,
            timers=self.plan.timers,
        )
        self.contexts.append(ctx)
        return ctx

    async def _play(self, story: stories.Story, ctx: StoryContext) -> None:
        try:
            try:
                await story(ctx)
            except* HandedOver:
                await _close_unplanned_handover(ctx)
        except* Lapsed:
            ctx.case.cut_short = True
        except* GaveUp as waits:
            ctx.case.gave_up_on = _first(waits)
        ctx.settle("succeeded")
        self.status.finished += 1
        self.env.free_teams.put_nowait(ctx.team)

    async def _records(self) -> Records:
        env, taken_at = self.env, time.time()
        cases = [self._case(ctx) for ctx in self.contexts]
        events = defaultdict(list)
        for event in env.receiver.events:
            events[event["data"]["ticket"]["customer"]["email"]].append(event)
        titles = Counter(issue.title for issue in env.tracker.issues)
        for case, ctx in zip(cases, self.contexts, strict=True):
            case.events, case.issues = events[ctx.customer.email], titles[ctx.issue_title]
        in_a_thread = {post.id for case in cases for post in case.posts}
        in_a_thread |= {post.id for ctx in self.contexts for post in env.to_approvers(ctx.customer)}
        shown = (p for chat in env.chats.values() for p in chat.observer.shown_to_customers())
        strays, alerts = [post for post in shown if post.id not in in_a_thread], env.cards(None)
        if env.api:  # last, as a customer is told before staff are told that they were
            strays += await env.api.read_all()
            for case, ctx in zip(cases, self.contexts, strict=True):
                if case.platform == "api":
                    case.threads = [thread.posts() for thread in ctx.threads]
        return Records(
            cases=cases,
            daily_cap=self.plan.daily_cap,
            timers=self.plan.timers,
            until=taken_at,
            strays=strays,
            alerts=alerts,
            errors=env.api.client.errors if env.api else [],
            pauses=[pause for worker in self.fleet.workers for pause in worker.pauses],
            crashes=[
                *(crash for process in self.fleet.processes for crash in process.crashes),
                *(f"{p.name} did not come back" for p in self.fleet.processes if not p.is_up),
            ],
        )

    def _case(self, ctx: StoryContext) -> Conversation:
        successors = (s for s in self.contexts[ctx.case.number :] if s.team is ctx.team)
        team_moved_on = next((successor.began for successor in successors), time.time())
        to_staff = [w for member in ctx.team for w in ctx.ephemerals(member)]
        acted = {action.by for action in ctx.case.actions}
        to_staff += [
            w for member in FINANCE if member.name in acted for w in ctx.ephemerals(member)
        ]
        own = [ctx.customer, *self.env.approvers.get(ctx.customer.id, {}).values()]
        return replace(
            ctx.case,
            threads=[thread.posts() for thread in ctx.threads],
            cards=ctx.cards,
            asked=ctx.asked,
            poor_ratings=self.env.poor_ratings(ctx.customer),
            ephemerals=[
                *(post for person in own for post in ctx.ephemerals(person)),
                *(w for w in to_staff if w.at < team_moved_on),
            ],
            writes=ctx.writes,
            known_as=[thread.known_as for thread in ctx.threads if thread.known_as],
        )


async def _close_unplanned_handover(ctx: StoryContext) -> None:
    """Staff close a handover that a fault caused, unless Baton has taken it back already."""
    ctx.expects_handover = True
    if card := steps.open_handover(ctx):
        await Colleague(ctx, 0).press(card.post, "resolve", Expected(("handover.resolved",)))
        await ctx.until("the handover to close", lambda: not steps.open_handover(ctx))


def _first(error: BaseException) -> str:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)
