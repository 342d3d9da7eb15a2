"""Whether customers are in a staff channel just by being in their team.

Teams tells a bot each channel's team, who is in it, and often its type. It never says whether a
team is public, so a standard channel in a team of its own has to be trusted.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from baton.errors import Refused
from bot.config.channels import Channels
from bot.platforms.teams.connector import ConnectorClient
from bot.platforms.teams.errors import UnknownRejection
from bot.platforms.teams.store import TeamsStore
from bot.runtime.outbox.platform import Unreachable

_FIX = "Give staff a private channel, or a private team of their own."


@dataclass(frozen=True)
class ChannelExposure:
    connector: ConnectorClient
    store: TeamsStore
    channels: Channels

    async def of(self, staff_channel: str, members: Collection[str]) -> str | None:
        return await self.by_type(staff_channel) or await self._by_members(staff_channel, members)

    async def by_type(self, staff_channel: str) -> str | None:
        """The fault and its fix. It costs no call, and neither a type nor a team ever changes."""
        if (own := await self.store.channel(staff_channel)).type != "standard" or not own.team:
            return None
        matched = (await self.store.served()).get(own.team) if self.channels.patterns else None
        for support in filter(None, (matched, *self.channels.support)):
            # A team has the id of its General channel.
            if own.team in (support, (await self.store.channel(support)).team):
                return (
                    f"{self._named(staff_channel)} is a standard channel in the same team as "
                    f"{support}, so any customer could read its cards and approve refunds. {_FIX}"
                )
        return None

    async def _by_members(self, staff_channel: str, members: Collection[str]) -> str | None:
        """While the channel's type is unknown, it is exposed if every customer is a member."""
        if (own := await self.store.channel(staff_channel)).type == "private" or not own.team:
            return None
        for support in self.channels.support:
            is_apart = (await self.store.channel(support)).team not in (None, own.team)
            if is_apart and own.type != "shared":
                continue
            with suppress(Unreachable, Refused, UnknownRejection):  # no customer is served there
                chat = await self.store.required_chat(support)
                some = await self.connector.roster(chat, support, first_page_only=True)
                if some and all(member.id in members for member in some):
                    return (
                        f"{self._named(staff_channel)} has everyone who is in {support}, so "
                        f"customers could read its cards and approve refunds. {_FIX} If it is "
                        f"private already, add a customer to {support}."
                    )
        return None

    def _named(self, staff_channel: str) -> str:
        return f"{self.channels.setting_of(staff_channel)}: the staff channel"
