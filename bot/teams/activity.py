"""An activity as Teams sends it, and what it means in the desk's terms."""

import html
import re
from datetime import UTC, datetime
from typing import Any

from bs4 import BeautifulSoup, Tag
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from baton.text import WEB_ADDRESS, storable
from handover.places import File, Place

PLATFORM = "teams"
IN_THREAD = ";messageid="
Json = dict[str, Any]
# With its semicolon, or the `&copy=2` in a web address would become a sign.
_ENTITY = re.compile(r"&#?\w+;")


def person_id(tenant: str, object_id: str) -> str:
    return f"{PLATFORM}:{tenant}:{object_id}".lower()


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Account(Part):
    id: str = ""
    name: str | None = None
    aad_object_id: str | None = None


class Conversation(Part):
    id: str
    conversation_type: str | None = None
    tenant_id: str | None = None


class ChannelData(Part):
    tenant: Account | None = None
    team: Account | None = None
    event_type: str | None = None


class Entity(Part):
    mentioned: Account | None = None
    text: str | None = None


class Attachment(Part):
    content_type: str = ""
    name: str | None = None
    content: Any = None

    @property
    def is_a_file(self) -> bool:
        """And not the message's own HTML, or the preview of a link."""
        return not self.content_type.startswith(("text/html", "application/vnd.microsoft.card"))


class Activity(Part):
    type: str
    id: str = ""
    name: str | None = None
    channel_id: str = ""
    service_url: str
    timestamp: datetime = Field(default_factory=lambda: datetime.now(UTC))
    sender: Account = Field(Account(), alias="from")
    recipient: Account = Account()
    conversation: Conversation
    channel_data: ChannelData | None = None
    text: str | None = None
    entities: list[Entity] | None = None
    attachments: list[Attachment] | None = None
    value: Any = None

    @property
    def tenant(self) -> str:
        given = self.channel_data and self.channel_data.tenant
        return (given.id if given else self.conversation.tenant_id or "").lower()

    @property
    def by(self) -> str | None:
        """None for a bot, which has no directory id."""
        object_id = self.sender.aad_object_id
        is_bot = self.sender.id.startswith("28:")
        return person_id(self.tenant, object_id) if object_id and not is_bot else None

    @property
    def is_personal(self) -> bool:
        return self.conversation.conversation_type == "personal"

    @property
    def place(self) -> Place:
        chat, _, root = self.conversation.id.partition(IN_THREAD)
        thread = None if self.is_personal else root or self.id
        return Place(platform=PLATFORM, channel=chat, thread=thread)

    @property
    def identity(self) -> str:
        return f"{PLATFORM}:{self.place.channel}:{self.id}"

    @property
    def mentions_bot(self) -> bool:
        return bool(self._bots_tags)

    @property
    def begins_with_mention(self) -> bool:
        tags = tuple(map(_unescaped, self._bots_tags))
        return _unescaped(self.text or "").lstrip().startswith(tags)

    @property
    def plain_text(self) -> str:
        """A link's address is only in the message's HTML, so it is added after the text."""
        text = self.text or ""
        for tag in self._bots_tags:
            text = text.replace(tag, "")
        for entity in self.entities or ():
            if entity.mentioned and entity.text:
                text = text.replace(entity.text, f"@{html.escape(entity.mentioned.name or '')}")
        text = _unescaped(text).replace("\xa0", " ").replace("\r\n", "\n").strip()
        hidden = (f"({url})" for url in dict.fromkeys(self._links) if url.rstrip("/") not in text)
        return storable(" ".join([text, *hidden]))

    @property
    def files(self) -> tuple[File, ...]:
        """Their bytes are on SharePoint, and Baton calls nothing but the service URL."""
        attached = [each for each in self.attachments or () if each.content_type != "text/html"]
        names = [" ".join(storable(a.name or "").split())[:150] for a in attached if a.is_a_file]
        # A channel's file may be left out, all but its tag in the message's HTML.
        if not attached and self._tags("attachment"):
            names.append("")
        return tuple(File(platform=PLATFORM, id="", name=name, stays=True) for name in names)

    @property
    def _bots_tags(self) -> list[str]:
        mentions = (entity for entity in self.entities or () if entity.mentioned)
        return [
            e.text
            for e in mentions
            if e.text and e.mentioned and e.mentioned.id == self.recipient.id
        ]

    @property
    def _links(self) -> list[str]:
        urls = (str(anchor.get("href")) for anchor in self._tags("a"))
        return [url for url in urls if WEB_ADDRESS.match(url)]

    def _tags(self, name: str) -> list[Tag]:
        pages = (
            BeautifulSoup(each.content, "html.parser")
            for each in self.attachments or ()
            if each.content_type == "text/html" and f"<{name}" in str(each.content)
        )
        return [tag for page in pages for tag in page.find_all(name)]


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
