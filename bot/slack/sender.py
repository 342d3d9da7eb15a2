"""Posts, replaces and looks up messages for the outbox."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, Refused
from baton.wording import Wording
from bot.runtime.platform import Misconfigured, Unreachable
from bot.slack.api import PLATFORM, Json, read, write
from bot.slack.blocks import blocks, fallback
from bot.slack.directory import user_id
from bot.slack.markup import link
from handover.messages import Outgoing
from handover.places import Place

POSTED = "baton_message"  # the type of the metadata that marks our posts
CLOCKS_DIFFER = timedelta(minutes=2)


def alias(place: Place) -> str:
    return f"{PLATFORM}:{place.channel}:{place.thread or ''}"


def mark_of(message: Json) -> Json | None:
    metadata = message.get("metadata") or {}
    return metadata.get("event_payload") if metadata.get("event_type") == POSTED else None


@dataclass(frozen=True)
class SlackSender:
    client: AsyncWebClient
    staff_channel: Place
    say: Wording

    def alias(self, place: Place) -> str:
        return alias(place)

    async def post(self, place: Place, outgoing: Outgoing, conversation: str) -> Place:
        message = await self._drawn(outgoing, conversation)
        message |= {"channel": place.channel, "thread_ts": place.thread}
        if outgoing.only_for:
            await write(self.client.chat_postEphemeral(user=user_id(outgoing.only_for), **message))
            return place
        mark = {"id": outgoing.id, "conversation": conversation}
        posted = await write(
            self.client.chat_postMessage(
                metadata={"event_type": POSTED, "event_payload": mark},
                unfurl_links=False,
                unfurl_media=False,
                **message,
            )
        )
        return place.model_copy(update={"thread": posted["ts"]})

    async def replace(self, message: Place, outgoing: Outgoing, conversation: str) -> None:
        drawn = await self._drawn(outgoing, conversation)
        ts = message.thread or ""
        await write(self.client.chat_update(channel=message.channel, ts=ts, **drawn))

    async def find(self, place: Place, outgoing: Outgoing, since: datetime) -> Place | None:
        """One narrow call, since some apps are allowed only one a minute."""
        wanted: Json = {
            "channel": place.channel,
            "oldest": f"{(since - CLOCKS_DIFFER).timestamp():.6f}",
            "include_all_metadata": True,
            "limit": 999,
        }
        try:
            found = await read(
                self.client.conversations_replies(ts=place.thread, **wanted)
                if place.thread
                else self.client.conversations_history(**wanted)
            )
        except (Refused, Unreachable, Misconfigured):
            return None  # a second copy is better than none
        for message in found["messages"]:
            if (mark_of(message) or {}).get("id") == outgoing.id:
                return place.model_copy(update={"thread": message["ts"]})
        return None

    async def _drawn(self, outgoing: Outgoing, conversation: str) -> Json:
        content = outgoing.content
        links = await self._links_to(content.conversation) if content.conversation else []
        drawn = {"text": fallback(content), "blocks": blocks(content, conversation, links)}
        return drawn | {"parse": "none"}

    async def _links_to(self, place: Place) -> list[str]:
        url = f"https://slack.com/app_redirect?channel={place.channel}"
        if place.thread:
            with suppress(BatonError):  # the card matters more than an exact link
                call = self.client.chat_getPermalink(channel=place.channel, message_ts=place.thread)
                url = (await read(call)).get("permalink") or url
        return [link(url, self.say("label.conversation"))]
