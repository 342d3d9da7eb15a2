"""The Teams app's package: its manifest and two icons, in a zip."""

import json
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any
from uuid import UUID
from zipfile import ZipFile

from baton.errors import SetupError

PACKAGE = Path("baton-teams.zip")
SCHEMA = "1.25"
ICONS = {"color": "color.png", "outline": "outline.png"}
MAKE_TICKET = {
    "id": "make_ticket",
    "type": "action",
    "title": "Make a ticket",
    "description": "Give this message to the support team",
    "context": ["message"],
    "fetchTask": True,
}


def write_package(client_id: str, site: str | None) -> Path:
    try:
        app = manifest(str(UUID(client_id)), site or "https://example.com")
    except ValueError:
        raise SetupError(
            "TEAMS_CLIENT_ID must be the bot's id, such as 0f8fad5b-d9cb-469f-a165-70867728950e. "
            "Register the bot as docs/start/teams.md says, and set it."
        ) from None
    try:
        with ZipFile(PACKAGE, "w") as package:
            package.writestr("manifest.json", json.dumps(app, indent=2))
            for icon in ICONS.values():
                package.writestr(icon, (files(__package__) / icon).read_bytes())
    except OSError as error:
        raise SetupError(
            f"Cannot write {PACKAGE} ({error.strerror}). Run this in another folder."
        ) from None
    return PACKAGE


def manifest(client_id: str, site: str) -> dict[str, Any]:
    scopes = ["personal", "team"]
    command = {"title": "/ticket-status", "description": "See where your support tickets stand"}
    return {
        "$schema": (
            f"https://developer.microsoft.com/json-schemas/teams/v{SCHEMA}/MicrosoftTeams.schema.json"
        ),
        "manifestVersion": SCHEMA,
        # Teams refuses a version that begins with 0.
        "version": f"1{version('baton-desk')}",
        "id": client_id,
        "developer": {
            "name": "Your support team",
            "websiteUrl": site,
            "privacyUrl": site,
            "termsOfUseUrl": site,
        },
        "name": {"short": "Baton", "full": "Baton support"},
        "description": {
            "short": "Answers, order changes and a person when you need one",
            "full": "Ask about an order, request a refund or a change, or get a person.",
        },
        "icons": ICONS,
        "accentColor": "#0F5C55",
        "bots": [
            {
                "botId": client_id,
                "scopes": scopes,
                "supportsFiles": True,
                "isNotificationOnly": False,
                "commandLists": [{"scopes": scopes, "commands": [command]}],
            }
        ],
        "composeExtensions": [{"botId": client_id, "commands": [MAKE_TICKET]}],
        "supportsChannelFeatures": "tier1",
        "validDomains": [],
        "webApplicationInfo": {"id": client_id, "resource": f"api://botid-{client_id}"},
        "authorization": {
            "permissions": {
                "resourceSpecific": [{"name": "ChannelMessage.Read.Group", "type": "Application"}]
            }
        },
    }
