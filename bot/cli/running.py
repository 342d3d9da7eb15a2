"""What the commands share: options, and the way from settings to an exit code."""

import asyncio
import gc
import logging
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from bot.config.settings import Settings

SOURCES = "Help articles: files, folders, zip archives and addresses, separated by commas."
Knowledge = Annotated[
    str | None, typer.Option(metavar="SOURCES", help=f"{SOURCES} Default: BATON_KNOWLEDGE.")
]
InDemo = Annotated[bool, typer.Option("--demo", help="Use the data of the last demo that you ran.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print it as JSON.")]
Days = Annotated[int | None, typer.Option(min=1, max=400, help="How many days to cover.")]
Since = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="The first day.")
]
Until = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="The last day.")
]


def run_command(
    command: Callable[["Settings"], Coroutine[None, None, None]],
    in_demo: bool = False,
    *,
    platforms: bool = True,
) -> None:
    from bot.app.logs import set_up_logs
    from bot.config.settings import Settings

    set_up_logs(logging.WARNING, platforms=platforms)
    with exit_on_setup_error():
        settings = Settings.load()
        if in_demo:
            from bot.demo.settings import last_opened

            settings = last_opened(settings)
        gc.freeze()  # or each full collection, and the exit, would walk all that was imported
        asyncio.run(command(settings))


@contextmanager
def exit_on_setup_error(code: int = 1) -> Iterator[None]:
    from baton.errors import SetupError

    try:
        yield
    except* SetupError as errors:
        typer.echo(errors.exceptions[0], err=True)
        raise SystemExit(code) from None
