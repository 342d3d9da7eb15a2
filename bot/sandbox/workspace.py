"""The state of the workspace, and waiting for it to change."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace

from baton.clock import Clock
from bot.sandbox.files import FileShelf
from bot.sandbox.model import (
    BOT_NAME,
    BOT_USER_ID,
    OTHER_BOT_NAME,
    OTHER_BOT_USER_ID,
    Call,
    Channel,
    Json,
    Member,
    Message,
)
from bot.sandbox.store import MessageStore

CALLS_KEPT = 10_000


class Workspace:
    def __init__(
        self,
        members: Iterable[Member],
        channels: Iterable[Channel],
        store: MessageStore | None,
        calls_kept: int | None,
        files: FileShelf,
        clock: Clock,
    ) -> None:
        self.names = {BOT_USER_ID: BOT_NAME, OTHER_BOT_USER_ID: OTHER_BOT_NAME}
        self.members = {id: Member(id, name, None) for id, name in self.names.items()}
        self.channels: dict[str, Channel] = {}
        self.modals: dict[str, Json] = {}
        self.homes: dict[str, Message] = {}
        self.files = files
        self.clock = clock
        self.calls: deque[Call] = deque(maxlen=calls_kept)
        # Set at the next change and then replaced, so take it before looking at the state.
        self.next_change = asyncio.Event()
        self.store = store
        self._messages: dict[str, Message] = {}
        self._threads: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
        self._last_microsecond = 0
        self._direct_channels: dict[str, str] = {}
        for channel in channels:
            self._add_channel(channel)
        for member in members:
            self.add_member(member)

    def add_member(self, member: Member) -> None:
        self.members[member.id] = member
        self.names[member.id] = member.name
        if member.id not in self._direct_channels:
            self._add_channel(Channel(f"D{member.id[1:]}", member.name, [member.id], is_im=True))

    def direct_channel(self, user: str) -> str | None:
        return self._direct_channels.get(user)

    def new_ts(self) -> str:
        now = round(self.clock.now().timestamp() * 1_000_000)
        self._last_microsecond = max(now, self._last_microsecond + 1)
        seconds, microseconds = divmod(self._last_microsecond, 1_000_000)
        return f"{seconds}.{microseconds:06d}"

    def get(self, channel: str, ts: str) -> Message | None:
        message = self._messages.get(ts)
        return message if message and message.channel == channel else None

    def thread_root(self, channel: str, ts: str | None) -> str | None:
        """Threads do not nest, so answering a reply joins that reply's thread."""
        message = self.get(channel, ts) if ts else None
        if message is None or message.only_for:
            return None
        return message.thread_ts or message.ts

    def messages(
        self, channel: str, thread_ts: str | None = None, viewer: str | None = None
    ) -> list[Message]:
        thread = (self._messages[ts] for ts in self._threads.get((channel, thread_ts), ()))
        return [message for message in thread if message.only_for in (None, viewer)]

    def all_messages(self) -> list[Message]:
        return list(self._messages.values())

    async def load(self) -> None:
        for message in await self.store.load() if self.store else []:
            if message.channel in self.channels and message.user in self.members:
                self._index(message)
            self._last_microsecond = int(message.ts.replace(".", ""))

    async def put(self, message: Message) -> Message:
        """Add a message, or replace the one with its timestamp."""
        message = self._index(message)
        if self.store:
            await self.store.save(message)
        self.announce_change()
        return message

    def remove(self, message: Message) -> None:
        del self._messages[message.ts]
        for file in message.files:
            self.files.discard(file.id)
        self._threads[message.channel, message.thread_ts].remove(message.ts)
        self.announce_change()

    def announce_change(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()

    def describe(self) -> str:
        """The latest messages and refused calls, for the report of a failed test."""
        lines = ["Latest messages:"]
        for message in self.all_messages()[-40:]:
            place = f"#{self.names[message.channel]} {message.thread_ts or message.ts}"
            indent = "  > " if message.thread_ts else ""
            private = f" (only for {message.only_for})" if message.only_for else ""
            author = self.names[message.user]
            buttons = f" {message.buttons}" if message.buttons else ""
            lines.append(f"  {place} {indent}{author}{private}: {message.shown[:400]!r}{buttons}")
        if failed := [call for call in self.calls if call.error][-10:]:
            lines += ["Failed calls:", *(f"  {call.method}: {call.error}" for call in failed)]
        return "\n".join(lines)

    def _add_channel(self, channel: Channel) -> None:
        if channel.is_im:
            self._direct_channels |= dict.fromkeys(channel.members - {BOT_USER_ID}, channel.id)
        channel.members.add(BOT_USER_ID)
        self.channels[channel.id] = channel
        self.names[channel.id] = channel.name

    def _index(self, message: Message) -> Message:
        if message.ts not in self._messages:
            self._threads[message.channel, message.thread_ts].append(message.ts)
        self._messages[message.ts] = replace(message, names=self.names)
        return self._messages[message.ts]
