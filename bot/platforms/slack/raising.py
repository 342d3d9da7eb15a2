"""Makes a ticket of a message, when staff use the shortcut on it or react with :ticket:."""

from contextlib import suppress
from dataclasses import dataclass

from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import Refused
from bot.platforms.adapter import Services
from bot.platforms.slack.api import Json, read, respond
from bot.platforms.slack.directory import person_id
from bot.platforms.slack.messages import SlackIntake
from bot.platforms.slack.posts import app_post, post_in
from bot.runtime.outbox.platform import Unreachable
from handover.model.events import TicketRaised
from handover.model.places import Channel
from handover.model.refusal import NotAllowed
from handover.rules.permissions import speaks_for_team_in


@dataclass(frozen=True)
class TicketRaiser:
    client: AsyncWebClient
    intake: SlackIntake
    services: Services

    async def by_shortcut(self, body: Json) -> None:
        by, where = person_id(body["user"]["id"]), body["channel"]["id"]
        try:
            channel = await self._channel(where, by)
            # Reading it shows that Baton is there, and so can answer and hear replies.
            await self._raise(channel, body["message"]["ts"], by, body.get("trigger_id") or "")
        except NotAllowed as refusal:
            private = {"response_type": "ephemeral", "replace_original": False}
            await respond(self.client, body["response_url"], text=str(refusal), **private)

    async def by_reaction(self, event: Json) -> None:
        """Anyone may react as they like, so a reaction that does nothing gets no refusal."""
        item, by = event.get("item") or {}, person_id(event["user"])
        if event.get("reaction") == self.services.team.desk.ticket_emoji and "ts" in item:
            with suppress(NotAllowed):
                channel = await self._channel(item["channel"], by)
                await self._raise(channel, item["ts"], by, event.get("event_ts") or "")

    async def _channel(self, id: str, by: str) -> Channel:
        say, channels = self.services.say, self.intake.channels
        if id in channels.staff:
            raise NotAllowed(say("refusal.not_a_request"))
        channel = Channel() if id.startswith("D") else await channels.of(id)
        if channel.id and not channel.name:
            channel = await channels.refresh(id)
        if not speaks_for_team_in(channel, await self.services.people.person(by)):
            raise NotAllowed(say("refusal.staff_only"))
        if not channel.id:
            raise NotAllowed(say("refusal.invite_first"))
        return channel

    async def _raise(self, channel: Channel, ts: str, by: str, occasion: str) -> None:
        say = self.services.say
        one: Json = {"channel": channel.id, "ts": ts, "oldest": ts, "latest": ts, "inclusive": True}
        try:
            found = (await read(self.client.conversations_replies(**one)))["messages"]
        except (Unreachable, Refused):
            raise NotAllowed(say("refusal.invite_first")) from None
        said = next((each for each in found if each["ts"] == ts), None)
        if said is None or said.get("user") == self.intake.directory.bot_user:
            raise NotAllowed(say("refusal.not_a_request"))
        said = said | {"channel": channel.id}
        is_an_apps = not said.get("user") or (
            said.get("bot_id") and not await self.intake.directory.is_a_person(said["user"])
        )
        post = post_in(said) or (app_post(said) if is_an_apps else None)
        message = await self.intake.received(said, channel, post)
        raised = TicketRaised(id=f"{message.id}:raised:{occasion}", by=by, message=message)
        await self.services.inbox.add_raised(raised)
