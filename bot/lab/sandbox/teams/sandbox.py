"""The stand-in's public interface: act as a person, look at Teams, inject faults."""

import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Self

from baton.clock import Clock
from bot.lab.sandbox.errors import NotAcknowledged, PlatformError
from bot.lab.sandbox.model import (
    BOT_NAME,
    BOT_USER_ID,
    Channel,
    ChatMessage,
    Json,
    Member,
    StoredFile,
    Upload,
)
from bot.lab.sandbox.state import CALLS_KEPT, ChatSandbox
from bot.lab.sandbox.teams import cards, forms
from bot.lab.sandbox.teams.accounts import chat_id
from bot.lab.sandbox.teams.activities import Activities
from bot.lab.sandbox.teams.card_rules import check_card
from bot.lab.sandbox.teams.delivery import TeamsDelivery
from bot.lab.sandbox.teams.gateway import TeamsGateway
from bot.lab.sandbox.teams.markup import as_sent, words_of
from bot.lab.sandbox.teams.model import TeamsMessage
from bot.lab.sandbox.teams.organisation import Organisation
from bot.lab.sandbox.teams.settings import TeamsSwitches
from bot.lab.sandbox.teams.tokens import TokenIssuer


class TeamsSandbox(TeamsSwitches, ChatSandbox[TeamsMessage]):
    """The bot is in every channel, and has a personal chat with every person.

    Channels have the ids that they are given, such as `19:support@thread.tacv2`. Members' ids are
    only for scripts: the bot sees those in `accounts`.
    """

    def __init__(
        self,
        members: Iterable[Member],
        channels: Iterable[Channel],
        *,
        calls_kept: int | None = CALLS_KEPT,
        clock: Clock | None = None,
    ) -> None:
        """Messages are stamped by `clock`. Tokens always go by the real time."""
        TeamsSwitches.__init__(self)
        self._organisation = Organisation(calls_kept, clock or Clock())
        self._organisation.populate(members, channels)
        ChatSandbox.__init__(self, self._organisation)
        self.tokens = TokenIssuer(self)
        self.activities = Activities(self, self._organisation)
        self._delivery = TeamsDelivery(self, self.tokens, self.announce_change)
        self._open_forms: dict[str, tuple[TeamsMessage, cards.CardButton]] = {}
        self.router = TeamsGateway(self, self._organisation, self.tokens).router
        self.send = self._delivery.send

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._delivery.close()

    async def install(self, user_id: str, channel_id: str) -> int:
        """Tell the bot that it was added, which is how it first learns the service URL."""
        self.channels[channel_id].members.add(BOT_USER_ID)
        return (await self.send(self.activities.installation(user_id, channel_id))).status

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
        quoting: TeamsMessage | None = None,
        formatted: bool = False,
    ) -> TeamsMessage:
        """Post as a person, and return after the first attempt to tell the bot.

        `formatted` text is the HTML that Teams's editor would make.
        """
        if self.channels[channel_id].archived:
            raise PlatformError("MessageWritesBlocked")
        root = self._organisation.thread_root(channel_id, thread_ts)
        if thread_ts and root is None:
            raise PlatformError("ConversationNotFound")
        html, text = (text, words_of(text)) if formatted else (None, text)
        text, mentions = (text, {}) if raw or formatted else as_sent(text, self._organisation.names)
        message = TeamsMessage(
            channel=channel_id,
            ts=self._organisation.new_id(),
            user=self.members[user_id].id,
            text=text,
            thread_ts=root,
            files=[self._store_file(user_id, each) for each in files],
            mentions=mentions,
            html=html,
            quotes=quoting,
        )
        self._organisation.put(message)
        if deliver:
            await self._tell(message, self.activities.message(message))
        return message

    async def edit(
        self, message: ChatMessage, text: str, *, raw: bool = False, deliver: bool = True
    ) -> TeamsMessage:
        text, mentions = (text, {}) if raw else as_sent(text, self._organisation.names)
        after = replace(
            self._current(message), text=text, mentions=mentions, html=None, edited=True
        )
        self._organisation.put(after)
        if deliver:
            await self._tell(after, self.activities.edit(after))
        return after

    async def remove(self, message: ChatMessage) -> None:
        """Delete a message as its author. A root with replies leaves a tombstone to hold them."""
        gone = self._current(message)
        if self.messages(gone.channel, gone.ts):
            text = "This message has been deleted."
            self._organisation.put(replace(gone, text=text, files=[], notice="tombstone"))
        else:
            self._organisation.remove(gone)
        await self._tell(gone, self.activities.deletion(gone))

    async def deliver(self, message: TeamsMessage) -> int:
        """Send a message's activity exactly once, whether or not it was sent before."""
        return (await self.send(self.activities.message(message))).status

    async def click(
        self, user_id: str, message: TeamsMessage, verb: str, *, label: str | None = None
    ) -> int:
        """Press a button of this copy: by `label`, or as `verb:2` where several share a verb.

        A form's button only opens it, and the bot hears nothing until `submit`.
        """
        button = forms.find(message, verb, label)
        if button.opener:
            self._open_forms[user_id] = message, button
            return 200
        return await self._press(user_id, message, button, {})

    async def choose(self, user_id: str, message: TeamsMessage, verb: str, label: str) -> int:
        """Pick an option from a menu of this copy, and press the button that sends it."""
        return await self._press(user_id, message, forms.find(message, verb), {"choice": label})

    def modal(self, user_id: str) -> Json | None:
        """The card of the form that this person has open."""
        opener = self._open_forms[user_id][1].opener if user_id in self._open_forms else None
        return opener["card"] if opener else None

    async def submit(self, user_id: str, typed: Mapping[str, str]) -> Json:
        """Send the open form. Inputs go by their ids less the verb. Errors keep it open."""
        if user_id not in self._open_forms:
            raise LookupError(f"{user_id} has no form open.")
        message, button = self._open_forms[user_id]
        if errors := forms.fill_in(button, typed)[1]:
            return {"response_action": "errors", "errors": errors}
        if (status := await self._press(user_id, message, button, typed)) != 200:
            raise NotAcknowledged("the form", status)
        self._open_forms.pop(user_id, None)
        return {}

    async def message_action(self, user_id: str, message: TeamsMessage, command: str) -> str:
        """Use an action from a message's menu, and return what the bot shows for it."""
        ack = await self.send(self.activities.message_action(user_id, message, command))
        if ack.failure:
            raise NotAcknowledged(command, ack.status)
        return str(ack.body["task"]["value"])

    async def accept_file(self, user_id: str, offer: TeamsMessage) -> bytes:
        """Press Allow, and return what has then been put in their OneDrive."""
        file = self._store_file(user_id, Upload(offer.text, b""))
        await self.send(self.activities.file_consent(user_id, offer, file))
        return self._organisation.files[file.id]

    async def remove_member(self, user_id: str, channel_id: str) -> None:
        self.channels[channel_id].members.discard(user_id)
        await self.send(self.activities.removal(user_id, channel_id))

    async def command(
        self, user_id: str, channel_id: str, name: str, text: str = ""
    ) -> TeamsMessage:
        """Teams has no slash commands, so this types one, and returns the message as typed."""
        mention = "" if self.channels[channel_id].is_im else f"@{BOT_NAME} "
        return await self.say(user_id, channel_id, f"{mention}{name} {text}".strip())

    def dm(self, user_id: str) -> str:
        return chat_id(self.members[user_id].id)

    def delete(self, message: ChatMessage) -> None:
        """Remove a message as an owner of the team might, telling nobody."""
        if current := self.get(message.channel, message.ts):
            self._organisation.remove(current)

    def _store_file(self, user_id: str, upload: Upload) -> StoredFile:
        file = StoredFile(str(uuid.uuid4()), upload.name, len(upload.data), user_id)
        self._organisation.files[file.id] = upload.data
        return file

    def _current(self, message: ChatMessage) -> TeamsMessage:
        current = self.get(message.channel, message.ts)
        if current is None or current.only_for or current.notice:
            raise PlatformError("ActivityNotFoundInConversation")
        return current

    async def _tell(self, message: TeamsMessage, activity: Json) -> None:
        channel = self.channels[message.channel]
        is_addressed = channel.is_im or BOT_USER_ID in message.mentions.values()
        if BOT_USER_ID in channel.members and (is_addressed or not self.mentions_only):
            await self._delivery.send_event(activity)

    async def _press(
        self,
        user_id: str,
        message: TeamsMessage,
        button: cards.CardButton,
        typed: Mapping[str, str],
    ) -> int:
        values, errors = forms.fill_in(button, typed)
        if errors:
            raise LookupError(f"Teams sends {button.verb!r} only with {list(errors)} filled in.")
        action = button.action | {"data": button.action.get("data", {}) | values}
        ack = await self.send(self.activities.click(user_id, message, action))
        if not ack.failure:
            self._show_answer(user_id, message, ack.body)
        return ack.status

    def _show_answer(self, user_id: str, clicked: TeamsMessage, answer: Json) -> None:
        """Whatever answers a click is seen by that person alone, even a new card."""
        ts, value = self._organisation.new_id(), answer.get("value")
        private = TeamsMessage(
            clicked.channel, ts, BOT_USER_ID, "", clicked.thread_ts, only_for=user_id
        )
        if answer.get("type") == cards.CONTENT_TYPE:
            check_card(value)
            self._organisation.put(replace(private, card=value))
        elif answer.get("type") != "application/vnd.microsoft.activity.message":
            self._organisation.put(replace(private, text="Something went wrong. Please try again."))
        elif value != "Received.":  # Baton's bare acknowledgement is no message
            self._organisation.put(replace(private, text=str(value)))
