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
        parts = await self.overview.home(person)
        await self.publish(person, [notice, *parts] if notice else parts)

    async def publish(self, person: Person, parts: list[Content]) -> None:
        view = {"type": "home", "blocks": self._blocks(parts)}
        await write(self.client.views_publish(user_id=user_id(person.id), view=view))

    def as_message(self, parts: list[Content]) -> Json:
        return {"text": fallback(*parts), "blocks": self._blocks(parts)}

    def _blocks(self, parts: list[Content]) -> list[Json]:
        return [block for part in parts for block in self.drawing.blocks(part)]
