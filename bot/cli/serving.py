"""The commands that run Baton."""

import logging
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.app.starting import Ready, serve_until_stopped

if TYPE_CHECKING:
    from bot.config.settings import Role, Settings

commands = typer.Typer()


@commands.command()
def demo(
    desk: Annotated[
        Literal["shop", "software", "internal"], typer.Option(help="The desk to begin with.")
    ] = "shop",
    fresh: Annotated[bool, typer.Option("--fresh", help="Forget the last demo first.")] = False,
    browser: Annotated[bool, typer.Option(help="Open the page, when run in a terminal.")] = True,
) -> None:
    """Try Baton in a browser, as a shop, a software company or an internal desk."""

    async def command(settings: "Settings", on_ready: Ready) -> None:
        from bot.demo.run import run_demo

        _warn_of_policy(settings)
        await run_demo(settings, desk, on_ready, fresh=fresh, browser=browser)

    serve_until_stopped(command)


@commands.command()
def run() -> None:
    """Run the listener and a worker in one process."""
    _serve("run")


@commands.command()
def web() -> None:
    """Run a listener, which receives and stores messages from Slack, Teams and the API."""
    _serve("web")


@commands.command()
def worker(
    port: Annotated[int | None, typer.Option(help="Serve /healthz and /metrics here.")] = None,
) -> None:
    """Run a worker, which answers what the listeners store."""
    _serve("worker", port)


def _serve(role: "Role", workers_port: int | None = None) -> None:
    async def command(settings: "Settings", on_ready: Ready) -> None:
        from bot.app.process import serve

        if role != "web":
            _warn_of_policy(settings)
        await serve(role, settings, workers_port if role == "worker" else settings.port, on_ready)

    serve_until_stopped(command)


def _warn_of_policy(settings: "Settings") -> None:
    """Here and not in `serve`, so that the demo's worker does not say it all again."""
    from bot.config.baton_toml import Config

    for warning in Config.load(settings.baton_config).policy.warnings:
        logging.getLogger(__name__).warning(warning)
