"""A ticket opened through the API, read as a conversation from what `GET /tickets/{id}` gives."""

import asyncio
import time
from collections import Counter
from dataclasses import replace
from datetime import datetime

from bot.lab.chaos.platforms.api_client import ApiClient, Send
from bot.lab.chaos.platforms.driver import Delivery
from bot.lab.chaos.reading import TIMED, asks_about, kind_of, says, words
from bot.lab.chaos.records import Post
from bot.lab.chaos.timing import until
from bot.lab.sandbox import Member
from bot.lab.sandbox.model import Json

READ_EVERY = 0.6  # while someone is looking
UNWATCHED = 3.0  # and after that, until it is resolved
TICK = 1e-6  # one event's messages have one time, and still an order


class ApiTicket:
    def __init__(self, client: ApiClient, customer: Member) -> None:
        self.customer = customer
        self.known_as: str | None = None
        self.items: dict[str, str] = {}  # the waiting item of each question, by its post
        self._client = client
        self._posts: dict[str, Post] = {}
        self._reading = asyncio.Lock()
        self._read_at = 0.0
        self._is_opening = self._is_watched = self._is_resolved = False

    def posts(self) -> list[Post]:
        self._is_watched = True
        return list(self._posts.values())

    def post(self, id: str) -> Post | None:
        return self._posts.get(id)

    @property
    def activity(self) -> int:
        return sum(kind_of(post.text) not in TIMED for post in self._posts.values())

    async def write(self, person: Member, text: str) -> Delivery:
        opens, self._is_opening, send = not self._is_opening, True, None

        def request() -> Send | None:
            if opens:
                return self._client.post(
                    "customer", "/tickets", {"email": person.email, "text": text}
                )
            path = f"/tickets/{self.known_as}/messages"
            return self._client.post("customer", path, {"text": text}) if self.known_as else None

        async def deliver(retry: int, *, as_mention: bool) -> bool:
            nonlocal send
            await until(lambda: opens or self.known_as is not None, UNWATCHED)
            send = send or request()
            reply = await send() if send else None
            if reply:
                self.known_as = self.known_as or reply.json()["id"]
            return reply is not None

        return deliver

    async def watch(self) -> None:
        """Until cancelled."""
        while True:
            await asyncio.sleep(READ_EVERY)
            is_due = not self._is_resolved and time.time() - self._read_at > UNWATCHED
            if self._is_watched or is_due:
                self._is_watched = False
                await self.read()

    async def read(self) -> bool:
        if self.known_as is None:
            return True
        async with self._reading:
            view = await self._client.get("customer", f"/tickets/{self.known_as}")
            if view:
                self._read_at, self._is_resolved = time.time(), view["status"] == "resolved"
                self._take_messages(view)
                self._take_state(view)
        return view is not None

    def _take_messages(self, view: Json) -> None:
        """What has once been shown stays, since the customer may have read it."""
        seen: Counter[str] = Counter()
        at = 0.0
        for message in (each for each in view["messages"] if each["from"] != "customer"):
            seen[message["id"]] += 1
            id, text = f"{message['id']} {seen[message['id']]}", message["text"]
            at = max(datetime.fromisoformat(message["at"]).timestamp(), at + TICK)
            if message["from"] == "staff":
                text += "\n" + words("handover.signature").format(name=message["name"])
            self._posts.setdefault(id, Post(id, text, at, at, read=self._read_at, platform="api"))

    def _take_state(self, view: Json) -> None:
        """A chat shows on its messages what the API shows beside them."""
        latest_first = list(reversed(self._posts.values()))
        buttons: dict[str, tuple[str, ...]] = {}
        for item in (item for item in view["waiting"] if item["kind"] == "confirmation"):
            if asked := next((p for p in latest_first if asks_about(p, item["request"])), None):
                buttons[asked.id], self.items[asked.id] = tuple(item["actions"]), item["id"]
        farewell = next((p for p in latest_first if says(p.text, "rating.ask")), None)
        if farewell and view.get("asks_for_rating"):
            buttons[farewell.id] = ("rate",)
        for post in latest_first:
            self._posts[post.id] = replace(post, buttons=buttons.get(post.id, ()))
        for last in latest_first[:1]:
            if self._is_resolved and kind_of(last.text) == "idle.nudge" and not last.closed:
                self._posts[last.id] = replace(last, closed=True, changed=self._read_at)
