"""The commands that read the records, and the one that erases."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.running import AsJson, Days, InDemo, Since, Until, run_command

commands = typer.Typer()
exports = typer.Typer(help="Print records as JSON Lines.", no_args_is_help=True)
commands.add_typer(exports, name="export")


@commands.command()
def ticket(
    ticket_id: Annotated[str, typer.Argument(metavar="ID", help="Such as T-1042.")],
    as_json: AsJson = False,
    in_demo: InDemo = False,
) -> None:
    """Print a ticket's timeline: what was said, decided and paid."""
    from bot.admin.records import print_ticket

    run_command(lambda settings: print_ticket(settings, ticket_id, as_json=as_json), in_demo)


@commands.command()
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
    from bot.admin.dates import Dates
    from bot.admin.report import print_report

    forms = [form for form, on in {"json": as_json, "csv": as_csv, "html": as_html}.items() if on]
    if len(forms) > 1:
        raise typer.BadParameter("Choose one of --json, --csv and --html.")
    dates, form = Dates(days, since, until), next(iter(forms), None)
    run_command(
        lambda settings: print_report(settings, dates, form, file), in_demo, platforms=False
    )


@commands.command()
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
    from bot.admin.backtest import print_backtest
    from bot.admin.dates import Dates

    dates = Dates(days, since, until)
    run_command(
        lambda settings: print_backtest(settings, proposed, dates, as_json=as_json), in_demo
    )


@commands.command()
def forget(
    who: Annotated[
        str,
        typer.Argument(
            metavar="CUSTOMER", help="An e-mail address, or their id in Slack or Teams."
        ),
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    in_demo: InDemo = False,
) -> None:
    """Erase a customer for good. The audit of money stays, without their details."""
    from bot.admin.forget.command import forget_customer

    run_command(lambda settings: forget_customer(settings, who, ask=not yes), in_demo)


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
    """Print every stored step of every ticket: who decided what, and what was paid."""
    from bot.admin.dates import Dates
    from bot.admin.export import print_audit

    dates = Dates(days, since, until)
    run_command(
        lambda settings: print_audit(settings, dates, transcripts=transcripts),
        in_demo,
        platforms=False,
    )


@exports.command()
def corrections(in_demo: InDemo = False) -> None:
    """Print the messages that staff marked as misread, as cases for `baton eval`."""
    from bot.admin.export import print_corrections

    run_command(print_corrections, in_demo)
