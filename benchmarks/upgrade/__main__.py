"""Upgrades an earlier release to this checkout, under load, and checks every promise.

    python -m benchmarks.upgrade [--release 0b248d5] [--conversations 32]

It exits with 1 if a promise broke or a kind of waiting work never crossed the upgrade, and with 2
if it could not run. docs/contributing/chaos.md has the method.
"""

import argparse
import asyncio
import logging
import random
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Column, Table

from baton.errors import SetupError
from benchmarks.upgrade.parts import FEWEST
from benchmarks.upgrade.release import export
from benchmarks.upgrade.run import Choices, Outcome, run
from benchmarks.upgrade.waiting import STORED
from bot.app.logs import set_up_logs
from bot.lab.chaos.evidence import write_evidence
from bot.lab.chaos.fleet import fetch_model
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.report import print_figures
from bot.lab.chaos.timing import Timers

LAST_RELEASE = "0b248d5"
console = Console(highlight=False, markup=False)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.upgrade", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("--release", default=LAST_RELEASE, help="the commit to upgrade from")
    add("--conversations", type=int, default=2 * FEWEST, help=f"at least {FEWEST}")
    add("--seed", type=int, default=random.randrange(10**6), help="fixes the scripts")
    add("--with-a-gap", action="store_true", help="stop the old listener before any new one starts")
    add("--wipe", choices=STORED, help="delete these at the switch, to see the run fail")
    add("--keep", action="store_true", help="keep the logs of a clean run too")
    given = parser.parse_args()
    if given.conversations < FEWEST:
        parser.error(f"every kind of waiting work needs --conversations {FEWEST} or more")
    return given


def plan_for(conversations: int, seed: int) -> Plan:
    """Timers must outlast the filling and the switch, which take longer in a larger run."""
    length = 70 + conversations * 0.6
    timers = Timers(deadline=length, quiet_owner=length, nudge=length, confirmation=1.5 * length)
    return Plan(conversations, seed, workers=2, faults=(), patience=2 * length, timers=timers)


async def upgrade(plan: Plan, given: argparse.Namespace, folder: Path) -> Outcome:
    began, task = time.monotonic(), asyncio.current_task()
    assert task is not None
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)

    def say(step: str) -> None:
        console.print(f"{time.monotonic() - began:4.0f} s  {step}")

    with tempfile.TemporaryDirectory(prefix="baton-release-") as place:
        say(f"Installing {given.release}")
        release = export(given.release, Path(place))
        return await run(plan, release, Choices(given.with_a_gap, given.wipe), folder, say)


def report(plan: Plan, outcome: Outcome) -> bool:
    """Say whether the run passed."""
    table = Table("Crossed the upgrade", Column("Count", justify="right"), box=box.SIMPLE_HEAD)
    for kind, count in outcome.crossed.items():
        table.add_row(kind, f"{count:,}")
    console.print(table)
    print_figures(console, plan, outcome.result)
    if untried := [kind for kind, count in outcome.crossed.items() if not count]:
        console.print(f"Failed, as none of these crossed: {'; '.join(untried)}.", style="bold red")
    return not (untried or outcome.result.broken)


def main() -> int:
    given = arguments()
    plan, status = plan_for(given.conversations, given.seed), 0
    set_up_logs(logging.CRITICAL)  # the stand-ins' connections are cut on purpose
    folder = Path(tempfile.mkdtemp(prefix="baton-upgrade-"))
    try:
        fetch_model()
        outcome = asyncio.run(upgrade(plan, given, folder))
        write_evidence(outcome.result, folder)
        status = 0 if report(plan, outcome) else 1
    except* SetupError as errors:
        console.print(first(errors), soft_wrap=True)
        status = 2
    except* (KeyboardInterrupt, asyncio.CancelledError):
        console.print("Stopped before the end, so nothing was checked.")
        status = 130
    if (status or given.keep) and any(folder.iterdir()):
        console.print(f"The logs are in {folder}", soft_wrap=True)
    else:
        shutil.rmtree(folder)
    return status


def first(error: BaseException) -> str:
    return first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else str(error)


if __name__ == "__main__":
    sys.exit(main())
