"""What the desk says, in no platform's terms. Every string here is plain text."""

from datetime import UTC, datetime
from typing import Literal
from uuid import uuid4

from pydantic import Field

from baton.model import Value
from graph.conversation.values import Link
from handover.places import Place

# What one message may hold, so that it fits every platform even after escaping.
MESSAGE_LENGTH = 2000


class Button(Value):
    verb: str
    label: str
    item: str = ""
    version: int = 0
    style: Literal["primary", "danger"] | None = None


class Quote(Value):
    heading: str
    text: str


class Content(Value):
    title: str = ""
    text: str = ""
    fields: dict[str, str] = Field(default_factory=dict)
    quotes: tuple[Quote, ...] = ()
    link: Link | None = None
    conversation: Place | None = None  # shown as a link
    footer: str = ""
    footer_time: datetime | None = None  # shown after the footer, in the reader's time zone
    buttons: tuple[Button, ...] = ()


class Outgoing(Value):
    id: str = Field(default_factory=lambda: uuid4().hex)
    written_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    content: Content
    to: Place | None = None  # None is the staff channel
    under: str | None = None  # the name of a card, to post in its thread
    # A message with a name replaces the earlier one of that name.
    name: str | None = None
    replace_only: bool = False
    only_for: str | None = None
    # The bot's own voice is withheld once a person has stepped in. Notices never are.
    bot_voice: bool = False


class Form(Value):
    """One field that a button asks for before it acts."""

    title: str
    intro: str
    label: str
    submit: str
    value: str = ""
    multiline: bool = False


def in_pieces(text: str, length: int = MESSAGE_LENGTH) -> list[str]:
    """Cut a long text between words, losing nothing."""
    pieces = []
    while len(text) > length:
        gap = max(text.rfind(space, length // 2, length) for space in " \n")
        cut = gap + 1 if gap > 0 else length
        pieces.append(text[:cut])
        text = text[cut:]
    return [piece for piece in (*pieces, text) if piece.strip()]
