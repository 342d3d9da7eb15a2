"""Who people are. Staff are the members of the staff channels who belong to our own workspace."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import structlog
from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import NotFound, Refused, SetupError, Unavailable
from baton.people import Person
from baton.wording import clip
from bot.channels import Channels
from bot.runtime.platform import Misconfigured, Unreachable, finding_whom_to_alert
from bot.runtime.roster import PROFILE_SECONDS, RosterRefresh
from bot.slack.api import PLATFORM, Json, read
from handover.places import Place

log = structlog.get_logger()
NAMES_SECONDS = 3600
INVITE = (
    "Use the id from the foot of the channel's details, and invite the app to the channel with "
    "/invite @Baton."
)


def person_id(user_id: str) -> str:
    return f"{PLATFORM}:{user_id}"


def user_id(person: str) -> str:
    return person.removeprefix(f"{PLATFORM}:")


async def members_of(client: AsyncWebClient, channel: str) -> set[str]:
    members: set[str] = set()
    cursor = None
    while True:
        page = await read(client.conversations_members(channel=channel, cursor=cursor, limit=1000))
        members.update(page["members"])
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return members


@dataclass(frozen=True)
class Installation:
    bot_user: str
    team: str
    enterprise: str | None
    url: str


class Directory:
    def __init__(
        self, client: AsyncWebClient, installation: Installation, staff_channels: tuple[str, ...]
    ):
        self.installation = installation
        self._client = client
        self._staff_channels = staff_channels
        self._names: TTLCache[str, str] = TTLCache(10_000, NAMES_SECONDS)
        self._profiles: TTLCache[str, Json] = TTLCache(10_000, PROFILE_SECONDS)
        self._staff: dict[str, set[str]] = {}  # by channel
        self._refresh = RosterRefresh(self._read_staff)

    @classmethod
    async def open(cls, client: AsyncWebClient, channels: Channels) -> Self:
        """Check the token and the channels, so that a wrong one stops the start."""
        try:
            own = await read(client.auth_test())
            installation = Installation(
                own["user_id"],
                own["team_id"],
                own.get("enterprise_id"),
                own.get("url") or "https://slack.com/",
            )
            directory = cls(client, installation, channels.staff)
            await directory._check_channels(channels)
        except Misconfigured as fault:
            raise SetupError(str(fault)) from None
        except (Unavailable, Refused) as fault:
            raise SetupError(
                f"Cannot use Slack's API at {client.base_url} ({fault}). Check the network, and "
                "SLACK_API_URL if you have set it."
            ) from None
        return directory

    async def person(self, person_id: str, *, fresh: bool = False) -> Person:
        user = user_id(person_id)
        known = await self._user(user)
        profile = known.get("profile") or {}
        name = profile.get("real_name") or known.get("real_name") or known.get("name") or user
        is_bot = bool(known.get("is_bot"))
        may_be_staff = self._is_ours(known) and not is_bot and not known.get("deleted")
        return Person(
            id=person_id,
            name=clip(" ".join(name.split()), 80),
            email=profile.get("email") or None,
            is_staff=may_be_staff and user in await self._everyone_on_staff(fresh),
            is_bot=is_bot,
        )

    async def voices(self, thread: Place) -> list[str]:
        try:
            call = self._client.conversations_replies(
                channel=thread.channel, ts=thread.thread or ""
            )
            said = (await read(call))["messages"]
        except (Refused, Unreachable, Misconfigured, Unavailable):
            return []  # some apps may read a thread only once a minute
        return list(dict.fromkeys(person_id(line["user"]) for line in said if "user" in line))

    async def members(self, staff_channel: str) -> list[str]:
        await self._everyone_on_staff(fresh=False)
        return [person_id(user) for user in self._staff[staff_channel]]

    async def is_ours(self, person_id: str) -> bool:
        known = await self._user(user_id(person_id))
        return self._is_ours(known) and not known.get("is_restricted")

    def address(self, place: Place) -> str:
        """A permalink, made here since a list would need a call for each of its rows."""
        message = f"/p{place.thread.replace('.', '')}" if place.thread else ""
        return f"{self.installation.url.rstrip('/')}/archives/{place.channel}{message}"

    def was_staff(self, user: str) -> bool:
        """When last read. It costs no call, and must not be used to permit anything."""
        return any(user in members for members in self._staff.values())

    async def users_named(self, names: Iterable[str], waited: timedelta) -> list[str]:
        """The ids of staff, as baton.toml names them."""
        found = []
        for name in names:
            with finding_whom_to_alert(waited):
                found.append(await self._with_address(name) if "@" in name else user_id(name))
        return [user for user in dict.fromkeys(found) if re.fullmatch(r"[A-Z0-9_]+", user)]

    async def channel_name(self, channel: str) -> str:
        if channel not in self._names:
            self._names[channel] = (await self._about(channel)).get("name") or "channel"
        return self._names[channel]

    async def _with_address(self, email: str) -> str:
        if (found := self._names.get(email)) is None:
            found = ""
            for user in sorted(await self._everyone_on_staff(fresh=False)):
                if (await self.person(person_id(user))).has_address(email):
                    found = user
                    break
            self._names[email] = found
        return found

    async def _user(self, user: str) -> Json:
        if (known := self._profiles.get(user)) is None:
            try:
                known = (await read(self._client.users_info(user=user)))["user"]
            except (NotFound, Refused):
                known = {}
            self._profiles[user] = known
        return known

    def _is_ours(self, user: Json) -> bool:
        enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
        same_enterprise = enterprise is not None and enterprise == self.installation.enterprise
        at_home = user.get("team_id") == self.installation.team or same_enterprise
        return at_home and not user.get("is_stranger")

    async def _everyone_on_staff(self, fresh: bool) -> set[str]:
        await self._refresh(fresh)
        return set().union(*self._staff.values())

    async def _read_staff(self, fresh: bool) -> bool:
        for channel in self._staff_channels:
            try:
                self._staff[channel] = await members_of(self._client, channel)
            except Unreachable:
                pass  # the outbox reports it, and customers are still served
            except Unavailable:
                if fresh:
                    raise
        return True

    async def _check_staff_channel(self, channel: str, setting: str) -> None:
        try:
            self._staff[channel] = await members_of(self._client, channel)
        except Unreachable as fault:
            raise SetupError(f"{setting} cannot be read ({fault}). {INVITE}") from None
        staff = await self._about(channel)
        if staff.get("is_member") is False:
            raise SetupError(f"{setting} cannot be read (not_in_channel). {INVITE}")
        if staff.get("is_ext_shared"):
            raise SetupError(
                f"{setting} is shared with another organisation, which could read every card. "
                "Give staff a private channel of their own."
            )
        if staff.get("is_private") is False:
            log.warning(f"{setting} is public, so anyone who joins it can approve refunds")

    async def _check_channels(self, channels: Channels) -> None:
        for channel in channels.staff:
            await self._check_staff_channel(channel, channels.setting_of(channel))
        support = channels.support
        unreadable = [c for c in support if (await self._about(c)).get("is_member") is False]
        problem = f"BATON_SUPPORT_CHANNELS: {', '.join(unreadable)} cannot be read. {INVITE}"
        if support and len(unreadable) == len(support):
            raise SetupError(problem)
        if unreadable:  # one closed channel must not keep the others waiting
            log.warning(problem)

    async def _about(self, channel: str) -> Json:
        try:
            return dict((await read(self._client.conversations_info(channel=channel)))["channel"])
        except Unreachable:
            return {"is_member": False}
        except Refused:
            return {}
