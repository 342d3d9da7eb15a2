"""The command line. Each command imports what it needs, so that --help is quick."""

import gc
import os

import typer

from bot.cli import answers, operating, records, serving, setup, trials

app = typer.Typer(
    help="Baton: a self-hosted support bot for Slack and Microsoft Teams.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, tokens among them
)
for subject in (serving, setup, answers, operating, records, trials):
    app.add_typer(subject.commands)


@app.callback()
def _before_any_command() -> None:
    # Or a child started with `python -m` would import a tools.py in the user's folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    gc.set_threshold(100_000)  # or much of importing, and of reading tickets, goes on collections
