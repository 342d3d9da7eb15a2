"""The settings that the demo runs on, made from the user's own."""

from pathlib import Path
from typing import Any

from pydantic import SecretStr
from yarl import URL

from bot.config.settings import Settings
from bot.demo.desk import STAFF_CHANNEL, DemoDesk
from bot.demo.desks import DESKS, shop
from bot.demo.tracker import DemoTracker
from bot.lab.sandbox import SlackSandbox
from bot.platforms.registry import PLATFORMS
from tools.trackers.settings import TrackerSettings


def desk_settings(own: Settings, desk: DemoDesk) -> Settings:
    """Each desk has its own data, and never touches a real Redis, shop or tracker."""
    changed: dict[str, Any] = {
        "baton_data_dir": own.baton_data_dir / (f"demo-{desk.name}" if desk.folder else "demo"),
        "redis_url": SecretStr(""),
        "baton_orders": None if desk.folder else "demo",
        "baton_auto_approve": True,
        "baton_tracker": None,
        "baton_webhook_url": SecretStr(""),
    }
    if desk.folder:
        changed |= {
            "baton_config": desk.folder / "baton.toml",
            "baton_knowledge": str(desk.folder / "help"),
            "baton_knowledge_url": {},
            "baton_knowledge_generator": {},
        }
    return own.model_copy(update=changed)


def running_settings(own: Settings, desk: DemoDesk, api_url: str, redis_url: str) -> Settings:
    """The user's own platforms are switched off, and the stand-ins take their place."""
    prefixes = tuple(f"{platform.name}_" for platform in PLATFORMS)
    replaced = {
        k: field.default for k, field in Settings.model_fields.items() if k.startswith(prefixes)
    }
    if desk.has_tracker:
        given = DemoTracker(str(URL(api_url).origin())).environment
        replaced |= dict(TrackerSettings.model_validate({k.lower(): v for k, v in given.items()}))
    return desk_settings(own, desk).model_copy(
        update={
            **replaced,
            "slack_bot_token": SecretStr(SlackSandbox.bot_token),
            "slack_signing_secret": SecretStr(SlackSandbox.signing_secret),
            "slack_api_url": api_url,
            "baton_support_channels": tuple(channel.id for channel in desk.support),
            "baton_staff_channel": STAFF_CHANNEL,
            "redis_url": SecretStr(redis_url),
        }
    )


def remember(own: Settings, desk: DemoDesk) -> None:
    _memo(own).write_text(desk.name)


def last_opened(own: Settings) -> Settings:
    """For the commands that take --demo."""
    name = _memo(own).read_text() if _memo(own).exists() else ""
    return desk_settings(own, DESKS.get(name, shop.DESK))


def _memo(own: Settings) -> Path:
    return own.baton_data_dir / "demo-desk"
