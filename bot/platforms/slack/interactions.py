"""Buttons, forms, the slash command and the Home tab."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from pydantic import TypeAdapter, ValidationError
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import BatonError, Refused, Unavailable
from baton.model import Value
from baton.people import Person
from bot.platforms.adapter import Services
from bot.platforms.saved_answers import check_saving, store_upkeep
from bot.platforms.slack.api import PLATFORM, Json, respond, write
from bot.platforms.slack.channels import SlackChannels
from bot.platforms.slack.directory import person_id, user_id
from bot.platforms.slack.formats.markup import escape, to_plain
from bot.platforms.slack.home import HOME, HomeTab
from bot.platforms.slack.modals import filled_in, modal
from bot.runtime.outbox.platform import Unreachable
from handover.model.events import ButtonClicked
from handover.model.messages import Content, Form
from handover.model.places import Place
from handover.model.refusal import NotAllowed
from handover.model.ticket import Ticket
from handover.model.verbs import FORM_VERBS, OVERVIEW_VERBS, ButtonVerb
from handover.rules.permissions import check_staff
from handover.rules.presses import check_form
from handover.rules.reuse.checks import check_unchanged
from handover.views.forms import form_for
from handover.views.saved_answers import editing_form

BUTTON_VALUE = TypeAdapter(tuple[str, str, int])


class OpenForm(Value):
    """Kept in the modal until it is submitted."""

    conversation: str
    click: ButtonClicked


@dataclass(frozen=True)
class Interactions:
    client: AsyncWebClient
    home: HomeTab
    channels: SlackChannels
    services: Services

    async def click(self, body: Json) -> None:
        action, place, by = body["actions"][0], _pressed_at(body), person_id(body["user"]["id"])
        place = place.model_copy(update={"channel": await self.channels.first_id(place.channel)})
        value = (action.get("selected_option") or action).get("value", "")
        try:
            conversation, item, version = BUTTON_VALUE.validate_json(value)
            click = ButtonClicked(
                id=_click_id(body, action),
                by=by,
                place=place,
                verb=action["action_id"].partition(":")[0],
                item=item,
                version=version,
            )
            if click.verb in OVERVIEW_VERBS:
                await self._redraw(click, body.get("response_url"))
            elif click.verb in FORM_VERBS or click.verb == ButtonVerb.EDIT_ANSWER:
                await self._open_form(conversation, click, body["trigger_id"])
            elif click.verb == ButtonVerb.RETIRE_ANSWER:
                await store_upkeep(self.services, click)
            elif not await self.services.inbox.add_to(conversation, click):
                raise NotAllowed(self.services.say("refusal.old_button"))
        except ValidationError:
            await self._post_ephemeral(place, by, self.services.say("refusal.old_button"))
        except NotAllowed as refusal:
            await self._post_ephemeral(place, by, str(refusal))

    async def submit(self, body: Json) -> dict[str, str]:
        """Returns what is wrong, by field."""
        view, by = body["view"], person_id(body["user"]["id"])
        form, values = OpenForm.model_validate_json(view["private_metadata"]), filled_in(view)
        # The same form submitted twice is one event, unless it was changed in between.
        digest = sha256(json.dumps([by, values], sort_keys=True).encode()).hexdigest()[:12]
        submitted = {
            "id": f"{form.click.id}:{digest}",
            "by": by,
            "values": form.click.values | values,
        }
        click = ButtonClicked(**form.click.model_dump() | submitted)
        try:
            await self._store_form(form.conversation, click)
        except NotAllowed as refusal:
            field = refusal.field if refusal.field in values else next(iter(values))
            return {field: str(refusal)}
        return {}

    async def command(self, body: Json) -> Json:
        """It is quick, so the answer goes back in the acknowledgement."""
        answer = Content(text=self.services.say("refusal.try_again"))
        if person := await self.services.people.reader(person_id(body["user_id"])):
            argument = to_plain(body.get("text", ""), {})
            channel = await self.channels.first_id(body["channel_id"])
            answer = await self.services.overview.to_command(person, argument, channel)
        return {"response_type": "ephemeral", **self.home.as_message(answer)}

    async def open_home(self, user: str) -> None:
        # Slack would retry for minutes, by when nobody is looking.
        with suppress(BatonError):
            await self.home.show(person_id(user))

    async def _store_form(self, conversation: str, click: ButtonClicked) -> None:
        services = self.services
        if click.verb == ButtonVerb.EDIT_ANSWER:
            await store_upkeep(services, click)
            return
        check_form(await self._ticket(conversation), click, services.team, services.say)
        await check_saving(services, click)
        await services.inbox.add_to(conversation, click)

    async def _redraw(self, click: ButtonClicked, response_url: str | None) -> None:
        person, overview = await self.services.people.reader(click.by), self.services.overview
        if person is None:
            raise NotAllowed(self.services.say("refusal.try_again"))
        await overview.note_presence(person, click.verb)
        if click.place == HOME or response_url is None:
            if click.verb == ButtonVerb.SHOW_ANSWERS:
                await self.home.show_instead(person.id, await overview.after_click(person, click))
            else:
                await self.home.show(person.id)
            return
        message = self.home.as_message(await overview.after_click(person, click))
        await respond(self.client, response_url, replace_original=True, **message)

    async def _open_form(self, conversation: str, click: ButtonClicked, trigger_id: str) -> None:
        """Here and not in the worker, since the trigger lasts three seconds."""
        try:
            person = await self.services.people.person(click.by, fresh=True)
        except Unavailable:
            raise NotAllowed(self.services.say("refusal.try_again")) from None
        form = await self._form(conversation, click, person)
        click = click.model_copy(update={"values": form.hidden})
        kept = OpenForm(conversation=conversation, click=click).model_dump_json()
        await write(self.client.views_open(trigger_id=trigger_id, view=modal(form, kept)))

    async def _form(self, conversation: str, click: ButtonClicked, person: Person) -> Form:
        services, say = self.services, self.services.say
        if click.verb != ButtonVerb.EDIT_ANSWER:
            return form_for(await self._ticket(conversation), click, person, services.team, say)
        check_staff(person, say)
        return editing_form(check_unchanged(await services.saved.get(click.item), click, say), say)

    async def _ticket(self, conversation: str) -> Ticket:
        ticket = await self.services.tickets.of_conversation(conversation)
        if ticket is None:
            raise NotAllowed(self.services.say("refusal.old_button"))
        return ticket

    async def _post_ephemeral(self, place: Place, person: str, text: str) -> None:
        if place == HOME:
            await self.home.show(person, Content(text=text))
            return
        call = self.client.chat_postEphemeral(
            channel=place.channel, thread_ts=place.thread, user=user_id(person), text=escape(text)
        )
        with suppress(Refused, Unreachable):  # they or Baton are not in the channel
            await write(call)


def _pressed_at(body: Json) -> Place:
    container, message = body.get("container") or {}, body.get("message") or {}
    if container.get("type") == "view":
        return HOME
    channel = container.get("channel_id") or body["channel"]["id"]
    # Whoever presses a top-level card is looking at the channel, so the answer goes there.
    thread = container.get("thread_ts") or message.get("thread_ts")
    in_thread = thread != (container.get("message_ts") or message.get("ts"))
    return Place(platform=PLATFORM, channel=channel, thread=thread if in_thread else None)


def _click_id(body: Json, action: Json) -> str:
    """The same for a repeated delivery, and different for a second press."""
    press = [body["user"]["id"], body.get("trigger_id"), action]
    return f"{PLATFORM}:click:{sha256(json.dumps(press, sort_keys=True).encode()).hexdigest()[:24]}"
