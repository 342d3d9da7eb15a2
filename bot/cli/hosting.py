"""The commands that prepare a host."""

from pathlib import Path
from typing import Annotated

import typer

from baton.errors import SetupError

commands = typer.Typer()


@commands.command()
def fetch_model(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to put it.")],
) -> None:
    """Save the local model in a folder, for a host with no internet."""
    from tools.embeddings import save_model

    # Not through `run_command`: the machine that fetches needs no settings.
    try:
        save_model(folder)
    except SetupError as error:
        typer.echo(error, err=True)
        raise SystemExit(1) from None
    print(f"The model is in {folder}. Set BATON_MODEL_DIR to that folder, or to a copy of it.")
