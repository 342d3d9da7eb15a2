"""An operator's commands."""

from typing import Annotated, Literal

import typer

from bot.cli.running import AsJson, InDemo, run_command

commands = typer.Typer()
By = Annotated[str, typer.Option(metavar="NAME", help="Your name, for the audit trail.")]


@commands.command()
def stuck(as_json: AsJson = False, in_demo: InDemo = False) -> None:
    """List what needs an operator: events set aside, unknown outcomes and unsent webhooks."""
    from bot.admin.stuck import print_stuck

    run_command(lambda settings: print_stuck(settings, as_json=as_json), in_demo)


@commands.command()
def retry(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="From `baton stuck`.")],
    by: By,
    in_demo: InDemo = False,
) -> None:
    """Try again an event that was set aside because it kept failing."""
    from bot.admin import operator_commands

    run_command(lambda settings: operator_commands.retry(settings, ids, by), in_demo)


@commands.command()
def settle(
    id: Annotated[str, typer.Argument(metavar="ID", help="From `baton stuck`, or its ticket.")],
    outcome: Annotated[
        Literal["done", "failed"],
        typer.Argument(metavar="done|failed", help="What you found in the back end."),
    ],
    by: By,
    in_demo: InDemo = False,
) -> None:
    """Record whether a payment or change went through. The customer may see your name."""
    from bot.admin import operator_commands

    run_command(lambda settings: operator_commands.settle(settings, id, outcome, by), in_demo)


@commands.command()
def pause(in_demo: InDemo = False) -> None:
    """Make staff approve every refund or other change, until you run `baton resume`."""
    from bot.admin.pause import set_paused

    run_command(lambda settings: set_paused(settings, True), in_demo)
    print("Automatic changes are paused. `baton resume` allows them again.")


@commands.command()
def resume(in_demo: InDemo = False) -> None:
    """Let the policy act without staff again."""
    from bot.admin.pause import set_paused

    run_command(lambda settings: set_paused(settings, False), in_demo)
    print("Automatic changes are allowed again. What already waits for staff stays with them.")
