"""What a run prints: its progress, and then its figures."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from bot.lab.chaos.checks.progress import out_of_reach
from bot.lab.chaos.checks.timers import overtaken
from bot.lab.chaos.checks.voice import crossings
from bot.lab.chaos.evidence import breaches
from bot.lab.chaos.plan import Plan
from bot.lab.chaos.reading import kind_of
from bot.lab.chaos.records import PLATFORMS, Records
from bot.lab.chaos.run import RunProgress, RunResult

BREACHES_SHOWN = 10
LINE_EVERY = 15  # seconds, where there is no terminal to draw a bar in
FOR_A_FAULT = ("handed_over.outage", "handed_over.fault")


async def show_progress(console: Console, plan: Plan, status: RunProgress) -> None:
    """Until cancelled."""
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
    bar = Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_interactive,
    )
    task, phase, said_at = bar.add_task("", total=plan.conversations), "", 0.0
    with bar:
        while True:
            finished, faults = min(status.finished, plan.conversations), len(status.injected)
            bar.update(task, description=f"{status.phase} ({faults:,} faults)", completed=finished)
            if bar.disable and (status.phase != phase or time.monotonic() - said_at > LINE_EVERY):
                phase, said_at = status.phase, time.monotonic()
                console.print(f"{phase}: {finished:,} of {plan.conversations:,}, {faults:,} faults")
            await asyncio.sleep(0.2)


def print_figures(console: Console, plan: Plan, outcome: RunResult) -> None:
    injected = Counter(name for _, name, _ in outcome.injected)
    faults = [(fault.name, injected[fault.name]) for fault in plan.faults_in_play]
    console.print(_table(("Fault", "Injected"), [*faults, ("In all", injected.total())]))
    headings = ("Platform", "Conversations", "Cards", "Staff's presses")
    console.print(_table(headings, _by_platform(plan, outcome.records)))
    promises = [
        (finding.promise.says, finding.checked, f"{len(finding.breaches):,} {finding.promise.name}")
        for finding in outcome.findings
    ]
    console.print(_table(("Promise", "Checked", "Broken"), promises))
    console.print(_table(("Allowed, and counted apart", "Times"), _apart(outcome.records).items()))
    found = list(breaches(outcome))
    for breach in found[:BREACHES_SHOWN]:
        console.print(breach, style="red", soft_wrap=True)
    if found[BREACHES_SHOWN:]:
        console.print(f"… and {len(found) - BREACHES_SHOWN:,} more.")
    broken = ", ".join(f"{count:,} {name}" for name, count in outcome.broken.items())
    console.print(
        f"{f'Broken: {broken}' if broken else 'Every promise held'}. {plan.conversations:,} "
        f"conversations on the {plan.checkpointer} saver, with {plan.connections}, "
        f"in {outcome.seconds:.0f} s, seed {plan.seed}.",
        style="bold red" if broken else "bold green",
        soft_wrap=True,
    )


def _by_platform(plan: Plan, records: Records) -> Iterator[tuple[str, int, int, int]]:
    cases = records.cases[: plan.conversations]
    conversations = Counter(case.platform for case in cases)
    cards = Counter(card.post.platform for case in cases for card in case.cards)
    presses = Counter(
        "api" if action.by_api else action.on.platform
        for case in cases
        for action in case.actions
        if action.on and action.by != case.customer
    )
    for name in plan.in_use:
        yield PLATFORMS[name], conversations[name], cards[name], presses[name]


def _apart(records: Records) -> dict[str, int]:
    to_customers = [post for case in records.cases for post in case.posts]
    cards = [*records.alerts, *(card for case in records.cases for card in case.cards)]
    to_staff = [post for card in cards for post in (card.post, *card.notes)]
    to_staff += [post for case in records.cases for post in (*case.poor_ratings, *case.ephemerals)]
    copies = Counter(
        "file" if post.files else post.platform
        for post in (*to_customers, *to_staff)
        for _ in post.again
    )
    return {
        "Second copies of a Slack post": copies["slack"],
        "Second copies of a Teams post whose answer was lost": copies["teams"],
        "Second copies of a file": copies["file"],
        "Teams questions that keep their buttons for that reason": sum(
            len(out_of_reach(case)) for case in records.cases
        ),
        "Replies already on their way when staff stepped in": crossings(records),
        "Handovers because of a fault": sum(kind_of(p.text) in FOR_A_FAULT for p in to_customers),
        "Warnings left out because their time was up": overtaken(records),
        "Stories that a timer cut short": sum(case.cut_short for case in records.cases),
    }


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | int]]) -> Table:
    table, rows = Table(box=box.SIMPLE_HEAD), list(rows)
    for position, heading in enumerate(headings):
        is_count = all(isinstance(row[position], int) for row in rows)
        table.add_column(heading, justify="right" if is_count else "left")
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else cell for cell in row))
    return table
