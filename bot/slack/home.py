"""Shows a person their view of the desk: in the Home tab, or in answer to the slash command."""

from dataclasses import dataclass

from slack_sdk.web.async_client import AsyncWebClient

from baton.people import Person
from bot.slack.api import PLATFORM, Json, write
from bot.slack.blocks import Drawing, fallback
from bot.slack.directory import user_id
from handover.messages import Content
from handover.overview import Overview
from handover.places import Place

# Where a click in the Home tab was made. A private reply to it appears at the top of the tab.
HOME = Place(platform=PLATFORM, channel="home")


@dataclass(frozen=True)
class Home:
    client: AsyncWebClient
    overview: Overview
    drawing: Drawing

    async def show(self, person_id: str, notice: Content | None = None) -> None:
        person = await self.overview.people.person(person_id, fresh=True)
        view = await self.overview.home(person)
        await self.publish(person, Content(more=(notice, view)) if notice else view)

    async def publish(self, person: Person, content: Content) -> None:
        view = {"type": "home", "blocks": self.drawing.blocks(content)}
        await write(self.client.views_publish(user_id=user_id(person.id), view=view))

    def as_message(self, content: Content) -> Json:
        return {"text": fallback(content), "blocks": self.drawing.blocks(content)}
