"""The staff channels: who is in them, and whether they are still closed to everyone else."""

from functools import partial

import structlog
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import Refused, SetupError, Unavailable
from bot.config.channels import Channels
from bot.platforms.slack.api import Json, pages, read
from bot.runtime.outbox.platform import Unreachable

log = structlog.get_logger()
INVITE = (
    "Use the id from the foot of the channel's details, and invite the app to the channel with "
    "/invite @Baton."
)


async def members_of(client: AsyncWebClient, channel: str) -> set[str]:
    ask = partial(client.conversations_members, channel=channel, limit=1000)
    listed = pages(lambda cursor: read(ask(cursor=cursor)), "members")
    return {member async for page in listed for member in page}


def exposures(about: Json) -> list[str]:
    """Why a channel is unsafe for staff. Each reason follows the channel's name."""
    reasons = []
    if about.get("is_ext_shared") or about.get("is_pending_ext_shared"):
        reasons.append(
            "is shared with another organisation, which can read every card. Give staff a private "
            "channel of their own."
        )
    if not about.get("is_private"):
        reasons.append(
            "is public, so anyone in the workspace can read its cards and join it. Make it private "
            "in its settings, and remove any members who are not your staff."
        )
    return reasons


class StaffChannels:
    """While a channel is public or shared, those who join it are not counted as its members."""

    def __init__(self, client: AsyncWebClient, channels: Channels) -> None:
        self.members: dict[str, set[str]] = {channel: set() for channel in channels.staff}
        self.exposed: dict[str, str] = {}  # by channel, what to tell the operator
        self._client = client
        self._channels = channels

    def __contains__(self, user: str) -> bool:
        return any(user in members for members in self.members.values())

    async def check(self) -> None:
        """For the start: a channel that is unsafe or unreadable raises SetupError."""
        for channel in self.members:
            setting = self._channels.setting_of(channel)
            try:
                members = await members_of(self._client, channel)
                about = await self._about(channel)
            except Unreachable as fault:
                raise SetupError(f"{setting} cannot be read ({fault}). {INVITE}") from None
            if about.get("is_member") is False:
                raise SetupError(f"{setting} cannot be read (not_in_channel). {INVITE}")
            if reasons := exposures(about):
                raise SetupError(f"{setting} {reasons[0]}")
            self.members[channel] = members

    async def read(self, fresh: bool) -> bool:
        for channel in self.members:
            try:
                await self._read(channel)
            except Unreachable:
                pass  # the outbox reports it, and customers are still served
            except Unavailable:
                if fresh:
                    raise
        return True

    async def is_closed(self, channel: str) -> bool:
        try:
            reasons = exposures(await self._about(channel))
        except Refused as refusal:
            raise Unavailable(f"Slack would not describe {channel} ({refusal})") from None
        if not reasons:
            self.exposed.pop(channel, None)
            return True
        problem = f"{self._channels.setting_of(channel)} {reasons[0]}"
        if self.exposed.get(channel) != problem:
            log.error(problem)
        self.exposed[channel] = problem
        return False

    async def _read(self, channel: str) -> None:
        members = await members_of(self._client, channel)
        self.members[channel] &= members
        # Privacy is checked after the list is read, so nobody on it joined a public channel.
        if members != self.members[channel] and await self.is_closed(channel):
            self.members[channel] = members

    async def _about(self, channel: str) -> Json:
        return dict((await read(self._client.conversations_info(channel=channel)))["channel"])
