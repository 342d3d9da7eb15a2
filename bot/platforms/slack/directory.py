"""Who people are. Staff are the members of a staff channel, except guests and outsiders."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Self, cast

import structlog
from cachetools import TTLCache
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, NotFound, Refused, SetupError, Unavailable
from baton.people import Person
from baton.wording import clip
from bot.platforms.alerting import MentionLookups
from bot.platforms.directory import Directory
from bot.platforms.roster import PROFILE_SECONDS, STAFF_SECONDS, RosterRefresh
from bot.platforms.slack.api import PLATFORM, Json, read
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.readiness import Readiness
from bot.platforms.slack.staff_channels import INVITE, StaffChannels
from bot.runtime.outbox.platform import Misconfigured, Unreachable
from handover.model.places import Place
from handover.storage.people import Manager

log = structlog.get_logger()
NAMES_SECONDS = 3600
WATCH_SECONDS = 2.0  # while something is wrong
SLACK_URL = "https://slack.com/"
# Slack's own accounts. It does not mark them as bots.
SYSTEM_USERS = ("USLACK", "USLACKBOT", "USLACKSECURITY", "USEARCH", "UCHANNELEXPERT")
_USER_ID = re.compile(r"[A-Z0-9_]+")


def person_id(user_id: str) -> str:
    return f"{PLATFORM}:{user_id}"


def user_id(person: str) -> str:
    return person.removeprefix(f"{PLATFORM}:")


def is_guest(user: Json) -> bool:
    return bool(user.get("is_restricted") or user.get("is_ultra_restricted"))


def as_person(user: str, known: Json) -> Person:
    """`known` is what `users.info` gives, which does not say whether they are staff."""
    profile = known.get("profile") or {}
    name = profile.get("real_name") or known.get("real_name") or known.get("name") or user
    return Person(
        id=person_id(user),
        name=clip(" ".join(name.split()), 80),
        email=profile.get("email") or None,
        is_bot=bool(known.get("is_bot")) or user in SYSTEM_USERS,
        has_left=bool(known.get("deleted")),
        zone=known.get("tz") or None,
    )


def _is_the_manager_field(field: Json) -> bool:
    names = (str(field.get(key)).lower() for key in ("field_name", "label"))
    return field.get("type") == "user" and any("manager" in name for name in names)


@dataclass(frozen=True)
class Installation:
    bot_user: str
    team: str
    enterprise: str | None
    url: str

    @classmethod
    def of(cls, own: Json) -> Self:
        """From the answer to `auth.test`."""
        url = own.get("url") or SLACK_URL
        return cls(own["user_id"], own["team_id"], own.get("enterprise_id"), url)

    def includes(self, user: Json) -> bool:
        enterprise = (user.get("enterprise_user") or {}).get("enterprise_id")
        same_enterprise = enterprise is not None and enterprise == self.enterprise
        return (user.get("team_id") == self.team or same_enterprise) and not user.get("is_stranger")


class SlackDirectory(Directory):
    """Its look-ups raise Unavailable until the token and the channels have passed their checks."""

    def __init__(self, client: AsyncWebClient, channels: SlackChannels):
        self.bot_user: str | None = None  # from an event or `auth.test`, whichever is first
        self._client = client
        self._support, self._channels = channels, channels.named
        self._installation: Installation | None = None
        self._channel_names: TTLCache[str, str] = TTLCache(10_000, NAMES_SECONDS)
        self._by_address: TTLCache[str, str] = TTLCache(10_000, NAMES_SECONDS)
        self._profiles: TTLCache[str, Json] = TTLCache(10_000, PROFILE_SECONDS)
        self._staff = StaffChannels(client, channels.named)
        self._mentions = MentionLookups()
        self._refresh = RosterRefresh(self._staff.read)
        self.ready = Readiness(self._check)

    @property
    def installation(self) -> Installation:
        if self._installation is None:
            raise Unavailable("Slack has not said whose the token is")
        return self._installation

    @property
    def faults(self) -> list[str]:
        """What an operator should know, for /healthz."""
        return list(filter(None, [self.ready.fault, *self._staff.exposed.values()]))

    async def check_may_post(self, channel: str) -> None:
        await self.ready()
        if problem := self._staff.exposed.get(channel):
            raise Unreachable(problem)

    async def person(self, person_id: str, *, fresh: bool = False) -> Person:
        await self.ready()
        user = user_id(person_id)
        if fresh and user in self._staff:  # they may have just been made a guest
            self._profiles.pop(user, None)
        known = await self._user(user)
        person = as_person(user, known)
        if person.is_bot or known.get("deleted") or not self.installation.includes(known):
            return person
        person = person.model_copy(update={"is_ours": not is_guest(known)})
        await self._refresh(fresh)
        if user not in self._staff:
            return person
        is_staff = not is_guest(known) or any(map(person.goes_by, self._channels.named))
        channels = (id for id, members in self._staff.members.items() if user in members)
        return person.model_copy(
            update={
                "is_staff": is_staff,
                "is_staff_guest": not is_staff,
                "staff_channels": frozenset(channels if is_staff else ()),
            }
        )

    async def person_named(self, name: str) -> str | None:
        if "@" not in name:
            user = user_id(name)
            is_known = _USER_ID.fullmatch(user) and await self._user(user)
            return person_id(user) if is_known else None
        with suppress(NotFound, Refused, Misconfigured):
            found = await read(self._client.users_lookupByEmail(email=name))
            return person_id(found["user"]["id"])
        return None

    async def manager_of(self, person_id: str) -> Manager | None:
        """From the profile's Manager field. Slack does not say who has filled that in."""
        with suppress(NotFound, Refused, Misconfigured):
            fields = (await read(self._client.team_profile_get()))["profile"]["fields"]
            own = (await read(self._client.users_profile_get(user=user_id(person_id))))["profile"]
            for field in filter(_is_the_manager_field, fields):
                named = ((own.get("fields") or {}).get(field["id"]) or {}).get("value") or ""
                if manager := await self.person_named(named.partition(",")[0]):
                    return Manager(manager, is_self_declared=True)
        return None

    async def direct_chat(self, person_id: str) -> Place | None:
        try:
            opened = await read(self._client.conversations_open(users=user_id(person_id)))
        except (NotFound, Refused, Unreachable, Misconfigured) as fault:
            log.error("a direct message could not be opened", cause=str(fault))
            return None
        return Place(platform=PLATFORM, channel=opened["channel"]["id"])

    def forget_profile(self, user: str) -> None:
        self._profiles.pop(user, None)

    async def is_a_person(self, user: str) -> bool:
        known = await self._user(user)
        return bool(known) and not as_person(user, known).is_bot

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
        return [person_id(user) for user in (await self._rosters())[staff_channel]]

    def address(self, place: Place) -> str:
        """A permalink, made here since a list would need a call for each of its rows."""
        url = self._installation.url if self._installation else SLACK_URL
        message = f"/p{place.thread.replace('.', '')}" if place.thread else ""
        return f"{url.rstrip('/')}/archives/{place.channel}{message}"

    def was_staff(self, user: str) -> bool:
        """From the cached roster. It may be stale, so it must not be used to permit anything."""
        return user in self._staff

    async def users_named(self, names: Iterable[str], waited: timedelta) -> list[str]:
        """The ids of staff, as baton.toml names them."""
        found = []
        for name in names:
            with self._mentions.finding(name, waited):
                found.append(await self._with_address(name) if "@" in name else user_id(name))
        return [user for user in dict.fromkeys(found) if _USER_ID.fullmatch(user)]

    async def channel_name(self, channel: str) -> str:
        if channel not in self._channel_names:
            about = await self._support.about(channel)
            self._channel_names[channel] = about.get("name") or "channel"
        return self._channel_names[channel]

    async def _with_address(self, email: str) -> str:
        """A miss is not remembered, since they may be added to a staff channel at any moment."""
        if known := self._by_address.get(email):
            return known
        rosters, user = await self._rosters(), user_id(await self.person_named(email) or "")
        if not any(user in members for members in rosters.values()):
            return ""
        self._by_address[email] = user
        return user

    async def _user(self, user: str) -> Json:
        if (known := self._profiles.get(user)) is None:
            try:
                known = (await read(self._client.users_info(user=user)))["user"]
            except (NotFound, Refused):
                known = {}
            self._profiles[user] = known
        return known

    async def _rosters(self) -> dict[str, set[str]]:
        await self.ready()
        await self._refresh(False)
        return self._staff.members

    async def keep_checking(self) -> None:
        """Retry the start's checks until they pass, then see that staff channels stay private."""
        while True:
            await asyncio.sleep(WATCH_SECONDS if self.faults else STAFF_SECONDS)
            try:
                await self.ready()
                for channel in self._channels.staff:
                    with suppress(Unreachable):
                        await self._staff.is_closed(channel)
            except BatonError:
                pass  # `faults` or the outbox reports it
            except Exception:
                log.exception("Slack's channels could not be checked")

    async def _check(self) -> None:
        try:
            own = await read(self._client.auth_test())
            self._installation = Installation.of(cast(Json, own.data))
            self.bot_user = self._installation.bot_user
            await self._staff.check()
            await self._check_support_channels()
        except Misconfigured as fault:
            raise SetupError(str(fault)) from None
        except Refused as fault:
            raise SetupError(
                f"Slack refuses to describe the app or its channels ({fault}). Check "
                "SLACK_BOT_TOKEN, and SLACK_API_URL if you have set it."
            ) from None

    async def _check_support_channels(self) -> None:
        support, unreadable = self._channels.support, await self._support.unreadable()
        problem = f"BATON_SUPPORT_CHANNELS: {', '.join(unreadable[:20])} cannot be read. {INVITE}"
        if support and len(unreadable) == len(support) and not self._channels.patterns:
            raise SetupError(problem)
        if unreadable:  # one closed channel must not keep the others waiting
            log.warning(problem)
