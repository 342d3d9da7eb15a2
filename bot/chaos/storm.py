"""Injects the plan's faults, and keeps count of those that really struck."""

import asyncio
import signal
import time
from random import Random

from bot.chaos.faults import AnyFault, Blow, CallFault, EventFault
from bot.chaos.fleet import Fleet
from bot.chaos.office import CALLER
from bot.chaos.plan import Plan
from bot.chaos.processes import Process
from bot.chaos.timing import until
from bot.sandbox import Fault, ServerError
from bot.sandbox.model import Json


class Storm:
    def __init__(self, plan: Plan, fleet: Fleet) -> None:
        self.struck: list[tuple[float, str, str]] = []  # when, which fault, and what it befell
        self.dealt = 0  # blows, whether or not an aimed one has struck yet
        self._plan = plan
        self._fleet = fleet
        self._raging = False
        self._dice: dict[str, Random] = {}
        self._aimed: dict[Blow, float] = {}
        self._shop_down_until = 0.0

    async def rage(self) -> None:
        """Until cancelled."""
        self._raging, patience = True, self._plan.patience
        try:
            for wait, blow, seconds in self._plan.blows():
                # Else a slow machine would always be restarting, and never working.
                await until(
                    lambda: not any(p.is_restarting for p in self._fleet.processes), patience
                )
                await asyncio.sleep(wait)
                if blow.aimed_at:
                    self._aimed[blow] = seconds
                elif blow.target == "shop":
                    self._shop_down_until = time.time() + seconds
                    self._note(blow, "shop")
                elif victim := await self._victim(blow):
                    self._strike(blow, victim, seconds)
                self.dealt += 1
            await asyncio.Event().wait()
        finally:
            self._raging = False

    async def at_the_shop(self, call: str, params: Json) -> Fault | None:
        if self._raging and time.time() < self._shop_down_until:
            return ServerError()
        return self._at_call(call, params.get("order_id") or params.get("key"))

    async def at_slack(self, call: str, params: Json) -> Fault | None:
        return self._at_call(call, params.get("thread_ts") or params.get("channel"))

    def at_delivery(self, message: str) -> list[EventFault]:
        """`message` names it in a way that is the same in every run."""
        if not self._raging:
            return []
        dice = Random(f"{self._plan.seed} {message}")
        faults = [
            f for f in self._plan.faults if isinstance(f, EventFault) and dice.random() < f.chance
        ]
        for fault in faults:
            self._note(fault, message)
        return faults

    def _at_call(self, call: str, subject: object) -> Fault | None:
        if not self._raging:
            return None
        caller = next((w for w in self._fleet.workers if w.name == CALLER.get() and w.is_up), None)
        if caller and (blow := next((b for b in self._aimed if call in b.aimed_at), None)):
            self._strike(blow, caller, self._aimed.pop(blow), f" at {call} {subject}")
            return None
        if call not in self._dice:
            self._dice[call] = Random(f"{self._plan.seed} {call}")
        roll = self._dice[call].random()
        for fault in self._plan.faults:
            if isinstance(fault, CallFault) and call in fault.calls:
                roll -= fault.chance
                if roll < 0:
                    self._note(fault, f"{CALLER.get()} at {call} {subject}")
                    return fault.fault
        return None

    async def _victim(self, blow: Blow) -> Process | None:
        """One that is up, so that the blow is felt."""
        fleet = self._fleet
        kinds = {"worker": fleet.workers, "listener": [fleet.listener], "redis": [fleet.redis]}
        await until(lambda: any(p.is_up for p in kinds[blow.target]), self._plan.patience)
        up = [process for process in kinds[blow.target] if process.is_up]
        return Random(f"{self._plan.seed} {self.dealt}").choice(up) if up else None

    def _strike(self, blow: Blow, process: Process, seconds: float, where: str = "") -> None:
        if blow.effect == "pause":
            process.pause(seconds)
        else:
            process.end(signal.SIGTERM if blow.effect == "stop" else signal.SIGKILL, seconds)
        self._note(blow, f"{process.name}{where}, for {seconds:.1f} s")

    def _note(self, fault: AnyFault, befell: str) -> None:
        self.struck.append((time.time(), fault.name, befell))
