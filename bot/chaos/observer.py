"""Turns what the Slack stand-in shows into records, for people as they wait and for the checks."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from bot.chaos.office import STAFF_CHANNEL
from bot.chaos.reading import says
from bot.chaos.records import Card, Post
from bot.sandbox import Message, SlackSandbox

_EMAIL = re.compile(r"\w+@example\.com")


class Observer:
    def __init__(self, slack: SlackSandbox) -> None:
        self._slack = slack
        self._read: dict[str, tuple[Message, Post]] = {}
        self._shown: dict[str, Message] = {}
        self._messages_seen = self._calls_seen = 0
        self._cards: defaultdict[str | None, list[str]] = defaultdict(list)
        self._whispers: defaultdict[str, list[Message]] = defaultdict(list)
        self._poor_ratings: defaultdict[str, list[Message]] = defaultdict(list)
        self._began: dict[str, float] = {}
        self._nudges: dict[str, str] = {}
        self._changed: defaultdict[str, float] = defaultdict(float)
        self._changed_since = slack.next_change

    def thread(self, channel: str, root: str | None) -> list[Post]:
        return self.posts(self._slack.messages(channel, root))

    def cards(self, customer_email: str | None) -> list[Card]:
        """With None, what staff were told about no customer."""
        self._catch_up()
        copies = [self._slack.get(STAFF_CHANNEL, ts) for ts in self._cards[customer_email]]
        cards = [message for message in copies if message]
        notes: defaultdict[str, list[Message]] = defaultdict(list)
        for card in cards:
            notes[_identity(card)] += self._slack.messages(STAFF_CHANNEL, card.ts)
        return [Card(post, tuple(self.posts(notes[post.id]))) for post in self.posts(cards)]

    def whispers(self, user: str) -> list[Post]:
        self._catch_up()
        return self.posts(self._whispers[user])

    def poor_ratings(self, customer_name: str) -> list[Post]:
        self._catch_up()
        return self.posts(self._poor_ratings[customer_name])

    def message(self, post: Post) -> Message:
        """The post as it was last read, to press its buttons."""
        return self._shown[post.id]

    def posts(self, messages: Iterable[Message]) -> list[Post]:
        """Copies of one post count once: as early as the first, and as Baton keeps one up."""
        self._catch_up()
        posts: dict[str, Post] = {}
        for message in (message for message in messages if message.from_bot):
            post, first = self._post(message), posts.get(_identity(message))
            if first and self._shown[post.id].edited and not message.edited:
                posts[post.id] = replace(first, copies=first.copies + 1)
                continue
            if first:
                post = replace(post, at=first.at, began=first.began, copies=first.copies + 1)
            posts[post.id], self._shown[post.id] = post, message
        return list(posts.values())

    def _post(self, message: Message) -> Post:
        known = self._read.get(message.ts)
        if known is None or known[0] is not message:
            id, at = _identity(message), float(message.ts)
            reader = self._slack.members[message.only_for].name if message.only_for else None
            began, changed = self._began.get(id, at), self._changed[message.ts]
            buttons = tuple(message.buttons)
            post = Post(id, message.shown, at, began, buttons, reader, changed=changed)
            if id in self._nudges and says(post.text, "idle.closed"):
                post = replace(post, text=self._nudges[id], closed=True)
            known = self._read[message.ts] = (message, post)
        return known[1]

    def _catch_up(self) -> None:
        if not self._changed_since.is_set():
            return
        self._changed_since = self._slack.next_change
        calls = self._slack.calls
        for call in (calls[position] for position in range(self._calls_seen, len(calls))):
            if call.method == "chat.postMessage" and call.error in (None, "reply_lost"):
                id, text = call.params["metadata"]["event_payload"]["id"], call.params["text"]
                self._began.setdefault(id, call.time)
                if says(text, "idle.nudge"):
                    self._nudges[id] = text
            elif call.method == "chat.update" and call.error in (None, "reply_lost"):
                ts = call.params["ts"]
                self._changed[ts] = max(self._changed[ts], call.time)
        messages = self._slack.all_messages()
        for message in messages[self._messages_seen :]:
            if message.only_for:
                self._whispers[message.only_for].append(message)
            elif message.from_bot and message.channel == STAFF_CHANNEL and not message.thread_ts:
                self._file(message)
        self._messages_seen, self._calls_seen = len(messages), len(calls)

    def _file(self, to_staff: Message) -> None:
        about = _EMAIL.search(to_staff.shown)
        if not about and (rated := says(to_staff.shown, "poor_rating.text")):
            self._poor_ratings[rated["name"]].append(to_staff)
        else:
            self._cards[about[0] if about else None].append(to_staff.ts)


def _identity(message: Message) -> str:
    """Baton marks each post with an id, which a second copy shares."""
    return str(message.metadata["event_payload"]["id"]) if message.metadata else message.ts
