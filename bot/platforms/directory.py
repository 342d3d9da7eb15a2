"""Looks people up across all the platforms in use."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from cachetools import TTLCache

from baton.errors import Unavailable
from baton.people import Person
from bot.runtime.outbox.platform import Misconfigured, staff_place
from handover.model.places import Place
from handover.storage.people import Manager

ADDRESSES_SECONDS = 600
DOWN_SECONDS = 30  # so that not every message waits for the same time-out


class Directory(ABC):
    """One platform's people, whose ids begin with its name and a colon."""

    @abstractmethod
    async def person(self, person_id: str, *, fresh: bool = False) -> Person: ...

    async def person_named(self, name: str) -> str | None:
        """The id of whoever has this e-mail address or member id, staff or not."""
        return None

    async def manager_of(self, person_id: str) -> Manager | None:
        return None

    async def direct_chat(self, person_id: str) -> Place | None:
        """Opens it if need be. None if Baton cannot write to them there."""
        return None

    async def voices(self, thread: Place) -> list[str]:
        """The ids of those who have written in it."""
        return []

    async def members(self, staff_channel: str) -> list[str]:
        return []

    def address(self, place: Place) -> str | None:
        """A web address that opens the place."""
        return None


@dataclass(frozen=True)
class CombinedDirectory:
    directories: Mapping[str, Directory]
    staff_channels: Sequence[Place]  # the main one first
    _members: TTLCache[str, Person] = field(
        default_factory=lambda: TTLCache(10_000, ADDRESSES_SECONDS)
    )
    _rosters: dict[str, list[Person]] = field(default_factory=dict)  # by channel
    _down: TTLCache[str, bool] = field(default_factory=lambda: TTLCache(10, DOWN_SECONDS))

    async def person(self, person_id: str, *, fresh: bool = False) -> Person:
        platform = person_id.partition(":")[0]
        if (directory := self.directories.get(platform)) is None:
            return Person(id=person_id, name=platform.capitalize())  # it has been switched off
        person = await directory.person(person_id, fresh=fresh)
        # Only our own organisation vouches for an address.
        if not (person.email and person.is_ours):
            return person
        # With two platforms, staff answer customers from their account on the customers' platform.
        for place in (place for place in self.staff_channels if place.platform != platform):
            if await self._is_in(place, person, fresh and not person.is_staff):
                channels = person.staff_channels | {place.channel}
                person = person.model_copy(update={"is_staff": True, "staff_channels": channels})
        return person

    async def person_named(self, name: str, near: str) -> str | None:
        home = near.partition(":")[0]
        for platform in sorted(self.directories, key=lambda platform: platform != home):
            if found := await self.directories[platform].person_named(name):
                return found
        return None

    async def manager_of(self, person_id: str) -> Manager | None:
        directory = self.directories.get(person_id.partition(":")[0])
        return await directory.manager_of(person_id) if directory else None

    async def direct_chat(self, person_id: str) -> Place | None:
        directory = self.directories.get(person_id.partition(":")[0])
        return await directory.direct_chat(person_id) if directory else None

    async def voices(self, thread: Place) -> list[str]:
        return await self.directories[thread.platform].voices(thread)

    async def members(self, staff_channel: str | None) -> list[str]:
        place = staff_place(self.staff_channels, staff_channel)
        return await self.directories[place.platform].members(place.channel)

    def address(self, place: Place) -> str | None:
        directory = self.directories.get(place.platform)
        return directory.address(place) if directory else None

    async def _is_in(self, channel: Place, person: Person, fresh: bool) -> bool:
        """While staff's platform is down, its last roster is used, so that customers are served.

        A `fresh` question may permit something, so the platform itself must answer that one.
        """
        directory = self.directories[channel.platform]
        if fresh and channel.channel not in self._rosters:
            # A whole roster takes a call for each member, and any one of them may fail.
            id = await directory.person_named(person.email or "")
            account = await directory.person(id, fresh=True) if id else None
            return account is not None and channel.channel in account.staff_channels
        if channel.platform not in self._down:
            try:
                self._rosters[channel.channel] = await self._roster(directory, channel.channel)
            except (Unavailable, Misconfigured):
                self._down[channel.platform] = True
        for member in self._rosters.get(channel.channel, ()):
            if person.has_address(member.email):
                if channel.platform in self._down and not fresh:
                    return member.is_staff
                return (await directory.person(member.id, fresh=fresh)).is_staff
        return False

    async def _roster(self, directory: Directory, channel: str) -> list[Person]:
        roster = []
        for id in await directory.members(channel):
            if (member := self._members.get(id)) is None:
                member = self._members[id] = await directory.person(id)
            roster.append(member)
        return roster
