"""The stand-in as its users hold it: act as a person, look at the workspace, inject faults."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Self, TypeVar

from redis.asyncio import Redis

from bot.sandbox import limits, payloads
from bot.sandbox.delivery import Ack, Courier, Kind
from bot.sandbox.errors import NotAcknowledged, Refusal
from bot.sandbox.faults import Fault
from bot.sandbox.gateway import Gateway
from bot.sandbox.markup import as_sent
from bot.sandbox.modals import fill_in
from bot.sandbox.model import BOT_USER_ID, Channel, Json, Member, Message, buttons_in
from bot.sandbox.settings import Settings
from bot.sandbox.store import MessageStore
from bot.sandbox.web_api import Origin, WebApi
from bot.sandbox.workspace import CALLS_KEPT, Workspace

Found = TypeVar("Found")


class SlackSandbox(Settings):
    """The bot starts as a member of every channel, and has a direct message with every person."""

    def __init__(
        self,
        members: Iterable[Member],
        channels: Iterable[Channel],
        *,
        redis: Redis | None = None,
        calls_kept: int | None = CALLS_KEPT,
    ) -> None:
        super().__init__()
        store = None if redis is None else MessageStore(redis)
        self._workspace = Workspace(members, channels, store, calls_kept)
        self._courier = Courier(self, after_attempt=self._workspace.announce_change)
        self._api = WebApi(self, self._workspace, self._courier)
        self._gateway = Gateway(self, self._workspace, self._api, self._courier)
        self.router = self._gateway.router
        self.members = self._workspace.members
        self.channels = self._workspace.channels
        self.calls = self._workspace.calls

    async def __aenter__(self) -> Self:
        await self._workspace.load()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._courier.close()

    async def say(
        self,
        user_id: str,
        channel_id: str,
        text: str,
        thread_ts: str | None = None,
        *,
        raw: bool = False,
        deliver: bool = True,
    ) -> Message:
        """Post as a person, and return after the first attempt to tell the app."""
        member, channel = self.members[user_id], self.channels[channel_id]
        if channel.archived:
            raise Refusal("is_archived")
        root = self._workspace.thread_root(channel_id, thread_ts)
        if thread_ts and root is None:
            raise Refusal("thread_not_found")
        if not raw:
            text = as_sent(text, {person.id: person.name for person in self.members.values()})
        message = Message(channel_id, self._workspace.new_ts(), member.id, text, root)
        message = await self._workspace.put(message)
        if deliver and BOT_USER_ID in channel.members:
            await self._courier.send_event(payloads.message_event(self._workspace, message))
        return message

    async def deliver(self, message: Message, *, retry: int = 0, as_mention: bool = False) -> int:
        """Send a message's event exactly once, whether or not it was sent before."""
        event = payloads.message_event(self._workspace, message, as_mention=as_mention)
        return (await self._courier.send("events_api", event, retry=retry)).status

    async def click(
        self, user_id: str, message: Message, action_id: str, *, value: str | None = None
    ) -> int:
        """Press a button of this copy. `value` chooses among namesakes, or replaces their own."""
        actions = [
            button | {"block_id": block_id}
            for block_id, button in buttons_in(message.blocks)
            if button.get("action_id") == action_id
        ]
        if not actions:
            raise LookupError(f"The message has no button {action_id!r}, only {message.buttons}.")
        action = actions[0]
        if value is not None:
            action = next((a for a in actions if a.get("value") == value), action)
            action["value"] = value
        payload = payloads.click(self._workspace, self.members[user_id], message, action)
        origin = Origin(user_id, message.channel, message)
        return (await self._interact("interactive", payload, origin)).status

    def modal(self, user_id: str) -> Json | None:
        return self._workspace.modals.get(user_id)

    def close_modal(self, user_id: str) -> None:
        self._workspace.modals.pop(user_id, None)
        self._workspace.announce_change()

    async def submit(self, user_id: str, typed: Mapping[str, str]) -> Json:
        """Submit the open modal with text by block id. It stays open if there are errors."""
        view = self.modal(user_id)
        if view is None:
            raise LookupError(f"{user_id} has no modal open.")
        values, errors = fill_in(view, typed)
        if errors:
            return {"response_action": "errors", "errors": errors}
        payload = payloads.submission(self.members[user_id], view, values)
        payload["trigger_id"] = self._api.triggers.issue(user_id, self.trigger_seconds)
        ack = await self._courier.send("interactive", payload)
        if ack.failure:
            raise NotAcknowledged("the modal", ack.status)
        if ack.body.get("response_action") in ("update", "push"):
            limits.check_modal(ack.body.get("view"))
            self._api.show_modal(user_id, ack.body["view"])
        elif ack.body.get("response_action") != "errors" and self.modal(user_id) is view:
            self.close_modal(user_id)
        return ack.body

    async def command(
        self, user_id: str, channel_id: str, name: str, text: str = ""
    ) -> Message | None:
        """Run a slash command, and return the reply that came in its acknowledgement, if any."""
        payload = payloads.command(self._workspace, self.members[user_id], channel_id, name, text)
        origin = Origin(user_id, channel_id)
        ack = await self._interact("slash_commands", payload, origin)
        if ack.failure:
            raise NotAcknowledged(name, ack.status)
        if ack.body.get("text") or ack.body.get("blocks"):
            return await self._api.respond(origin, ack.body)
        return None

    async def restore(self, message: Message) -> None:
        """Put back a message from an earlier run, telling nobody."""
        await self._workspace.put(message)

    def dm(self, user_id: str) -> str:
        channel_id = self._workspace.direct_channel(user_id)
        if channel_id is None:
            raise LookupError(f"{user_id} is not a person in the workspace.")
        return channel_id

    def delete(self, message: Message) -> None:
        if current := self.get(message.channel, message.ts):
            self._api.delete(current)

    def messages(
        self, channel_id: str, thread_ts: str | None = None, *, viewer: str | None = None
    ) -> list[Message]:
        """A channel's top level, or a thread without its root, oldest first."""
        return self._workspace.messages(channel_id, thread_ts, viewer)

    def all_messages(self) -> list[Message]:
        """Every message, oldest first, private replies included."""
        return self._workspace.all_messages()

    def get(self, channel: str, ts: str) -> Message | None:
        return self._workspace.get(channel, ts)

    @property
    def next_change(self) -> asyncio.Event:
        """Set at the next change of a message or a modal, call to the Web API, or delivery."""
        return self._workspace.next_change

    async def until(self, predicate: Callable[[], Found | None], seconds: float = 10) -> Found:
        """Wait for a truthy value. The predicate is asked again only when the workspace changes."""
        try:
            async with asyncio.timeout(seconds):
                while not (found := predicate()):
                    await self.next_change.wait()
                return found
        except TimeoutError:
            report = f"Still waiting after {seconds:g} s.\n{self._workspace.describe()}"
            raise TimeoutError(report) from None

    def fail_next(
        self, method: str, fault: Fault, *, times: int = 1, channel: str | None = None
    ) -> None:
        """Spoil the next calls of a method. These faults are used before `intercept` is asked."""
        self._gateway.faults.add(method, channel, fault, times)

    async def _interact(self, kind: Kind, payload: Json, origin: Origin) -> Ack:
        token = self._api.response_urls.issue(origin, seconds=30 * 60)
        means_to_answer = {
            "trigger_id": self._api.triggers.issue(origin.user, self.trigger_seconds),
            "response_url": f"{self.base_url}/slack/respond/{token}",
        }
        return await self._courier.send(kind, payload | means_to_answer)
