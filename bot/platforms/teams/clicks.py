"""Handles a press on a card. Where it can, it refuses at once, in a private answer."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from pydantic import ValidationError

from baton.errors import BatonError, Refused
from baton.people import Person
from bot.platforms.adapter import Services
from bot.platforms.saved_answers import check_saving, store_upkeep
from bot.platforms.teams.activity import Activity, ActivityModel, Json
from bot.platforms.teams.directory import TeamsDirectory
from bot.platforms.teams.formats.actions import CHOICE, filled_in
from bot.platforms.teams.formats.cards import CARD
from bot.platforms.teams.sender import TeamsSender
from bot.runtime.outbox.platform import Unreachable
from handover.model.events import ButtonClicked
from handover.model.messages import TYPED
from handover.model.refusal import NotAllowed
from handover.model.ticket import Ticket
from handover.model.verbs import FORM_VERBS, OVERVIEW_VERBS, UPKEEP_VERBS, ButtonVerb
from handover.rules.permissions import check_staff
from handover.rules.presses import check_form, check_permitted
from handover.views.forms import saved_reply

# Teams shows an error if it waits much longer for the answer.
LOOK_UP_SECONDS = 2


class ButtonData(ActivityModel):
    conversation: str
    item: str
    version: int


@dataclass(frozen=True)
class ClickHandler:
    directory: TeamsDirectory
    sender: TeamsSender
    services: Services

    async def __call__(self, activity: Activity, by: str) -> Json:
        say = self.services.say
        try:
            action = activity.value["action"]
            verb, target = action["verb"], ButtonData.model_validate(action["data"])
            click = ButtonClicked(
                id=f"{activity.identity}:click",
                by=by,
                place=activity.place,
                verb=verb,
                item=target.item,
                version=target.version,
                values=filled_in(verb, action["data"]),
            )
        except (ValidationError, KeyError, TypeError):
            return _private_answer(say("refusal.old_button"))
        if fault := await self.directory.why_not_staff(by, activity.place):
            return _private_answer(fault)
        if click.verb in OVERVIEW_VERBS:
            return await self._redraw(click, in_public=not activity.is_personal)
        if click.verb == ButtonVerb.GET_FILE:
            return _private_answer(say(await self._send_file(click)))
        if click.verb in UPKEEP_VERBS:
            return await self._upkeep(click)
        if (ticket := await self.services.tickets.of_conversation(target.conversation)) is None:
            return _private_answer(say("refusal.old_button"))
        say = say.in_language(ticket.language)
        try:
            await self._store(ticket, click)
        except NotAllowed as refusal:
            return _private_answer(str(refusal))
        return _private_answer(
            (say if by == ticket.customer.id else say.to_staff)("label.received")
        )

    async def _store(self, ticket: Ticket, click: ButtonClicked) -> None:
        services, say = self.services, self.services.say.in_language(ticket.language)
        if await services.inbox.has_seen(click.id):
            return
        if person := await self._person_if_quick(click.by):
            check_permitted(ticket, click, person, services.team, say)
        if click.verb == ButtonVerb.SAVED_REPLY:
            click = self._with_saved_text(ticket, click, person)
        if click.verb in FORM_VERBS:
            check_form(ticket, click, services.team, say.to_staff)
            await check_saving(services, click)
        if not await services.inbox.add_to(ticket.conversation, click):
            raise NotAllowed(say("refusal.old_button"))

    async def _send_file(self, click: ButtonClicked) -> str:
        """To anyone in the channel, as if it had been attached there. Gives the answer's key."""
        with suppress(Unreachable, Refused):
            if chat := await self.directory.direct_chat(click.by):
                is_held = await self.sender.files.offer(
                    click.item, chat.channel, "", click.place.channel
                )
                return "file.offered" if is_held else "file.gone"
        return "private.unreachable"

    async def _upkeep(self, click: ButtonClicked) -> Json:
        try:
            if person := await self._person_if_quick(click.by):
                check_staff(person, self.services.say)
            await store_upkeep(self.services, click)
        except NotAllowed as refusal:
            return _private_answer(str(refusal))
        return _private_answer(self.services.say("label.received"))

    async def _person_if_quick(self, person_id: str) -> Person | None:
        """With no answer in time the click is stored all the same, since the desk checks it too."""
        with suppress(BatonError, TimeoutError):
            async with asyncio.timeout(LOOK_UP_SECONDS):
                return await self.services.people.person(person_id, fresh=True)
        return None

    def _with_saved_text(
        self, ticket: Ticket, click: ButtonClicked, person: Person | None
    ) -> ButtonClicked:
        say, chosen = self.services.say.to_staff, click.values.get(CHOICE, "")
        if person is None or not chosen.isdecimal():
            raise NotAllowed(say("refusal.choose_one" if person else "refusal.try_again"))
        click = click.model_copy(update={"version": int(chosen[:3])})
        text = saved_reply(ticket, click, person, self.services.team, say)
        return click.model_copy(update={"values": {TYPED: text}})

    async def _redraw(self, click: ButtonClicked, *, in_public: bool) -> Json:
        if (person := await self._person_if_quick(click.by)) is None:
            return _private_answer(self.services.say("refusal.try_again"))
        await self.services.overview.note_presence(person, click.verb)
        content = await self.services.overview.after_click(person, click, in_public=in_public)
        renderer = await self.sender.renderer(content, "")
        return {"statusCode": 200, "type": CARD, "value": renderer.card(content)}


def _private_answer(text: str) -> Json:
    return {"statusCode": 200, "type": "application/vnd.microsoft.activity.message", "value": text}
