"""The commands that set Baton up."""

import asyncio
import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.running import SOURCES, AsJson, exit_on_setup_error, run_command

if TYPE_CHECKING:
    from bot.config.settings import Settings

commands = typer.Typer()


def _https(url: str | None) -> str | None:
    if url and not url.startswith("https://"):
        raise typer.BadParameter("Give an address that starts with https://")
    return url and url.rstrip("/")


@commands.command()
def init(
    platform: Annotated[
        list[str] | None, typer.Option(help="slack (the default), teams or api. Repeatable.")
    ] = None,
    orders: Annotated[
        str | None, typer.Option(help="shopify, stripe, demo, or your order API's address.")
    ] = None,
    knowledge: Annotated[str | None, typer.Option(metavar="SOURCES", help=SOURCES)] = None,
    zone: Annotated[str | None, typer.Option(help="Your team's time zone. Default: UTC.")] = None,
    url: Annotated[
        str | None,
        typer.Option(
            callback=_https, help="Baton's public address. Without it, Slack uses Socket Mode."
        ),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Use the defaults without asking.")] = False,
) -> None:
    """Write a first .env and baton.toml here. It never overwrites either."""
    from bot.admin.setup.questions import gather
    from bot.admin.setup.starter import write_starter

    flags = {"orders": orders, "knowledge": knowledge, "zone": zone}
    flags["platform"] = ",".join(platform) if platform else None
    at_a_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    with exit_on_setup_error():
        write_starter(gather(flags, url, ask=at_a_terminal and not yes))


@commands.command()
def doctor(
    order: Annotated[
        str | None, typer.Option(metavar="ID", help="Also read this order, and check it.")
    ] = None,
) -> None:
    """Check your settings and connections, and say how to fix each fault. It changes nothing."""
    from bot.admin.setup.doctor import examine
    from bot.app.logs import set_up_logs

    set_up_logs(logging.CRITICAL)
    with exit_on_setup_error():
        if not asyncio.run(examine(order)):
            raise SystemExit(1)


@commands.command()
def knowledge(
    sources: Annotated[
        str | None, typer.Argument(metavar="[SOURCES]", help=f"{SOURCES} Default: BATON_KNOWLEDGE.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the help articles that are read, and what is skipped and why."""
    from bot.admin.knowledge import list_knowledge

    async def run(settings: "Settings") -> None:
        if not await list_knowledge(settings.with_knowledge(sources), as_json=as_json):
            raise typer.Exit(1)

    run_command(run)


@commands.command()
def manifest(
    platform: Annotated[str, typer.Argument(metavar="PLATFORM", help="slack or teams.")],
    url: Annotated[
        str | None,
        typer.Option(
            callback=_https,
            help="Slack: Baton's public address; without it, Socket Mode. Teams: your website.",
        ),
    ] = None,
) -> None:
    """Print the Slack app's manifest, or write the Teams app's package."""
    from bot.platforms.registry import PLATFORMS

    with exit_on_setup_error():
        printed = next((each.manifest(url) for each in PLATFORMS if each.name == platform), None)
    if printed is None:
        raise typer.BadParameter(f"There is no manifest for {platform}. Give slack or teams.")
    print(printed)


@commands.command()
def fetch_model(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to put it.")],
) -> None:
    """Save the local model in a folder, for a host with no internet."""
    from tools.language.minilm import save_model

    # Not through `run_command`: the machine that fetches needs no settings.
    with exit_on_setup_error():
        save_model(folder)
    print(f"The model is in {folder}. Set BATON_MODEL_DIR to that folder, or to a copy of it.")
