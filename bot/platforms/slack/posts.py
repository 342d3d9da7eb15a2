"""Reads the two kinds of post that ask for help though no person has posted them."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from baton.people import POST
from baton.text import storable
from baton.wording import clip
from bot.platforms.names import one_line
from bot.platforms.slack.api import Json
from bot.platforms.slack.formats.rich_text import objects

LONGEST_EMAIL = 20_000
LONGEST_SENDER = 120


@dataclass(frozen=True)
class Post:
    kind: Literal["form", "email"]
    sender: str  # the workflow's name, or what the e-mail says of its sender
    text: str = ""  # an e-mail's. A form's answers are the message itself

    def author(self, message_id: str) -> str:
        """Each post has its own, so that a link to records made for one never serves another."""
        return POST + sha256(message_id.encode()).hexdigest()[:16]


def post_in(message: Json) -> Post | None:
    if message.get("thread_ts") not in (None, message.get("ts")):
        return None
    profile = message.get("bot_profile") or {}
    if message.get("workflow_id") or profile.get("is_workflow_bot"):
        return app_post(message)
    is_slacks = message.get("user") in (None, "USLACKBOT") or message.get("bot_id")
    for file in objects(message.get("files")) if is_slacks else ():
        if "email" in (file.get("filetype"), file.get("mode")):
            senders = (
                each.get("original") or each.get("address") for each in objects(file.get("from"))
            )
            subject = file.get("subject") or file.get("title") or ""
            body = file.get("plain_text") or file.get("preview_plain_text") or ""
            text = clip(storable(f"{subject}\n{body}").strip(), LONGEST_EMAIL)
            return Post("email", one_line(next(senders, ""), LONGEST_SENDER), text)
    return None


def app_post(message: Json) -> Post:
    name = message.get("username") or (message.get("bot_profile") or {}).get("name")
    return Post("form", one_line(name, LONGEST_SENDER))
