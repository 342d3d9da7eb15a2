"""Translates Slack's message events, and stores them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, Refused
from baton.wording import Wording
from bot.runtime.inbox import Inbox
from bot.runtime.outbox import Outbox
from bot.runtime.platform import Misconfigured, Unreachable
from bot.runtime.rate import RateLimit
from bot.slack.api import PLATFORM, Json, read, write
from bot.slack.directory import Directory, person_id
from bot.slack.markup import mentioned, to_plain
from bot.slack.sender import alias, mark_of
from handover.events import CardDeleted, StaffTalk, Written
from handover.lookahead import reply_in
from handover.places import Place

BY_A_PERSON = (None, "thread_broadcast", "file_share", "me_message")
SLACKBOT = "USLACKBOT"
NAMES_LOOKED_UP = 5
# Slack must be answered within three seconds, so nothing optional may take longer than this.
OPTIONAL_SECONDS = 1


@dataclass(frozen=True)
class MessageIntake:
    inbox: Inbox
    outbox: Outbox
    rate: RateLimit
    directory: Directory
    client: AsyncWebClient
    support_channels: tuple[str, ...]
    staff_channel: str
    say: Wording

    async def __call__(self, event: Json) -> None:
        if event.get("type") not in ("message", "app_mention") or not event.get("channel"):
            return
        channel, user = event["channel"], event.get("user")
        if deleted := _deleted(event):
            if channel == self.staff_channel:
                gone = CardDeleted(id=f"{PLATFORM}:{channel}:{deleted}:deleted")
                await self.inbox.add_at(alias(_place(channel, deleted)), gone, creates=False)
        elif event.get("bot_id") or user == self.directory.installation.bot_user:
            if (mark := mark_of(event)) and "conversation" in mark and "id" in mark:
                posted = _place(channel, event["ts"])
                await self.outbox.note_echo(mark["conversation"], mark["id"], posted)
        elif event.get("subtype") in BY_A_PERSON and user and user != SLACKBOT:
            if channel == self.staff_channel:
                await self._from_staff_channel(event)
            elif channel in self.support_channels or event.get("channel_type") == "im":
                await self._from_support(event)

    async def _from_support(self, event: Json) -> None:
        channel, direct = event["channel"], event.get("channel_type") == "im"
        author, thread_author = person_id(event["user"]), event.get("parent_user_id")
        # A direct message is one conversation, answered where it was written.
        place = _place(channel, event.get("thread_ts") or (None if direct else event["ts"]))
        text, to_bot = await self._read(event)
        written = Written(
            id=_identity(event),
            by=author,
            place=place,
            text=text,
            sent_at=datetime.fromtimestamp(float(event["ts"]), UTC),
            direct=direct,
            to_bot=to_bot,
            thread_author=person_id(thread_author) if thread_author else None,
            files=len(event.get("files") or ()),
            over_limit=await self.rate.excess(author, _identity(event)),
        )
        home = _place(channel, None) if direct else place
        await self.inbox.add_at(alias(home), written, creates=True)

    async def _from_staff_channel(self, event: Json) -> None:
        place = _place(event["channel"], event.get("thread_ts"))
        text, _ = await self._read(event)
        # Only a message that begins with the mention is an order; any other is private talk.
        to_bot = (
            (event.get("text") or "").lstrip().startswith((f"<@{self._bot}>", f"<@{self._bot}|"))
        )
        talk = StaffTalk(
            id=_identity(event),
            by=person_id(event["user"]),
            place=place,
            text=text,
            to_bot=to_bot,
            files=len(event.get("files") or ()),
        )
        stored = place.thread and await self.inbox.add_at(alias(place), talk, creates=False)
        if not stored and event.get("parent_user_id") == self._bot:
            conversation = await self._posted_for(place)
            stored = conversation and await self.inbox.add_to(conversation, talk)
        if not stored and reply_in(talk):
            refusal = self.client.chat_postEphemeral(
                channel=place.channel,
                thread_ts=place.thread,
                user=event["user"],
                text=self.say("refusal.not_a_card"),
            )
            await asyncio.wait_for(write(refusal), OPTIONAL_SECONDS)

    async def _posted_for(self, card: Place) -> str | None:
        """Staff can see a card before its worker has recorded it, so its own mark must tell."""
        call = self.client.conversations_replies(
            channel=card.channel, ts=card.thread or "", limit=1, include_all_metadata=True
        )
        try:
            thread = (await asyncio.wait_for(read(call), OPTIONAL_SECONDS))["messages"]
        except (Refused, Unreachable, Misconfigured):
            return None
        return (mark_of(thread[0]) or {}).get("conversation") if thread else None

    async def _read(self, event: Json) -> tuple[str, bool]:
        """The text without its markup, and whether it mentions the bot."""
        raw = event.get("text") or ""
        users, names = mentioned(raw), {self._bot: ""}
        with suppress(BatonError, TimeoutError):
            async with asyncio.timeout(OPTIONAL_SECONDS):
                for user in [user for user in users if user != self._bot][:NAMES_LOOKED_UP]:
                    names[user] = (await self.directory.person(person_id(user))).name
        return to_plain(raw, names), self._bot in users

    @property
    def _bot(self) -> str:
        return self.directory.installation.bot_user


def _identity(event: Json) -> str:
    """Not the event's id: a mention arrives as two events."""
    return f"{PLATFORM}:{event['channel']}:{event['ts']}"


def _deleted(event: Json) -> str | None:
    """A message that has replies is not removed, but changed to a tombstone."""
    changed = event.get("message") or {}
    tombstone = changed.get("ts") if changed.get("subtype") == "tombstone" else None
    return event.get("deleted_ts") or tombstone


def _place(channel: str, thread: str | None) -> Place:
    return Place(platform=PLATFORM, channel=channel, thread=thread)
