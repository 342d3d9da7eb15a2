"""The API's sender. Its callers read the ticket, so there is nothing to post."""

import asyncio
from datetime import datetime

from baton.errors import Refused
from bot.runtime.outbox.platform import Fetched
from handover.model.events import MessageReceived
from handover.model.messages import Outgoing
from handover.model.places import File, Place


class ApiSender:
    async def post(self, place: Place, outgoing: Outgoing, conversation: str) -> Place:
        return place.model_copy(update={"thread": outgoing.id})

    async def replace(self, message: Place, outgoing: Outgoing, conversation: str) -> None:
        return None

    async def find(self, place: Place, outgoing: Outgoing, since: datetime) -> Place:
        return place.model_copy(update={"thread": outgoing.id})

    async def fetch_file(self, file: File) -> Fetched:
        raise Refused("the ticket API carries no files")

    async def post_file(self, file: Fetched, place: Place, comment: str, conversation: str) -> str:
        raise Refused("the ticket API carries no files")

    async def show_working(self, message: MessageReceived, until: asyncio.Event) -> None:
        """Its stream shows each node as it begins."""

    async def delete_file(self, copy: str) -> None:
        raise Refused("the ticket API carries no files")
