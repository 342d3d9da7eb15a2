"""Turns what a chat's stand-in shows into records, for people as they wait and for the checks."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.lab.chaos.reading import says
from bot.lab.chaos.records import Card, PlatformName, Post
from bot.lab.sandbox import ChatMessage, Member, SlackSandbox
from bot.lab.sandbox.model import LoggedCall

if TYPE_CHECKING:
    from bot.lab.sandbox.teams import TeamsSandbox

_EMAIL = re.compile(r"\w+@example\.com")


class Observer(ABC):
    platform: PlatformName

    def __init__(self, app: "SlackSandbox | TeamsSandbox", staff_channel: str) -> None:
        self.app = app
        self._staff_channel = staff_channel
        self._read: dict[str, tuple[ChatMessage, Post]] = {}
        self._shown: dict[str, ChatMessage] = {}
        self._messages_seen = self._calls_seen = self._activity = 0
        self._cards: defaultdict[str | None, list[str]] = defaultdict(list)
        self._ephemerals: defaultdict[str, list[ChatMessage]] = defaultdict(list)
        self._readers: dict[str, str] = {}
        self._poor_ratings: defaultdict[str, list[ChatMessage]] = defaultdict(list)
        self._began: dict[str, float] = {}
        self._nudges: dict[str, str] = {}
        self._changed: defaultdict[str, float] = defaultdict(float)
        self._changed_since = app.next_change

    def thread(self, channel: str, root: str | None) -> list[Post]:
        return self.posts(self._for_all(self.app.messages(channel, root)))

    def cards(self, customer_email: str | None) -> list[Card]:
        """With None, what staff were told about no customer."""
        self._catch_up()
        copies = [self.app.get(self._staff_channel, ts) for ts in self._cards[customer_email]]
        cards = [message for message in copies if message]
        notes: defaultdict[str, list[ChatMessage]] = defaultdict(list)
        for card in cards:
            notes[self._identity(card)] += self._for_all(self.app.messages(card.channel, card.ts))
        return [Card(post, tuple(self.posts(notes[post.id]))) for post in self.posts(cards)]

    def ephemerals(self, user: str) -> list[Post]:
        self._catch_up()
        return self.posts(self._ephemerals[user])

    def poor_ratings(self, customer: Member) -> list[Post]:
        self._catch_up()
        return self.posts(self._poor_ratings[_handle(customer.name)])

    def shown_to_customers(self) -> list[Post]:
        outside = (m for m in self.app.all_messages() if m.channel != self._staff_channel)
        return self.posts(self._for_all(outside))

    def activity(self) -> int:
        """Idle tickets go on being nudged and closed, and a run need not see the last of them."""
        self._catch_up()
        return self._activity

    def message(self, post: Post) -> ChatMessage:
        """The post as it was last read, to press its buttons."""
        return self._shown[post.id]

    def posts(self, messages: Iterable[ChatMessage]) -> list[Post]:
        """Copies of one post count once, with the first's time and the text that Baton updates."""
        self._catch_up()
        posts: dict[str, Post] = {}
        for message in (message for message in messages if message.from_bot):
            post = self._post(message)
            if first := posts.get(post.id):
                again = (*first.again, post.at)
                if self._shown[post.id].edited and not message.edited:
                    posts[post.id] = replace(first, again=again)
                    continue
                post = replace(post, at=first.at, began=first.began, again=again)
            posts[post.id], self._shown[post.id] = post, message
        return list(posts.values())

    @abstractmethod
    def _note_call(self, call: LoggedCall) -> str:
        """Note when it posted or changed a message, and return its words."""

    @abstractmethod
    def _note_message(self, message: ChatMessage) -> str | None:
        """Note a new one of Baton's, and return whom it is for, if that is one person."""

    @abstractmethod
    def _identity(self, message: ChatMessage) -> str:
        """What a second copy shares with the first."""

    @abstractmethod
    def _time(self, message: ChatMessage) -> float: ...

    def _note_post(self, id: str, text: str, began: float) -> None:
        self._began.setdefault(id, began)
        if says(text, "idle.nudge"):
            self._nudges[id] = text

    def _note_change(self, ts: str, at: float) -> None:
        self._changed[ts] = max(self._changed[ts], at)

    def _for_all(self, messages: Iterable[ChatMessage]) -> list[ChatMessage]:
        self._catch_up()
        return [message for message in messages if message.ts not in self._readers]

    def _post(self, message: ChatMessage) -> Post:
        known = self._read.get(message.ts)
        if known is None or known[0] is not message:
            id, at, reader = (
                self._identity(message),
                self._time(message),
                self._readers.get(message.ts),
            )
            post = Post(
                id,
                message.shown,
                at,
                began=self._began.get(id, at),
                buttons=tuple(message.buttons),
                only_for=self.app.members[reader].name if reader else None,
                changed=self._changed[message.ts],
                platform=self.platform,
                files={file.name: file.data for file in message.files},
            )
            if id in self._nudges and says(post.text, "idle.closed"):
                post = replace(post, text=self._nudges[id], closed=True)
            known = self._read[message.ts] = (message, post)
        return known[1]

    def _catch_up(self) -> None:
        if not self._changed_since.is_set():
            return
        self._changed_since = self.app.next_change
        calls = self.app.calls
        for position in range(self._calls_seen, len(calls)):
            text = self._note_call(calls[position])
            self._activity += not (says(text, "idle.nudge") or says(text, "idle.closed"))
        messages = self.app.messages_after(self._messages_seen)
        for message in (message for message in messages if message.from_bot):
            if reader := self._note_message(message):
                self._readers[message.ts] = reader
                self._ephemerals[reader].append(message)
            elif message.channel == self._staff_channel and not message.thread_ts:
                self._file(message)
        self._messages_seen, self._calls_seen = self._messages_seen + len(messages), len(calls)

    def _file(self, to_staff: ChatMessage) -> None:
        about = _EMAIL.search(to_staff.shown)
        if not about and (rated := says(to_staff.shown, "poor_rating.text")):
            self._poor_ratings[_handle(rated["name"])].append(to_staff)
        else:
            self._cards[about[0] if about else None].append(to_staff.ts)


def took_effect(call: LoggedCall) -> bool:
    return call.error in (None, "reply_lost")


def _handle(name: str) -> str:
    """The API names a customer after their e-mail address."""
    return name.replace(" ", "").lower()
