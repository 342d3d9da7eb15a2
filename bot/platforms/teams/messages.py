"""Translates Teams's messages, edits and deletions, and stores them."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from pydantic import ValidationError

from baton.errors import BatonError
from bot.platforms.adapter import Services
from bot.platforms.addressee import MENTION, addressee_among, speaks_to_someone
from bot.platforms.mentions import answer, as_asked_now, has_no_ticket, points_at_a_question
from bot.platforms.teams.activity import PLATFORM, Activity
from bot.platforms.teams.channels import TeamsChannels
from bot.platforms.teams.directory import TeamsDirectory
from bot.platforms.teams.graph import EarlierMessage, GraphClient
from bot.runtime.outbox.platform import alias
from handover.context.lookahead import reply_in
from handover.model.events import (
    CardDeleted,
    MessageDeleted,
    MessageEdited,
    MessageReceived,
    StaffMessage,
    TicketRaised,
)
from handover.model.messages import Content
from handover.model.places import Channel, Place
from handover.rules.permissions import speaks_for_team_in

_COMMAND = re.compile(r"/?ticket-status(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_REPLY = re.compile(r"reply\s+(T-[0-9]{1,12})\b[\s:]*(.*)", re.IGNORECASE | re.DOTALL)
LOOK_UP_SECONDS = 2  # the message is not stored until then
MENTIONS_LOOKED_UP = 5


@dataclass(frozen=True)
class TeamsIntake:
    directory: TeamsDirectory
    channels: TeamsChannels
    graph: GraphClient
    services: Services

    async def created(self, activity: Activity, by: str, channel: Channel) -> None:
        if command := _COMMAND.fullmatch(activity.plain_text):
            await self._command(activity, by, command[1] or "")
        elif activity.place.channel in self.channels.named.staff:
            await self._from_staff_channel(activity, by)
        elif not await self._is_a_reply_by_staff(activity, by):
            await self._from_support(activity, by, channel)

    async def raised(self, activity: Activity, by: str, channel: Channel) -> str:
        """Staff have used the message action. Gives what they are told."""
        services, say = self.services, self.services.say
        channel = await self.channels.with_author(channel, by)
        if not speaks_for_team_in(channel, await services.people.person(by)):
            return say("refusal.staff_only")
        try:
            marked = EarlierMessage.model_validate(activity.value["messagePayload"])
        except (ValidationError, KeyError, TypeError):
            return say("refusal.not_a_request")
        if not channel.id or channel.id in self.channels.named.staff or not marked.author:
            return say("refusal.not_a_request")
        if (message := await self._earlier(marked, channel)) is None:
            return say("refusal.invite_first")
        message = message.model_copy(
            update={"channel": await self.channels.with_author(channel, message.by)}
        )
        id = f"{activity.identity}:raised"
        await services.inbox.add_raised(TicketRaised(id=id, by=by, message=message))
        return say("label.raising")

    async def edited(self, activity: Activity, by: str, channel: Channel) -> None:
        if activity.channel_data and activity.channel_data.event_type == "undeleteMessage":
            return  # its text has been erased, and stays so
        text, message = activity.plain_text, activity.identity
        version = sha256(f"{activity.timestamp} {text}".encode()).hexdigest()[:12]
        edit = MessageEdited(id=f"{message}:edited:{version}", by=by, message=message, text=text)
        is_kept = await self.services.inbox.add_revision(edit)
        is_called = activity.mentions_bot and channel.id not in ("", *self.channels.named.staff)
        if is_called and not is_kept:
            await self._from_support(activity, by, channel)
        elif is_called and await has_no_ticket(self.services, activity.place, besides=edit.id):
            await self._from_support(activity, by, channel, f"{edit.id}:asked")
        if (
            activity.place.channel in self.channels.named.staff
            and activity.command_text is not None
        ):
            await self._answer(
                activity, Content(text=self.services.say("refusal.already_sent")), edit.id
            )

    async def deleted(self, activity: Activity) -> None:
        inbox, event_id = self.services.inbox, f"{activity.identity}:deleted"
        is_kept = await inbox.add_revision(MessageDeleted(id=event_id, message=activity.identity))
        if not is_kept and activity.place.channel in self.channels.named.staff:
            card = activity.place.model_copy(update={"thread": activity.id})
            await inbox.add_at(alias(card), CardDeleted(id=event_id), creates=False)

    async def _from_support(
        self, activity: Activity, by: str, channel: Channel, id: str = ""
    ) -> None:
        place, services = activity.place, self.services
        starts_thread = place.thread == activity.id
        voices = await self.directory.voices(place) if place.thread and not starts_thread else []
        message = MessageReceived(
            id=id or activity.identity,
            by=by,
            place=place,
            text=activity.plain_text,
            sent_at=activity.timestamp,
            direct=activity.is_personal,
            channel=await self.channels.with_author(channel, by),
            to_bot=activity.mentions_bot,
            addressee=await self._addressee(activity),
            thread_author=next(iter(voices), None),
            starts_thread=starts_thread,
            files=activity.files,
            over_limit=await services.rate.excess(by, activity.identity),
        )
        if await points_at_a_question(services, message) and (
            question := await self._question_above(activity, message.channel)
        ):
            message = await as_asked_now(services, question, message)
        by_staff = self.directory.was_staff(message.by)
        await services.inbox.add_message(message, services.team.desk, by_staff=by_staff)

    async def _question_above(self, mention: Activity, channel: Channel) -> MessageReceived | None:
        """If Graph will not give it, the mention is answered as it stands."""
        team = mention.channel_data and mention.channel_data.team
        with suppress(BatonError, TimeoutError, ValidationError):
            async with asyncio.timeout(2 * LOOK_UP_SECONDS):
                group = team.aad_group_id if team else None
                first = await self.graph.first_message(group, mention.place) if group else None
                return await self._earlier(first, channel) if first else None
        return None

    async def _earlier(self, said: EarlierMessage, channel: Channel) -> MessageReceived | None:
        if not (by := said.author and await self.directory.member_of(channel.id, said.author)):
            return None
        return MessageReceived(
            id=f"{PLATFORM}:{channel.id}:{said.id}",
            by=by,
            place=Place(platform=PLATFORM, channel=channel.id, thread=said.reply_to_id or said.id),
            text=said.text,
            sent_at=said.created_date_time,
            channel=channel,
        )

    async def _is_a_reply_by_staff(self, activity: Activity, by: str) -> bool:
        """As "reply T-1042 …" in their personal chat: the one place where they can give a file."""
        services, order = self.services, _REPLY.fullmatch(activity.plain_text)
        if not (order and activity.is_personal):
            return False
        if not (person := await services.people.person(by, fresh=True)).is_staff:
            return False
        ticket = await services.tickets.get(named := order[1].upper())
        if ticket is None or ticket.archived or not ticket.is_open_to(person):
            unknown = Content(text=services.say("queue.not_found", ticket=named))
            await self._answer(activity, unknown)
            return True
        reply = StaffMessage(
            id=activity.identity,
            by=by,
            place=activity.place,
            text=f"reply {order[2]}",
            to_bot=True,
            direct=True,
            files=activity.files,
        )
        return await services.inbox.add_to(ticket.conversation, reply)

    async def _addressee(self, activity: Activity) -> str | None:
        """If Teams cannot say who is meant, the message is taken to be for the desk."""
        accounts, text = activity.mentioned, activity.plain_text
        if not accounts or activity.is_personal or not all(a.is_a_person for a in accounts):
            return None
        for name in sorted((account.name or "" for account in accounts), key=len, reverse=True):
            text = text.replace(f"@{name}", MENTION)
        if speaks_to_someone(text):
            ids = [*dict.fromkeys(account.id for account in accounts)][:MENTIONS_LOOKED_UP]
            with suppress(BatonError, TimeoutError):
                async with asyncio.timeout(LOOK_UP_SECONDS):
                    people = [
                        await self.directory.mentioned(id, activity.place.channel) for id in ids
                    ]
                if known := [person for person in people if person]:
                    return addressee_among(known, self.directory.was_staff)
        return None

    async def _from_staff_channel(self, activity: Activity, by: str) -> None:
        command, place = activity.command_text, activity.place
        if command is not None and (fault := await self.directory.why_not_staff(by, place)):
            await self._answer(activity, Content(text=fault))
            return
        message = StaffMessage(
            id=activity.identity,
            by=by,
            place=place,
            text=activity.plain_text if command is None else command,
            to_bot=command is not None,
            files=activity.files,
        )
        is_stored = await self.services.inbox.add_at(alias(place), message, creates=False)
        if message.to_bot and not is_stored:
            key = "queue.usage" if reply_in(message) is None else "refusal.not_a_card"
            await self._answer(activity, Content(text=self.services.say(key)))

    async def _command(self, activity: Activity, by: str, argument: str) -> None:
        services = self.services
        if (person := await services.people.reader(by)) is None:
            # An error would go unseen, and Teams may never send the message again.
            await self._answer(activity, Content(text=services.say("refusal.try_again")))
            return
        if not person.is_staff and (excess := await services.rate.excess(by, activity.identity)):
            if excess == 1:
                await self._answer(activity, Content(text=services.say("refusal.too_fast")))
            return
        channel = activity.place.channel
        is_among_staff = (
            channel in self.channels.named.staff and channel not in self.directory.exposed
        )
        in_public = person.is_staff and is_among_staff
        shown = await services.overview.to_command(person, argument, channel, in_public=in_public)
        await self._answer(activity, shown, only_for=None if in_public else by)

    async def _answer(
        self, activity: Activity, content: Content, id: str = "", only_for: str | None = None
    ) -> None:
        await answer(self.services, id or activity.identity, activity.place, content, only_for)
