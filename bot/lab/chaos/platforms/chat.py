"""What Slack and Teams have in common: channels, threads and cards."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter

from bot.lab.chaos.platforms.driver import Delivery, Press
from bot.lab.chaos.platforms.observer import Observer
from bot.lab.chaos.records import Post
from bot.lab.sandbox import Channel, ChatMessage, Member, Upload
from bot.lab.sandbox.faults import Intercept


class ChatDriver(ABC):
    support: tuple[str, ...]
    staff: str
    routed_to_teams: tuple[str, ...]  # support channels whose cards go there, on a mixed desk
    knows_every_copy: bool  # of a card, and so hears what is said under any of them
    observer: Observer
    router: APIRouter

    @abstractmethod
    def settings(self, process: str) -> dict[str, str]: ...

    @abstractmethod
    def listening_at(self, listener: str | None) -> None: ...

    @abstractmethod
    def intercept_with(self, faults: Intercept) -> None:
        """Inject these into Baton's calls."""

    async def install(self, by: Member) -> bool:
        """Add the app, and say whether Baton has acknowledged that, where it must."""
        return True

    @abstractmethod
    async def say(
        self,
        person: Member,
        channel: str,
        text: str,
        root: str | None,
        *,
        to_bot: bool = False,
        files: Sequence[Upload] = (),
    ) -> tuple[str, Delivery]:
        """The message's id, and the means to tell Baton of it."""

    @abstractmethod
    async def edit(self, message: ChatMessage, text: str) -> Delivery:
        """Change it as its author, and give the means to tell Baton."""

    @abstractmethod
    def press(self, person: Member, post: Post, button: str, typed: str = "") -> Press | None: ...

    def ephemerals(self, person: Member) -> list[Post]:
        return self.observer.ephemerals(person.id)

    def _channels(self, customers: Sequence[Member], staff: Sequence[Member]) -> list[Channel]:
        everyone = {member.id for member in (*customers, *staff)}
        return [
            *(Channel(id, f"support-{n}", everyone) for n, id in enumerate(self.support, start=1)),
            Channel(self.staff, "staff", {member.id for member in staff}, private=True),
        ]


@dataclass
class ChatThread:
    """Or a customer's direct messages."""

    chat: ChatDriver
    channel: str
    root: str | None = None
    last: str = ""  # the id of the latest message that a person wrote

    def posts(self) -> list[Post]:
        has_begun = self._is_direct or self.root
        return self.chat.observer.thread(self.channel, self.root) if has_begun else []

    async def write(self, person: Member, text: str, files: Sequence[Upload] = ()) -> Delivery:
        self.last, delivery = await self.chat.say(
            person, self.channel, text, self.root, files=files
        )
        if not self._is_direct:
            self.root = self.root or self.last
        return delivery

    async def edit_last(self, text: str) -> Delivery:
        message = self.chat.observer.app.get(self.channel, self.last)
        assert message is not None
        return await self.chat.edit(message, text)

    @property
    def known_as(self) -> str | None:
        marks = (self.chat.observer.message(post).metadata for post in self.posts())
        named = (str(mark["event_payload"]["conversation"]) for mark in marks if mark)
        return next(named, self.root or self.channel)

    @property
    def _is_direct(self) -> bool:
        return self.channel not in self.chat.support
