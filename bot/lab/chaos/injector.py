"""Injects the plan's faults, and keeps count of those that really happened."""

import asyncio
import signal
import time
from random import Random

from bot.lab.chaos.callers import CALLER
from bot.lab.chaos.environment import Environment
from bot.lab.chaos.faults import MODEL_CALLS, AnyFault, CallFault, EventFault, ScheduledFault
from bot.lab.chaos.fleet import Fleet
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.processes import Process
from bot.lab.chaos.records import Downtime, PlatformName
from bot.lab.chaos.timing import until
from bot.lab.sandbox import Fault, LostReply, ServerError
from bot.lab.sandbox.model import Json


class FaultInjector:
    def __init__(self, plan: Plan, fleet: Fleet, env: Environment) -> None:
        self.injected: list[tuple[float, str, str]] = []  # when, which fault, and its target
        self.started = 0  # scheduled faults, including those that still wait for their call
        self._plan = plan
        self._fleet = fleet
        self._env = env
        self._faults = plan.faults_in_play
        self._is_running = False
        self._rngs: dict[str, Random] = {}
        self._aimed: dict[ScheduledFault, float] = {}
        self._down_until = {"shop": 0.0, "model": 0.0}

    async def run(self) -> None:
        """Until cancelled."""
        self._is_running, patience = True, self._plan.patience
        try:
            for wait, fault, seconds in self._plan.schedule():
                # Else a slow machine would always be restarting, and never working.
                await until(
                    lambda: not any(p.is_restarting for p in self._fleet.processes), patience
                )
                await asyncio.sleep(wait)
                if fault.aimed_at:
                    self._aimed[fault] = seconds
                elif fault.target in self._down_until:
                    self._down_until[fault.target] = time.time() + seconds
                    self._note(fault, fault.target)
                elif fault.target == "socket" and (slack := self._env.slack):
                    await until(self._can_store, patience)
                    await slack.end_sockets(with_notice=fault.effect == "stop")
                    self._note(fault, "web")
                elif victim := await self._victim(fault):
                    self._apply(fault, victim, seconds)
                self.started += 1
            await asyncio.Event().wait()
        finally:
            self._is_running = False

    async def at_the_shop(self, call: str, params: Json) -> Fault | None:
        if self._is_running and time.time() < self._down_until["shop"]:
            return ServerError()
        return self._at_call(call, params.get("order_id") or params.get("key"))

    async def at_a_platform(self, call: str, params: Json) -> Fault | None:
        if self._is_running and call in MODEL_CALLS and time.time() < self._down_until["model"]:
            return ServerError()
        subject = params.get("thread_ts") or params.get("thread") or params.get("channel")
        return self._at_call(call, subject)

    def at_delivery(self, platform: PlatformName, message: str) -> list[EventFault]:
        """`message` names it in a way that is the same in every run."""
        if not self._is_running:
            return []
        rng = Random(f"{self._plan.seed} {message}")
        own = (f for f in self._faults if isinstance(f, EventFault) and f.platform == platform)
        faults = [fault for fault in own if rng.random() < fault.chance]
        for fault in faults:
            if fault.effect != "give_up":  # which is counted only if it happens
                self._note(fault, message)
        return faults

    async def give_up(self, fault: EventFault, message: str) -> None:
        """Return once Baton can store again, and so must find the message by itself."""
        self._note(fault, message)
        await until(self._can_store, self._plan.patience)

    def _can_store(self) -> bool:
        fleet, slack = self._fleet, self._env.slack
        return fleet.listener.is_up and fleet.redis.is_up and (not slack or slack.is_connected)

    def _at_call(self, call: str, subject: object) -> Fault | None:
        if not self._is_running:
            return None
        if aimed := next((fault for fault in self._aimed if call in fault.aimed_at), None):
            listens = aimed.target == "listener"
            name = self._fleet.listener.name if listens else CALLER.get()
            able = [self._fleet.listener] if listens else self._fleet.workers
            if victim := next((p for p in able if p.name == name and p.is_up), None):
                self._apply(aimed, victim, self._aimed.pop(aimed), f" at {call} {subject}")
                return LostReply() if listens else None  # its answer dies with it
        if call not in self._rngs:
            self._rngs[call] = Random(f"{self._plan.seed} {call}")
        roll = self._rngs[call].random()
        for fault in self._faults:
            if isinstance(fault, CallFault) and call in fault.calls:
                roll -= fault.chance
                if roll < 0:
                    self._note(fault, f"{CALLER.get()} at {call} {subject}")
                    return fault.fault
        return None

    async def _victim(self, fault: ScheduledFault) -> Process | None:
        """A process that is up, so that the fault has an effect."""
        fleet = self._fleet
        kinds = {"worker": fleet.workers, "listener": [fleet.listener], "redis": [fleet.redis]}
        await until(lambda: any(p.is_up for p in kinds[fault.target]), self._plan.patience)
        up = [process for process in kinds[fault.target] if process.is_up]
        return Random(f"{self._plan.seed} {self.started}").choice(up) if up else None

    def _apply(
        self, fault: ScheduledFault, process: Process, seconds: float, where: str = ""
    ) -> None:
        if fault.effect == "pause":
            process.pause(seconds)
        else:
            process.end(signal.SIGTERM if fault.effect == "stop" else signal.SIGKILL, seconds)
        if fault.effect != "stop":  # which lets it finish what it is doing
            self._env.downtimes.append(Downtime(process.name, time.time(), time.time() + seconds))
        self._note(fault, f"{process.name}{where}, for {seconds:.1f} s")

    def _note(self, fault: AnyFault, target: str) -> None:
        self.injected.append((time.time(), fault.name, target))
