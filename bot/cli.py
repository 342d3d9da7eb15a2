"""The command line. Each command imports what it needs, so that --help is quick."""

import asyncio
import json
import logging
import random
from collections.abc import Callable, Coroutine
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from baton.errors import SetupError

if TYPE_CHECKING:
    from bot.settings import Settings

app = typer.Typer(
    help="Baton: a self-hosted support bot for Slack and Microsoft Teams.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, tokens among them
)
InDemo = Annotated[bool, typer.Option("--demo", help="Use the demo's data.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print it as JSON.")]
Days = Annotated[int | None, typer.Option(min=1, max=400, help="How many days.")]
Since = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="The first day.")
]
Until = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="The last day.")
]
exports = typer.Typer(help="Print records as JSON Lines.", no_args_is_help=True)
app.add_typer(exports, name="export")


class ChatPlatform(StrEnum):
    SLACK = "slack"
    TEAMS = "teams"


class Checkpointer(StrEnum):
    CORE = "core"
    SEARCH = "search"


@app.command()
def demo(
    fresh: Annotated[bool, typer.Option("--fresh", help="Forget the last demo first.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page, when run in a terminal.")] = True,
) -> None:
    """Try Baton in a browser, with a sample shop and no accounts."""
    from bot.demo.run import run_demo

    run_command(
        lambda settings: run_demo(_policy_checked(settings), fresh=fresh, browser=browser),
        in_demo=True,
    )


@app.command()
def run() -> None:
    """Run the listener and a worker in one process."""
    from bot.process import serve

    run_command(lambda settings: serve("run", _policy_checked(settings), settings.port))


@app.command()
def web() -> None:
    """Run a listener, which stores what Slack, Teams and the API bring."""
    from bot.process import serve

    run_command(lambda settings: serve("web", settings, settings.port))


@app.command()
def worker(
    port: Annotated[int | None, typer.Option(help="Serve /healthz and /metrics here.")] = None,
) -> None:
    """Run a worker, which answers what the listeners store."""
    from bot.process import serve

    run_command(lambda settings: serve("worker", _policy_checked(settings), port))


@app.command()
def manifest(
    platform: ChatPlatform,
    url: Annotated[
        str | None,
        typer.Option(
            help="Slack: Baton's public address; without it, Socket Mode. Teams: your website."
        ),
    ] = None,
) -> None:
    """Print the Slack app's manifest, or write the Teams app's package."""
    from bot.slack.manifest import manifest as slack_manifest
    from bot.teams.manifest import write_package

    async def write_for_teams(settings: "Settings") -> None:
        print(f"Wrote {write_package(settings.teams_client_id, url)}. Upload it in Teams.")

    if url and not url.startswith("https://"):
        raise typer.BadParameter("Give an address that starts with https://", param_hint="--url")
    if platform is ChatPlatform.TEAMS:
        run_command(write_for_teams)
    else:
        print(json.dumps(slack_manifest(url), indent=2))


@app.command()
def ticket(
    ticket_id: Annotated[str, typer.Argument(metavar="ID", help="Such as T-1042.")],
    as_json: AsJson = False,
    in_demo: InDemo = False,
) -> None:
    """Print a ticket's timeline: what was said, decided and paid."""
    from bot.records import print_ticket

    run_command(
        lambda settings: print_ticket(settings, ticket_id, as_json=as_json), in_demo=in_demo
    )


@app.command()
def report(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Write it here, not to the terminal.")
    ] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print it as CSV.")] = False,
    as_html: Annotated[bool, typer.Option("--html", help="Print one page with charts.")] = False,
    days: Days = None,
    since: Since = None,
    until: Until = None,
    in_demo: InDemo = False,
) -> None:
    """Print the desk's figures, by default for the last 30 days."""
    from bot.office.dates import Dates
    from bot.office.report import print_report

    forms = [form for form, on in {"json": as_json, "csv": as_csv, "html": as_html}.items() if on]
    if len(forms) > 1:
        raise typer.BadParameter("Choose one of --json, --csv and --html.")
    dates, form = Dates(days, since, until), next(iter(forms), None)
    run_command(
        lambda settings: print_report(settings, dates, form, file), in_demo=in_demo, quiet=True
    )


@app.command()
def backtest(
    proposed: Annotated[
        Path, typer.Argument(metavar="PROPOSED.toml", help="A baton.toml with the new policy.")
    ],
    as_json: AsJson = False,
    days: Days = None,
    since: Since = None,
    until: Until = None,
    in_demo: InDemo = False,
) -> None:
    """Try a policy on past requests, by default the last 90 days'. It changes nothing."""
    from bot.office.backtest import print_backtest
    from bot.office.dates import Dates

    dates = Dates(days, since, until)
    run_command(
        lambda settings: print_backtest(settings, proposed, dates, as_json=as_json),
        in_demo=in_demo,
        quiet=True,
    )


@app.command()
def forget(
    who: Annotated[
        str, typer.Argument(metavar="CUSTOMER", help="An e-mail address, or a Slack member id.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    in_demo: InDemo = False,
) -> None:
    """Erase a customer for good. The audit of money stays, without their details."""
    from bot.office.forget.command import forget_customer

    run_command(
        lambda settings: forget_customer(settings, who, ask=not yes), in_demo=in_demo, quiet=True
    )


@exports.command()
def audit(
    transcripts: Annotated[
        bool, typer.Option("--transcripts", help="Include what people and the bot wrote.")
    ] = False,
    days: Days = None,
    since: Since = None,
    until: Until = None,
    in_demo: InDemo = False,
) -> None:
    """Every stored step of every ticket: who decided what, and what was paid."""
    from bot.office.dates import Dates
    from bot.office.export import print_audit

    dates = Dates(days, since, until)
    run_command(
        lambda settings: print_audit(settings, dates, transcripts=transcripts),
        in_demo=in_demo,
        quiet=True,
    )


@exports.command()
def corrections(in_demo: InDemo = False) -> None:
    """The intents that staff corrected, as cases for `baton eval`."""
    from bot.office.export import print_corrections

    run_command(print_corrections, in_demo=in_demo, quiet=True)


@app.command(name="eval")
def evaluate(
    cases: Annotated[Path, typer.Argument(metavar="CASES.jsonl", help="One case a line.")],
    knowledge: Annotated[
        Path | None, typer.Option(help="A file or folder of articles. Default: BATON_KNOWLEDGE.")
    ] = None,
    predictions: Annotated[
        Path | None, typer.Option(metavar="OUT.jsonl", help="Write each case's prediction here.")
    ] = None,
) -> None:
    """Score understanding and answers on your own cases. Needs no Slack and no Redis."""
    from bot.evaluation import evaluate

    run_command(lambda settings: evaluate(settings, cases, knowledge, predictions), quiet=True)


@app.command()
def pause(in_demo: InDemo = False) -> None:
    """Send every write to staff for approval, on all workers, from now on."""
    from bot.records import set_paused

    run_command(lambda settings: set_paused(settings, True), in_demo=in_demo)
    print("Automatic writes are paused. `baton resume` allows them again.")


@app.command()
def resume(in_demo: InDemo = False) -> None:
    """Let the policy act without staff again."""
    from bot.records import set_paused

    run_command(lambda settings: set_paused(settings, False), in_demo=in_demo)
    print("Automatic writes are allowed again. What already waits for staff stays with them.")


@app.command()
def chaos(
    conversations: Annotated[int, typer.Option(min=1, help="How many to play.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Play an earlier run's scripts again.")] = None,
    workers: Annotated[int, typer.Option(min=1, help="How many worker processes.")] = 3,
    at_once: Annotated[int, typer.Option(min=1, help="Conversations at one time.")] = 50,
    checkpointer: Annotated[Checkpointer, typer.Option(help="Which saver.")] = Checkpointer.CORE,
    redis_module: Annotated[
        list[Path] | None,
        typer.Option(exists=True, dir_okay=False, help="Load this into Redis. Repeatable."),
    ] = None,
    platform: Annotated[
        list[str] | None, typer.Option(help="Play only on slack, teams or api. Repeatable.")
    ] = None,
    story: Annotated[list[str] | None, typer.Option(help="Play only this. Repeatable.")] = None,
    fault: Annotated[list[str] | None, typer.Option(help="Inject only this. Repeatable.")] = None,
    patience: Annotated[int, typer.Option(min=1, help="Seconds before a wait is stuck.")] = 120,
    keep: Annotated[bool, typer.Option("--keep", help="Keep the logs of a clean run too.")] = False,
) -> None:
    """Kill, pause and mislead a Baton of its own, and check that every promise holds."""
    from bot.chaos.command import run_chaos
    from bot.chaos.faults import FAULTS
    from bot.chaos.plan import Plan, chosen, installed
    from bot.chaos.records import PLATFORMS
    from bot.chaos.stories import STORIES

    # Not through `run_command`, which reads the user's own settings.
    try:
        plan = Plan(
            conversations=conversations,
            seed=random.randrange(1_000_000) if seed is None else seed,
            workers=workers,
            at_once=at_once,
            patience=patience,
            checkpointer=checkpointer.value,
            redis_modules=redis_module or (),
            platforms=chosen("platform", platform or installed(), {p: p for p in PLATFORMS}),
            stories=chosen("story", story or (), STORIES),
            faults=chosen("fault", fault or (), {known.name: known for known in FAULTS}),
        )
        raise SystemExit(run_chaos(plan, keep=keep))
    except* SetupError as errors:
        typer.echo(errors.exceptions[0], err=True)
        raise SystemExit(2) from None


def _policy_checked(settings: "Settings") -> "Settings":
    """Here and not in `serve`, so that the demo's worker does not say it all again."""
    from bot.settings import Config

    for warning in Config.load(settings.baton_config).policy.warnings:
        logging.getLogger(__name__).warning(warning)
    return settings


def run_command(
    command: Callable[["Settings"], Coroutine[None, None, None]],
    *,
    in_demo: bool = False,
    quiet: bool = False,
) -> None:
    from bot.logs import set_up_logs
    from bot.settings import Settings

    set_up_logs(logging.WARNING if quiet else logging.INFO)
    try:
        settings = Settings.load()
        asyncio.run(command(settings.for_demo() if in_demo else settings))
    except* SetupError as errors:
        typer.echo(errors.exceptions[0], err=True)
        raise SystemExit(1) from None
