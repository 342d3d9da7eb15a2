"""One run: start everything, play the stories under the storm, let Baton finish, and judge."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.chaos import steps, stories
from bot.chaos.checks import Finding, judge
from bot.chaos.fleet import Fleet, running_fleet
from bot.chaos.observer import Observer
from bot.chaos.office import STAFF_CHANNEL, Office
from bot.chaos.people import Colleague
from bot.chaos.plan import Plan
from bot.chaos.reading import says
from bot.chaos.records import Answer, Case, Records
from bot.chaos.scene import GaveUp, HandedOver, Lapsed, Scene
from bot.chaos.storm import Storm
from bot.chaos.timing import until

# How long the storm outlasts the start of the last conversation, at most.
TAIL = 6.0


@dataclass
class Status:
    """For the display of progress."""

    phase: str = "Starting Redis, the listener and the workers"
    finished: int = 0
    struck: list[tuple[float, str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Outcome:
    records: Records
    findings: list[Finding]
    struck: list[tuple[float, str, str]]
    seconds: float

    @property
    def broken(self) -> dict[str, int]:
        return {f.promise.name: len(f.breaches) for f in self.findings if f.breaches}


async def run(plan: Plan, folder: Path, status: Status) -> Outcome:
    began = time.monotonic()
    # Twice the teams that can be busy, so that each has a rest for late news to reach it.
    office = Office(customers=plan.conversations + 1, teams=2 * plan.at_once)
    async with office.open(), running_fleet(plan, office, folder) as fleet:
        storm = Storm(plan, fleet)
        office.shop.intercept, office.slack.intercept = storm.at_the_shop, storm.at_slack
        status.struck = storm.struck
        performance = Performance(plan, office, Observer(office.slack), fleet, storm, status)
        await performance.play()
        records, findings = await performance.judge_when_quiet()
    return Outcome(records, findings, storm.struck, time.monotonic() - began)


@dataclass(frozen=True)
class Performance:
    plan: Plan
    office: Office
    observer: Observer
    fleet: Fleet
    storm: Storm
    status: Status
    scenes: list[Scene] = field(default_factory=list)

    async def play(self) -> None:
        plan, status = self.plan, self.status
        async with asyncio.TaskGroup() as group:
            status.phase = "Playing conversations under faults"
            raging = group.create_task(self.storm.rage())
            # A short run is spread out, so that it meets a whole round of blows.
            blows_each = len(plan.deck) / plan.conversations
            for story in plan.scripts:
                await until(lambda: len(self.scenes) - status.finished < plan.at_once)
                group.create_task(self._play(story, await self._scene(story, group)))
                await asyncio.sleep(blows_each * plan.between_blows)
                await until(lambda: self.storm.dealt >= round(blows_each * len(self.scenes)))
            await until(lambda: status.finished == plan.conversations, TAIL)
            raging.cancel()
            status.phase = "Letting Baton finish, with no more faults"
            await until(lambda: all(p.is_up for p in self.fleet.processes), plan.patience)
            # One more customer shows that Baton has recovered, and that the shop is back.
            await self._play(stories.status, await self._scene(stories.status, group))

    async def judge_when_quiet(self) -> tuple[Records, list[Finding]]:
        """Late repeats need the time to show, and what is only unfinished the time to finish."""
        deadline = time.monotonic() + self.plan.patience
        while True:
            before = self._activity()
            await asyncio.sleep(self.plan.quiet)
            records = self._records()
            findings = judge(records)
            broken = [finding.promise for finding in findings if finding.breaches]
            unfinished = broken and all(promise.may_mend for promise in broken)
            if (self._activity() == before and not unfinished) or time.monotonic() > deadline:
                return records, findings

    async def _scene(self, story: stories.Story, group: asyncio.TaskGroup) -> Scene:
        team, customer = await self.office.free_teams.get(), self.office.customers[len(self.scenes)]
        scene = Scene(
            seed=self.plan.seed,
            case=Case(len(self.scenes) + 1, story.__name__, customer.name),
            customer=customer,
            team=team,
            office=self.office,
            observer=self.observer,
            at_delivery=self.storm.at_delivery,
            background=group,
            patience=self.plan.patience,
            timers=self.plan.timers,
        )
        self.scenes.append(scene)
        return scene

    async def _play(self, story: stories.Story, scene: Scene) -> None:
        try:
            try:
                await story(scene)
            except* HandedOver:
                await _take_it_from_there(scene)
        except* Lapsed:
            scene.case.cut_short = True
        except* GaveUp as waits:
            scene.case.gave_up_on = _first(waits)
        scene.settle("succeeded")
        self.status.finished += 1
        self.office.free_teams.put_nowait(scene.team)

    def _activity(self) -> tuple[int, int]:
        """Idle tickets go on being nudged and closed, and the run need not see the last of them."""
        texts = (call.params.get("text", "") for call in self.office.slack.calls)
        calls = sum(not (says(text, "idle.nudge") or says(text, "idle.closed")) for text in texts)
        return calls, len(self.office.shop.writes)

    def _records(self) -> Records:
        cases = [self._case(scene) for scene in self.scenes]
        in_a_thread = {post.id for case in cases for post in case.posts}
        public = [
            message
            for message in self.office.slack.all_messages()
            if message.channel != STAFF_CHANNEL and not message.only_for
        ]
        return Records(
            cases=cases,
            daily_cap=self.plan.daily_cap,
            timers=self.plan.timers,
            until=time.time(),
            strays=[post for post in self.observer.posts(public) if post.id not in in_a_thread],
            alerts=self.observer.cards(None),
            pauses=[pause for worker in self.fleet.workers for pause in worker.pauses],
            crashes=[
                *(crash for process in self.fleet.processes for crash in process.crashes),
                *(f"{p.name} did not come back" for p in self.fleet.processes if not p.is_up),
            ],
        )

    def _case(self, scene: Scene) -> Case:
        successors = (s for s in self.scenes[scene.case.number :] if s.team is scene.team)
        team_moved_on = next((successor.began for successor in successors), time.time())
        to_staff = [w for member in scene.team for w in scene.whispers(member)]
        threads = [scene.posts(number) for number in range(len(scene.threads))]
        marks = [self.observer.message(thread[0]).metadata for thread in threads if thread]
        return replace(
            scene.case,
            threads=threads,
            cards=scene.cards,
            poor_ratings=self.observer.poor_ratings(scene.customer.name),
            whispers=[
                *scene.whispers(scene.customer),
                *(w for w in to_staff if w.at < team_moved_on),
            ],
            writes=[write for write in self.office.shop.writes if write.order in scene.case.orders],
            known_as=[mark["event_payload"]["conversation"] for mark in marks if mark],
        )


async def _take_it_from_there(scene: Scene) -> None:
    """Staff close a handover that a fault caused, unless Baton has taken it back already."""
    scene.expects_handover = True
    if card := steps.open_handover(scene):
        await Colleague(scene, 0).press(card.post, "resolve", Answer(("handover.resolved",)))
        await scene.until("the handover to close", lambda: not steps.open_handover(scene))


def _first(error: BaseException) -> str:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)
