"""The stand-in's public interface: act as a person, look at the workspace, inject faults."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Self

from redis.asyncio import Redis

from baton.clock import Clock
from bot.lab.sandbox.delivery import Ack
from bot.lab.sandbox.errors import NotAcknowledged, PlatformError
from bot.lab.sandbox.markup import as_sent
from bot.lab.sandbox.model import (
    BOT_USER_ID,
    OTHER_BOT_USER_ID,
    Channel,
    ChatMessage,
    Json,
    Member,
    Upload,
)
from bot.lab.sandbox.slack import controls, payloads
from bot.lab.sandbox.slack.admin import WorkspaceAdmin
from bot.lab.sandbox.slack.delivery import PayloadKind, SlackDelivery
from bot.lab.sandbox.slack.files import FileStore
from bot.lab.sandbox.slack.gateway import SlackGateway
from bot.lab.sandbox.slack.modals import fill_in
from bot.lab.sandbox.slack.settings import SlackSwitches
from bot.lab.sandbox.slack.store import MessageStore
from bot.lab.sandbox.slack.web_api import Origin, WebApi
from bot.lab.sandbox.slack.workspace import Workspace
from bot.lab.sandbox.state import CALLS_KEPT, ChatSandbox


class SlackSandbox(SlackSwitches, ChatSandbox[ChatMessage]):
    """The bot starts as a member of every channel, and has a direct message with every person."""

    def __init__(
        self,
        members: Iterable[Member],
        channels: Iterable[Channel],
        *,
        redis: Redis | None = None,
        calls_kept: int | None = CALLS_KEPT,
        clock: Clock | None = None,
    ) -> None:
        """Messages are stamped by `clock`. Signatures and triggers always go by the real time."""
        SlackSwitches.__init__(self)
        store = None if redis is None else MessageStore(redis)
        self.files = FileStore(self)
        self._workspace = Workspace(store, calls_kept, self.files, clock or Clock())
        self._workspace.populate(members, channels)
        ChatSandbox.__init__(self, self._workspace)
        self._delivery = SlackDelivery(self, after_attempt=self.announce_change)
        self.sockets = self._delivery.sockets
        self._api = WebApi(self, self._workspace, self._delivery)
        self.admin = WorkspaceAdmin(self._workspace, self._delivery)
        self.router = SlackGateway(self, self._workspace, self._api, self._delivery).router

    async def __aenter__(self) -> Self:
        await self._workspace.load()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._delivery.close()

    async def say(
        self,
        user_id: str,
        channel_id: str,
        text: str,
        thread_ts: str | None = None,
        *,
        raw: bool = False,
        deliver: bool = True,
        files: Iterable[Upload] = (),
        broadcast: bool = False,
        blocks: Iterable[Json] = (),
        attachments: Iterable[Json] = (),
        through_app: bool = False,
    ) -> ChatMessage:
        """Post as a person, and return after the first attempt to tell the app."""
        member, channel = self.members[user_id], self.channels[channel_id]
        if channel.archived:
            raise PlatformError("is_archived")
        root = self._workspace.thread_root(channel_id, thread_ts)
        if thread_ts and root is None:
            raise PlatformError("thread_not_found")
        message = ChatMessage(
            channel=channel_id,
            ts=self._workspace.new_ts(),
            user=member.id,
            text=text if raw else self._as_sent(text),
            thread_ts=root,
            files=[self.files.add(member.id, upload) for upload in files],
            broadcast=broadcast and root is not None,
            blocks=list(blocks),
            attachments=list(attachments),
            through_app=through_app,
        )
        return await self._post(message, deliver=deliver)

    def forward(self, message: ChatMessage) -> Json:
        """What to put among the `attachments` of `say`, to forward this message."""
        return payloads.forwarded(self._workspace, message)

    async def preview(self, message: ChatMessage, attachment: Json) -> ChatMessage:
        """Add a link's preview, as Slack does a moment after the message."""
        before = self._current(message)
        after = replace(before, attachments=[*before.attachments, attachment])
        return await self._change(before, after)

    async def edit(
        self,
        message: ChatMessage,
        text: str,
        *,
        raw: bool = False,
        blocks: Iterable[Json] = (),
        deliver: bool = True,
    ) -> ChatMessage:
        """Change a message as its author, and return after the first attempt to tell the app."""
        before, text = self._current(message), text if raw else self._as_sent(text)
        after = replace(before, text=text, blocks=list(blocks), edited=True)
        after = replace(after, edited_ts=self._workspace.new_ts())
        return await (self._change(before, after) if deliver else self._workspace.put(after))

    async def remove(self, message: ChatMessage) -> None:
        """Delete a message as its author. A root with replies leaves a tombstone to hold them."""
        message = self._current(message)
        if self.messages(message.channel, message.ts):
            for file in message.files:
                self.files.discard(file.id)
            text = "This message was deleted."
            tombstone = ChatMessage(
                message.channel, message.ts, message.user, text, notice="tombstone"
            )
            await self._change(message, tombstone)
            return
        self._workspace.remove(message)
        if self._workspace.store:
            await self._workspace.store.remove(message)
        await self._tell(message, payloads.deleted_event(self._workspace, message))

    async def join(self, user_id: str, channel_id: str) -> ChatMessage:
        self.channels[channel_id].members.add(self.members[user_id].id)
        ts, text = self._workspace.new_ts(), f"<@{user_id}> has joined the channel"
        return await self._post(ChatMessage(channel_id, ts, user_id, text, notice="channel_join"))

    async def other_bot_says(
        self, channel_id: str, text: str, thread_ts: str | None = None
    ) -> ChatMessage:
        return await self.say(OTHER_BOT_USER_ID, channel_id, text, thread_ts, raw=True)

    async def workflow_posts(self, channel_id: str, name: str, text: str) -> ChatMessage:
        marks = {"subtype": "bot_message", "user": None, "username": name, "workflow_id": "Wf0FORM"}
        ts = self._workspace.new_ts()
        return await self._post(ChatMessage(channel_id, ts, OTHER_BOT_USER_ID, text, marks=marks))

    async def email_arrives(
        self, channel_id: str, sender: str, subject: str, body: str
    ) -> ChatMessage:
        stored = self.files.add(OTHER_BOT_USER_ID, Upload(subject, body.encode()))
        file = self.files.in_message(stored) | {
            "filetype": "email",
            "mode": "email",
            "subject": subject,
            "from": [{"address": sender, "name": "", "original": sender}],
            "plain_text": body,
        }
        marks = {"subtype": "file_share", "user": "USLACKBOT", "bot_id": None, "files": [file]}
        ts = self._workspace.new_ts()
        return await self._post(ChatMessage(channel_id, ts, OTHER_BOT_USER_ID, "", marks=marks))

    async def shortcut(self, user_id: str, message: ChatMessage, callback_id: str) -> int:
        payload = payloads.shortcut(self._workspace, self.members[user_id], message, callback_id)
        return (
            await self._interact("interactive", payload, Origin(user_id, message.channel))
        ).status

    async def deliver(
        self, message: ChatMessage, *, retry: int = 0, as_mention: bool = False
    ) -> int:
        """Send a message's event exactly once, whether or not it was sent before."""
        event = payloads.message_event(self._workspace, message, as_mention=as_mention)
        return (await self._delivery.send("events_api", event, retry=retry)).status

    async def deliver_edit(self, before: ChatMessage, after: ChatMessage, *, retry: int = 0) -> int:
        event = payloads.changed_event(self._workspace, before, after)
        return (await self._delivery.send("events_api", event, retry=retry)).status

    async def click(
        self, user_id: str, message: ChatMessage, action_id: str, *, value: str | None = None
    ) -> int:
        """Press a button of this copy. `value` picks among those with one id, or replaces it."""
        return await self._use(user_id, message, controls.press(message, action_id, value))

    async def choose(
        self,
        user_id: str,
        message: ChatMessage,
        action_id: str,
        label: str,
        *,
        value: str | None = None,
    ) -> int:
        """Pick an option from a menu of this copy. `value` picks among those with one label."""
        return await self._use(user_id, message, controls.choice(message, action_id, label, value))

    async def open_home(self, user_id: str) -> None:
        """Open the app's Home tab, and return after the first attempt to tell the app."""
        event = payloads.home_opened_event(self._workspace, user_id, self.dm(user_id))
        await self._delivery.send_event(event)

    def home(self, user_id: str) -> ChatMessage | None:
        """The Home tab as last published, to be read and clicked like a message."""
        return self._workspace.homes.get(user_id)

    def modal(self, user_id: str) -> Json | None:
        return self._workspace.modals.get(user_id)

    def close_modal(self, user_id: str) -> None:
        self._workspace.modals.pop(user_id, None)
        self._workspace.announce_change()

    async def submit(self, user_id: str, typed: Mapping[str, str]) -> Json:
        """Submit text, option values or user ids by block id. Errors keep the modal open."""
        view = self.modal(user_id)
        if view is None:
            raise LookupError(f"{user_id} has no modal open.")
        values, errors = fill_in(view, typed, self.members)
        if errors:
            return {"response_action": "errors", "errors": errors}
        payload = payloads.submission(self.members[user_id], view, values)
        payload["trigger_id"] = self._api.triggers.issue(user_id, self.trigger_seconds)
        ack = await self._delivery.send("interactive", payload)
        if ack.failure:
            raise NotAcknowledged("the modal", ack.status)
        if ack.body.get("response_action") != "errors" and self.modal(user_id) is view:
            self.close_modal(user_id)
        return ack.body

    async def command(
        self, user_id: str, channel_id: str, name: str, text: str = ""
    ) -> ChatMessage | None:
        """Run a slash command, and return the reply that came in its acknowledgement, if any."""
        payload = payloads.command(self._workspace, self.members[user_id], channel_id, name, text)
        origin = Origin(user_id, channel_id)
        ack = await self._interact("slash_commands", payload, origin)
        if ack.failure:
            raise NotAcknowledged(name, ack.status)
        if ack.body.get("text") or ack.body.get("blocks"):
            return await self._api.respond(origin, ack.body)
        return None

    async def restore(self, message: ChatMessage) -> None:
        """Put back a message from an earlier run, telling nobody."""
        await self._workspace.put(message)

    def dm(self, user_id: str) -> str:
        channel_id = self._workspace.direct_channel(user_id)
        if channel_id is None:
            raise LookupError(f"{user_id} is not a person in the workspace.")
        return channel_id

    def delete(self, message: ChatMessage) -> None:
        if current := self.get(message.channel, message.ts):
            self._api.delete(current)

    def _as_sent(self, typed: str) -> str:
        return as_sent(typed, {person.id: person.name for person in self.members.values()})

    def _current(self, message: ChatMessage) -> ChatMessage:
        current = self.get(message.channel, message.ts)
        if current is None or current.only_for or current.notice == "tombstone":
            raise PlatformError("message_not_found")
        return current

    async def _post(self, message: ChatMessage, *, deliver: bool = True) -> ChatMessage:
        message = await self._workspace.put(message)
        if deliver:
            await self._tell(message, payloads.message_event(self._workspace, message))
        return message

    async def _change(self, before: ChatMessage, after: ChatMessage) -> ChatMessage:
        after = await self._workspace.put(after)
        await self._tell(after, payloads.changed_event(self._workspace, before, after))
        return after

    async def _tell(self, message: ChatMessage, event: Json) -> None:
        if BOT_USER_ID in self.channels[message.channel].members:
            await self._delivery.send_event(event)

    async def _use(self, user_id: str, message: ChatMessage, action: Json) -> int:
        payload = payloads.click(self._workspace, self.members[user_id], message, action)
        if message.view:  # A view is in no channel, so there is no `response_url`.
            payload["trigger_id"] = self._api.triggers.issue(user_id, self.trigger_seconds)
            return (await self._delivery.send("interactive", payload)).status
        origin = Origin(user_id, message.channel, message)
        return (await self._interact("interactive", payload, origin)).status

    async def _interact(self, kind: PayloadKind, payload: Json, origin: Origin) -> Ack:
        token = self._api.response_urls.issue(origin, seconds=30 * 60)
        means_to_answer = {
            "trigger_id": self._api.triggers.issue(origin.user, self.trigger_seconds),
            "response_url": f"{self.base_url}/slack/respond/{token}",
        }
        return await self._delivery.send(kind, payload | means_to_answer)
