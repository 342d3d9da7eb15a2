"""The commands that try a question, and look after saved answers."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.running import AsJson, InDemo, Knowledge, run_command

if TYPE_CHECKING:
    from bot.config.settings import Settings

commands = typer.Typer()
saved = typer.Typer(help="The answers that staff have saved.", no_args_is_help=True)
commands.add_typer(saved, name="answers")


@commands.command()
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="As a customer writes it.")],
    knowledge: Knowledge = None,
    as_json: AsJson = False,
    in_demo: InDemo = False,
) -> None:
    """Show the answer that a customer would get, the runners-up, and why. Nothing is sent."""
    from bot.admin.ask import print_explanation

    async def run(settings: "Settings") -> None:
        await print_explanation(settings.with_knowledge(knowledge), question, as_json=as_json)

    run_command(run, in_demo)


@saved.command(name="list")
def list_answers(as_json: AsJson = False, in_demo: InDemo = False) -> None:
    """List the saved answers, newest first."""
    from bot.admin.saved_answers import print_answers

    run_command(lambda settings: print_answers(settings, as_json=as_json), in_demo)


@saved.command()
def retire(
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Such as A-1042.")],
    in_demo: InDemo = False,
) -> None:
    """Delete saved answers for good. Baton stops giving them at once."""
    from bot.admin.saved_answers import retire_answers

    run_command(lambda settings: retire_answers(settings, ids), in_demo)


@saved.command()
def export(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Write it here, not to the terminal.")
    ] = None,
    in_demo: InDemo = False,
) -> None:
    """Print all saved answers as Markdown, which Baton can read as a help article."""
    from bot.admin.saved_answers import export_answers

    run_command(lambda settings: export_answers(settings, file), in_demo)
