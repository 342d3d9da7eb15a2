"""What both stand-ins keep: messages by thread, the bot's calls, and waiting for a change."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, TypeVar

from baton.clock import Clock
from bot.lab.sandbox.faults import FaultQueue
from bot.lab.sandbox.model import BOT_USER_ID, Channel, ChatMessage, LoggedCall, Member

Kept = TypeVar("Kept", bound=ChatMessage)
Found = TypeVar("Found")
CALLS_KEPT = 10_000


class ChatState(Generic[Kept]):
    def __init__(self, names: dict[str, str], calls_kept: int | None, clock: Clock) -> None:
        self.names = names
        self.clock = clock
        self.faults = FaultQueue()
        self.members: dict[str, Member] = {}
        self.channels: dict[str, Channel] = {}
        self.managers: dict[str, str] = {}
        self.deactivated: set[str] = set()
        self.calls: deque[LoggedCall] = deque(maxlen=calls_kept)
        # Set at the next change and then replaced, so take it before looking at the state.
        self.next_change = asyncio.Event()
        self._messages: dict[str, Kept] = {}
        self._threads: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)

    def populate(self, members: Iterable[Member], channels: Iterable[Channel]) -> None:
        for channel in channels:
            self.add_channel(channel)
        for member in members:
            self.add_member(member)

    def add_member(self, member: Member) -> None:
        self.members[member.id] = member
        self.names[member.id] = member.name

    def add_channel(self, channel: Channel) -> None:
        channel.members.add(BOT_USER_ID)
        self.channels[channel.id] = channel

    def log(self, call: LoggedCall) -> None:
        self.calls.append(call)
        self.announce_change()

    def thread_root(self, channel: str, ts: str | None) -> str | None:
        """Threads do not nest, so answering a reply joins that reply's thread."""
        message = self.get(channel, ts) if ts else None
        if message is None or message.only_for:
            return None
        return message.thread_ts or message.ts

    def get(self, channel: str, ts: str) -> Kept | None:
        message = self._messages.get(ts)
        return message if message and message.channel == channel else None

    def messages(
        self, channel: str, thread_ts: str | None = None, viewer: str | None = None
    ) -> list[Kept]:
        """A channel's top level, or a thread without its root, oldest first."""
        thread = (self._messages[ts] for ts in self._threads.get((channel, thread_ts), ()))
        return [message for message in thread if message.only_for in (None, viewer)]

    def all_messages(self) -> list[Kept]:
        """Oldest first, private replies included."""
        return list(self._messages.values())

    def messages_after(self, seen: int) -> list[Kept]:
        """The end of `all_messages`, at no cost for the `seen` before it."""
        return list(islice(reversed(self._messages.values()), len(self._messages) - seen))[::-1]

    def remove(self, message: Kept) -> None:
        del self._messages[message.ts]
        self._threads[message.channel, message.thread_ts].remove(message.ts)
        self.announce_change()

    def announce_change(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()

    async def until(self, predicate: Callable[[], Found | None], seconds: float = 10) -> Found:
        """Wait for a truthy value. The predicate is asked again only when something changes."""
        try:
            async with asyncio.timeout(seconds):
                while not (found := predicate()):
                    await self.next_change.wait()
                return found
        except TimeoutError:
            raise TimeoutError(f"Still waiting after {seconds:g} s.\n{self.describe()}") from None

    def describe(self) -> str:
        """The latest messages and refused calls, for the report of a failed test."""
        lines = ["Latest messages:"]
        for message in self.all_messages()[-40:]:
            place = f"#{self.channels[message.channel].name} {message.thread_ts or message.ts}"
            indent = "  > " if message.thread_ts else ""
            private = f" (only for {message.only_for})" if message.only_for else ""
            author = self.names[message.user]
            buttons = f" {message.buttons}" if message.buttons else ""
            lines.append(f"  {place} {indent}{author}{private}: {message.shown[:400]!r}{buttons}")
        if failed := [call for call in self.calls if call.error][-10:]:
            lines += ["Failed calls:", *(f"  {call.method}: {call.error}" for call in failed)]
        return "\n".join(lines)

    def _keep(self, message: Kept) -> Kept:
        if message.ts not in self._messages:
            self._threads[message.channel, message.thread_ts].append(message.ts)
        self._messages[message.ts] = message
        return message


class ChatSandbox(Generic[Kept]):
    """The part of a stand-in's state that its users may read and wait on."""

    def __init__(self, state: ChatState[Kept]) -> None:
        self._state = state
        self.members = state.members
        self.channels = state.channels
        self.managers = state.managers
        self.add_channel = state.add_channel
        self.clock = state.clock
        self.calls = state.calls
        self.get = state.get
        self.messages = state.messages
        self.all_messages = state.all_messages
        self.messages_after = state.messages_after
        self.add_member = state.add_member
        self.announce_change = state.announce_change
        self.until = state.until
        self.fail_next = state.faults.add

    @property
    def next_change(self) -> asyncio.Event:
        """Set at the next change of a message or a form, call from the bot, or delivery."""
        return self._state.next_change
