"""The processes of both versions. They share one Redis, one folder and one baton.toml."""

import asyncio
import json
import signal
from itertools import count
from math import inf
from pathlib import Path
from textwrap import dedent

from baton.errors import SetupError
from benchmarks.upgrade.release import Version
from bot.lab.chaos.environment import Environment
from bot.lab.chaos.fleet import (
    READY,
    Fleet,
    deadlines_table,
    redis_process,
    route_tables,
    variables,
)
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.processes import Process
from bot.lab.chaos.timing import LOOK_EVERY, until

STOPS_WITHIN = 60  # seconds, as docs/guides/deployment.md allows
TO_THE_STAND_INS = ("SLACK_API_URL", "TEAMS_LOGIN_URL", "TEAMS_OPENID_URL")


class Deployment:
    def __init__(self, plan: Plan, env: Environment, folder: Path) -> None:
        self._plan, self._env, self._folder = plan, env, folder
        self._ready_lines: dict[str, str | None] = {}
        self.redis = redis_process(plan, folder)
        self.processes = [self.redis]
        (folder / "baton.toml").write_text(_baton_toml(plan, env))

    def fleet(self, version: Version) -> Fleet:
        """Not yet started."""
        workers = [self._process(version, "worker", n + 1) for n in range(self._plan.workers)]
        return Fleet(self.redis, self._process(version, "web", 1), workers)

    async def start(self, *processes: Process) -> None:
        async with asyncio.TaskGroup() as starting:
            for process in processes:
                starting.create_task(process.start())

    async def stop(self, *processes: Process) -> None:
        """For good. One that is killed already is only waited for."""
        for process in processes:
            process.end(signal.SIGTERM, down_for=inf)
        await until(lambda: not any(map(self._is_alive, processes)), STOPS_WITHIN)
        for process in filter(self._is_alive, processes):
            process.crashes.append(f"{process.name} did not end within {STOPS_WITHIN} s of SIGTERM")
            await process.close()

    async def aclose(self) -> None:
        for process in reversed(self.processes):
            await process.close()

    async def balance(self) -> None:
        """Until cancelled, give requests to each listener that is up, in turn."""
        for turn in count():
            up = [p for p in self.processes if "web" in p.name and p.is_up]
            line = self._ready_lines[up[turn % len(up)].name] if up else None
            self._env.listening_at(line and f"http://127.0.0.1:{json.loads(line)['port']}")
            await asyncio.sleep(LOOK_EVERY)

    async def doctor(self, version: Version) -> None:
        log = self._folder / "doctor.log"
        with log.open("wb") as output:
            child = await asyncio.create_subprocess_exec(
                *(version.python, "-m", "bot", "doctor"),
                env=self._variables(version, "doctor"),
                cwd=self._folder,
                stdout=output,
                stderr=output,
            )
        try:
            if await child.wait():
                raise SetupError(f"`baton doctor` advises against the upgrade:\n{log.read_text()}")
        finally:
            if child.returncode is None:
                child.kill()
                await child.wait()

    def _is_alive(self, process: Process) -> bool:
        return self._ready_lines.get(process.name) is not None

    def _process(self, version: Version, role: str, number: int) -> Process:
        name = f"{version.name}-{role}-{number}"
        process = Process(
            name,
            [str(version.python), "-m", "bot", role],
            self._variables(version, name),
            self._folder,
            READY,
            lambda line: self._ready_lines.update({name: line}),
        )
        self.processes.append(process)
        return process

    def _variables(self, version: Version, name: str) -> dict[str, str]:
        """With no tracker and no webhooks, which the first release lacks."""
        given = variables(name, self._plan, self._env, self._folder)
        unused = (*self._env.tracker.environment, "GITHUB_API_URL", "BATON_WEBHOOK_")
        kept = {key: value for key, value in given.items() if not key.startswith(unused)}
        # A release refuses a setting that it does not know, so newer ones come with the upgrade.
        for key in (k for k in self._env.settings(name) if k in kept and not version.reads(k)):
            del kept[key]
            if key in TO_THE_STAND_INS:
                raise SetupError(
                    f"That release does not read {key}, so it would call the real service and not "
                    "the stand-in. Name a later one."
                )
        return kept | {"PYTHONPATH": str(version.source)}


def _baton_toml(plan: Plan, env: Environment) -> str:
    """Only what the first release knows. The lease is the default one."""
    timers = plan.timers
    tables = f"""\
        [shop]
        timeout_seconds = 5
        settle_seconds = 15

        [policy]
        daily_cap = {{ USD = {plan.daily_cap} }}

        [desk]
        confirmation_hours = {timers.confirmation / 3600}
        nudge_hours = {timers.nudge / 3600}
        close_hours = {timers.close / 3600}
    """
    return dedent(tables) + deadlines_table(timers) + route_tables(env)
