"""The people, conversations and messages in Teams, and waiting for them to change."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Iterable

from baton.clock import Clock
from bot.sandbox.model import BOT_NAME, BOT_USER_ID, Call, Channel, Member
from bot.sandbox.teams.accounts import account_id, chat_id, object_id
from bot.sandbox.teams.model import TeamsMessage


class Organisation:
    def __init__(
        self,
        members: Iterable[Member],
        channels: Iterable[Channel],
        calls_kept: int | None,
        clock: Clock,
    ) -> None:
        self.names = {BOT_USER_ID: BOT_NAME}
        self.members: dict[str, Member] = {}
        self.channels: dict[str, Channel] = {}
        self.clock = clock
        self.calls: deque[Call] = deque(maxlen=calls_kept)
        # Set at the next change and then replaced, so take it before looking at the state.
        self.next_change = asyncio.Event()
        self._known_as: dict[str, Member] = {}
        self._messages: dict[str, TeamsMessage] = {}
        self._threads: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
        self._last_id = 0
        for channel in channels:
            self._add_channel(channel)
        for member in members:
            self.add_member(member)

    def add_member(self, member: Member) -> None:
        self.members[member.id] = member
        self.names[member.id] = member.name
        self._known_as |= dict.fromkeys([account_id(member.id), object_id(member.id)], member)
        self._add_channel(Channel(chat_id(member.id), member.name, [member.id], is_im=True))

    def person(self, teams_id: object) -> Member | None:
        """By either of the ids that a bot is given."""
        return self._known_as.get(str(teams_id))

    def new_id(self) -> str:
        self._last_id = max(round(self.clock.now().timestamp() * 1000), self._last_id + 1)
        return str(self._last_id)

    def get(self, channel: str, ts: str) -> TeamsMessage | None:
        message = self._messages.get(ts)
        return message if message and message.channel == channel else None

    def thread_root(self, channel: str, ts: str) -> str | None:
        """Threads do not nest, and a personal chat has none."""
        message = self.get(channel, ts)
        if message is None or message.only_for or self.channels[channel].is_im:
            return None
        return message.thread_ts or message.ts

    def messages(
        self, channel: str, thread_ts: str | None, viewer: str | None = None
    ) -> list[TeamsMessage]:
        thread = (self._messages[ts] for ts in self._threads.get((channel, thread_ts), ()))
        return [message for message in thread if message.only_for in (None, viewer)]

    def all_messages(self) -> list[TeamsMessage]:
        return list(self._messages.values())

    def put(self, message: TeamsMessage) -> TeamsMessage:
        """Add a message, or replace the one with its id."""
        if message.ts not in self._messages:
            self._threads[message.channel, message.thread_ts].append(message.ts)
        self._messages[message.ts] = message
        self.announce_change()
        return message

    def remove(self, message: TeamsMessage) -> None:
        del self._messages[message.ts]
        self._threads[message.channel, message.thread_ts].remove(message.ts)
        self.announce_change()

    def announce_change(self) -> None:
        self.next_change.set()
        self.next_change = asyncio.Event()

    def describe(self) -> str:
        """The latest messages and refused calls, for the report of a failed test."""
        lines = ["Latest messages:"]
        for message in self.all_messages()[-40:]:
            place = f"{self.channels[message.channel].name} {message.thread_ts or message.ts}"
            private = f" (only for {message.only_for})" if message.only_for else ""
            said = f"{message.shown[:400]!r} {message.buttons or ''}"
            lines.append(f"  {place} {self.names[message.user]}{private}: {said}")
        if failed := [call for call in self.calls if call.error][-10:]:
            lines += ["Failed calls:", *(f"  {call.method}: {call.error}" for call in failed)]
        return "\n".join(lines)

    def _add_channel(self, channel: Channel) -> None:
        channel.members.add(BOT_USER_ID)
        self.channels[channel.id] = channel
