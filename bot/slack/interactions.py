"""Buttons, forms and the slash command."""

import json
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256

from pydantic import TypeAdapter, ValidationError
from slack_sdk.web.async_client import AsyncWebClient

from baton.errors import Refused, Unavailable
from baton.model import Value
from baton.wording import Wording
from bot.runtime.inbox import Inbox
from bot.slack.api import PLATFORM, Json, write
from bot.slack.blocks import FORM_FIELD, blocks, fallback, modal
from bot.slack.directory import Directory, person_id
from bot.slack.markup import escape, storable, to_plain
from handover.events import Clicked
from handover.forms import FORM_VERBS, check_form, form_for
from handover.messages import Content
from handover.refusal import NotAllowed
from handover.places import Place
from handover.status import StatusAnswers
from handover.store import TicketStore
from handover.ticket import Ticket

BUTTON_VALUE = TypeAdapter(tuple[str, str, int])


class OpenForm(Value):
    """Kept in the modal until it is submitted."""

    conversation: str
    click: Clicked


@dataclass(frozen=True)
class Interactions:
    inbox: Inbox
    tickets: TicketStore
    status: StatusAnswers
    directory: Directory
    client: AsyncWebClient
    say: Wording

    async def click(self, body: Json) -> None:
        action, user = body["actions"][0], body["user"]["id"]
        container, message = body.get("container") or {}, body.get("message") or {}
        channel = container.get("channel_id") or body["channel"]["id"]
        # A card's own thread is not where its reader is looking.
        thread = container.get("thread_ts") or message.get("thread_ts")
        in_thread = thread != (container.get("message_ts") or message.get("ts"))
        place = Place(platform=PLATFORM, channel=channel, thread=thread if in_thread else None)
        try:
            conversation, item, version = BUTTON_VALUE.validate_json(action.get("value", ""))
            click = Clicked(
                id=_click_id(body, action),
                by=person_id(user),
                place=place,
                verb=action["action_id"].partition(":")[0],
                item=item,
                version=version,
            )
            if click.verb in FORM_VERBS:
                await self._open_form(conversation, click, body["trigger_id"])
            elif not await self.inbox.add_to(conversation, click):
                raise NotAllowed(self.say("refusal.old_button"))
        except ValidationError:
            await self._whisper(place, user, self.say("refusal.old_button"))
        except NotAllowed as refusal:
            await self._whisper(place, user, str(refusal))

    async def submit(self, body: Json) -> Json:
        view = body["view"]
        form = OpenForm.model_validate_json(view["private_metadata"])
        typed = storable(view["state"]["values"][FORM_FIELD][FORM_FIELD].get("value") or "")
        # The same form submitted twice is one event, unless it was mended in between.
        digest = sha256(f"{body['user']['id']} {typed}".encode()).hexdigest()[:12]
        submitted = {"id": f"{form.click.id}:{digest}", "by": person_id(body["user"]["id"])}
        click = Clicked(**form.click.model_dump() | submitted | {"typed": typed.strip()})
        try:
            check_form(await self._ticket(form.conversation), click, self.say)
        except NotAllowed as refusal:
            return {"response_action": "errors", "errors": {FORM_FIELD: str(refusal)}}
        await self.inbox.add_to(form.conversation, click)
        return {}

    async def command(self, body: Json) -> Json:
        """It only reads, so the answer goes back in the acknowledgement."""
        person = await self.directory.person(
            person_id(body["user_id"]), fresh=bool(body.get("text"))
        )
        answer = await self.status.to_command(person, to_plain(body.get("text", ""), {}))
        content = Content(text=answer)
        drawn = {"text": fallback(content), "blocks": blocks(content, "", [])}
        return {"response_type": "ephemeral", **drawn}

    async def _open_form(self, conversation: str, click: Clicked, trigger_id: str) -> None:
        """Here and not in the worker, since the trigger lasts three seconds."""
        try:
            person = await self.directory.person(click.by, fresh=True)
        except Unavailable:
            raise NotAllowed(self.say("refusal.try_again")) from None
        form = form_for(await self._ticket(conversation), click, person, self.say)
        kept = OpenForm(conversation=conversation, click=click).model_dump_json()
        await write(self.client.views_open(trigger_id=trigger_id, view=modal(form, kept)))

    async def _ticket(self, conversation: str) -> Ticket:
        ticket = await self.tickets.of_conversation(conversation)
        if ticket is None:
            raise NotAllowed(self.say("refusal.old_button"))
        return ticket

    async def _whisper(self, place: Place, user: str, text: str) -> None:
        with suppress(Refused):  # they have left the channel
            await write(
                self.client.chat_postEphemeral(
                    channel=place.channel, thread_ts=place.thread, user=user, text=escape(text)
                )
            )


def _click_id(body: Json, action: Json) -> str:
    """The same for a repeated delivery, and different for a second press."""
    press = [body["user"]["id"], body.get("trigger_id"), action]
    return f"{PLATFORM}:click:{sha256(json.dumps(press, sort_keys=True).encode()).hexdigest()[:24]}"
