"""What the outbox needs of a chat platform, and the errors that a platform raises."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, Protocol

from baton.errors import BatonError, Refused, Unavailable
from handover.model.events import MessageReceived
from handover.model.messages import Outgoing
from handover.model.places import File, Place

FILES_AT_ONCE = 4  # each is held in memory


class Gone(BatonError):
    """The message to be replaced has been deleted."""


class ThreadGone(Refused):
    """The message that began the thread was deleted before it had a reply."""


class Unexplained(Unavailable):
    """An error that is not known to be final. It may be temporary, or caused by this call."""


class Unreachable(BatonError):
    """The channel is archived or deleted, or the bot is no longer in it."""


class Misconfigured(BatonError):
    """Nothing can be sent until an operator acts. The message names the fix."""


class Fetched(NamedTuple):
    name: str
    data: bytes


class Platform(Protocol):
    """Sending also raises Unavailable, OutcomeUnknown, or Refused for a fault in the message."""

    async def post(self, place: Place, outgoing: Outgoing, conversation: str) -> Place:
        """Return the thread that the new message begins, which also identifies it."""

    async def replace(self, message: Place, outgoing: Outgoing, conversation: str) -> None: ...

    async def find(self, place: Place, outgoing: Outgoing, since: datetime) -> Place | None:
        """Look for a post whose outcome is unknown. Raises ThreadGone, as `post` does."""

    async def fetch_file(self, file: File) -> Fetched:
        """Refused says why not, in words for staff."""

    async def post_file(self, file: Fetched, place: Place, comment: str, conversation: str) -> str:
        """Return the copy's id."""

    async def delete_file(self, copy: str) -> None: ...

    async def show_working(self, message: MessageReceived, until: asyncio.Event) -> None:
        """With a reaction or a typing sign, and no message."""


@dataclass(frozen=True)
class Platforms:
    by_name: Mapping[str, Platform]
    staff_channels: Sequence[Place]  # the main one first
    file_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(FILES_AT_ONCE))

    def of(self, place: Place | File) -> Platform:
        if place.platform not in self.by_name:
            raise Misconfigured(f"The settings for {place.platform} are gone. Put them back.")
        return self.by_name[place.platform]

    def staff_channel(self, channel: str | None = None) -> Place:
        return staff_place(self.staff_channels, channel)


def staff_place(staff_channels: Sequence[Place], channel: str | None) -> Place:
    """The main one stands in for any that is no longer routed to."""
    return next((place for place in staff_channels if place.channel == channel), staff_channels[0])


def alias(place: Place) -> str:
    """The name under which a thread leads to its conversation."""
    return f"{place.platform}:{place.channel}:{place.thread or ''}"
