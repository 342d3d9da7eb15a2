"""The channels that a platform's check looks at."""

from bot.config import Config
from bot.runtime.adapter import Channels
from bot.settings import Settings
from bot.setup_checks import platform_of


def channels_on(platform: str, settings: Settings, config: Config) -> Channels:
    staff = dict.fromkeys(filter(None, [settings.baton_staff_channel, *config.staff_channels]))
    return Channels(
        staff=tuple(c for c in staff if platform_of(c) == platform),
        support=tuple(c for c in settings.baton_support_channels if platform_of(c) == platform),
        main=settings.baton_staff_channel,
    )


def with_settings(channels: Channels) -> list[tuple[str, str]]:
    """Each channel after the setting that names it, the customers' first."""
    return [("BATON_SUPPORT_CHANNELS", channel) for channel in channels.support] + [
        ("BATON_STAFF_CHANNEL" if channel == channels.main else "routes", channel)
        for channel in channels.staff
    ]
