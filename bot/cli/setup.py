"""The commands that set Baton up."""

import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.running import run_command

if TYPE_CHECKING:
    from bot.settings import Settings

commands = typer.Typer()


class ChatPlatform(StrEnum):
    SLACK = "slack"
    TEAMS = "teams"


@commands.command()
def manifest(
    platform: ChatPlatform,
    url: Annotated[
        str | None,
        typer.Option(
            help="Slack: Baton's public address; without it, Socket Mode. Teams: your website."
        ),
    ] = None,
) -> None:
    """Print the Slack app's manifest, or write the Teams app's package."""
    from bot.slack.manifest import manifest as slack_manifest
    from bot.teams.manifest import write_package

    async def write_for_teams(settings: "Settings") -> None:
        print(f"Wrote {write_package(settings.teams_client_id, url)}. Upload it in Teams.")

    if url and not url.startswith("https://"):
        raise typer.BadParameter("Give an address that starts with https://", param_hint="--url")
    if platform is ChatPlatform.TEAMS:
        run_command(write_for_teams)
    else:
        print(json.dumps(slack_manifest(url), indent=2))
