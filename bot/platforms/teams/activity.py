"""An activity as Teams sends it, and what it means to Baton."""

import html
import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import emoji
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from baton.text import storable
from bot.platforms.names import one_line
from bot.platforms.teams.formats.body import BOT, HtmlBody, is_emoji, quote
from handover.model.places import File, Place

PLATFORM = "teams"
IN_THREAD = ";messageid="
FILE = "application/vnd.microsoft.teams.file."
Json = dict[str, Any]
# With its semicolon, or the `&copy=2` in a web address would become a sign.
_ENTITY = re.compile(r"&#?\w+;")
_TAG = re.compile(r"<[^<>]*>")
_QUOTE_MARKER = re.compile(
    r"(?:<|&lt;)quoted\s+messageId=[^<>]{0,200}?(?:>|&gt;)(?:</quoted>)?", re.IGNORECASE
)
_PICTURE = re.compile(r"<(?:img|emoji|customemoji)\s[^<>]*>(?:</\w*emoji>)?", re.IGNORECASE)
_REPLY_BLOCK = re.compile(
    r"<blockquote[^<>]*schema\.skype\.com/Reply.*?(?:</blockquote>|\Z)", re.IGNORECASE | re.DOTALL
)
_QUOTED_LINES = re.compile(r"\A(?:\s*^> .*\n)+", re.MULTILINE)
_EMOJI_IMAGE = re.compile(r"https://statics\.teams\.[\w.]+/\S*/(?:emoticons|skype)/")
_REPLY, _FORWARD = "messageReference", "forwardedMessageReference"


def person_id(tenant: str, object_id: str) -> str:
    return f"{PLATFORM}:{tenant}:{object_id}".lower()


class ActivityModel(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class ChannelAccount(ActivityModel):
    id: str = ""
    name: str | None = None
    aad_object_id: str | None = None

    @property
    def is_a_person(self) -> bool:
        return self.id.startswith(("29:", "8:"))


class ConversationAccount(ActivityModel):
    id: str
    conversation_type: str | None = None
    tenant_id: str | None = None


class ChannelInfo(ActivityModel):
    id: str = ""
    name: str | None = None  # only in news of the channel itself
    type: str | None = None  # standard, private or shared


class TeamInfo(ActivityModel):
    id: str = ""
    team_type: str | None = None
    aad_group_id: str | None = None


class ChannelData(ActivityModel):
    tenant: ChannelAccount | None = None
    team: TeamInfo | None = None
    channel: ChannelInfo | None = None
    event_type: str | None = None


class QuotedReply(ActivityModel):
    message_id: str | int = ""
    preview: str | None = None


class Entity(ActivityModel):
    mentioned: ChannelAccount | None = None
    quoted_reply: QuotedReply | None = None
    text: str | None = None
    timezone: str | None = None  # of the sender's client


class ActivityAttachment(ActivityModel):
    content_type: str = ""
    name: str | None = None
    content: Any = None
    content_url: str | None = None
    alt: str | None = None

    @property
    def emoji(self) -> str:
        """Its character, if it is the picture of one and says so itself."""
        labels = (self.alt, self.name) if self.content_type.startswith("image/") else ()
        return next((label for label in labels if label and emoji.is_emoji(label)), "")

    @property
    def is_a_file(self) -> bool:
        """And not the message's own HTML, the preview of a link, or another message."""
        others = ("text/html", "application/vnd.microsoft.card", _REPLY, _FORWARD)
        return not self.content_type.startswith(others)

    @property
    def address(self) -> str:
        """Of a file's bytes, or of a pasted picture's."""
        if self.content_type == f"{FILE}download.info" and isinstance(self.content, dict):
            return str(self.content.get("downloadUrl") or "")
        return self.content_url or "" if self.content_type.startswith("image/") else ""

    @property
    def forwarded(self) -> str:
        """The HTML of a message that was forwarded as an attachment."""
        if self.content_type == _FORWARD:
            with suppress(ValueError, KeyError, TypeError):
                held = json.loads(self.content) if isinstance(self.content, str) else self.content
                return f"<blockquote>{held['originalMessageContent']}</blockquote>"
        return ""


class Activity(ActivityModel):
    type: str
    id: str = ""
    name: str | None = None
    channel_id: str = ""
    service_url: str
    timestamp: datetime = Field(default_factory=lambda: datetime.now(UTC))
    local_timezone: str | None = None
    sender: ChannelAccount = Field(ChannelAccount(), alias="from")
    recipient: ChannelAccount = ChannelAccount()
    conversation: ConversationAccount
    channel_data: ChannelData | None = None
    text: str | None = None
    entities: list[Entity] | None = None
    attachments: list[ActivityAttachment] | None = None
    value: Any = None
    reply_to_id: str | None = None
    members_removed: list[ChannelAccount] | None = None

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
    def zone(self) -> str | None:
        given = (self.local_timezone, *(entity.timezone for entity in self.entities or ()))
        return next((storable(zone) for zone in given if zone), None)

    @property
    def is_personal(self) -> bool:
        return self.conversation.conversation_type == "personal"

    @property
    def place(self) -> Place:
        chat, _, root = self.conversation.id.partition(IN_THREAD)
        has_threads = self.conversation.conversation_type not in ("personal", "groupChat")
        thread = root or self.id if has_threads else None
        return Place(platform=PLATFORM, channel=chat, thread=thread)

    @property
    def identity(self) -> str:
        return f"{PLATFORM}:{self.place.channel}:{self.id}"

    @property
    def mentions_bot(self) -> bool:
        return bool(self._bots_tags)

    @property
    def mentioned(self) -> list[ChannelAccount]:
        """People, bots, and also tags, channels and teams."""
        return [entity.mentioned for entity in self.entities or () if entity.mentioned]

    @property
    def command_text(self) -> str | None:
        """What follows a mention of the bot, where only a quote comes before that mention."""
        said = _QUOTED_LINES.sub("", self._marked_text).lstrip()
        return said.replace(BOT, "").strip() if said.startswith(BOT) else None

    @property
    def plain_text(self) -> str:
        """The quote of a quoted reply is left out, unless the message has nothing else."""
        previews = [reply.preview or "" for reply in self._replies] or self._body.replied_to
        return self._marked_text.replace(BOT, "").strip() or storable(quote("\n".join(previews)))

    @property
    def files(self) -> tuple[File, ...]:
        """Teams gives a bot the address of a file only in a personal chat."""
        attached = [
            each
            for each in self.attachments or ()
            if each.content_type != "text/html" and not self._is_an_emoji(each)
        ]
        files = [self._as_file(each) for each in attached if each.is_a_file]
        # A channel's file may be left out, all but its tag in the message's HTML.
        quoted = {str(reply.message_id) for reply in self._replies}
        if not attached and any(t.get("id") not in quoted for t in self._body.tags("attachment")):
            files.append(File(platform=PLATFORM, id="", stays=True))
        return tuple(files)

    def _as_file(self, attachment: ActivityAttachment) -> File:
        address = storable(attachment.address) if self.is_personal else ""
        name = one_line(attachment.name, 150)
        return File(platform=PLATFORM, id=address, name=name, stays=not address)

    def _is_an_emoji(self, attachment: ActivityAttachment) -> bool:
        """Each emoji comes as an image too."""
        if not attachment.content_type.startswith("image/"):
            return False
        url = attachment.content_url or ""
        if attachment.emoji or url in self._emoji_urls or _EMOJI_IMAGE.match(url):
            return True
        return self._has_only_emoji and not attachment.name

    @cached_property
    def _emoji_urls(self) -> set[str]:
        images = [*self._body.tags("img"), *HtmlBody("".join(self._pictures_in_text)).tags("img")]
        return {str(tag.get("src")) for tag in images if is_emoji(tag)}

    @property
    def _pictures_in_text(self) -> list[str]:
        return _PICTURE.findall(self.text or "")

    @cached_property
    def _has_only_emoji(self) -> bool:
        images = self._body.tags("img")
        sent = sum(each.content_type.startswith("image/") for each in self.attachments or ())
        return sent <= len(images) and all(map(is_emoji, images))

    @cached_property
    def _marked_text(self) -> str:
        """With BOT for each mention of the bot."""
        body, typed = self._body, self._typed
        if not body.has_markup and typed:
            return typed
        try:
            rendered = body.text
        except RecursionError:  # nested more deeply than Teams's editor allows
            return quote(typed)
        own = "" if body.has_own_words else body.without_quotes(typed).strip()
        if not own.replace(BOT, "").strip() or own in rendered:
            return rendered
        return f"{own}\n{rendered.replace(BOT, '').strip()}".strip()

    @property
    def _typed(self) -> str:
        text = _QUOTE_MARKER.sub("", _REPLY_BLOCK.sub("", storable(self.text or "")))
        for entity in self.entities or ():
            if entity.mentioned and entity.text:
                name = f"@{html.escape(storable(entity.mentioned.name or ''))}"
                text = text.replace(entity.text, BOT if entity.text in self._bots_tags else name)
        text = _PICTURE.sub(lambda tag: HtmlBody(tag[0]).text or tag[0], text)
        text += "".join(f" {e.emoji}" for e in self.attachments or () if e.emoji not in text)
        return _unescaped(text).replace("\xa0", " ").replace("\r\n", "\n").strip()

    @cached_property
    def _body(self) -> HtmlBody:
        pages = [
            each.content if each.content_type == "text/html" else each.forwarded
            for each in self.attachments or ()
        ]
        names = [_unescaped(_TAG.sub("", tag)).strip() for tag in self._bots_tags]
        page = "".join(f"<div>{p}</div>" for p in pages if p and isinstance(p, str))
        return HtmlBody(_QUOTE_MARKER.sub("", page), names)

    @property
    def _replies(self) -> list[QuotedReply]:
        return [entity.quoted_reply for entity in self.entities or () if entity.quoted_reply]

    @cached_property
    def _bots_tags(self) -> list[str]:
        mentions = (entity for entity in self.entities or () if entity.mentioned)
        return [
            e.text
            for e in mentions
            if e.text and e.mentioned and e.mentioned.id == self.recipient.id
        ]


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
