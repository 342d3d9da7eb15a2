"""Who people are. Staff are the staff channels' members, but for guests who are not named."""

import re
from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import quote

from cachetools import TTLCache

from baton.errors import Refused, Unavailable
from baton.people import Person
from bot.config.channels import Channels
from bot.platforms.alerting import MentionLookups
from bot.platforms.directory import Directory
from bot.platforms.names import one_line
from bot.platforms.roster import PROFILE_SECONDS, RosterRefresh
from bot.platforms.teams.activity import PLATFORM, person_id
from bot.platforms.teams.connector import ConnectorClient
from bot.platforms.teams.errors import UnknownRejection
from bot.platforms.teams.exposure import ChannelExposure
from bot.platforms.teams.graph import GraphClient
from bot.platforms.teams.sdk import Member
from bot.platforms.teams.store import KnownAccount, TeamsStore
from bot.runtime.outbox.platform import Unreachable
from handover.model.places import Place
from handover.storage.people import Manager

CHANNELS_SEARCHED = 10


class TeamsDirectory(Directory):
    def __init__(
        self,
        connector: ConnectorClient,
        graph: GraphClient,
        store: TeamsStore,
        tenants: Iterable[str],
        channels: Channels,
    ) -> None:
        self._connector, self._graph, self._store = connector, graph, store
        self._channels = channels
        self._tenants, self._named = set(tenants), channels.named
        self._exposure = ChannelExposure(connector, store, channels)
        self.exposed: dict[str, str] = {}  # why customers can join a staff channel, when last read
        self._profiles: TTLCache[str, Member] = TTLCache(10_000, PROFILE_SECONDS)
        self._staff: dict[str, dict[str, Member]] = {channel: {} for channel in channels.staff}
        self._mentions = MentionLookups()
        self._refresh = RosterRefresh(self._read_staff)

    async def person(self, person_id: str, *, fresh: bool = False) -> Person:
        on_staff = (await self.staff(fresh=fresh)).get(person_id)
        member = on_staff or await self._member(person_id)
        person = self._as_person(person_id, member, is_staff=on_staff is not None)
        known = await self._store.person(person_id)
        return person.model_copy(update={"zone": known.zone}) if known else person

    async def mentioned(self, account: str, chat_id: str) -> str | None:
        """Who a mention means. It gives only the id that this bot knows them by."""
        for id, member in (await self.staff()).items():
            if member.id == account:
                return id
        chat = await self._store.required_chat(chat_id)
        member = await self._connector.member(chat, chat_id, account)
        if not member.aad_object_id:
            return None
        id = person_id(member.tenant_id or chat.tenant, member.aad_object_id)
        self._profiles[id] = member
        return id

    async def person_named(self, name: str) -> str | None:
        """Teams tells a bot only of the members of the channels that it is in."""
        wanted = name.rpartition(":")[2]
        if "@" not in wanted and not re.fullmatch(r"[0-9a-fA-F-]{36}", wanted):
            return None
        matched = [*(await self._store.served()).values()][:CHANNELS_SEARCHED]
        channels = [*self._channels.support[:CHANNELS_SEARCHED], *self._channels.staff, *matched]
        for channel in channels:
            if found := await self.member_of(channel, wanted):
                return found
        return None

    async def member_of(self, channel: str, wanted: str) -> str | None:
        """By their sign-in address, or their id in the directory."""
        if (chat := await self._store.chat(channel)) is None:
            return None
        try:
            member = await self._connector.member(chat, channel, wanted)
        except (Unreachable, Refused, UnknownRejection) as error:
            if isinstance(error, UnknownRejection) and error.status not in (400, 403, 404):
                raise
            return None
        if not member.aad_object_id:
            return None
        id = person_id(member.tenant_id or chat.tenant, member.aad_object_id)
        known = KnownAccount(account=member.id, name=name_of(member), chat=channel)
        await self._store.note_account(id, known)
        return id

    async def manager_of(self, person_id: str) -> Manager | None:
        """Only an admin can set a manager in the directory."""
        object_id = await self._graph.manager(person_id.rpartition(":")[2])
        manager = await self.person_named(object_id) if object_id else None
        return Manager(manager, is_self_declared=False) if manager else None

    async def direct_chat(self, person_id: str) -> Place | None:
        if (known := await self._store.person(person_id)) is None:
            return None
        chat = await self._store.required_chat(known.chat)
        try:
            personal = await self._connector.personal_chat(chat, known.account)
        except (Unreachable, Refused):
            return None
        await self._store.note_personal(personal, chat)
        return Place(platform=PLATFORM, channel=personal)

    async def voices(self, thread: Place) -> list[str]:
        return await self._store.voices(thread)

    async def members(self, staff_channel: str) -> list[str]:
        await self.staff()
        return list(self._staff[staff_channel])

    def address(self, place: Place) -> str | None:
        if place.thread is None:
            return None
        channel, root = quote(place.channel, safe=""), quote(place.thread, safe="")
        return (
            f"https://teams.microsoft.com/l/message/{channel}/{root}"
            f"?tenantId={self._store.home_tenant}&parentMessageId={root}"
        )

    def was_staff(self, person_id: str) -> bool:
        """From the cached roster. It may be stale, so it must not be used to permit anything."""
        return any(person_id in members for members in self._staff.values())

    async def exposure_of(self, channel: str) -> str | None:
        """The fault of a staff channel that customers can join, and its fix."""
        if channel not in self._staff:
            return None
        return await self._exposure.by_type(channel) or self.exposed.get(channel)

    async def why_not_staff(self, person_id: str, place: Place) -> str | None:
        """The channel's fault, if they are not staff only because customers can join it."""
        if not await self.exposure_of(place.channel):
            return None
        await self.staff(fresh=True)
        is_staff = person_id in self._staff[place.channel]
        return None if is_staff else await self.exposure_of(place.channel)

    async def to_alert(self, names: Iterable[str], waited: timedelta) -> list[Member]:
        """People as baton.toml names them, or by id."""
        found = []
        for name in names:
            with self._mentions.finding(name, waited):
                named = [
                    member
                    for id, member in (await self.staff()).items()
                    if self._as_person(id, member, is_staff=True).goes_by(name)
                ]
                found += named or [await self._member(name)]
        return list({member.id: member for member in found if member.id}.values())

    async def staff(self, *, fresh: bool = False) -> dict[str, Member]:
        await self._refresh(fresh)
        return {id: member for members in self._staff.values() for id, member in members.items()}

    async def _read_staff(self, fresh: bool) -> bool:
        for channel in self._staff:
            if (chat := await self._store.chat(channel)) is None:
                return False  # nobody has written from Teams yet
            try:
                roster = await self._connector.roster(chat, channel)
                fault = await self._exposure.of(channel, {member.id for member in roster})
            except (Unreachable, Refused):
                continue  # the outbox reports it, and customers are still served
            except Unavailable as error:
                if fresh or not (self._staff[channel] or isinstance(error, UnknownRejection)):
                    raise
                continue
            self.exposed.pop(channel, None)
            if fault:
                self.exposed[channel] = fault
            self._staff[channel] = {
                person_id(member.tenant_id or chat.tenant, member.aad_object_id): member
                for member in roster
                if member.aad_object_id
                and ((self.belongs(member) and not fault) or self.is_named(member, chat.tenant))
            }
        return True

    async def _member(self, person_id: str) -> Member:
        if (member := self._profiles.get(person_id)) is not None:
            return member
        if (known := await self._store.person(person_id)) is None:
            return Member(id="", user_role="anonymous")
        try:
            chat = await self._store.required_chat(known.chat)
            member = await self._connector.member(chat, known.chat, known.account)
        except (Unreachable, Refused, UnknownRejection) as error:
            if isinstance(error, UnknownRejection) and error.status not in (403, 404):
                raise
            # They have left, or Teams will not say who they are.
            member = Member(id=known.account, name=known.name, user_role="anonymous")
        self._profiles[person_id] = member
        return member

    def _as_person(self, person_id: str, member: Member, *, is_staff: bool) -> Person:
        return Person(
            id=person_id,
            name=name_of(member),
            email=self._address_of(member),
            is_staff=is_staff,
            is_ours=self.belongs(member) and person_id.split(":")[1:2] == [self._store.home_tenant],
            staff_channels=frozenset(id for id, its in self._staff.items() if person_id in its),
        )

    def is_named(self, member: Member, chat_tenant: str) -> bool:
        id = person_id(member.tenant_id or chat_tenant, member.aad_object_id or "")
        return any(map(self._as_person(id, member, is_staff=False).goes_by, self._named))

    def belongs(self, member: Member) -> bool:
        role = (member.user_role or "").lower()
        is_guest = role in ("guest", "anonymous") or _is_external(member)
        return self._is_vouched_for(member) and not is_guest

    def _is_vouched_for(self, member: Member) -> bool:
        """A shared channel's members bring addresses that another tenant's admin has set."""
        return not member.tenant_id or member.tenant_id.lower() in self._tenants

    def _address_of(self, member: Member) -> str | None:
        sign_in = None if _is_external(member) else member.user_principal_name
        return (member.email or sign_in or None) if self._is_vouched_for(member) else None


def name_of(member: Member) -> str:
    return one_line(member.name, 80) or "Someone"


def _is_external(member: Member) -> bool:
    return "#ext#" in (member.user_principal_name or "").lower()
