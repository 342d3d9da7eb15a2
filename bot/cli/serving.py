"""The commands that run Baton."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.running import run_command

if TYPE_CHECKING:
    from bot.settings import Settings

commands = typer.Typer()


@commands.command()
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


@commands.command()
def run() -> None:
    """Run the listener and a worker in one process."""
    from bot.process import serve

    run_command(lambda settings: serve("run", _policy_checked(settings), settings.port))


@commands.command()
def web() -> None:
    """Run a listener, which stores what Slack, Teams and the API bring."""
    from bot.process import serve

    run_command(lambda settings: serve("web", settings, settings.port))


@commands.command()
def worker(
    port: Annotated[int | None, typer.Option(help="Serve /healthz and /metrics here.")] = None,
) -> None:
    """Run a worker, which answers what the listeners store."""
    from bot.process import serve

    run_command(lambda settings: serve("worker", _policy_checked(settings), port))


def _policy_checked(settings: "Settings") -> "Settings":
    """Here and not in `serve`, so that the demo's worker does not say it all again."""
    from bot.config import Config

    for warning in Config.load(settings.baton_config).policy.warnings:
        logging.getLogger(__name__).warning(warning)
    return settings
