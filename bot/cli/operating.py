"""An operator's commands."""

from typing import TYPE_CHECKING

import typer

from bot.cli.running import InDemo, run_command

if TYPE_CHECKING:
    pass

commands = typer.Typer()


@commands.command()
def pause(in_demo: InDemo = False) -> None:
    """Send every write to staff for approval, on all workers, from now on."""
    from bot.records import set_paused

    run_command(lambda settings: set_paused(settings, True), in_demo=in_demo)
    print("Automatic writes are paused. `baton resume` allows them again.")


@commands.command()
def resume(in_demo: InDemo = False) -> None:
    """Let the policy act without staff again."""
    from bot.records import set_paused

    run_command(lambda settings: set_paused(settings, False), in_demo=in_demo)
    print("Automatic writes are allowed again. What already waits for staff stays with them.")
